"""Each feature at a usual size and at ten times it, worst first; and a long run's history."""

import gc
import os
import tempfile
import tracemalloc
from collections.abc import Callable
from copy import deepcopy
from functools import partial

import numpy as np
from msgspec.structs import replace

from benchmarks.timing import print_head, print_row, project_from, seconds
from benchmarks.window import close, opened, spin
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import generate
from neurosim.data.editing.cells import with_cells
from neurosim.data.importing import read_data
from neurosim.data.options import Recipe
from neurosim.data.rows import Rows
from neurosim.lab.experiments.tuning import Tuning
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.document import Project
from neurosim.project.settings.catalogue import apply_flag
from neurosim.ui.files.printing import EXPORTS, write_worksheets

Work = Callable[[], object]


def example(key: str, **settings: object) -> Project:
    project = catalogue.EXAMPLES[key].project()
    for name, value in settings.items():
        project = apply_flag(project, name, str(value))
    return project


def points(name: str, count: int, noise: float = 0.3) -> Project:
    return replace(example("moons"), data=generate(Recipe(name, count, noise, seed=7)))


def trained(project: Project, epochs: int) -> OpenProject:
    open_project = OpenProject.of(edits.setting(project, "training", epochs=epochs))
    open_project.run.advance(epochs * open_project.run.compiled.training_count)
    return open_project._replace(position=Position(open_project.run.step))


def training(project: Project, epochs: int) -> Work:
    return partial(trained, project, epochs)


def in_window(project: Project, act: Callable[..., object], pane: str, epochs: int = 1) -> Work:
    """Twenty actions, each with its repainting; the time is that of one."""
    window = opened(project)
    window.session.open_project.run.advance(
        epochs * window.session.open_project.run.compiled.training_count
    )
    window.session.playback.go_to(Position(window.session.open_project.run.step))
    view = window.window_layout.view(pane)
    spin(0.5)

    def actions() -> None:
        for turn in range(20):
            act(window.session, view, turn)
            view.refresh()
            spin(0)

    each = seconds(actions) / 20
    close(window)
    return lambda: each


def features(folder: str) -> dict[str, tuple[int, Callable[[int], Work]]]:
    """By name: the usual size, and what makes the work for a size."""

    def table(rows: int, words: bool) -> Work:
        cells = np.random.default_rng(7).normal(size=(rows, 8)).round(3).astype(str)
        cells[:, -1] = np.random.default_rng(8).choice(["sì", "no"] if words else ["0", "1"], rows)
        with open(path := os.path.join(folder, "table.csv"), "w", encoding="utf-8") as file:
            file.write(
                "a;b;c;d;e;f;g;y\n" + "\n".join(map(";".join, cells.tolist())).replace(".", ",")
            )
        return partial(read_data, path)

    def saving(count: int) -> Work:
        open_project = trained(points("moons", count), 20)
        return lambda: project_file.save(
            open_project.saved(), os.path.join(folder, "saved.neurosim")
        )

    def opening(count: int) -> Work:
        saving(count)()
        return lambda: OpenProject.of(project_file.load(os.path.join(folder, "saved.neurosim")))

    def export(key: str, epochs: int) -> Work:
        return partial(
            EXPORTS[key].write,
            trained(example("by_hand"), epochs),
            os.path.join(folder, f"out.{key}"),
        )

    def wide(units: int) -> Project:
        return edits.set_hidden(
            edits.set_data(example("iris"), DATA_SETS["mnist"].load()), [units, units], "relu"
        )

    def stepping(session, view, turn):
        session.playback.step("example")

    def typing(session, view, turn):
        session.edit(lambda p: edits.set_rows(p, with_cells(p.data, 3, {300: turn + 1})))

    def digits(count: int) -> Project:
        data = DATA_SETS["mnist"].load()
        cells = np.resize(data.rows.values, (count, len(data.columns)))
        cells[:, 0] = np.arange(count) // len(data.rows)
        return project_for(replace(data.with_cells(Rows(cells)), source=""))

    def workbook(rows: int) -> Work:
        open_project = OpenProject.of(example("xor", epochs=rows // 20))
        return partial(EXPORTS[".xlsx"].write, open_project, os.path.join(folder, "long.xlsx"))

    def scrolling(session, view, turn):
        view.table.bar.setValue(view.table.bar.maximum() * (turn * 7 % 20) // 20)

    def rewinding(session, view, turn):
        session.playback.go_to(Position(session.open_project.run.step * (turn * 7 % 20) // 20))

    return {
        "Perceptron, 10 epochs, points": (
            1000,
            lambda n: training(edits.set_rule(points("line", n), "perceptron"), 10),
        ),
        **{
            f"{name}, epochs": (200, lambda n, s=settings: training(example("moons", **s), n))
            for name, settings in {
                "SGD": {},
                "Momentum": {"optimizer": "momentum", "rate": 0.01},
                "RMS-Prop": {"optimizer": "rmsprop", "rate": 0.01},
                "Adam": {"optimizer": "adam", "rate": 0.01},
                "Dropout": {"dropout": 0.2},
            }.items()
        },
        "Two targets, epochs": (100, lambda n: training(example("two_tasks"), n)),
        "Augmented MNIST, epochs": (1, lambda n: training(example("digits"), n)),
        "Tuning Iris, 5 folds, settings": (
            3,
            lambda n: (
                Tuning(example("iris"), {"rate": [str(0.001 * (k + 1)) for k in range(n)]}).run
            ),
        ),
        "Import with words, rows": (10_000, partial(table, words=True)),
        "Import of numbers, rows": (10_000, partial(table, words=False)),
        "Save, points": (5000, saving),
        "Open, points": (5000, opening),
        **{f"Export {key}, epochs": (10, partial(export, key)) for key in EXPORTS},
        "Workbook of 2-4-1, rows": (2400, workbook),
        "Window: typing a cell of MNIST, rows": (
            5000,
            lambda n: in_window(digits(n), typing, "data", 0),
        ),
        "Worksheets, students": (
            20,
            lambda n: partial(write_worksheets, example("and"), n, 0, None, folder),
        ),
        "Window: a step with regions, points": (
            5000,
            lambda n: in_window(points("moons", n), stepping, "regions"),
        ),
        "Window: a step of 784-n-n-10, units": (
            51,
            lambda n: in_window(wide(n), stepping, "network", 0),
        ),
        "Window: scrolling Steps, epochs": (
            500,
            lambda n: in_window(example("moons"), scrolling, "steps", n),
        ),
        "Window: scrolling Data, rows": (
            5000,
            lambda n: in_window(points("moons", n), scrolling, "data"),
        ),
        "Window: rewinding, epochs": (
            500,
            lambda n: in_window(example("moons"), rewinding, "regions", n),
        ),
    }


def main() -> None:
    # As the commands have it.
    gc.set_threshold(100_000)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (size, make) in features(folder).items():
            works = (make(n) for n in (size, 10 * size))
            usual, large = (
                work() if name.startswith("Window") else seconds(work) for work in works
            )
            rows.append((name, size, usual, large, f"{large / usual:.1f}×"))
    print_head("Feature", "Usual size", "Usual, s", "Ten times, s", "Growth")
    for row in sorted(rows, key=lambda row: -row[3]):
        print_row(*row)


def history() -> None:
    """A classroom run of 100,000 epochs, rewound in the window with every default view live."""
    from sklearn.datasets import make_moons

    project = project_from(
        *make_moons(250, noise=0.2, random_state=0), (4, 2), "tanh", batch=10, rate=0.03
    )
    window = opened(project)
    run = window.session.open_project.run
    run.advance(100_000 * run.compiled.training_count)
    jumps = []
    for step in np.random.default_rng(0).integers(run.step, size=200).tolist():
        jumps.append(
            1000
            * seconds(lambda step=step: (window.session.playback.go_to(Position(step)), spin(0)))
        )
        assert window.session.open_project.position.step == step
    tracemalloc.start()
    copy = deepcopy((run.curves, run.checkpoints))
    size = tracemalloc.get_traced_memory()[0] / 2**20
    tracemalloc.stop()
    print_head("100,000 epochs of 2-4-2-1", "Median jump, ms", "Worst of 200, ms", "History, MB")
    print_row(f"{len(copy[1].states)} checkpoints", float(np.median(jumps)), max(jumps), size)
    close(window)

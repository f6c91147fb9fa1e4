"""A class's worksheets, each with its own start, and the key to them."""

import os
from collections.abc import Sequence

from neurosim.export.formats import Printer
from neurosim.export.listing import Progress, counted, within
from neurosim.export.worksheet_page import Worksheet
from neurosim.language import EpochsError, InputError, tr
from neurosim.project import edits
from neurosim.project.document import Project
from neurosim.project.folders import make_folder
from neurosim.project.markbook import check_class_size
from neurosim.project.problem import Problem
from neurosim.project.writing import Path, write_together
from neurosim.teaching.variants import MOST_WEIGHTS, usual_effort, variant_runs

MOST_UNITS, MOST_LAYERS, MOST_EXAMPLES, MOST_ROWS = 4, 3, 12, 150
MOST_CELLS, MOST_SEQUENCE_ROWS, MOST_WORDS = 25, 48, 8
# About how many rows a sheet has, unless the teacher says how many epochs.
_USUAL_ROWS = {"perceptron": 16, "adaline": 8, "backprop": 6}


def usual_epochs(project: Project) -> int:
    """What fits one page and one lesson."""
    problem, training = Problem(project), project.training
    rows = _rows(problem)
    if training.rule == "perceptron":
        return max(_USUAL_ROWS["perceptron"] // rows, 3)
    return max(min(_USUAL_ROWS[training.rule] // rows, training.epochs), 1)


def _rows(problem: Problem) -> int:
    """Of an epoch."""
    return problem.count * sum(len(plan.lines) for plan in problem.shape.plans)


def paths_in(folder: Path) -> list[str]:
    return [os.path.join(folder, f"{name}.pdf") for name in (tr("worksheets"), tr("key"))]


def write_worksheets(
    printer: Printer,
    project: Project,
    count: int,
    seed: int,
    epochs: int | None,
    folder: Path,
    progress: Progress = None,
    names: Sequence[str] = (),
) -> list[str]:
    """Writes the sheets and their key. Returns what the teacher should know about them."""
    epochs = usual_epochs(project) if epochs is None else epochs
    _check(Problem(project), count, epochs)
    effort = usual_effort(project, epochs)
    runs = variant_runs(edits.setting(project, "training", epochs=epochs), seed, epochs)

    blanks: list[str] = []
    keys: list[str] = []
    for number in counted(count, within(progress, 0, 0.5)):
        name = names[number] if number < len(names) else ""
        sheet = Worksheet(next(runs), number + 1, seed, name)
        blanks += sheet.pages(is_key=False)
        keys += sheet.pages(is_key=True)
    sheets = printer(blanks[k] for k in counted(len(blanks), within(progress, 0.5, 0.25)))
    key = printer(keys[k] for k in counted(len(keys), within(progress, 0.75, 0.25)))
    make_folder(folder)
    write_together(dict(zip(paths_in(folder), (sheets, key), strict=True)))
    if project.training.rule == "perceptron" and not effort.epochs:
        return [
            tr("No start tried lets this perceptron learn its examples, so no sheet converges.")
        ]
    return []


def check_by_hand(problem: Problem) -> None:
    sizes = problem.shape.sizes
    if problem.encoder.vocabulary and problem.is_neuron and sizes[0] <= MOST_WORDS:
        sizes = (1, 1)
    if problem.shape.length:
        is_small = problem.shape.length <= MOST_UNITS and problem.count <= 4
        is_small &= _rows(problem) <= MOST_SEQUENCE_ROWS * problem.count
        if not (is_small and problem.shape.widest <= 9 and problem.shape.count <= MOST_WEIGHTS):
            text = tr(
                "A worksheet takes at most 4 sequences of {length} positions, {rows} rows of the "
                "table for each, and {weights} weights.",
                length=MOST_UNITS,
                rows=MOST_SEQUENCE_ROWS,
                weights=MOST_WEIGHTS,
            )
            raise InputError(text)
    elif problem.shape.has_positions:
        is_small = sizes[0] <= MOST_CELLS and sum(sizes[1:]) <= MOST_CELLS and problem.count <= 4
        if not (is_small and problem.shape.widest <= 9 and problem.shape.count <= MOST_WEIGHTS):
            text = tr(
                "A worksheet takes at most 4 pictures of {n} values, {n} cells and units in all, "
                "and 9 weights into each.",
                n=MOST_CELLS,
            )
            raise InputError(text)
    elif max(sizes) > MOST_UNITS or len(sizes) > MOST_LAYERS + 1 or problem.count > MOST_EXAMPLES:
        raise InputError(
            tr(
                "A worksheet needs a small project: at most {examples} training examples, "
                "{layers} layers, and {units} inputs or units in a layer.",
                examples=MOST_EXAMPLES,
                layers=MOST_LAYERS,
                units=MOST_UNITS,
            )
        )
    if any(problem.member.dropout):
        raise InputError(tr("Dropout is random, so it cannot be worked by hand. Set it to 0."))


def _check(problem: Problem, count: int, epochs: int) -> None:
    check_class_size(count)
    check_by_hand(problem)
    most = MOST_ROWS // (_rows(problem) + 1)
    if epochs < 1 or (usual_effort(problem.project, epochs).epochs or epochs) > most:
        text = tr("A worksheet of this project takes from 1 to {n} epochs.", n=most)
        raise EpochsError(text, most) if most and not 0 < epochs <= most else InputError(text)

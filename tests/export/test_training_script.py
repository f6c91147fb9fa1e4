"""PyTorch, running the exported script, is the outside check on the engine's loss."""

import contextlib
import io
import json
import subprocess
import sys

import pytest
import torch
from hypothesis import assume, given, settings
from msgspec.structs import replace

from neurosim.api.model import Model
from neurosim.cli import main
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.importing import ImportChoices, read_text
from neurosim.data.text.data import from_text
from neurosim.export.code.pytorch.training import cells
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import translation
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.project.presets.defaults import project_for
from neurosim.project.settings.catalogue import apply_flag
from tests.export.cases import BLOCK, GATED, GRAPH, MAPS, SEQUENCES, trained
from tests.export.test_script import CASES, HOSTILE
from tests.export.test_sequence_scripts import REVIEWS, STORY
from tests.projects import convolutions, graphs, networks, project_of, sequences, write

torch.set_num_threads(1)


def run_script(project):
    code = "\n".join(cell.code for cell in cells(OpenProject.of(project)))
    try:
        with contextlib.redirect_stdout(printed := io.StringIO()):
            exec(compile(code, "script", "exec"), {})
    finally:
        torch.set_default_dtype(torch.float32)
    return json.loads(printed.getvalue().splitlines()[-1])


def losses(project):
    result = Model(OpenProject.of(project)).train()
    return {
        "loss": result["train"]["loss"],
        "validation_loss": (result["validation"] or {}).get("loss"),
    }


def steady(project, updates=100, **flags):
    """With nothing random, and about so many updates."""
    for name, text in flags.items():
        project = apply_flag(project, name.replace("_", "-"), str(text))
    epochs = -(-updates // CompiledProject(project).updates_per_epoch)
    return edits.setting(project, "training", shuffle=False, epochs=epochs)


@pytest.mark.slow
@settings(max_examples=80, deadline=None)
@given(networks() | graphs() | convolutions() | sequences())
def test_any_network_reaches_our_loss_after_a_hundred_updates(doc):
    project = steady(project_of(doc))
    ours = losses(project)
    # Some of these are chaotic, and then a change in the last bit of the rate shows too.
    nudged = losses(edits.setting(project, "training", rate=project.training.rate * (1 + 1e-11)))
    assume(
        ours["loss"] is not None and ours["loss"] < 1e4 and nudged == pytest.approx(ours, abs=1e-8)
    )
    assert run_script(project) == pytest.approx(ours, abs=1e-6)


def read(text, model=None, **choices):
    return project_for(read_text(text, ImportChoices(**choices)).data, "", model)


def series(model):
    return project_for(DATA_SETS["co2"].load(), "", model)


def cut():
    first, *others = GRAPH["network"]["layers"]
    layers = [first | {"frozen": [[0, 0], [-1, 1]], "cut": [[1, 1]]}, *others]
    return project_of(
        trained(
            GRAPH | {"network": {"layers": layers}}, l2=0.1, l1=0.01, clip=0.3, optimizer="adam"
        )
    )


PROJECTS = {
    **{name: lambda doc=doc: steady(project_of(doc)) for name, (doc, _) in CASES.items()},
    **{name: lambda doc=doc: steady(project_of(doc)) for name, doc in SEQUENCES.items()},
    "frozen and cut": lambda: steady(cut()),
    "schedule": lambda: steady(project_of(GRAPH), optimizer="momentum", warm_up=3, cool_down=10),
    "rmsprop": lambda: steady(project_of(BLOCK), optimizer="rmsprop", rate=0.003, cool_down=10),
    "penguins": lambda: steady(project_for(DATA_SETS["penguins"].load())),
    "cars": lambda: steady(project_for(DATA_SETS["auto-mpg"].load())),
    "early stop": lambda: steady(project_for(DATA_SETS["wine"].load()), 900, rate=0.1, patience=3),
    "autoencoder": lambda: steady(project_for(DATA_SETS["penguins"].load()), autoencode="on"),
    "digits": lambda: steady(
        project_for(DATA_SETS["digits"].load()), 30, filters=2, dropout=0, augment="off"
    ),
    "rebuilt digits": lambda: steady(
        project_for(DATA_SETS["digits"].load(), "", "dense"), 20, autoencode="on", hidden=2
    ),
    "counts": lambda: steady(read(REVIEWS, kinds={"text": "words"}), pairs="on", leave_out="very"),
    "sentences": lambda: steady(
        read(REVIEWS, "lstm", kinds={"text": "words"}, roles={"stars": "ignored"}),
        width=4,
        dropout=0,
    ),
    "forecast": lambda: steady(series("dense"), hidden=4),
    "recurrent forecast": lambda: steady(series("recurrent"), 30, width=4),
    "letters": lambda: steady(
        project_for(from_text(STORY, "letters", False)),
        40,
        width=4,
        layers=1,
        heads=2,
        context=8,
        dropout=0,
    ),
    "list": lambda: steady(
        project_for(
            from_text("ada\nbo\ncarla\ndino\n" * 9 + "eva\nugo", "letters", True), "", "lstm"
        ),
        width=4,
        dropout=0,
    ),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_each_kind_of_data_and_setting_reaches_our_loss(name):
    project = PROJECTS[name]()
    assert CompiledProject(project).architecture.dtype != "float32"
    assert run_script(project) == pytest.approx(losses(project), abs=1e-6)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_starts_from_our_loss(name):
    project = edits.setting(EXAMPLES[name].project(), "training", epochs=0)
    assert run_script(project)["loss"] == pytest.approx(losses(project)["loss"], rel=1e-4)


@pytest.mark.parametrize("name", ["digits", "wine"])
def test_with_shuffling_dropout_and_augmentation_it_learns_about_as_well(name):
    project = project_for(DATA_SETS[name].load())
    more = {"shift": 0.5, "rotate": 10, "flip": "on"} if project.data.maps else {}
    project = edits.setting(
        steady(project, 150, dropout=0.2, noise=0.1, **more), "training", shuffle=True
    )
    assert run_script(project)["loss"] == pytest.approx(losses(project)["loss"], abs=0.2)


@pytest.mark.slow
def test_the_script_and_the_notebook_run_alone_and_hold_no_test_row(tmp_path):
    doc = trained(GATED, epochs=5) | {"title": HOSTILE}
    for out in ("net.py", "net.ipynb"):
        assert (
            main(
                [
                    "export",
                    str(write(tmp_path, doc)),
                    str(tmp_path / out),
                    "--train",
                    "--language",
                    "it",
                ]
            )
            == 0
        )
    book = json.loads((tmp_path / "net.ipynb").read_text("utf-8"))["cells"]
    assert [cell["cell_type"] for cell in book] == ["markdown", "code"] * 10
    assert not any("SystemExit" in cell["source"] for cell in book[::2])
    both = (
        (tmp_path / "net.py").read_text("utf-8")
        + "\n"
        + "\n".join(cell["source"] for cell in book[1::2])
    )
    (tmp_path / "both.py").write_text(both, "utf-8")
    printed = subprocess.run(
        [sys.executable, "both.py"], cwd=tmp_path, capture_output=True, check=True
    ).stdout
    found = [json.loads(line) for line in printed.splitlines() if line.startswith(b"{")]
    assert found == [pytest.approx(losses(project_of(doc)), abs=1e-6)] * 2


def test_the_test_set_and_ignored_columns_stay_out():
    translation.use("en")
    project = read(
        "name,x,y\n" + "".join(f"Pupil {k},{1000 + 7 * k}.5,{k % 2}\n" for k in range(50))
    )
    code = "\n".join(cell.code for cell in cells(OpenProject.of(replace(project, title="t"))))
    assert (sum(f"{1000 + 7 * k}.5" in code for k in range(50)), "Pupil" in code) == (40, False)


def test_the_module_has_the_canvass_names():
    code = cells(OpenProject.of(project_of(MAPS)))[3].code
    assert all(
        part in code for part in ("self.convolution_1 = nn.Conv2d(", "self.output = nn.Linear(")
    )

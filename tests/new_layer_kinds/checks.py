"""What must work once the trial kinds are added. `test_new_layer_kinds.py` runs these."""

import json

import pytest
from PySide6.QtWidgets import QMenu

import neurosim
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.trace import trace_of
from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import structure_edits
from neurosim.project.files import project_file
from neurosim.project.schema.network import Notation
from neurosim.teaching.notation.quantities import NotationFormatter
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.ui.canvas.menus import context_menus
from tests.export import test_script
from tests.export.test_report_settings import lines as report_lines
from tests.projects import EDGE, PAIRS, document, project_of, run_of, write
from tests.teaching.test_explanations import check_every_formula
from tests.ui.driving import choose, pane, press, spot

HIDDEN = {"activation": "tanh", "units": 6}
OUTPUT = {"activation": "sigmoid"}
SCALE = {"kind": "scale", "factor": 3}
BUNDLE = {"kind": "bundle", "group": 3}


def xor(*layers):
    return document(PAIRS, [0, 1, 1, 0], [HIDDEN, *layers, OUTPUT], rate=0.05, epochs=2)


DOCUMENTS = {
    "scale": xor(SCALE),
    "bundle": xor(BUNDLE),
    "scaled maps": EDGE
    | {"network": {"layers": [EDGE["network"]["layers"][0], SCALE, {"activation": "identity"}]}},
    "scaled picture": EDGE | {"network": {"layers": [SCALE, {"activation": "identity"}]}},
    "scaled inputs": document(PAIRS, [0, 1, 1, 1], [SCALE, OUTPUT], epochs=2),
    "scaled sequence": document(
        [[1, 0], [0, 1]],
        [0, 1],
        [HIDDEN, SCALE, {"kind": "summary"}, OUTPUT],
        data={"sequence": 2},
        epochs=2,
    ),
}
each_document = pytest.mark.parametrize("doc", DOCUMENTS.values(), ids=DOCUMENTS)


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (SCALE | {"factor": 0}, r"layers\[1\].factor: It must be > 0"),
        (BUNDLE | {"group": 4}, r"layers\[1\].group: The groups must be equal. \(layer 2\)"),
        (SCALE | {"group": 2}, r"layers\[1\].group: A layer of this kind has no such key"),
        (HIDDEN | {"factor": 2}, r"layers\[1\].factor: A layer of this kind has no such key"),
    ],
)
def test_its_option_is_checked(layer, message):
    with pytest.raises(InputError, match=message):
        CompiledProject(project_of(xor(layer)))


def test_it_is_saved_as_it_was_written(tmp_path):
    project_file.save(project_of(xor(SCALE, {"kind": "bundle"})), tmp_path / "saved.json")
    layers = json.loads((tmp_path / "saved.json").read_text("utf-8"))["network"]["layers"]
    assert layers[1:3] == [SCALE, {"kind": "bundle"}]


@pytest.mark.parametrize("layer", [SCALE, BUNDLE])
def test_a_network_with_it_learns_xor(layer, tmp_path):
    write(tmp_path, xor(layer))
    model = neurosim.open(tmp_path / "project.json")
    model.train(2000)
    assert [answer["y"] for answer in model.predict(PAIRS)] == [0, 1, 1, 0]


@each_document
def test_each_explanation_gives_the_engines_value(doc):
    run = run_of(doc)
    check_every_formula(TraceView(NotationFormatter(run.compiled, Notation()), trace_of(run, 1)))


def test_the_report_names_it_and_its_option():
    layers = report_lines(OpenProject.of(project_of(xor(SCALE, BUNDLE))))["Layers"]
    assert "(2) scale, 6, factor 3" in layers
    assert "(3) bundle, 2, group 3" in layers


@each_document
@pytest.mark.parametrize("export", [".py", "torch.py"])
def test_a_script_predicts_as_the_product_does(doc, export, tmp_path, monkeypatch):
    monkeypatch.setitem(test_script.CASES, "trial", (doc, 2))
    test_script.test_the_script_predicts_as_the_product_does(tmp_path, "trial", export)


def test_it_is_added_and_its_option_is_set_on_the_canvas(open_window):
    window = open_window(project_of(xor()))
    session = window.session

    def pick(layer, *path):
        menu = QMenu(window)
        context_menus.fill_layer(session, menu, layer)
        choose(menu, *path)

    pick(0, "Add a scale after it")
    pick(1, "Factor", "3")
    pick(1, "Add a bundle after it")
    pick(2, "Group", "3")
    assert [layer.options for layer in session.project.network.layers[1:3]] == [
        {"factor": 3},
        {"group": 3},
    ]
    assert session.snapshot.architecture.sizes == (2, 6, 6, 2, 1)
    assert spot(window, "output", 2, 1)


def test_the_layer_before_it_can_be_resized():
    project = structure_edits.resize_layer(project_of(xor(SCALE, BUNDLE)), 0, 9)
    assert CompiledProject(project).architecture.sizes == (2, 9, 9, 3, 1)


@each_document
def test_every_pane_shows_it(doc, open_window):
    window = open_window(project_of(doc))
    press(window, "F8", "Right", "Right")
    for card in window.window_layout.cards.values():
        for key in list(card.offered):
            pane(window, key).grab()

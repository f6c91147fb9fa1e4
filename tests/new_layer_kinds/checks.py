"""What must work once the trial kinds are added. `test_new_layer_kinds.py` runs these."""

import json

import numpy as np
import pytest
from PySide6.QtWidgets import QMenu

import neurosim
from neurosim.cli import main
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.trace import trace_of
from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits, structure_edits
from neurosim.project.files import project_file
from neurosim.project.schema.network import Notation
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.ui.canvas.menus import context_menus
from tests.engine.layers import test_input_gradient
from tests.engine.layers.test_weight_gradient import check_weight_gradient
from tests.export import test_script
from tests.export.test_report_settings import lines as report_lines
from tests.projects import EDGE, PAIRS, document, project_of, run_of, write
from tests.teaching.test_explanations import check_every_formula
from tests.ui.driving import choose, pane, press, spot

HIDDEN = {"activation": "tanh", "units": 6}
OUTPUT = {"activation": "sigmoid"}
SCALE = {"kind": "scale", "factor": 3}
BUNDLE = {"kind": "bundle", "group": 3}
PRELU = {"kind": "prelu", "start_slope": 0.1}
# Its biases keep every sum away from a PReLU's kink, where finite differences would fail.
BIASED = HIDDEN | {"biases": [0.3, -0.3, 0.2, -0.2, 0.1, -0.1]}
FILTERS = {"kind": "convolution", "filters": 2, "size": 2, "biases": [0.1, -0.3]}


def xor(*layers):
    return document(PAIRS, [0, 1, 1, 0], [HIDDEN, *layers, OUTPUT], rate=0.05, epochs=2)


def pick(window, layer, *path):
    """Choose an entry of a layer's menu on the canvas."""
    menu = QMenu(window)
    context_menus.fill_layer(window.session, menu, layer)
    choose(menu, *path)


def starting_matrices(project):
    compiled = CompiledProject(project)
    return [matrix.tolist() for matrix in compiled.architecture.matrices(compiled.start)]


PRELU_DOCUMENTS = {
    "prelu": document(PAIRS, [0, 1, 1, 0], [BIASED, PRELU, OUTPUT], epochs=2),
    "prelu of inputs": document([[-1, 2], [0.5, -3]], [0, 1], [PRELU, OUTPUT], epochs=2),
    "prelu of maps": document(
        [[1, -2, 3, -1, 2, -3], [-2, 1, 1, 3, -1, 2]],
        [0, 1],
        [FILTERS | {"activation": "identity"}, PRELU, OUTPUT],
        data={"image": [1, 2, 3]},
        epochs=2,
    ),
    "prelu of a sequence": document(
        [[1, 0], [0, 1]],
        [0, 1],
        [BIASED, PRELU, {"kind": "summary", "take": "mean"}, OUTPUT],
        data={"sequence": 2},
        epochs=2,
    ),
}
DOCUMENTS = PRELU_DOCUMENTS | {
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


@pytest.mark.parametrize("layer", [SCALE, BUNDLE, PRELU])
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
    pick(window, 0, "Add a scale after it")
    pick(window, 1, "Factor", "3")
    pick(window, 1, "Add a bundle after it")
    pick(window, 2, "Group", "3")
    assert [layer.options for layer in session.project.network.layers[1:3]] == [
        {"factor": 3},
        {"group": 3},
    ]
    assert session.snapshot.architecture.sizes == (2, 6, 6, 2, 1)
    assert spot(window, "output", 2, 1)


def test_the_canvas_gives_no_bias_to_a_layer_without_one(open_window):
    small = document(PAIRS, [0, 1, 1, 0], [HIDDEN | {"units": 2}, PRELU, OUTPUT])
    window = open_window(project_of(small))
    canvas = pane(window, "network").canvas
    canvas.grab()
    weights = [region.quantity for region in canvas.hit_regions if region.quantity.kind == "weight"]
    assert any(weight.layer == 0 for weight in weights)
    assert not any(weight.layer == 1 and weight.source > 0 for weight in weights)
    with pytest.raises(IndexError):
        window.session.snapshot.architecture.index(layer=1, source=1, unit=0)


@pytest.mark.parametrize("doc", PRELU_DOCUMENTS.values(), ids=PRELU_DOCUMENTS)
def test_its_step_table_is_written_as_a_workbook(doc, tmp_path):
    doc = doc | {"training": doc["training"] | {"epochs": 1}}
    assert main(["export", str(write(tmp_path, doc)), str(tmp_path / "steps.xlsx")]) == 0
    assert (tmp_path / "steps.xlsx").stat().st_size


def test_a_start_option_that_is_set_on_the_canvas_restarts_only_that_layer(open_window):
    window = open_window(project_of(xor()))
    pick(window, 0, "Add a PReLU after it")
    hidden, slopes, output = starting_matrices(window.session.project)
    assert slopes == [[0.25] * 6]
    pick(window, 1, "Starting slope", "0.5")
    assert starting_matrices(window.session.project) == [hidden, [[0.5] * 6], output]


def test_a_start_option_outlasts_the_writing_of_the_weights():
    project = project_of(xor(PRELU))
    written = edits.with_weights(project, CompiledProject(project).start + 1)
    assert starting_matrices(written)[1] == [[1.1] * 6]
    assert starting_matrices(edits.new_start(written, seed=1))[1] == [[0.1] * 6]


def test_a_start_option_is_not_among_those_that_change_what_is_computed():
    assert CompiledProject(project_of(xor(PRELU))).architecture.specs[1].options == {}


def test_the_report_words_a_start_option_as_its_menu_does_if_the_file_gives_it():
    layers = report_lines(OpenProject.of(project_of(xor(PRELU, {"kind": "prelu"}))))["Layers"]
    assert "(2) PReLU, 6, starting slope 0.1" in layers
    assert layers.count("starting slope") == 1


@pytest.mark.parametrize("doc", PRELU_DOCUMENTS.values(), ids=PRELU_DOCUMENTS)
def test_its_gradients_agree_with_finite_differences(doc):
    check_weight_gradient(doc)
    arguments = test_input_gradient.prepared(doc)
    expected = test_input_gradient.measured(*arguments)
    np.testing.assert_allclose(test_input_gradient.backpropagated(*arguments), expected, atol=1e-8)


def test_the_explainers_defaults_give_it_no_bias():
    run = run_of(PRELU_DOCUMENTS["prelu of inputs"])
    trace_view = TraceView(NotationFormatter(run.compiled, Notation()), trace_of(run, 0))
    explainer = EXPLAINERS["prelu"]
    formula = explainer.weighted_sum(trace_view, Quantity("sum", layer=0, unit=0), column=0)
    assert [quantity.kind for quantity in formula.operands()] == ["weight", "inner"]
    parameters = explainer.torch_parameters(trace_view.spec(0), np.array([[0.1, 0.2]]))
    assert {key: values.tolist() for key, values in parameters.items()} == {"weight": [0.1, 0.2]}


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

"""Building networks on the canvas, from File > New."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu

from neurosim.lab.runs.history import ACCURACY
from neurosim.language import tr
from neurosim.project.editing import edits, input_output_edits
from neurosim.project.examples import catalogue
from neurosim.ui.settings.form import SettingsForm
from neurosim.ui.state.cards import PANES, suits
from neurosim.ui.widgets.keyboard.mnemonics import unmarked
from tests.export.cases import GRAPH
from tests.projects import WORKED, project_of
from tests.ui.driving import (
    answer,
    cells,
    choose,
    click,
    click_cell,
    drag,
    on_plot,
    pane,
    pick,
    press,
    settle,
    spot,
    train,
    type_in,
)


def new(window, *sizes):
    def fill(dialog):
        for field, size in zip(dialog.fields, sizes, strict=True):
            field.setText(str(size))
        next(b for b in dialog.findChildren(QAbstractButton) if b.text() == tr("Create")).click()

    answer(fill)
    press(window, "Ctrl+N")


def paste(window, text):
    QApplication.clipboard().setText(text)
    press(window, "Ctrl+V")


def paste_weights(window, *blocks):
    view = pane(window, "weights")
    for layer, block in enumerate(blocks):
        pick(view.layers, view.layers.itemText(layer))
        click_cell(view.table, 0, 1)
        view.table.setFocus()
        paste(window, block)


def field(window, panel, key):
    return next(
        f.fields[key] for f in pane(window, panel).findChildren(SettingsForm) if key in f.fields
    )


def from_the_menu_of(window, number, *path):
    """With the keys, once the number has been clicked."""
    canvas = pane(window, "network").canvas
    spot(window, *number)
    window.session.select(
        next(s.quantity for s in canvas.hit_regions if s.quantity[: len(number)] == number)
    )
    canvas.setFocus()
    press(window, "Shift+F10")
    menu = QApplication.activePopupWidget()
    menu.hide()
    choose(menu, *path)


def entries(button):
    button.menu().aboutToShow.emit()
    return [unmarked(action.text()) for action in button.menu().actions()]


def connect(window, source, layer):
    canvas = pane(window, "network").canvas
    end = QPointF(canvas.network_layout.columns[layer + 1].x, canvas.height() / 2)
    drag(canvas, canvas.connector.rings[source], end - QPointF(30, 0), end)


def test_mazurs_example_from_a_new_project_gives_its_published_numbers(open_window):
    window = open_window()
    new(window, 2, 2, 2)
    table = pane(window, "data").table
    for column, text in enumerate(["0.05", "0.1", "0.01", "0.99"], 1):
        click_cell(table, 0, column)
        table.setFocus()
        press(window, "Return")
        type_in(None, text)
    paste_weights(window, "0.15 0.25\n0.2 0.3\n0.35 0.35", "0,4\t0,5\n0,45\t0,55\n0,6\t0,6")
    type_in(field(window, "training_settings", "rate"), "0.5")
    loss = field(window, "training_settings", "loss")
    pick(loss, next(t for t in map(loss.itemText, range(loss.count())) if "quare" in t))
    click(field(window, "network_settings", "train_biases"), QPointF(6, 8))
    press(window, "F8")
    snapshot, published = window.session.snapshot, WORKED["mazur"]["steps"]["1"]
    assert snapshot.trace.loss(0) == pytest.approx(published["loss"], abs=1e-8)
    for matrix, layer in zip(snapshot.matrices, published["layers"], strict=True):
        np.testing.assert_allclose(matrix[:-1], layer["weights"], atol=1e-8)


def test_xor_with_one_hidden_unit_and_a_dragged_skip(open_window):
    window = open_window()
    new(window, 2, 1, 1)
    paste(window, "0\t0\t0\n0\t1\t1\n1\t0\t1\n1\t1\t0")
    connect(window, -1, 1)
    for controls in pane(window, "network").canvas.header.layers[:2]:
        choose(controls.layer_menu, "step")
    paste_weights(window, "1\n1\n-1.5", "1\n1\n-2\n-0.5")
    table = pane(window, "data").table
    column = table.source.titles.index("Prediction")
    assert [row[column] for row in cells(table)] == ["0 ✓", "1 ✓", "1 ✓", "0 ✓"]
    assert spot(window, "weight", 1, 0, 2)[1] == "−2"


def test_an_8_3_8_autoencoder_learns(open_window):
    window = open_window()
    new(window, 8, 3, 8)
    paste(window, "\n".join(" ".join(map(str, row)) for row in np.eye(8, dtype=int)))
    choose(window.menus, "Data", "Make the inputs the targets")
    train(window)
    assert window.session.snapshot.architecture.sizes == (8, 3, 8)
    assert window.session.snapshot.scores[0, ACCURACY] == 1
    rows = np.array([row[1:] for row in cells(pane(window, "reconstructions").table)], float)
    np.testing.assert_allclose(rows[1::2], np.eye(8), atol=0.05)


def test_dragging_across_the_code_plane_decodes_each_point(open_window):
    project = edits.set_hidden(
        input_output_edits.autoencode(catalogue.exercise(3, [2], 1)), [2], "identity"
    )
    decoder = [1, 0, 2, 0, 1, -1, 0, 0, 0]
    data = edits.setting(project, "data", rows=type(project.data.rows)(np.eye(3)))
    window = open_window(
        edits.with_weights(data, np.array([1, 0, 0, 1, -1, -1, 0, 0, *decoder], float))
    )
    view = pane(window, "code")
    drag(view.plot.viewport(), on_plot(view, -0.5, 0.5), on_plot(view, 0.5, -0.25))
    sums = np.array([0.5, -0.25, 1.25])
    shown = [float(row[1]) for row in cells(view.table)]
    np.testing.assert_allclose(shown, 1 / (1 + np.exp(-sums)), atol=0.012)


def test_inputs_and_outputs_are_added_renamed_and_removed_on_the_canvas(open_window):
    window = open_window("by_hand")
    header = pane(window, "network").canvas.header
    click(header.inputs.more)
    click(header.layers[1].more)
    from_the_menu_of(window, ("input", 0, 2), "Rename…")
    type_in(None, "<b>rain")
    from_the_menu_of(window, ("input", 0, 0), "Remove this input")
    assert pane(window, "data").table.source.titles[1:5] == ["x₂", "<b>rain", "y₁", "y₂"]
    assert spot(window, "weight", 0, 0, 0)[1] == "0.9"
    press(window, *["Ctrl+Z"] * 4)
    assert window.session.project.data.columns == ("x1", "x2", "y")


def test_a_layers_menu_builds_a_residual_block_and_offers_only_what_works(open_window):
    window = open_window(edits.set_hidden(catalogue.EXAMPLES["xor"].project(), [3, 3], "tanh"))
    layers = pane(window, "network").canvas.header.layers
    connect(window, 0, 1)
    choose(layers[2].layer_menu, "Add a normalisation after it")
    choose(layers[1].layer_menu, "Frozen: the layer does not learn")
    from_the_menu_of(window, ("output", 0, 1), "This unit's activation", "ReLU")
    network = window.session.project.network
    assert [(k.kind, k.sources, k.learns) for k in network.layers[1:4]] == [
        ("dense", None, False),
        ("add", (1, 2), True),
        ("norm", None, True),
    ]
    assert network.layers[0].activation == ("tanh", "relu", "tanh")
    offered = entries(layers[2].layer_menu)
    assert "Remove this layer" in offered
    assert not {"tanh", "Move it earlier", "Duplicate this layer"} & {*offered}
    choose(layers[0].layer_menu, "Connect to", "Output: Skip connection")
    assert window.session.project.network.layers[-1].sources == (1, 4)


def test_a_drag_that_could_mean_two_things_asks(open_window):
    window = open_window(edits.set_hidden(catalogue.EXAMPLES["xor"].project(), [3, 2], "tanh"))
    connect(window, -1, 1)
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu)
    assert [action.text() for action in menu.actions()] == ["Skip connection", "Residual sum"]
    menu.close()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["graph", "iris", "penguins", "pictures"])
def test_every_pane_shows_graphs_and_autoencoders_at_every_stage(open_window, name):
    project = {
        "graph": lambda: project_of(GRAPH),
        "pictures": lambda: input_output_edits.autoencode(catalogue.built_in("mnist")),
    }.get(name, lambda: input_output_edits.autoencode(catalogue.EXAMPLES[name].project()))()
    window = open_window(project if name == "graph" else edits.set_hidden(project, [2], "tanh"))
    session = window.session
    session.set_view(grain="layer")
    compiled = session.snapshot.compiled
    keys = [p.key for each in PANES.values() for p in each if suits(p, compiled)]
    for key in filter(session.offers, keys):
        view = pane(window, key)
        for _ in range(16 if key in ("network", "layers") and name == "graph" else 1):
            session.playback.step()
            settle()
            assert not view.grab().isNull()
    assert session.snapshot.position > (0, 0)

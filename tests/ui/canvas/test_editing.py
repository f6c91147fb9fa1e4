import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent
from PySide6.QtWidgets import QApplication

from neurosim.lab.runs.stages import Position
from neurosim.project.editing import edits, structure_edits
from neurosim.project.examples import catalogue
from tests.projects import document, neuron, project_of
from tests.ui.driving import (
    cells,
    choose,
    click,
    click_cell,
    drag,
    named,
    on_plot,
    pane,
    pick,
    press,
    scroll,
    settle,
    spot,
    train,
    type_in,
)


def weights(window):
    return [float(value) for value in window.session.snapshot.weights]


def canvas_menu(window, place):
    canvas, point = pane(window, "network").canvas, place.toPoint()
    QApplication.sendEvent(
        canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, canvas.mapToGlobal(point))
    )
    menu = QApplication.activePopupWidget()
    menu.hide()
    return menu


@pytest.mark.parametrize("language", ["en", "it"])
@pytest.mark.parametrize("text", ["0,5", "0.5", "1/2"])
def test_a_weight_is_typed_on_the_canvas_and_the_output_follows(open_window, language, text):
    window = open_window("and", language)
    click(pane(window, "network").canvas, spot(window, "weight", 0, 0, 2)[0])
    type_in(None, text)
    assert weights(window) == [-0.1, 0.2, 0.5]
    assert spot(window, "sum")[1] == ("0.5" if language == "en" else "0,5")


def test_a_mistyped_number_is_refused_in_place_and_changes_nothing(open_window):
    window = open_window("and")
    project = window.session.project
    click(pane(window, "network").canvas, spot(window, "weight", 0, 0, 0)[0])
    editor = QApplication.focusWidget()
    type_in(editor, "0.5x")
    assert editor.isVisible()
    assert "not a number" in editor.refusal
    press(window, "Escape")
    pane(window, "training_settings")
    for name, text, refusal in [
        ("Learning rate", "-1", "≥ 0"),
        ("Stop after (epochs)", "2.5", "whole"),
    ]:
        type_in(field := named(window, name), text)
        assert refusal in field.refusal
        press(window, "Escape")
    assert window.session.project is project
    assert (named(window, "Learning rate").text(), window.session.can_undo) == ("0.1", False)


def test_opening_and_leaving_an_editor_changes_nothing(open_window):
    window = open_window("moons")
    table = pane(window, "weights").table
    click_cell(table, 0, 1)
    press(window, "Return", "Return", "Return", "Tab")
    assert not window.session.can_undo


def test_scrolling_and_dragging_a_weight_are_each_undone_at_once(open_window):
    window = open_window("and")
    canvas, (place, _) = pane(window, "network").canvas, spot(window, "weight", 0, 0, 1)
    for _ in range(3):
        scroll(canvas, place, 1)
    scroll(canvas, place, -1, Qt.KeyboardModifier.ShiftModifier)
    assert weights(window) == [-0.1, 0.49, 0.1]
    place = spot(window, "weight", 0, 0, 0)[0]
    drag(canvas, place, place + QPointF(0, 10), place + QPointF(0, 20))
    assert weights(window) == [-0.5, 0.49, 0.1]
    press(window, "Ctrl+Z")
    assert weights(window) == [-0.1, 0.49, 0.1]
    press(window, "Ctrl+Z")
    assert weights(window) == [-0.1, 0.2, 0.1]
    press(window, "Ctrl+Y", "Ctrl+Y")
    assert weights(window) == [-0.5, 0.49, 0.1]


def test_the_canvas_works_by_keyboard(open_window):
    window = open_window("and")
    pane(window, "network").canvas.setFocus()
    press(window, "Right", "Right", "+", "+")
    assert weights(window) == [0.1, 0.2, 0.1]
    press(window, "Down", "3", "Return")
    assert weights(window) == [0.1, 3, 0.1]


def test_setting_the_inputs_shows_the_output_at_once(open_window):
    window = open_window("line")
    canvas = pane(window, "network").canvas
    for unit, text in enumerate(["3", "1"]):
        click(canvas, spot(window, "input", 0, unit)[0])
        type_in(None, text)
    assert (spot(window, "sum")[1], spot(window, "output")[1]) == ("0.3", "1")
    assert not window.session.save_tracker.is_unsaved


def test_a_threshold_is_typed_and_shown_as_minus_the_bias(open_window):
    window = open_window(
        edits.setting(catalogue.EXAMPLES["and"].project(), "notation", threshold=True)
    )
    place, text = spot(window, "weight", 0, 0, 2)
    assert text == "θ = −0.1"
    click(pane(window, "network").canvas, place)
    type_in(None, "1.5")
    assert weights(window)[2] == -1.5
    assert cells(pane(window, "weights").table)[2] == ["threshold", "1.5000"]


def test_adding_a_unit_in_mid_step_gives_a_whole_network_and_starts_the_step_again(open_window):
    window = open_window("by_hand")
    before = window.session.snapshot.matrices[0]
    press(window, "F7", "F7")
    click(pane(window, "network").canvas.header.layers[0].more)
    snapshot = window.session.snapshot
    assert (snapshot.architecture.sizes, snapshot.position) == ((2, 3, 1), Position())
    np.testing.assert_array_equal(snapshot.matrices[0][:, :2], before)
    assert spot(window, "output", 0, 2)[1] not in ("", "?")


def test_a_changed_activation_shows_in_mid_step(open_window):
    window = open_window(project_of(document([[1]], [0], neuron("identity", -1, 0))))
    choose(window.transport.step, "One unit at a time")
    for name, output in [("ReLU", "0"), ("tanh", "−0.7616"), ("sigmoid", "0.2689")]:
        press(window, "F7", "F7")
        choose(pane(window, "network").canvas.header.layers[0].layer_menu, name)
        assert spot(window, "output")[1] == output


def test_layers_come_and_go_and_undo_brings_them_back(open_window):
    window = open_window("moons")
    start, header = window.session.project, pane(window, "network").canvas.header
    choose(header.layers[0].layer_menu, "Remove this layer")
    assert window.session.snapshot.architecture.sizes == (2, 3, 1)
    for _ in range(3):
        click(header.layers[0].fewer)
    assert window.session.snapshot.architecture.sizes == (2, 1)
    press(window, *["Ctrl+Z"] * 4)
    assert window.session.project == start


def test_other_data_refits_the_first_and_the_last_layer(open_window):
    window = open_window("moons")
    pick(named(window, "Data set"), "Blobs")
    type_in(named(window, "Classes"), "6")
    assert (
        window.session.snapshot.architecture.sizes,
        window.session.snapshot.architecture.heads[0].activation,
    ) == (
        (2, 5, 3, 6),
        "softmax",
    )
    pick(named(window, "Data set"), "Wave")
    assert (
        window.session.snapshot.architecture.sizes,
        window.session.snapshot.architecture.heads[0].activation,
    ) == (
        (1, 5, 3, 1),
        "identity",
    )
    assert window.window_layout.cards["space"].current == "curve"


def test_the_truth_table_is_edited_and_recoded(open_window):
    window = open_window("and")
    click(pane(window, "data_settings").truth_table.buttons[1])
    pick(named(window, "False and true"), "−1 / +1")
    assert window.session.project.data.rows.cells() == [
        [-1, -1, -1],
        [-1, 1, 1],
        [1, -1, -1],
        [1, 1, 1],
    ]
    train(window)
    assert window.session.open_project.run.verdict == "converged"


def test_the_weights_table_shows_gradients_and_changes_and_is_editable(open_window):
    window = open_window("and")
    view = pane(window, "weights")
    press(window, "F7", "F7")
    for mode, column in [
        ("gradient", ["0.0000", "1.0000", "1.0000"]),
        ("change", ["0.0000", "−0.1000", "−0.1000"]),
    ]:
        click(view.modes[mode])
        assert [row[1] for row in cells(view.table)] == column
    click(view.modes["weight"])
    click_cell(view.table, 0, 1)
    press(window, "2", "Return")
    assert weights(window) == [2, 0.1, -0.1]


def test_regions_have_the_right_colour_at_known_points(open_window):
    """The line is x₂ = 2·x₁ − 1, which a transposed picture would get wrong."""
    window = open_window(
        edits.set_weights(catalogue.EXAMPLES["line"].project(), {0: -2, 1: 1, 2: 1})
    )
    view = pane(window, "regions")
    picture = view.plot.viewport().grab().toImage()
    for point, is_blue in [
        ((0.2, 0.2), True),
        ((0.5, 3.5), True),
        ((2.5, 3), False),
        ((1, -1), False),
    ]:
        colour = QColor(picture.pixel(on_plot(view, *point)))
        assert (colour.blue() > colour.red()) == is_blue
    assert view.legend.entries[-1].text == "−2·x₁ + 1·x₂ + 1 = 0"


def test_the_line_shows_before_and_after_a_step_and_can_be_dragged(open_window):
    window = open_window("and")
    press(window, *["F7"] * 6)
    view = pane(window, "regions")
    assert [key.text for key in view.legend.entries[-2:]] == [
        "before: 0.2·x₂ = 0",
        "after: 0.1·x₂ − 0.1 = 0",
    ]
    (x, y), fixed = (handle.points()[0].pos() for handle in view.line.handles)
    drag(view.plot.viewport(), *(on_plot(view, x, y - drop) for drop in (0, 0.2, 0.5, 1)))
    for point in ((x, y - 1), fixed):
        assert np.dot(weights(window), [point[0], point[1], 1]) == pytest.approx(0, abs=0.02)


def test_a_unit_is_switched_off_and_a_connection_frozen_from_the_canvas(open_window):
    window = open_window("by_hand")
    choose(canvas_menu(window, spot(window, "weight", 1, 0, 0)[0]), "Frozen: it does not learn")
    choose(canvas_menu(window, spot(window, "output", 0, 1)[0]), "Switched off")
    press(window, "F8")
    frozen, off, bias = window.session.snapshot.matrices[1][:, 0]
    assert (frozen, off) == (0.6, 0)
    assert bias != 0.1


def test_zooming_in_shows_the_units_of_a_band_and_fit_goes_back(open_window):
    window = open_window(structure_edits.resize_layer(catalogue.EXAMPLES["xor"].project(), 0, 100))
    canvas = pane(window, "network").canvas
    assert canvas.network_layout.columns[1].is_band
    scroll(canvas, QPointF(20, 60), 20)
    assert not canvas.network_layout.columns[1].is_band
    press(window, "Alt+0")
    assert canvas.network_layout.columns[1].is_band


def test_switching_language_keeps_the_work_and_the_run(open_window):
    window = open_window("and")
    press(window, "F7")
    pane(window, "weights")
    choose(window.menus, "View", "Lingua · Language", "Italiano")
    settle()
    assert window.transport.place.text() == "Epoca 1 · esempio 1 di 4"
    assert window.window_layout.cards["tables"].current == "weights"
    press(window, "F7")
    assert weights(window) == [-0.1, 0.1, -0.1]


def test_a_lessons_ways_out_stay_in_their_corner_after_a_new_theme(open_window):
    window = open_window("and")
    window.set_theme("dark")
    window.documents.open_lesson("neuron")
    settle()
    corner = window.menus.cornerWidget()
    assert corner.isVisible()
    assert corner.x() > window.width() / 2


def test_typing_no_units_removes_that_one_layer(open_window):
    window = open_window("moons")
    type_in(pane(window, "network").canvas.header.layers[1].units, "0")
    assert window.session.snapshot.architecture.sizes == (2, 5, 1)

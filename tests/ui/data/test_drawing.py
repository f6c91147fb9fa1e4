import numpy as np
import pytest

from neurosim.data.split import TEST
from tests.ui import driving as d


def stroke(view, tool, *points):
    if view.brush.tool != tool:
        d.click(view.brush.tools[tool])
    d.drag(view.plot.viewport(), *(d.on_plot(view, *point) for point in points))


def values(window):
    return window.session.project.data.rows.values


def test_points_are_drawn_moved_erased_and_undone_under_still_axes(open_window):
    window = open_window()
    d.choose(window.menus, "Data", "Draw your own points")
    view = d.pane(window, "regions")
    bounds = view.view_box.viewRange()
    d.pick(view.brush.classes, "new class")
    stroke(view, "draw", (2.5, -2))
    assert values(window)[2] == pytest.approx([2.5, -2, 2], abs=0.04)
    assert window.session.snapshot.architecture.heads[0].activation == "softmax"
    stroke(view, "move", (2.5, -2), (1, -2), (-2, 2))
    assert values(window)[2] == pytest.approx([-2, 2, 2], abs=0.04)
    stroke(view, "erase", (1.5, 1.5))
    assert values(window)[:, 2].tolist() == [0, 2]
    assert view.view_box.viewRange() == bounds
    for _ in range(2):
        window.session.undo()
    assert values(window)[2, 0] == pytest.approx(2.5, abs=0.04)


def test_spraying_keeps_the_weights_and_the_training_goes_on(open_window):
    window = open_window("moons")
    session, view = window.session, d.pane(window, "regions")
    d.press(window, "F8", "F8")
    learned, sets = session.snapshot.weights.copy(), session.snapshot.compiled.examples.sets
    stroke(view, "spray", (0, 0), (0.5, 0), (1, 0))
    assert len(values(window)) == 315
    assert (session.snapshot.weights == learned).all()
    assert (session.snapshot.compiled.examples.sets[:300] == sets).all()
    d.click(window.transport.train)
    stroke(view, "spray", (0, 0.5))
    assert len(values(window)) == 320
    assert session.playback.playing


def test_a_curve_takes_drawn_points_unless_the_data_is_locked(open_window):
    window = open_window("wave")
    view = d.pane(window, "curve")
    stroke(view, "draw", (1, -0.5))
    assert values(window)[100] == pytest.approx([1, -0.5], abs=0.04)
    window.session.locked = frozenset({"edit_data"})
    window.session.changed.emit()
    d.click(view.plot.viewport(), d.on_plot(view, 2, 0.5))
    assert len(values(window)) == 101


def test_a_slice_follows_its_axes_and_sliders_and_shows_no_test_row(open_window):
    window = open_window("iris")
    session, view = window.session, d.pane(window, "regions")
    d.pick(view.slice.axes[0], "→ petal length")
    assert (view.points == values(window)[view.rows][:, [2, 1]]).all()
    assert (session.snapshot.compiled.examples.sets[view.rows] < TEST).all()
    d.click(view.slice.others)
    before = view.regions.image
    view.slice.sliders[3][0].setFocus()
    d.press(window, "End")
    assert view.regions.image != before
    d.click(view.plot.viewport(), d.on_plot(view, 2.5, 4))
    assert session.snapshot.cells[1:4] == pytest.approx([4, 2.5, 2.5], abs=0.04)
    assert any("slice" in key.text for key in view.legend.entries)


def test_either_of_two_targets_is_plotted(open_window):
    view = d.pane(open_window("two_tasks"), "regions")
    assert view.legend.entries[0].text == "Adelie"
    d.pick(view.slice.target, "body mass")
    assert any(key.text.startswith("body mass = ") for key in view.legend.entries)


def test_features_come_from_a_click_or_a_formula(open_window):
    window = open_window("moons")
    panel = d.pane(window, "data_settings")
    d.click(panel.folds["features"].button)
    for text in ("x₁²", "x₁·x₂", "sin x₂"):
        d.click(panel.features.buttons[text])
    d.type_in(panel.features.field, "abs(x1) + 1")
    d.type_in(panel.features.field, "y + 1")
    assert "“y” is not a column" in panel.features.field.refusal
    compiled = window.session.snapshot.compiled
    a, b = values(window)[compiled.examples.rows, :2].T
    assert (
        pytest.approx(np.array([a * a, a * b, np.sin(b), abs(a) + 1])) == compiled.inputs[:, 2:-1].T
    )


def test_typed_formulas_make_data(open_window):
    window = open_window()
    panel = d.pane(window, "data_settings")
    d.pick(panel.choice, "Formula: truth table")
    d.type_in(panel.formula, "rain and not umbrella")
    assert window.session.project.data.columns == ("rain", "umbrella", "y")
    assert values(window).tolist() == [[0, 0, 0], [0, 1, 0], [1, 0, 1], [1, 1, 0]]
    d.pick(panel.choice, "Formula: above or below")
    d.type_in(panel.formula, "y = 2x - 1")
    x1, x2, above = values(window).T
    assert (above == (x2 > 2 * x1 - 1)).all()
    assert 0.3 < above.mean() < 0.7
    d.pick(panel.choice, "Formula: curve")
    d.type_in(panel.source_form.fields["noise"], "0")
    d.type_in(panel.formula, "ln x")
    assert values(window)[:, 1] == pytest.approx(np.log(values(window)[:, 0]), abs=0.005)
    d.pick(panel.choice, "Wines")
    assert "CC BY 4.0" in panel.credit.text()
    assert len(values(window)) == 178


def test_rows_are_added_and_deleted_in_the_table(open_window):
    window = open_window("line")
    view = d.pane(window, "data")
    d.click(view.add)
    d.click_cell(view.table, 0, 1)
    d.click(view.delete)
    assert values(window).tolist() == [[1, 3, 1], [2, 2, 0], [3, 0, 0], [3, 0, 0]]

import math

import numpy as np
import pytest
from PySide6.QtGui import QTextCursor

from neurosim.lab.runs.stages import Position
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue
from tests.projects import document, neuron, project_of
from tests.ui.driving import (
    cells,
    choose,
    click,
    click_cell,
    on_plot,
    pane,
    pick,
    press,
    spot,
    train,
    wait_until,
)


def said(window, key="network"):
    view = pane(window, key)
    page = view.explanation.page if key == "network" else view.page
    return " ".join(page.toPlainText().split())


def follow(window, text):
    """Click an operand in the explanation."""
    page = pane(window, "network").explanation.page
    cursor = page.document().find(text, page.document().firstBlock().length())
    cursor.setPosition(cursor.selectionStart() + 1, QTextCursor.MoveMode.MoveAnchor)
    click(page.viewport(), page.cursorRect(cursor).center())


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


def test_one_xor_step_is_revealed_unit_by_unit_with_a_calculators_numbers(open_window):
    window = open_window("by_hand")
    h1, h2 = sigmoid(-0.2), sigmoid(0.4)
    out = sigmoid(0.6 * h1 - 0.4 * h2 + 0.1)
    press(window, "F7")
    assert [spot(window, "output", *place)[1] for place in ((0, 0), (0, 1), (1, 0))] == ["?"] * 3
    deltas = [out, out * 0.6 * h1 * (1 - h1), out * -0.4 * h2 * (1 - h2)]
    news = [0.1 - 0.5 * deltas[0], -0.2 - 0.5 * deltas[1], 0.4 - 0.5 * deltas[2]]
    for value in [h1, h2, out, -math.log(1 - out), *deltas, *news[:2]]:
        press(window, "F7")
        assert said(window).endswith(f"{value:.4f}".rstrip("0").replace("-", "−"))
    press(window, "F6", "F6", "F6")
    assert spot(window, "delta", 0, 1)[1] == "δ = ?"
    assert [row[9] for row in cells(pane(window, "steps").table)[1:4]] == [
        f"{deltas[1]:.4f}",
        "?",
        f"{out:.4f}",
    ]
    press(window, "F7", "F7", "F7", "F7")
    assert window.session.snapshot.position == Position(1)
    assert said(window).endswith(f"{news[2]:.4f}")


def test_operands_lead_back_to_the_inputs(open_window):
    window = open_window("by_hand")
    press(window, "F8")
    click(pane(window, "network").canvas, spot(window, "delta", 0, 0)[0])
    assert "chain rule" in said(window)
    for operand, sentence in [
        ("slope", "how fast"),
        ("h₁ ·", "sigmoid squeezes"),
        ("sum", "Multiply each"),
        ("x₂ +", "own values"),
    ]:
        follow(window, operand)
        assert sentence in said(window)
    assert said(window).endswith("x₂ = 1")


def test_a_cell_of_the_steps_table_is_explained_at_its_own_moment(open_window):
    window = open_window("and")
    train(window)
    click_cell(pane(window, "steps").table, 7, 7)
    assert window.transport.place.text() == "Epoch 2 · example 2 of 4"
    assert said(window).endswith("= 0.1 · (0 − 1) · 1 = −0.1")


def test_at_a_slow_pace_it_plays_unit_by_unit(open_window):
    window = open_window("by_hand")
    choose(window.transport.pace, "Medium: four steps a second")
    click(window.transport.train)
    wait_until(lambda: window.session.snapshot.position >= Position(0, 3))
    click(window.transport.train)
    assert window.session.snapshot.position < Position(1)


def test_the_layer_view_grows_the_chain_rule_to_the_gradient(open_window):
    layers = [
        {"activation": "identity", "weights": [[2]], "biases": [0]},
        {"activation": "identity", "weights": [[5]], "biases": [0]},
    ]
    window = open_window(project_of(document([[3]], [23], layers)))
    assert "ŷ = f(x) = f₂(f₁(x))" in said(window, "layers")
    choose(window.transport.step, "One layer at a time")
    press(window, *["F7"] * 5)
    assert said(window, "layers").endswith("3 ?")
    press(window, "F7")
    # (30 − 23) · 5 · 3
    assert said(window, "layers").endswith("3 105")


def test_the_measured_slope_stands_beside_backpropagations(open_window):
    window = open_window(project_of(document([[3]], [1], neuron("identity", 2, 0))))
    text = said(window, "gradient_check")
    assert "≈ 15 Backpropagation ∂L/∂w₁ = 15 They agree" in text


@pytest.mark.parametrize(
    ("rate", "path"), [(0.5, [4, 2, 1, 0.5]), (1.5, [4, -2, 1, -0.5]), (3, [4, -8, 16, -32])]
)
def test_the_steps_taken_lie_on_the_parabola(open_window, rate, path):
    window = open_window(
        project_of(document([[1]], [0], neuron("identity", 4, 0), rate=rate, train_biases=False))
    )
    press(window, "F7", "F7", "F7")
    view = pane(window, "cost")
    np.testing.assert_allclose(view.trail.getData(), [path, np.square(path) / 2])
    x, y = view.curve.getData()
    np.testing.assert_allclose(y, x**2 / 2)
    assert view.legend.entries[0].text == f"slope {path[-1]}".replace("-", "−")


def test_rosenblatts_cost_is_a_staircase_and_a_click_starts_elsewhere(open_window):
    window = open_window("and")
    view = pane(window, "cost")
    assert set(view.curve.getData()[1]) <= {0, 0.5, 1, 1.5, 2}
    press(window, "F8")
    view = pane(window, "cost_map")
    click(view.plot.viewport(), on_plot(view, 0.5, -0.3))
    assert window.session.snapshot.position == Position()
    assert [float(w) for w in window.session.snapshot.weights] == [0.5, -0.3, 0]


def test_the_units_shares_add_up_to_the_fitted_curve(open_window):
    window = open_window("wave")
    press(window, "F8")
    view = pane(window, "curve")
    click(view.by_unit)
    total = sum(line.getData()[1] for line in view.shares) + window.session.snapshot.weights[-1]
    np.testing.assert_allclose(total, view.curve.getData()[1])


def test_the_hidden_space_places_each_example_by_its_units_outputs(open_window):
    view = pane(open_window("by_hand"), "hidden_space")
    np.testing.assert_allclose(
        view.points[3], [sigmoid(0.5 + 0.9 - 0.2), sigmoid(-0.6 - 0.7 + 0.4)]
    )


def test_gradients_vanish_through_deep_sigmoids_and_a_weight_has_a_history(open_window):
    window = open_window(
        edits.set_hidden(catalogue.EXAMPLES["moons"].project(), [4] * 6, "sigmoid")
    )
    sizes = pane(window, "gradients").sizes
    assert sizes[0] < sizes[-1] / 100
    press(window, "F8")
    view = pane(window, "history")
    pick(view.choice, "b(h₁)")
    heights = view.line.getData()[1]
    assert (heights[0], heights[-1]) == (0, window.session.snapshot.matrices[0][-1, 0])

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QPoint
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.lab.runs.scoring import score_set
from neurosim.lab.runs.stages import Position
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from tests.example_projects import perceptron
from tests.projects import WORKED, WORKED_FOLDER, document, neuron, project_of
from tests.slow import slow_except
from tests.ui.driving import (
    cells,
    choose,
    click,
    click_cell,
    named,
    on_plot,
    pane,
    pick,
    press,
    spot,
    train,
    type_in,
    wait_until,
)


def accuracy(window, set=TRAINING):
    snapshot = window.session.snapshot
    return score_set(snapshot.compiled, snapshot.weights, set).accuracy


def shows_something(view):
    """Whatever a view is for has ink on it: its table, its plot, or else all of it."""
    if (table := getattr(view, "table", None)) and table.isVisible() and table.source.rows:
        return any(
            text for row in range(min(table.source.rows, 3)) for text in shown_row(table, row)
        )
    parts = (getattr(view, name, None) for name in ("plot", "canvas"))
    part = next((each for each in parts if isinstance(each, QWidget) and each.isVisible()), view)
    image = part.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
    # Frames and axes lie at the edges.
    inner = pixels[:, : image.width()] if part is view else pixels[10:-40, 60 : image.width() - 10]
    return (abs(inner.astype(int) - np.median(inner)) > 30).sum() > 20


def shown_row(table, row):
    return table.source.heading(row) or [table.source.cell(row, c).text for c in range(2)]


def test_a_blank_view_is_told_from_one_that_shows_something(open_window):
    view = pane(open_window("xor"), "regions")
    assert shows_something(view)
    view.view_box.hide()
    assert not shows_something(view)


def test_the_steps_table_is_the_handouts_in_italian(open_window):
    window = open_window("and", "it")
    train(window)
    rows = cells(pane(window, "steps").table)
    assert rows[:5] == [
        ("Epoca 1", "pesi di partenza v₁ = −0,1; v₂ = 0,2; b = 0,1"),
        ["1", "(0; 0)", "0,1", "1", "0", "−1", "0,0", "0,0", "−0,1", "−0,1", "0,2", "0,0", ""],
        ["2", "(0; 1)", "0,2", "1", "0", "−1", "0,0", "−0,1", "−0,1", "−0,1", "0,1", "−0,1", ""],
        ["3", "(1; 0)", "−0,2", "0", "0", "0", "0,0", "0,0", "0,0", "−0,1", "0,1", "−0,1", ""],
        ["4", "(1; 1)", "−0,1", "0", "1", "1", "0,1", "0,1", "0,1", "0,0", "0,2", "0,0", ""],
    ]
    assert rows[15] == (
        "Epoca 4 · verifica finale",
        "pesi di partenza v₁ = 0,1; v₂ = 0,1; b = −0,1",
    )
    assert [row[-1] for row in rows[16:]] == ["OK"] * 4
    assert "non ci sono stati errori" in window.window_layout.notice.label.text()


@pytest.mark.parametrize("name", WORKED)
def test_worked_examples_show_their_published_numbers(open_window, name):
    expected = WORKED[name]
    window = open_window(project_file.load(WORKED_FOLDER / f"{name}.json"))
    click(pane(window, "training_settings").textbook.button)
    type_in(named(window, "Decimals shown"), "10")
    press(window, *["F8"] * expected["epochs"])
    table = pane(window, "steps").table
    titles, rows = table.source.titles, [row for row in cells(table) if isinstance(row, list)]
    sizes = window.session.snapshot.architecture.sizes
    assert len(rows) == expected["records"] * sum(sizes[1:])

    def check(text, value):
        if value is not None:
            assert float(text.replace("−", "-")) == pytest.approx(
                value, abs=expected["tolerance"] + 1e-10
            )

    for number, record in expected["steps"].items():
        units = iter(rows[(int(number) - 1) * sum(sizes[1:]) :])
        for layer, size in zip(record["layers"], sizes[1:], strict=True):
            for unit in range(size):
                row = next(units)
                for key, title in (("sums", "Sum"), ("outputs", "Output"), ("deltas", "Delta")):
                    if key in layer:
                        check(
                            row[next(i for i, t in enumerate(titles) if t.startswith(title))],
                            layer[key][unit],
                        )
                first = next(i for i, title in enumerate(titles) if title.startswith("New"))
                new = row[first].strip("()").split(", ") if "bias" in titles[first] else row[first:]
                new = [text for text in new if text not in ("", "OK")]
                if "weights" in layer:
                    for text, published in zip(new[:-1], layer["weights"], strict=True):
                        check(text, published[unit])
                if "biases" in layer:
                    check(new[-1], layer["biases"][unit])


@pytest.mark.parametrize("key", slow_except(catalogue.EXAMPLES, "and", "xor", "six_reviews"))
def test_every_example_learns_at_one_press_and_every_view_shows_it(open_window, key):
    window = open_window(key)
    train(window)
    scores = score_set(window.session.snapshot.compiled, window.session.snapshot.weights, TRAINING)
    # The classes of the real data sets overlap.
    assert (
        scores.rmse < 0.25
        if scores.accuracy is None
        else scores.accuracy >= (0.95 if window.session.project.data.scale else 0.98)
    )
    for card in window.window_layout.cards.values():
        for offered in card.offered:
            assert shows_something(pane(window, offered)), offered


def test_a_network_built_by_hand_learns_xor_and_then_the_spiral(open_window):
    window = open_window(perceptron("or", (0, 0), 0))
    canvas = pane(window, "network").canvas
    pick(named(window, "Data set"), "XOR")
    click(canvas.header.inserters[0])
    assert window.session.snapshot.architecture.sizes == (2, 4, 1)
    train(window)
    train(window)
    assert accuracy(window) == 1
    pick(named(window, "Data set"), "Spirals")
    click(canvas.header.inserters[1])
    for layer in canvas.header.layers[:2]:
        type_in(layer.units, "8")
    pane(window, "training_settings")
    pick(named(window, "Optimizer"), "Adam")
    for name, text in (
        ("Learning rate", "0,01"),
        ("Batch size", "10"),
        ("Stop after (epochs)", "500"),
    ):
        type_in(named(window, name), text)
    train(window)
    assert accuracy(window, VALIDATION) >= 0.95


def test_reset_returns_to_the_same_start_and_a_new_start_differs(open_window):
    window = open_window("xor")
    start = window.session.snapshot.weights
    press(window, "F8", "F8")
    assert (window.session.snapshot.weights != start).any()
    click(window.transport.reset)
    np.testing.assert_array_equal(window.session.snapshot.weights, start)
    choose(window.menus, "Run", "New random start")
    assert (window.session.snapshot.weights != start).any()


def test_the_rate_changes_while_it_runs_and_the_change_is_marked(open_window):
    window = open_window("spirals")
    session = window.session
    pane(window, "training_settings")
    type_in(named(window, "Stop after (epochs)"), "1000000")
    click(window.transport.train)
    wait_until(lambda: session.open_project.position.step > 3000)
    type_in(named(window, "Learning rate"), "1/500")
    assert session.playback.playing
    (change,) = session.open_project.run.changes
    wait_until(lambda: session.open_project.run.updates > change.updates_done + 100)
    click(window.transport.train)
    assert not session.playback.busy
    wait_until(lambda: len(pane(window, "loss").changes.points()))
    (mark,) = pane(window, "loss").changes.points()
    assert mark.data().endswith("Learning rate 0.01 → 0.002")


def test_opening_another_project_stops_the_run_and_every_view_follows(open_window):
    window = open_window("spirals")
    click(window.transport.train)
    wait_until(lambda: window.session.open_project.position.step > 0)
    choose(window.menus, "Examples", "The perceptron learns AND")
    assert not window.session.playback.busy
    assert spot(window, "weight", 0, 0, 0)[1] == "v₁ = −0.1"
    assert len(cells(pane(window, "data").table)) == 4


def test_divergence_says_why_and_no_view_shows_nan(open_window):
    doc = document([[1], [2]], [0, 0.5], neuron("identity", 1, 0), rate=3, epochs=5000)
    window = open_window(project_of(doc))
    train(window)
    assert "diverged" in window.window_layout.notice.label.text()
    assert window.session.open_project.run.epochs < 5000
    for card in window.window_layout.cards.values():
        for key in card.offered:
            view = pane(window, key)
            view.grab()
            texts = str(cells(view.table)[-3:]) if hasattr(view, "table") else ""
            texts += (
                str([key.text for key in view.legend.entries]) if hasattr(view, "legend") else ""
            )
            assert not {"nan", "inf", "∞"} & set(texts.lower().replace("'", " ").split())
    pane(window, "training_settings")
    type_in(named(window, "Learning rate"), "0.1")
    assert window.session.open_project.position == Position()


def test_the_timeline_the_curve_and_the_table_all_rewind_every_view(open_window):
    window = open_window("xor")
    session, seen = window.session, {}
    for epoch in range(1, 4):
        press(window, "F8")
        seen[epoch] = cells(pane(window, "weights").table)
    train(window)
    window.transport.timeline.setFocus()
    press(window, "Home", "Right", "Right")
    assert cells(pane(window, "weights").table) == seen[2]
    loss = pane(window, "loss")
    click(loss.plot.viewport(), on_plot(loss, 1000, 0.3))
    assert session.open_project.position.step / 4 == pytest.approx(1000, abs=10)
    table = pane(window, "steps").table
    table.bar.setValue(0)
    click_cell(table, 20, 3)
    assert (session.open_project.position, cells(pane(window, "weights").table)) == (
        Position(4),
        seen[1],
    )
    assert session.open_project.run.epochs == 2000


def test_the_steps_table_scrolls_through_a_million_steps(open_window):
    doc = document(
        [[n / 1000] for n in range(1000)],
        [0.5] * 1000,
        neuron("identity", 1, 0),
        batch=1000,
        epochs=1000,
    )
    window = open_window(project_of(doc))
    train(window)
    table = pane(window, "steps").table
    assert table.source.rows == 1001 * 1000 > 100 * table.model().rowCount()
    table.bar.setValue(1001 * 500 + 1)
    click(table.viewport(), table.viewport().rect().topLeft() + QPoint(20, 10))
    assert window.session.open_project.position == Position(500_001)
    assert window.transport.place.text() == "Epoch 501 · example 1 of 1,000"


def test_a_selection_copies_as_a_table_that_a_spreadsheet_can_read(open_window, monkeypatch):
    monkeypatch.setattr(QLocale, "system", lambda: QLocale("it_IT"))
    window = open_window("and", "it")
    press(window, "F8")
    table = pane(window, "steps").table
    click_cell(table, 3, 2)
    press(window, "Shift+Down", "Shift+Right", "Ctrl+C")
    data = QApplication.clipboard().mimeData()
    assert data.text() == "Somma\tOutput y\n-0,2\t0\n-0,1\t0\n"
    assert "<tr><td>-0,2</td><td>0</td></tr>" in data.html()

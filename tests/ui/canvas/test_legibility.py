"""On the canvas and in tables nothing covers anything, and each number says what it is."""

import re
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from sklearn.decomposition import PCA

from neurosim.lab.inspection import hidden_units
from neurosim.lab.inspection.hidden_units import seen_rows
from neurosim.lab.runs.stages import Position
from neurosim.language import subscript
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from tests.export.cases import GRAPH
from tests.projects import WORKED_FOLDER, document, project_of
from tests.ui.driving import answer, cells, choose, click, drag, pane, press, settle, spot, train

MAZUR = project_file.load(WORKED_FOLDER / "mazur.json")
PRICES = document(
    [[40, 1], [60, 2], [80, 2], [120, 3]],
    [90_000, 150_000, 170_000, 310_000],
    [{"activation": "tanh", "units": 2}, {"activation": "identity"}],
    data={"scale": True},
)
PROJECTS = {
    "and": lambda: "and",
    "mazur": lambda: MAZUR,
    "graph": lambda: project_of(GRAPH),
    "prices": lambda: project_of(PRICES),
    "wide": lambda: edits.set_hidden(catalogue.EXAMPLES["by_hand"].project(), [6], "tanh"),
    "penguins": lambda: "penguins",
}


def inked(widget, monkeypatch):
    """Each text that a painting writes, with the box that its letters fill."""
    written, draw = [], QPainter.drawText

    def spy(painter, box, flags, text):
        whole = painter.boundingRect(QRectF(box), int(flags), text)
        margin = 0.18 * whole.height()
        written.append((text, whole.adjusted(0.5, margin, -0.5, -margin)))
        draw(painter, box, flags, text)

    with monkeypatch.context() as patch:
        patch.setattr(QPainter, "drawText", spy)
        widget.grab()
    return [each for each in written if each[0]]


@pytest.mark.slow
@pytest.mark.parametrize("name", PROJECTS)
@pytest.mark.parametrize(
    ("language", "size", "presents"),
    [
        ("it", (1024, 600), False),
        ("en", (1366, 768), False),
        ("it", (1920, 1080), False),
        ("it", (1024, 768), True),
        ("en", (1366, 768), True),
    ],
    ids=str,
)
def test_no_label_covers_another(open_window, monkeypatch, name, language, size, presents):
    window = open_window(PROJECTS[name](), language)
    if presents:
        press(window, "F11", "2")
        window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(*size)
    canvas, session = pane(window, "network").canvas, window.session
    session.animates = False
    for grain, steps in (("unit", 14), ("layer", 8), ("phase", 4), ("example", 2), ("epoch", 2)):
        session.set_view(grain=grain)
        for step in range(steps):
            session.playback.step()
            if step % 3 == 1:
                session.select(canvas.hit_regions[step * 5 % len(canvas.hit_regions)].quantity)
            settle()
            texts = inked(canvas, monkeypatch)
            assert len(texts) >= 3
            assert [(a[0], b[0]) for a, b in combinations(texts, 2) if a[1].intersects(b[1])] == []
            assert [text for text, _ in texts if re.search(r"[=→] −?[\d.,]*…$", text)] == []


def test_after_training_the_canvas_shows_the_network_as_it_is(open_window):
    window = open_window(edits.setting(MAZUR, "training", epochs=50))
    train(window)
    canvas = pane(window, "network").canvas
    canvas.repaint()
    assert not any("→" in each.text or "δ" in each.text for each in canvas.hit_regions)
    w1, w2 = (float(spot(window, "weight", 0, 0, k)[1]) for k in (0, 1))
    by_pencil = 1 / (1 + np.exp(-(0.05 * w1 + 0.1 * w2 + 0.35)))
    assert float(spot(window, "output", 0, 0)[1]) == pytest.approx(by_pencil, abs=1e-3)


@pytest.mark.parametrize("language", ["en", "it"])
def test_a_2_2_2_example_fits_its_table_with_each_weight_under_its_name(open_window, language):
    window = open_window(MAZUR, language)
    window.resize(1366, 706)
    window.session.playback.step("example")
    table = pane(window, "steps").table
    assert (table.column_bar.maximum(), table.top + table.page >= 5) == (0, True)
    looks = [table.source.cell(3, column) for column in range(len(table.source.titles))[-3:]]
    assert [(look.caption, look.text.replace(",", ".")) for look in looks] == [
        ("w(h₁→ŷ₁)", "0.3589"),
        ("w(h₂→ŷ₁)", "0.4087"),
        ("b(ŷ₁)", "0.6000"),
    ]


def test_the_step_and_the_unit_stay_in_sight_and_keys_reach_every_column(open_window):
    window = open_window("penguins")
    table = pane(window, "steps").table
    table.setFocus()
    table.go_to(1, 0)
    last = len(table.source.titles) - 1

    def in_sight():
        return [column for column, _, _ in table.column_bar.in_sight(table.viewport().width())]

    press(window, *["Right"] * last)
    assert (in_sight()[:2], in_sight()[-1], table.currentIndex().column()) == ([0, 2], last, last)
    press(window, *["Left"] * (last + 1))
    assert in_sight()[:4] == [0, 1, 2, 3]


def test_a_scaled_number_says_so_and_has_its_own_units_too(open_window, monkeypatch):
    window = open_window(project_of(PRICES))
    texts = [text for text, _ in inked(pane(window, "network").canvas, monkeypatch)]
    assert "= 40" in texts
    assert any(text.startswith("scaled") for text in texts)
    assert pane(window, "network").caption.text().endswith("inputs scaled")
    assert any(text.endswith("90000") for text in texts)
    source = pane(window, "steps").table.source
    target = source.titles.index("Scaled target y")
    assert (source.titles[1], source.cell(1, 1).caption) == ("Scaled input", "40, 1")
    # The mean is 180,000 and the deviation √(26 · 10⁹ / 4).
    assert (source.cell(3, target).text, source.cell(3, target).caption) == ("−1.1163", "90000")


def test_an_output_is_named_for_its_class(open_window):
    names = [row[2] for row in cells(pane(open_window("iris"), "steps").table)[1:20]]
    assert "ŷ[setosa]" in names
    assert open_window("digits").session.formatter.unit_name(1, 9) == "ŷ₉"


def test_a_neurons_line_carries_its_equation(open_window, monkeypatch):
    view = pane(open_window("and"), "regions")
    written, draw = [], QPainter.drawText
    monkeypatch.setattr(QPainter, "drawText", lambda p, *a: (written.append(a[-1]), draw(p, *a)))
    view.plot.grab()
    assert "−0.1·x₁ + 0.2·x₂ + 0.1 = 0" in written


def test_a_step_moves_for_under_half_a_second_unless_that_is_switched_off(open_window):
    window = open_window(MAZUR)
    canvas = pane(window, "network").canvas
    window.session.set_view(grain="example")
    press(window, "F7")
    frames = []
    for time in (50, 130, 220, 380, canvas._animation.duration()):
        canvas._animation.setCurrentTime(time)
        frames.append(canvas.grab().toImage())
    assert canvas._animation.duration() < 500
    assert not any(one == other for one, other in combinations(frames, 2))
    choose(window.menus, "View", "Animate each step")
    press(window, "F7")
    assert canvas._animation.state() == canvas._animation.State.Stopped
    assert not open_window(MAZUR).session.animates


@pytest.mark.parametrize("shape", [(40, 7), (5, 30)])
def test_the_main_directions_are_the_principal_components(shape):
    values = np.random.default_rng(0).normal(size=shape) * np.arange(shape[1])
    expected = PCA(2).fit(values)
    found = hidden_units.main_directions(values, expected.transform(values))
    np.testing.assert_allclose(found.points, expected.transform(values), atol=1e-9)
    np.testing.assert_allclose(found.shares, expected.explained_variance_ratio_)


def test_a_wide_layer_is_seen_by_its_directions_and_a_unit_by_its_favourites(open_window):
    window = open_window("digits")
    window.session.open_project.run.advance(step := window.session.snapshot.compiled.training_count)
    window.session.playback.go_to(Position(step))
    assert pane(window, "hidden_space").x_axis.labelText.startswith("direction 1 (")
    canvas = pane(window, "network").canvas
    canvas.repaint()
    band = next(
        each for each in canvas.hit_regions if each.cells and each.quantity.kind == "output"
    )
    unit = int(window.session.snapshot.trace.layers[0].output.argmax())
    click(canvas, band.cell(unit).box.center())
    view = window.window_layout.cards["progress"].front()
    assert view.heading.text().startswith(f"The examples that give h{subscript(unit + 1)} ")
    compiled, weights = window.session.snapshot.compiled, window.session.snapshot.matrices[0]
    sums = compiled.inputs[compiled.examples.places[view.rows]] @ weights[:, unit]
    sampled = compiled.inputs[compiled.examples.places[seen_rows(compiled)]]
    assert sums[0] == pytest.approx((sampled @ weights[:, unit]).max())
    assert list(sums) == sorted(sums, reverse=True)


def test_the_network_follows_the_pad_beside_it(open_window):
    window = open_window("digits")
    pad = pane(window, "pad").pad
    assert pane(window, "network").isVisible()
    assert pad.isVisible()
    drag(pad, QPointF(90, 30), QPointF(90, 90), QPointF(90, 160))
    assert window.session.snapshot.trace.typed_cells is not None


def test_a_table_that_is_too_long_for_its_file_is_offered_shorter(open_window, tmp_path):
    window = open_window(edits.setting(MAZUR, "training", epochs=20_000))
    said = answer(tmp_path / "steps.tex", "Cancel")
    choose(window.menus, "File", "Export", "Step table, as LaTeX…")
    assert "up to epoch" in said[1]
    assert "--" not in said[1]

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from neurosim.data.split import VALIDATION
from tests.ui import driving as d


def arc(x, y, across, down, first, last):
    angles = np.radians(np.linspace(first, last, 16))
    return [*zip(x + across * np.cos(angles), y - down * np.sin(angles), strict=True)]


# Strokes in a box from 0 to 1, with y downwards.
DIGITS = [
    [arc(0.5, 0.5, 0.3, 0.5, 90, 450)],
    [[(0.52, 0), (0.48, 1)]],
    [[*arc(0.5, 0.27, 0.28, 0.27, 170, -40), (0.2, 1), (0.85, 1)]],
    [[*arc(0.45, 0.24, 0.28, 0.24, 150, -90), *arc(0.45, 0.74, 0.32, 0.26, 90, -150)]],
    [[(0.3, 0), (0.15, 0.58), (0.85, 0.58)], [(0.68, 0.05), (0.66, 1)]],
    [[(0.8, 0), (0.3, 0), (0.26, 0.44), *arc(0.46, 0.69, 0.32, 0.31, 120, -150)]],
    [[*arc(0.7, 0.68, 0.48, 0.68, 90, 180), *arc(0.5, 0.73, 0.28, 0.27, 180, 530)]],
    [[(0.15, 0), (0.85, 0), (0.4, 1)]],
    [arc(0.5, 0.23, 0.23, 0.23, -90, 270), arc(0.5, 0.73, 0.28, 0.27, 90, 450)],
    [arc(0.48, 0.26, 0.26, 0.26, 0, 360), [(0.75, 0.15), (0.68, 1)]],
]
# The size, and the top left corner, as shares of the pad.
PLACES = [(0.9, 0.05, 0.05), (0.5, 0.25, 0.25), (0.25, 0.02, 0.03), (0.35, 0.62, 0.6)]


def draw(pad, strokes, size=0.8, left=0.1, top=0.1):
    square = pad.square
    for stroke in strokes:
        places = [
            square.topLeft() + (QPointF(left + size * x, top + size * y) * square.width()).toPoint()
            for x, y in stroke
        ]
        QTest.mousePress(pad, d.LEFT, d.PLAIN, places[0])
        for place in places[1:]:
            QTest.mouseMove(pad, place)
        QTest.mouseRelease(pad, d.LEFT, d.PLAIN, places[-1])
    d.settle()


def read(view, strokes, *place):
    d.click(d.named(view, "Clear"))
    draw(view.pad, strokes, *place)
    return view.answers.lines[0].text.split(": ")[1]


@pytest.mark.slow
def test_the_digits_example_reads_drawings_of_any_size_and_place(open_window):
    window = open_window("digits")
    d.train(window)
    view = d.pane(window, "pad")

    def right(place):
        return sum(read(view, strokes, *place) == str(n) for n, strokes in enumerate(DIGITS))

    assert min(map(right, PLACES)) >= 8
    d.click(view.centre, QPointF(8, view.centre.height() / 2))
    assert right(PLACES[2]) <= 4

    gallery = d.pane(window, "gallery").gallery
    model = gallery.model()
    wrong = ["→" in model.index(row).data() for row in range(model.rowCount())]
    assert len(wrong) == 500
    assert 0 < sum(wrong) < 40
    assert wrong == sorted(wrong, reverse=True)
    d.click(gallery.viewport(), gallery.visualRect(model.index(0)).center())
    snapshot = window.session.snapshot
    assert snapshot.compiled.examples.sets[snapshot.row] == VALIDATION
    assert model.index(0).data().startswith(f"{snapshot.cells[-1]:.0f} →")
    assert (
        d.pane(window, "weight_pictures").gallery.model().rowCount()
        == snapshot.architecture.sizes[1]
    )


def test_labelled_drawings_become_a_data_set_that_grows_on_the_pad(open_window):
    window = open_window()

    def collect(dialog):
        for name, strokes in (("ring", DIGITS[0]), ("Ring", DIGITS[0]), ("bar", DIGITS[1])):
            d.click(dialog.go)
            assert dialog.trouble.text() == "Draw at least two different symbols."
            draw(dialog.pad, strokes)
            d.type_in(dialog.name, name)
        d.click(dialog.go)

    d.answer(collect)
    d.choose(window.menus, "Data", "Draw your own symbols…")
    view = d.pane(window, "pad")
    draw(view.pad, DIGITS[7])
    d.type_in(view.name, "hook")
    data = window.session.project.data
    assert [row[-1] for row in data.rows.cells()] == ["ring", "ring", "bar", "hook"]
    d.train(window)
    assert [read(view, DIGITS[n], *PLACES[3]) for n in (0, 1, 7)] == ["ring", "bar", "hook"]

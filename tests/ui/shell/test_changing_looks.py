"""A change of theme, language or text size erases nothing that was typed or drawn."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from neurosim.project.examples.catalogue import built_in
from neurosim.project.files import project_file
from neurosim.teaching.homework import assignments
from neurosim.teaching.lessons import course, lesson_pages
from neurosim.ui.state.cards import PANES
from tests.ui import driving as d

CHANGES = {
    "theme": lambda window: d.choose(window.menus, "View", "Theme", "Dark"),
    "text size": lambda window: d.choose(window.menus, "View", "Larger text"),
    "language": lambda window: d.choose(window.menus, "View", "Lingua · Language", "Italiano"),
}


@pytest.fixture(params=CHANGES)
def change(request):
    return CHANGES[request.param]


def typed_text(view):
    """What every line and box of a view holds, with one decimal mark for both languages."""
    parts = [view, view.corner] if view.corner else [view]
    lines = [each.text() for part in parts for each in part.findChildren(QLineEdit)]
    boxes = [each.toPlainText() for each in view.findChildren(QPlainTextEdit)]
    return [text.replace(",", ".") for text in lines + boxes]


@pytest.mark.parametrize("is_in_front", [True, False])
def test_the_drawing_on_the_pad_stays(open_window, change, is_in_front):
    window = open_window("digits")
    view = d.pane(window, "pad")
    middle = view.pad.square.center()
    d.drag(view.pad, middle - QPoint(0, 40), middle, middle + QPoint(10, 40))
    view.slide.setValue(-1)
    d.click(view.centre, QPoint(8, view.centre.height() // 2))
    QTest.keyClicks(view.name, "one")
    strokes, cells = [*view.pad.strokes], view._cells()
    d.pane(window, "pad" if is_in_front else "gallery")
    change(window)
    assert window.window_layout.cards["space"].current == ("pad" if is_in_front else "gallery")
    view = d.pane(window, "pad")
    assert (view.pad.strokes, len(strokes[0]), view.name.text()) == (strokes, 3, "one")
    assert (view.slide.value(), view.centre.isChecked()) == (-1, False)
    np.testing.assert_array_equal(view._cells(), cells)


def keys(name, text):
    def act(view):
        field = getattr(view, name)
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)

    return act


TYPING = {
    "write": ("three_stories", keys("text", "the")),
    "sentence": ("six_reviews", keys("field", "not good")),
    "series": ("sunspots", lambda view: d.type_in(view.ahead, "17")),
    "gradient_check": ("xor", lambda view: d.type_in(view.nudge, "0.25")),
    "predict": ("iris", lambda view: d.type_in(view.fields[1], "4.25")),
    "race": ("moons", lambda view: d.type_in(view.numbers["seeds"], "7")),
    # Enter has not been pressed.
    "training_settings": ("moons", lambda v: QTest.keyClicks(focused(v, "Learning rate"), "25")),
}


def focused(view, name):
    (field := d.named(view, name)).setFocus()
    field.end(False)
    return field


@pytest.mark.parametrize("key", TYPING)
def test_what_was_typed_in_a_view_stays(open_window, change, key):
    example, act = TYPING[key]
    window = open_window(built_in(example))
    blank = typed_text(view := d.pane(window, key))
    act(view)
    d.settle()
    before = [text for text in typed_text(view) if text not in blank]
    change(window)
    assert before
    assert {*before} <= {*typed_text(d.pane(window, key))}


def test_a_name_that_is_being_typed_stays_and_is_not_taken(open_window, change):
    homework = assignments.handout(project_file.load(course.paths()["perceptron"]))
    window = open_window(lesson_pages.open_at_page(homework).project)
    QTest.keyClicks(d.named(window, "Your name"), "Ada Ro")
    change(window)
    assert (typed_text(d.pane(window, "lesson")), window.session.project.work.student) == (
        ["Ada Ro"],
        "",
    )


def test_the_page_that_is_being_written_stays(open_window, change):
    window = open_window("and")
    d.choose(window.menus, "Lessons", "Write or edit a lesson")
    QTest.keyClicks(d.named(window, "Title of the page"), "Gates")
    change(window)
    assert "Gates" in typed_text(d.pane(window, "lesson_editor"))


@pytest.mark.slow
def test_every_view_that_keeps_something_is_handed_on_without_an_edit(open_window):
    visited = set()
    for example in (
        "moons",
        "wave",
        "digits",
        "three_stories",
        "sunspots",
        "penguins",
        "two_tasks",
    ):
        window = open_window(built_in(example))
        keys = [
            key
            for card in window.window_layout.cards.values()
            for key in card.offered
            if card.panes[key].kept
        ]
        for key in keys:
            d.pane(window, key)
        open_project = window.session.open_project
        window.set_theme("dark")
        made = {key for card in window.window_layout.cards.values() for key in card.views}
        assert ({*keys} <= made, window.session.open_project) == (True, open_project)
        visited |= {*keys}
    keeping = {pane.key for panes in PANES.values() for pane in panes if pane.kept}
    assert visited >= keeping - {"code", "surface"}


def test_a_point_of_the_code_plane_stays(open_window):
    window = open_window()
    window.documents.open_lesson("autoencoder")
    page = next(k for k, p in enumerate(window.session.project.lesson.pages) if "code" in p.panes)
    window.session.lesson_runner.turn_to(page)
    view = d.pane(window, "code")
    middle = view.plot.viewport().rect().center()
    d.drag(view.plot.viewport(), middle, middle + QPoint(30, 20))
    place = view.place.text()
    window.set_theme("dark")
    assert d.pane(window, "code").place.text() == place

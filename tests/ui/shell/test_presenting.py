"""Text sizes, presentations, the clicker, and the window's way back."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from neurosim.lab.runs.stages import Position
from neurosim.teaching.lessons import course
from neurosim.ui.widgets import preferences
from tests.ui.driving import choose, pane, press, settle, wait_until


@pytest.fixture
def painted(monkeypatch):
    """A function from a widget to the size of each text that its next painting writes."""
    written, draw = [], QPainter.drawText

    def spy(painter, *arguments):
        written.append((arguments[-1], painter.font().pixelSize()))
        draw(painter, *arguments)

    def painted(widget):
        written.clear()
        with monkeypatch.context() as patch:
            patch.setattr(QPainter, "drawText", spy)
            widget.grab()
        return dict(written)

    return painted


def present(window, width):
    press(window, "F11")
    # Off screen, a full screen has a size of its own.
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(width, 768)
    settle()


def numbers(sizes):
    return [size for text, size in sizes.items() if re.search(r"\d[.,]\d", text)]


def test_one_text_size_is_followed_by_all_and_remembered(open_window, painted):
    window = open_window("and")
    press(window, "F7")

    def sizes():
        network = pane(window, "network")
        parts = network.canvas, pane(window, "steps").table, pane(window, "regions").legend
        fonts = network.explanation.page.font(), pane(window, "regions").x_axis.style["tickFont"]
        return [*(min(numbers(painted(k))) for k in parts), *(k.pixelSize() for k in fonts)]

    usual = sizes()
    press(window, "Ctrl++", "Ctrl++")
    assert all(large >= 1.2 * small for large, small in zip(sizes(), usual, strict=True))
    assert open_window("and").text_size == preferences.read().text_size == 1.3
    press(window, "Ctrl+0")
    assert sizes() == usual


def test_an_enlarged_panel_and_a_large_window_enlarge_what_is_in_them(open_window, painted):
    window = open_window("and")
    press(window, "F7")
    table = pane(window, "steps").table
    usual = max(numbers(painted(table)))
    press(window, "Ctrl+3", "Ctrl+E")
    assert min(numbers(painted(table))) >= 1.4 * usual
    press(window, "Escape")
    window.resize(1920, 1080)
    settle()
    assert min(numbers(painted(table))) >= 1.25 * usual


@pytest.mark.parametrize("language", ["en", "it"])
@pytest.mark.parametrize("width", [1024, 1366])
def test_the_wall_has_a_whole_epoch_and_its_network_at_24_px(open_window, painted, width, language):
    window = open_window("and", language)
    press(window, "F8")
    present(window, width)
    table = pane(window, "steps").table
    assert (table.top, table.page >= 5, table.column_bar.maximum()) == (0, True, 0)
    assert min(numbers(painted(table))) >= 24
    for key in ("and", "by_hand"):
        window.session.mark_saved()
        window.documents.open_example(key)
        press(window, "2", "F7", "F7")
        assert [name for name, card in window.window_layout.cards.items() if card.isVisible()] == [
            "network"
        ]
        view = pane(window, "network")
        assert min(numbers(painted(view.canvas))) >= 24
        sizes = re.findall(r"font-size:(\d+)px; margin-top", view.explanation.page._html)
        assert view.explanation.isVisible()
        assert min(map(int, sizes)) >= 24


def test_a_clicker_steps_first_and_then_turns(open_window):
    window = open_window()
    window.documents.open_lesson("perceptron")
    window.session.lesson_runner.turn_to(1)
    present(window, 1024)
    press(window, *["PgDown"] * 4, "PgUp")
    assert (window.session.project.page, window.session.snapshot.position) == (1, Position(3))
    press(window, "PgDown", "PgDown")
    assert window.session.project.page == 2


@pytest.mark.slow
@pytest.mark.parametrize("name", list(course.paths()))
def test_a_clicker_alone_reaches_every_lessons_last_page(open_window, name):
    window = open_window()
    window.documents.open_lesson(name)
    present(window, 1024)
    session = window.session
    for _ in range(200):
        if session.project.page == len(session.project.lesson.pages) - 1:
            break
        press(window, "PgDown")
        assert any(card.isVisible() for card in window.window_layout.cards.values())
    assert session.project.page == len(session.project.lesson.pages) - 1


def test_leaving_a_presentation_and_starting_again_restore_the_window(open_window):
    window = open_window("and")
    window.setWindowState(Qt.WindowState.WindowMaximized)
    press(window, "Ctrl+2", "Alt+Shift+Up")

    def layout(window):
        return window.isMaximized(), [card.size() for card in window.window_layout.cards.values()]

    before = layout(window)
    press(window, "F11", "4", "Escape")
    wait_until(lambda: layout(window) == before, 5)
    splitter_sizes = window.window_layout.splitter_sizes
    window.close()
    assert preferences.read().geometry
    assert open_window("and").window_layout.splitter_sizes == splitter_sizes != ()


def test_zoom_stays_with_its_project_and_its_page(open_window):
    window = open_window("by_hand")
    canvas = pane(window, "network").canvas
    for leave in (lambda: window.documents.open_lesson("xor"), lambda: press(window, "Alt+Right")):
        choose(window.menus, "View", "Zoom in")
        assert canvas.zoom > 1
        leave()
        assert canvas.zoom == 1


def test_a_races_form_stays_with_its_project(open_window):
    window = open_window("moons")
    usual = pane(window, "race").experiment.typed
    pane(window, "race").preset(["hidden=2,16"], seeds=3)
    window.session.mark_saved()
    window.documents.open_example("spirals")
    assert pane(window, "race").experiment.typed == usual


@pytest.mark.parametrize("language", ["en", "it"])
def test_each_entry_of_the_menus_has_a_letter_of_its_own(open_window, language):
    window = open_window("and", language)
    titles = [action.text() for action in window.menus.actions()]
    for menu in (k for k in window.menus.findChildren(QMenu) if k.title() in titles):
        letters = [re.search("&([^&])", k.text()) for k in menu.actions() if k.text()]
        given = [letter[1].lower() for letter in letters if letter]
        assert len(set(given)) == len(given) >= min(len(letters), 15)


def test_the_wall_shows_the_question_that_the_clicker_answers(open_window):
    window = open_window()
    window.documents.open_lesson("perceptron")
    line, lesson_runner = window.window_layout.question, window.session.lesson_runner
    assert line.isHidden()
    present(window, 1366)
    asked = set()
    while lesson_runner.open_question:
        assert line.isVisible()
        asked.add(line.text())
        press(window, "PgDown")
    assert (len(asked), line.isHidden()) == (2, True)

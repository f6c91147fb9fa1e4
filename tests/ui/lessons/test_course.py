"""The course as a whole: its paths, what counts as finished, and lessons that were rewritten."""

import json
import os
from pathlib import Path

import pytest

from neurosim.ui.widgets import preferences
from tests.ui import driving as d


def shown(window):
    return [tile.entry.name for tile in window.start_screen.tiles if tile.isVisible()]


def test_the_start_screen_has_five_parts_and_remembers_a_path(open_window):
    window = open_window()
    window.show_start()
    d.settle()
    parts = [tile.entry.part for tile in window.start_screen.tiles]
    assert [*map(parts.count, dict.fromkeys(parts))] == [5, 5, 8, 5, 5]
    assert all(os.path.exists(tile.entry.picture) for tile in window.start_screen.tiles)
    d.pick(window.start_screen.route, "Ten, for a school")
    assert len(shown(window)) == 10
    d.pick(window.start_screen.route, "Three, for a first taste")
    window.show_start()
    d.settle()
    assert shown(window) == ["neuron", "perceptron", "language-model"]


def test_a_lesson_with_open_tasks_is_not_finished_and_keeps_its_answers(open_window):
    window = open_window()
    window.documents.open_lesson("neuron")
    window.session.lesson_runner.turn_to(1)
    d.type_in(d.pane(window, "lesson").boxes[0].field, "0.3")
    window.session.lesson_runner.turn_to(4)
    said = d.answer("Go there")
    d.click(d.pane(window, "lesson").next)
    assert (window.session.project.page, said[0][:7]) == (0, "4 tasks")
    window.session.lesson_runner.turn_to(4)
    d.answer("Leave it for now")
    d.click(d.pane(window, "lesson").next)
    assert window.start_screen.tiles[0].status == "1 of 5 tasks"
    assert preferences.read().lessons["neuron"].work.answers


@pytest.mark.parametrize(
    ("way", "pages", "answers"), [("Go on where I was", 3, 1), ("Start the new one", 5, 0)]
)
def test_answers_given_before_a_rewrite_stay_with_their_lesson(open_window, way, pages, answers):
    window = open_window()
    saved = {"lessons": {"gates": {"page": 1, "work": {"answers": [["1.1", "0"]]}}}}
    os.makedirs(preferences.home(), exist_ok=True)
    Path(preferences.home(), "preferences.json").write_text(json.dumps(saved))
    d.answer(way)
    window.documents.open_lesson("gates")
    project = window.session.project
    assert (len(project.lesson.pages), len(project.work.answers)) == (pages, answers)
    assert d.pane(window, "lesson").boxes[-1].done.isVisible() == bool(answers)


def hints(window, page, *texts):
    window.documents.open_lesson("backpropagation")
    window.session.lesson_runner.turn_to(page)
    box = d.pane(window, "lesson").boxes[0]
    for text in texts:
        d.type_in(box.field, text)
        yield box.hint.text()


def test_a_known_slip_is_named_through_the_activation_and_then_the_working_begins(open_window):
    """σ(0.5) is 0.6225, and σ(0.5 − 0.2) is 0.5744."""
    first, second, close = hints(open_window(), 0, "0.6225", "0.61", "0.571")
    assert first == "Have you counted the bias?"
    assert second.startswith("Not yet.")
    assert "= 0.5 · 1 + 0.9 · 0" in second
    assert "0.5744" not in second
    assert close.startswith("Close.")


def test_an_unchanged_weight_is_not_close(open_window):
    (hint,) = hints(open_window(), 3, "0.6")
    assert hint == "That is the old weight. Now change it."

"""Every lesson, played to its end as a student would."""

import re

import pytest

from neurosim.language import show, tr
from neurosim.project.files import project_file
from neurosim.project.schema.lesson import AnswerTask, ChoiceTask, NumberTask, TableTask
from neurosim.teaching.lessons import course
from neurosim.ui.widgets import preferences
from tests.slow import slow_except
from tests.ui.driving import (
    click,
    pane,
    press,
    settle,
    type_in,
)
from tests.ui.lesson_plays import PLAYS


def answer_the_questions(window, boxes):
    lesson_runner = window.session.lesson_runner
    for box in boxes:
        question, task = box.question, box.question.task
        if isinstance(task, NumberTask | TableTask):
            for blank in question.all_blanks:
                assert lesson_runner.open_question == (question, blank)
                value = question.table.trace_view(blank.example).value(blank.quantity)
                if isinstance(task, TableTask):
                    press(window, "Return")
                type_in(getattr(box, "field", None), show(value))
        elif isinstance(task, AnswerTask):
            type_in(box.field, show(task.answer + 1))
            assert box.hint.isVisible()
            type_in(box.field, show(task.answer))
        elif isinstance(task, ChoiceTask):
            click(box.options[(task.right + 1) % len(box.options)])
            assert box.hint.isVisible()
            click(box.options[task.right])


def test_every_lesson_has_a_play():
    assert list(PLAYS) == list(course.paths())


# These train for long, so their pages are also checked without playing them.
LONG = ("own-pictures", "language-model", "overfitting", "autoencoder", "convolution", "tuning")
LONG += ("digits", "memory", "embeddings", "shortcuts", "depth", "filters", "attention")


@pytest.mark.slow
@pytest.mark.parametrize("name", LONG)
def test_a_long_lessons_pages_are_filled_in_in_english(open_window, name):
    window = open_window()
    window.documents.open_lesson(name)
    for page in range(len(PLAYS[name])):
        window.session.lesson_runner.turn_to(page)
        assert window.session.project.page == page
        assert not re.search(r"\{|<b>\?", pane(window, "lesson").text.text())


@pytest.mark.parametrize("language", ["en", "it"])
@pytest.mark.parametrize("name", slow_except(PLAYS, "perceptron"))
def test_a_lesson_plays_to_its_end_and_its_claims_hold(open_window, name, language):
    window = open_window(language=language)
    window.documents.open_lesson(name)
    assert len(PLAYS[name]) == len(window.session.project.lesson.pages)
    for actions in PLAYS[name]:
        view = pane(window, "lesson")
        assert "{" not in view.text.text()
        assert "<b>?" not in view.text.text()
        assert not window.session.lesson_runner.error
        assert not any(box.done.isVisible() for box in view.boxes)
        for act in actions:
            act(window)
        answer_the_questions(window, view.boxes)
        settle()
        assert [box.ask.text() for box in view.boxes if not box.done.isVisible()] == []
        click(view.next)
    assert preferences.read().lessons[name].done
    assert window.start_screen.tiles[list(PLAYS).index(name)].status == "✓ " + tr("finished")


@pytest.mark.parametrize("name", PLAYS)
def test_a_lesson_has_the_form_of_a_good_one(name):
    lesson = project_file.load(course.paths()[name]).lesson
    tasks = [task for page in lesson.pages for task in page.tasks]
    lengths = [len(text.split()) for page in lesson.pages for text in (page.text.en, page.text.it)]
    assert 4 <= len(lesson.pages) <= 7
    assert 50 <= min(lengths) <= max(lengths) <= 120
    assert sum(isinstance(task, NumberTask | AnswerTask) for task in tasks) >= 2
    for task in tasks:
        if isinstance(task, ChoiceTask):
            assert [bool(reason) for reason in task.reasons].count(True) == len(task.options) - 1

"""Choosing a hand-in, marking again, and what a student's project shows, in the real window."""

import shutil
from html import unescape

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtGui import QFontMetrics
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from neurosim.export.homework.forms import AssignmentForm
from neurosim.language import translation
from neurosim.project.files import project_file
from neurosim.project.schema.lesson import Page
from neurosim.project.schema.markbook import Earned, Markbook
from neurosim.teaching.homework import assignments
from neurosim.teaching.lessons import course, lesson_pages
from neurosim.ui.homework.hand_out_dialog import HandOutDialog
from neurosim.ui.homework.marks_dialog import MarksDialog
from neurosim.ui.lessons.handout_fields import handout_fields
from neurosim.ui.widgets import theme
from tests.classes import answered, original, student
from tests.cli.test_fair_marks import CASES, page
from tests.project.test_released_marks import FOLDER, RELEASED, rows
from tests.ui import driving as d
from tests.ui.homework import handed_out, marking


def opened(open_window, source, tmp_path):
    window = open_window()
    window.documents.open(shutil.copy(source, str(tmp_path / "original.neurosim")))
    return window


def row_of(dialog, name):
    return next(k for k, entry in enumerate(dialog.marking.register.entries) if entry.name == name)


def mark_of(dialog, name):
    return dialog.marking.register.entries[row_of(dialog, name)].mark


def test_the_latest_counts_until_the_teacher_chooses_another_and_the_choice_is_kept(
    open_window, tmp_path
):
    window = open_window(original())
    handed_out(window, tmp_path, "Ada Rossi")
    (ada,) = window.session.project.marks.students
    (folder := tmp_path / "in").mkdir()
    for name, choice, hour in (("b", "1", 10), ("a", "0", 11)):
        saved = page(answered(ada, choice=choice), saved=f"2027-03-01T{hour}:00:00+01:00")
        (folder / f"{name}.json").write_text(saved)
    dialog = marking(window, folder)
    assert (mark_of(dialog, "Ada Rossi"), d.cells(dialog.table)[0][-1]) == (60, "2 hand-ins.")
    d.pick(dialog.detail.versions, "2027-03-01 10:00  b.json")
    assert mark_of(dialog, "Ada Rossi") == 80
    dialog.close()
    path, window = window.documents.path, open_window()
    window.documents.open(path)
    assert mark_of(marking(window, folder), "Ada Rossi") == 80


def test_the_first_sittings_file_waits_for_the_teachers_word(open_window, tmp_path):
    window = opened(open_window, CASES / "resit/original.neurosim", tmp_path)
    dialog = marking(window, CASES / "resit/in")
    assert (mark_of(dialog, "Rossi Maria"), d.cells(dialog.table)[0][-1]) == (
        None,
        "Other numbers.",
    )
    assert "not the numbers that Rossi Maria" in dialog.detail.notes.text()
    d.pick(dialog.detail.versions, dialog.detail.versions.itemText(1))
    assert mark_of(dialog, "Rossi Maria") == 100


def test_the_lesson_that_ships_marks_nobodys_own_numbers(open_window):
    window = open_window()
    window.documents.open_lesson("backpropagation")
    dialog = marking(window, CASES / "resit/in")
    assert (mark_of(dialog, "Rossi Maria"), dialog.detail.versions.isVisible()) == (None, False)
    d.click_cell(dialog.table, 0, 2)
    assert not dialog.detail.text.toPlainText()
    d.answer(lambda asked: asked.reject())
    dialog.close()


def test_the_last_releases_marks_outlive_a_new_save_and_change_only_when_asked(
    open_window, tmp_path
):
    window = opened(open_window, FOLDER / "2-marks-exercises.neurosim", tmp_path)
    dialog = marking(window)
    d.type_in(dialog.detail.comment, "Good.")
    dialog.close()
    saved = project_file.load(window.documents.path)
    assert all(each.earned for each in saved.marks.hand_ins if not each.trouble)
    assert rows(saved, saved.marks) == RELEASED["classes"]["exercises"]["rows"]
    dialog = marking(window)
    said = d.answer("Mark again")
    d.click(dialog.again)
    assert ("Conti Cy" in said[0], "Rossi Ada" in said[0]) == (True, False)
    assert (mark_of(dialog, "Conti Cy") < 6, dialog.again.isVisible()) == (True, False)
    assert (mark_of(dialog, "Rossi Ada"), mark_of(dialog, "Gallo Dino")) == (9.75, 5.5)
    d.click_cell(dialog.table, row_of(dialog, "Conti Cy"), 2)
    assert "same wrong rule" in dialog.detail.text.toPlainText()


def test_points_on_record_stand_but_a_mended_right_answer_counts(open_window, tmp_path):
    window = open_window(original())
    handed_out(window, tmp_path, "Ada Rossi")
    (ada,) = window.session.project.marks.students
    (tmp_path / "a.json").write_text(page(answered(ada)))
    dialog = marking(window)
    dialog.marking.add([str(tmp_path / "a.json")])
    dialog.close()
    saved = project_file.load(window.documents.path)
    (hand_in,) = saved.marks.hand_ins
    halved = replace(hand_in, earned=(Earned("0.0", 0.5), *hand_in.earned[1:]))
    first, second = saved.lesson.pages
    second = replace(second, tasks=(replace(second.tasks[0], right=0), second.tasks[1]))
    mended = replace(saved, lesson=replace(saved.lesson, pages=(first, second)))
    assert rows(mended, replace(saved.marks, hand_ins=(halved,)))[0]["points"] == [3, 0, 0]


@pytest.mark.parametrize("language", ["en", "it"])
def test_no_note_of_the_register_is_cut_short(open_window, tmp_path, language):
    window = opened(open_window, FOLDER / "2-marks-exercises.neurosim", tmp_path)
    translation.use(language)
    dialog = MarksDialog(window, window.session, window.documents)
    dialog.show()
    metrics, notes = (
        QFontMetrics(theme.font(12 * dialog.table.column_layout.size)),
        dialog.detail.notes,
    )
    for row, entry in enumerate(dialog.marking.register.entries):
        d.click_cell(dialog.table, row, 1)
        assert (
            metrics.horizontalAdvance(d.cells(dialog.table)[row][-1])
            < dialog.table.column_layout.widths[-1]
        )
        assert notes.text().replace("\u200b", "") == "\n".join(entry.notes)
        assert not entry.notes or notes.heightForWidth(notes.width()) <= notes.height()
    dialog.close()


@pytest.mark.parametrize("name", ["exercises", "backpropagation", "attention"])
def test_the_project_gives_the_formulas_that_the_paper_gives(open_window, name):
    given = course.exercises() if name == "exercises" else project_file.load(course.paths()[name])
    window = open_window(
        lesson_pages.open_at_page(assignments.handout(given, student("Ada"))).project
    )
    blocks = [
        b.html
        for b in AssignmentForm(given, student("Ada")).blocks("")
        if 'class="formula"' in b.html
    ]
    shown = []
    for number, own in enumerate(given.lesson.pages):
        if own.asks_run_numbers:
            window.session.lesson_runner.turn_to(number)
            shown.append(d.named(d.pane(window, "lesson"), "Formulas").text().split("\n"))
    printed = [
        [unescape(line.partition("</p>")[0]) for line in html.split('<p class="formula">')[1:]]
        for html in blocks
    ]
    assert shown == (printed if name == "exercises" else printed * len(shown))


def test_the_dialog_warns_of_iphones_and_leaves_the_formulas_out_of_projects_too(
    open_window, tmp_path
):
    window = open_window(original())
    d.choose(window.menus, "Lessons", "Hand out as homework or a test…")
    dialog = window.findChild(HandOutDialog)
    assert dialog.iphone_note.isVisible()
    assert "iPhone" in dialog.iphone_note.text()
    dialog.names.field.setPlainText("Ada")
    d.click(dialog.boxes["formulas"], QPoint(8, 10))
    d.answer(tmp_path)
    d.click(d.named(dialog, "Choose a folder and save…"))
    project = project_file.load(tmp_path / "Test/For the students/Ada - Test.neurosim")
    window = open_window(lesson_pages.open_at_page(project).project)
    assert project.marks == Markbook()
    assert "Formulas" not in [k.text() for k in d.pane(window, "lesson").findChildren(QLabel)]


@pytest.mark.parametrize(("name", "number"), [("filters", 4), ("attention", 3), ("reviews", 2)])
def test_a_page_whose_scene_holds_an_answer_has_no_panels_and_can_still_be_done(
    open_window, name, number
):
    given = project_file.load(course.paths()[name])
    window = open_window(
        lesson_pages.open_at_page(assignments.handout(given, student("Ada"))).project
    )
    window.session.lesson_runner.turn_to(number)
    box = d.pane(window, "lesson").boxes[0]
    assert {key for card in window.window_layout.cards.values() for key in card.offered} == {
        "lesson"
    }
    if given.lesson.pages[number].has_goal:
        d.train(window)
    else:
        d.type_in(box.field, "(3)")
    assert box.question.is_done(window.session.lesson_runner.answers)


def test_a_teacher_writes_how_a_page_is_handed_out(qtbot):
    keys = {}
    qtbot.addWidget(
        fold := handout_fields(Page(text="Press Train."), lambda **new: keys.update(new))
    )
    fold.show()
    d.click(fold.button)
    QTest.keyClicks(d.named(fold, "Short text"), "Short")
    d.click(d.named(fold, "On paper and web pages"), QPoint(8, 10))
    d.pick(d.named(fold, "In a student's project"), "With the short text")
    assert keys == {"short_text": "Short", "on_paper": False, "in_project": "short"}
    d.named(fold, "Short text").clear()
    assert keys["short_text"] is None

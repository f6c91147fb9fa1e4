import os

import pytest
from msgspec.structs import replace
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from neurosim.project.files import project_file
from neurosim.project.schema.markbook import Markbook, StudentWork
from neurosim.teaching.exercises.blanks import cell_blanks
from neurosim.teaching.homework import assignments
from neurosim.teaching.lessons import course, lesson_pages
from neurosim.ui.homework.class_dialog import ClassDialog
from neurosim.ui.homework.hand_out_dialog import HandOutDialog
from tests.classes import NAMES, WHY, answered, original, start_of, student
from tests.ui import driving as d
from tests.ui.homework import handed_out, marking


def hand_in(folder, work):
    folder.mkdir(exist_ok=True)
    project_file.save(assignments.handout(original(), work), folder / f"{work.student}.neurosim")
    return folder


def marks(dialog):
    return [row[:2] for row in d.cells(dialog.table)]


def test_from_the_class_list_to_marks_that_are_kept_and_joined_by_late_work(open_window, tmp_path):
    window = open_window(original())
    handed_out(window, tmp_path, "Ada Rossi\nBo Neri\nCy Conti\nDino Gallo")
    path = window.documents.path
    ada, bo, cy, _ = project_file.load(path).marks.students
    assert (os.path.basename(path), window.session.save_tracker.is_unsaved) == (
        "Test - original.neurosim",
        False,
    )
    hand_in(tmp_path / "in", answered(ada, words=WHY))
    dialog = marking(window, hand_in(tmp_path / "in", answered(bo, words="<b>No")))
    assert dialog.status.text() == "2 marked · 2 missing · 2 answers to read"
    d.click(dialog.read_next)
    for text, points in ((WHY, "2"), ("<b>No", "0,5")):
        assert dialog.detail.text.toPlainText() == text
        d.type_in(dialog.detail.points, points)
    assert not dialog.read_next.isEnabled()
    # On paper.
    d.click_cell(dialog.table, 3, 2)
    for points in ("3", "2", "0"):
        QTest.keyClicks(dialog.table, points)
        d.press(dialog, "Tab")
    d.click(d.named(dialog, "Close"))

    window = open_window()
    window.documents.open(path)
    dialog = marking(window, hand_in(tmp_path / "late", answered(cy)))
    assert marks(dialog) == [
        ["Ada Rossi", "100"],
        ["Bo Neri", "85"],
        ["Cy Conti", "80"],
        ["Dino Gallo", "50 ✗"],
    ]
    d.click_cell(dialog.table, 3, 1)
    d.type_in(dialog.detail.points, "101")
    assert "from 0 to 100" in dialog.detail.points.refusal
    d.type_in(dialog.detail.points, "60")
    assert marks(dialog)[3] == ["Dino Gallo", "60 *"]
    d.answer(tmp_path)
    d.click(d.named(dialog, "Feedback sheets…"))
    assert len(os.listdir(tmp_path / "Test - feedback")) == 4
    d.click_cell(dialog.table, 2, 0)
    d.answer("Remove")
    d.click(dialog.detail.remove)
    assert d.cells(dialog.table)[2][-1] == "Nothing handed in."
    dialog.close()
    assert len(project_file.load(path).marks.hand_ins) == 2


def test_marks_go_into_a_lessons_own_file_only_by_choice(open_window, tmp_path):
    project_file.save(original(), path := str(tmp_path / "lesson.neurosim"))
    window = open_window()
    window.documents.open(path)
    dialog = marking(window, hand_in(tmp_path / "in", answered(student("Ada"))))
    d.click(d.named(dialog, "Class list and scale…"))
    form = dialog.findChild(ClassDialog)
    form.fields["highest"].setText("30")
    said = d.answer("OK")
    d.click(d.named(form, "OK"))
    assert "pass mark must lie" in said[0]
    form.fields["passing"].setText("18")
    d.click(d.named(form, "OK"))
    assert marks(dialog) == [["Ada", "24"]]
    d.answer(tmp_path / "3B.neurosim")
    dialog.close()
    assert project_file.load(path).marks == Markbook()
    assert project_file.load(tmp_path / "3B.neurosim").marks.scale.highest == 30


def test_homework_from_before_a_rewrite_is_marked_from_todays_lesson(open_window, tmp_path):
    given = project_file.load(course.earlier_path("gates"))
    project_file.save(
        assignments.handout(given, StudentWork("Ada", (("1.1", "0"),))), tmp_path / "ada.neurosim"
    )
    window = open_window()
    window.documents.open_lesson("gates")
    dialog = marking(window, tmp_path)
    assert d.cells(dialog.table)[0][-2] == "1"
    d.answer(lambda asked: asked.reject())
    dialog.close()
    assert window.documents.is_at_risk


def test_the_preview_has_the_numbers_that_the_student_gets(open_window, tmp_path):
    window = open_window(original(goal=True))
    d.choose(window.menus, "Lessons", "Hand out as homework or a test…")
    dialog = window.findChild(HandOutDialog)
    assert dialog.notes.text().startswith("Question 3.1 needs the simulator")
    dialog.names.field.setPlainText("\n".join(NAMES[:9]))
    d.wait_until(lambda: dialog.student.count() == 9)
    d.pick(dialog.student, NAMES[8])
    shown = "".join(block.html for block in dialog.paper.sheet.blocks).replace("−", "-")
    d.answer(tmp_path)
    d.click(d.named(dialog, "Choose a folder and save…"))
    v1, v2, b = map(
        float,
        start_of(
            project_file.load(tmp_path / f"Test/For the students/{NAMES[8]} - Test.neurosim").work
        ),
    )
    assert all(text in shown for text in (f"v₁ = {v1}", f"v₂ = {v2}", f"b = {b}", NAMES[8]))


def test_only_a_page_that_asks_for_the_simulator_has_it_and_saving_lists_the_blanks(
    open_window, tmp_path
):
    window = open_window(
        lesson_pages.open_at_page(assignments.handout(original(True), student("Ada"))).project
    )
    session, view = window.session, d.pane(window, "lesson")
    d.click(view.next)
    assert {key for card in window.window_layout.cards.values() for key in card.offered} == {
        "lesson",
        "network",
    }
    assert not any(map(session.allows, ("step", "train", "edit_weights", "edit_inputs", "export")))
    d.click(view.boxes[0].options[0])
    d.click(view.next)
    d.train(window)
    assert (view.boxes[0].done.text(), session.allows("export")) == ("✓ Goal reached", False)
    said = d.answer(tmp_path / "ada.neurosim", "Go there")
    d.click(view.next)
    assert said[1] == "Saved. Still blank: 1.1 (36 of 36 numbers), 2.2."
    assert (session.project.page, project_file.load(tmp_path / "ada.neurosim").work.student) == (
        0,
        "Ada",
    )


def test_a_class_test_is_made_from_exercises_and_the_teachers_questions(open_window):
    def fill(dialog):
        dialog.title.setText("3B")
        dialog.boxes[3].setChecked(True)
        dialog.questions.setPlainText("Why?\n\nAnd how?")
        d.click(d.named(dialog, "Create"))

    window = open_window()
    d.answer(fill)
    d.choose(window.menus, "Lessons", "New class test…")
    d.pick(d.named(window, "What to fill in"), "The forward pass")
    d.choose(d.named(window, "Pages"), "Add an exercise at the end", "A row of attention")
    lesson = window.session.project.lesson
    assert (lesson.title, [len(page.tasks) for page in lesson.pages]) == ("3B", [1, 1, 2, 1])
    assert (
        lesson.pages[0].tasks[0].forward,
        window.session.snapshot.architecture.sequence_length,
    ) == (True, 3)


@pytest.mark.parametrize("page", range(6))
@pytest.mark.parametrize("is_homework", [False, True])
def test_each_ready_exercise_is_answered_in_the_steps_table(open_window, page, is_homework):
    ready = course.exercises()
    given = replace(ready, lesson=replace(ready.lesson, pages=ready.lesson.pages[page : page + 1]))
    project = assignments.handout(given, student("Ada")) if is_homework else given
    window = open_window(lesson_pages.open_at_page(project).project)
    (question,), table = window.session.lesson_runner.questions, d.pane(window, "steps").table
    assert not any(window.session.is_revealed(blank.quantity) for blank in question.all_blanks)
    table.setFocus()
    for _ in question.all_blanks:
        row, column = table.current_row, table.currentIndex().column()
        (blank,) = cell_blanks(question.table, row, column)
        d.press(window, "Return")
        d.type_in(QApplication.focusWidget(), f"{question.value(blank):.4f}")
    assert question.is_done(window.session.lesson_runner.answers)


def test_a_lesson_that_is_out_keeps_its_options_until_a_new_version_is_made(open_window, tmp_path):
    window = open_window(replace(original(), page=1))
    handed_out(window, tmp_path, "Ada Rossi")
    path, found = window.documents.path, []
    for way in ("Mend its wording, points or right answers", "Make a new version"):
        d.answer(way, *["Save"] * len(found))
        d.choose(window.menus, "Lessons", "Write or edit a lesson")
        d.type_in(d.named(window, "Answer 1"), "other")
        d.type_in(d.named(window, "Points"), "3")
        task = window.session.project.lesson.pages[1].tasks[0]
        found.append((task.options[0], task.points, window.documents.path))
    assert found == [("this", 3, path), ("other", 3, "")]
    assert (len(project_file.load(path).marks.students), window.session.project.marks) == (
        1,
        Markbook(),
    )

"""No edit drops a lesson, an answer or a result; Undo restores all; saving keeps all."""

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from neurosim.data.importing import ImportChoices, read_text
from neurosim.lab.inspection.hidden_units import seen_rows
from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.lesson import Lesson, NumberTask, Page, WrittenTask
from neurosim.project.schema.markbook import StudentWork
from neurosim.teaching.homework import assignments, marking
from neurosim.teaching.lessons import lesson_pages
from neurosim.ui.files.worksheet_dialog import WorksheetDialog
from neurosim.ui.shell.commands import write_lesson
from tests.projects import TABLES
from tests.ui import driving as d
from tests.ui.experiments.test_experiments import brief, columns

IRIS = ("Data", "Real data sets", "Iris flowers")


def lesson_of(*pages):
    project = catalogue.EXAMPLES["and"].project()
    first = Page(scene=lesson_pages.capture_scene(OpenProject.of(project)), tasks=pages[0])
    return replace(project, lesson=Lesson((first, *(Page(tasks=each) for each in pages[1:]))))


def opened(open_window, project, tmp_path, name=""):
    project_file.save(
        assignments.handout(project) if name else project, path := str(tmp_path / "a.neurosim")
    )
    window = open_window()
    window.documents.open(path)
    if name:
        d.type_in(d.named(window, "Your name"), name)
    return window


def write(window, text, box=0):
    d.pane(window, "lesson").boxes[box].field.setPlainText(text)


def saved_and_reopened(window, tmp_path):
    d.answer(path := tmp_path / "saved.neurosim")
    d.choose(window.menus, "File", "Save as…")
    d.answer("Create")
    d.choose(window.menus, "File", "New project…")
    window.documents.open(str(path))
    d.settle()


def paste(window):
    QApplication.clipboard().setText("a;b;y\n1;2;no\n2;1;yes\n3;5;no\n")
    d.answer(lambda dialog: d.click(dialog.go))
    d.choose(window.menus, "Data", "Paste a table or a text")


PICKS = {
    "a real set": lambda window: d.choose(window.menus, *IRIS),
    "points": lambda window: d.choose(window.menus, "Data", "Draw your own points"),
    "a pasted table": paste,
}


@pytest.mark.parametrize("pick", PICKS)
def test_other_data_leaves_a_hand_in_its_lesson_and_answers(open_window, tmp_path, pick):
    window = opened(open_window, lesson_of((WrittenTask("Why?"),)), tmp_path, "Ada")
    write(window, "because")
    before = window.session.project
    PICKS[pick](window)
    now = window.session.project
    assert (now.lesson, now.work, now.data == before.data) == (before.lesson, before.work, False)
    d.choose(window.menus, "Edit", "Undo")
    saved_and_reopened(window, tmp_path)
    assert window.session.project == before
    assert before.work == StudentWork("Ada", (("0.0", "because"),), draw=0)


@pytest.mark.parametrize("pick", PICKS)
def test_other_data_leaves_a_lesson_that_is_being_written(open_window, pick):
    window = open_window("and")
    write_lesson(window)
    before = window.session.project
    PICKS[pick](window)
    now = window.session.project
    (page,) = now.lesson.pages
    unchanged = replace(now.lesson, pages=(replace(page, scene=before.lesson.pages[0].scene),))
    assert (unchanged, window.session.lesson_runner.editing) == (before.lesson, True)
    assert page.scene.data == now.data != before.data


def test_undo_brings_back_what_start_over_cleared(open_window, tmp_path):
    window = opened(open_window, lesson_of((WrittenTask(),)), tmp_path)
    write(window, "because")
    d.click(d.pane(window, "lesson").again)
    assert not window.session.lesson_runner.answers
    d.press(window, "Ctrl+Z")
    assert d.pane(window, "lesson").boxes[0].field.toPlainText() == "because"


def test_answers_follow_their_questions_through_the_editor(open_window, tmp_path):
    window = opened(open_window, lesson_of((WrittenTask("a"),), (WrittenTask("b"),)), tmp_path)
    write(window, "first")
    d.press(window, "Alt+Right")
    write(window, "second")
    write_lesson(window)
    pages, lesson_runner = d.named(window, "Pages"), window.session.lesson_runner
    d.choose(pages, "Move this page up")
    assert lesson_runner.answers == {"1.0": "first", "0.0": "second"}
    d.choose(pages, "Remove this page")
    assert lesson_runner.answers == {"0.0": "first"}
    d.press(window, "Ctrl+Z", "Ctrl+Z")
    d.click(d.named(window, "Preview"))
    assert lesson_runner.answers == {"0.0": "first", "1.0": "second"}


def test_two_questions_about_one_number_each_have_their_own_answer(open_window, tmp_path):
    original = lesson_of((NumberTask(), NumberTask()))
    window = opened(open_window, original, tmp_path, "Ada")
    first, second = d.pane(window, "lesson").boxes
    # The first example is (0, 0), so its sum is the bias.
    bias = str(float(window.session.open_project.run.compiled.start[-1]))
    d.type_in(first.field, bias)
    assert second.field.text() == ""
    d.type_in(second.field, "77")
    assert first.field.text() == bias
    assert [each.share for each in marking.mark_work(original, window.session.project.work)] == [
        1,
        0,
    ]
    # Format 1 had one answer, which counts for both.
    old = StudentWork("Ada", (("0:0.sum.0.0.0", bias),), draw=0)
    assert [each.share for each in marking.mark_work(original, old)] == [1, 1]


def test_a_race_a_tuning_and_a_test_score_are_saved_and_outlive_other_data(open_window, tmp_path):
    window = open_window(brief("iris", 4))
    d.train(window)
    race = d.pane(window, "race")
    d.type_in(race.values["rate"], "0.003; 0.2; 1e9")
    d.type_in(race.numbers["seeds"], "2")
    d.click(race.button)
    d.wait_until(lambda: race.finished)
    tuning = d.pane(window, "tuning")
    d.type_in(tuning.numbers["folds"], "3")
    d.click(tuning.button)
    d.wait_until(lambda: tuning.finished)
    d.type_in(tuning.values["l2"], "0.5, 0.7")
    d.click(d.pane(window, "test_set").button)

    def on_screen():
        race, sealed = d.pane(window, "race"), d.pane(window, "test_set")
        curves = [(c.entry.text, c.values.tolist()) for c in race.overlay.curves if race.finished]
        tiles = [tile.weights.tolist() for tile in race.thumbnails.tiles]
        typed = race.values["rate"].text(), d.pane(window, "tuning").values["l2"].text()
        return (
            curves,
            tiles,
            typed,
            columns(tuning.table),
            sealed.scores.text(),
            sealed.count.text(),
        )

    before = on_screen()
    assert (len(before[0]), len(before[3]["Loss"]), before[-1]) == (3, 12, "Opened 1 time.")
    d.choose(window.menus, "Data", "Real data sets", "Wines")
    assert not race.finished
    d.press(window, "Ctrl+Z")
    assert on_screen() == before
    saved_and_reopened(window, tmp_path)
    assert on_screen() == before
    assert not d.pane(window, "test_set").button.isEnabled()
    assert not window.documents.is_at_risk


def test_a_lessons_page_keeps_its_own_race_and_what_was_typed_into_it(open_window, tmp_path):
    window = open_window()
    window.documents.open_lesson("optimizers")
    window.session.set_view(pace="flat_out")
    view = d.pane(window, "race")
    d.type_in(view.values["batch"], "50, 210")
    d.click(view.button)
    d.wait_until(lambda: view.finished)
    saved_and_reopened(window, tmp_path)
    assert (view.values["batch"].text(), view.finished) == ("50, 210", True)
    window.session.lesson_runner.turn_to(1)
    assert not view.finished
    window.session.lesson_runner.turn_to(0)
    assert view.finished


def test_a_race_is_work_that_another_example_does_not_drop_unasked(open_window):
    window = open_window(brief())
    view = d.pane(window, "race")
    d.click(view.button)
    d.wait_until(lambda: view.finished)
    said = d.answer("Cancel")
    d.choose(window.menus, "Examples", "Spirals")
    assert ("save the results of your race" in said[0], view.finished) == (True, True)


def test_a_races_pictures_show_both_spirals(open_window):
    compiled = open_window("spirals").session.snapshot.compiled
    classes = compiled.project.data.rows.values[seen_rows(compiled, 200), -1]
    assert np.bincount(classes.astype(int)).tolist() == pytest.approx([100, 100], abs=2)


def test_a_title_that_no_longer_fits_goes_and_any_can_be_typed(open_window):
    window = open_window("and")
    session, table = window.session, d.pane(window, "data").table
    session.edit(lambda project: edits.set_bipolar(project, True))
    assert session.project.title == "The perceptron learns AND"
    d.click_cell(table, 0, 3)
    d.press(window, "Return")
    d.type_in(None, "1")
    assert session.project.title == ""
    d.answer(lambda dialog: d.type_in(dialog.findChild(QLineEdit), "Class 3B"))
    d.choose(window.menus, "File", "Title…")
    (dialog := WorksheetDialog(window, session)).open()
    assert dialog.title.text() == "Class 3B"
    d.type_in(dialog.title, "Test 1")
    dialog.reject()
    assert session.project.title == "Test 1"
    for _ in range(3):
        session.undo()
    assert session.project.title == "The perceptron learns AND"


def test_a_field_shows_its_unit_and_reads_as_the_file_did(open_window):
    text = "share;y\n" + "".join(f"{n},6%;{n}\n" for n in range(40))
    window = open_window(project_for(read_text(text, ImportChoices(kinds={"y": "number"})).data))
    view = d.pane(window, "predict")
    assert "share (%)" in [label.text() for label in view.findChildren(QLabel)]
    for typed in ("10%", "20"):
        d.type_in(view.fields[0], typed)
        assert window.session.snapshot.cells[0] == int(typed[:2]) / 100
        assert view.fields[0].text() == f"{typed[:2]}%"
    assert d.cells(d.pane(window, "data").table)[13][2] == "13.6%"


def test_all_questions_are_asked_in_one_dialog(open_window):
    window = open_window()
    rows = [
        f"1.{n}00;{'boh' if n == 3 else n};{-999 if n % 4 == 1 else n + 20};{n / 2:.0f}"
        for n in range(10)
    ]

    def reply(dialog):
        for group, number in zip(dialog.groups, (1, 0, 0), strict=True):
            assert not dialog.go.isEnabled()
            group.button(number).click()
        d.click(dialog.go)

    d.answer(reply, lambda dialog: d.click(dialog.go))
    window.documents.paste("a;b;c;y\n" + "\n".join(rows))
    cells = window.session.project.data.rows.cells()
    assert (cells[1][:3], cells[3][:3]) == ([1100, 1, None], [1300, None, 23])


def test_the_headers_row_is_chosen_even_for_a_table_that_is_refused(open_window):
    window = open_window()
    text = "from,the,club\n1,2,3\n1,2,3,4,5\n" + "a,y\n1,2\n3,5\n"
    d.answer(lambda dialog: d.pick(dialog.header, "4: a, y"), lambda dialog: d.click(dialog.go))
    window.documents.paste(text)
    assert window.session.project.data.columns == ("a", "y")


def test_the_preview_gives_a_skipped_total_back(open_window):
    window = open_window()

    def review(dialog):
        assert dialog.count.text().startswith("6 rows")
        dialog.totals.click()
        d.click(dialog.go)

    d.answer(review)
    window.documents.open(str(TABLES / "named-total.csv"))
    assert len(window.session.project.data.rows) == 7


def test_a_macs_delete_key_deletes_rows(open_window):
    window = open_window("and")
    d.click_cell(d.pane(window, "data").table, 0, 1)
    d.press(window, "Backspace")
    assert len(window.session.project.data.rows) == 3


def test_answers_that_cannot_be_remembered_must_be_saved(open_window, tmp_path):
    (tmp_path / "home").write_text("a file where the folder should be")
    window = open_window()
    window.documents.open_lesson("perceptron")
    window.session.lesson_runner.record_answers({"0.0": "1"})
    assert window.documents.is_at_risk
    assert "cannot remember your answers" in window.warning.text()

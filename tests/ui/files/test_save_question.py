"""The window asks about saving only when the user has made something, and then says what."""

import os

import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

from neurosim.data.editing.cells import with_more_rows
from neurosim.lab.runs.stages import Position
from neurosim.project.editing import edits, structure_edits
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import Markbook, StudentWork
from neurosim.teaching.homework import assignments
from neurosim.teaching.lessons import course
from neurosim.ui.experiments.experiment_state import restart_with
from neurosim.ui.files.report_dialog import ReportDialog
from neurosim.ui.state import unsaved
from neurosim.ui.state.commands.data_edits import change_data
from tests.ui import driving as d
from tests.ui.experiments.test_experiments import brief, rest


def asked(window):
    """What closing the window asks, if anything. Recovery must follow the same rule."""
    window.recovery.write()
    window.recovery.wait()
    is_at_risk = window.documents.is_at_risk
    assert os.path.exists(window.recovery.path) == is_at_risk
    assert window.windowTitle().startswith("•") == is_at_risk
    said = d.answer("Cancel") if is_at_risk else [None]
    assert window.documents.ask_to_close_project() != is_at_risk
    return said[0]


def set_rate(window, _=None):
    window.session.edit(lambda project: edits.setting(project, "training", rate=0.3))


def menu(*path):
    return lambda window, _: d.choose(window.menus, *path)


def open_table(window, folder):
    (folder / "a.csv").write_text("a,b,y\n1,2,no\n2,1,yes\n3,5,no\n")
    d.answer(lambda dialog: d.click(dialog.go))
    window.documents.open(str(folder / "a.csv"))


def look_around(window, _):
    d.train(window)
    d.choose(window.menus, "Run", "Pace", "Slow: one step a second")
    window.session.playback.go_to(Position(5))
    window.session.probe(3)
    for key in ("runs", "race", "tuning", "confusion"):
        d.pane(window, key)
    d.press(window, "Ctrl+R", "F8")


def undo_an_edit(window, _):
    set_rate(window)
    d.choose(window.menus, "Edit", "Undo")


def rewind_a_saved_run(window, folder):
    d.press(window, "F8")
    set_rate(window)
    d.press(window, "F8")
    d.answer(folder / "a.neurosim")
    d.press(window, "Ctrl+S")
    window.session.playback.go_to(Position(1))
    assert window.session.project.training.rate == 0.1


def page_through(project, folder, window):
    project_file.save(project, path := str(folder / "lesson.neurosim"))
    window.documents.open(path)
    if project.lesson.homework:
        d.type_in(d.named(window, "Your name"), "Ada Rossi")
    for page in (*range(len(project.lesson.pages)), 1, 0):
        window.session.lesson_runner.turn_to(page)
        d.settle()


def lesson(name):
    return project_file.load(course.paths()[name])


def follow_the_course(window, _):
    window.documents.open_lesson("gates")
    window.session.lesson_runner.turn_to(2)
    window.session.set_weights({0: 1.0, 1: 1.0, 2: -0.5})
    d.press(window, "Alt+Right")
    assert window.session.lesson_runner.answers


NO_WORK = {
    "looking": look_around,
    "an edit undone": undo_an_edit,
    "an example": menu("Examples", EXAMPLES["xor"].title),
    "a data set": menu("Data", "Real data sets", "Iris flowers"),
    "made-up points": lambda w, _: d.pick(d.pane(w, "data_settings").choice, "Spirals"),
    "a blank plane": menu("Data", "Draw your own points"),
    "a blank lesson": menu("Lessons", "Write or edit a lesson"),
    "a data file": open_table,
    "a rewind": rewind_a_saved_run,
    "a lesson's pages": lambda w, folder: page_through(lesson("overfitting"), folder, w),
    "homework's pages": lambda w, f: page_through(assignments.handout(lesson("perceptron")), f, w),
    "the course": follow_the_course,
}


@pytest.mark.parametrize("action", NO_WORK)
def test_nothing_is_asked_about_what_the_user_did_not_make(open_window, tmp_path, action):
    window = open_window(brief(epochs=3))
    NO_WORK[action](window, tmp_path)
    d.settle()
    assert asked(window) is None


def add_a_row(window, _):
    data = window.session.project.data
    change_data(window, window.session, with_more_rows(data, data.rows.values[:1] * [2, 2, 1]))


def paste(window, _):
    QApplication.clipboard().setText("a;b;y\n1;2;no\n2;1;yes\n3;5;no\n")
    d.answer(lambda dialog: d.click(dialog.go))
    d.choose(window.menus, "Data", "Paste a table or a text")


def learn_a_table(window, folder):
    open_table(window, folder)
    d.press(window, "F8")


def type_a_weight_in_mid_run(window, _):
    d.press(window, "F8")
    window.session.set_weights({0: 2.0})


def write_a_page(window, _):
    d.choose(window.menus, "Lessons", "Write or edit a lesson")
    d.named(window, "Title of the page").setPlainText("Hello")
    d.choose(window.menus, "Examples", EXAMPLES["xor"].title)


def write_a_report(window, _):
    d.choose(window.menus, "File", "Export", "Report…")
    (dialog := window.findChild(ReportDialog)).words.setPlainText("It learns.")
    dialog.reject()


def name_a_run(window, _):
    d.train(window)
    d.click_cell((view := d.pane(window, "runs")).table, 0, 2)
    d.click(view.rename)
    d.type_in(None, "first try")


def experiment_and_move_on(window, _):
    set_rate(window)
    d.train(window)
    d.choose(window.menus, "Data", "Real data sets", "Iris flowers")


def tune(window, _):
    d.click((view := d.pane(window, "tuning")).button)
    d.wait_until(lambda: view.finished)


def edit(change):
    return lambda window, _: window.session.edit(change)


WORK = {
    "a row": (add_a_row, "your data"),
    "a pasted table": (paste, "your data"),
    "a table learned": (learn_a_table, "your data"),
    "a unit": (
        edit(lambda p: structure_edits.resize_layer(p, 0, 9)),
        "your changes to the network",
    ),
    "a weight": (type_a_weight_in_mid_run, "your changes to the network"),
    "a rate": (set_rate, "the settings that you changed"),
    "the split": (edit(lambda p: edits.set_split(p, seed=9)), "the settings that you changed"),
    "a title": (edit(lambda p: replace(p, title="3B")), "the title that you typed"),
    "a page": (write_a_page, "the lesson that you wrote"),
    "a report": (write_a_report, "your report"),
    "a name": (name_a_run, "your runs"),
    "an experiment": (experiment_and_move_on, "your runs"),
    "a tuning": (tune, "the results of your tuning"),
    "marks": (
        lambda window, _: window.session.annotate(marks=Markbook((StudentWork("Ada"),))),
        "the class list and its marks",
    ),
}


@pytest.mark.parametrize("action", WORK)
def test_the_question_names_what_was_made_until_it_is_saved(open_window, tmp_path, action):
    window, (act, things) = open_window(brief(epochs=3)), WORK[action]
    act(window, tmp_path)
    d.settle()
    assert asked(window) == f"Do you want to save {things}?"
    d.answer(tmp_path / "mine.neurosim")
    d.choose(window.menus, "File", "Save")
    assert asked(window) is None


def test_answers_to_homework_are_asked_about(open_window, tmp_path):
    window = open_window()
    page_through(assignments.handout(lesson("perceptron")), tmp_path, window)
    window.session.lesson_runner.record_answers({"0.0": "1"})
    assert asked(window) == "Do you want to save your answers?"


def test_long_training_is_work_and_several_things_make_one_sentence(
    open_window, tmp_path, monkeypatch
):
    window = open_window(brief(epochs=3))
    d.answer(tmp_path / "moons.neurosim")
    d.press(window, "Ctrl+S")
    run = window.session.open_project.run
    monkeypatch.setattr(
        unsaved, "LONG_SECONDS", 2 * run.compiled.updates_per_epoch * run.seconds_per_update
    )
    d.press(window, "F8")
    assert asked(window) is None
    d.train(window)
    assert asked(window) == "Do you want to save the network that you trained in “moons.neurosim”?"
    restart_with(window.session, lambda project: edits.setting(project, "training", rate=0.3))
    rest(window)
    assert asked(window) == (
        "Do you want to save the settings that you changed, the network that you trained "
        "and your runs in “moons.neurosim”?"
    )


def test_the_question_is_asked_in_italian(open_window):
    window = open_window(brief(), language="it")
    set_rate(window)
    said = d.answer("Annulla")
    assert not window.close()
    assert said == ["Vuoi salvare le impostazioni che hai cambiato?"]

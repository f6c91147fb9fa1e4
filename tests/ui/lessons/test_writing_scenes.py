"""While a lesson is being written, what the editor shows is what the page keeps."""

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

from neurosim.project.editing import edits
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import Markbook, StudentWork
from neurosim.teaching.lessons import lesson_pages
from neurosim.ui.state.commands.number_edits import set_threshold
from tests.ui import driving as d

ADD = "Add a page after this one"


def pages(window, *path):
    d.choose(d.named(d.pane(window, "lesson_editor"), "Pages"), *path)


def writing(open_window, count=2):
    """The editor on the last of some pages, which are titled 1, 2 and so on."""
    window = open_window(edits.setting(EXAMPLES["moons"].project(), "training", epochs=3))
    d.choose(window.menus, "Lessons", "Write or edit a lesson")
    for number in range(1, count + 1):
        if number > 1:
            pages(window, ADD)
        d.named(window, "Title of the page").setPlainText(str(number))
    return window


def go_to(window, title):
    choice = d.pane(window, "lesson_editor").pages
    d.pick(choice, next(text for text in choice.options.values() if text.endswith(f". {title}")))


def seen(project, run, step):
    """All that a student would see of a scene."""
    shape = run.compiled.architecture
    settings = project.training, project.conventions, project.notation, project.threshold
    return project.data, shape.specs, settings, np.array(run.weights(step), float).tolist()


def on_screen(window):
    open_project = window.session.open_project
    return seen(open_project.project, open_project.run, open_project.position.step)


def kept(project, page):
    run, step = lesson_pages.scene_run(project, page)
    return seen(run.compiled.project, run, step)


def new_project(window, _):
    d.answer("Create")
    d.choose(window.menus, "File", "New project…")


def data_file(window, folder):
    (folder / "a.csv").write_text("a,b,y\n1,2,no\n2,1,yes\n3,5,no\n")
    d.answer(lambda dialog: d.click(dialog.go))
    window.documents.open(str(folder / "a.csv"))


def pasted(window, _):
    QApplication.clipboard().setText("a;b;y\n1;2;no\n2;1;yes\n3;5;no\n")
    d.answer(lambda dialog: d.click(dialog.go))
    d.choose(window.menus, "Data", "Paste a table or a text")


def rate_in_mid_run(window, _):
    d.press(window, "F8")
    window.session.edit(lambda project: edits.setting(project, "training", rate=0.3))
    d.press(window, "F8")


def menu(*path):
    return lambda window, _: d.choose(window.menus, *path)


CHOICES = {
    "an example": menu("Examples", EXAMPLES["xor"].title),
    "a data set": menu("Data", "Real data sets", "Iris flowers"),
    "points to draw": menu("Data", "Draw your own points"),
    "a new start": menu("Run", "New random start"),
    "a new project": new_project,
    "a data file": data_file,
    "a pasted table": pasted,
    "a weight": lambda window, _: window.session.set_weights({0: 3.0}),
    "the threshold": lambda window, _: set_threshold(window.session, 0.8),
    "training": lambda window, _: d.train(window),
    "a rate in mid-run": rate_in_mid_run,
}


@pytest.mark.slow
@pytest.mark.parametrize("choice", CHOICES)
def test_what_is_chosen_on_a_page_becomes_its_scene_and_nothing_is_asked(
    open_window, tmp_path, choice
):
    window = writing(open_window)
    first = on_screen(window)
    CHOICES[choice](window, tmp_path)
    d.settle()
    second = on_screen(window)
    assert second != first
    pages(window, ADD)
    assert on_screen(window) == second
    go_to(window, "1")
    assert on_screen(window) == first
    go_to(window, "2")
    assert on_screen(window) == second
    d.answer(path := tmp_path / "lesson.neurosim")
    d.press(window, "Ctrl+S")
    project = project_file.load(path)
    assert [page.title for page in project.lesson.pages] == ["1", "2", ""]
    assert [kept(project, page) for page in range(3)] == [first, second, second]


def test_saving_and_previewing_keep_the_moment_on_screen(open_window, tmp_path):
    window = writing(open_window, 1)
    d.press(window, "F8")
    d.answer(path := tmp_path / "lesson.neurosim")
    d.press(window, "Ctrl+S")
    assert project_file.load(path).lesson.pages[0].scene.step == 210
    d.press(window, "F8")
    d.click(d.named(window, "Preview"))
    assert window.session.open_project.position.step == 420


def test_one_undo_takes_back_an_example_and_its_scene(open_window):
    window = writing(open_window)
    before = window.session.project
    d.choose(window.menus, "Examples", EXAMPLES["xor"].title)
    d.choose(window.menus, "Edit", "Undo")
    assert replace(window.session.project, view=before.view) == before


def test_trying_a_goal_does_not_hand_it_to_the_students_reached(open_window):
    window = writing(open_window, 1)
    d.choose(d.named(window, "Add a question"), "Reach a goal")
    d.train(window)
    pages(window, ADD)
    assert window.session.project.lesson.pages[0].scene.step == 0
    assert window.session.open_project.position.step == 0


@pytest.mark.parametrize("action", ["Move this page down", "Remove this page"])
def test_moving_or_removing_a_page_changes_no_other_pages_scene(open_window, action):
    window = writing(open_window, 3)
    go_to(window, "2")
    d.choose(window.menus, "Examples", EXAMPLES["xor"].title)

    def scenes():
        project = window.session.project
        return {page.title: kept(project, k) for k, page in enumerate(project.lesson.pages)}

    before = scenes()
    pages(window, action)
    assert on_screen(window) == kept(window.session.project, window.session.project.page)
    d.click(d.named(window, "Preview"))
    assert scenes() == {k: v for k, v in before.items() if k != "2" or "Move" in action}


def test_a_page_can_go_on_from_the_one_before_again(open_window):
    window = writing(open_window)
    first = on_screen(window)
    d.choose(window.menus, "Examples", EXAMPLES["xor"].title)
    pages(window, "Go on from the page before")
    assert (window.session.project.lesson.pages[1].scene, on_screen(window)) == (None, first)


@pytest.mark.parametrize("name", ["perceptron", "xor", "descent", "mistakes"])
def test_paging_through_the_editor_changes_nothing_of_a_lesson(open_window, name):
    window = open_window()
    window.documents.open_lesson(name)
    lesson = window.session.project.lesson
    # What the teacher tried as a student is no part of it.
    window.session.set_weights({0: 3.0})
    d.choose(window.menus, "Lessons", "Write or edit a lesson")
    for page in (*range(len(lesson.pages)), 0):
        window.session.lesson_runner.turn_to(page)
    assert (window.session.project.lesson, window.documents.is_at_risk) == (lesson, False)


def test_a_lesson_that_has_been_handed_out_refuses_another_scene(open_window):
    window = writing(open_window)
    window.session.annotate(marks=Markbook((StudentWork("Ada"),)))
    before, said = window.session.project, []
    window.session.said.connect(lambda text, _: said.append(text))
    d.choose(window.menus, "Examples", EXAMPLES["xor"].title)
    assert (window.session.project, "handed out" in said[-1]) == (before, True)


def test_free_play_leaves_the_editor_and_asks_about_the_lesson(open_window):
    window = writing(open_window)
    said = d.answer("Don't save")
    d.choose(window.menus, "Lessons", "Free play")
    assert said == ["Do you want to save the lesson that you wrote?"]
    assert window.session.project.lesson is None

"""Pictures, an author's own numbers and reasons: from the editor to the student and the mark."""

import zipfile

import pytest
from PySide6.QtGui import QColor, QImage

from neurosim.project.files import project_file
from neurosim.ui.lessons.picture import PictureBox
from tests.ui.driving import answer, cells, choose, click, named, pane, pick, press, type_in
from tests.ui.homework import handed_out, marking

FIELDS = {
    "Work out a number of your own": {
        "Question": "What is $2/3$?",
        "Right answer": "2/3",
        "Hint after a wrong answer": "secret hint",
    },
    "Choose an answer": {"Answer 1": "this", "Answer 2": "that"}
    | {"Why answer 1 is wrong": "secret reason"},
}


def writing(open_window, kind):
    window = open_window("and")
    choose(window.menus, "Lessons", "Write or edit a lesson")
    choose(named(window, "Add a question"), kind)
    for name, text in FIELDS[kind].items():
        type_in(named(window, name), text)
    return window


@pytest.mark.parametrize("right", ["0.667", "0,6667", "2/3"])
def test_an_authors_number_takes_an_honest_rounding_and_hints_otherwise(open_window, right):
    window = writing(open_window, "Work out a number of your own")
    click(named(window, "Preview"))
    (box,) = pane(window, "lesson").boxes
    type_in(box.field, "0.65")
    assert (box.hint.text(), box.done.isVisible()) == ("Not yet. secret hint", False)
    type_in(box.field, right)
    assert (box.hint.isVisible(), box.done.isVisible()) == (False, True)


def test_a_wrong_option_says_why(open_window):
    window = writing(open_window, "Choose an answer")
    pick(named(window, "Right answer"), "Answer 2")
    click(named(window, "Preview"))
    (box,) = pane(window, "lesson").boxes
    click(box.options[0])
    assert "secret reason" in box.hint.text()
    click(box.options[1])
    assert not box.hint.isVisible()


def test_homework_carries_no_key_and_is_marked_by_it(open_window, tmp_path):
    (folder := tmp_path / "hand-ins").mkdir()
    teacher = writing(open_window, "Work out a number of your own")
    assignment = handed_out(teacher, tmp_path)
    text = zipfile.ZipFile(assignment).read("project.json").decode()
    assert "secret" not in text
    assert "0.666" not in text
    for name, given in [("Ada Rossi", "0,667"), ("Bo Neri", "1.5")]:
        window = open_window()
        window.documents.open(str(assignment))
        type_in(named(window, "Your name"), name)
        view = pane(window, "lesson")
        type_in(view.boxes[0].field, given)
        assert not any(label.isVisible() for label in (view.boxes[0].hint, view.boxes[0].done))
        answer(folder / f"{name}.neurosim")
        click(view.next)
    dialog = marking(teacher, folder)
    assert [row[:3] for row in cells(dialog.table)] == [
        ["Ada Rossi", "100", "1"],
        ["Bo Neri", "0 ✗", "0"],
    ]
    dialog.close()


def test_a_picture_travels_small_and_without_its_notes(open_window, tmp_path):
    photo = QImage(2000, 1000, QImage.Format.Format_RGB32)
    photo.fill(QColor("red"))
    photo.setText("Place", "the author's home")
    photo.save(str(tmp_path / "photo.PNG"), "PNG")
    window = open_window("and")
    choose(window.menus, "Lessons", "Write or edit a lesson")
    answer(tmp_path / "photo.PNG")
    click(named(window, "Add a picture…"))
    answer(tmp_path / "mine.neurosim")
    press(window, "Ctrl+S")
    assert b"home" not in project_file.load(tmp_path / "mine.neurosim").lesson.pages[0].picture
    student = open_window()
    student.documents.open(str(tmp_path / "mine.neurosim"))
    image = pane(student, "lesson").findChild(PictureBox).image
    assert (image.width(), image.height(), image.pixelColor(9, 9).name()) == (640, 320, "#ff0000")

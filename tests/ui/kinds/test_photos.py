import csv
import time

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from neurosim.data.photos import decoding
from neurosim.data.photos.rows import PhotoFormat, read_photos
from neurosim.project.editing import input_output_edits
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.lesson import Lesson, Page, Scene
from neurosim.project.settings.catalogue import apply_flag
from neurosim.ui.widgets.shading import inked
from tests.photos import BLUE, HEIC, RED, fruit, quarters, save, scene
from tests.ui import driving as d


@pytest.fixture
def folder(tmp_path):
    return fruit(tmp_path / "fruit")


@pytest.fixture
def project(folder):
    return project_for(read_photos(folder, PhotoFormat(8), lambda share: None)[0], "fruit")


def drop(widget, *paths):
    mime, place = QMimeData(), widget.rect().center()
    mime.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    rest = Qt.DropAction.CopyAction, mime, d.LEFT, d.PLAIN
    QApplication.sendEvent(widget, entering := QDragEnterEvent(place, *rest))
    assert entering.isAccepted()
    QApplication.sendEvent(widget, QDropEvent(QPointF(place), *rest))
    d.settle()


def copy_picture(colour):
    image = QImage(1500, 1000, QImage.Format.Format_RGB32)
    image.fill(QColor(*colour))
    QApplication.clipboard().setImage(image)


def classes(dialog):
    return {box.name.text(): box.gallery.model().rowCount() for box in dialog.boxes}


def first_tile(gallery):
    return gallery.model().tile(0).image


def colour_at(image, x, y):
    return image.pixelColor(x, y).getRgb()[:3]


def test_a_dropped_folder_is_previewed_at_the_size_and_colour_chosen(open_window, folder):
    window = open_window()
    (folder / "plums" / "<b>IMG.heic").write_bytes(HEIC)

    def choose(dialog):
        assert classes(dialog) == {"apples": 12, "plums": 12}
        assert "<b>IMG.heic" in dialog.notes.toPlainText()
        image = first_tile(dialog.boxes[0].gallery)
        assert (image.width(), image.allGray()) == (32, False)
        d.type_in(dialog.side, "500")
        assert "from 4 to 56" in dialog.side.refusal
        d.type_in(dialog.side, "12")
        d.pick(dialog.colours, "Grey")
        image = first_tile(dialog.boxes[0].gallery)
        assert (image.width(), image.allGray(), dialog.inputs.text()) == (12, True, "144 inputs")
        d.click(dialog.go)

    d.answer(choose)
    drop(window, folder)
    project = window.session.project
    assert project.title == "fruit"
    assert project.data == read_photos(folder, PhotoFormat(12, False), lambda share: None)[0]


def test_classes_are_made_by_dropping_pasting_and_adding(open_window, folder):
    window = open_window()

    def collect(dialog):
        first, second = dialog.boxes
        drop(first, *sorted(folder.glob("apples/*"))[:3])
        d.click(dialog.go)
        assert dialog.trouble.text() == "Give the class a name."
        QTest.keyClicks(first.name, "a<b")
        d.click(dialog.go)
        assert "between 2 and 100 classes" in dialog.trouble.text()
        d.click(d.named(second, "Paste"))
        assert "no picture to paste" in dialog.trouble.text()
        copy_picture(BLUE)
        QTest.keyClicks(second.name, "sky")
        QTest.keyClick(second.name, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
        assert colour_at(first_tile(second.gallery), 5, 5) == BLUE
        d.answer(folder / "plums/00.jpg")
        d.click(d.named(second, "Add pictures…"))
        d.click(first.gallery.viewport(), QPointF(20, 20))
        d.click(first.remove)
        d.click(d.named(dialog, "New class"))
        drop(dialog.boxes[2], folder / "plums")
        assert classes(dialog) == {"a<b": 2, "sky": 2, "plums": 12}
        d.answer("Remove")
        d.click(d.named(dialog.boxes[2], "Remove the class"))
        asked = d.answer("Cancel")
        dialog.reject()
        assert asked == ["Leave without using these pictures?"]
        d.click(dialog.go)

    d.answer(collect)
    d.choose(window.menus, "Data", "Collect your own pictures…")
    rows = window.session.project.data.rows
    assert [rows.cell(row, -1) for row in range(len(rows))] == ["a<b", "a<b", "sky", "sky"]
    window.session.undo()
    assert not window.session.project.data.photos


def test_the_open_projects_look_is_offered_and_its_pictures_can_be_kept(open_window, folder):
    data = read_photos(folder, PhotoFormat(8, False), lambda share: None)[0]
    window = open_window(project_for(data))

    def keep(dialog):
        assert (dialog.side.text(), dialog.colours.currentText()) == ("8", "Grey")
        d.click(dialog.add_old)
        d.click(dialog.go)

    d.answer(keep)
    d.choose(window.menus, "Data", "Collect your own pictures…")
    assert (window.session.project.title, window.session.project.data) == ("My pictures", data)


def test_cancelling_the_question_about_unsaved_work_keeps_the_pictures(open_window, folder):
    window = open_window()
    window.session.edit(lambda project: replace(project, title="mine"))

    def use(dialog):
        d.answer("Cancel")
        d.click(dialog.go)
        assert (dialog.isVisible(), window.session.project.title) == (True, "mine")
        d.answer("Don't save")
        d.click(dialog.go)

    d.answer(folder, use)
    d.choose(window.menus, "Data", "Open a folder of pictures…")
    assert window.session.project.data.photos


def test_reading_can_be_cancelled(open_window, folder, monkeypatch):
    window, read, decode = open_window(), [], decoding.decode

    def slowly(*arguments):
        read.append(time.sleep(0.3))
        return decode(*arguments)

    def cancel():
        if dialog := QApplication.activeModalWidget():
            timer.stop()
            d.click(d.named(dialog, "Cancel"))

    monkeypatch.setattr(decoding, "decode", slowly)
    timer, before = QTimer(interval=20), window.session.project
    timer.timeout.connect(cancel)
    timer.start()
    drop(window, folder)
    assert 0 < len(read) < 24
    assert window.session.project is before


def test_a_photo_is_predicted_when_dropped_opened_or_pasted(open_window, project, tmp_path):
    window = open_window(project)
    d.train(window)
    drop(window, save(scene(50, BLUE, (800, 600)), tmp_path / "a.webp"))
    view = d.pane(window, "pad")
    assert view.answers.lines[0].text == "class: plums"
    d.answer(save(scene(51, RED), tmp_path / "b.png"))
    d.click(view.open)
    assert view.answers.lines[0].text == "class: apples"
    copy_picture(BLUE)
    d.choose(window.menus, "Data", "Paste a table or a text")
    assert window.session.snapshot.cells[[0, 64, 128]].tolist() == list(BLUE)
    assert colour_at(view.seen.image, 0, 0) == BLUE
    d.type_in(view.name, "sky")
    assert window.session.project.data.rows.cell(24, -1) == "sky"

    (tmp_path / "c.heic").write_bytes(HEIC)
    said = d.answer("OK")
    drop(window, tmp_path / "c.heic")
    assert "it is damaged" in said[0]


def test_a_folder_is_predicted_and_its_answers_saved(open_window, project, folder, tmp_path):
    window = open_window(project)
    d.train(window)
    d.answer(folder, "Save the predictions…", tmp_path / "out.csv")
    d.choose(window.menus, "Data", "Predict a folder of pictures…")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (header[:2], len(rows)) == (["file", "class"], 24)
    assert all(file.startswith(said) for file, said, *_ in rows)

    d.answer(lambda dialog: d.click(dialog.gallery.viewport(), QPointF(20, 20)))
    drop(window, folder / "plums")
    assert window.session.snapshot.cells[:-1] == pytest.approx(project.data.rows.values[12, :-1])


def test_the_pen_draws_on_the_usual_background_of_colour_pictures(open_window):
    view = d.pane(open_window(catalogue.built_in("shapes")), "pad")
    middle = view.pad.square.center()
    d.drag(view.pad, middle - QPointF(30, 0).toPoint(), middle + QPointF(30, 0).toPoint())
    assert max(colour_at(view.seen.image, 0, 0)) < 130
    assert min(colour_at(view.seen.image, 12, 12)) > 200
    assert view.answers.lines


def test_the_background_and_the_flips_are_switched_in_the_data_panel(open_window):
    window = open_window()
    d.choose(window.menus, "Data", "Made-up pictures", "Colour shapes")
    panel, network = d.pane(window, "data_settings"), window.session.project.network
    d.click(d.named(panel, "Telltale background"), QPointF(8, 8))
    project = window.session.project
    assert (project.data, project.network) == (catalogue.built_in("shapes-biased").data, network)
    d.click(panel.folds["augmentation"].button)
    d.click(d.named(panel, "Flips"), QPointF(8, 8))
    assert window.session.project.data.augmentation.flip


@pytest.mark.parametrize("name", ["light", "dark"])
def test_a_grey_photo_is_no_negative_in_any_theme(open_window, folder, name):
    for path in folder.glob("*/*"):
        save(quarters(), path)
    window = open_window(
        project_for(read_photos(folder, PhotoFormat(8, False), lambda share: None)[0])
    )
    window.set_theme(name)
    image = first_tile(d.pane(window, "gallery").gallery)
    # Blue is dark, by ITU-R 601: 0.299 × 30 + 0.587 × 30 + 0.114 × 220.
    assert colour_at(image, 0, 7) == pytest.approx([52] * 3, abs=3)
    assert colour_at(image, 7, 7) == pytest.approx([255] * 3, abs=3)
    assert colour_at(inked(np.array([[[1, 0.5, 0]]])), 0, 0) == (255, 128, 0)


def test_an_autoencoder_shows_its_pictures_in_colour(open_window, project):
    window = open_window(apply_flag(input_output_edits.autoencode(project), "hidden", "2"))
    pair = first_tile(d.pane(window, "rebuilt_pictures").gallery)
    red, _, blue = colour_at(pair, 3, 3)
    assert (pair.width(), pair.height(), red > blue) == (16, 8, True)
    code = d.pane(window, "code")
    d.click(code.plot.viewport())
    assert code.image.image.size().toTuple() == (8, 8)


def test_handing_out_and_exporting_say_that_the_pictures_go_too(open_window, project, tmp_path):
    page = Page("Fruit", scene=Scene(data=project.data, network=project.network))
    window = open_window(replace(project, lesson=Lesson((page,))))
    d.choose(window.menus, "Lessons", "Hand out as homework or a test…")
    said = d.answer("Go on", tmp_path)
    d.click(d.named(window, "Choose a folder and save…"))
    assert "Your own pictures go into this file" in said[0]
    assert project_file.load(tmp_path / "fruit 2/For the students/fruit.neurosim").data.photos
    said = d.answer("Cancel")
    d.choose(window.menus, "File", "Export", "Python script, with NumPy…")
    assert "own pictures go into this file" in said[0]

"""Photos as people bring them, dropped on the window or opened in it."""

import shutil

import pytest
from PIL import Image
from PySide6.QtTest import QTest

from neurosim.project.presets.defaults import project_for
from tests.data.test_photo_classes import read, write
from tests.photos import BROUGHT, fruit, save
from tests.ui import driving as d
from tests.ui.kinds.test_photos import classes, drop

AMBIGUOUS = "train/cat/{}.jpg train/dog/{}.jpg test/{}.jpg:3"


def use(found):
    def reply(dialog):
        found.append(classes(dialog))
        d.click(dialog.go)

    return reply


@pytest.fixture
def fruit_window(open_window, tmp_path):
    return open_window(project_for(read(fruit(tmp_path / "fruit", 4))[0], "fruit"))


@pytest.mark.parametrize("way", ["drop", "open"])
@pytest.mark.parametrize(
    "path", [*BROUGHT.glob("*.zip"), *BROUGHT.glob("*.tm")], ids=lambda p: p.name
)
def test_each_gives_round_and_square(open_window, path, way):
    window, found = open_window(), []
    if way == "drop":
        d.answer(use(found))
        drop(window, path)
    else:
        d.answer(path, use(found))
        d.choose(window.menus, "File", "Open…")
    assert [*found[0]] == ["round", "square"]
    assert window.session.project.data.rows.words[-1] == ("round", "square")


def test_a_zip_for_each_class_is_learned_even_by_a_network_that_reads_pictures(
    fruit_window, tmp_path
):
    shutil.unpack_archive(BROUGHT / "a-zip-a-class.zip", tmp_path)
    d.answer(use(found := []))
    drop(fruit_window, *sorted(tmp_path.glob("*.zip")))
    assert found == [{"round": 5, "square": 5}]


def test_a_network_that_reads_pictures_asks_about_photos_named_after_classes(fruit_window):
    said = d.answer("Predict them", "Close")
    drop(fruit_window, BROUGHT / "class-in-file-name.zip")
    assert ("round, square" in said[0], said[1]) == (True, "What the network says")
    d.answer("Learn from them", use(found := []))
    drop(fruit_window, BROUGHT / "class-in-file-name.zip")
    assert found == [{"round": 4, "square": 4}]


def test_a_heic_photo_is_predicted(fruit_window):
    drop(fruit_window, BROUGHT / "upright.heic")
    assert fruit_window.session.snapshot.cells[[0, 64, 128]] == pytest.approx([220, 30, 30], abs=12)


def test_two_plausible_readings_are_a_question(open_window, tmp_path):
    window, folder = open_window(), write(tmp_path / "pets", AMBIGUOUS)
    before = window.session.project
    said = d.answer("Cancel")
    drop(window, folder)
    assert ("Which are the classes?" in said[0], window.session.project) == (True, before)
    d.answer("cat, dog", use(found := []))
    drop(window, folder)
    assert found == [{"cat": 4, "dog": 4}]


def test_the_other_reading_can_be_chosen_until_something_is_changed(open_window):
    window = open_window()

    def choose(dialog):
        assert "subfolders of addestramento, verifica" in dialog.notes.toPlainText()
        d.pick(dialog.sortings, "addestramento, verifica")
        assert classes(dialog) == {"addestramento": 8, "verifica": 8}
        assert not dialog.notes.isVisible()
        QTest.keyClicks(dialog.boxes[0].name, "x")
        assert not dialog.sortings.isVisible()
        d.click(dialog.go)

    d.answer(choose)
    drop(window, BROUGHT / "addestramento.zip")
    assert "verifica" in window.session.project.data.rows.words[-1]


def test_a_folder_added_to_the_dialog_may_be_one_class_whatever_its_files_are_called(
    open_window, tmp_path
):
    window, folder = open_window(), write(tmp_path / "cats", "tom{}.jpg felix{}.jpg")

    def collect(dialog):
        d.answer("All in one class")
        drop(dialog.zone, folder)
        d.answer("felix, tom")
        drop(dialog.zone, *folder.iterdir())
        assert classes(dialog) == {"cats": 8, "felix": 4, "tom": 4}
        d.click(dialog.go)

    d.answer(collect)
    d.choose(window.menus, "Data", "Collect your own pictures…")
    assert len(window.session.project.data.rows) == 16


def test_blank_pictures_are_named_and_refused(open_window, tmp_path):
    for name in ("10", "2", "1"):
        save(Image.new("RGBA", (20, 20)), tmp_path / "blank" / name / "a.png")
    window, told = open_window(), []

    def try_them(dialog):
        d.click(dialog.go)
        told.extend([[*classes(dialog)], dialog.notes.toPlainText(), dialog.trouble.text()])
        dialog.reject()

    d.answer(try_them)
    drop(window, tmp_path / "blank")
    assert told[0] == ["1", "2", "10"]
    assert told[1].startswith("3 pictures are blank")
    assert told[2].startswith("All the pictures are blank")

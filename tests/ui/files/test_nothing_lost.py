import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QColor

from neurosim.project.files import project_file
from neurosim.ui.files import recovery
from neurosim.ui.shell import crashes
from neurosim.ui.shell.help import HelpDialog
from neurosim.ui.widgets import theme
from tests.ui.driving import answer, choose, named, pane, press, settle, type_in

KILLED = """
import os, sys
from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue
from neurosim.ui.shell import application
from neurosim.ui.shell.window import MainWindow

qt = application.start()
window = MainWindow(OpenProject.of(catalogue.EXAMPLES["xor"].project()))
window.recovery.timer.setInterval(10)
window.session.edit(lambda project: edits.setting(project, "training", rate=float(sys.argv[1])))
window.session.playback.step("epoch")
while not os.path.exists(window.recovery.path):
    qt.processEvents()
os._exit(9)
"""


def edited(window, rate):
    pane(window, "training_settings")
    type_in(named(window, "Learning rate"), rate)
    window.recovery.write()
    window.recovery.wait()
    return window


def test_after_a_kill_each_students_work_is_offered_back(open_window):
    window = open_window()
    for rate in ("0.25", "0.75"):
        assert (
            subprocess.run(
                [sys.executable, "-c", KILLED, rate], timeout=120, check=False
            ).returncode
            == 9
        )
    said = answer("Cancel", "Recover")
    assert window.recovery.offer()
    assert "XOR with a hidden layer" in said[0]
    assert (window.session.project.training.rate, window.session.open_project.position.step) == (
        0.25,
        4,
    )
    assert window.session.save_tracker.is_unsaved
    other = open_window()
    answer("Recover")
    assert other.recovery.offer()
    assert other.session.project.training.rate == 0.75


def test_living_windows_keep_their_own_recovery_files_until_they_save(open_window, tmp_path):
    first, second = edited(open_window("xor"), "0.25"), edited(open_window("xor"), "0.75")
    assert not open_window().recovery.offer()
    assert [project_file.load(w.recovery.path).training.rate for w in (first, second)] == [
        0.25,
        0.75,
    ]
    answer(tmp_path / "a.neurosim")
    choose(first.menus, "File", "Save")
    assert [name for name in os.listdir(recovery.folder()) if project_file.is_project(name)] == [
        os.path.basename(second.recovery.path)
    ]


def test_it_runs_with_no_home_to_write_in(open_window, tmp_path):
    (tmp_path / "home").write_text("a file, where the folder should be")
    window = edited(open_window("xor"), "0.25")
    choose(window.menus, "View", "Theme", "Dark")
    assert not window.recovery.offer()
    answer(tmp_path / "a.neurosim")
    choose(window.menus, "File", "Save")
    assert project_file.load(tmp_path / "a.neurosim").training.rate == 0.25


def test_an_unexpected_exception_is_logged_and_offers_to_save(open_window, tmp_path):
    window = edited(open_window("xor"), "0.25")
    said = answer("Save a copy…", tmp_path / "rescued.neurosim")
    try:
        print(1 / 0)
    except ZeroDivisionError:
        crashes.CrashGuard(window).catch(*sys.exc_info())
    settle()
    assert "Something went wrong" in said[0]
    assert project_file.load(tmp_path / "rescued.neurosim").training.rate == 0.25
    assert "ZeroDivisionError" in (tmp_path / "home" / "neurosim.log").read_text(encoding="utf-8")


@pytest.mark.parametrize(("language", "word"), [("en", "worksheet"), ("it", "schede")])
def test_help_opens_in_the_language_of_the_window(open_window, language, word):
    window = open_window(language=language)
    press(window, "F1")
    assert word in window.findChild(HelpDialog).page.toPlainText()


def luminance(name):
    channels = QColor(name).getRgbF()[:3]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("colours", theme.THEMES.values(), ids=theme.THEMES)
def test_text_has_a_contrast_of_four_and_a_half(colours):
    inks = (
        colours.ink,
        colours.faint,
        colours.accent,
        colours.backward,
        colours.negative,
        colours.good,
    )
    grounds = (colours.card, colours.shade, colours.tint, colours.window)
    for pair in [
        *((ink, ground) for ink in inks for ground in grounds),
        (colours.on_accent, colours.accent),
    ]:
        dark, light = sorted(map(luminance, pair))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair

"""The window, with what Windows and the Mac do injected."""

import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QLocale, QPoint, QPointF, QStandardPaths, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QApplication

from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import show, show_count, show_percent, translation
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import StudentWork
from neurosim.ui.files import recovery
from neurosim.ui.shell.help import HelpDialog
from neurosim.ui.shell.menus import Menus
from neurosim.ui.tables.source import CellContent, CellSource, data_cell
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import preferences
from neurosim.ui.widgets.keyboard.focus import tab_stops
from neurosim.ui.widgets.preferences.schema import LessonProgress
from tests.ui.driving import (
    PLAIN,
    answer,
    choose,
    click,
    pane,
    press,
    settle,
    spot,
    wait_until,
)

ROOT = Path(__file__).resolve().parents[3]


def swipe(widget, place, *turns):
    for turn in turns:
        button, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.ScrollUpdate
        event = QWheelEvent(place, place, QPoint(), QPoint(0, turn), button, PLAIN, phase, False)
        QApplication.sendEvent(widget, event)
    settle()


def test_resting_fingers_leave_a_rewound_run_alone(open_window):
    window = open_window("and")
    window.session.edit(lambda project: edits.setting(project, "training", rate=0.012345))
    press(window, "F8", "F8", "F8")
    window.transport.timeline.setFocus()
    press(window, "Home", "Right")
    session, weights = window.session, window.session.snapshot.weights.tolist()
    swipe(pane(window, "network").canvas, spot(window, "weight", 0, 0, 1)[0], 0, 0, 3, -2)
    swipe(window.transport.timeline, QPointF(5, 5), 0)
    assert (session.snapshot.weights.tolist(), session.open_project.run.epochs) == (weights, 3)


def test_small_movements_add_up_to_notches_for_one_weight_at_a_time(open_window):
    window = open_window("and")
    canvas, weights = pane(window, "network").canvas, []
    for source, turns in ((1, [8] * 14), (0, [8]), (1, [50] * 5), (1, [-65] * 2)):
        swipe(canvas, spot(window, "weight", 0, 0, source)[0], *turns)
        weights.append([float(value) for value in window.session.snapshot.weights[:2]])
    assert weights == [[-0.1, 0.2], [-0.1, 0.2], [-0.1, 0.4], [-0.1, 0.3]]


class Cells(CellSource):
    rows, titles, samples = 1, ["1.5", *"bcdefg"], "a" * 7

    def cell(self, row, column):
        numbers = (show(0.125), show(-1.2e-7), show_percent(0.875), show_count(1_234))
        return (
            *map(CellContent, numbers),
            CellContent("1.125"),
            data_cell("3.10", ""),
            data_cell("1,5", ""),
        )[column]

    def editable(self, row, column):
        return "1.125" if column == 4 else None


@pytest.mark.parametrize("language", ["en", "it"])
@pytest.mark.parametrize(
    ("region", "numbers"),
    [
        ("it_IT", "0,125 -1,2e-7 87,5% 1234 1,125"),
        ("en_US", "0.125 -1.2e-7 87.5% 1234 1.125"),
        ("it_CH", "0.125 -1.2e-7 87.5% 1234 1.125"),
    ],
)
def test_copied_numbers_follow_the_pcs_region(open_window, monkeypatch, language, region, numbers):
    monkeypatch.setattr(QLocale, "system", lambda: QLocale(region))
    translation.use(language)
    table = TableWidget()
    table.present(Cells())
    table.copy()
    data, cells = QApplication.clipboard().mimeData(), [*numbers.split(), "3.10", "1,5"]
    assert [line.split("\t") for line in data.text().splitlines()] == [Cells.titles, cells]
    assert "".join(f"<td>{cell}</td>" for cell in cells) in data.html()


def test_weights_copied_in_english_suit_a_spreadsheet_in_italy(open_window, monkeypatch):
    monkeypatch.setattr(QLocale, "system", lambda: QLocale("it_IT"))
    window = open_window("and")
    pane(window, "weights").table.setFocus()
    press(window, "Ctrl+C")
    lines = QApplication.clipboard().text().splitlines()[1:]
    assert [float(line.split("\t")[1].replace(",", ".")) for line in lines] == [-0.1, 0.2, 0.1]
    assert "." not in "".join(lines)


@pytest.fixture
def windows_pc(open_window, tmp_path, monkeypatch):
    """Sits down at a PC: AppData\\Local is that PC's own, and AppData\\Roaming is the student's."""
    monkeypatch.delenv("NEUROSIM_HOME")
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    monkeypatch.setattr(preferences, "sys", type("sys", (), {"platform": "win32"}))

    def sit_at(name):
        monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path / name))
        (tmp_path / name / "neurosim").mkdir(parents=True, exist_ok=True)
        return tmp_path / name / "neurosim"

    return sit_at


def test_a_lesson_goes_on_at_another_pc(open_window, windows_pc):
    windows_pc("pc1")
    window = open_window()
    window.documents.open_lesson("neuron")
    choose(window.menus, "Lessons", "Next page")
    choose(window.menus, "View", "Theme", "Dark")
    windows_pc("pc2")
    window = open_window()
    window.documents.open_lesson("neuron")
    assert (window.session.project.page, window.theme_name) == (1, "dark")


def test_what_each_pc_kept_locally_is_still_found(windows_pc):
    (windows_pc("pc1") / "preferences.json").write_text(
        '{"language": "it", "lessons": {"a": {"page": 1}, "b": {"page": 1}}}'
    )
    assert preferences.remember(
        lessons=preferences.read().lessons | {"b": LessonProgress(2), "c": LessonProgress()}
    )
    (windows_pc("pc2") / "preferences.json").write_text(
        '{"lessons": {"b": {"page": 5}, "c": {"work": {"student": "Ada"}}}}'
    )
    found = preferences.read()
    assert found.language == "it"
    assert found.lessons == {
        "a": LessonProgress(1),
        "b": LessonProgress(2),
        "c": LessonProgress(work=StudentWork(student="Ada")),
    }


def test_answers_that_cannot_be_read_just_now_are_not_written_over(open_window, monkeypatch):
    def held(*arguments):
        raise PermissionError(errno.EACCES, "Permission denied")

    assert preferences.remember(lessons={"a": LessonProgress(3)})
    with monkeypatch.context() as patch:
        patch.setattr(preferences, "open", held, raising=False)
        assert preferences.remember(theme="dark") is False
    assert preferences.read().lessons == {"a": LessonProgress(3)}


def test_failing_to_remember_is_reported(open_window, tmp_path):
    (tmp_path / "home").write_text("a file, where the folder should be")
    assert preferences.remember(theme="dark") is False


def left_behind(folder, name, title, seconds_ago=None):
    """With a time, it has the lock of a window on another PC, last seen that long ago."""
    os.makedirs(folder, exist_ok=True)
    project_file.save(replace(catalogue.EXAMPLES["and"].project(), title=title), Path(folder, name))
    if seconds_ago is not None:
        lock = Path(folder, name + ".lock")
        lock.write_text("4242\nneurosim\nLAB-PC-07\n0123456789abcdef\n\n")
        os.utime(lock, (time.time() - seconds_ago,) * 2)


def test_work_that_crashed_in_the_local_folder_is_offered(open_window, windows_pc):
    local = windows_pc("pc1") / "recovery"
    left_behind(local, "1-a.neurosim", "Mine")
    window = open_window()
    answer("Recover")
    assert window.recovery.offer()
    assert (project_file.load(window.recovery.path).title, os.listdir(local)) == ("Mine", [])


def test_only_a_dead_windows_work_is_taken_from_another_pc(open_window):
    left_behind(recovery.folder(), "1-a.neurosim", "Crashed", 90)
    left_behind(recovery.folder(), "2-b.neurosim", "Alive", 20)
    left_behind(recovery.folder(), ".neurosim-0a.part", "Being written")
    window = open_window()
    said = answer("Recover")
    assert window.recovery.offer()
    assert "Crashed" in said[0]
    assert not open_window().recovery.offer()


def edit(window, rate):
    window.session.edit(lambda project: edits.setting(project, "training", rate=rate))


def test_an_idle_window_keeps_its_lock_and_keeps_it_fresh(open_window):
    window = open_window("xor")
    edit(window, 0.25)
    window.recovery.write()
    window.recovery.wait()
    os.utime(lock := window.recovery.path + ".lock", (0, 0))
    assert not open_window().recovery.offer()
    assert window.recovery.heartbeat.isActive()
    window.recovery.heartbeat.setInterval(10)
    wait_until(lambda: time.time() - os.path.getmtime(lock) < 10, 10)


@pytest.mark.parametrize(
    ("owner", "name", "error", "cause"),
    [
        (os, "fsync", OSError(errno.ENOSPC, ""), "the disk is full."),
        (os, "makedirs", OSError(errno.EHOSTDOWN, ""), "cannot be reached"),
        (os, "fsync", RuntimeError("odd"), "RuntimeError: odd"),
        (OpenProject, "saved", MemoryError(), "not enough memory"),
    ],
)
def test_a_failed_autosave_is_told_once_and_tried_again(
    open_window, monkeypatch, owner, name, error, cause
):
    window, tries = open_window("xor"), []

    def fail(*arguments, **options):
        tries.append(error)
        raise error

    window.recovery.timer.setInterval(10)
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, fail)
        edit(window, 0.25)
        wait_until(window.warning.isVisible, 10)
        edit(window, 0.75)
        window.set_presenting(True)
        settle()
        assert window.warning.isVisible()
        assert window.warning.text().startswith("Autosave has failed")
        assert cause in window.warning.text()
        click(window.warning.parent().findChild(QAbstractButton))
        tries.clear()
        wait_until(lambda: len(tries) > 2, 10)
        assert not window.warning.isVisible()
    wait_until(lambda: os.path.exists(window.recovery.path), 10)
    assert project_file.load(window.recovery.path).training.rate == 0.75


def test_the_warning_goes_when_autosave_works_again(open_window, tmp_path):
    (tmp_path / "home").write_text("a file, where the folder should be")
    window = open_window("xor")
    window.recovery.timer.setInterval(10)
    edit(window, 0.25)
    wait_until(window.warning.isVisible, 10)
    (tmp_path / "home").unlink()
    wait_until(lambda: not window.warning.isVisible(), 10)
    assert project_file.load(window.recovery.path).training.rate == 0.25


@pytest.mark.parametrize(
    ("platform", "forward", "back", "present", "delete"),
    [
        ("darwin", "Ctrl+Alt+Right", "Ctrl+Alt+Left", "Ctrl+Shift+F", "Backspace"),
        ("win32", "Ctrl+Tab", "Ctrl+Shift+Tab", "F11", "Del"),
    ],
)
def test_each_platform_has_its_keys_and_help_lists_them(
    open_window, monkeypatch, platform, forward, back, present, delete
):
    for module in ("widgets.keyboard.shortcuts", "shell.help"):
        monkeypatch.setattr(f"neurosim.ui.{module}.sys", type("sys", (), {"platform": platform}))
    window = open_window("xor")
    press(window, "Ctrl+3")
    card = window.window_layout.focused_card
    first = card.current
    press(window, forward)
    assert card.current != first
    press(window, back, present)
    assert (card.current, window.presenting) == (first, True)
    choose(window.menus, "Help", "Keyboard shortcuts")
    listed = window.findChild(HelpDialog).page.toPlainText()
    for row in (
        f"{forward}\nNext tab",
        f"{present}\nPresentation",
        f"{delete}\nDelete the selected",
    ):
        assert row in listed
    assert ("with ⌘, finely" in listed) == (platform == "darwin")


def test_the_ways_out_are_in_the_window_when_the_menu_bar_is_not(open_window, monkeypatch):
    monkeypatch.setattr(Menus, "isNativeMenuBar", lambda _: True)
    window = open_window("and")
    window.set_theme("dark")
    window.menus.hide()
    window.documents.open_lesson("neuron")
    settle()
    stops = {
        b.text(): b for b in tab_stops(window.centralWidget()) if isinstance(b, QAbstractButton)
    }
    click(stops["Free play"])
    assert not window.session.project.lesson
    click(stops["All lessons"])
    assert window.start_screen.isVisible()


DOUBLE_CLICKS = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QMessageBox
from neurosim.ui.shell import application
from neurosim.ui.shell.window import MainWindow

qt, waiting = application.start(), sys.argv[1:]
qt.sendEvent(qt, QFileOpenEvent(waiting[0]))

def look():
    window = next(w for w in qt.topLevelWidgets() if isinstance(w, MainWindow))
    if isinstance(box := qt.activeModalWidget(), QMessageBox):
        print("asked over", repr(window.documents.path))
        box.reject()
    elif window.documents.path == waiting[0]:
        print(window.session.project.title)
        del waiting[0]
        qt.sendEvent(qt, QFileOpenEvent(waiting[0])) if waiting else window.close()

timer = QTimer(interval=400)
timer.timeout.connect(look)
timer.start()
sys.exit(application.launch(None, "en"))
"""


def test_a_file_from_the_finder_opens_at_the_start_and_later(tmp_path):
    left_behind(tmp_path / "recovery", "1-a.neurosim", "Crashed")
    for title in ("First", "Second"):
        left_behind(tmp_path, f"{title}.neurosim", title)
    done = subprocess.run(
        [sys.executable, "-c", DOUBLE_CLICKS, *sorted(tmp_path.glob("*.neurosim"))],
        cwd=ROOT,
        env=os.environ | {"NEUROSIM_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=60,
        check=True,
    )
    assert done.stdout.splitlines() == ["asked over ''", "First", "Second"]

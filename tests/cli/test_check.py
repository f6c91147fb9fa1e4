import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def check(tmp_path):
    """Runs the command in a process of its own, as it takes over the application."""

    def check(*flags, folder=ROOT, **variables):
        places = {"NEUROSIM_HOME": tmp_path / "home", "NEUROSIM_SETTINGS": tmp_path / "lab.ini"}
        return subprocess.run(
            [sys.executable, "-m", "neurosim", "check", "--language", "en", *flags],
            cwd=folder,
            env=os.environ | places | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )

    return check


def problems(done):
    return [line[9:] for line in done.stdout.splitlines() if line.startswith("PROBLEM")]


def test_a_sound_copy_passes_and_leaves_the_users_folder_alone(check, tmp_path):
    (tmp_path / "lab.ini").write_text("language = it\nlessons = .")
    done = check("--screenshot", tmp_path / "window.png")
    assert (done.returncode, problems(done)) == (0, [])
    assert f"lab.ini · Italiano · {tmp_path})" in done.stdout
    assert "Photos are read (JPEG, PNG, WebP, HEIC)" in done.stdout
    assert done.stdout.endswith("neurosim works on this computer.\n")
    picture = QImage(str(tmp_path / "window.png"))
    assert len({picture.pixel(x, picture.height() // 3) for x in range(picture.width())}) > 20
    assert not (tmp_path / "home").exists()


def test_each_fault_is_named_and_the_rest_is_still_checked(check, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(ROOT / "neurosim", copy / "neurosim")
    shutil.copytree(ROOT / "resources", copy / "resources", ignore=lambda *_: ["neurosim.svg"])
    (copy / "neurosim/ui/about.py").write_text("import lost_library")
    (tmp_path / "lab.ini").write_text("language = klingon\nlessons = nowhere")
    done = check(folder=copy)
    assert done.returncode == 1
    assert problems(done) == [
        "The lab's settings",
        "The program's files are complete",
        "Accents, Greek letters and icons show",
    ]
    for words in ("Line 1: the language", "nowhere”", "lost_library", "OK       A PDF is written"):
        assert words in done.stdout
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_says_so(check):
    done = check(DISPLAY="", WAYLAND_DISPLAY="", QT_QPA_PLATFORM="")
    assert done.returncode == 2
    assert done.stderr == "neurosim: There is no display on which to open the window.\n"

"""Files and commands, with what Windows and the Mac do injected."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from neurosim.cli import main
from neurosim.language import InputError
from neurosim.language.file_errors import cannot_open, cannot_save
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import StudentWork
from neurosim.teaching.homework import assignments
from neurosim.teaching.homework.hand_ins import read_hand_ins
from neurosim.teaching.lessons import course

ROOT = Path(__file__).resolve().parent.parent
APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        " + bytes(4072)
ORIGINAL = project_file.load(course.paths()["perceptron"])


def hand_in(path, student):
    path.parent.mkdir(parents=True, exist_ok=True)
    project_file.save(
        replace(assignments.handout(ORIGINAL), work=StudentWork(student=student)), path
    )


def test_marking_passes_over_litter_and_lists_a_folder_that_it_cannot_read(tmp_path, monkeypatch):
    hand_in(tmp_path / "ada.neurosim", "Ada")
    hand_in(tmp_path / "Bo" / "work.neurosim", "Bo")
    hand_in(tmp_path / "Cy" / "work.neurosim", "Cy")
    for copy in (
        "$RECYCLE.BIN/a.neurosim",
        ".Trashes/a.neurosim",
        ".neurosim-0a.part",
        "a.neurosim~",
    ):
        hand_in(tmp_path / copy, "Ada")
    for folder in ("__MACOSX", "System Volume Information", "empty.neurosim"):
        (tmp_path / folder).mkdir()
    for twin in ("._ada.neurosim", "Bo/._work.neurosim", "__MACOSX/a.neurosim", "~$ada.neurosim"):
        (tmp_path / twin).write_bytes(APPLE_DOUBLE)

    def refusing(listing):
        def refuse(path):
            if os.path.basename(path) in ("System Volume Information", "Cy"):
                raise PermissionError(errno.EACCES, "Access is denied", path)
            return listing(path)

        return refuse

    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", refusing(os.listdir))
        patch.setattr(os, "scandir", refusing(os.scandir))
        rows = read_hand_ins([str(tmp_path)])
    assert [(row.work.student, row.file, row.trouble) for row in rows] == [
        ("Ada", "ada.neurosim", ""),
        ("Bo", "Bo/work.neurosim", ""),
        ("", "Cy", "Cannot open “Cy”: permission is denied."),
    ]


def test_a_macs_twin_of_a_lesson_is_no_lesson(tmp_path, monkeypatch):
    shipped = list(course.paths())
    project_file.save(ORIGINAL, tmp_path / "ours.neurosim")
    (tmp_path / "._ours.neurosim").write_bytes(APPLE_DOUBLE)
    (tmp_path / "lab.ini").write_text("lessons = .")
    monkeypatch.setenv("NEUROSIM_SETTINGS", str(tmp_path / "lab.ini"))
    assert list(course.paths()) == [*shipped, "ours"]


def failure(number, winerror=None):
    error = OSError(number, "the system's own words")
    error.winerror = winerror
    return error


@pytest.mark.parametrize("say", [cannot_open, cannot_save])
@pytest.mark.parametrize(
    ("platform", "name", "error", "cause"),
    [
        ("win32", "a.csv", failure(errno.EACCES), "such as Excel, or permission is denied. Close"),
        ("win32", "a.csv", failure(errno.EACCES, 5), "such as Excel, or permission"),
        ("win32", "a.csv", failure(errno.EACCES, 32), "open in another program. Close it"),
        ("win32", "new.csv", failure(errno.EACCES), ": permission is denied."),
        ("win32", "", failure(errno.EACCES), "it is a folder."),
        ("win32", "", failure(errno.EACCES, 5), ": permission is denied."),
        ("win32", "new.csv", failure(errno.ENOENT), "no such file"),
        ("win32", "a.csv", failure(errno.ENOENT, 53), "cannot be reached"),
        ("win32", "a.csv", failure(errno.EINVAL, 64), "cannot be reached"),
        ("win32", "a.csv", failure(errno.EINVAL), "cannot be reached"),
        ("win32", "a?.csv", failure(errno.EINVAL, 123), "does not allow that name"),
        ("linux", "a.csv", failure(errno.EACCES), ": permission is denied."),
        ("linux", "a.csv", failure(errno.ESTALE), "cannot be reached"),
        ("darwin", "a.csv", failure(errno.EBUSY), "open in another program. Close it"),
    ],
)
def test_a_file_error_names_its_cause(say, platform, name, error, cause, tmp_path, monkeypatch):
    (tmp_path / "a.csv").touch()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        message = str(say(tmp_path / name, error))
    assert cause in message


def test_a_dropped_share_is_not_called_a_missing_file(tmp_path, monkeypatch):
    def stat(path):
        raise failure(errno.ENOENT, 53)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(os, "stat", stat)
        with pytest.raises(InputError, match="network folder cannot be reached"):
            project_file.load(tmp_path / "gone" / "a.neurosim")


@pytest.fixture
def xor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("xor.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert main(["train", "xor.csv", "--epochs", "2", "--save", "xor.neurosim"]) == 0


@pytest.mark.parametrize(
    ("command", "status", "made"),
    [
        ("export xor.neurosim out.csv", 0, "out.csv"),
        ("train xor.csv --epochs 2 --save out.neurosim", 0, "out.neurosim"),
        ("worksheet xor.csv --students 1 --epochs 1 --out .", 0, "key.pdf"),
        ("predict xor.neurosim xor.csv", 0, ""),
        ("steps xor.neurosim", 0, ""),
        ("tune xor.csv --epochs 2 --folds 2 --try rate=0.1,0.2", 0, ""),
        ("data absent.csv", 2, ""),
    ],
)
def test_commands_run_with_no_console(command, status, made, xor, qapp, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        patch.setattr(sys, "stderr", None)
        assert main(command.split()) == status
    assert not made or os.path.getsize(made)


# Writing fails as it does on Windows, until the stream is pointed at the null device.
INVALID_WRITES = """
import errno, io, os, sys
from neurosim.cli import main, data, lessons, steps

class Windows(io.FileIO):
    def write(self, raw):
        if os.path.samestat(os.fstat(self.fileno()), os.stat(os.devnull)):
            return len(raw)
        raise OSError(errno.EINVAL, "Invalid argument")

number = int(sys.argv[1])
stream = io.TextIOWrapper(io.BufferedWriter(Windows(number, "w")), line_buffering=number == 2)
setattr(sys, "stdout" if number == 1 else "stderr", stream)
sys.platform = "win32"
sys.exit(main(sys.argv[2:]))
"""


def failing_to_write(number, command, **streams):
    return subprocess.run(
        [sys.executable, "-c", INVALID_WRITES, str(number), *command.split()],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        check=False,
        **streams,
    )


@pytest.mark.parametrize(
    ("number", "command", "status"),
    [
        (1, "lessons", 0),
        (1, "--help", 0),
        (1, "steps xor.neurosim --epochs 200", 0),
        (2, "data absent.csv", 2),
    ],
)
def test_a_closed_pipe_on_windows_ends_the_command_quietly(number, command, status, xor):
    done = failing_to_write(number, command, capture_output=True)
    assert done.returncode == status
    assert b"Error" not in done.stderr


def test_output_to_a_file_that_fails_is_not_taken_for_a_closed_pipe(tmp_path):
    with open(tmp_path / "out.txt", "w") as out:
        assert failing_to_write(1, "lessons", stdout=out, stderr=out).returncode != 0

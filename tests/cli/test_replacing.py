"""No command destroys a file unless it is forced to."""

import errno
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import neurosim
from neurosim.api import console
from neurosim.language import InputError
from neurosim.project.files import project_file, safe_writing
from tests.projects import TABLES

EXPORTS = [f"out.{suffix}" for suffix in ("csv", "xlsx", "pdf", "html", "tex", "py")]
EXPORTS += [
    "out.pdf --report",
    "out.html --report",
    "out.py --torch",
    "out.py --train",
    "out.ipynb",
    "out.tex --tikz",
]
COMMANDS = [f"export perceptron {out}" for out in EXPORTS]
COMMANDS += [f"train perceptron --save out.{suffix}" for suffix in ("neurosim", "json")]
COMMANDS += ["train houses.csv --epochs 3 --save out.neurosim"]
COMMANDS += ["worksheet perceptron --students 2 --out ."]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TABLES / "houses.csv", tmp_path)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.slow
def test_the_same_command_writes_the_same_bytes_at_any_time(run, folder):
    def run_all():
        for number, command in enumerate(COMMANDS):
            run(*command.replace("out.", f"{number}.").split())

    run_all()
    # A zip's clock ticks every two seconds.
    time.sleep(2.1)
    run_all()
    assert len(contents(folder)) == len(COMMANDS) + 2


@pytest.mark.slow
def test_a_pdf_is_the_same_from_every_process():
    command = [
        sys.executable,
        "-m",
        "neurosim",
        "worksheet",
        "perceptron",
        "--students=1",
        "--out=.",
    ]
    environment = os.environ | {"PYTHONPATH": str(Path(neurosim.__file__).parents[1])}
    for _ in range(6):
        subprocess.run(command, env=environment, check=True, capture_output=True)


@pytest.mark.parametrize("command", COMMANDS)
def test_other_bytes_replace_a_file_only_by_force(run, folder, command):
    run(*command.split())
    before = contents(folder)
    other = (*command.split(), "--rate", "0.2", "--title", "Other")
    assert "--force" in run(*other, status=2)
    assert contents(folder) == before
    run(*other, "--force")
    assert contents(folder) != before


def test_a_users_data_or_document_is_never_taken_for_a_project(run, folder):
    run("train", "houses.csv", "--epochs", 2, "--save", "h.neurosim")
    (folder / "mine.json").write_text('{"my": 1}')
    before = contents(folder)
    for command in (
        "export h.neurosim houses.csv",
        "export houses.csv ./houses.csv --epochs 1",
        "train houses.csv --save houses.csv",
        "train h.neurosim --save mine.json",
    ):
        assert "--force" in run(*command.split(), status=2)
    assert contents(folder) == before


def test_a_project_is_saved_onto_itself_unless_it_has_changed_meanwhile(run, folder, monkeypatch):
    run("train", "houses.csv", "--epochs", 2, "--save", "h.neurosim")
    run("train", "h.neurosim", "--epochs", 4, "--save", folder / "h.neurosim")
    assert project_file.load("h.neurosim").run.step == 4 * 72
    train = console.train

    def while_another_saves(*arguments):
        (folder / "h.neurosim").write_bytes(b"PK theirs")
        return train(*arguments)

    monkeypatch.setattr(console, "train", while_another_saves)
    assert "--force" in run("train", "h.neurosim", "--save", "h.neurosim", status=2)


@pytest.mark.parametrize("name", ["key.pdf", "worksheets.pdf"])
def test_sheets_and_their_key_are_written_together_or_not_at_all(run, folder, name):
    (folder / name).write_text("last year's")
    assert name in run("worksheet", "perceptron", "--students", 2, "--out", ".", status=2)
    assert sorted(contents(folder)) == sorted(["houses.csv", name])


@pytest.mark.parametrize("command", ["train houses.csv --save", "export houses.csv --report"])
def test_a_folder_that_is_not_there_is_found_out_before_the_training(run, monkeypatch, command):
    monkeypatch.setattr(console, "train", lambda *_: pytest.fail("it trained"))
    assert "no such file or folder" in run(*command.split(), "nodir/a.pdf", status=2)


def test_a_file_that_a_scanner_holds_is_replaced_once_it_lets_go(folder, monkeypatch):
    replace, refusals = os.replace, [PermissionError(errno.EACCES, "held")] * 3

    def held(*names):
        if refusals:
            raise refusals.pop()
        replace(*names)

    monkeypatch.setattr(os, "replace", held)
    safe_writing.write_together({"houses.csv": b"new"})
    assert contents(folder) == {"houses.csv": b"new"}


def test_a_share_that_has_dropped_is_an_error_like_any_other(run, monkeypatch):
    def dropped(path, **options):
        raise OSError(errno.ENETUNREACH, "dropped")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "realpath", dropped)
        with pytest.raises(InputError, match="cannot be reached"):
            safe_writing.write_together({"a.csv": b""})
        assert "cannot be reached" in run("export", "houses.csv", "a.csv", status=2)


def test_the_draft_of_a_killed_save_goes_but_not_one_that_is_being_written(folder):
    old, new = (folder / f".neurosim-{digit * 12}.part" for digit in "01")
    for path in (old, new):
        path.write_text("half")
    os.utime(old, (time.time() - 7200,) * 2)
    safe_writing.write_together({"a.csv": b"whole"})
    assert (old.exists(), new.exists()) == (False, True)


def test_a_title_goes_when_it_is_no_longer_true_and_any_can_be_typed(run, folder):
    def title(*flags):
        run("train", "perceptron", "--save", "a.json", "--force", *flags)
        return project_file.load("a.json").title

    assert title() == title("--rate", "0.2") == "The perceptron learns AND"
    assert title("--rule", "adaline") == ""
    assert title("--rule", "adaline", "--title", "3B <b>") == "3B <b>"

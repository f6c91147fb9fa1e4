import os
import runpy
import subprocess
import sys

import pytest

from neurosim.cli import main
from tests.export.cases import AND, BACKPROP
from tests.export.test_files import csv_rows, pdf_text
from tests.projects import PAIRS, document, neuron, write


@pytest.fixture
def command(tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, AND, "and.json")
    write(tmp_path, BACKPROP, "net.json")
    return lambda line: main([*line.split(), "--language", "en"])


def test_the_table_follows_the_flags(command):
    assert command("export and.json out.CSV --epochs 2 --rate 0,5") == 0
    _, *rows = csv_rows("out.CSV")
    assert [row[0] for row in rows] == ["1"] * 4 + ["2"] * 4
    assert rows[0][10] == "-0.5"


def test_a_saved_run_gives_its_table_from_the_start_and_its_weights_now(command):
    command("train and.json --save and.neurosim")
    for line in ("and.json new.csv", "and.neurosim saved.csv", "and.neurosim net.py"):
        assert command(f"export {line}") == 0
    assert csv_rows("saved.csv") == csv_rows("new.csv")
    predict = runpy.run_path("net.py")["predict"]
    assert [predict({"x1": a, "x2": b})["y"] for a, b in PAIRS] == [0, 0, 0, 1]


def test_an_untrained_script_says_so(command, capsys):
    assert command("export and.json net.py") == 0
    assert "starting weights" in capsys.readouterr().err
    assert runpy.run_path("net.py")["W1"].tolist() == [[-0.1], [0.2]]


def test_a_report_trains_first(command):
    assert command("export and.json report.pdf --report") == 0
    assert "100%" in pdf_text("report.pdf")


@pytest.mark.parametrize("out", ["a.csv", "a.xlsx", "a.pdf", "a.tex", "a.html --report"])
def test_a_run_that_diverges_is_written_as_far_as_it_got(command, tmp_path, capsys, out):
    write(tmp_path, document([[1]], [0], neuron("identity", 1, 0), rate=1000), "wild.json")
    assert command(f"export wild.json {out}") == 1
    assert "diverged" in capsys.readouterr().err
    assert os.path.getsize(out.split()[0])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("export and.json out.doc", ".xlsx"),
        ("export and.json out.csv --report", ".pdf, .html"),
        ("export and.json out.pdf --torch", ".py"),
        ("export and.json absent/out.xlsx", "Cannot save"),
        ("export net.json out.pdf --epochs 100000", "--epochs"),
        ("worksheet and.json --out w", "--students"),
        ("worksheet and.json --out w --students many", "--students"),
        ("worksheet and.json --out w --names absent.txt", "absent.txt"),
        ("worksheet and.json --out and.json --students 1", "Cannot save"),
    ],
)
def test_bad_input_gets_one_message(command, capsys, line, cause):
    assert command(line) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message


def test_worksheets_need_no_display_and_carry_the_names(tmp_path):
    (tmp_path / "class.txt").write_bytes("Niccolò Rossi\n\nAnna <b>Età\n".encode("cp1252"))
    hidden = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    flags = ["--names", tmp_path / "class.txt", "--out", tmp_path / "new" / "sheets"]
    subprocess.run(
        [sys.executable, "-m", "neurosim", "worksheet", write(tmp_path, AND), *flags],
        env={name: value for name, value in os.environ.items() if name not in hidden},
        check=True,
    )
    for name in ("worksheets.pdf", "key.pdf"):
        first, second, _ = pdf_text(tmp_path / "new" / "sheets" / name).split("\f")
        assert "Niccolò Rossi" in first
        assert "Anna <b>Età" in second

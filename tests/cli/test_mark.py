import csv
import re
import shutil
import subprocess
import zipfile

import msgspec
import pytest
from msgspec.structs import replace
from python_calamine import CalamineWorkbook

from neurosim.cli import main
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import Markbook, MarkScale
from neurosim.teaching.homework import assignments
from tests.classes import WHY, answered, by_pencil, hand_in, original, start_of, student


@pytest.fixture
def neurosim(capsys):
    def run(command):
        return main(["--language", "en", *command.split()]), *capsys.readouterr()

    return run


@pytest.fixture
def room(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given, (ada, bo, cy) = original(goal=True), map(student, ("Ada Rossi", "=Bo Neri", "Cy Conti"))
    markbook = Markbook((ada, bo, cy), scale=MarkScale(10, 6, 0.25, lowest=2))
    project_file.save(replace(given, marks=markbook), "test.neurosim")
    (folder := tmp_path / "in").mkdir()
    project_file.save(assignments.handout(given, answered(ada, words=WHY)), folder / "ada.neurosim")
    careless = answered(bo, by_pencil(start_of(bo), [0]), words="=1+1")
    (folder / "bo.json").write_bytes(msgspec.json.encode(hand_in(careless, given)))
    (folder / "essay.docx").write_bytes(b"PK")
    return tmp_path


def test_the_register_has_a_row_a_student(neurosim, room):
    assert neurosim("mark test.neurosim in --out marks.csv --language it")[0] == 0
    with open("marks.csv", encoding="utf-8-sig") as file:
        rows = [*csv.reader(file, delimiter=";")]
    # 8 of 20 is two thirds of the way to a pass; 7.83 of 10 is 7.83.
    assert [row[:-1] for row in rows] == [
        ["Studente", "Voto", "1.1 (6)", "2.1 (2)", "2.2 (2)", "3.1 (10)", "Punti (20)"],
        ["Ada Rossi", "4,75", "6", "2", "", "0", "8"],
        ["'=Bo Neri", "7,75", "5,83", "2", "", "–", "7,83"],
        ["Cy Conti", "", "", "", "", "–", ""],
        ["essay.docx", *[""] * 6],
    ]
    assert [row[-1] for row in rows[3:]] == [
        "Non ha consegnato.",
        "Questo file non è una consegna.",
    ]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_workbooks_marks_follow_points_typed_into_it(neurosim, room):
    neurosim("mark test.neurosim in --out marks.xlsx")
    with zipfile.ZipFile("marks.xlsx") as old, zipfile.ZipFile("typed.xlsx", "w") as new:
        for name in old.namelist():
            text = re.sub(r"(</f>)<v>[^<]*</v>", r"\1", old.read(name).decode())
            if name.endswith("sheet1.xml"):
                text = re.sub(r'<c r="(E3|C4)"( s="\d+")/>', r'<c r="\1"\2><v>1.5</v></c>', text)
            new.writestr(name, text)
    profile = f"-env:UserInstallation={(room / 'office').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "ods", "typed.xlsx"], check=True
    )
    for name, marks in (("marks.xlsx", [4.75, 7.75, ""]), ("typed.ods", [4.75, 9.25, 3])):
        book = CalamineWorkbook.from_path(name)
        assert [
            row[1] for row in book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1:4]
        ] == marks
        assert ["=Bo Neri", "2.2", "=1+1"] in book.get_sheet_by_name(
            "Answers", load_merged_cells=False
        ).to_python()


def test_handing_out_and_feedback_are_commands_too(neurosim, room):
    (room / "3B.csv").write_text("Cognome;Nome\nRossi;Ada\nNeri;Bo\n")
    status, out, told = neurosim("handout test.neurosim --names 3B.csv --out . --language it")
    assert (status, "Per la domanda 3.1 serve il simulatore" in told) == (0, True)
    given = sorted(path.name for path in (room / out.strip() / "Per gli studenti").iterdir())
    assert given[:2] == ["Neri Bo - Test.html", "Neri Bo - Test.neurosim"]
    for name in given[1::2]:
        assert project_file.load(room / "Test/Per gli studenti" / name).marks == Markbook()
    assert neurosim("mark test.neurosim in --out in/m.csv --feedback back")[0] == 0
    assert neurosim("mark test.neurosim in --out in/m.csv")[0] == 0
    assert len([*(room / "back").glob("*.pdf")]) == 2


@pytest.mark.parametrize(
    "command", ["steps {}", "export {} out.csv", "train {}", "worksheet {} --students 1 --out ."]
)
def test_no_command_does_the_homework(neurosim, room, command):
    status, out, told = neurosim(command.format("in/ada.neurosim"))
    assert (status, out, "This is homework" in told) == (2, "", True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("mark in/ada.neurosim in --out m.csv", "not a teacher's original"),
        ("mark test.neurosim in --out m.pdf", "must end in"),
        ("mark test.neurosim none --out m.csv", "no such file"),
        ("steps in/bo.json", "saved by a web page"),
    ],
)
def test_a_slip_of_the_command_says_why(neurosim, room, command, cause):
    status, _, told = neurosim(command)
    assert (status, cause in told) == (2, True)

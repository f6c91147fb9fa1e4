"""`neurosim mark` on hand-ins as they really arrive. The files in `homework` have made-up names."""

import csv
import json
import os
import shutil
import unicodedata
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from neurosim.cli import main
from neurosim.data.importing import load, load_text, read_student_names
from neurosim.project.files import project_file
from neurosim.project.schema.lesson import Page, WrittenTask
from neurosim.project.schema.markbook import Markbook, StudentWork
from neurosim.teaching.homework import assignments, class_lists
from neurosim.teaching.lessons import course, digests
from tests.classes import answered, original, student
from tests.export.test_files import pdf_text
from tests.project.test_released_marks import FOLDER as RELEASED

CASES = Path(__file__).parent / "homework"
ADA, BO = student("Ada Rossi"), student("Niccolò Neri")


@pytest.fixture(autouse=True)
def room(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project_file.save(replace(original(), marks=Markbook((ADA, BO), seed=5)), "test.neurosim")
    os.mkdir("in")


def mark(*arguments, status=0):
    """Return each row's name, mark and note."""
    command = ["--language", "en", "mark", *map(str, arguments), "--out", "marks.csv", "--force"]
    assert main(command) == status
    with open("marks.csv", encoding="utf-8-sig") as file:
        return [(row[0], row[1], row[-1]) for row in [*csv.reader(file)][1:]]


def page(work, given=None, **more):
    digest = digests.digest((given or original()).lesson)
    saved = {"student": work.student, "draw": work.draw, "answers": work.answers}
    return json.dumps({"work": saved, **more, "assignment": digest})


def put(path, text, date=None):
    (file := Path("in", path)).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")
    if date:
        os.utime(file, (date, date))


def test_a_page_whose_first_key_is_work_is_marked():
    put("ada.txt", page(answered(ADA)))
    assert mark("test.neurosim", "in")[0] == ("Ada Rossi", "80", "")


def test_the_latest_counts_even_if_it_is_worse_and_the_teacher_can_choose_another():
    put("b.json", page(answered(ADA), saved="2027-03-01T10:30:00+02:00"))
    put("a.json", page(answered(ADA, choice="0"), saved="2027-03-01T10:00:00+01:00"))
    note = "2 hand-ins. The latest counts: a.json, 2027-03-01 10:00."
    assert mark("test.neurosim", "in")[:-1] == [("Ada Rossi", "60", note)]
    (row, _) = mark("test.neurosim", "in", "--choose", "in/b.json")
    assert (row[1], "chosen: b.json" in row[2]) == ("80", True)
    mark("test.neurosim", "in", "--choose", "c.json", status=2)


@pytest.mark.parametrize(
    ("later", "result"),
    [
        ([answered(ADA, choice="0"), answered(ADA)], "80"),
        ([answered(ADA, choice="")], "60"),
        ([ADA], "80"),
    ],
    ids=["back to the first answers", "an answer withdrawn", "saved blank"],
)
def test_later_saves(later, result):
    for minute, work in enumerate([answered(ADA), *later]):
        put(f"{9 - minute}.json", page(work, saved=f"2027-03-01T10:0{minute}:00Z"))
    assert mark("test.neurosim", "in")[0][1] == result


def test_files_with_no_time_in_them_go_by_their_dates_and_then_by_their_numbers():
    for name, choice, date in (("a", "1", 1.8e9), ("b", "0", 1.7e9)):
        project_file.save(
            assignments.handout(original(), answered(ADA, choice=choice)), f"in/{name}.json"
        )
        os.utime(f"in/{name}.json", (date, date))
    put("Version 10/bo.json", page(answered(BO)), 1.8e9)
    put("Version 9/bo.json", page(answered(BO, choice="0")), 1.8e9 + 1)
    rows = mark("test.neurosim", "in")
    assert [(row[1], "going by the files' dates" in row[2]) for row in rows] == [("80", True)] * 2


def test_the_first_sittings_file_is_not_marked_in_the_resit_unless_the_teacher_chooses_it():
    resit = CASES / "resit/original.neurosim", CASES / "resit/in"
    name, result, note = mark(*resit)[0]
    assert (name, result) == ("Rossi Maria", "")
    assert note.endswith("These are not the numbers that Rossi Maria was given this time.")
    assert mark(*resit, "--choose", "Rossi Maria.json")[0][1] == "100"


@pytest.mark.parametrize("draw", [None, 1])
def test_other_numbers_do_not_count_and_do_not_displace_the_students_own(draw):
    put("a.json", page(answered(ADA, choice="0"), saved="2027-03-01T10:00:00Z"))
    put("b.json", page(answered(replace(ADA, draw=draw)), saved="2027-03-02T10:00:00Z"))
    _, result, note = mark("test.neurosim", "in")[0]
    assert (result, note.startswith("“b.json” is not marked.")) == ("60", True)


def test_a_typed_name_and_a_name_that_was_mended_on_the_list_keep_their_numbers():
    first = class_lists.first_draw(original(), 5)
    put("a.json", page(answered(StudentWork("rossi ada", draw=first))))
    put("b.json", page(answered(StudentWork("Cy Konti", draw=first + 3))))
    assert [row[1] for row in mark("test.neurosim", "in")] == ["80", "", "80"]


@pytest.mark.parametrize("way", ["name", "path", "copy", "class test"])
def test_what_students_have_too_gives_no_key_for_their_numbers(way):
    source = {"name": "backpropagation", "path": course.paths()["backpropagation"]}.get(way)
    given = project_file.load(course.paths()["backpropagation"])
    if way == "class test":
        pages = (course.exercises().lesson.pages[2], Page(tasks=(WrittenTask("Why?"),)))
        given = replace(given, lesson=replace(given.lesson, pages=pages))
    project_file.save(given, "copy.neurosim")
    source = source or "copy.neurosim"
    Path("names.txt").write_text("Ada Rossi\n")
    assert main(["handout", source, "--names", "names.txt", "--form", "pages", "--out", "."]) == 0
    (kept,) = Path().glob("*/* - original.neurosim")
    put("ada.json", page(project_file.load(kept).marks.students[0], given))
    for flags in ([], ["--choose", "ada.json"], ["--names", "names.txt"]):
        ((_, result, note),) = mark(source, "in", "--feedback", "back", *flags, status=2)
        assert (result, "Only the original" in note, os.path.exists("back")) == ("", True, False)
    assert mark(kept, "in")[0][1] == "0"


def test_a_lessons_name_still_marks_homework_with_no_draw():
    given = project_file.load(course.paths()["backpropagation"])
    put("ada.json", page(StudentWork("Ada", (("5.1", "2"),)), given))
    assert mark("backpropagation", "in")[0][1] == "10"


def test_handing_out_again_gives_other_numbers_unless_the_seed_is_given():
    for flags in ([], [], ["--seed", "3"], ["--seed", "3"]):
        assert main(["handout", "test.neurosim", "--form", "projects", "--out", "in", *flags]) == 0
    given = sorted(Path("in").glob("*/For the students/*"))
    assert len({project_file.load(path).work.draw for path in given}) == len(given) - 1 == 3


def test_each_feedback_sheet_is_filed_under_its_own_students_name():
    mark(CASES / "namesakes/original.neurosim", CASES / "namesakes/in", "--feedback", "back")
    for name in ("Bianchi Luca", "Bianchi Luca 2"):
        assert pdf_text(f"back/{name} - feedback.pdf").split("\f")[0].count("Bianchi Luca 2") == (
            2 * name.endswith("2")
        )
    assert len(os.listdir("back")) == 2


def test_two_moodle_users_with_one_name_are_two_students():
    for number, choice in ((1, "0"), (2, "1")):
        put(
            f"Cy Conti_{number}_assignsubmission_file/a.json",
            page(answered(student("Cy Conti"), choice=choice)),
        )
    put("c.json", page(answered(student("Cy Conti (2)"))))
    project_file.save(original(), "lesson.neurosim")
    assert [row[1] for row in mark("lesson.neurosim", "in", "--feedback", "back")] == [
        "60",
        "80",
        "80",
    ]
    assert "Cy Conti (2)" in pdf_text("back/Cy Conti (2) - feedback.pdf")
    assert len(os.listdir("back")) == 3


@pytest.mark.parametrize("name", ["named", "anonymous", "groups"])
def test_moodles_zips_have_a_row_for_each_student_and_accuse_nobody(name):
    rows = mark(CASES / "moodle/original.neurosim", CASES / f"moodle/{name}.zip")
    assert [row[2] for row in rows] == ["Marked without 2.1, 4.1, 5.1."] * 6


@pytest.mark.parametrize(
    ("path", "sender"),
    [
        ("Niccolo Neri_3_assignsubmission_file/Ada Rossi - Test.json", "Niccolò Neri"),
        ("Niccolò Neri/Test/Version 1/Ada Rossi - Test.json", "Niccolò Neri"),
        ("Niccolò Neri - Test.json", "Niccolò Neri"),
        ("Gruppo 2-Ada Rossi_3_assignsubmission_file/a.json", ""),
        ("Adelaide Rossi_3_assignsubmission_file/a.json", ""),
    ],
)
def test_a_sender_is_noted_only_if_they_are_another_student(path, sender):
    put(path, page(answered(ADA)))
    assert mark("test.neurosim", "in")[0][2] == (sender and f"The file came from {sender}.")


def test_a_teams_folder_is_read_however_deep_it_lies():
    put("3B/a/Student Work/Submitted files/Ada Rossi/Test/Version 1/a.json", page(answered(ADA)))
    if os.name == "posix":
        os.symlink(Path("in").resolve(), "in/3B/again")
    assert mark("test.neurosim", "in")[:-1] == [("Ada Rossi", "80", "")]


def test_names_in_a_macs_zip_are_mended():
    name = unicodedata.normalize("NFD", "Niccolò Neri/a.json").encode()
    with zipfile.ZipFile("class.zip", "w") as archive:
        archive.writestr("x" * len(name), page(answered(ADA)))
    # A Mac writes UTF-8 and does not set the flag that says so.
    Path("class.zip").write_bytes(Path("class.zip").read_bytes().replace(b"x" * len(name), name))
    assert mark("test.neurosim", "class.zip")[0][2] == "The file came from Niccolò Neri."


def test_recorded_points_stand_until_the_teacher_asks_to_mark_again():
    shutil.copy(RELEASED / "2-marks-exercises.zip", "in")
    before = {row[0]: row for row in mark(RELEASED / "2-marks-exercises.neurosim", "in")}
    after = {row[0]: row for row in mark(RELEASED / "2-marks-exercises.neurosim", "in", "--again")}
    assert (before["Conti Cy"][1], before["Bruno Ivo"][1]) == ("7.75", "9.25")
    assert "The points on record for 1.1" in before["Conti Cy"][2]
    assert "not the numbers" in before["Bruno Ivo"][2]
    assert float(after["Conti Cy"][1]) < 6
    # Her minus signs, each with a space after it, are now read.
    assert [after[name][1] for name in ("Bruno Ivo", "Greco Ugo", "Gallo Dino")] == [
        "",
        "9.25",
        "5.5",
    ]


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("moodle-list.csv", ["Mario Rossi", "Niccolò D'Angelo", "Luca Bianchi"]),
        ("classroom-list.csv", ["Rossi Mario", "D'Angelo Niccolò", "Bianchi Luca"]),
    ],
)
def test_a_platforms_class_list_gives_its_students(file, names):
    assert read_student_names(load(CASES / file)) == names


@pytest.mark.parametrize(
    "text",
    [
        "Cognome,Nome,Indirizzo email,Verifica\nData,,,12 gen\nPunti,,,10\n"
        "Data,Ada,a@b.it,8\nWu,Na,,7\n",
        "Identifier,Full name,Email address,Status\nParticipant 1,Data Ada,a@b.it,No submission\n"
        "Participant 2,Wu Na,w@b.it,No submission\n",
        "Cognome;Nome;Nome utente;Gruppi\nData;Ada;adata;A\nWu;Na;nwu;B\n",
    ],
)
def test_other_lists_of_those_kinds(text):
    assert read_student_names(load_text(text)) == ["Data Ada", "Wu Na"]

"""Homework as 0.2.0 handed it out and marked it. These files are never saved again.

Each class has an original with its marks, and a zip of the hand-ins. `2-marks.json` has the
numbers and the points that the release gave.
"""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from neurosim.project.files import project_file
from neurosim.project.schema.markbook import StudentWork
from neurosim.teaching.homework import assignments, class_lists
from neurosim.teaching.homework.counted_hand_in import with_hand_ins
from neurosim.teaching.homework.hand_ins import read_hand_ins
from neurosim.teaching.homework.marker import Marker
from neurosim.teaching.lessons import course, digests

FOLDER = Path(__file__).parent / "formats"
RELEASED = json.loads((FOLDER / "2-marks.json").read_text("utf-8"))
CLASSES = [*RELEASED["classes"]]


def released(name):
    return project_file.load(FOLDER / f"2-marks-{name}.neurosim")


def hand_ins(name):
    return read_hand_ins([str(FOLDER / f"2-marks-{name}.zip")])


def numbers(original, work):
    questions = assignments.questions_for(original, work)
    return [question.value(blank) for question in questions for blank in question.all_blanks]


def rows(original, book):
    (register,) = Marker(original).registers(book)
    return [
        {
            "name": entry.name,
            "file": entry.hand_in.file.split("/")[-1] if entry.hand_in else "",
            "points": [score.points for score in entry.scores],
            "total": entry.total,
            "mark": entry.mark,
        }
        for entry in register.entries
    ]


@pytest.mark.parametrize("name", RELEASED["lessons"])
def test_a_shipped_lesson_keeps_its_digest_and_a_students_numbers(name):
    if name == "exercises":
        lesson = course.exercises()
    elif name.startswith("earlier/"):
        lesson = project_file.load(course.earlier_path(name.removeprefix("earlier/")))
    else:
        lesson = project_file.load(course.paths()[name])
    pinned = RELEASED["lessons"][name]
    assert digests.digest(lesson.lesson) == pinned["digest"]
    assert class_lists.first_draw(lesson, 7) == pinned["draw"]
    found = numbers(lesson, StudentWork("Rossi Ada", draw=pinned["draw"]))
    assert found == pytest.approx(pinned["numbers"], abs=1e-6)


@pytest.mark.parametrize("name", CLASSES)
def test_each_listed_student_keeps_their_numbers(name):
    original, pinned = released(name), RELEASED["classes"][name]["numbers"]
    assert [work.student for work in original.marks.students] == [*pinned]
    for work in original.marks.students:
        assert numbers(original, work) == pytest.approx(pinned[work.student], abs=1e-6)


@pytest.mark.parametrize("name", CLASSES)
def test_an_original_keeps_its_points_and_marks_even_when_its_files_are_read_again(name):
    original, pinned = released(name), RELEASED["classes"][name]
    assert rows(original, original.marks) == pinned["rows"]
    assert rows(original, with_hand_ins(original.marks, hand_ins(name))) == pinned["rows"]
    (register,) = Marker(original).registers(original.marks)
    assert [question.number for question in register.questions] == pinned["questions"]
    comments = [entry.award.comment for entry in register.entries]
    assert "Finish it next time." in comments


@pytest.mark.parametrize("name", CLASSES)
def test_hand_ins_that_are_marked_only_now_are_checked_against_the_numbers_that_they_showed(name):
    original = released(name)
    markbook = with_hand_ins(replace(original.marks, hand_ins=(), awards=()), hand_ins(name))
    found = {row["file"]: row["points"] for row in rows(original, markbook)}
    right = "Rossi Ada.neurosim", "D'Angelo Niccolò.json"
    with_one_slip = "Neri Bo.json", "Zeno Marini.neurosim"
    for file in (*right, *with_one_slip, "Gallo Dino.json"):
        assert found[file] == RELEASED["classes"][name]["automatic"][file]

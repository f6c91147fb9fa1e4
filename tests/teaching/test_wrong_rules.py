from functools import cache

import pytest

from neurosim.export.homework.feedback import write_feedback
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import Markbook, StudentWork
from neurosim.teaching.homework.counted_hand_in import with_hand_ins
from neurosim.teaching.homework.marker import Marker
from neurosim.teaching.homework.marking import credit, mark_work
from neurosim.teaching.lessons import course
from neurosim.ui.files.printing import typeset
from tests.classes import hand_in
from tests.export.test_files import pdf_text
from tests.pencil_students import (
    EXERCISES,
    Pencil,
    a_filter,
    backpropagation,
    exercise,
    perceptron,
    questions,
)

HABITS = [(method, habit) for method, habits in EXERCISES.items() for habit in habits.split()]


@cache
def a_class(method):
    """Few students' filters have two negative sums, so that exercise takes a larger class."""
    return [*questions(method, 200 if method is a_filter else 30)]


def earned(method, pencil):
    method(pencil)
    return credit(pencil.question, dict(pencil.answers()))


@pytest.mark.parametrize("method", EXERCISES)
def test_the_right_rules_earn_all_of_the_points(method):
    assert {earned(method, Pencil(question)).share for question in a_class(method)} == {1}


@pytest.mark.parametrize(("method", "habit"), HABITS)
def test_a_wrong_rule_used_every_time_earns_at_most_40_per_cent(method, habit):
    shares = []
    for question in a_class(method):
        share = earned(method, pencil := Pencil(question, habit)).share
        method(right := Pencil(question))
        # A rule that spoiled one cell alone looks just like a slip.
        if sum(pencil.written[key] != right.written[key] for key in pencil.used) > 1:
            shares.append(share)
    assert shares
    assert max(shares) <= 0.4


@pytest.mark.parametrize("method", EXERCISES)
@pytest.mark.parametrize("slip", [lambda value: value + 0.3, lambda value: -value])
def test_one_slip_in_any_cell_is_carried_and_costs_that_cell(method, slip):
    for question in a_class(method)[:4]:
        count = len(question.all_blanks)
        for place in range(count):
            share = earned(method, Pencil(question, slip_at=place, slip=slip)).share
            # No loss follows from a negative probability.
            costs = 2 if (method, place) == (backpropagation, 5) else 1
            assert share >= (count - costs) / count


def test_the_other_side_of_the_threshold_matters_once_and_costs_its_cell():
    pencils = [Pencil(question, "above_zero") for question in a_class(perceptron)]
    assert {earned(perceptron, pencil).share for pencil in pencils} == {35 / 36, 1}


def test_too_few_decimals_are_no_wrong_rule():
    for question in a_class(backpropagation)[:10]:
        pencil = Pencil(question)
        write = pencil.write

        def with_short_slopes(kind, place, right, write=write, **_):
            return write(kind, place, round(right, 1) if kind == "slope" else right)

        pencil.write = with_short_slopes
        assert not earned(backpropagation, pencil).has_wrong_rule


def test_a_rule_that_was_also_used_rightly_was_only_a_slip():
    for question in a_class(perceptron)[:10]:
        pencil = Pencil(question, "no_bias")
        write = pencil.write

        def forgetting_twice(kind, place, right, example=0, write=write, **habits):
            return write(kind, place, right, example, **(habits if example in (1, 2) else {}))

        pencil.write = forgetting_twice
        assert earned(perceptron, pencil).share >= 34 / 36


def test_a_slip_on_top_of_a_wrong_rule_does_not_hide_it():
    for question in a_class(backpropagation)[:4]:
        assert earned(backpropagation, Pencil(question, "no_input", slip_at=15)).share <= 0.4


def test_a_slip_is_carried_through_numbers_that_no_question_asks_for():
    """In the lesson on memory, a student holds 3.5 at the last position, where 2.5 is right."""
    keys = "0.0:0.sum.0.1.0", "0.1:0.sum.0.3.0", "1.0:0.delta.0.0.0", "1.1:0.gradient.0.0.0"
    last_delta = 3.5 - 1.5
    numbers = 2, 3.5, last_delta / 8, last_delta / 8 * 2 + last_delta * 1
    work = StudentWork("Ada", tuple(zip(keys, map(str, numbers), strict=True)), draw=0)
    answers = mark_work(project_file.load(course.paths()["memory"]), work)
    assert [answer.share for answer in answers[:4]] == [1, 0, 1, 1]


@pytest.mark.usefixtures("qapp")
def test_the_students_sheet_says_why_the_table_earns_so_little(tmp_path):
    original = exercise(perceptron)
    perceptron(pencil := Pencil(a_class(perceptron)[0], "no_rate"))
    work = StudentWork("Student 0", pencil.answers(), draw=0)
    markbook = with_hand_ins(
        Markbook((StudentWork("Student 0", draw=0),)), [hand_in(work, original)]
    )
    write_feedback(typeset, Marker(original).registers(markbook)[0], str(tmp_path))
    text = " ".join(pdf_text(tmp_path / "Student 0 - feedback.pdf").split())
    assert "(1.6 of 4)" in text
    assert "same wrong rule is used every time, so this table earns 40%" in text

from functools import cache

import pytest

from neurosim.teaching.credit import credit
from tests.pencil_students import (
    EXERCISES,
    Pencil,
    a_filter,
    backpropagation,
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

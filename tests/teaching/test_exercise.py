import math

import pytest
from hypothesis import given

from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.examples import catalogue
from neurosim.project.schema.lesson import TableTask
from neurosim.project.schema.network import Notation
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import AnswerSheet, agrees
from neurosim.teaching.homework.marking import credit
from neurosim.teaching.lessons.questions import Question
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.step_table import StepTable
from tests.projects import convolutions, document, graphs, networks, neuron, run_of, sequences


def table_of(key):
    return StepTable(OpenProject.of(catalogue.EXAMPLES[key].project()).run, Notation())


def judged(key, example, quantity, text):
    blank = Blank(example, quantity)
    return AnswerSheet(table_of(key), {str(blank): text}).judge(blank)


@pytest.mark.parametrize(
    ("text", "value", "right"),
    [
        ("0,1", 0.1, True),
        ("1/10", 0.1, True),
        ("0.10", 0.1, True),
        ("0.11", 0.1, False),
        ("0.62", 0.62246, True),
        ("0,6224", 0.62246, True),
        ("0.6", 0.62246, False),
        ("0.6227", 0.62246, False),
        ("0.33", 1 / 3, True),
        ("0", 0.004, False),
        ("0.00", 0.004, False),
        ("0.101", 0.1, False),
        ("12.3", 12.34, True),
        ("0.05", 0.0512, True),
        ("0.001", 4e-7, False),
        ("−0,063", -0.06338, True),
        ("1,2e−5", 1.234e-5, True),
        ("1e-5", 1.04e-5, True),
        ("1.4e-5", 1.234e-5, False),
        ("1.2e-4", 1.234e-5, False),
        ("0.5", 0.50002, True),
        ("1", 0.99998, True),
        ("1", 0.9998, False),
        ("12", 12.34, False),
    ],
)
def test_commas_fractions_and_honest_rounding_are_accepted(text, value, right):
    assert agrees(text, value) == right


@pytest.mark.parametrize(
    ("example", "quantity", "text", "hint"),
    [
        (0, Quantity("miss"), "1", "sign"),
        (0, Quantity("sum"), "0", "bias"),
        (1, Quantity("change", source=1), "-1", "learning rate"),
        (1, Quantity("new", source=1), "0.3", "sign"),
        (3, Quantity("sum"), "0.2", "only from the next example"),
        (1, Quantity("sum"), "0.3", "as the last example left them"),
        (4, Quantity("output"), "1", "≥ or >"),
        (2, Quantity("sum"), "7", "Not yet"),
    ],
)
def test_the_usual_slips_get_their_hint_and_not_the_answer(example, quantity, text, hint):
    verdict = judged("and", example, quantity, text)
    assert not verdict.right
    assert hint in verdict.hint
    assert not any(letter.isdigit() for letter in verdict.hint)


def test_a_hidden_delta_from_the_new_weight_is_recognised():
    h1, h2 = (1 / (1 + math.exp(-z)) for z in (-0.2, 0.4))
    out = 1 / (1 + math.exp(-(0.6 * h1 - 0.4 * h2 + 0.1)))
    for weight, right in ((0.6, True), (0.6 - 0.5 * out * h1, False)):
        verdict = judged("by_hand", 0, Quantity("delta"), f"{out * weight * h1 * (1 - h1):.4f}")
        assert (verdict.right, "next example" in verdict.hint) == (right, not right)


def marked(rows, table=None):
    table = table or table_of("and")
    question = Question("0.0", TableTask(examples=len(rows)), lambda: (table, 0))
    texts = " ".join(rows).split()
    answers = dict(zip(map(question.blank_key, question.all_blanks), texts, strict=True))
    return credit(question, answers).share


def test_one_slip_carried_through_correctly_costs_one_cell():
    assert marked(["0.1 1 -1 0 0 -0.1 -0.1 0.2 0", "0.2 1 -1 0 -0.1 -0.1 -0.1 0.1 -0.1"]) == 1
    # The bias is left out of the first sum, and all the rest follows from that.
    assert marked(["0 0 0 0 0 0 -0.1 0.2 0.1", "0.3 1 -1 0 -0.1 -0.1 -0.1 0.1 0"]) == 17 / 18
    # The first error has the wrong sign.
    assert marked(["0.1 1 1 0 0 0.1 -0.1 0.2 0.2", "0.4 1 -1 0 -0.1 -0.1 -0.1 0.1 0.1"]) == 17 / 18
    assert marked(["7 7 7 7 7 7 7 7 7"]) == 0
    assert marked(["0 0 0 0 0 0 0 0 0"] * 4) == 0


def test_a_slip_is_carried_through_an_update_by_the_target():
    conventions = {"perceptron_update": "target"}
    doc = document([[1], [-1]], [1, -1], neuron("sign", 0.3, -0.1), conventions, rule="perceptron")
    table = StepTable(run_of(doc), Notation())
    assert marked(["0.2 1 0 0 0 0.3 -0.1"], table) == 1
    # The sum has the wrong sign, so the student corrects a mistake that is not there.
    assert marked(["-0.2 -1 2 0.1 0.1 0.4 0"], table) == 6 / 7


def test_a_log_loss_is_not_told_to_be_halved():
    table = StepTable(run_of(document([[1]], [1], neuron("sigmoid", 0, 0))), Notation())
    blank = Blank(0, Quantity("loss"))
    assert "halved" not in AnswerSheet(table, {str(blank): "1.3863"}).judge(blank).hint


@given(
    networks(dropout=True)
    | graphs(dropout=True)
    | convolutions(dropout=True)
    | sequences(dropout=True)
)
def test_the_numbers_as_the_table_shows_them_are_right_and_others_are_not(doc):
    table = StepTable(run_of(doc), Notation())
    if len(table.units) <= 12:
        question = Question("0.0", TableTask(examples=2), lambda: (table, 0))
        values = {
            b: float(table.trace_view(b.example).value(b.quantity)) for b in question.all_blanks
        }
        for write in ("{:.4f}".format, table.formatter.show):
            sheet = AnswerSheet(table, {str(b): write(value) for b, value in values.items()})
            assert all(map(sheet.is_right, values))
        for blank, value in values.items():
            assert not AnswerSheet(table, {str(blank): f"{value + 0.03:.4f}"}).judge(blank).right

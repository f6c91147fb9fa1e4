import html
import math
import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurosim.lab.runs.trace import trace_of
from neurosim.language import translation
from neurosim.project.schema.network import Notation
from neurosim.teaching.explain import explain
from neurosim.teaching.explain.general import general_formula, has_fixed_formula
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from tests.projects import (
    GATES,
    PAIRS,
    convolutions,
    document,
    graphs,
    networks,
    neuron,
    run_of,
    sequences,
)

notations = st.builds(
    Notation,
    st.sampled_from(["handout", "poole"]),
    st.booleans(),
    st.sampled_from(["slope", "error"]),
    st.integers(2, 6),
)


@st.composite
def step_rules(draw):
    activation, false = draw(st.sampled_from([("step", 0), ("sign", -1)]))
    conventions = {"step_at_zero": draw(st.sampled_from([0, 1])), "half": draw(st.booleans())}
    if false:
        conventions["dead_zone"] = draw(st.sampled_from([None, 0, 0.2]))
        conventions["perceptron_update"] = draw(st.sampled_from(["error", "target"]))
    start = [draw(st.integers(-5, 5)) / 10 for _ in range(3)]
    targets = [y or false for y in draw(st.sampled_from(list(GATES.values())))]
    rule, batch = draw(st.sampled_from(["perceptron", "adaline"])), draw(st.sampled_from([1, 1, 3]))
    return document(PAIRS, targets, neuron(activation, *start), conventions, rule=rule, batch=batch)


def every_quantity(working):
    shape = working.formatter.architecture
    for example in range(working.trace.size):
        yield Quantity("loss", example=example)
        yield from (Quantity("input", unit=k, example=example) for k in range(shape.sizes[0]))
        for layer in range(shape.depth):
            kinds = ["sum", "output", "passed", "error", "slope", "delta"]
            kinds += ["target", "miss"] if layer == shape.depth - 1 else []
            units = range(shape.sizes[layer + 1])
            yield from (Quantity(k, layer, u, 0, example) for k, u in product(kinds, units))
            inner = product(units, range(len(shape.inner)))
            yield from (Quantity("inner", layer, u, k, example) for u, k in inner)
    for index, kind in product(range(shape.parameter_count), WEIGHT_KINDS):
        layer, source, unit = shape.place(index)
        yield Quantity(kind, layer, unit, source, working.trace.size - 1)


def expected(working, q):
    """By working the formula out; or, for what is given, from the engine's own arrays."""
    if formula := explain(working, q).formula:
        return formula.evaluate(working.value)
    if q.kind == "input":
        return working.trace.layers[0].input[q.unit, q.example]
    return working.trace.target[q.unit, q.example] if q.kind == "target" else None


def check_result(text, value, notation):
    """As a pupil would: read the number back, and see that it is the value, rounded."""
    shown = float(text.replace("−", "-"))
    if value is not None:
        assert abs(shown - value) <= max(
            0.5001 * 10**-notation.digits, 1e-3 * (abs(value) > 1e8) * abs(value)
        )
        assert shown * value >= 0 or abs(value) < 1e-12


def check_every_formula(working):
    worked = 0
    for q in filter(working.has, every_quantity(working)):
        explanation = explain(working, q)
        assert explanation.sentence
        check_result(
            explanation.as_html(working).result, expected(working, q), working.formatter.notation
        )
        if explanation.formula:
            assert all(map(working.has, explanation.formula.operands()))
            result = explanation.formula.evaluate(working.value)
            assert math.isclose(result, working.value(q), rel_tol=1e-9, abs_tol=1e-12), (q, result)
            worked += 1
        if general := general_formula(working, q):
            assert math.isclose(
                general.evaluate(working.value), working.value(q), rel_tol=1e-9, abs_tol=1e-11
            ), q
    assert worked


@pytest.mark.slow
@settings(max_examples=200)
@given(
    networks(dropout=True)
    | graphs(dropout=True)
    | convolutions(dropout=True)
    | sequences(dropout=True)
    | step_rules(),
    notations,
    st.integers(0, 7),
)
def test_each_formula_gives_the_engines_value(doc, notation, update):
    run = run_of(doc)
    check_every_formula(TraceView(NotationFormatter(run.compiled, notation), trace_of(run, update)))


@given(
    networks(dropout=True)
    | graphs(dropout=True)
    | convolutions(dropout=True)
    | sequences(dropout=True)
    | step_rules(),
    notations,
)
def test_a_steady_formula_is_the_same_in_another_epoch(doc, notation):
    run = run_of(doc)
    formatter = NotationFormatter(run.compiled, notation)
    first, later = (
        TraceView(formatter, trace_of(run, epoch * run.compiled.updates_per_epoch))
        for epoch in (0, 3)
    )
    for q in filter(first.has, every_quantity(first)):
        if has_fixed_formula(first, q):
            assert general_formula(first, q) == general_formula(later, q)


@pytest.mark.parametrize("activation", ["sigmoid", "softmax"])
@pytest.mark.parametrize("weights", [[-900, 800], [-9, 8], [9, -8]])
def test_formulas_hold_where_the_outputs_are_saturated(activation, weights):
    layers = [{"activation": activation, "weights": [weights], "biases": [0, 0]}]
    run = run_of(document([[1]], [[1, 0]], layers))
    check_every_formula(TraceView(NotationFormatter(run.compiled, Notation()), trace_of(run, 0)))


def test_formulas_hold_for_scaled_data_with_mixed_targets():
    inputs = [[1, "a"], [None, "b"], [7, "c"], [4, "a"]]
    targets = [[10, "yes", "p"], [30, "no", "q"], [25, "no", "r"], [5, "yes", "p"]]
    layers = [{"activation": "tanh", "units": 3}, {"activation": "auto"}]
    run = run_of(document(inputs, targets, layers, data={"scale": True}, batch=4))
    check_every_formula(TraceView(NotationFormatter(run.compiled, Notation()), trace_of(run, 1)))


def as_text(working, q, unfold=False):
    markup = " ".join(explain(working, q).as_html(working, unfold)).replace("<sup>", "^")
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def test_the_handouts_update_reads_as_in_the_handout():
    translation.use("it")
    doc = document(
        PAIRS, GATES["and"], neuron("step", -0.1, 0.2, 0.1), {"step_at_zero": 0}, rule="perceptron"
    )
    run = run_of(doc)
    trace_view = TraceView(NotationFormatter(run.compiled, Notation()), trace_of(run, 5))
    assert (
        as_text(trace_view, Quantity("change", source=1))
        == "Δv₂ = m · (y′ − y) · x₂ 0,1 · (0 − 1) · 1 = −0,1"
    )
    assert as_text(trace_view, Quantity("new", source=1)) == "v₂ ← v₂ + Δv₂ 0,2 + (−0,1) = 0,1"


def test_a_long_sum_folds_and_unfolds():
    run = run_of(document([list(range(1, 10))], [2], neuron("identity", *[1] * 10)))
    trace_view = TraceView(NotationFormatter(run.compiled, Notation()), trace_of(run, 0))
    assert "1 · 3 + … 6 more terms … + 1 = 46" in as_text(trace_view, Quantity("sum"))
    assert "1 · 8 + 1 · 9 + 1 = 46" in as_text(trace_view, Quantity("sum"), unfold=True)


def test_a_result_that_the_rounded_operands_miss_is_marked_as_approximate():
    run = run_of(document([[3]], [2], neuron("identity", 1 / 3, 0)))
    trace_view = TraceView(NotationFormatter(run.compiled, Notation()), trace_of(run, 0))
    assert as_text(trace_view, Quantity("sum")).endswith("0.3333 · 3 + 0 ≈ 1")


def test_an_input_that_is_itself_a_sum_gets_brackets():
    doc = document([[1, 2]], [2], neuron("identity", 1, 1, 3, 0), data={"features": ["x1 + x2"]})
    run = run_of(doc)
    trace_view = TraceView(NotationFormatter(run.compiled, Notation()), trace_of(run, 0))
    assert "w₂ · x₂ + w₃ · (x1 + x2) + b" in as_text(trace_view, Quantity("sum"))

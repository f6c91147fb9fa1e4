"""Explanations of the forward pass: inputs, sums and outputs."""

import math
from html import escape

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.language import show, tr
from neurosim.teaching.explain.explanation import Explanation
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.notation.activations import WRITINGS
from neurosim.teaching.notation.formulas import Term, apply, number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

# Past this, e^sum is too large to write, and softmax takes the largest sum from all.
LARGE_SUM = 20


def input_value(trace_view: TraceView, q: Quantity) -> Explanation:
    trace, encoder = trace_view.trace, trace_view.formatter.compiled.encoder
    if encoder.tokens:
        token = trace_view.formatter.token_name(int(trace_view.value(q)))
        return Explanation(
            q,
            tr(
                "The token here is “{token}”. This is its place in the vocabulary, from 0.",
                token=token,
            ),
        )
    if trace.input_keep is not None:
        if not trace.input_keep[q.unit, q.example]:
            return Explanation(q, tr("Dropout has dropped this input for this example."))
        sentence = tr(
            "Dropout kept this input, and multiplied it by {factor} to make up for those dropped.",
            factor=trace_view.formatter.show(trace.input_keep[q.unit, q.example]),
        )
        return Explanation(q, sentence)
    if trace.update and trace_view.formatter.compiled.augment:
        return Explanation(q, tr("This is the example's value after augmentation has altered it."))
    if q.unit >= encoder.first_word:
        return Explanation(
            q, tr("This input counts how often “{word}” occurs.", word=encoder.names[q.unit])
        )
    if q.unit >= len(encoder.columns):
        sentence = tr("This input is a formula over the example's columns.")
    elif not math.isnan(encoder.codes[q.unit]):
        return Explanation(q, tr("This input is 1 if the example is of that category, else 0."))
    elif math.isnan(trace.cells[q.example, encoder.columns[q.unit]]):
        sentence = tr("The value is missing, so the mean of the training rows stands in for it.")
    else:
        sentence = tr("The inputs are the example's own values.")
    if (raw := trace_view.unscaled(q)) is None:
        return Explanation(q, sentence)
    sentence = tr("The network sees each value scaled, by the training rows' mean and spread.")
    return Explanation(q, sentence, _scaled(raw, encoder.mean[q.unit], encoder.spread[q.unit]))


def target(trace_view: TraceView, q: Quantity) -> Explanation:
    compiled = trace_view.formatter.compiled
    aim = compiled.target_of(q.unit)
    if (own := trace_view.unscaled(q)) is None:
        return Explanation(q, tr("The target is the output that this example should give."))
    sentence = tr("The network sees each value scaled, by the training rows' mean and spread.")
    return Explanation(q, sentence, _scaled(own, aim.mean, aim.spread))


def _scaled(raw: float, mean: float, spread: float) -> Term:
    value = number(raw, escape(tr("value")))
    return (value - number(mean, escape(tr("mean")))) / number(spread, escape(tr("spread")))


def weight(trace_view: TraceView, q: Quantity) -> Explanation:
    trace = trace_view.trace
    if trace_view.formatter.architecture.index(q.layer, q.source, q.unit) in trace.cut:
        return Explanation(q, tr("This connection is cut, so it counts as 0."))
    if trace.update and trace.update.number > 1:
        return Explanation(q, tr("This is the value that it had when this example came in."))
    if trace.update:
        return Explanation(q, tr("This is its starting value."))
    return Explanation(q, tr("This is its value now. Type, scroll or drag to change it."))


def unit_sum(trace_view: TraceView, q: Quantity) -> Explanation:
    return Explanation(q, *explainer_of(trace_view, q.layer).explain_sum(trace_view, q))


def inner(trace_view: TraceView, q: Quantity) -> Explanation:
    return Explanation(q, *explainer_of(trace_view, q.layer).explain_inner(trace_view, q))


def output(trace_view: TraceView, q: Quantity) -> Explanation:
    activation, z = trace_view.activation(q), operand(q.like("sum"))
    if ACTIVATIONS[activation].jump:
        return Explanation(q, *_jump(trace_view, q, z))
    if not trace_view.formatter.architecture.specs[q.layer].has_activation:
        return Explanation(q, tr("This layer has no activation: its sum goes on as it is."), z)
    writing = WRITINGS[activation]
    formula = (
        writing.output(z).case(trace_view.value) if writing.output else _softmax(trace_view, q)
    )
    return Explanation(q, tr(writing.sentence), formula)


def _jump(trace_view: TraceView, q: Quantity, z: Term) -> tuple[str, Term]:
    architecture, value = trace_view.formatter.architecture, trace_view.value(q)
    no, yes = ACTIVATIONS[trace_view.activation(q)].levels
    zone = dead_zone(trace_view.activation(q), architecture.conventions)
    if zone is not None:
        sentence = tr("The output is +1 above the dead zone, −1 below it, and 0 inside it.")
        tests = {
            1: apply("above", z, zone),
            0: apply("at_most", apply("abs", z), zone),
            -1: apply("below", z, -zone),
        }
        return sentence, apply("because", value, tests[int(value)])
    edge = trace_view.threshold(q)
    fires, rests = (
        ("at_least", "below") if architecture.conventions.step_at_zero else ("above", "at_most")
    )
    sentence = tr(
        "The output is {yes} if the sum is {test}, and {no} if it is not.",
        yes=show(yes),
        no=show(no),
        test=f"{'≥' if architecture.conventions.step_at_zero else '>'} {show(edge)}",
    )
    return sentence, apply("because", value, apply(fires if value == yes else rests, z, edge))


def exponentials(trace_view: TraceView, q: Quantity) -> tuple[list[Term], list[Term]]:
    """For the units of a softmax: their sums, less the largest if need be, and e to each."""
    sums = trace_view.peers(q.like("sum"))
    largest = max(sums, key=trace_view.value)
    powers = [operand(z) for z in sums]
    if abs(trace_view.value(largest)) > LARGE_SUM:
        powers = [z - operand(largest) for z in powers]
    return powers, [apply("exp", z) for z in powers]


def _softmax(trace_view: TraceView, q: Quantity) -> Term:
    _, raised = exponentials(trace_view, q)
    return raised[trace_view.peers(q).index(q)] / total(raised)


def keep_factor(trace_view: TraceView, q: Quantity, value: Term) -> Term:
    """A value as dropout leaves it."""
    keep = trace_view.trace.layers[q.layer].keep
    if keep is None:
        return value
    share = trace_view.formatter.compiled.project.network.layers[q.layer].dropout
    return value / (1 - number(share, "p")) if keep[q.unit, q.example] else value * 0


def passed(trace_view: TraceView, q: Quantity) -> Explanation:
    keep = trace_view.trace.layers[q.layer].keep
    if keep is not None and keep[q.unit, q.example]:
        sentence = tr("Dropout kept this unit, and enlarges it to make up for the share p dropped.")
    else:
        sentence = tr("Dropout has dropped this unit for this example, so it passes on 0.")
    return Explanation(q, sentence, keep_factor(trace_view, q, operand(q.like("output"))))

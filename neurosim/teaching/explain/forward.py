"""Explanations of the forward pass: inputs, targets, weights, sums, outputs and dropout.

`explain` calls the function for a quantity's kind, with the batch's numbers and the quantity `q`.
"""

import math
from html import escape

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.language import show, tr
from neurosim.teaching.explain.explanation import Explanation
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.notation.activations import ACTIVATION_NOTATIONS
from neurosim.teaching.notation.conventions import threshold_test
from neurosim.teaching.notation.formulas import Term, apply, number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

# Past this, e^sum is too large to write, and softmax subtracts the largest sum from each.
_LARGE_SUM = 20


def input_value(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain an input by the last thing that was done to it, such as dropout or scaling."""
    trace = trace_view.trace
    encoder = trace_view.compiled.encoder
    token = encoder.token_of(trace_view.value(q))
    if token is not None:
        return Explanation(
            q,
            tr(
                "The token here is “{token}”. This is its place in the vocabulary, from 0.",
                token=token,
            ),
        )
    if trace.input_dropout_factors is not None:
        if not trace.input_dropout_factors[q.unit, q.example]:
            return Explanation(q, tr("Dropout has dropped this input for this example."))
        sentence = tr(
            "Dropout kept this input, and multiplied it by {factor} to make up for those dropped.",
            factor=trace_view.formatter.show(trace.input_dropout_factors[q.unit, q.example]),
        )
        return Explanation(q, sentence)
    if trace.has_update and trace_view.compiled.augment:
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
    unscaled = trace_view.unscaled(q)
    if unscaled is None:
        return Explanation(q, sentence)
    return _scaling(q, unscaled, encoder.mean[q.unit], encoder.spread[q.unit])


def target(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain an output unit's target, with its scaling if it has any."""
    unscaled = trace_view.unscaled(q)
    if unscaled is None:
        return Explanation(q, tr("The target is the output that this example should give."))
    scale = trace_view.compiled.target_of(q.unit)
    return _scaling(q, unscaled, scale.mean, scale.spread)


def _scaling(q: Quantity, unscaled: float, mean: float, spread: float) -> Explanation:
    sentence = tr("The network sees each value scaled, by the training rows' mean and spread.")
    centred = number(unscaled, escape(tr("value"))) - number(mean, escape(tr("mean")))
    return Explanation(q, sentence, centred / number(spread, escape(tr("spread"))))


def weight(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain a weight's value before the update. It is given, and so has no formula."""
    trace = trace_view.trace
    if trace_view.parameter_index(q) in trace.cut:
        return Explanation(q, tr("This connection is cut, so it counts as 0."))
    if trace.update and trace.update.number > 1:
        return Explanation(q, tr("This is the value that it had when this example came in."))
    if trace.has_update:
        return Explanation(q, tr("This is its starting value."))
    return Explanation(q, tr("This is its value now. Type, scroll or drag to change it."))


def unit_sum(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain a unit's sum, as its kind of layer computes it."""
    return Explanation(q, *explainer_of(trace_view, q.layer).explain_sum(trace_view, q))


def inner(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain an intermediate value of a layer, such as a gate or a query."""
    return Explanation(q, *explainer_of(trace_view, q.layer).explain_inner(trace_view, q))


def output(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain a unit's output as its activation applied to its sum."""
    activation = trace_view.activation(q)
    z = operand(q.with_kind("sum"))
    if ACTIVATIONS[activation].is_step:
        return _jump_output(trace_view, q, z)
    if not trace_view.spec(q.layer).has_activation:
        return Explanation(q, tr("This layer has no activation: its sum goes on as it is."), z)
    notation = ACTIVATION_NOTATIONS[activation]
    if notation.output:
        formula = notation.output(z).taken_branch(trace_view.value)
    else:
        _, powers = softmax_terms(trace_view, q)
        formula = powers[trace_view.peers(q).index(q)] / total(powers)
    return Explanation(q, tr(notation.sentence), formula)


def _jump_output(trace_view: TraceView, q: Quantity, z: Term) -> Explanation:
    """Explain the output of a step or a sign by the condition that its sum z meets."""
    conventions = trace_view.architecture.conventions
    activation = trace_view.activation(q)
    value = trace_view.value(q)
    zone = dead_zone(activation, conventions)
    if zone is not None:
        sentence = tr("The output is +1 above the dead zone, −1 below it, and 0 inside it.")
        conditions = {
            1: apply("above", z, zone),
            0: apply("at_most", apply("abs", z), zone),
            -1: apply("below", z, -zone),
        }
        return Explanation(q, sentence, apply("because", value, conditions[int(value)]))
    _, high = ACTIVATIONS[activation].no_yes_values
    if value == high:
        comparison = "at_least" if conventions.step_at_zero else "above"
    else:
        comparison = "below" if conventions.step_at_zero else "at_most"
    condition = apply(comparison, z, trace_view.threshold(q))
    return Explanation(q, jump_sentence(trace_view, q), apply("because", value, condition))


def jump_sentence(trace_view: TraceView, q: Quantity) -> str:
    """Return the sentence that says where a unit's step or sign jumps, if it has no dead zone."""
    low, high = ACTIVATIONS[trace_view.activation(q)].no_yes_values
    return tr(
        "The output is {yes} if the sum is {test}, and {no} if it is not.",
        yes=show(high),
        no=show(low),
        test=threshold_test(trace_view.architecture.conventions, trace_view.threshold(q)),
    )


def softmax_terms(trace_view: TraceView, q: Quantity) -> tuple[list[Term], list[Term]]:
    """Return the exponent of each unit of a softmax, and e to each of those exponents.

    An exponent is the unit's sum, less the largest sum if that is too large to write.
    """
    sums = trace_view.peers(q.with_kind("sum"))
    largest = max(sums, key=trace_view.value)
    exponents = [operand(z) for z in sums]
    if abs(trace_view.value(largest)) > _LARGE_SUM:
        exponents = [z - operand(largest) for z in exponents]
    return exponents, [apply("exp", exponent) for exponent in exponents]


def after_dropout(trace_view: TraceView, q: Quantity, value: Term) -> Term:
    """Return a unit's output or error as dropout leaves it: enlarged, zeroed, or as it is."""
    if not trace_view.has_dropout(q.layer):
        return value
    if not trace_view.dropout_factor(q.layer, q.unit, q.example):
        return value * 0
    probability = trace_view.compiled.project.network.layers[q.layer].dropout
    return value / (1 - number(probability, "p"))


def passed(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain the value that a unit passes on after dropout."""
    if trace_view.has_dropout(q.layer) and trace_view.dropout_factor(q.layer, q.unit, q.example):
        sentence = tr("Dropout kept this unit, and enlarges it to make up for the share p dropped.")
    else:
        sentence = tr("Dropout has dropped this unit for this example, so it passes on 0.")
    return Explanation(q, sentence, after_dropout(trace_view, q, operand(q.with_kind("output"))))

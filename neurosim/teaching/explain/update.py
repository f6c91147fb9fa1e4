"""Explanations of the update: gradients, what the optimizer remembers, and the new weights."""

from collections.abc import Callable

from neurosim.engine.optimizers import ADAM_FIRST, ADAM_SECOND, epsilon_of
from neurosim.language import show, tr
from neurosim.teaching.explain.backward import miss_term
from neurosim.teaching.explain.explanation import Explanation
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.layers.explainer import WeightUse
from neurosim.teaching.notation.formulas import Term, apply, number, operand, product, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


def updates_by_target(trace_view: TraceView) -> bool:
    """Return whether the rule is the perceptron's Δw = rate · target · x, used after a mistake."""
    conventions = trace_view.architecture.conventions
    is_perceptron = trace_view.trace.training.rule == "perceptron"
    return is_perceptron and conventions.perceptron_update == "target"


def _input_factors(trace_view: TraceView, weight: Quantity, use: WeightUse) -> list[Term]:
    """Return the value that a weight multiplied: none for a bias, or −1 for a threshold."""
    if use.value:
        return [operand(use.value)]
    return [number(-1)] if trace_view.formatter.sign(weight.with_kind("weight")) < 0 else []


def _delta_factor(trace_view: TraceView, q: Quantity) -> Term:
    """Return the factor of an example's gradient that belongs to the unit: ∂loss/∂sum."""
    unit = q._replace(source=0)
    if updates_by_target(trace_view):
        return (
            -operand(unit.with_kind("target"))
            if trace_view.value(unit.with_kind("miss"))
            else number(0)
        )
    delta = operand(q if q.kind == "inner" else unit.with_kind("delta"))
    return delta if trace_view.formatter.delta_sign > 0 else -delta


def _penalties(trace_view: TraceView, q: Quantity) -> list[Term]:
    """Return the terms that the L1 and L2 penalties add to a gradient. A bias has none."""
    if trace_view.formatter.is_bias(q.layer, q.source):
        return []
    training = trace_view.trace.training
    weight = operand(q.with_kind("weight"))
    terms = []
    if training.l1:
        terms.append(number(training.l1, "λ₁") * apply("sign", weight))
    if training.l2:
        terms.append(number(training.l2, "λ₂") * weight)
    return terms


def gradient(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain a gradient: δ times the input at each use of the weight, clipped and penalised."""
    size = trace_view.trace.size
    explainer = explainer_of(trace_view, q.layer)
    terms = []
    for example in range(size):
        for use in explainer.weight_uses(trace_view, q._replace(example=example)):
            factors = [_delta_factor(trace_view, use.delta), *_input_factors(trace_view, q, use)]
            terms.append(product(factors))
    term = total(terms or [number(0)])
    if size == 1:
        sentence = tr("A weight's gradient is its unit's δ times the value that comes in along it.")
    elif trace_view.architecture.conventions.batch == "mean":
        sentence = tr("The gradient is the mean, over the batch, of δ times the incoming value.")
        term = term / size
    else:
        sentence = tr("The gradient is the sum, over the batch, of δ times the incoming value.")
    sentence = explainer.gradient_sentence(trace_view.spec(q.layer), sentence)
    if trace_view.update.clip_factor < 1:
        sentence += " " + tr(
            "The whole gradient was longer than {limit}, so clipping has multiplied it by κ.",
            limit=show(trace_view.trace.training.clip or 0),
        )
        term = number(trace_view.update.clip_factor, "κ") * term
    penalties = _penalties(trace_view, q)
    if penalties:
        if trace_view.parameter_index(q) in trace_view.trace.cut:
            return Explanation(q, tr("This connection is cut, so it counts as 0."))
        sentence += " " + tr("The penalty adds a pull towards 0.")
    return Explanation(q, sentence, total([term, *penalties]))


def _rate(trace_view: TraceView) -> Term:
    return number(trace_view.update.rate, trace_view.formatter.rate)


def _epsilon(trace_view: TraceView) -> Term:
    return number(epsilon_of(trace_view.trace.training), "ε")


def _sgd(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain a change by plain descent, spelling out the gradient if it is a single product."""
    rate = _rate(trace_view)
    if (
        trace_view.trace.size > 1
        or trace_view.spec(q.layer).shares_weights
        or trace_view.trace.training.clip
        or _penalties(trace_view, q)
    ):
        sentence = tr(
            "Each weight takes a small step against its gradient; the rate sets how small."
        )
        return Explanation(q, sentence, -rate * operand(q.with_kind("gradient")))
    (use,) = explainer_of(trace_view, q.layer).weight_uses(trace_view, q)
    inputs = _input_factors(trace_view, q, use)
    if trace_view.compiled.is_perceptron_or_adaline:
        return _step_rule_change(trace_view, q, inputs)
    sentence = tr(
        "Each weight changes by the rate {rate}, times its unit's δ, times what comes in.",
        rate=trace_view.formatter.rate,
    )
    term = product([rate, operand(q._replace(kind="delta", source=0)), *inputs])
    return Explanation(q, sentence, -term if trace_view.formatter.delta_sign > 0 else term)


def _step_rule_change(trace_view: TraceView, q: Quantity, inputs: list[Term]) -> Explanation:
    """Explain a perceptron's or an ADALINE's change for one example: rate · error · input."""
    unit = q._replace(source=0)
    miss = trace_view.value(unit.with_kind("miss"))
    if not miss:
        sentence = tr("There is no error, so the weights stay as they are.")
    elif miss > 0:
        sentence = tr("The answer was too low, so each weight moves to raise this example's sum.")
    else:
        sentence = tr("The answer was too high, so each weight moves to lower this example's sum.")
    if updates_by_target(trace_view):
        factors = [operand(unit.with_kind("target")) if miss else number(0)]
    elif trace_view.loss_of(q) == "adaline" and not trace_view.architecture.conventions.half:
        factors = [number(2), miss_term(trace_view, unit)]
    else:
        factors = [miss_term(trace_view, unit)]
    return Explanation(q, sentence, product([_rate(trace_view), *factors, *inputs]))


def _momentum(trace_view: TraceView, q: Quantity) -> Explanation:
    sentence = tr("With momentum, a weight moves by its velocity u.")
    return Explanation(q, sentence, operand(q.with_kind("mean")))


def _rmsprop(trace_view: TraceView, q: Quantity) -> Explanation:
    size = apply("root", operand(q.with_kind("square")) + _epsilon(trace_view))
    sentence = tr("RMS-Prop divides the step by the recent size of this weight's gradients.")
    return Explanation(q, sentence, -_rate(trace_view) * operand(q.with_kind("gradient")) / size)


def _adam(trace_view: TraceView, q: Quantity) -> Explanation:
    t = number(trace_view.update.number, "t")
    mean = operand(q.with_kind("mean")) / (1 - number(ADAM_FIRST) ** t)
    square = operand(q.with_kind("square")) / (1 - number(ADAM_SECOND) ** t)
    sentence = tr(
        "Adam divides the running mean of the gradient by its running size, after correcting "
        "both for having started at 0; t counts the updates."
    )
    size = apply("root", square) + _epsilon(trace_view)
    return Explanation(q, sentence, -_rate(trace_view) * mean / size)


_CHANGE_BY_OPTIMIZER: dict[str, Callable[[TraceView, Quantity], Explanation]] = {
    "sgd": _sgd,
    "momentum": _momentum,
    "rmsprop": _rmsprop,
    "adam": _adam,
}


def change(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain how far the optimizer moved a weight."""
    if trace_view.update.fixed[trace_view.parameter_index(q)]:
        return Explanation(q, tr("It is frozen or cut, so it does not change."))
    return _CHANGE_BY_OPTIMIZER[trace_view.trace.training.optimizer](trace_view, q)


def new_weight(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain a weight's value after the update."""
    term = operand(q.with_kind("weight")) + operand(q.with_kind("change"))
    return Explanation(q, tr("The new value is the old one plus its change."), term)


def mean(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain momentum's velocity, or Adam's running mean of the gradient."""
    training = trace_view.trace.training
    old = operand(q.with_kind("old_mean"))
    g = operand(q.with_kind("gradient"))
    if training.optimizer == "momentum":
        sentence = tr("The velocity keeps a share of what it was, and adds this step downhill.")
        return Explanation(
            q, sentence, number(training.momentum, "μ") * old - _rate(trace_view) * g
        )
    term = number(ADAM_FIRST) * old + (1 - number(ADAM_FIRST)) * g
    return Explanation(q, tr("This is a running mean of the gradient."), term)


def square(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain the running mean of the squared gradient, which RMS-Prop and Adam keep."""
    training = trace_view.trace.training
    decay = number(training.decay, "ρ") if training.optimizer == "rmsprop" else number(ADAM_SECOND)
    term = (
        decay * operand(q.with_kind("old_square"))
        + (1 - decay) * operand(q.with_kind("gradient")) ** 2
    )
    return Explanation(q, tr("This is a running mean of the gradient's square."), term)


def remembered(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain a mean or a square as it was before this update."""
    return Explanation(q, tr("The optimizer remembers this from the last update; it starts at 0."))

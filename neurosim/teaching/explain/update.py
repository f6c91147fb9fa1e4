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


def _carried(trace_view: TraceView, weight: Quantity, use: WeightUse) -> list[Term]:
    """The factor for what the weight's connection carries. A bias's 1 needs none."""
    if use.value:
        return [operand(use.value)]
    return [number(-1)] if trace_view.formatter.sign(weight.like("weight")) < 0 else []


def _by_target(trace_view: TraceView) -> bool:
    conventions = trace_view.formatter.architecture.conventions
    return (
        trace_view.trace.training.rule == "perceptron" and conventions.perceptron_update == "target"
    )


def _pull(trace_view: TraceView, q: Quantity) -> Term:
    """The factor of an example's gradient that belongs to the unit: δ, in the engine's sign."""
    unit = q._replace(source=0)
    if _by_target(trace_view):
        return -operand(unit.like("target")) if trace_view.value(unit.like("miss")) else number(0)
    delta = operand(q if q.kind == "inner" else unit.like("delta"))
    return delta if trace_view.formatter.delta_sign > 0 else -delta


def _penalties(trace_view: TraceView, q: Quantity) -> list[Term]:
    training, weight = trace_view.trace.training, operand(q.like("weight"))
    if trace_view.formatter.is_bias(q.layer, q.source):
        return []
    l1 = [number(training.l1, "λ₁") * apply("sign", weight)] if training.l1 else []
    return l1 + ([number(training.l2, "λ₂") * weight] if training.l2 else [])


def gradient(trace_view: TraceView, q: Quantity) -> Explanation:
    size = trace_view.trace.size
    examples = (q._replace(example=example) for example in range(size))
    uses = (
        use
        for each in examples
        for use in explainer_of(trace_view, q.layer).weight_uses(trace_view, each)
    )
    terms = [product([_pull(trace_view, use.delta), *_carried(trace_view, q, use)]) for use in uses]
    term = total(terms or [number(0)])
    if size == 1:
        sentence = tr("A weight's gradient is its unit's δ times the value that comes in along it.")
    elif trace_view.formatter.architecture.conventions.batch == "mean":
        sentence = tr("The gradient is the mean, over the batch, of δ times the incoming value.")
        term = term / size
    else:
        sentence = tr("The gradient is the sum, over the batch, of δ times the incoming value.")
    spec = trace_view.spec(q.layer)
    sentence = explainer_of(trace_view, q.layer).gradient_sentence(spec, sentence)
    assert trace_view.trace.update
    if (factor := trace_view.trace.update.clipped) < 1:
        sentence += " " + tr(
            "The whole gradient was longer than {limit}, so clipping has multiplied it by κ.",
            limit=show(trace_view.trace.training.clip or 0),
        )
        term = number(factor, "κ") * term
    if penalties := _penalties(trace_view, q):
        sentence += " " + tr("The penalty adds a pull towards 0.")
    if (
        trace_view.formatter.architecture.index(q.layer, q.source, q.unit) in trace_view.trace.cut
        and penalties
    ):
        return Explanation(q, tr("This connection is cut, so it counts as 0."))
    return Explanation(q, sentence, total([term, *penalties]))


def _rate(trace_view: TraceView) -> Term:
    assert trace_view.trace.update
    return number(trace_view.trace.update.rate, trace_view.formatter.rate)


def _epsilon(trace_view: TraceView) -> Term:
    return number(epsilon_of(trace_view.trace.training), "ε")


def _sgd(trace_view: TraceView, q: Quantity) -> tuple[str, Term]:
    rate, unit = _rate(trace_view), q._replace(source=0)
    sentence = tr("Each weight takes a small step against its gradient; the rate sets how small.")
    is_shared = (
        trace_view.formatter.architecture.specs[q.layer].shares_weights
        or trace_view.trace.training.clip
    )
    if trace_view.trace.size > 1 or is_shared or _penalties(trace_view, q):
        return sentence, -rate * operand(q.like("gradient"))
    (use,) = explainer_of(trace_view, q.layer).weight_uses(trace_view, q)
    if not trace_view.formatter.compiled.has_step_rule:
        sentence = tr(
            "Each weight changes by the rate {rate}, times its unit's δ, times what comes in.",
            rate=trace_view.formatter.rate,
        )
        pull = _pull(trace_view, q)
        term = product([rate, pull.parts[0] if pull.form else pull, *_carried(trace_view, q, use)])
        return sentence, term if pull.form else -term
    wrong = trace_view.value(unit.like("miss"))
    if not wrong:
        sentence = tr("There is no error, so the weights stay as they are.")
    elif wrong > 0:
        sentence = tr("The answer was too low, so each weight moves to raise this example's sum.")
    else:
        sentence = tr("The answer was too high, so each weight moves to lower this example's sum.")
    if _by_target(trace_view):
        factors = [-_pull(trace_view, q) if wrong else number(0)]
    else:
        doubled = (
            trace_view.loss_of(q) == "adaline"
            and not trace_view.formatter.architecture.conventions.half
        )
        factors = ([number(2)] if doubled else []) + [miss_term(trace_view, unit)]
    return sentence, product([rate, *factors, *_carried(trace_view, q, use)])


def _rmsprop(trace_view: TraceView, q: Quantity) -> tuple[str, Term]:
    size = apply("root", operand(q.like("square")) + _epsilon(trace_view))
    sentence = tr("RMS-Prop divides the step by the recent size of this weight's gradients.")
    return sentence, -_rate(trace_view) * operand(q.like("gradient")) / size


def _adam(trace_view: TraceView, q: Quantity) -> tuple[str, Term]:
    assert trace_view.trace.update
    t = number(trace_view.trace.update.number, "t")
    mean = operand(q.like("mean")) / (1 - number(ADAM_FIRST) ** t)
    square = operand(q.like("square")) / (1 - number(ADAM_SECOND) ** t)
    sentence = tr(
        "Adam divides the running mean of the gradient by its running size, after correcting "
        "both for having started at 0; t counts the updates."
    )
    return sentence, -_rate(trace_view) * mean / (apply("root", square) + _epsilon(trace_view))


_CHANGES: dict[str, Callable[[TraceView, Quantity], tuple[str, Term]]] = {
    "sgd": _sgd,
    "momentum": lambda working, q: (
        tr("With momentum, a weight moves by its velocity u."),
        operand(q.like("mean")),
    ),
    "rmsprop": _rmsprop,
    "adam": _adam,
}


def change(trace_view: TraceView, q: Quantity) -> Explanation:
    assert trace_view.trace.update
    if trace_view.trace.update.fixed[
        trace_view.formatter.architecture.index(q.layer, q.source, q.unit)
    ]:
        return Explanation(q, tr("It is frozen or cut, so it does not change."))
    return Explanation(q, *_CHANGES[trace_view.trace.training.optimizer](trace_view, q))


def new_weight(trace_view: TraceView, q: Quantity) -> Explanation:
    term = operand(q.like("weight")) + operand(q.like("change"))
    return Explanation(q, tr("The new value is the old one plus its change."), term)


def mean(trace_view: TraceView, q: Quantity) -> Explanation:
    training = trace_view.trace.training
    old, g = operand(q.like("old_mean")), operand(q.like("gradient"))
    if training.optimizer == "momentum":
        sentence = tr("The velocity keeps a share of what it was, and adds this step downhill.")
        return Explanation(
            q, sentence, number(training.momentum, "μ") * old - _rate(trace_view) * g
        )
    term = number(ADAM_FIRST) * old + (1 - number(ADAM_FIRST)) * g
    return Explanation(q, tr("This is a running mean of the gradient."), term)


def square(trace_view: TraceView, q: Quantity) -> Explanation:
    training = trace_view.trace.training
    decay = number(training.decay, "ρ") if training.optimizer == "rmsprop" else number(ADAM_SECOND)
    term = decay * operand(q.like("old_square")) + (1 - decay) * operand(q.like("gradient")) ** 2
    return Explanation(q, tr("This is a running mean of the gradient's square."), term)


def remembered(trace_view: TraceView, q: Quantity) -> Explanation:
    return Explanation(q, tr("The optimizer remembers this from the last update; it starts at 0."))

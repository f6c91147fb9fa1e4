"""Explanations of the update: gradients, what the optimizer remembers, and the new weights."""

from collections.abc import Callable

from neurosim.engine.optimizers import ADAM_FIRST, ADAM_SECOND, epsilon_of
from neurosim.language import show, tr
from neurosim.teaching.explain.backward import miss_term
from neurosim.teaching.explain.explanation import Explanation
from neurosim.teaching.formulas import Term, apply, number, operand, product, total
from neurosim.teaching.kinds import telling_of
from neurosim.teaching.kinds.telling import Use
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working


def _carried(working: Working, weight: Quantity, use: Use) -> list[Term]:
    """The factor for what the weight's connection carries. A bias's 1 needs none."""
    if use.value:
        return [operand(use.value)]
    return [number(-1)] if working.book.sign(weight.like("weight")) < 0 else []


def _by_target(working: Working) -> bool:
    conventions = working.book.shape.conventions
    return working.trace.training.rule == "perceptron" and conventions.perceptron_update == "target"


def _pull(working: Working, q: Quantity) -> Term:
    """The factor of an example's gradient that belongs to the unit: δ, in the engine's sign."""
    unit = q._replace(source=0)
    if _by_target(working):
        return -operand(unit.like("target")) if working.value(unit.like("miss")) else number(0)
    delta = operand(q if q.kind == "inner" else unit.like("delta"))
    return delta if working.book.delta_sign > 0 else -delta


def _penalties(working: Working, q: Quantity) -> list[Term]:
    training, weight = working.trace.training, operand(q.like("weight"))
    if working.book.is_bias(q.layer, q.source):
        return []
    l1 = [number(training.l1, "λ₁") * apply("sign", weight)] if training.l1 else []
    return l1 + ([number(training.l2, "λ₂") * weight] if training.l2 else [])


def gradient(working: Working, q: Quantity) -> Explanation:
    size = working.trace.size
    examples = (q._replace(example=example) for example in range(size))
    uses = (use for each in examples for use in telling_of(working, q.layer).uses(working, each))
    terms = [product([_pull(working, use.delta), *_carried(working, q, use)]) for use in uses]
    term = total(terms or [number(0)])
    if size == 1:
        sentence = tr("A weight's gradient is its unit's δ times the value that comes in along it.")
    elif working.book.shape.conventions.batch == "mean":
        sentence = tr("The gradient is the mean, over the batch, of δ times the incoming value.")
        term = term / size
    else:
        sentence = tr("The gradient is the sum, over the batch, of δ times the incoming value.")
    if working.book.shape.plans[q.layer].gives_maps:
        sentence += " " + tr("A filter's weight is used at every position, and all of them add up.")
    if (plan := working.book.shape.plans[q.layer]).gives_sequence:
        own = tr("The same weight is used at every position, and all of them add up.")
        sentence = (
            f"{sentence} {own}"
            if plan.has_bias
            else tr(
                "This weight is only looked up, so its gradient adds up the δ of each place where "
                "it was used."
            )
        )
    assert working.trace.update
    if (factor := working.trace.update.clipped) < 1:
        sentence += " " + tr(
            "The whole gradient was longer than {limit}, so clipping has multiplied it by κ.",
            limit=show(working.trace.training.clip or 0),
        )
        term = number(factor, "κ") * term
    if penalties := _penalties(working, q):
        sentence += " " + tr("The penalty adds a pull towards 0.")
    if working.book.shape.index(q.layer, q.source, q.unit) in working.trace.cut and penalties:
        return Explanation(q, tr("This connection is cut, so it counts as 0."))
    return Explanation(q, sentence, total([term, *penalties]))


def _rate(working: Working) -> Term:
    assert working.trace.update
    return number(working.trace.update.rate, working.book.rate)


def _epsilon(working: Working) -> Term:
    return number(epsilon_of(working.trace.training), "ε")


def _sgd(working: Working, q: Quantity) -> tuple[str, Term]:
    rate, unit = _rate(working), q._replace(source=0)
    sentence = tr("Each weight takes a small step against its gradient; the rate sets how small.")
    is_shared = working.book.shape.plans[q.layer].shares_weights or working.trace.training.clip
    if working.trace.size > 1 or is_shared or _penalties(working, q):
        return sentence, -rate * operand(q.like("gradient"))
    (use,) = telling_of(working, q.layer).uses(working, q)
    if not working.book.problem.has_step_rule:
        sentence = tr(
            "Each weight changes by the rate {rate}, times its unit's δ, times what comes in.",
            rate=working.book.rate,
        )
        pull = _pull(working, q)
        term = product([rate, pull.parts[0] if pull.form else pull, *_carried(working, q, use)])
        return sentence, term if pull.form else -term
    wrong = working.value(unit.like("miss"))
    if not wrong:
        sentence = tr("There is no error, so the weights stay as they are.")
    elif wrong > 0:
        sentence = tr("The answer was too low, so each weight moves to raise this example's sum.")
    else:
        sentence = tr("The answer was too high, so each weight moves to lower this example's sum.")
    if _by_target(working):
        factors = [-_pull(working, q) if wrong else number(0)]
    else:
        doubled = working.loss_of(q) == "adaline" and not working.book.shape.conventions.half
        factors = ([number(2)] if doubled else []) + [miss_term(working, unit)]
    return sentence, product([rate, *factors, *_carried(working, q, use)])


def _rmsprop(working: Working, q: Quantity) -> tuple[str, Term]:
    size = apply("root", operand(q.like("square")) + _epsilon(working))
    sentence = tr("RMS-Prop divides the step by the recent size of this weight's gradients.")
    return sentence, -_rate(working) * operand(q.like("gradient")) / size


def _adam(working: Working, q: Quantity) -> tuple[str, Term]:
    assert working.trace.update
    t = number(working.trace.update.number, "t")
    mean = operand(q.like("mean")) / (1 - number(ADAM_FIRST) ** t)
    square = operand(q.like("square")) / (1 - number(ADAM_SECOND) ** t)
    sentence = tr(
        "Adam divides the running mean of the gradient by its running size, after correcting "
        "both for having started at 0; t counts the updates."
    )
    return sentence, -_rate(working) * mean / (apply("root", square) + _epsilon(working))


_CHANGES: dict[str, Callable[[Working, Quantity], tuple[str, Term]]] = {
    "sgd": _sgd,
    "momentum": lambda working, q: (
        tr("With momentum, a weight moves by its velocity u."),
        operand(q.like("mean")),
    ),
    "rmsprop": _rmsprop,
    "adam": _adam,
}


def change(working: Working, q: Quantity) -> Explanation:
    assert working.trace.update
    if working.trace.update.fixed[working.book.shape.index(q.layer, q.source, q.unit)]:
        return Explanation(q, tr("It is frozen or cut, so it does not change."))
    return Explanation(q, *_CHANGES[working.trace.training.optimizer](working, q))


def new_weight(working: Working, q: Quantity) -> Explanation:
    term = operand(q.like("weight")) + operand(q.like("change"))
    return Explanation(q, tr("The new value is the old one plus its change."), term)


def mean(working: Working, q: Quantity) -> Explanation:
    training = working.trace.training
    old, g = operand(q.like("old_mean")), operand(q.like("gradient"))
    if training.optimizer == "momentum":
        sentence = tr("The velocity keeps a share of what it was, and adds this step downhill.")
        return Explanation(q, sentence, number(training.momentum, "μ") * old - _rate(working) * g)
    term = number(ADAM_FIRST) * old + (1 - number(ADAM_FIRST)) * g
    return Explanation(q, tr("This is a running mean of the gradient."), term)


def square(working: Working, q: Quantity) -> Explanation:
    training = working.trace.training
    decay = number(training.decay, "ρ") if training.optimizer == "rmsprop" else number(ADAM_SECOND)
    term = decay * operand(q.like("old_square")) + (1 - decay) * operand(q.like("gradient")) ** 2
    return Explanation(q, tr("This is a running mean of the gradient's square."), term)


def remembered(working: Working, q: Quantity) -> Explanation:
    return Explanation(q, tr("The optimizer remembers this from the last update; it starts at 0."))

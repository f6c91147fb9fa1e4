"""Explanations of the update: gradients, what the optimizer remembers, and the new weights."""

from collections.abc import Callable

from neurosim.engine.optimizers import ADAM_FIRST, ADAM_SECOND, epsilon_of
from neurosim.language import tr
from neurosim.teaching.explain.backward import miss_term
from neurosim.teaching.explain.explanation import Explanation, Scene
from neurosim.teaching.formulas import Term, apply, number, operand, product, total
from neurosim.teaching.quantities import Quantity


def _carried(scene: Scene, q: Quantity) -> list[Term]:
    """The factor for what the weight's connection carries. A bias's 1 needs none."""
    book = scene.book
    if not book.is_bias(q.layer, q.source):
        return [operand(book.feeding(scene.trace, q))]
    return [number(-1)] if book.bias_input < 0 else []


def _by_target(scene: Scene) -> bool:
    conventions = scene.book.shape.conventions
    return scene.trace.training.rule == "perceptron" and conventions.perceptron_update == "target"


def _pull(scene: Scene, q: Quantity) -> Term:
    """The factor of an example's gradient that belongs to the unit: δ, in the engine's sign."""
    unit = q._replace(source=0)
    if _by_target(scene):
        return -operand(unit.like("target")) if scene.value(unit.like("miss")) else number(0)
    delta = operand(unit.like("delta"))
    return delta if scene.book.delta_sign > 0 else -delta


def _penalties(scene: Scene, q: Quantity) -> list[Term]:
    training, weight = scene.trace.training, operand(q.like("weight"))
    if scene.book.is_bias(q.layer, q.source):
        return []
    l1 = [number(training.l1, "λ₁") * apply("sign", weight)] if training.l1 else []
    return l1 + ([number(training.l2, "λ₂") * weight] if training.l2 else [])


def gradient(scene: Scene, q: Quantity) -> Explanation:
    size = scene.trace.size
    examples = (q._replace(example=example) for example in range(size))
    term = total(product([_pull(scene, each), *_carried(scene, each)]) for each in examples)
    if size == 1:
        sentence = tr("A weight's gradient is its unit's δ times the value that comes in along it.")
    elif scene.book.shape.conventions.batch == "mean":
        sentence = tr("The gradient is the mean, over the batch, of δ times the incoming value.")
        term = term / size
    else:
        sentence = tr("The gradient is the sum, over the batch, of δ times the incoming value.")
    if penalties := _penalties(scene, q):
        sentence += " " + tr("The penalty adds a pull towards 0.")
    if scene.book.shape.index(q.layer, q.source, q.unit) in scene.trace.cut and penalties:
        return Explanation(q, tr("This connection is cut, so it counts as 0."))
    return Explanation(q, sentence, total([term, *penalties]))


def _rate(scene: Scene) -> Term:
    return number(scene.trace.training.rate, scene.book.rate)


def _epsilon(scene: Scene) -> Term:
    return number(epsilon_of(scene.trace.training), "ε")


def _sgd(scene: Scene, q: Quantity) -> tuple[str, Term]:
    rate, unit = _rate(scene), q._replace(source=0)
    sentence = tr("Each weight takes a small step against its gradient; the rate sets how small.")
    if scene.trace.size > 1 or _penalties(scene, q):
        return sentence, -rate * operand(q.like("gradient"))
    if not scene.book.problem.has_step_rule:
        sentence = tr(
            "Each weight changes by the rate {rate}, times its unit's δ, times what comes in.",
            rate=scene.book.rate,
        )
        pull = _pull(scene, q)
        term = product([rate, pull.parts[0] if pull.form else pull, *_carried(scene, q)])
        return sentence, term if pull.form else -term
    wrong = scene.value(unit.like("miss"))
    if not wrong:
        sentence = tr("There is no error, so the weights stay as they are.")
    elif wrong > 0:
        sentence = tr("The answer was too low, so each weight moves to raise this example's sum.")
    else:
        sentence = tr("The answer was too high, so each weight moves to lower this example's sum.")
    if _by_target(scene):
        factors = [-_pull(scene, q) if wrong else number(0)]
    else:
        doubled = scene.loss_of(q) == "adaline" and not scene.book.shape.conventions.half
        factors = [number(2)] * doubled + [miss_term(scene, unit)]
    return sentence, product([rate, *factors, *_carried(scene, q)])


def _rmsprop(scene: Scene, q: Quantity) -> tuple[str, Term]:
    size = apply("root", operand(q.like("square")) + _epsilon(scene))
    sentence = tr("RMS-Prop divides the step by the recent size of this weight's gradients.")
    return sentence, -_rate(scene) * operand(q.like("gradient")) / size


def _adam(scene: Scene, q: Quantity) -> tuple[str, Term]:
    assert scene.trace.update
    t = number(scene.trace.update.number, "t")
    mean = operand(q.like("mean")) / (1 - number(ADAM_FIRST) ** t)
    square = operand(q.like("square")) / (1 - number(ADAM_SECOND) ** t)
    sentence = tr(
        "Adam divides the running mean of the gradient by its running size, after correcting "
        "both for having started at 0; t counts the updates."
    )
    return sentence, -_rate(scene) * mean / (apply("root", square) + _epsilon(scene))


_CHANGES: dict[str, Callable[[Scene, Quantity], tuple[str, Term]]] = {
    "sgd": _sgd,
    "momentum": lambda scene, q: (
        tr("With momentum, a weight moves by its velocity u."),
        operand(q.like("mean")),
    ),
    "rmsprop": _rmsprop,
    "adam": _adam,
}


def change(scene: Scene, q: Quantity) -> Explanation:
    assert scene.trace.update
    if scene.trace.update.fixed[scene.book.shape.index(q.layer, q.source, q.unit)]:
        return Explanation(q, tr("It is frozen or cut, so it does not change."))
    return Explanation(q, *_CHANGES[scene.trace.training.optimizer](scene, q))


def new_weight(scene: Scene, q: Quantity) -> Explanation:
    term = operand(q.like("weight")) + operand(q.like("change"))
    return Explanation(q, tr("The new value is the old one plus its change."), term)


def mean(scene: Scene, q: Quantity) -> Explanation:
    training = scene.trace.training
    old, g = operand(q.like("old_mean")), operand(q.like("gradient"))
    if training.optimizer == "momentum":
        sentence = tr("The velocity keeps a share of what it was, and adds this step downhill.")
        return Explanation(q, sentence, number(training.momentum, "μ") * old - _rate(scene) * g)
    term = number(ADAM_FIRST) * old + (1 - number(ADAM_FIRST)) * g
    return Explanation(q, tr("This is a running mean of the gradient."), term)


def square(scene: Scene, q: Quantity) -> Explanation:
    training = scene.trace.training
    decay = number(training.decay, "ρ") if training.optimizer == "rmsprop" else number(ADAM_SECOND)
    term = decay * operand(q.like("old_square")) + (1 - decay) * operand(q.like("gradient")) ** 2
    return Explanation(q, tr("This is a running mean of the gradient's square."), term)


def remembered(scene: Scene, q: Quantity) -> Explanation:
    return Explanation(q, tr("The optimizer remembers this from the last update; it starts at 0."))

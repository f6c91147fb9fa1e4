"""Hints that give no answer away: for each usual slip, and for an answer that is just wrong."""

from collections.abc import Callable, Iterator

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.language import later, tr
from neurosim.teaching.exercise import Blank
from neurosim.teaching.explain import Scene, explain
from neurosim.teaching.quantities import Kind, Quantity
from neurosim.teaching.steps import StepTable

# What each slip would give, with its hint.
Slips = Iterator[tuple[float, str]]

_WRONG_SIGN = later("Check the sign: which is taken from which?")
_NO_RATE = later("Have you multiplied by the learning rate?")
_TOO_SOON = later("The new weights count only from the next example.")


def usual_slips(table: StepTable, blank: Blank) -> Slips:
    scene, q = table.scene(blank.example), blank.quantity
    if q.kind == "sum":
        bias = q._replace(kind="weight", source=scene.book.shape.sizes[q.layer])
        unbiased = _value(scene, q) - scene.book.bias_input * _value(scene, bias)
        yield unbiased, tr("Have you counted the bias?")
        if blank.example:
            stale = _reworked(scene, q, table.scene(blank.example - 1), "weight")
            yield stale, tr("Use the weights as the last example left them.")
    if q.kind in _SLIPS:
        yield from _SLIPS[q.kind](scene, q)
    yield -_value(scene, q), tr(_WRONG_SIGN)


def reminder(scene: Scene, q: Quantity) -> str:
    """How a number is found, in words that do not depend on the answer."""
    training = scene.trace.training
    plain = training.optimizer == "sgd" and not (training.l1 or training.l2)
    if q.kind == "change" and scene.book.problem.has_step_rule and plain and scene.trace.size == 1:
        return tr("The change is the rate, times the unit's error, times this weight's input.")
    return explain(scene, q).sentence


def _value(scene: Scene, q: Quantity) -> float:
    return float(scene.value(q))


def _reworked(scene: Scene, q: Quantity, weights_of: Scene, kind: Kind) -> float:
    """A number from other weights: those that a batch met ("weight") or left ("new")."""
    formula = explain(scene, q).formula
    assert formula
    return formula.work(
        lambda k: weights_of.value(k.like(kind)) if k.kind == "weight" else scene.value(k)
    )


def _with_new_weights(scene: Scene, q: Quantity) -> Slips:
    yield _reworked(scene, q, scene, "new"), tr(_TOO_SOON)


def _of_output(scene: Scene, q: Quantity) -> Slips:
    name, total = scene.activation(q), _value(scene, q.like("sum"))
    has_zone = dead_zone(name, scene.book.shape.conventions) is not None
    if ACTIVATIONS[name].jump and not has_zone and total == scene.threshold(q):
        other = sum(ACTIVATIONS[name].levels) - _value(scene, q)
        yield other, tr("The sum is exactly at the threshold: is the rule ≥ or >?")
    yield total, tr("That is the sum. Now apply the activation.")


def _of_delta(scene: Scene, q: Quantity) -> Slips:
    error, slope = q.like("error"), q.like("slope")
    if scene.has(slope):
        yield _value(scene, error), tr("Have you multiplied by the activation's slope?")
        if not scene.loss_of(q):
            yield _reworked(scene, error, scene, "new") * _value(scene, slope), tr(_TOO_SOON)


def _of_loss(scene: Scene, q: Quantity) -> Slips:
    shape = scene.book.shape
    if shape.conventions.half and not any(head.loss.endswith("log") for head in shape.heads):
        yield 2 * _value(scene, q), tr("Have you halved it?")


def _of_change(scene: Scene, q: Quantity) -> Slips:
    yield _value(scene, q) / (scene.trace.training.rate or 1), tr(_NO_RATE)


def _of_new_weight(scene: Scene, q: Quantity) -> Slips:
    old, change = _value(scene, q.like("weight")), _value(scene, q.like("change"))
    yield old - change, tr(_WRONG_SIGN)
    yield old + change / (scene.trace.training.rate or 1), tr(_NO_RATE)
    yield change, tr("That is the change. Add it to the old weight.")


_SLIPS: dict[Kind, Callable[[Scene, Quantity], Slips]] = {
    "sum": _with_new_weights,
    "error": _with_new_weights,
    "output": _of_output,
    "delta": _of_delta,
    "loss": _of_loss,
    "change": _of_change,
    "new": _of_new_weight,
}

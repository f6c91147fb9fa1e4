"""Explanations of the loss and of the backward pass."""

from collections.abc import Iterator

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.layers import Place
from neurosim.engine.shape import Head
from neurosim.language import later, tr
from neurosim.teaching.activations import WRITINGS
from neurosim.teaching.explain.explanation import Explanation
from neurosim.teaching.explain.forward import exponentials, keep_factor
from neurosim.teaching.formulas import Term, apply, number, operand, total
from neurosim.teaching.kinds import telling_of
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working

# An output closer than this to 0 or 1 has too few digits for its logarithm to be checked.
_SATURATED = 1e-3
_LARGEST_POWER = 700

_LOSS_SENTENCES = {
    "squared": later("The loss squares how far the output is from the target."),
    "perceptron": later("The loss squares how far the output is from the target."),
    "adaline": later(
        "ADALINE's cost squares how far the sum, before the step, is from the target."
    ),
    "binary_log": later(
        "Log loss is minus the logarithm of the probability given to the right answer."
    ),
    "categorical_log": later(
        "Log loss is minus the logarithm of the probability given to the right answer."
    ),
}


def loss(working: Working, q: Quantity) -> Explanation:
    heads = working.book.shape.heads
    scored = working.scored(q.example)
    terms = [term for t in scored for head in heads for term in _loss_terms(working, q, head, t)]
    if working.book.shape.answers_each_position:
        sentence = tr("An example's loss is the mean over its positions.")
        return Explanation(
            q,
            f"{tr(_LOSS_SENTENCES[heads[0].loss])} {sentence}",
            total(terms or [number(0)]) / (len(scored) or 1),
        )
    if len({head.loss for head in heads}) > 1:
        return Explanation(q, tr("The loss adds up the losses of all the targets."), total(terms))
    return Explanation(q, tr(_LOSS_SENTENCES[heads[0].loss]), total(terms))


def _loss_terms(working: Working, q: Quantity, head: Head, position: int) -> Iterator[Term]:
    last = working.book.shape.depth - 1
    for index in range(head.units):
        place = (head.first + index) * head.positions + position
        unit = Quantity("output", last, place, example=q.example)
        y, guess, z = (operand(unit.like(kind)) for kind in ("target", "output", "sum"))
        wanted, given = working.value(unit.like("target")), working.value(unit)
        if head.loss == "categorical_log":
            if wanted and given < _SATURATED:
                powers, raised = exponentials(working, unit)
                yield y * (apply("ln", total(raised)) - powers[index])
            elif wanted:
                yield -y * apply("ln", guess)
        elif head.loss == "binary_log":
            if _SATURATED < given < 1 - _SATURATED:
                yield from (-y * apply("ln", guess), -(1 - y) * apply("ln", 1 - guess))
            elif wanted in (0, 1) and abs(working.value(unit.like("sum"))) < _LARGEST_POWER:
                yield apply("ln", number(1) + apply("exp", -z if wanted else z))
            else:
                rest = apply("ln", number(1) + apply("exp", -apply("abs", z)))
                yield from (apply("max", 0, z), -y * z, rest)
        else:
            square = (y - (z if head.loss == "adaline" else guess)) ** 2
            yield number(0.5, "½") * square if working.book.shape.conventions.half else square


def miss_term(working: Working, q: Quantity) -> Term:
    """target − output, or target − sum for ADALINE"""
    guess = q.like("sum" if working.loss_of(q) == "adaline" else "output")._replace(source=0)
    return operand(guess.like("target")) - operand(guess)


def miss(working: Working, q: Quantity) -> Explanation:
    if working.loss_of(q) == "adaline":
        sentence = tr("ADALINE takes the error from the sum, before the step.")
    else:
        sentence = tr("The error is the target minus the output.")
    return Explanation(q, sentence, miss_term(working, q))


def _difference(working: Working, q: Quantity, squared: bool) -> Term:
    """output − target in the book's sign; twice that for a square with no ½."""
    target, guess = miss_term(working, q).parts
    term = -guess - target if working.book.delta_sign > 0 else target + guess
    term = number(2) * term if squared and not working.book.shape.conventions.half else term
    # The loss is a mean over the positions.
    return term / len(working.scored(q.example)) if working.trace.shares is not None else term


def _is_unscored(working: Working, q: Quantity) -> bool:
    return bool(working.loss_of(q)) and not working.has(q.like("target"))


def _unscored(q: Quantity) -> Explanation:
    return Explanation(q, tr("This position has no target, and so no error."), number(0))


def _with_positions(working: Working, sentence: str) -> str:
    if working.trace.shares is None:
        return sentence
    return f"{sentence} {tr('It is divided by the number of positions, as the loss is.')}"


def error(working: Working, q: Quantity) -> Explanation:
    if _is_unscored(working, q):
        return _unscored(q)
    if working.loss_of(q):
        sentence = tr("This is how the loss changes with the output: the slope of the square.")
        return Explanation(
            q, _with_positions(working, sentence), _difference(working, q, squared=True)
        )
    place, readers = Place(q.layer, q.unit), working.book.shape.readers(q.layer)
    shares = [telling_of(working, k).share(working, k, place, q.example) for k in readers]
    sentence = shares[0].sentence
    if len(shares) > 1:
        sentence = tr(
            "Several layers read {unit}, so an error comes down each route, and they add up.",
            unit=working.book.unit_name(*place),
        )
    terms = total(term for _, share in shares for term in share.terms)
    terms = keep_factor(working, q, terms)
    if own := telling_of(working, q.layer).own_share(working, q):
        if not any(terms.operands()):
            return Explanation(q, *own)
        return Explanation(
            q, f"{sentence} {own.sentence}", total([*terms.terms, *own.formula.terms])
        )
    return Explanation(q, sentence, terms)


def slope(working: Working, q: Quantity) -> Explanation:
    activation = working.activation(q)
    if ACTIVATIONS[activation].jump:
        sentence = tr("A step is flat on both sides, so no error passes back through it.")
        return Explanation(q, sentence)
    if activation == "identity":
        return Explanation(q, tr("The identity's slope is always 1."))
    formula = WRITINGS[activation].slope
    assert formula
    sentence = tr("The slope says how fast the activation's output moves with its sum, just here.")
    term = formula(operand(q.like("sum")), operand(q.like("output")))
    return Explanation(q, sentence, term.case(working.value))


def delta(working: Working, q: Quantity) -> Explanation:
    if _is_unscored(working, q):
        return _unscored(q)
    kind = working.loss_of(q)
    if kind in ("binary_log", "categorical_log"):
        sentence = tr(
            "The slope of the log loss divides by the very slope of the {activation}, so the two "
            "cancel and δ is just the difference between output and target.",
            activation=tr("sigmoid") if kind == "binary_log" else "softmax",
        )
        return Explanation(
            q, _with_positions(working, sentence), _difference(working, q, squared=False)
        )
    if kind in ("perceptron", "adaline"):
        term = _difference(working, q, squared=kind == "adaline")
        return Explanation(q, tr("With a single layer, δ is the error itself."), term)
    arriving = operand(q.like("error"))
    if working.activation(q) == "softmax":
        shared = total(
            operand(p.like("error")) * operand(p.like("output")) for p in working.peers(q)
        )
        sentence = tr("In a softmax each sum moves every output, so all of their errors count.")
        return Explanation(q, sentence, operand(q.like("output")) * (arriving - shared))
    sentence = tr("By the chain rule, δ is the error that reaches the unit times its slope.")
    return Explanation(q, sentence, arriving * operand(q.like("slope")))

"""Explanations of the loss and of the backward pass."""

from collections.abc import Iterator

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.architecture import OutputHead
from neurosim.engine.layers import UnitAddress
from neurosim.language import tr, tr_noop
from neurosim.teaching.explain.explanation import Explanation
from neurosim.teaching.explain.forward import exponentials, keep_factor
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.notation.activations import WRITINGS
from neurosim.teaching.notation.formulas import Term, apply, number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

# An output closer than this to 0 or 1 has too few digits for its logarithm to be checked.
_SATURATED = 1e-3
_LARGEST_POWER = 700

_LOSS_SENTENCES = {
    "squared": tr_noop("The loss squares how far the output is from the target."),
    "perceptron": tr_noop("The loss squares how far the output is from the target."),
    "adaline": tr_noop(
        "ADALINE's cost squares how far the sum, before the step, is from the target."
    ),
    "binary_log": tr_noop(
        "Log loss is minus the logarithm of the probability given to the right answer."
    ),
    "categorical_log": tr_noop(
        "Log loss is minus the logarithm of the probability given to the right answer."
    ),
}


def loss(trace_view: TraceView, q: Quantity) -> Explanation:
    heads = trace_view.formatter.architecture.heads
    scored = trace_view.scored(q.example)
    terms = [term for t in scored for head in heads for term in _loss_terms(trace_view, q, head, t)]
    if trace_view.formatter.architecture.answers_each_position:
        sentence = tr("An example's loss is the mean over its positions.")
        return Explanation(
            q,
            f"{tr(_LOSS_SENTENCES[heads[0].loss])} {sentence}",
            total(terms or [number(0)]) / (len(scored) or 1),
        )
    if len({head.loss for head in heads}) > 1:
        return Explanation(q, tr("The loss adds up the losses of all the targets."), total(terms))
    return Explanation(q, tr(_LOSS_SENTENCES[heads[0].loss]), total(terms))


def _loss_terms(
    trace_view: TraceView, q: Quantity, head: OutputHead, position: int
) -> Iterator[Term]:
    last = trace_view.formatter.architecture.depth - 1
    for index in range(head.units):
        place = (head.first + index) * head.positions + position
        unit = Quantity("output", last, place, example=q.example)
        y, guess, z = (operand(unit.like(kind)) for kind in ("target", "output", "sum"))
        wanted, given = trace_view.value(unit.like("target")), trace_view.value(unit)
        if head.loss == "categorical_log":
            if wanted and given < _SATURATED:
                powers, raised = exponentials(trace_view, unit)
                yield y * (apply("ln", total(raised)) - powers[index])
            elif wanted:
                yield -y * apply("ln", guess)
        elif head.loss == "binary_log":
            if _SATURATED < given < 1 - _SATURATED:
                yield from (-y * apply("ln", guess), -(1 - y) * apply("ln", 1 - guess))
            elif wanted in (0, 1) and abs(trace_view.value(unit.like("sum"))) < _LARGEST_POWER:
                yield apply("ln", number(1) + apply("exp", -z if wanted else z))
            else:
                rest = apply("ln", number(1) + apply("exp", -apply("abs", z)))
                yield from (apply("max", 0, z), -y * z, rest)
        else:
            square = (y - (z if head.loss == "adaline" else guess)) ** 2
            yield (
                number(0.5, "½") * square
                if trace_view.formatter.architecture.conventions.half
                else square
            )


def miss_term(trace_view: TraceView, q: Quantity) -> Term:
    """target − output, or target − sum for ADALINE"""
    guess = q.like("sum" if trace_view.loss_of(q) == "adaline" else "output")._replace(source=0)
    return operand(guess.like("target")) - operand(guess)


def miss(trace_view: TraceView, q: Quantity) -> Explanation:
    if trace_view.loss_of(q) == "adaline":
        sentence = tr("ADALINE takes the error from the sum, before the step.")
    else:
        sentence = tr("The error is the target minus the output.")
    return Explanation(q, sentence, miss_term(trace_view, q))


def _difference(trace_view: TraceView, q: Quantity, squared: bool) -> Term:
    """output − target in the book's sign; twice that for a square with no ½."""
    target, guess = miss_term(trace_view, q).parts
    term = -guess - target if trace_view.formatter.delta_sign > 0 else target + guess
    term = (
        number(2) * term
        if squared and not trace_view.formatter.architecture.conventions.half
        else term
    )
    # The loss is a mean over the positions.
    return term / len(trace_view.scored(q.example)) if trace_view.trace.shares is not None else term


def _is_unscored(trace_view: TraceView, q: Quantity) -> bool:
    return bool(trace_view.loss_of(q)) and not trace_view.has(q.like("target"))


def _unscored(q: Quantity) -> Explanation:
    return Explanation(q, tr("This position has no target, and so no error."), number(0))


def _with_positions(trace_view: TraceView, sentence: str) -> str:
    if trace_view.trace.shares is None:
        return sentence
    return f"{sentence} {tr('It is divided by the number of positions, as the loss is.')}"


def error(trace_view: TraceView, q: Quantity) -> Explanation:
    if _is_unscored(trace_view, q):
        return _unscored(q)
    if trace_view.loss_of(q):
        sentence = tr("This is how the loss changes with the output: the slope of the square.")
        return Explanation(
            q, _with_positions(trace_view, sentence), _difference(trace_view, q, squared=True)
        )
    place, readers = (
        UnitAddress(q.layer, q.unit),
        trace_view.formatter.architecture.readers(q.layer),
    )
    shares = [
        explainer_of(trace_view, k).explain_error(trace_view, k, place, q.example) for k in readers
    ]
    sentence = shares[0].sentence
    if len(shares) > 1:
        sentence = tr(
            "Several layers read {unit}, so an error comes down each route, and they add up.",
            unit=trace_view.formatter.unit_name(*place),
        )
    terms = total(term for _, share in shares for term in share.terms)
    terms = keep_factor(trace_view, q, terms)
    if own := explainer_of(trace_view, q.layer).explain_recurrent_error(trace_view, q):
        if not any(terms.operands()):
            return Explanation(q, *own)
        return Explanation(
            q, f"{sentence} {own.sentence}", total([*terms.terms, *own.formula.terms])
        )
    return Explanation(q, sentence, terms)


def slope(trace_view: TraceView, q: Quantity) -> Explanation:
    activation = trace_view.activation(q)
    if ACTIVATIONS[activation].jump:
        sentence = tr("A step is flat on both sides, so no error passes back through it.")
        return Explanation(q, sentence)
    if activation == "identity":
        return Explanation(q, tr("The identity's slope is always 1."))
    formula = WRITINGS[activation].slope
    assert formula
    sentence = tr("The slope says how fast the activation's output moves with its sum, just here.")
    term = formula(operand(q.like("sum")), operand(q.like("output")))
    return Explanation(q, sentence, term.case(trace_view.value))


def delta(trace_view: TraceView, q: Quantity) -> Explanation:
    if _is_unscored(trace_view, q):
        return _unscored(q)
    kind = trace_view.loss_of(q)
    if kind in ("binary_log", "categorical_log"):
        sentence = tr(
            "The slope of the log loss divides by the very slope of the {activation}, so the two "
            "cancel and δ is just the difference between output and target.",
            activation=tr("sigmoid") if kind == "binary_log" else "softmax",
        )
        return Explanation(
            q, _with_positions(trace_view, sentence), _difference(trace_view, q, squared=False)
        )
    if kind in ("perceptron", "adaline"):
        term = _difference(trace_view, q, squared=kind == "adaline")
        return Explanation(q, tr("With a single layer, δ is the error itself."), term)
    arriving = operand(q.like("error"))
    if trace_view.activation(q) == "softmax":
        shared = total(
            operand(p.like("error")) * operand(p.like("output")) for p in trace_view.peers(q)
        )
        sentence = tr("In a softmax each sum moves every output, so all of their errors count.")
        return Explanation(q, sentence, operand(q.like("output")) * (arriving - shared))
    sentence = tr("By the chain rule, δ is the error that reaches the unit times its slope.")
    return Explanation(q, sentence, arriving * operand(q.like("slope")))

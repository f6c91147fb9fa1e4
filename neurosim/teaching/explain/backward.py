"""Explanations of the loss and of the backward pass.

A unit's "error" is ∂loss/∂output, its "slope" is ∂output/∂sum, and its "delta" is their product.
Its "miss" is target − output, which the perceptron handout calls the error.
"""

from collections.abc import Iterator

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.architecture import OutputHead
from neurosim.engine.layers import UnitAddress
from neurosim.language import tr, tr_noop
from neurosim.teaching.explain.explanation import Explanation
from neurosim.teaching.explain.forward import after_dropout, softmax_terms
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.notation.activations import ACTIVATION_NOTATIONS
from neurosim.teaching.notation.formulas import Term, apply, number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

# An output closer than this to 0 or 1 has too few digits for its logarithm to be checked.
_SATURATED = 1e-3
# Raising e to more than this would overflow.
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
    """Explain an example's loss, as a sum over its heads and its positions that have a target."""
    heads = trace_view.architecture.heads
    positions = trace_view.scored(q.example)
    terms: list[Term] = []
    for position in positions:
        for head in heads:
            terms += _loss_terms(trace_view, head, position, q.example)
    sentence = tr(_LOSS_SENTENCES[heads[0].loss])
    if trace_view.architecture.answers_each_position:
        sentence += " " + tr("An example's loss is the mean over its positions.")
        return Explanation(q, sentence, total(terms or [number(0)]) / (len(positions) or 1))
    if len({head.loss for head in heads}) > 1:
        sentence = tr("The loss adds up the losses of all the targets.")
    return Explanation(q, sentence, total(terms))


def _loss_terms(
    trace_view: TraceView, head: OutputHead, position: int, example: int
) -> Iterator[Term]:
    """Yield the terms that one head adds to the loss at one position."""
    last_layer = trace_view.architecture.depth - 1
    for index in range(head.units):
        unit = (head.first + index) * head.positions + position
        output = Quantity("output", last_layer, unit, example=example)
        if head.loss == "categorical_log":
            # Only the right class counts, since the targets of the others are 0.
            if trace_view.value(output.with_kind("target")):
                yield _categorical_log_term(trace_view, output, index)
        elif head.loss == "binary_log":
            yield from _binary_log_terms(trace_view, output)
        else:
            square = miss_term(trace_view, output) ** 2
            yield number(0.5, "½") * square if trace_view.architecture.conventions.half else square


def _categorical_log_term(trace_view: TraceView, output: Quantity, index: int) -> Term:
    """Return −target · ln(output) for the unit at this index of a softmax."""
    y = operand(output.with_kind("target"))
    if trace_view.value(output) < _SATURATED:
        exponents, powers = softmax_terms(trace_view, output)
        return y * (apply("ln", total(powers)) - exponents[index])
    return -y * apply("ln", operand(output))


def _binary_log_terms(trace_view: TraceView, output: Quantity) -> list[Term]:
    """Return the terms of a sigmoid's log loss, written with its sum if it is saturated."""
    y = operand(output.with_kind("target"))
    z = operand(output.with_kind("sum"))
    if _SATURATED < trace_view.value(output) < 1 - _SATURATED:
        return [-y * apply("ln", operand(output)), -(1 - y) * apply("ln", 1 - operand(output))]
    target = trace_view.value(output.with_kind("target"))
    if target in (0, 1) and abs(trace_view.value(output.with_kind("sum"))) < _LARGEST_POWER:
        return [apply("ln", number(1) + apply("exp", -z if target else z))]
    # This form holds for any target, and cannot overflow.
    return [apply("max", 0, z), -y * z, apply("ln", number(1) + apply("exp", -apply("abs", z)))]


def miss_term(trace_view: TraceView, q: Quantity) -> Term:
    """Return the formula target − output, or for ADALINE target − sum."""
    guess = q.with_kind("sum" if trace_view.loss_of(q) == "adaline" else "output")._replace(
        source=0
    )
    return operand(guess.with_kind("target")) - operand(guess)


def miss(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain how far an output unit is from its target."""
    if trace_view.loss_of(q) == "adaline":
        sentence = tr("ADALINE takes the error from the sum, before the step.")
    else:
        sentence = tr("The error is the target minus the output.")
    return Explanation(q, sentence, miss_term(trace_view, q))


def _difference(trace_view: TraceView, q: Quantity, squared: bool) -> Term:
    """Return output − target in the notation's sign of δ, doubled for a square that has no ½."""
    target, minus_guess = miss_term(trace_view, q).parts
    guess = -minus_guess
    term = guess - target if trace_view.formatter.delta_sign > 0 else target - guess
    if squared and not trace_view.architecture.conventions.half:
        term = number(2) * term
    if trace_view.trace.shares is not None:
        # The loss is a mean over the positions.
        term = term / len(trace_view.scored(q.example))
    return term


def _is_unscored(trace_view: TraceView, q: Quantity) -> bool:
    """Return whether this is an output unit at a position that has no target."""
    return bool(trace_view.loss_of(q)) and not trace_view.has(q.with_kind("target"))


def _unscored(q: Quantity) -> Explanation:
    return Explanation(q, tr("This position has no target, and so no error."), number(0))


def _with_positions(trace_view: TraceView, sentence: str) -> str:
    """Return a sentence, with a remark added if the loss is a mean over positions."""
    if trace_view.trace.shares is None:
        return sentence
    return f"{sentence} {tr('It is divided by the number of positions, as the loss is.')}"


def error(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain ∂loss/∂output, which comes from the loss or from the layers that read the unit."""
    if _is_unscored(trace_view, q):
        return _unscored(q)
    if trace_view.loss_of(q):
        sentence = tr("This is how the loss changes with the output: the slope of the square.")
        return Explanation(
            q, _with_positions(trace_view, sentence), _difference(trace_view, q, squared=True)
        )
    return _hidden_error(trace_view, q)


def _hidden_error(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain the error that comes back from later layers, and from any later position."""
    address = UnitAddress(q.layer, q.unit)
    shares = [
        explainer_of(trace_view, reader).explain_error(trace_view, reader, address, q.example)
        for reader in trace_view.architecture.readers(q.layer)
    ]
    sentence = shares[0].sentence
    if len(shares) > 1:
        sentence = tr(
            "Several layers read {unit}, so an error comes down each route, and they add up.",
            unit=trace_view.formatter.unit_name(q.layer, q.unit),
        )
    from_readers = total(term for share in shares for term in share.formula.terms)
    from_readers = after_dropout(trace_view, q, from_readers)
    recurrent = explainer_of(trace_view, q.layer).explain_recurrent_error(trace_view, q)
    if recurrent is None:
        return Explanation(q, sentence, from_readers)
    if not any(from_readers.operands()):
        return Explanation(q, recurrent.sentence, recurrent.formula)
    both = total([*from_readers.terms, *recurrent.formula.terms])
    return Explanation(q, f"{sentence} {recurrent.sentence}", both)


def slope(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain the slope of a unit's activation at its sum."""
    activation = trace_view.activation(q)
    if ACTIVATIONS[activation].is_step:
        sentence = tr("A step is flat on both sides, so no error passes back through it.")
        return Explanation(q, sentence)
    if activation == "identity":
        return Explanation(q, tr("The identity's slope is always 1."))
    formula = ACTIVATION_NOTATIONS[activation].slope
    assert formula
    sentence = tr("The slope says how fast the activation's output moves with its sum, just here.")
    term = formula(operand(q.with_kind("sum")), operand(q.with_kind("output")))
    return Explanation(q, sentence, term.taken_branch(trace_view.value))


def delta(trace_view: TraceView, q: Quantity) -> Explanation:
    """Explain ∂loss/∂sum. Most losses give it directly for an output unit."""
    if _is_unscored(trace_view, q):
        return _unscored(q)
    loss_name = trace_view.loss_of(q)
    if loss_name in ("binary_log", "categorical_log"):
        sentence = tr(
            "The slope of the log loss divides by the very slope of the {activation}, so the two "
            "cancel and δ is just the difference between output and target.",
            activation=tr("sigmoid") if loss_name == "binary_log" else "softmax",
        )
        return Explanation(
            q, _with_positions(trace_view, sentence), _difference(trace_view, q, squared=False)
        )
    if loss_name in ("perceptron", "adaline"):
        term = _difference(trace_view, q, squared=loss_name == "adaline")
        return Explanation(q, tr("With a single layer, δ is the error itself."), term)
    arriving = operand(q.with_kind("error"))
    if trace_view.activation(q) == "softmax":
        weighted_errors = total(
            operand(peer.with_kind("error")) * operand(peer.with_kind("output"))
            for peer in trace_view.peers(q)
        )
        sentence = tr("In a softmax each sum moves every output, so all of their errors count.")
        return Explanation(
            q, sentence, operand(q.with_kind("output")) * (arriving - weighted_errors)
        )
    sentence = tr("By the chain rule, δ is the error that reaches the unit times its slope.")
    return Explanation(q, sentence, arriving * operand(q.with_kind("slope")))

"""How each activation is written: by name, in words, as formulas and as Python."""

from collections.abc import Callable
from typing import NamedTuple

from neurosim.engine.activations import ACTIVATIONS, LEAK, dead_zone
from neurosim.engine.settings import Conventions
from neurosim.language import tr_noop
from neurosim.teaching.notation.formulas import Term, apply, number


class ActivationNotation(NamedTuple):
    """The ways of writing one activation. Callers translate its name and its sentence."""

    name: str
    sentence: str = ""
    # These build the output's formula from the sum z, and the slope's from z and the output y.
    # A step and a sign have none, as they depend on conventions: see `jump_formula`. Nor has a
    # softmax, which depends on other units. The identity has no slope, since that is always 1.
    output: Callable[[Term], Term] | None = None
    slope: Callable[[Term, Term], Term] | None = None
    # Python expressions for the outputs, in terms of the sums z.
    numpy: str = ""
    torch: str = ""


ACTIVATION_NOTATIONS = {
    "step": ActivationNotation(tr_noop("step")),
    "sign": ActivationNotation(tr_noop("sign")),
    "identity": ActivationNotation(
        tr_noop("identity"),
        tr_noop("The identity passes the sum on as it is."),
        output=lambda z: z,
        numpy="z",
        torch="z",
    ),
    "sigmoid": ActivationNotation(
        tr_noop("sigmoid"),
        tr_noop("The sigmoid squeezes the sum between 0 and 1."),
        output=lambda z: number(1) / (number(1) + apply("exp", -z)),
        slope=lambda z, y: y * (1 - y),
        numpy="np.exp(-np.logaddexp(0, -z))",
        torch="torch.sigmoid(z)",
    ),
    "tanh": ActivationNotation(
        "tanh",
        tr_noop("tanh squeezes the sum between −1 and 1."),
        output=lambda z: apply("tanh", z),
        slope=lambda z, y: 1 - y**2,
        numpy="np.tanh(z)",
        torch="torch.tanh(z)",
    ),
    "relu": ActivationNotation(
        "ReLU",
        tr_noop("ReLU keeps a positive sum, and turns any other into 0."),
        output=lambda z: apply("max", 0, z),
        slope=lambda z, y: apply("if", apply("above", apply("pencil", z), 0), 1, 0),
        numpy="np.maximum(z, 0)",
        torch="torch.relu(z)",
    ),
    "leaky_relu": ActivationNotation(
        "leaky ReLU",
        tr_noop("Leaky ReLU keeps a positive sum, and a hundredth of a negative one."),
        output=lambda z: apply("max", number(LEAK) * z, z),
        slope=lambda z, y: apply("if", apply("above", apply("pencil", z), 0), 1, LEAK),
        numpy=f"np.maximum(z, {LEAK} * z)",
        torch=f"nn.functional.leaky_relu(z, {LEAK})",
    ),
    "softmax": ActivationNotation(
        "softmax",
        tr_noop("Softmax turns the sums into shares that are positive and add up to 1."),
        numpy="np.exp(z - np.logaddexp.reduce(z, -1, keepdims=True))",
        torch="torch.softmax(z, -1)",
    ),
}


def jump_formula(activation: str, conventions: Conventions, threshold: float, z: Term) -> Term:
    """Return the formula for the output of a step or a sign, with all of its cases.

    The sum z already includes the bias, so `threshold` is not the perceptron's θ. It is 0, except
    for an ADALINE, where it lies midway between the two targets.
    """
    low, high = ACTIVATIONS[activation].no_yes_values
    # "pencil" rounds the sum, so that a tie on paper is a tie in a spreadsheet too.
    z = apply("pencil", z)
    if (zone := dead_zone(activation, conventions)) is not None:
        otherwise = apply("if", apply("below", z, -zone), low, 0)
        return apply("if", apply("above", z, zone), high, otherwise)
    test = "at_least" if conventions.step_at_zero else "above"
    return apply("if", apply(test, z, threshold), high, low)

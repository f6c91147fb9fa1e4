"""How each activation is written: by name, in words, as formulas and as Python."""

from collections.abc import Callable
from typing import NamedTuple

from neurosim.engine.activations import ACTIVATIONS, LEAK, dead_zone
from neurosim.engine.settings import Conventions
from neurosim.language import tr_noop
from neurosim.teaching.notation.formulas import Term, apply, number


class Writing(NamedTuple):
    name: str
    sentence: str = ""
    # The output from the sum z, and the slope from z and the output y. Those that lack a formula
    # here are explained one by one: a jump has conventions, and a softmax has other units.
    output: Callable[[Term], Term] | None = None
    slope: Callable[[Term, Term], Term] | None = None
    numpy: str = ""
    torch: str = ""


WRITINGS = {
    "step": Writing(tr_noop("step")),
    "sign": Writing(tr_noop("sign")),
    "identity": Writing(
        tr_noop("identity"),
        tr_noop("The identity passes the sum on as it is."),
        output=lambda z: z,
        numpy="z",
        torch="z",
    ),
    "sigmoid": Writing(
        tr_noop("sigmoid"),
        tr_noop("The sigmoid squeezes the sum between 0 and 1."),
        output=lambda z: number(1) / (number(1) + apply("exp", -z)),
        slope=lambda z, y: y * (1 - y),
        numpy="np.exp(-np.logaddexp(0, -z))",
        torch="torch.sigmoid(z)",
    ),
    "tanh": Writing(
        "tanh",
        tr_noop("tanh squeezes the sum between −1 and 1."),
        output=lambda z: apply("tanh", z),
        slope=lambda z, y: 1 - y**2,
        numpy="np.tanh(z)",
        torch="torch.tanh(z)",
    ),
    "relu": Writing(
        "ReLU",
        tr_noop("ReLU keeps a positive sum, and turns any other into 0."),
        output=lambda z: apply("max", 0, z),
        slope=lambda z, y: apply("if", apply("above", apply("pencil", z), 0), 1, 0),
        numpy="np.maximum(z, 0)",
        torch="torch.relu(z)",
    ),
    "leaky_relu": Writing(
        "leaky ReLU",
        tr_noop("Leaky ReLU keeps a positive sum, and a hundredth of a negative one."),
        output=lambda z: apply("max", number(LEAK) * z, z),
        slope=lambda z, y: apply("if", apply("above", apply("pencil", z), 0), 1, LEAK),
        numpy=f"np.maximum(z, {LEAK} * z)",
        torch=f"nn.functional.leaky_relu(z, {LEAK})",
    ),
    "softmax": Writing(
        "softmax",
        tr_noop("Softmax turns the sums into shares that are positive and add up to 1."),
        numpy="np.exp(z - np.logaddexp.reduce(z, -1, keepdims=True))",
        torch="torch.softmax(z, -1)",
    ),
}


def jump_formula(activation: str, conventions: Conventions, threshold: float, z: Term) -> Term:
    """The output of a step or a sign."""
    no, yes = ACTIVATIONS[activation].levels
    z = apply("pencil", z)
    if (zone := dead_zone(activation, conventions)) is not None:
        otherwise = apply("if", apply("below", z, -zone), no, 0)
        return apply("if", apply("above", z, zone), yes, otherwise)
    test = "at_least" if conventions.step_at_zero else "above"
    return apply("if", apply(test, z, threshold), yes, no)

"""The cost as a landscape over one or two weights, and the path that training took across it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neurosim.data.split import sample
from neurosim.engine.network import Network
from neurosim.engine.pencil import Array, floats
from neurosim.engine.scores import Scorer
from neurosim.lab import cost
from neurosim.lab.run import Run
from neurosim.lab.trace import Trace
from neurosim.project.problem import Problem

# The most multiplications to spend on one picture, and unit values to hold at once.
_BUDGET, _ROOM = 4e8, 400_000


class Landscape:
    """The loss of some examples, as a mean or as a sum, for any weights. It has no penalty."""

    def __init__(
        self, problem: Problem, places: Array, summed_over: int = 1, rule: str = ""
    ) -> None:
        """The mean is multiplied by `summed_over`. `rule` takes the place of the loss."""
        heads = tuple(replace(head, loss=rule or head.loss) for head in problem.shape.heads)
        self.shape = replace(problem.shape, dtype="float64", heads=heads)
        self.count, self._factor = len(places), summed_over
        self._inputs = floats(problem.inputs[places]).astype(float)
        self._wanted = floats(problem.wanted[places]).astype(float)
        self._scorer = Scorer(self.shape, self._inputs, self._wanted, [self.count])

    @staticmethod
    def of_training(problem: Problem, points: int, summed: bool, rule: str = "") -> "Landscape":
        """Over the training rows, or as large a sample of them as a quick picture allows."""
        most = max(int(_BUDGET / (points * problem.shape.products)), 20)
        examples = problem.examples
        rows = sample(examples.data, examples.rows[: problem.count], min(most, 500))
        places = examples.places[rows]
        return Landscape(problem, places, problem.count if summed else 1, rule)

    def costs(self, weights: Array, indices: Sequence[int], values: Array) -> Array:
        """The cost with the weights at `indices` set to each row of `values`."""
        room = max(_ROOM // cost.update_numbers(self.shape, self.count), 1)
        costs = []
        for first in range(0, len(values), room):
            part = values[first : first + room]
            stack = np.tile(floats(weights).astype(float), (len(part), 1))
            stack[:, indices] = part
            costs.append(self._scorer.score(stack)[:, 0, 0])
        return np.asarray(np.concatenate(costs) * self._factor)

    def gradient(self, weights: Array) -> Array:
        """Backpropagation's slopes. The perceptron's cost is a staircase, flat on each stair."""
        gradient = np.zeros(self.shape.count)
        if self.shape.heads[0].loss != "perceptron":
            network = Network(self.shape, floats(weights).astype(float), self.count, gradient)
            with np.errstate(all="ignore"):
                network.forward(self._inputs.T)
                network.backward(self._wanted.T)
        return gradient * (self._factor / self.count)


class GradientCheck(NamedTuple):
    weight: float
    nudge: float
    loss_below: float
    loss_above: float
    backpropagated: float

    @property
    def measured(self) -> float:
        return (self.loss_above - self.loss_below) / (2 * self.nudge)


def check_gradient(trace: Trace, index: int, nudge: float) -> GradientCheck:
    """Nudge a weight both ways, and measure the slope of the loss of a batch's examples."""
    assert trace.places is not None
    summed = trace.problem.shape.conventions.batch == "sum"
    landscape = Landscape(trace.problem, trace.places, trace.size if summed else 1)
    weight = float(trace.before[index])
    below, above = landscape.costs(
        trace.before, [index], np.array([[weight - nudge], [weight + nudge]])
    )
    return GradientCheck(weight, nudge, below, above, landscape.gradient(trace.before)[index])


def path(run: Run, step: int, indices: Sequence[int], most: int = 400) -> tuple[Array, Array]:
    """Steps from the start to this one, and these weights at each: every update, while few."""
    problem, updates = run.problem, run.problem.updates_at(step)
    if updates <= most and updates * run.seconds_per_update < 0.05:
        steps = [problem.step_at(update) for update in range(updates)]
        values = [run.weights(earlier)[list(indices)] for earlier in steps]
    else:
        states = run.checkpoints.until(updates - 1).states
        states = states[:: -(-len(states) // most)]
        steps = [problem.step_at(state.updates) for state in states]
        values = [state.values[0, list(indices)] for state in states]
    values.append(run.weights(step)[list(indices)])
    return np.array([*steps, step]), floats(np.array(values)).astype(float)

"""The cost as a landscape over one or two weights, and the path that training took across it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neurosim.data.split import sample
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import Scorer
from neurosim.engine.network import Network
from neurosim.lab.runs import time_estimates
from neurosim.lab.runs.run_record import RunRecord
from neurosim.lab.runs.trace import Trace
from neurosim.project.compiling.compiled_project import CompiledProject

# The most multiplications to spend on one picture, and unit values to hold at once.
_BUDGET, _ROOM = 4e8, 400_000


class Landscape:
    """The loss of some examples, as a mean or as a sum, for any weights. It has no penalty."""

    def __init__(
        self, compiled: CompiledProject, places: Array, summed_over: int = 1, rule: str = ""
    ) -> None:
        """The mean is multiplied by `summed_over`. `rule` takes the place of the loss."""
        heads = tuple(replace(head, loss=rule or head.loss) for head in compiled.architecture.heads)
        self.architecture = replace(compiled.architecture, dtype="float64", heads=heads)
        self.count, self._factor = len(places), summed_over
        self._inputs = floats(compiled.inputs[places]).astype(float)
        self._wanted = floats(compiled.target_values[places]).astype(float)
        self._scorer = Scorer(self.architecture, self._inputs, self._wanted, [self.count])

    @staticmethod
    def of_training(
        compiled: CompiledProject, points: int, summed: bool, rule: str = ""
    ) -> "Landscape":
        """Over the training rows, or as large a sample of them as a quick picture allows."""
        most = max(int(_BUDGET / (points * compiled.architecture.flops)), 20)
        examples = compiled.examples
        rows = sample(examples.data, examples.rows[: compiled.training_count], min(most, 500))
        places = examples.places[rows]
        return Landscape(compiled, places, compiled.training_count if summed else 1, rule)

    def costs(self, weights: Array, indices: Sequence[int], values: Array) -> Array:
        """The cost with the weights at `indices` set to each row of `values`."""
        room = max(_ROOM // time_estimates.update_numbers(self.architecture, self.count), 1)
        costs = []
        for first in range(0, len(values), room):
            part = values[first : first + room]
            stack = np.tile(floats(weights).astype(float), (len(part), 1))
            stack[:, indices] = part
            costs.append(self._scorer.score(stack)[:, 0, 0])
        return np.asarray(np.concatenate(costs) * self._factor)

    def gradient(self, weights: Array) -> Array:
        """Backpropagation's slopes. The perceptron's cost is a staircase, flat on each stair."""
        gradient = np.zeros(self.architecture.parameter_count)
        if self.architecture.heads[0].loss != "perceptron":
            network = Network(
                self.architecture, floats(weights).astype(float), self.count, gradient
            )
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
    summed = trace.compiled.architecture.conventions.batch == "sum"
    landscape = Landscape(trace.compiled, trace.places, trace.size if summed else 1)
    weight = float(trace.before[index])
    below, above = landscape.costs(
        trace.before, [index], np.array([[weight - nudge], [weight + nudge]])
    )
    return GradientCheck(weight, nudge, below, above, landscape.gradient(trace.before)[index])


def path(
    record: RunRecord, step: int, indices: Sequence[int], most: int = 400
) -> tuple[Array, Array]:
    """Steps from the start to this one, and these weights at each: every update, while few."""
    compiled, updates = record.compiled, record.compiled.updates_at(step)
    if updates <= most and updates * record.seconds_per_update < 0.05:
        steps = [compiled.step_at(update) for update in range(updates)]
        values = [record.weights(earlier)[list(indices)] for earlier in steps]
    else:
        states = record.checkpoints(updates - 1)
        states = states[:: -(-len(states) // most)]
        steps = [compiled.step_at(state.updates) for state in states]
        values = [state.values[0, list(indices)] for state in states]
    values.append(record.weights(step)[list(indices)])
    return np.array([*steps, step]), floats(np.array(values)).astype(float)

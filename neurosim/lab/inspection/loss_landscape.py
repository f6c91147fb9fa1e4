"""The cost as a landscape over one or two weights, and the path that training took across it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neurosim.data.split import stratified_sample
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import Scorer
from neurosim.engine.network import Network
from neurosim.lab.runs import time_estimates
from neurosim.lab.runs.run_record import RunRecord
from neurosim.lab.runs.trace import Trace
from neurosim.project.compiling.compiled_project import CompiledProject

# The most multiplications to spend on one picture, and unit values to hold at once.
_MOST_FLOPS = 4e8
_MOST_VALUES = 400_000


class Landscape:
    """The loss of some examples for any weights, without any penalty.

    It is their mean loss times `summed_over`. A `rule` takes the place of the project's own loss.
    """

    def __init__(
        self, compiled: CompiledProject, places: Array, summed_over: int = 1, rule: str = ""
    ) -> None:
        heads = tuple(replace(head, loss=rule or head.loss) for head in compiled.architecture.heads)
        self.architecture = replace(compiled.architecture, dtype="float64", heads=heads)
        self.count = len(places)
        self._factor = summed_over
        self._inputs = floats(compiled.inputs[places]).astype(float)
        self._targets = floats(compiled.target_values[places]).astype(float)
        self._scorer = Scorer(self.architecture, self._inputs, self._targets, [self.count])

    @staticmethod
    def of_training(
        compiled: CompiledProject, points: int, summed: bool, rule: str = ""
    ) -> "Landscape":
        """Return the landscape of as many training rows as a picture of so many points allows."""
        most = max(int(_MOST_FLOPS / (points * compiled.architecture.flops)), 20)
        examples = compiled.examples
        rows = stratified_sample(
            examples.data, examples.rows[: compiled.training_count], min(most, 500)
        )
        places = examples.places[rows]
        return Landscape(compiled, places, compiled.training_count if summed else 1, rule)

    def costs(self, weights: Array, indices: Sequence[int], values: Array) -> Array:
        """Return the cost with the weights at `indices` set to each row of `values`."""
        stack_size = max(
            _MOST_VALUES // time_estimates.update_numbers(self.architecture, self.count), 1
        )
        costs = []
        for first in range(0, len(values), stack_size):
            part = values[first : first + stack_size]
            stack = np.tile(floats(weights).astype(float), (len(part), 1))
            stack[:, indices] = part
            costs.append(self._scorer.score(stack)[:, 0, 0])
        return np.asarray(np.concatenate(costs) * self._factor)

    def gradient(self, weights: Array) -> Array:
        """Return the gradient by backpropagation. A perceptron's is 0: its cost is in steps."""
        gradient = np.zeros(self.architecture.parameter_count)
        if self.architecture.heads[0].loss != "perceptron":
            network = Network(
                self.architecture, floats(weights).astype(float), self.count, gradient
            )
            with np.errstate(all="ignore"):
                network.forward(self._inputs.T)
                network.backward(self._targets.T)
        return gradient * (self._factor / self.count)


class GradientCheck(NamedTuple):
    """A weight's gradient by backpropagation, with the losses on either side to check it by."""

    weight: float
    nudge: float
    loss_below: float
    loss_above: float
    backpropagated: float

    @property
    def measured(self) -> float:
        """The slope between the two losses."""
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
    """Return some steps up to this one, and the chosen weights at each, as [step, weight].

    A short run gives every update, and a longer one its checkpoints.
    """
    compiled = record.compiled
    updates = compiled.updates_at(step)
    if updates <= most and updates * record.seconds_per_update < 0.05:
        steps = [compiled.step_at(update) for update in range(updates)]
        values = [record.weights(earlier)[list(indices)] for earlier in steps]
    else:
        states = record.checkpoints(updates - 1)
        states = states[:: math.ceil(len(states) / most)]
        steps = [compiled.step_at(state.updates) for state in states]
        values = [state.values[0, list(indices)] for state in states]
    values.append(record.weights(step)[list(indices)])
    return np.array([*steps, step]), floats(np.array(values)).astype(float)

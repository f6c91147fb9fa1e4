"""The examples that are small enough to be worked by hand, with their weights written out."""

from collections.abc import Sequence

from neurosim.data.base import Data
from neurosim.data.rows import Rows
from neurosim.data.table.data import TableData
from neurosim.engine.settings import Conventions, Training
from neurosim.language import tr_noop
from neurosim.project.examples.example import Example, generated, layers, numbers
from neurosim.project.schema.network import LayerConfig, NetworkConfig, PlaybackSettings


def step_neuron(weights: Sequence[float], bias: float) -> NetworkConfig:
    """Return a network of one neuron with a step, starting from these weights."""
    column = [[weight] for weight in weights]
    return layers(LayerConfig("step", weights=numbers(column), biases=numbers([bias])))


def _points_beside_a_line() -> Data:
    rows = Rows.of([[0, 2, 1], [1, 3, 1], [2, 2, 0], [3, 0, 0]])
    return TableData(("x1", "x2", "y"), rows, targets=("y",))


EXAMPLES = {
    "and": Example(
        title=tr_noop("The perceptron learns AND"),
        load_data=generated("and"),
        network=step_neuron([-0.1, 0.2], bias=0.1),
        training=Training(rule="perceptron"),
        conventions=Conventions(step_at_zero=0),
        view=PlaybackSettings("medium"),
    ),
    "line": Example(
        title=tr_noop("Above or below a line"),
        load_data=_points_beside_a_line,
        network=step_neuron([0.1, -0.1], bias=0.1),
        training=Training(rule="perceptron"),
        view=PlaybackSettings("medium"),
    ),
    "adaline": Example(
        title=tr_noop("ADALINE learns OR"),
        load_data=generated("or"),
        network=step_neuron([0.1, -0.1], bias=0),
        training=Training(rule="adaline", epochs=30),
        view=PlaybackSettings("fast"),
    ),
    "by_hand": Example(
        title=tr_noop("Backpropagation by hand"),
        load_data=generated("xor"),
        network=layers(
            LayerConfig(
                "sigmoid", weights=numbers([[0.5, -0.6], [0.9, -0.7]]), biases=numbers([-0.2, 0.4])
            ),
            LayerConfig("sigmoid", weights=numbers([[0.6], [-0.4]]), biases=numbers([0.1])),
        ),
        training=Training(rate=0.5, epochs=2000),
        view=PlaybackSettings("fast", "unit"),
    ),
}

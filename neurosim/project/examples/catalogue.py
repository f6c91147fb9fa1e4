"""Ready-made projects: the handout's examples, and a few networks that learn at one press.

Homework may name any of them, and its answers depend on every setting. So each is spelled out here,
and none follows the defaults.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import generate, recipe_for
from neurosim.data.options import Augmentation, Recipe
from neurosim.data.rows import Numbers, Rows
from neurosim.data.table.data import TableData
from neurosim.data.targets import OutputName
from neurosim.engine.activations import ActivationName
from neurosim.engine.settings import Conventions, Training
from neurosim.language import InputError, tr, tr_noop
from neurosim.project.editing.edits import setting
from neurosim.project.examples import sequence_examples
from neurosim.project.schema.document import MOST_TYPED, Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig, PlaybackSettings
from neurosim.project.target_coding import partner_of


class Example(NamedTuple):
    title: str
    make: Callable[[], Project]

    def project(self) -> Project:
        return replace(self.make(), title=tr(self.title))


def written(activation: OutputName, *rows: Sequence[float]) -> LayerConfig:
    """A layer from its rows of weights, and then its biases."""
    matrix = np.array(rows, float)
    return LayerConfig(
        activation, weights=Numbers(matrix[:-1].copy()), biases=Numbers(matrix[-1].copy())
    )


def made(name: str) -> Data:
    return generate(recipe_for(name))


def neuron(data: Data, start: Sequence[float], **training: Any) -> Project:
    layer = written("step", *([value] for value in start))
    settings = replace(Training(rule="perceptron"), **training)
    return Project(
        data, NetworkConfig((layer,)), training=settings, view=PlaybackSettings("medium")
    )


def network(
    name: str, widths: Sequence[int], activation: ActivationName, **training: Any
) -> Project:
    data = made(name)
    layers = (*(LayerConfig(activation, units) for units in widths), LayerConfig(partner_of(data)))
    usual = Training(batch=10, shuffle=True, epochs=500)
    return Project(data, NetworkConfig(layers), training=replace(usual, **training))


def _handout_and() -> Project:
    project = neuron(made("and"), (-0.1, 0.2, 0.1))
    return replace(project, conventions=Conventions(step_at_zero=0))


def _handout_line() -> Project:
    rows = Rows.of([[0, 2, 1], [1, 3, 1], [2, 2, 0], [3, 0, 0]])
    return neuron(TableData(("x1", "x2", "y"), rows, targets=("y",)), (0.1, -0.1, 0.1))


def _by_hand() -> Project:
    layers = (
        written("sigmoid", (0.5, -0.6), (0.9, -0.7), (-0.2, 0.4)),
        written("sigmoid", (0.6,), (-0.4,), (0.1,)),
    )
    training = Training(rate=0.5, epochs=2000)
    return Project(
        made("xor"), NetworkConfig(layers), training=training, view=PlaybackSettings("fast", "unit")
    )


def _real(data: Data, units: int, **training: Any) -> Project:
    layers = (LayerConfig("relu", units), LayerConfig(partner_of(data)))
    usual = Training(optimizer="adam", rate=0.01, batch=16, shuffle=True, l2=0.001)
    return Project(data, NetworkConfig(layers), training=replace(usual, **training))


def _data_set(key: str, units: int, **training: Any) -> Example:
    return Example(DATA_SETS[key].title, lambda: _real(DATA_SETS[key].load(), units, **training))


def _digits() -> Project:
    """MNIST, since a mouse's strokes are more like its pictures than like those of 8×8."""
    data = replace(
        DATA_SETS["mnist"].load(), split=(80, 10, 10), augmentation=Augmentation(1.5, 15)
    )
    return _real(data, 128, rate=0.003, batch=64, epochs=15, l2=0.0001)


def _two_tasks() -> Project:
    """From a penguin's bill and flipper, its species and its mass."""
    data = DATA_SETS["penguins"].load()
    _, depth, _, mass, island, sex, species = data.columns
    data = replace(data, targets=(species, mass), ignored=(depth, island, sex))
    return _real(data, 6, epochs=160)


def _noisy_moons() -> Project:
    """Few points for many weights."""
    data = replace(generate(Recipe("moons", 240, 0.4, seed=8)), split=(50, 50, 0))
    layers = LayerConfig("tanh", 16), LayerConfig("tanh", 16), LayerConfig("sigmoid")
    training = Training(optimizer="adam", rate=0.02, batch=10, epochs=600, shuffle=True)
    return Project(data, NetworkConfig(layers), training=training)


def _tumours() -> Project:
    """Only two of the measures, so that the regions can be seen and the test is not perfect."""
    data = DATA_SETS["breast-cancer"].load()
    rows = Rows(data.rows.values[:, [0, 1, -1]], [(), (), data.rows.words[-1]])
    data = replace(data, columns=(*data.columns[:2], *data.targets), rows=rows, split=(65, 35, 0))
    return _real(data, 4, epochs=30)


EXAMPLES = {
    "and": Example(tr_noop("The perceptron learns AND"), _handout_and),
    "line": Example(tr_noop("Above or below a line"), _handout_line),
    "adaline": Example(
        tr_noop("ADALINE learns OR"),
        lambda: setting(
            neuron(made("or"), (0.1, -0.1, 0), rule="adaline", epochs=30), "view", pace="fast"
        ),
    ),
    "by_hand": Example(tr_noop("Backpropagation by hand"), _by_hand),
    "xor": Example(
        tr_noop("XOR with a hidden layer"),
        lambda: network("xor", [4], "sigmoid", rate=0.5, batch=1, shuffle=False, epochs=2000),
    ),
    "moons": Example(
        tr_noop("Two moons"), lambda: network("moons", [5, 3], "tanh", epochs=200, seed=4)
    ),
    "blobs": Example(tr_noop("Three classes"), lambda: network("blobs", [4], "tanh", epochs=100)),
    "spirals": Example(
        tr_noop("Spirals"),
        lambda: network("spirals", [8, 8], "tanh", optimizer="adam", rate=0.01, epochs=400),
    ),
    "wave": Example(tr_noop("Fitting a wave"), lambda: network("wave", [8], "tanh", epochs=1000)),
    "iris": _data_set("iris", 6, epochs=100, l2=0.007),
    "penguins": _data_set("penguins", 6, epochs=50, l2=0.007),
    "digits": Example(tr_noop("Handwritten digits"), _digits),
    "two_tasks": Example(tr_noop("Two tasks, one network"), _two_tasks),
    "six_reviews": Example(
        tr_noop("The perceptron reads six reviews"), sequence_examples.six_reviews
    ),
    "recurrence": Example(tr_noop("A recurrent unit by hand"), sequence_examples.recurrence),
    "attention": Example(tr_noop("Attention by hand"), sequence_examples.attention),
}
FIRST = "moons"
# The data sets that share their name with no example, as a lesson's scene gets them.
_OTHER_DATA_SETS = {
    "wine": _data_set("wine", 32, rate=0.003, epochs=300, l2=0.007),
    "breast-cancer": _data_set("breast-cancer", 32, rate=0.003, epochs=90, l2=0.007),
    "tumours": Example(DATA_SETS["breast-cancer"].title, _tumours),
    "heart": _data_set("heart", 6, epochs=20),
    "heart-told": Example(
        DATA_SETS["heart-balanced"].title,
        lambda: _real(replace(DATA_SETS["heart-balanced"].load(), ignored=()), 6, epochs=20),
    ),
    "noisy-moons": Example(tr_noop("Two moons"), _noisy_moons),
    "heart-balanced": _data_set("heart-balanced", 6, epochs=20),
    "auto-mpg": _data_set("auto-mpg", 16, epochs=140),
    "mnist": _data_set("mnist", 64, rate=0.001, batch=32, epochs=20),
    "fashion": _data_set("fashion", 64, rate=0.001, batch=32, epochs=20),
    "shapes": _data_set("shapes", 64, rate=0.001, batch=32, epochs=30),
    "shapes-biased": _data_set("shapes-biased", 64, rate=0.001, batch=32, epochs=30),
}


def exercise(inputs: int, widths: Sequence[int], outputs: int) -> Project:
    """A textbook's network, with one example to type over and weights of two decimals."""
    if not (0 < inputs <= MOST_TYPED and 0 < outputs <= MOST_TYPED):
        raise InputError(
            tr("Give from 1 to {n} inputs, and as many outputs at most.", n=MOST_TYPED)
        )
    targets = tuple(f"y{k + 1}" for k in range(outputs)) if outputs > 1 else ("y",)
    columns = (*(f"x{k + 1}" for k in range(inputs)), *targets)
    data = TableData(columns, Rows(np.zeros((1, len(columns)))), targets=targets)
    layers = (*(LayerConfig("sigmoid", units) for units in widths), LayerConfig("sigmoid"))
    network = NetworkConfig(layers, start="small")
    return Project(
        data,
        network,
        training=Training(rate=0.5, epochs=2000),
        view=PlaybackSettings("fast", "unit"),
    )


def built_in(name: str) -> Project | None:
    """What a lesson's scene means by the name of an example or of a data set."""
    if name in EXAMPLES:
        return EXAMPLES[name].project()
    if name in sequence_examples.SCENES:
        return sequence_examples.SCENES[name]()
    if name and name not in _OTHER_DATA_SETS:
        raise InputError(tr("scene: there is no “{name}”.", name=name))
    return _OTHER_DATA_SETS[name].make() if name else None

"""Dense networks that learn at one press, on generated points and on the data sets that ship."""

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import generate
from neurosim.data.options import Augmentation, Recipe
from neurosim.data.rows import Rows
from neurosim.engine.settings import Training
from neurosim.language import tr_noop
from neurosim.project.examples.example import Example, data_set, generated, layers
from neurosim.project.schema.network import LayerConfig


def _adam(*, epochs: int, rate: float = 0.01, batch: int = 16, l2: float = 0.001) -> Training:
    return Training(optimizer="adam", rate=rate, batch=batch, epochs=epochs, shuffle=True, l2=l2)


def _augmented_digits() -> Data:
    """Return MNIST, whose pictures are more like a mouse's strokes than those of 8 × 8 are."""
    augmentation = Augmentation(shift=1.5, rotate=15)
    return replace(DATA_SETS["mnist"].load(), split=(80, 10, 10), augmentation=augmentation)


def _penguins_with_two_targets() -> Data:
    """Return the penguins, to tell the species and the mass from the bill and the flipper."""
    data = DATA_SETS["penguins"].load()
    _, depth, _, mass, island, sex, species = data.columns
    return replace(data, targets=(species, mass), ignored=(depth, island, sex))


def _noisy_moons() -> Data:
    """Return so few and such noisy points that a network of many weights overfits them."""
    return replace(generate(Recipe("moons", count=240, noise=0.4, seed=8)), split=(50, 50, 0))


def _tumours_with_two_measures() -> Data:
    """Return only two measures, so that the regions can be seen and the test is not perfect."""
    data = DATA_SETS["breast-cancer"].load()
    rows = Rows(data.rows.values[:, [0, 1, -1]], [(), (), data.rows.words[-1]])
    return replace(data, columns=(*data.columns[:2], *data.targets), rows=rows, split=(65, 35, 0))


EXAMPLES = {
    "xor": Example(
        title=tr_noop("XOR with a hidden layer"),
        load_data=generated("xor"),
        network=layers(LayerConfig("sigmoid", 4), LayerConfig("sigmoid")),
        training=Training(rate=0.5, epochs=2000),
    ),
    "moons": Example(
        title=tr_noop("Two moons"),
        load_data=generated("moons"),
        network=layers(LayerConfig("tanh", 5), LayerConfig("tanh", 3), LayerConfig("sigmoid")),
        training=Training(batch=10, epochs=200, shuffle=True, seed=4),
    ),
    "blobs": Example(
        title=tr_noop("Three classes"),
        load_data=generated("blobs"),
        network=layers(LayerConfig("tanh", 4), LayerConfig("softmax")),
        training=Training(batch=10, epochs=100, shuffle=True),
    ),
    "spirals": Example(
        title=tr_noop("Spirals"),
        load_data=generated("spirals"),
        network=layers(LayerConfig("tanh", 8), LayerConfig("tanh", 8), LayerConfig("sigmoid")),
        training=Training(optimizer="adam", rate=0.01, batch=10, epochs=400, shuffle=True),
    ),
    "wave": Example(
        title=tr_noop("Fitting a wave"),
        load_data=generated("wave"),
        network=layers(LayerConfig("tanh", 8), LayerConfig("identity")),
        training=Training(batch=10, epochs=1000, shuffle=True),
    ),
    "iris": Example(
        title=DATA_SETS["iris"].title,
        load_data=data_set("iris"),
        network=layers(LayerConfig("relu", 6), LayerConfig("softmax")),
        training=_adam(epochs=100, l2=0.007),
    ),
    "penguins": Example(
        title=DATA_SETS["penguins"].title,
        load_data=data_set("penguins"),
        network=layers(LayerConfig("relu", 6), LayerConfig("softmax")),
        training=_adam(epochs=50, l2=0.007),
    ),
    "digits": Example(
        title=tr_noop("Handwritten digits"),
        load_data=_augmented_digits,
        network=layers(LayerConfig("relu", 128), LayerConfig("softmax")),
        training=_adam(rate=0.003, batch=64, epochs=15, l2=0.0001),
    ),
    "two_tasks": Example(
        title=tr_noop("Two tasks, one network"),
        load_data=_penguins_with_two_targets,
        network=layers(LayerConfig("relu", 6), LayerConfig("auto")),
        training=_adam(epochs=160),
    ),
}

SCENES = {
    "noisy-moons": Example(
        load_data=_noisy_moons,
        network=layers(LayerConfig("tanh", 16), LayerConfig("tanh", 16), LayerConfig("sigmoid")),
        training=Training(optimizer="adam", rate=0.02, batch=10, epochs=600, shuffle=True),
    ),
    "wine": Example(
        load_data=data_set("wine"),
        network=layers(LayerConfig("relu", 32), LayerConfig("softmax")),
        training=_adam(rate=0.003, epochs=300, l2=0.007),
    ),
    "breast-cancer": Example(
        load_data=data_set("breast-cancer"),
        network=layers(LayerConfig("relu", 32), LayerConfig("sigmoid")),
        training=_adam(rate=0.003, epochs=90, l2=0.007),
    ),
    "tumours": Example(
        load_data=_tumours_with_two_measures,
        network=layers(LayerConfig("relu", 4), LayerConfig("sigmoid")),
        training=_adam(epochs=30),
    ),
    "heart": Example(
        load_data=data_set("heart"),
        network=layers(LayerConfig("relu", 6), LayerConfig("sigmoid")),
        training=_adam(epochs=20),
    ),
    "heart-balanced": Example(
        load_data=data_set("heart-balanced"),
        network=layers(LayerConfig("relu", 6), LayerConfig("sigmoid")),
        training=_adam(epochs=20),
    ),
    "heart-told": Example(
        load_data=lambda: replace(DATA_SETS["heart-balanced"].load(), ignored=()),
        network=layers(LayerConfig("relu", 6), LayerConfig("sigmoid")),
        training=_adam(epochs=20),
    ),
    "auto-mpg": Example(
        load_data=data_set("auto-mpg"),
        network=layers(LayerConfig("relu", 16), LayerConfig("identity")),
        training=_adam(epochs=140),
    ),
    "mnist": Example(
        load_data=data_set("mnist"),
        network=layers(LayerConfig("relu", 64), LayerConfig("softmax")),
        training=_adam(rate=0.001, batch=32, epochs=20),
    ),
    "fashion": Example(
        load_data=data_set("fashion"),
        network=layers(LayerConfig("relu", 64), LayerConfig("softmax")),
        training=_adam(rate=0.001, batch=32, epochs=20),
    ),
    "shapes": Example(
        load_data=data_set("shapes"),
        network=layers(LayerConfig("relu", 64), LayerConfig("softmax")),
        training=_adam(rate=0.001, batch=32, epochs=30),
    ),
    "shapes-biased": Example(
        load_data=data_set("shapes-biased"),
        network=layers(LayerConfig("relu", 64), LayerConfig("softmax")),
        training=_adam(rate=0.001, batch=32, epochs=30),
    ),
}

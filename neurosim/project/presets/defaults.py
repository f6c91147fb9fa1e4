"""The network and the training that a new table of data gets, chosen to learn well as they are.

`benchmarks/accuracy.py` measures them against scikit-learn's.
"""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.examples import examples_of
from neurosim.data.options import Augmentation
from neurosim.data.split import TRAINING
from neurosim.data.targets import fit_targets
from neurosim.engine.settings import Training
from neurosim.language import InputError, tr
from neurosim.project.presets import sequence_families
from neurosim.project.presets.sequence_families import Model
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig, PlaybackSettings
from neurosim.project.target_coding import is_truth_table, partner_of


class _Size(NamedTuple):
    """What a table gets if it has fewer training rows than `rows`."""

    rows: float
    units: int
    batch: int
    rate: float
    updates: int


# More rows hold more detail, which takes more units, and more and steadier steps.
_SIZES = (
    _Size(300, units=16, batch=64, rate=0.01, updates=600),
    _Size(1000, units=32, batch=128, rate=0.005, updates=1200),
    _Size(3000, units=64, batch=256, rate=0.005, updates=2500),
    _Size(math.inf, units=128, batch=256, rate=0.003, updates=5000),
)


class _Table(NamedTuple):
    """All that the choice depends on. Only training rows count, and a number has no classes."""

    rows: int
    inputs: int
    classes: int
    is_pictures: bool

    @property
    def size(self) -> _Size:
        return next(size for size in _SIZES if self.rows < size.rows)

    @property
    def is_curve(self) -> bool:
        return self.inputs == 1 and not self.classes


def project_for(data: Data, title: str = "", model: Model | None = None) -> Project:
    """Pictures get a convolutional network, unless they are too small, and text a transformer."""
    data.check()
    if data.sequence and not model:
        model = "transformer" if data.text else "recurrent"
    data = sequence_families.as_read_by(data, model or "dense")
    if model == "convolution" and not data.maps:
        raise InputError(tr("A convolution needs pictures."))
    is_picture = data.maps and min(data.maps[1:]) >= 6 and not data.autoencode
    model = model or ("convolution" if is_picture else "dense")
    output = LayerConfig(partner_of(data))
    if data.sequence:
        layers = sequence_families.hidden_layers(
            data, model, sequence_families.usual_size(data, model)
        )
        training, view = (
            sequence_families.usual_training(data, model),
            PlaybackSettings(grain="position"),
        )
        return Project(
            data, NetworkConfig((*layers, output)), title=title, training=training, view=view
        )
    examples = examples_of(data)
    rows, inputs = examples.counts[TRAINING], len(examples.encoder.names)
    if model == "convolution":
        hidden, training = _windows(*data.maps or ()), _picture_training(rows)
        if hidden[-1].dropout and data.augmentation == Augmentation():
            data = replace(data, augmentation=Augmentation(shift=1))
    elif data.sentences:
        training = _counts_training(rows)
        return Project(
            data, NetworkConfig((output,), start="zeros"), title=title, training=training
        )
    elif data.series:
        return _forecaster(data, title, rows)
    elif is_truth_table(data):
        hidden = [LayerConfig("sigmoid", max(4, 2 * inputs))]
        training = Training(rate=0.5 if output.activation == "sigmoid" else 0.2, epochs=2000)
    else:
        targets = fit_targets(data, partner_of(data), examples.rows[:rows])
        table = _Table(rows, inputs, sum(len(t.classes) for t in targets), bool(data.image))
        hidden, training = _hidden(table), _training(table)
    return Project(data, NetworkConfig((*hidden, output)), title=title, training=training)


def _counts_training(rows: int) -> Training:
    """With no hidden layer, each word's weight is its push on the answer."""
    if rows < 20:
        return Training(rate=0.5)
    batch = 32 if rows < 5000 else 128
    epochs = min(max(round(600 * batch / rows), 4), 100)
    l2 = float(f"{1 / rows:.2g}")
    return _cooling(0.02, batch, epochs, l2)


def _cooling(rate: float, batch: int, epochs: int, l2: float) -> Training:
    """Adam, with a rate that falls until the last epoch."""
    adam = Training(optimizer="adam", rate=rate, batch=batch, epochs=epochs, shuffle=True)
    return replace(adam, l2=l2, cool_down=epochs)


def _forecaster(data: Data, title: str, rows: int) -> Project:
    """A skip past the hidden layer carries a straight-line forecast, which that layer mends."""
    layers = LayerConfig("tanh", 8), LayerConfig("identity", sources=(0, 1))
    batch = 32 if rows < 3000 else 128
    epochs = min(max(round(1500 / math.ceil(rows / batch)), 10), 300)
    # The less a straight line can tell, the more of what is learned would be noise.
    examples, (target,) = examples_of(data), data.targets
    inputs = examples.inputs("float64")[:rows][-5000:]
    wanted = data.rows.values[examples.rows[:rows][-5000:], data.columns.index(target)]
    misses = wanted - inputs @ np.linalg.lstsq(inputs, wanted)[0]
    untold = (misses**2).sum() / max(len(inputs) - inputs.shape[1], 1) / (wanted.var() or 1)
    l2 = float(f"{len(data.inputs) * max(untold, 0.02) / max(1 - untold, 0.02) / rows:.2g}")
    training = _cooling(0.01, batch, epochs, l2)
    return Project(data, NetworkConfig(layers), title=title, training=training)


def _windows(channels: int, height: int, width: int) -> list[LayerConfig]:
    """Convolutions, each followed by a pooling, until the maps are a few cells wide."""
    layers: list[LayerConfig] = []
    side = min(height, width)
    # Ink starts with a few large filters. Colours, and tiny pictures, take more and smaller.
    is_ink = channels == 1 and side >= 20
    while side > 6 or not layers:
        size = 5 if is_ink and not layers else min(3, side)
        filters = 32 if layers else 8 if is_ink else 16
        layers.append(
            LayerConfig("relu", kind="convolution").with_options(filters=filters, size=size)
        )
        if (side := side - size + 1) >= 4:
            layers.append(LayerConfig(kind="pooling"))
            side //= 2
    layers[-1] = replace(layers[-1], dropout=0.2 if is_ink else 0.0)
    return layers


def _picture_training(rows: int) -> Training:
    """About 1,500 updates; a third of that for the few hundred photos of a class."""
    batch = 32 if rows >= 1000 else 16
    epochs = min(max(round(1500 * batch / rows / (1 if rows >= 1000 else 3)), 3), 60)
    return Training(
        optimizer="adam", rate=0.003, batch=batch, epochs=epochs, shuffle=True, l2=0.0001
    )


def _hidden(table: _Table) -> list[LayerConfig]:
    if table.is_curve:
        # Units of the first layer all start with their bend at 0, and spread out slowly.
        return [LayerConfig("relu", 32)] * 2
    units = table.size.units
    if table.classes >= 10:
        # Each class needs some units of its own.
        units = min(4 * units, 128)
    elif table.inputs <= 2:
        units = max(units, 32)
    elif table.inputs > 12 and not table.classes:
        # Every spare weight adds some noise to a number.
        units = min(units, 64)
    return [LayerConfig("relu", units)]


def _training(table: _Table) -> Training:
    size = table.size
    updates = size.updates
    if table.inputs <= 2:
        # The rows cover a line or a plane closely enough to show fine detail.
        updates = max(updates, 2000)
    elif table.inputs > 100 or table.is_pictures:
        # A step moves so many weights of each unit that fewer steps get as far.
        updates //= 4
    epochs = round(updates / math.ceil(table.rows / size.batch), -1)
    return Training(
        optimizer="adam",
        rate=0.01 if table.is_curve else size.rate,
        batch=size.batch,
        epochs=int(min(max(epochs, 10), 500)),
        shuffle=True,
        l2=float(f"{_penalty(table) / table.rows:.2g}"),
    )


def _penalty(table: _Table) -> float:
    """The weight of the L2 penalty against the loss of all the rows together."""
    if table.inputs <= 2 and table.classes:
        return 0.3
    # Each input is one more way to learn noise by heart, but a few rows cannot outweigh much.
    penalty: float = min(0.4 * table.inputs, table.rows**0.25)
    # Pixels vary less than scaled numbers, and so need larger weights. More classes need more.
    return penalty * (0.25 if table.is_pictures else 0.7 if table.classes > 2 else 1)

"""What a project must satisfy beyond the types of its keys. Each message names the key."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from neurosim.data.split import UNUSED
from neurosim.data.table import MOST_COLUMNS, MOST_ROWS, Data
from neurosim.data.targets import Target
from neurosim.engine.losses import LOG_LOSSES
from neurosim.engine.pencil import Array
from neurosim.engine.settings import Shape
from neurosim.language import InputError, show_count, tr
from neurosim.project.document import MOST_UNITS, MOST_WEIGHTS, Layer, Project

# The values of one batch, for every unit, must fit in an old PC's memory.
MOST_BATCH_VALUES = 50_000_000


class BadKey(InputError):
    def __init__(self, key: str, cause: str) -> None:
        super().__init__(f"{key}: {cause}")
        self.cause = cause


def check_data(data: Data) -> None:
    rows, columns = data.rows.values.shape
    if not 0 < rows <= MOST_ROWS or columns > MOST_COLUMNS:
        raise BadKey(
            "data.rows",
            tr(
                "A table has from 1 to {rows} rows, and at most {columns} columns.",
                rows=show_count(MOST_ROWS),
                columns=show_count(MOST_COLUMNS),
            ),
        )
    if columns != len(data.columns):
        raise BadKey(
            "data.rows",
            tr("Each row needs one value for each of the {n} columns.", n=len(data.columns)),
        )
    known = set(data.columns)
    for key in ("columns", "targets", "ignored", "categories"):
        for name, times in Counter(getattr(data, key)).items():
            if times > 1:
                raise BadKey(f"data.{key}", tr("“{name}” stands twice.", name=name))
            if name not in known:
                raise BadKey(f"data.{key}", tr("There is no column “{name}”.", name=name))
    if not data.targets:
        raise BadKey("data.targets", tr("Name at least one target column."))
    if abs(sum(data.split) - 100) > 1e-6 or not data.split[0]:
        raise BadKey("data.split", tr("The shares must add up to 100, with some for training."))
    sets = None if data.sets is None else data.sets.array
    if sets is not None and (sets.shape != (rows,) or not np.isin(sets, range(UNUSED)).all()):
        raise BadKey("data.sets", tr("Give 0, 1 or 2 for each row."))
    if data.image and not data.fits_image():
        raise BadKey("data.image", tr("A picture needs one input column for each pixel."))


def check_rule(project: Project) -> None:
    layers, training = project.network.layers, project.training
    output = layers[-1].activation
    if training.rule != "backprop" and (len(layers) > 1 or output not in ("step", "sign")):
        raise BadKey(
            "training.rule",
            tr("A perceptron or an ADALINE is a single layer with a step or a sign."),
        )
    if training.loss == "log" and output not in (*LOG_LOSSES, "auto"):
        raise BadKey("training.loss", tr("Log loss needs a sigmoid or a softmax output."))
    if project.conventions.perceptron_update == "target" and output == "step":
        raise BadKey(
            "conventions.perceptron_update",
            tr("Updating by the target needs a sign, whose targets are −1 and +1."),
        )


def check_layers(layers: Sequence[Layer], sizes: tuple[int, ...], batch: int) -> None:
    for index, layer in enumerate(layers):
        key, (inputs, units) = f"network.layers[{index}]", sizes[index : index + 2]
        last = index == len(layers) - 1
        if not 0 < units <= MOST_UNITS:
            cause = tr("Give the layer from 1 to {n} units, or its weights.", n=MOST_UNITS)
            raise BadKey(f"{key}.units", cause)
        if layer.units not in (None, units):
            raise BadKey(f"{key}.units", tr("It must be {n}, to fit the rest.", n=units))
        if layer.weights is not None and layer.weights.array.shape != (inputs, units):
            cause = tr(
                "It needs a row for each input ({inputs}), with a number for each unit ({units}).",
                inputs=inputs,
                units=units,
            )
            raise BadKey(f"{key}.weights", cause)
        if layer.biases is not None and layer.biases.array.shape != (units,):
            raise BadKey(f"{key}.biases", tr("It needs a number for each unit ({n}).", n=units))
        for name, numbers in (("weights", layer.weights), ("biases", layer.biases)):
            if numbers and not (
                numbers.array.dtype.kind == "f" and np.isfinite(numbers.array).all()
            ):
                raise BadKey(f"{key}.{name}", tr("It must hold numbers only."))
        if layer.activation == "auto" and not last:
            raise BadKey(f"{key}.activation", tr("Only the output layer can be “auto”."))
        if last and (layer.dropout or layer.off):
            name = "dropout" if layer.dropout else "off"
            raise BadKey(f"{key}.{name}", tr("The output layer must keep all of its units."))
        links = {"frozen": layer.frozen, "cut": layer.cut, "off": [(0, u) for u in layer.off]}
        for name, places in links.items():
            if any(source >= inputs or unit >= units for source, unit in places):
                raise BadKey(f"{key}.{name}", tr("It names a unit that does not exist."))
    check_size(sizes)
    if batch * sum(sizes) > MOST_BATCH_VALUES:
        most = show_count(MOST_BATCH_VALUES // sum(sizes))
        raise BadKey("training.batch", tr("This network takes batches of at most {n}.", n=most))


def check_size(sizes: Sequence[int]) -> None:
    if sum((inputs + 1) * units for inputs, units in pairwise(sizes)) > MOST_WEIGHTS:
        raise BadKey(
            "network.layers", tr("A network has at most {n} weights.", n=show_count(MOST_WEIGHTS))
        )


def check_targets(shape: Shape, targets: Sequence[Target], wanted: Array) -> None:
    """Log loss means something only for targets that are probabilities."""
    for head, target in zip(shape.heads, targets, strict=True):
        values = wanted[:, head.span]
        if head.loss in LOG_LOSSES.values() and ((values < 0) | (values > 1)).any():
            cause = tr(
                "Log loss needs targets from 0 to 1, and “{name}” has others. "
                "Choose another output activation, or squared error.",
                name=target.name,
            )
            raise BadKey("training.loss", cause)
        if head.loss == "categorical_log" and (abs(values.sum(axis=1) - 1) > 1e-6).any():
            raise BadKey("data.targets", tr("With softmax, each row's targets must add up to 1."))

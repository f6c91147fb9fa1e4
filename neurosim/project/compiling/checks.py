"""What a project must satisfy beyond the types of its keys. Each message names the key."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from neurosim.data import series
from neurosim.data.split import UNUSED
from neurosim.data.table import MOST_COLUMNS, MOST_ROWS, Data
from neurosim.data.targets import Target
from neurosim.engine.activations import JUMPS
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.engine.losses import LOG_LOSSES
from neurosim.language import InputError, show_count, tr
from neurosim.project.schema.document import Project

# The values of one batch, for every unit, must fit in an old PC's memory.
MOST_BATCH_VALUES = 50_000_000


class BadKey(InputError):
    def __init__(self, key: str, cause: str, about: str = "") -> None:
        super().__init__(f"{key}: {cause}{about}")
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
    if data.autoencode and (data.targets != data.inputs or data.features):
        cause = tr(
            "List as the targets every column that is not ignored, in order, and no features."
        )
        raise BadKey("data.autoencode", cause)
    if abs(sum(data.split) - 100) > 1e-6 or not data.split[0]:
        raise BadKey("data.split", tr("The shares must add up to 100, with some for training."))
    sets = None if data.sets is None else data.sets.array
    if sets is not None and (sets.shape != (rows,) or not np.isin(sets, range(UNUSED)).all()):
        raise BadKey("data.sets", tr("Give 0, 1 or 2 for each row."))
    if data.image and not data.fits_image():
        raise BadKey("data.image", tr("A picture needs one input column for each pixel."))
    _check_sequence(data)


def _check_sequence(data: Data) -> None:
    for name in data.words.columns if data.words else ():
        if name not in data.columns or not data.rows.words[data.columns.index(name)]:
            raise BadKey("data.words", tr("Column “{column}” holds no words.", column=name))
    if data.series and (
        data.inputs != data.columns[2 : 2 + data.series.past]
        or data.targets != (data.columns[-1 if data.series.relative else 1],)
        or len(data.columns) != 2 + data.series.past + 2 * data.series.relative
        or any(data.rows.words[1:])
        or data.features
    ):
        raise BadKey(
            "data.series", tr("A series' inputs are its earlier values, and nothing else.")
        )
    if data.series and not series.has_sound_dates(data):
        raise BadKey(
            "data.rows", tr("Each row of a series needs a later date than the row before.")
        )
    if data.text and not (data.tokens and data.text.body.values.shape == (1, 1)):
        raise BadKey("data.text", tr("It needs “tokens”, and the text as one cell."))
    if not data.sequence:
        if data.tokens:
            raise BadKey("data.sequence", tr("This key is missing."))
        return
    if data.image or data.features or data.autoencode:
        raise BadKey("data.sequence", tr("A sequence takes no picture, feature or autoencoder."))
    if data.sentences:
        if data.sentences != data.inputs or data.tokens:
            cause = tr(
                "A network that reads word by word takes no other input. Ignore the other columns."
            )
            raise BadKey("data.sequence", cause)
        return
    columns = [*map(data.columns.index, data.inputs)]
    if (
        not columns
        or len(columns) % data.sequence
        or (data.tokens and len(columns) > data.sequence)
    ):
        cause = tr(
            "The {n} input columns do not make {length} positions of equal width. "
            "A token takes one.",
            n=len(columns),
            length=data.sequence,
        )
        raise BadKey("data.sequence", cause)
    if not data.tokens and any(map(data.is_category, columns)):
        raise BadKey("data.tokens", tr("A sequence of words or categories needs the list of them."))
    if data.tokens and len({*map(str, data.tokens)}) < len(data.tokens):
        name = Counter(map(str, data.tokens)).most_common(1)[0][0]
        raise BadKey("data.tokens", tr("“{name}” stands twice.", name=name))
    if data.tokens and not data.text:
        is_empty = np.isnan(data.rows.values[:, columns])
        if (gaps := is_empty[:, 0] | (is_empty[:, :-1] > is_empty[:, 1:]).any(axis=1)).any():
            cause = tr(
                "Row {row} has a gap. Only a sequence's last cells may be empty.",
                row=int(gaps.argmax()) + 1,
            )
            raise BadKey("data.rows", cause)


def check_rule(project: Project) -> None:
    layers, training, output = project.network.layers, project.training, project.network.output
    if training.rule != "backprop" and (len(layers) > 1 or output not in JUMPS):
        raise BadKey(
            "training.rule",
            tr("A perceptron or an ADALINE is a single layer with a step or a sign."),
        )
    if training.rule != "backprop" and project.data.sequence:
        raise BadKey("training.rule", tr("A sequence is learned by backpropagation."))
    if project.data.has_tokens and (
        project.network.input_dropout or project.data.augmentation.noise
    ):
        raise BadKey("network.input_dropout", tr("Tokens take no input dropout, and no noise."))
    if project.data.sentences and project.data.augmentation.noise:
        raise BadKey("data.augmentation", tr("Counts of words take no noise."))
    if training.loss == "log" and not {*layers[-1].activations} & {*LOG_LOSSES, "auto"}:
        raise BadKey("training.loss", tr("Log loss needs a sigmoid or a softmax output."))
    if project.conventions.perceptron_update == "target" and output == "step":
        raise BadKey(
            "conventions.perceptron_update",
            tr("Updating by the target needs a sign, whose targets are −1 and +1."),
        )


def check_batch(architecture: Architecture, batch: int) -> None:
    if batch * architecture.values > MOST_BATCH_VALUES:
        most = show_count(MOST_BATCH_VALUES // architecture.values)
        raise BadKey("training.batch", tr("This network takes batches of at most {n}.", n=most))


def check_targets(architecture: Architecture, targets: Sequence[Target], wanted: Array) -> None:
    """Log loss means something only for targets that are probabilities."""
    for head, target in zip(architecture.heads, targets, strict=True):
        if head.is_numbered:
            continue
        values = wanted[:, head.span].reshape(len(wanted), -1, head.positions)
        if head.loss in LOG_LOSSES.values() and ((values < 0) | (values > 1)).any():
            cause = tr(
                "Log loss needs targets from 0 to 1, and “{name}” has others. "
                "Choose another output activation, or squared error.",
                name=target.name,
            )
            raise BadKey("training.loss", cause)
        if head.loss == "categorical_log" and (abs(values.sum(axis=1) - 1) > 1e-6).any():
            raise BadKey("data.targets", tr("With softmax, each row's targets must add up to 1."))

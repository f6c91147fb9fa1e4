"""Checking that the fields of a project's data fit each other, beyond having the right types.

Each fault is a `BadKey`, which names the key of the project file that is wrong.
"""

from collections import Counter

import numpy as np

from neurosim.data.columns import NamedColumns
from neurosim.data.rows import MOST_COLUMNS, MOST_ROWS
from neurosim.language import InputError, show_count, tr


class BadKey(InputError):
    """A fault in a project, with the key of the file under which it can be mended."""

    def __init__(self, key: str, cause: str, about: str = "") -> None:
        super().__init__(f"{key}: {cause}{about}")
        self.cause = cause


def check_columns(data: NamedColumns) -> None:
    """Check the size of the table, the roles of its columns and its split."""
    _check_size(data)
    _check_roles(data)
    _check_split(data)
    for name in data.sentence_columns:
        if name not in data.columns or not data.rows.words[data.columns.index(name)]:
            raise BadKey("data.words", tr("Column “{column}” holds no words.", column=name))


def check_may_be_sequence(data: NamedColumns) -> None:
    """Refuse the options that mean nothing when the inputs are read position by position."""
    if data.features or data.autoencode:
        raise no_sequence_error()


def no_sequence_error() -> BadKey:
    """Return the error for an option that a sequence cannot have."""
    return BadKey("data.sequence", tr("A sequence takes no picture, feature or autoencoder."))


def check_positions(data: NamedColumns, length: int) -> None:
    """Check that the input columns make this many positions, of numbers or of one token each."""
    check_may_be_sequence(data)
    columns = data.column_indices(data.inputs)
    token_counts = Counter(data.token_names)
    if not columns or len(columns) % length or (token_counts and len(columns) > length):
        cause = tr(
            "The {n} input columns do not make {length} positions of equal width. "
            "A token takes one.",
            n=len(columns),
            length=length,
        )
        raise BadKey("data.sequence", cause)
    if not token_counts and any(map(data.is_category, columns)):
        raise BadKey("data.tokens", tr("A sequence of words or categories needs the list of them."))
    for name, times in token_counts.most_common(1):
        if times > 1:
            raise BadKey("data.tokens", tr("“{name}” stands twice.", name=name))


def _check_size(data: NamedColumns) -> None:
    """Check that the table is within the limits, and has a column for each name."""
    rows, columns = data.rows.values.shape
    if not 0 < rows <= MOST_ROWS or columns > MOST_COLUMNS:
        cause = tr(
            "A table has from 1 to {rows} rows, and at most {columns} columns.",
            rows=show_count(MOST_ROWS),
            columns=show_count(MOST_COLUMNS),
        )
        raise BadKey("data.rows", cause)
    if columns != len(data.columns):
        cause = tr("Each row needs one value for each of the {n} columns.", n=len(data.columns))
        raise BadKey("data.rows", cause)


def _check_roles(data: NamedColumns) -> None:
    """Check that each role lists existing columns, once each, and that there is a target."""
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


def _check_split(data: NamedColumns) -> None:
    """Check the shares of the sets, and each row's set if those are written down."""
    if abs(sum(data.split) - 100) > 1e-6 or not data.split[0]:
        raise BadKey("data.split", tr("The shares must add up to 100, with some for training."))
    if data.sets is None:
        return
    sets = data.sets.array
    if sets.shape != (len(data.rows),) or not np.isin(sets, (0, 1, 2)).all():
        raise BadKey("data.sets", tr("Give 0, 1 or 2 for each row."))

"""What a network's outputs should be: a project's targets, encoded as the engine compares them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from neurosim.data.base import Data
from neurosim.data.checks import BadKey
from neurosim.data.examples import examples_of
from neurosim.data.split import TRAINING, UNUSED
from neurosim.data.targets import Target, fit_targets
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, convert
from neurosim.language import tr
from neurosim.project.compiling import checks
from neurosim.project.schema.document import Project


def targets_of(project: Project) -> list[Target]:
    """Return how each of a project's targets is encoded, as fitted on the training rows."""
    data = project.data
    examples = examples_of(data)
    answers_each_position = bool(data.sequence) and not project.network.summarises
    if answers_each_position and len(data.targets) % data.positions:
        cause = tr(
            "The last layer gives {n} positions, and each needs its targets. "
            "For one answer, put a summary before it.",
            n=data.sequence,
        )
        raise BadKey("data.targets", cause)
    training_rows = examples.rows[examples.span(TRAINING)]
    return fit_targets(data, project.network.output, training_rows, answers_each_position)


def target_values_of(data: Data, targets: Sequence[Target], architecture: Architecture) -> Array:
    """Return the encoded targets, with a row for each example. Raise BadKey if any do not suit.

    If there are targets at each position of a sequence, a row ends with one more number for each
    position. That is the position's share of the example's loss, or 0 if it has no target.
    """
    if targets[0].position_columns:
        return _checked_by_position(data, targets, architecture)
    examples = examples_of(data)
    # A row with no target is in no set, and is never read.
    is_used = examples.sets != UNUSED
    if data.autoencode:
        cells = examples.encoder.filled(data.rows.values)
        values = np.hstack([target.encode(cells) for target in targets])
    else:
        _check_no_gaps(data, is_used)
        values = np.hstack([target.encode_table() for target in targets])
    checks.check_targets(architecture, targets, values[is_used])
    return convert(np.nan_to_num(values[examples.rows]), architecture.dtype)


def _check_no_gaps(data: Data, is_used: Array) -> None:
    """Raise BadKey if a row is in a set but lacks some of its targets, as only a sequence can."""
    has_gap = is_used & np.isnan(data.cells_in_columns(data.column_indices(data.targets))).any(
        axis=1
    )
    if has_gap.any():
        row = int(has_gap.argmax()) + 1
        raise BadKey("data.rows", tr("Row {row} lacks one of its targets.", row=row))


def _checked_by_position(
    data: Data, targets: Sequence[Target], architecture: Architecture
) -> Array:
    """Return `_values_and_shares`, after checking the positions that have a target."""
    values_and_shares = _values_and_shares(data, tuple(targets), architecture.dtype)
    if not architecture.heads[0].is_numbered:
        length = architecture.sequence_length
        values = values_and_shares[:, :-length]
        shares = values_and_shares[:, -length:]
        is_scored = np.tile(shares, architecture.specs[-1].columns)
        checks.check_targets(architecture, targets, np.where(is_scored, values, np.nan))
    return values_and_shares


@lru_cache(maxsize=2)
def _values_and_shares(data: Data, targets: tuple[Target, ...], dtype: str) -> Array:
    """Return each example's targets at all positions, and then each position's share of loss."""
    examples = examples_of(data)
    cells = data.rows.values[examples.rows]
    # A sequence's length follows its inputs, in the last column. Any later position is padding.
    lengths = examples.inputs(dtype)[:, -1:]
    is_scored = np.arange(len(targets[0].position_columns)) < lengths
    for target in targets:
        is_scored &= ~np.isnan(cells[:, target.position_columns]).any(axis=-1)
    shares = is_scored / is_scored.sum(axis=1, keepdims=True).clip(1).astype(dtype)
    values = [np.nan_to_num(target.encode(cells)) for target in targets]
    return np.hstack([*values, shares], dtype=dtype)

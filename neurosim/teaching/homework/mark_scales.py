"""Turning a share of the points into a school mark, such as 7.25 out of 10."""

import math

from neurosim.language import InputError, tr, translation
from neurosim.project.schema.markbook import Markbook, MarkScale

_SCALE_BY_LANGUAGE = {"it": MarkScale(highest=10, passing=6, step=0.25)}
_PER_CENT = MarkScale(highest=100, passing=60, step=1)


def scale_of(markbook: Markbook) -> MarkScale:
    """Return the teacher's scale, or else the usual one for the user's language."""
    return markbook.scale or _SCALE_BY_LANGUAGE.get(translation.current().code, _PER_CENT)


def checked_scale(scale: MarkScale) -> MarkScale:
    """Return the scale, or raise InputError if its numbers do not fit together."""
    if not (scale.lowest <= scale.passing <= scale.highest and scale.lowest < scale.highest):
        raise InputError(tr("The pass mark must lie between the lowest mark and the highest."))
    if not 0 < scale.step <= scale.highest - scale.lowest:
        raise InputError(tr("Round to a step such as 0.25, 0.5 or 1."))
    return scale


def mark_for(scale: MarkScale, share: float) -> float:
    """Return the mark for a share of the points, from 0 to 1.

    Marks rise evenly up to the pass mark, and evenly again from there to the highest. They are
    rounded to the scale's step, and a half goes up. The register's workbook has the same formula.
    """
    passing_share = checked_scale(scale).passing_share / 100
    way_to_passing = min(share / passing_share, 1)
    way_to_highest = max((share - passing_share) / (1 - passing_share), 0)
    mark = scale.lowest + (scale.passing - scale.lowest) * way_to_passing
    mark += (scale.highest - scale.passing) * way_to_highest
    # Rounding to nine decimals keeps a floating-point error from tipping an exact half.
    steps = math.floor(round(mark / scale.step, 9) + 0.5)
    return round(min(max(steps * scale.step, scale.lowest), scale.highest), 9)

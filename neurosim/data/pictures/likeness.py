"""Which photos are versions of one photo, and so must be learned or held out together.

A copy was resized or saved again, and is nearly the same pixel for pixel. A twin was mirrored,
cropped, or made lighter or darker, and has the same detail once it is laid over its original.
Comparing every pair in full would be too slow, so candidates are first found by their sketches:
thumbnails of about 8 by 8 values. `alignment` does the laying over, and explains framings.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from neurosim.data.pictures import alignment
from neurosim.data.pictures.pixels import PictureSet
from neurosim.data.rows import Rows
from neurosim.engine.arithmetic import Array

# A copy differs from its original by less than this share of its own contrast.
_COPY_DIFFERENCE = 0.15
# And rounding alone moves a pixel, from 0 to 255, by about this much.
_ROUNDING = 0.6
# Pictures are first compared at so many values a side, and twins last at up to so many.
_SKETCH_SIDE = 8
_DETAIL_SIDE = 20
# Each photo's sketch is tried at many framings against so many of the earlier ones that look most
# like it. Then the photo is aligned with the few candidates that fit best.
_SHORTLIST = 128
_CANDIDATES = 3
# How much twins may differ in their sketches.
_SKETCH_DIFFERENCE = 0.3
# How much twins that are detailed all over may differ, in either their slopes or their values.
_SLOPE_DIFFERENCE = 0.43
_VALUE_DIFFERENCE = 0.07
# Pictures with fewer pixels a side hold less detail, and must agree more closely.
_FULL_SIDE = 30
# One photo's twins are at most a third of its class, within these bounds.
_FEW_TWINS = 4
_MOST_TWINS = 50
# The brightness of red, green and blue, by ITU-R 601.
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_ROWS_AT_ONCE = 256

# Two rows that belong together.
Link = tuple[int, int]


def first_alike(photos: PictureSet) -> Array:
    """For each row, return the first row that is a version of the same photo: perhaps itself."""
    return _first_alike(photos).copy()


def _chunks(photos: PictureSet) -> list[Array]:
    """Return all the rows' numbers, in pieces that take little memory."""
    count = len(photos.pixels)
    return np.array_split(np.arange(count), math.ceil(count / _ROWS_AT_ONCE))


def _float_pixels(photos: PictureSet, rows: Array) -> Array:
    """Return these rows' pictures as floats, with the shape (rows, channels, height, width)."""
    pixels = photos.pixels[rows].astype(photos.labels.values.dtype, copy=False)
    return np.asarray(np.nan_to_num(pixels, copy=False))


# The result is cached, since a new seed or new shares split the same photos again.
@lru_cache(maxsize=1)
def _first_alike(photos: PictureSet) -> Array:
    count = len(photos.pixels)
    copies = list(_copy_links(photos))
    twins = list(_twin_links(photos))
    # Plain drawings, such as circles on white, are all crops of each other. Where a group grows
    # too large to be one photo's, its pictures are only alike, and just the copies stay together.
    is_crowded = _is_crowded(photos.labels, _first_of_groups(count, copies + twins))
    return _first_of_groups(count, copies + [link for link in twins if not is_crowded[link[0]]])


def _first_of_groups(count: int, links: list[Link]) -> Array:
    """Return for each row the first row of the group that the links join it to (union-find)."""
    earlier = list(range(count))

    def first_of(row: int) -> int:
        while earlier[row] != row:
            earlier[row] = earlier[earlier[row]]
            row = earlier[row]
        return row

    for link in links:
        first, second = sorted(map(first_of, link))
        earlier[second] = first
    return np.array([first_of(row) for row in range(count)])


def _is_crowded(labels: Rows, firsts: Array) -> Array:
    """Say for each row whether its group holds too much of some class to be one photo's twins."""
    # Whatever the targets are now, the classes are the last label.
    has_classes = bool(labels.words and labels.words[-1])
    classes = labels.values[:, -1] if has_classes else np.zeros(len(firsts))
    is_crowded = np.zeros(len(firsts), bool)
    for label in np.unique(classes):
        members = firsts[classes == label]
        most = np.clip(len(members) / 3, _FEW_TWINS, _MOST_TWINS)
        is_crowded |= np.bincount(members, minlength=len(firsts)) > most
    return np.asarray(is_crowded[firsts])


def _copy_links(photos: PictureSet) -> Iterator[Link]:
    """Link each row to the nearest earlier one, if it is a copy of it."""
    chunks = _chunks(photos)
    sketches = np.concatenate([_block_sums(_float_pixels(photos, rows)) for rows in chunks])
    sketches -= sketches.mean(axis=0)
    half_squared_norms = (sketches**2).sum(axis=1) / 2
    for rows in chunks:
        # Half the squared distance to each earlier row, less a part that is the same for them all.
        stop = rows[-1] + 1
        distances = half_squared_norms[:stop] - sketches[rows] @ sketches[:stop].T
        distances[np.arange(stop) >= rows[:, None]] = np.inf
        nearest = distances.argmin(axis=1)
        is_copy = _are_copies(_float_pixels(photos, rows), _float_pixels(photos, nearest))
        yield from zip(rows[is_copy].tolist(), nearest[is_copy].tolist(), strict=True)


def _block_sums(maps: Array) -> Array:
    """Return each picture's sketch, as one row of the sums of its blocks of pixels."""
    for axis in (2, 3):
        step = math.ceil(maps.shape[axis] / _SKETCH_SIDE)
        maps = np.add.reduceat(maps, np.arange(0, maps.shape[axis], step), axis=axis)
    return maps.reshape(len(maps), -1)


def _are_copies(ones: Array, others: Array) -> Array:
    """Say of each pair of pictures whether they are nearly the same, pixel for pixel."""
    contrast = np.sqrt(ones.var(axis=(2, 3)).mean(axis=1))
    difference = np.sqrt(((ones - others) ** 2).mean(axis=(1, 2, 3)))
    return np.asarray(difference <= _COPY_DIFFERENCE * contrast + _ROUNDING)


def _twin_links(photos: PictureSet) -> Iterator[Link]:
    """Link each row to the earlier ones that it is a twin of."""
    chunks = _chunks(photos)
    greys = np.concatenate([_grey(_float_pixels(photos, rows)) for rows in chunks])
    sketches = alignment.standardised(alignment.middles(greys, _SKETCH_SIDE))
    # From here on, each row has two places: its own, and then its mirror image's.
    sketches = np.stack([sketches, sketches[:, :, ::-1]], axis=1).reshape(2 * len(greys), -1)
    for rows in chunks:
        later, places, framing = _candidates(greys, sketches, rows)
        earlier = places // 2
        is_mirrored = places % 2 == 1
        originals = greys[earlier]
        originals[is_mirrored] = originals[is_mirrored, :, ::-1]
        is_twin = _are_twins(originals, greys[later], framing)
        yield from zip(later[is_twin].tolist(), earlier[is_twin].tolist(), strict=True)


def _grey(maps: Array) -> Array:
    """Return the pictures' brightness, with the shape (rows, height, width)."""
    grey = np.moveaxis(maps, 1, -1) @ _LUMA if maps.shape[1] == 3 else maps.mean(axis=1)
    return np.asarray(grey, np.float32)


def _shortlist(sketches: Array, rows: Array) -> Array:
    """For each row, return the places of the earlier sketches that are most like its own."""
    places = np.arange(2 * (rows[-1] + 1))
    unlikeness = -sketches[2 * rows] @ sketches[: len(places)].T
    unlikeness[places >= 2 * rows[:, None]] = np.inf
    length = min(_SHORTLIST, len(places))
    return np.argpartition(unlikeness, length - 1, axis=1)[:, :length]


def _candidates(greys: Array, sketches: Array, rows: Array) -> tuple[Array, Array, Array]:
    """Pair these rows with the earlier pictures that they fit best under some framing.

    Return the later row of each pair, the place of the earlier picture's sketch, and the framing.
    """
    shortlist = _shortlist(sketches, rows)
    framed = alignment.standardised(alignment.framed_every_way(greys[rows], _SKETCH_SIDE))
    # (rows, framings, shortlist)
    fits = framed.reshape(*framed.shape[:2], -1) @ sketches[shortlist].swapaxes(1, 2)
    is_earlier = shortlist < 2 * rows[:, None]
    ranked = np.argsort(np.where(is_earlier, -fits.max(axis=1), np.inf), axis=1, kind="stable")
    best = ranked[:, :_CANDIDATES]
    row, rank = np.nonzero(np.take_along_axis(is_earlier, best, axis=1))
    entry = best[row, rank]
    return rows[row], shortlist[row, entry], alignment.FRAMINGS[fits[row, :, entry].argmax(axis=1)]


def _are_twins(originals: Array, pictures: Array, framing: Array) -> Array:
    """Say of each pair whether they are twins, by a rough alignment and then one in detail."""
    sketches = alignment.middles(originals, _SKETCH_SIDE)
    framing, difference = alignment.aligned(sketches, pictures, framing, steps=2)
    fits = difference < _SKETCH_DIFFERENCE
    shorter_side = min(pictures.shape[1:])
    pictures = pictures[fits]
    side = int(np.clip(shorter_side * 3 // 4, _SKETCH_SIDE, _DETAIL_SIDE))
    detail = alignment.middles(originals[fits], side)
    framing, value_difference = alignment.aligned(detail, pictures, framing[fits], steps=2)
    slope_difference = alignment.detail_difference(
        detail, alignment.middles(pictures, side, framing)
    )
    # The less detail a picture has, the more easily another matches it by chance.
    richness = min(shorter_side / _FULL_SIDE, 1) * alignment.detailed_share(detail) ** 2
    is_twin = np.zeros(len(originals), bool)
    # Stripes finer than the pixels have other slopes after a crop, but nearly the same values.
    is_twin[fits] = (
        np.minimum(slope_difference / _SLOPE_DIFFERENCE, value_difference / _VALUE_DIFFERENCE)
        < richness
    )
    return is_twin

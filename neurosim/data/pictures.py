"""Strokes of a pen as a picture like those of a data set."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.encoding import Examples
from neurosim.data.split import TRAINING
from neurosim.data.table import Augmentation, Data, Rows
from neurosim.engine.pencil import Array

# The points of one stroke, as (across, down) from 0 to 1.
Stroke = Sequence[tuple[float, float]]

_SAMPLE = 200


class Hand(NamedTuple):
    """How a data set's pictures are drawn. The defaults are MNIST's."""

    shape: tuple[int, int] = (28, 28)
    # The longer side of the box around the ink, in pixels; and the value of full ink.
    extent: float = 20
    ink: float = 255

    @staticmethod
    def of(examples: Examples) -> "Hand":
        encoder, rows = examples.encoder, examples.rows[examples.span(TRAINING)]
        sample = pictures_of(examples, rows[:: len(rows) // _SAMPLE + 1])
        inked = sample > 0.2
        extent = np.median(np.maximum(*(inked.any(axis=axis).sum(axis=1) for axis in (1, 2))))
        return Hand(sample.shape[1:], max(float(extent), 2), encoder.brightest)

    def drawn(self, strokes: Sequence[Stroke], centred: bool) -> Array:
        """With `centred`, the drawing gets the usual size, and its weight lies in the middle."""
        size, pen = np.array(self.shape[::-1]), max(0.125 * self.extent, 1.3)
        lines = [np.array([*stroke, stroke[-1]]) for stroke in strokes]
        if not lines:
            return np.zeros(self.shape)
        ends = np.concatenate([np.stack([line[:-1], line[1:]]) for line in lines], axis=1)
        if not centred:
            return np.round(self._inked(ends * size, pen) * self.ink)
        low, high = ends.min(axis=(0, 1)), ends.max(axis=(0, 1))
        zoom = (self.extent - pen) / max((high - low).max(), 0.01)
        ends = (ends - (low + high) / 2) * zoom + size / 2
        ink = self._inked(ends, pen)
        weight = (ink[..., None] * self._middles()).sum(axis=(0, 1)) / ink.sum()
        room = np.maximum(size - pen - (high - low) * zoom, 0) / 2
        return np.round(self._inked(ends + (size / 2 - weight).clip(-room, room), pen) * self.ink)

    def _middles(self) -> Array:
        return np.moveaxis(np.indices(self.shape)[::-1] + 0.5, 0, -1)

    def _inked(self, ends: Array, pen: float) -> Array:
        """Each pixel's ink, by its distance from the nearest piece of a stroke."""
        (starts, stops), distance = ends @ (1, 1j), np.full(self.shape, np.inf)
        pixels = (self._middles() @ (1, 1j))[..., None]
        for first in range(0, len(starts), 64):
            start, stop = starts[first : first + 64], stops[first : first + 64]
            along = ((pixels - start) / np.where(stop == start, 1, stop - start)).real.clip(0, 1)
            distance = np.minimum(distance, abs(pixels - start - along * (stop - start)).min(-1))
        return np.asarray((pen / 2 + 0.5 - distance).clip(0, 1))


def pictures_of(examples: Examples, rows: Array) -> Array:
    """These rows of the table, with full ink as 1."""
    data, encoder = examples.data, examples.encoder
    pixels = encoder.unscaled(data.rows.values[rows]) / encoder.brightest
    return pixels.reshape(len(rows), *data.image or ())


def symbol_data(pictures: Sequence[Array], names: Sequence[str], target: str) -> Data:
    """Labelled drawings. There are few of them, so they are augmented from the start."""
    words, (height, width) = sorted(set(names)), pictures[0].shape
    values = np.column_stack([np.reshape(pictures, (len(names), -1)), [*map(words.index, names)]])
    return Data(
        (*(f"pixel{n}" for n in range(height * width)), target),
        Rows(values.astype(np.float32), [*[()] * (height * width), words]),
        (target,),
        scale=True,
        split=(75, 25, 0) if len(names) >= 8 * len(words) else (100, 0, 0),
        image=(height, width),
        augmentation=Augmentation(shift=1.5, rotate=15),
    )

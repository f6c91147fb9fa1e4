"""Rows of a table as pictures, and pictures and the strokes of a pen as rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.encoding import EncodedExamples, Encoder
from neurosim.data.split import TRAINING
from neurosim.data.table import Augmentation, Data, Rows
from neurosim.engine.arithmetic import Array

# The points of one stroke, as (across, down) from 0 to 1.
Stroke = Sequence[tuple[float, float]]

_SAMPLE = 200


class Hand(NamedTuple):
    """How a data set's pictures are drawn. The defaults are MNIST's."""

    shape: tuple[int, int] = (28, 28)
    # The longer side of the box around the ink, in pixels; and the value of full ink.
    extent: float = 20
    ink: float = 255
    # For pictures in colour: the red, green and blue of a usual background, from 0 to 1.
    paper: tuple[float, ...] = ()

    @staticmethod
    def of(examples: EncodedExamples) -> "Hand":
        encoder, rows = examples.encoder, examples.rows[examples.span(TRAINING)]
        sample = pictures_of(examples, rows[:: len(rows) // _SAMPLE + 1])
        if sample.ndim == 4:
            shape, paper = sample.shape[1:3], np.median(border(sample), axis=(0, 1))
            return Hand(shape, max(0.6 * min(shape), 2), encoder.brightest, tuple(paper))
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

    def painted(self, drawing: Array) -> Array:
        """On the paper, if there is one: in white if that is dark, and otherwise in black."""
        if not self.paper:
            return drawing
        paper = np.array(self.paper)
        return np.asarray(
            np.round(paper * self.ink + drawing[..., None] * ((paper.mean() < 0.5) - paper))
        )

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


def pictures_of(examples: EncodedExamples, rows: Array) -> Array:
    """These rows of the table, `shaped`, with full ink or full light as 1."""
    data, encoder = examples.data, examples.encoder
    return shaped(data, encoder.unscaled(data.rows.values[rows]) / encoder.brightest)


def shaped(data: Data, pixels: Array) -> Array:
    """From a row of inputs each, to pictures that can be shown.

    Three channels are the red, green and blue of each pixel. Any others are averaged, as ink.
    """
    maps = pixels.reshape(len(pixels), *data.maps or ())
    if maps.shape[1] == 3:
        return np.moveaxis(maps, 1, -1)
    return maps[:, 0] if maps.shape[1] == 1 else np.asarray(maps.mean(axis=1))


def as_pixels(pictures: Array) -> Array:
    """The way back from `shaped`: a row each, channel by channel."""
    maps = np.moveaxis(pictures, -1, 1) if pictures.ndim == 4 else pictures
    return maps.reshape(len(pictures), -1)


def cells_of(encoder: Encoder, pixels: Array) -> Array:
    """Rows of the table with just these pixels. One channel fills all that the table has."""
    cells = np.full((len(pixels), len(encoder.fill)), np.nan, np.result_type(pixels, np.float32))
    cells[:, encoder.columns] = np.tile(pixels, len(encoder.columns) // pixels.shape[1])
    return cells


def moved(data: Data, pixels: Array, right: int) -> Array:
    """Rows of pixels, slid sideways. The edge that they leave is repeated."""
    maps = pixels.reshape(len(pixels), *data.maps or ())
    return maps.take(np.arange(maps.shape[-1]) - right, -1, mode="clip").reshape(pixels.shape)


def border(pictures: Array) -> Array:
    """The pixels along each picture's four edges."""
    edges = pictures[:, 0], pictures[:, -1], pictures[:, :, 0], pictures[:, :, -1]
    return np.concatenate(edges, axis=1)


def labelled(pictures: Array, names: Sequence[str], target: str) -> Data:
    """A table of pictures, in colour or not, and the name of each one's class."""
    words, (height, width, *colours) = sorted(set(names)), pictures.shape[1:]
    channels = ("red", "green", "blue") if colours else ("pixel",)
    columns = [f"{channel}{n}" for channel in channels for n in range(height * width)]
    values = np.empty((len(names), len(columns) + 1), np.float32)
    values[:, :-1], values[:, -1] = as_pixels(pictures), [*map(words.index, names)]
    return Data(
        (*columns, target),
        Rows(values, [*[()] * len(columns), words]),
        (target,),
        scale=True,
        split=(75, 25, 0) if len(names) >= 8 * len(words) else (100, 0, 0),
        image=(*colours, height, width),
    )


def symbol_data(pictures: Sequence[Array], names: Sequence[str], target: str) -> Data:
    """Labelled drawings. There are few of them, so they are augmented from the start."""
    data = labelled(np.array(pictures), names, target)
    return replace(data, augmentation=Augmentation(shift=1.5, rotate=15))

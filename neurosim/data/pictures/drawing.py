"""Turning the strokes of a pen into a picture like those of a data set."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.examples import EncodedExamples
from neurosim.data.pictures.layouts import border, pictures_of
from neurosim.data.split import TRAINING
from neurosim.engine.arithmetic import Array

# The points of one stroke, as (across, down) from 0 to 1.
Stroke = Sequence[tuple[float, float]]

_SAMPLE = 200


class DrawingStyle(NamedTuple):
    """How a data set's pictures are drawn. The defaults are MNIST's."""

    shape: tuple[int, int] = (28, 28)
    # The longer side of the box around the ink, in pixels; and the value of full ink.
    extent: float = 20
    ink: float = 255
    # For pictures in colour: the red, green and blue of a usual background, from 0 to 1.
    paper: tuple[float, ...] = ()

    @staticmethod
    def of(examples: EncodedExamples) -> "DrawingStyle":
        """Measure how the training pictures are drawn."""
        encoder, rows = examples.encoder, examples.rows[examples.span(TRAINING)]
        sample = pictures_of(examples, rows[:: len(rows) // _SAMPLE + 1])
        if sample.ndim == 4:
            shape, paper = sample.shape[1:3], np.median(border(sample), axis=(0, 1))
            return DrawingStyle(shape, max(0.6 * min(shape), 2), encoder.brightest, tuple(paper))
        inked = sample > 0.2
        extent = np.median(np.maximum(*(inked.any(axis=axis).sum(axis=1) for axis in (1, 2))))
        return DrawingStyle(sample.shape[1:], max(float(extent), 2), encoder.brightest)

    def drawn(self, strokes: Sequence[Stroke], centred: bool) -> Array:
        """Return each pixel's ink. If `centred`, it gets the usual size and lies in the middle."""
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
        """Put a drawing on the paper, if there is one: in white if that is dark, else in black."""
        if not self.paper:
            return drawing
        paper = np.array(self.paper)
        return np.asarray(
            np.round(paper * self.ink + drawing[..., None] * ((paper.mean() < 0.5) - paper))
        )

    def _middles(self) -> Array:
        return np.moveaxis(np.indices(self.shape)[::-1] + 0.5, 0, -1)

    def _inked(self, ends: Array, pen: float) -> Array:
        """Return each pixel's ink, by its distance from the nearest piece of a stroke."""
        (starts, stops), distance = ends @ (1, 1j), np.full(self.shape, np.inf)
        pixels = (self._middles() @ (1, 1j))[..., None]
        for first in range(0, len(starts), 64):
            start, stop = starts[first : first + 64], stops[first : first + 64]
            along = ((pixels - start) / np.where(stop == start, 1, stop - start)).real.clip(0, 1)
            distance = np.minimum(distance, abs(pixels - start - along * (stop - start)).min(-1))
        return np.asarray((pen / 2 + 0.5 - distance).clip(0, 1))

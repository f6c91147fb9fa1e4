"""Turning the strokes of a pen into a picture like those of a data set.

A network knows a drawn digit only if it has the size, the thickness and the place of those that it
was trained on. So the strokes are drawn anew in the style of the training pictures.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.examples import EncodedExamples
from neurosim.data.pictures.layouts import border, pictures_of
from neurosim.data.split import TRAINING
from neurosim.engine.arithmetic import Array

# The points of one stroke, as (across, down) from 0 to 1.
Stroke = Sequence[tuple[float, float]]

_PICTURES_MEASURED = 200
_SEGMENTS_AT_ONCE = 64


class DrawingStyle(NamedTuple):
    """How a data set's pictures are drawn. The defaults are MNIST's."""

    shape: tuple[int, int] = (28, 28)
    # The longer side of the box around the ink, in pixels.
    extent: float = 20
    # The value of a pixel that is full of ink.
    ink: float = 255
    # For pictures in colour: the red, green and blue of a usual background, from 0 to 1.
    paper: tuple[float, ...] = ()

    @staticmethod
    def of(examples: EncodedExamples) -> "DrawingStyle":
        """Measure how the training pictures are drawn."""
        ink = examples.encoder.brightest
        rows = examples.rows[examples.span(TRAINING)]
        sample = pictures_of(examples, rows[:: len(rows) // _PICTURES_MEASURED + 1])
        shape = sample.shape[1:3]
        is_in_colour = sample.ndim == 4
        if is_in_colour:
            paper = tuple(np.median(border(sample), axis=(0, 1)))
            return DrawingStyle(shape, extent=max(0.6 * min(shape), 2), ink=ink, paper=paper)
        has_ink = sample > 0.2
        widths = has_ink.any(axis=1).sum(axis=1)
        heights = has_ink.any(axis=2).sum(axis=1)
        extent = float(np.median(np.maximum(widths, heights)))
        return DrawingStyle(shape, extent=max(extent, 2), ink=ink)

    def drawn(self, strokes: Sequence[Stroke], centred: bool) -> Array:
        """Return each pixel's ink. If `centred`, it gets the usual size and lies in the middle."""
        if not strokes:
            return np.zeros(self.shape)
        size = np.array(self.shape[::-1])
        pen_width = max(0.125 * self.extent, 1.3)
        # The last point is repeated, so that a dot is a segment too.
        lines = [np.array([*stroke, stroke[-1]]) for stroke in strokes]
        # The shape is (start or stop, segments, across or down).
        segments = np.concatenate([np.stack([line[:-1], line[1:]]) for line in lines], axis=1)
        segments = self._centred(segments, size, pen_width) if centred else segments * size
        return np.round(self._coverage(segments, pen_width) * self.ink)

    def painted(self, drawing: Array) -> Array:
        """Put a drawing on the paper, if there is one: in white if that is dark, else in black."""
        if not self.paper:
            return drawing
        paper = np.array(self.paper)
        pen_colour = 1 if paper.mean() < 0.5 else 0
        return np.asarray(np.round(paper * self.ink + drawing[..., None] * (pen_colour - paper)))

    def _centred(self, segments: Array, size: Array, pen_width: float) -> Array:
        """Return the segments in pixels, at the usual extent, with their centre of mass central."""
        low = segments.min(axis=(0, 1))
        high = segments.max(axis=(0, 1))
        zoom = (self.extent - pen_width) / max((high - low).max(), 0.01)
        segments = (segments - (low + high) / 2) * zoom + size / 2
        ink = self._coverage(segments, pen_width)
        centre_of_mass = (ink[..., None] * self._pixel_centres()).sum(axis=(0, 1)) / ink.sum()
        # No ink is moved out of the picture.
        margin = np.maximum(size - pen_width - (high - low) * zoom, 0) / 2
        return np.asarray(segments + (size / 2 - centre_of_mass).clip(-margin, margin))

    def _pixel_centres(self) -> Array:
        """Return each pixel's centre as (across, down), with the shape (height, width, 2)."""
        return np.moveaxis(np.indices(self.shape)[::-1] + 0.5, 0, -1)

    def _coverage(self, segments: Array, pen_width: float) -> Array:
        """Return each pixel's ink, from 0 to 1, by its distance from the nearest segment."""
        # A point is held as the complex number across + i·down.
        starts, stops = segments @ (1, 1j)
        pixels = (self._pixel_centres() @ (1, 1j))[..., None]
        distance = np.full(self.shape, np.inf)
        for first in range(0, len(starts), _SEGMENTS_AT_ONCE):
            start = starts[first : first + _SEGMENTS_AT_ONCE]
            stop = stops[first : first + _SEGMENTS_AT_ONCE]
            # How far along each segment, from 0 to 1, its nearest point to each pixel lies.
            along = ((pixels - start) / np.where(stop == start, 1, stop - start)).real.clip(0, 1)
            distance = np.minimum(distance, abs(pixels - start - along * (stop - start)).min(-1))
        return np.asarray((pen_width / 2 + 0.5 - distance).clip(0, 1))

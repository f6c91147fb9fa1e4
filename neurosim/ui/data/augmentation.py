"""A preview of augmentation, made by the same function that training uses."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.seeded_random import SeededRandom
from neurosim.lab.input_plane import padded
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.state.data_kinds import ExampleImages, kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.shading import inked

# How many altered copies are shown of each example, and how many examples.
_COPIES = 4
_MOST_PICTURES = 2
_MOST_POINTS = 30


def _augmented_inputs(compiled: CompiledProject, most_examples: int) -> Array:
    """Return some training examples' inputs as `[version, example, input]`.

    Version 0 is the original, and each of the others is altered as in one of the first epochs.
    """
    stride = math.ceil(compiled.training_count / most_examples)
    inputs = floats(compiled.inputs[: compiled.training_count : stride, :-1])
    versions = np.stack([inputs] * (1 + _COPIES))
    if compiled.augment:
        random = SeededRandom(compiled.project.training.seed)
        for epoch, version in enumerate(versions[1:]):
            compiled.augment(version, random, epoch, 0)
    return versions


class AugmentationPreview(QWidget):
    """Shows a few training examples with their altered copies, as pictures or as points."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setFixedHeight(theme.control_px(96))
        tip = tr("Training examples, and some of the altered copies that the network learns from.")
        factory.with_name_and_tip(self, tr("Preview"), tip)

    def paintEvent(self, event: QPaintEvent) -> None:
        compiled = self._session.snapshot.compiled
        with QPainter(self) as painter:
            if images := kind_ui(compiled.project.data).example_images:
                self._paint_pictures(painter, compiled, images)
            else:
                self._paint_points(painter, compiled)

    def _paint_pictures(
        self, painter: QPainter, compiled: CompiledProject, images: ExampleImages
    ) -> None:
        """Paint a row for each example: the original in a dark frame, and then its copies."""
        from neurosim.ui.tables.gallery import paint_picture

        pitch = min(self.width() // (1 + _COPIES), self.height() // _MOST_PICTURES)
        for version, inputs in enumerate(_augmented_inputs(compiled, _MOST_PICTURES)):
            is_original = version == 0
            left = 0 if is_original else version * pitch + 4
            frame = theme.colours.ink if is_original else ""
            for row, picture in enumerate(images.of_inputs(compiled, inputs)):
                box = QRect(left, row * pitch, pitch - 4, pitch - 4)
                paint_picture(painter, box, inked(picture), frame)

    def _paint_points(self, painter: QPainter, compiled: CompiledProject) -> None:
        """Paint a scatter plot over the first two inputs that are numbers."""
        # An input that is not a number has no deviation, so this sorts it last.
        axes = np.argsort(compiled.encoder.deviation == 0, kind="stable")[:2]
        points = _augmented_inputs(compiled, _MOST_POINTS)[..., axes]
        if len(axes) == 1:
            points = np.concatenate([points, np.zeros_like(points)], axis=-1)
        low, high = np.array([padded(values, 0.2) for values in points[0].T]).T
        shares = (points - low) / (high - low)
        x = shares[..., 0] * self.width()
        y = (1 - shares[..., 1]) * self.height()

        colours = theme.colours
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colours.shade))
        painter.drawRoundedRect(QRectF(self.rect()), 6, 6)
        _paint_dots(painter, x[1:], y[1:], theme.colour(colours.accent, 0.5), radius=1.6)
        _paint_dots(painter, x[0], y[0], theme.colour(colours.ink), radius=2.5)


def _paint_dots(painter: QPainter, x: Array, y: Array, colour: QColor, radius: float) -> None:
    painter.setBrush(colour)
    for centre in zip(x.ravel().tolist(), y.ravel().tolist(), strict=True):
        painter.drawEllipse(QPointF(*centre), radius, radius)

"""A preview of augmentation, made by the very hook that training uses."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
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

_VERSIONS, _PICTURES, _POINTS = 4, 2, 30


def versions(compiled: CompiledProject, rows: int) -> Array:
    """Some training rows' inputs as they are, and then as several epochs might meet them."""
    inputs = floats(
        compiled.inputs[: compiled.training_count : -(-compiled.training_count // rows), :-1]
    )
    stack, random = (
        np.stack([inputs] * (1 + _VERSIONS)),
        SeededRandom(compiled.project.training.seed),
    )
    for epoch, altered in enumerate(stack[1:]):
        if compiled.augment:
            compiled.augment(altered, random, epoch, 0)
    return stack


class AugmentationPreview(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setFixedHeight(theme.ui(96))
        tip = tr("Training examples, and some of the altered copies that the network learns from.")
        factory.described(self, tr("Preview"), tip)

    def paintEvent(self, event: QPaintEvent) -> None:
        compiled = self._session.snapshot.compiled
        with QPainter(self) as painter:
            if images := kind_ui(compiled.project.data).example_images:
                self._pictures(painter, compiled, images)
            else:
                self._points(painter, compiled)

    def _pictures(
        self, painter: QPainter, compiled: CompiledProject, images: ExampleImages
    ) -> None:
        from neurosim.ui.tables.gallery import paint_picture

        step = min(self.width() // (1 + _VERSIONS), self.height() // 2)
        stack = versions(compiled, _PICTURES)
        for version, row in np.ndindex(stack.shape[:2]):
            box = QRect(version * step + 4 * bool(version), row * step, step - 4, step - 4)
            image = inked(images.of_inputs(compiled, stack[version])[row])
            paint_picture(painter, box, image, "" if version else theme.colours.ink)

    def _points(self, painter: QPainter, compiled: CompiledProject) -> None:
        """On the first two inputs that are numbers."""
        numbers = np.argsort(compiled.encoder.deviation == 0, kind="stable")[:2]
        stack = versions(compiled, _POINTS)[..., numbers]
        stack = np.concatenate([stack, np.zeros_like(stack)], axis=-1)[..., :2]
        low, high = np.array([padded(values, 0.2) for values in stack[0].T]).T
        places = ((stack - low) / (high - low) * (1, -1) + (0, 1)) * self.size().toTuple()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(theme.colours.shade))
        painter.drawRoundedRect(QRectF(self.rect()), 6, 6)
        for points, colour, radius in (
            (places[1:].reshape(-1, 2), theme.colour(theme.colours.accent, 0.5), 1.6),
            (places[0], theme.colour(theme.colours.ink), 2.5),
        ):
            painter.setBrush(colour)
            for x, y in points.tolist():
                painter.drawEllipse(QPointF(x, y), radius, radius)

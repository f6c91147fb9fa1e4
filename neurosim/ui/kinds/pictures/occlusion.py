"""Where the network looked: the parts of a picture without which it is less sure of its answer."""

import numpy as np
from PySide6.QtCore import QRect, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.lab.inspection import hidden_units
from neurosim.language import tr
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, shading, theme


class _PictureWithHeatMap(QWidget):
    """Shows a picture, and beside it a faded copy with a heat map on top."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.heat_map = QImage()
        self.setMinimumHeight(theme.control_px(50))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        half_width = self.width() / 2 - 4
        scale = min(half_width / self.image.width(), self.height() / self.image.height())
        size = self.image.size() * scale
        left = QRect(self.width() // 2 - size.width() - 3, 0, size.width(), size.height())
        right = left.translated(size.width() + 6, 0)
        with QPainter(self) as painter:
            painter.drawImage(left, self.image)
            painter.setOpacity(0.4)
            painter.drawImage(right, self.image)
            painter.setOpacity(1)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(right, self.heat_map)
            painter.setPen(theme.pen(theme.colours.line))
            painter.drawRects([left.adjusted(0, 0, -1, -1), right.adjusted(0, 0, -1, -1)])


class OcclusionView(View):
    """Covers each part of the picture in turn, and shows where that weakens the answer most."""

    rest_seconds = 0.5

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._pictures = _PictureWithHeatMap()
        self.picture = self._pictures
        self.sentence = factory.label(style="faint")
        # How much less sure the network is when each place is covered, as `[row, column]`.
        self.heat = np.zeros((0, 0))
        layout = factory.column(self._pictures, self.sentence, margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        # It takes a few hundred predictions, so it lets the pen's next moves go first.
        self._delay = QTimer(self, singleShot=True, interval=80)
        self._delay.timeout.connect(self._measure)

    def refresh(self) -> None:
        if self._pictures.image.isNull():
            self._measure()
        else:
            self._delay.start()

    def _measure(self) -> None:
        snapshot = self.session.snapshot
        # During the delay, the view may have been hidden or given another kind of data.
        shape = snapshot.compiled.project.data.maps
        if not (self.isVisible() and shape):
            return
        pixels = snapshot.trace.layers[0].input[:-1, snapshot.column].reshape(shape)
        answer, self.heat = hidden_units.where_it_looked(snapshot, pixels)
        strength = (self.heat.clip(0) / (self.heat.max() or 1)).clip(0, 1) ** 1.5
        self._pictures.image = shading.picture(snapshot.compiled, pixels)
        self._pictures.heat_map = shading.overlay(strength, theme.class_colour(0))
        self._pictures.update()
        name = snapshot.compiled.targets[0].classes[answer]
        text = tr("Cover an orange spot, and the network is less sure of “{answer}”.", answer=name)
        self.sentence.setText(text)

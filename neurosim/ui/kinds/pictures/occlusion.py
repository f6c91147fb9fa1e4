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


class _Overlaid(QWidget):
    """The picture, and beside it the same with its spots."""

    def __init__(self) -> None:
        super().__init__()
        self.image = self.spots = QImage()
        self.setMinimumHeight(theme.ui(50))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        scale = min(
            (self.width() / 2 - 4) / self.image.width(), self.height() / self.image.height()
        )
        size = self.image.size() * scale
        left = QRect(self.width() // 2 - size.width() - 3, 0, size.width(), size.height())
        right = left.translated(size.width() + 6, 0)
        with QPainter(self) as painter:
            painter.drawImage(left, self.image)
            painter.setOpacity(0.4)
            painter.drawImage(right, self.image)
            painter.setOpacity(1)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(right, self.spots)
            painter.setPen(theme.pen(theme.colours.line))
            painter.drawRects([left.adjusted(0, 0, -1, -1), right.adjusted(0, 0, -1, -1)])


class LookedView(View):
    rest_seconds = 0.5

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.picture = self._overlaid = _Overlaid()
        self.sentence = factory.label(style="faint")
        self.heat = np.zeros((0, 0))
        layout = factory.column(self._overlaid, self.sentence, margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        # It takes a few hundred predictions, so it lets the pen's next moves go first.
        self._soon = QTimer(self, singleShot=True, interval=80)
        self._soon.timeout.connect(self._look)

    def refresh(self) -> None:
        if self._overlaid.image.isNull():
            self._look()
        else:
            self._soon.start()

    def _look(self) -> None:
        snapshot = self.session.snapshot
        if not (self.isVisible() and (maps := snapshot.compiled.project.data.maps)):
            return
        pixels = snapshot.trace.layers[0].input[:-1, snapshot.column].reshape(maps)
        answer, self.heat = hidden_units.where_it_looked(snapshot, pixels)
        strength = (self.heat.clip(0) / (self.heat.max() or 1)).clip(0, 1) ** 1.5
        self._overlaid.image = shading.picture(snapshot.compiled, pixels)
        self._overlaid.spots = shading.veil(strength, theme.class_colour(0))
        self._overlaid.update()
        name = snapshot.compiled.targets[0].classes[answer]
        text = tr("Cover an orange spot, and the network is less sure of “{answer}”.", answer=name)
        self.sentence.setText(text)

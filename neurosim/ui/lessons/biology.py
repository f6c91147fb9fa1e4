"""A biological neuron, part for part with the artificial one above it."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPen

from neurosim.language import tr
from neurosim.ui.state.view import View
from neurosim.ui.widgets import fonts, theme

_WIDTH, _HEIGHT = 680, 190
_SOMA = QPointF(345, 72)


class BiologyView(View):
    def refresh(self) -> None:
        self.picture = self
        self.update()

    @property
    def fires(self) -> bool:
        snapshot = self.session.snapshot
        return bool(snapshot.trace.layers[-1].output[0, snapshot.column] > 0.5)

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = min(self.width() / _WIDTH, self.height() / _HEIGHT)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(
                (self.width() - scale * _WIDTH) / 2, (self.height() - scale * _HEIGHT) / 2
            )
            painter.scale(scale, scale)
            self._dendrites(painter)
            self._axon(painter)
            self._soma(painter)
            self._captions(painter)

    def _stroke(
        self, painter: QPainter, colour: str, width: float, start: QPointF, end: QPointF
    ) -> None:
        path, middle = QPainterPath(start), (start.x() + end.x()) / 2
        path.cubicTo(middle, start.y(), middle, end.y(), end.x(), end.y())
        painter.strokePath(
            path, QPen(theme.colour(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
        )

    def _dendrites(self, painter: QPainter) -> None:
        """A synapse is as large as its weight, and hollow if it inhibits."""
        colours, weights = theme.colours, self.session.snapshot.matrices[0][:-1, 0][:3].tolist()
        for index, weight in enumerate(weights):
            y = _SOMA.y() + 88 * ((index + 0.5) / len(weights) - 0.5) * 1.5
            fork, synapse = QPointF(215, y), QPointF(150, y)
            self._stroke(painter, colours.faint, 2, QPointF(40, y - 6), synapse)
            self._stroke(painter, theme.class_colour(0), 7, fork, _SOMA)
            for twig in (QPointF(0, 0), QPointF(18, -20), QPointF(22, 20)):
                self._stroke(
                    painter,
                    theme.class_colour(0),
                    4 if twig.isNull() else 2.5,
                    synapse + twig,
                    fork,
                )
            radius, ink = (
                4 + 3 * min(abs(weight), 3),
                colours.negative if weight < 0 else colours.ink,
            )
            painter.setPen(QPen(theme.colour(ink), 2))
            painter.setBrush(theme.colour(colours.card if weight < 0 else ink))
            painter.drawEllipse(synapse - QPointF(radius, 0), radius, radius)

    def _axon(self, painter: QPainter) -> None:
        colour, end = theme.class_colour(int(self.fires)), QPointF(590, _SOMA.y())
        self._stroke(painter, colour, 6, _SOMA, end)
        painter.setPen(QPen(theme.colour(colour), 1.5))
        for rise in (-34, 0, 34):
            self._stroke(painter, colour, 3, end, tip := end + QPointF(52, rise))
            painter.setBrush(theme.colour(colour))
            painter.drawEllipse(tip, 4, 4)
        painter.setBrush(theme.colour(theme.colours.shade))
        for left in range(410, 570, 42):
            painter.drawRoundedRect(QRectF(left, _SOMA.y() - 9, 35, 18), 9, 9)
        spike = [(440, 0), (475, 0), (483, -28), (492, 8), (500, 0), (540, 0)]
        painter.setPen(QPen(theme.colour(colour if self.fires else theme.colours.faint), 2))
        painter.drawPolyline([QPointF(x, 40 + y * self.fires) for x, y in spike])

    def _soma(self, painter: QPainter) -> None:
        turns = ((36 + 3.5 * math.cos(math.tau * n / 12), math.tau * n / 60) for n in range(60))
        outline = [_SOMA + QPointF(r * math.cos(a), r * math.sin(a)) for r, a in turns]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(theme.class_colour(0)))
        painter.drawPolygon(outline)
        painter.setBrush(theme.colour(theme.colours.card, 0.7))
        painter.drawEllipse(_SOMA, 13, 13)

    def _captions(self, painter: QPainter) -> None:
        captions = {
            120: (tr("synapses"), tr("the weights")),
            225: (tr("dendrites"), tr("the inputs")),
            345: (tr("cell body"), tr("sum and threshold")),
            520: (
                tr("axon"),
                tr("the output: it fires") if self.fires else tr("the output: it is silent"),
            ),
        }
        for x, lines in captions.items():
            for line, text in enumerate(lines):
                painter.setFont(fonts.font(13, bold=not line))
                painter.setPen(theme.colour(theme.colours.faint if line else theme.colours.ink))
                painter.drawText(
                    QRectF(x - 90, 142 + 18 * line, 180, 18), Qt.AlignmentFlag.AlignCenter, text
                )

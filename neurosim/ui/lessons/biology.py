"""A drawing of a biological neuron, whose parts are labelled with those of the artificial one."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPen

from neurosim.language import tr
from neurosim.ui.state.view import View
from neurosim.ui.widgets import fonts, theme

# The drawing is made at this size, and then scaled to fit the view.
_WIDTH = 680
_HEIGHT = 190
# The centre of the cell body.
_SOMA = QPointF(345, 72)


class BiologyView(View):
    """Draws a nerve cell whose synapses are the weights. It fires if the output is high."""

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
            self._draw_dendrites(painter)
            self._draw_axon(painter)
            self._draw_cell_body(painter)
            self._draw_captions(painter)

    def _draw_fibre(
        self, painter: QPainter, colour: str, width: float, start: QPointF, end: QPointF
    ) -> None:
        """Draw an S-shaped curve from `start` to `end`."""
        path = QPainterPath(start)
        middle = (start.x() + end.x()) / 2
        path.cubicTo(middle, start.y(), middle, end.y(), end.x(), end.y())
        painter.strokePath(
            path, QPen(theme.colour(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
        )

    def _draw_dendrites(self, painter: QPainter) -> None:
        """Draw a dendrite for each of the first three weights, with the fibre that reaches it."""
        weights = self.session.snapshot.matrices[0][:-1, 0][:3].tolist()
        cell_colour = theme.class_colour(0)
        for index, weight in enumerate(weights):
            y = _SOMA.y() + 88 * ((index + 0.5) / len(weights) - 0.5) * 1.5
            fork = QPointF(215, y)
            synapse = QPointF(150, y)
            self._draw_fibre(painter, theme.colours.faint, 2, QPointF(40, y - 6), synapse)
            self._draw_fibre(painter, cell_colour, 7, fork, _SOMA)
            self._draw_fibre(painter, cell_colour, 4, synapse, fork)
            for twig in (QPointF(18, -20), QPointF(22, 20)):
                self._draw_fibre(painter, cell_colour, 2.5, synapse + twig, fork)
            self._draw_synapse(painter, synapse, weight)

    def _draw_synapse(self, painter: QPainter, tip: QPointF, weight: float) -> None:
        """Draw a disc as large as the weight, and hollow if the weight is negative."""
        colours = theme.colours
        radius = 4 + 3 * min(abs(weight), 3)
        painter.setPen(QPen(theme.colour(colours.negative if weight < 0 else colours.ink), 2))
        painter.setBrush(theme.colour(colours.card if weight < 0 else colours.ink))
        painter.drawEllipse(tip - QPointF(radius, 0), radius, radius)

    def _draw_axon(self, painter: QPainter) -> None:
        """Draw the axon with its terminals and sheath, and above it a spike or a flat line."""
        colour = theme.class_colour(1 if self.fires else 0)
        end = QPointF(590, _SOMA.y())
        self._draw_fibre(painter, colour, 6, _SOMA, end)
        painter.setPen(QPen(theme.colour(colour), 1.5))
        for rise in (-34, 0, 34):
            tip = end + QPointF(52, rise)
            self._draw_fibre(painter, colour, 3, end, tip)
            painter.setBrush(theme.colour(colour))
            painter.drawEllipse(tip, 4, 4)
        painter.setBrush(theme.colour(theme.colours.shade))
        for left in range(410, 570, 42):
            painter.drawRoundedRect(QRectF(left, _SOMA.y() - 9, 35, 18), 9, 9)
        spike = [(440, 0), (475, 0), (483, -28), (492, 8), (500, 0), (540, 0)]
        painter.setPen(QPen(theme.colour(colour if self.fires else theme.colours.faint), 2))
        painter.drawPolyline([QPointF(x, 40 + y if self.fires else 40) for x, y in spike])

    def _draw_cell_body(self, painter: QPainter) -> None:
        """Draw the cell body, as a circle with five ripples, and its nucleus."""
        outline = []
        for corner in range(60):
            radius = 36 + 3.5 * math.cos(math.tau * corner / 12)
            angle = math.tau * corner / 60
            outline.append(_SOMA + QPointF(radius * math.cos(angle), radius * math.sin(angle)))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(theme.class_colour(0)))
        painter.drawPolygon(outline)
        painter.setBrush(theme.colour(theme.colours.card, 0.7))
        painter.drawEllipse(_SOMA, 13, 13)

    def _draw_captions(self, painter: QPainter) -> None:
        """Write under each part its name, and what it is in the artificial neuron."""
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
                painter.setFont(fonts.font(13, bold=line == 0))
                painter.setPen(theme.colour(theme.colours.faint if line else theme.colours.ink))
                painter.drawText(
                    QRectF(x - 90, 142 + 18 * line, 180, 18), Qt.AlignmentFlag.AlignCenter, text
                )

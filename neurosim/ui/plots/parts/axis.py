"""An axis with round numbers in the user's language, and a name that fits."""

import math
from html import escape

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGraphicsItem

from neurosim.engine.arithmetic import Array
from neurosim.language import show, show_count
from neurosim.language.numbers import round_step
from neurosim.ui.plots.parts.date_ticks import date_ticks
from neurosim.ui.widgets import theme


class Axis(pg.AxisItem):
    _name = ""

    def __init__(self, orientation: str) -> None:
        super().__init__(
            orientation, pen=theme.pen(theme.colours.line), textPen=theme.pen(theme.colours.faint)
        )
        # It counts epochs, or holds the logarithms of its values.
        self.is_integer = self.logarithmic = False
        # It holds years, which take no separator of thousands.
        self.shows_years = False
        # If it counts the values of a series: the time of each, and the labels of its ticks.
        self.times: Array | None = None
        self._dates: dict[float, str] = {}
        self.setStyle(
            maxTickLevel=0,
            tickLength=3,
            hideOverlappingLabels=orientation == "bottom",
        )
        self.enableAutoSIPrefix(False)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        # The room that it takes across its own direction.
        self.depth = 56 if orientation == "left" else 36
        self.rescale()

    def rescale(self) -> None:
        self.setStyle(tickFont=theme.font(_smaller(11)))
        (self.setWidth if self.orientation == "left" else self.setHeight)(
            theme.px(_smaller(self.depth))
        )
        self.label.setFont(theme.font(_smaller(12)))
        self.resizeEvent()

    def name(self, text: str) -> None:
        if text != self._name:
            self._name = text
            self.resizeEvent()

    def resizeEvent(self, ev: object = None) -> None:
        """A short axis lends its name the corner of the plot, and a name still too long is cut."""
        upright, font = self.orientation == "left", theme.font(_smaller(12))
        room = (self.height() if upright else self.width()) + theme.px(34)
        text = QFontMetrics(font).elidedText(self._name, Qt.TextElideMode.ElideMiddle, round(room))
        if self.label and escape(text) != self.labelText:
            self.setLabel(escape(text), color=theme.colours.faint)
        super().resizeEvent(ev)
        if self.label and upright:
            self.label.setY(max(self.label.y(), self.label.boundingRect().width() - 10))

    def tickValues(
        self, minVal: float, maxVal: float, size: float
    ) -> list[tuple[float, list[float]]]:
        if self.times is None:
            return list(super().tickValues(minVal, maxVal, size))
        self._dates = date_ticks(self.times, minVal, maxVal, max(size / theme.px(76), 1))
        return [(1, list(self._dates))]

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, float]]:
        rough = (
            abs(maxVal - minVal)
            * theme.px(48 if self.orientation == "bottom" else 26 if size < 200 else 44)
            / max(size, 1)
            or 1
        )
        spacing = round_step(rough)
        return [
            (
                max(spacing, 1)
                if self.is_integer or (self.logarithmic and maxVal - minVal > 2)
                else spacing,
                0,
            )
        ]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.times is not None:
            return [self._dates.get(value, "") for value in values]
        if self.is_integer and not self.shows_years:
            return [show_count(round(value)) for value in values]
        if self.logarithmic:
            return [show(10**v, 2) if -2 <= v < 4 else f"1e{show(v, 1)}" for v in values]
        return [show(value, max(4, math.ceil(-math.log10(spacing)))) for value in values]


def _smaller(pixels: float) -> float:
    """On the wall, an axis leaves the room to its plot."""
    return pixels * (0.82 if theme.presenting else 1)

"""A plot's axis, with round numbers written in the user's language and a title that fits."""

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

# The usual thickness in pixels of each axis, with its labels and its title.
LEFT_THICKNESS = 56
_BOTTOM_THICKNESS = 36
_PIXELS_PER_DATE = 76


class Axis(pg.AxisItem):
    """The "left" or the "bottom" axis. The methods in camel case override pyqtgraph's."""

    # pyqtgraph's constructor already calls `resizeEvent`, which reads this.
    _title = ""

    def __init__(self, orientation: str) -> None:
        super().__init__(
            orientation, pen=theme.pen(theme.colours.line), textPen=theme.pen(theme.colours.faint)
        )
        # Ticks fall only on whole numbers.
        self.is_integer = False
        # The view plots the log10 of its values, and the ticks are labelled with the values.
        self.is_logarithmic = False
        # Whole numbers may be years, so they get no separator of thousands.
        self.shows_years = False
        # For a dated series, the time of each value. Place i on the axis then stands for times[i].
        self.times: Array | None = None
        self._date_labels: dict[float, str] = {}
        # The width of the left axis, or the height of the bottom one. `rescale` applies it.
        self.thickness = LEFT_THICKNESS if orientation == "left" else _BOTTOM_THICKNESS

        self.setStyle(maxTickLevel=0, tickLength=3, hideOverlappingLabels=orientation == "bottom")
        self.enableAutoSIPrefix(False)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.rescale()

    def rescale(self) -> None:
        """Size the fonts and the axis itself for the theme's current zoom."""
        self.setStyle(tickFont=theme.font(_shrunk_if_presenting(11)))
        thickness = theme.px(_shrunk_if_presenting(self.thickness))
        if self.orientation == "left":
            self.setWidth(thickness)
        else:
            self.setHeight(thickness)
        self.label.setFont(theme.font(_shrunk_if_presenting(12)))
        self.resizeEvent()

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self.resizeEvent()

    def set_logarithmic(self, is_logarithmic: bool) -> None:
        """Switch the kind of scale, and have the labels drawn again."""
        if is_logarithmic != self.is_logarithmic:
            self.is_logarithmic = is_logarithmic
            # This is pyqtgraph's cached drawing of the ticks.
            self.picture = None
            self.update()

    def resizeEvent(self, ev: object = None) -> None:
        """Fit the title. It may reach into the plot's corner, and is elided if still too long."""
        is_vertical = self.orientation == "left"
        length = self.height() if is_vertical else self.width()
        metrics = QFontMetrics(theme.font(_shrunk_if_presenting(12)))
        text = metrics.elidedText(
            self._title, Qt.TextElideMode.ElideMiddle, round(length + theme.px(34))
        )
        if self.label and escape(text) != self.labelText:
            self.setLabel(escape(text), color=theme.colours.faint)
        super().resizeEvent(ev)
        if self.label and is_vertical:
            # A long title is moved down, so that its end is not cut off at the top.
            self.label.setY(max(self.label.y(), self.label.boundingRect().width() - 10))

    def tickValues(
        self, minVal: float, maxVal: float, size: float
    ) -> list[tuple[float, list[float]]]:
        """Return the spacing and the places of the ticks, for an axis `size` pixels long."""
        if self.times is None:
            return list(super().tickValues(minVal, maxVal, size))
        most_ticks = max(size / theme.px(_PIXELS_PER_DATE), 1)
        self._date_labels = date_ticks(self.times, minVal, maxVal, most_ticks)
        return [(1, list(self._date_labels))]

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, float]]:
        """Return a round distance between ticks that leaves room for labels, and an offset."""
        if self.orientation == "bottom":
            pixels_per_tick = 48
        elif size < 200:
            pixels_per_tick = 26
        else:
            pixels_per_tick = 44
        rough_spacing = abs(maxVal - minVal) * theme.px(pixels_per_tick) / max(size, 1)
        spacing = round_step(rough_spacing or 1)
        spans_many_powers = self.is_logarithmic and maxVal - minVal > 2
        if self.is_integer or spans_many_powers:
            spacing = max(spacing, 1)
        return [(spacing, 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        """Return the label of each tick."""
        if self.times is not None:
            return [self._date_labels.get(value, "") for value in values]
        if self.is_integer and not self.shows_years:
            return [show_count(round(value)) for value in values]
        if self.is_logarithmic:
            return [_power_of_ten_text(exponent) for exponent in values]
        return [show(value, max(4, math.ceil(-math.log10(spacing)))) for value in values]


def _power_of_ten_text(exponent: float) -> str:
    """Return "100" for 2, but a short form such as "1e6" for a very large or small power."""
    return show(10**exponent, 2) if -2 <= exponent < 4 else f"1e{show(exponent, 1)}"


def _shrunk_if_presenting(pixels: float) -> float:
    """Return a smaller size on a slide, where everything is enlarged and the plot needs room."""
    return pixels * 0.82 if theme.presenting else pixels

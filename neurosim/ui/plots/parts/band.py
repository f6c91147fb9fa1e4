"""A shaded rectangle that marks a part of a plot, such as the validation dates of a series."""

import pyqtgraph as pg
from PySide6.QtGui import QColor


class ShadedBand(pg.BarGraphItem):
    """A rectangle of one colour with no outline."""

    def __init__(self, colour: QColor) -> None:
        super().__init__(x=[], height=[], width=0, brush=colour, pen=pg.mkPen(None))

    def cover(self, left: float, right: float, bottom: float, top: float) -> None:
        """Move the rectangle's edges to these values of the axes."""
        self.setOpts(x=[(left + right) / 2], width=right - left, y0=bottom, height=[top - bottom])

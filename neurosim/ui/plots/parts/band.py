"""A shaded band behind a part of a plot."""

import pyqtgraph as pg
from PySide6.QtGui import QColor


class ShadedBand(pg.BarGraphItem):
    """A rectangle of one colour with no outline, placed in the plot's own units."""

    def __init__(self, colour: QColor) -> None:
        super().__init__(x=[], height=[], width=0, brush=colour, pen=pg.mkPen(None))

    def cover(self, left: float, right: float, bottom: float, top: float) -> None:
        self.setOpts(x=[(left + right) / 2], width=right - left, y0=bottom, height=[top - bottom])

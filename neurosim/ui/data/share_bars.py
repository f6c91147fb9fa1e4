"""Drawing a probability as a bar, and writing it as a percentage."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from neurosim.language import show_percent
from neurosim.ui.widgets import theme

# A share below this would be rounded to 0%.
_LEAST_SHOWN = 0.0005


def share_text(share: float) -> str:
    """Return a share as a percentage, with "<" in front if it is tiny but not zero."""
    text = show_percent(share)
    return f"< {text}" if 0 < share < _LEAST_SHOWN else text


def paint_share_bar(painter: QPainter, track: QRectF, share: float, colour: str) -> None:
    """Paint a pale track, and fill that share of it from the left. The painter loses its pen."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(theme.colours.tint))
    painter.drawRoundedRect(track, 3, 3)
    painter.setBrush(theme.colour(colour))
    painter.drawRoundedRect(track.adjusted(0, 0, (share - 1) * track.width(), 0), 3, 3)

"""A bar that shows how the examples are split into training, validation and test."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.data.split import UNUSED
from neurosim.language import show_count, tr
from neurosim.teaching.vocabulary import SET_NAMES
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

# A smaller set is drawn as if it had this share of the examples, so that its name fits.
_LEAST_SHARE = 0.4


class SplitBar(QWidget):
    """Has a part for each set that is not empty, with its name and its number of examples."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setFixedHeight(theme.control_px(36))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours
        fills = (colours.ink, colours.accent, colours.tint)
        inks = (colours.card, colours.on_accent, colours.ink)
        counts = self._session.snapshot.compiled.examples.counts[:UNUSED]
        shares = [max(count / sum(counts), _LEAST_SHARE) if count else 0 for count in counts]
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()), 6, 6)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(outline)
            painter.setFont(theme.ui_font(11))
            left = 0.0
            for index, count in enumerate(counts):
                if not count:
                    continue
                box = QRectF(left, 0, self.width() * shares[index] / sum(shares), self.height())
                painter.fillRect(box, theme.colour(fills[index]))
                painter.setPen(theme.colour(inks[index]))
                text = f"{tr(SET_NAMES[index])}\n{show_count(count)}"
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
                left = box.right()

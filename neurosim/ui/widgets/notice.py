"""A floating message. It never blocks, and goes with the next action, or soon if all is well."""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QWidget

from neurosim.language import tr
from neurosim.ui.widgets import factory, theme


class Notice(QWidget):
    def __init__(self, desk: QWidget, card: QWidget) -> None:
        """It lies at the foot of the card, or of the desk while that card is hidden."""
        super().__init__(desk)
        self.setObjectName("notice")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._desk, self._card = desk, card
        self.label = factory.label()
        layout = factory.row(self.label, factory.tool("×", self.hide, tr("Close this message")))
        layout.setContentsMargins(theme.ui(12), theme.ui(5), theme.ui(6), theme.ui(5))
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str, bad: bool) -> None:
        self._timer.stop()
        self.setVisible(bool(text))
        if text:
            self.label.setFont(theme.font(9.5) if theme.presenting else theme.ui_font())
            self.label.setText(text)
            factory.restyle(self, "bad", bad)
            widest = max(map(self.label.fontMetrics().horizontalAdvance, text.splitlines()))
            host = self._card if self._card.isVisible() else self._desk
            foot = host.mapTo(self._desk, QPoint(host.width() // 2, host.height() + 8))
            width = min(widest + theme.ui(70), theme.px(680), host.width() - 20)
            height = self.heightForWidth(width)
            top = min(foot.y(), self._desk.height() - 12) - height
            self.setGeometry(foot.x() - width // 2, top, width, height)
            self.raise_()
            if not bad:
                self._timer.start(6000 + 60 * len(text))

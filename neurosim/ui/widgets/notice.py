"""The message that floats over the window's panels, without blocking them."""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QWidget

from neurosim.language import tr
from neurosim.ui.widgets import factory, theme


class Notice(QWidget):
    """A floating message. Good news hides itself soon; an error stays until replaced or closed."""

    def __init__(self, area: QWidget, card: QWidget) -> None:
        """It lies at the foot of `card`, or at the foot of `area` while the card is hidden."""
        super().__init__(area)
        self.setObjectName("notice")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._area = area
        self._card = card
        self.label = factory.label()
        layout = factory.row(
            self.label, factory.tool_button("×", self.hide, tr("Close this message"))
        )
        layout.setContentsMargins(
            theme.control_px(12), theme.control_px(5), theme.control_px(6), theme.control_px(5)
        )
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def show_message(self, text: str, is_error: bool) -> None:
        """Show a message in place of the last one. An empty text hides the notice."""
        self._timer.stop()
        self.setVisible(bool(text))
        if not text:
            return
        self.label.setFont(theme.font(9.5) if theme.presenting else theme.ui_font())
        self.label.setText(text)
        factory.restyle(self, "bad", is_error)
        self._fit_and_place(text)
        self.raise_()
        if not is_error:
            reading_time_ms = 6000 + 60 * len(text)
            self._timer.start(reading_time_ms)

    def _fit_and_place(self, text: str) -> None:
        widest_line = max(map(self.label.fontMetrics().horizontalAdvance, text.splitlines()))
        host = self._card if self._card.isVisible() else self._area
        foot = host.mapTo(self._area, QPoint(host.width() // 2, host.height() + 8))
        width = min(widest_line + theme.control_px(70), theme.px(680), host.width() - 20)
        height = self.heightForWidth(width)
        top = min(foot.y(), self._area.height() - 12) - height
        self.setGeometry(foot.x() - width // 2, top, width, height)

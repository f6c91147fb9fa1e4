"""A message that floats under the top bar. It never blocks, and goes with the next action."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from neurosim.language import tr
from neurosim.ui import theme, widgets


class Notice(QWidget):
    def __init__(self, desk: QWidget) -> None:
        super().__init__(desk)
        self.setObjectName("notice")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._desk = desk
        self.label = widgets.label()
        layout = widgets.row(self.label, widgets.tool("×", self.hide, tr("Close this message")))
        layout.setContentsMargins(theme.px(12), theme.px(6), theme.px(6), theme.px(6))
        self.setLayout(layout)
        self.hide()

    def tell(self, text: str, bad: bool) -> None:
        self.setVisible(bool(text))
        if text:
            self.label.setText(text)
            widgets.restyle(self, "bad", bad)
            widest = max(map(self.label.fontMetrics().horizontalAdvance, text.splitlines()))
            width = min(widest + theme.px(70), theme.px(680), self._desk.width() - 20)
            left = (self._desk.width() - width) // 2
            self.setGeometry(left, 2, width, self.heightForWidth(width))
            self.raise_()

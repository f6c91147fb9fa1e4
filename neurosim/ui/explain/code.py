"""The network as PyTorch, which follows each edit and lights up the selected layer's lines."""

import keyword
import re

from PySide6.QtGui import (
    QFontDatabase,
    QMouseEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QTextEdit

from neurosim.engine.layers import INPUTS
from neurosim.export.code.pytorch.module import CodeLine, ModuleWriter
from neurosim.language import tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme

_IMPORTS = "import torch\nfrom torch import nn\n\n\n"
# Its three groups match a string, a keyword and a number.
_TOKENS = re.compile(rf'(""".*"""|"\w+")|\b({"|".join(keyword.kwlist)})\b|(?<![\w.])(\d[\d.]*)')


class _PythonHighlighter(QSyntaxHighlighter):
    """Colours Python's strings, keywords and numbers."""

    def highlightBlock(self, text: str) -> None:
        ink_by_group = {1: theme.colours.faint, 2: theme.colours.accent, 3: theme.colours.good}
        for match in _TOKENS.finditer(text):
            ink = ink_by_group[match.lastindex or 1]
            self.setFormat(match.start(), len(match[0]), theme.colour(ink))


class _CodeBox(QPlainTextEdit):
    """Read-only code, in which a click on a line selects its layer."""

    def __init__(self, session: Session) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setLineWrapMode(self.LineWrapMode.NoWrap)
        self._session = session
        self.lines: list[CodeLine] = []
        self._highlighter = _PythonHighlighter(self.document())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        layer = self.lines[self.textCursor().blockNumber()].layer
        if layer is not None and not self.textCursor().hasSelection():
            column = self._session.snapshot.column
            q = Quantity("input") if layer == INPUTS else Quantity("output", layer)
            self._session.select(q._replace(example=column))


class PyTorchView(View):
    """Shows the network as a PyTorch module."""

    is_prompt = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.picture = self.code = factory.with_name_and_tip(
            _CodeBox(session), "PyTorch", tr("Click a line to select its layer")
        )
        self.corner = factory.tool_button(tr("Copy"), self._copy)
        self.setLayout(factory.column(self.code))
        # The compiled project whose code is shown.
        self._written_for: object = None
        self._highlighted_layer: int | None = None
        self.rescale()

    def rescale(self) -> None:
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.code.setStyleSheet(f'border: none; font: {theme.px(11)}px "{family}"')
        super().rescale()

    def refresh(self) -> None:
        compiled, layer = self.session.snapshot.record.compiled, self._selected_layer()
        is_new = compiled is not self._written_for
        if is_new:
            self._written_for = compiled
            top = self.code.verticalScrollBar().value()
            self.code.lines = list(ModuleWriter(compiled).lines())
            self.code.setPlainText("\n".join(line.text for line in self.code.lines))
            self.code.verticalScrollBar().setValue(top)
        if is_new or layer != self._highlighted_layer:
            self._highlighted_layer = layer
            numbers = [number for number, line in enumerate(self.code.lines) if line.layer == layer]
            self._highlight([] if layer is None else numbers)

    def _selected_layer(self) -> int | None:
        focus = self.session.focus
        if focus is None or focus.kind == "loss":
            return None
        return INPUTS if focus.kind == "input" else focus.layer

    def _highlight(self, numbers: list[int]) -> None:
        """Tint the lines with these numbers, and scroll to them if none is in sight."""
        tint = QTextCharFormat()
        tint.setBackground(theme.colour(theme.colours.tint))
        tint.setProperty(QTextFormat.Property.FullWidthSelection, True)
        selections = []
        for block in map(self.code.document().findBlockByNumber, numbers):
            cursor, selection = QTextCursor(block), QTextEdit.ExtraSelection()
            cursor.movePosition(
                QTextCursor.MoveOperation.NextBlock, QTextCursor.MoveMode.KeepAnchor
            )
            if not cursor.hasSelection():
                cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
            selection.cursor, selection.format = cursor, tint  # type: ignore[attr-defined]
            selections.append(selection)
        self.code.setExtraSelections(selections)
        bar = self.code.verticalScrollBar()
        if numbers and not any(0 <= line - bar.value() < bar.pageStep() for line in numbers):
            bar.setValue(numbers[0] - 2)

    def _copy(self) -> None:
        QApplication.clipboard().setText(_IMPORTS + self.code.toPlainText())
        self.session.say(tr("Copied. File > Export has a whole script that trains it."))

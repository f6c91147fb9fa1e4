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
from neurosim.export.code.pytorch.module import CodeLine, Module
from neurosim.language import tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme

_IMPORTS = "import torch\nfrom torch import nn\n\n\n"
_WORDS = re.compile(rf'(""".*"""|"\w+")|\b({"|".join(keyword.kwlist)})\b|(?<![\w.])(\d[\d.]*)')


class _Colours(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        inks = "", theme.colours.faint, theme.colours.accent, theme.colours.good
        for match in _WORDS.finditer(text):
            self.setFormat(match.start(), len(match[0]), theme.colour(inks[match.lastindex or 1]))


class _Code(QPlainTextEdit):
    def __init__(self, session: Session) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setLineWrapMode(self.LineWrapMode.NoWrap)
        self._session = session
        self.lines: list[CodeLine] = []
        self._colours = _Colours(self.document())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        layer = self.lines[self.textCursor().blockNumber()].layer
        if layer is not None and not self.textCursor().hasSelection():
            column = self._session.snapshot.column
            q = Quantity("input") if layer == INPUTS else Quantity("output", layer)
            self._session.select(q._replace(example=column))


class PyTorchView(View):
    is_prompt = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.picture = self.code = factory.described(
            _Code(session), "PyTorch", tr("Click a line to select its layer")
        )
        self.corner = factory.tool(tr("Copy"), self._copy)
        self.setLayout(factory.column(self.code))
        self._written: object = None
        self._lit: object = None
        self.rescale()

    def rescale(self) -> None:
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.code.setStyleSheet(f'border: none; font: {theme.px(11)}px "{family}"')
        super().rescale()

    def refresh(self) -> None:
        session, code = self.session, self.code
        if self._written is not (compiled := session.snapshot.record.compiled):
            top = code.verticalScrollBar().value()
            self._written, code.lines, self._lit = compiled, [*Module(compiled).lines()], ()
            code.setPlainText("\n".join(line.text for line in code.lines))
            code.verticalScrollBar().setValue(top)
        chosen = session.focus
        layer = chosen and (INPUTS if chosen.kind == "input" else chosen.layer)
        layer = None if chosen and chosen.kind == "loss" else layer
        if layer != self._lit:
            self._lit = layer
            self._light([k for k, line in enumerate(code.lines) if line.layer == layer is not None])

    def _light(self, numbers: list[int]) -> None:
        look = QTextCharFormat()
        look.setBackground(theme.colour(theme.colours.tint))
        look.setProperty(QTextFormat.Property.FullWidthSelection, True)
        lit, bar = [], self.code.verticalScrollBar()
        for block in map(self.code.document().findBlockByNumber, numbers):
            cursor, selection = QTextCursor(block), QTextEdit.ExtraSelection()
            cursor.movePosition(
                QTextCursor.MoveOperation.NextBlock, QTextCursor.MoveMode.KeepAnchor
            )
            if not cursor.hasSelection():
                cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
            selection.cursor, selection.format = cursor, look  # type: ignore[attr-defined]
            lit.append(selection)
        self.code.setExtraSelections(lit)
        if numbers and not any(0 <= line - bar.value() < bar.pageStep() for line in numbers):
            bar.setValue(numbers[0] - 2)

    def _copy(self) -> None:
        QApplication.clipboard().setText(_IMPORTS + self.code.toPlainText())
        self.session.say(tr("Copied. File > Export has a whole script that trains it."))

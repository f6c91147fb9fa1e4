"""The Write pane: a start, the next token's probabilities, and what was written at each stage."""

from html import escape
from itertools import groupby

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from neurosim.data.tokens import token_name
from neurosim.lab.inspection import text_samples
from neurosim.lab.inspection.text_generation import USUAL_TEMPERATURE, TextGenerator, can_write
from neurosim.language import InputError, show, tr
from neurosim.ui.kinds.text.token_bars import COUNT, Bars
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Slider
from neurosim.ui.widgets.rich_text import RichTextView

# "Write on" stops by itself after so many tokens.
_AT_A_GO, _TICK_MILLISECONDS = 300, 45
_MOST_MARKED = 2000


class WriteView(View):
    """The probabilities are for the place of the cursor. A token taken there replaces the rest."""

    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlaceholderText(tr("Type a start, or press Write on."))
        factory.described(
            self.text, tr("Text"), tr("Put the cursor anywhere to see what could come there.")
        )
        self.bars, self.temperature = Bars(), Slider()
        self.temperature.setRange(0, 20)
        factory.described(
            self.temperature,
            tr("Temperature"),
            tr("At 0 it takes the likeliest token; higher, it takes more chances."),
        )
        self.heat = factory.label(wrap=False)
        self.key = factory.label(style="faint")
        self.key.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.one = factory.button(
            tr("One token"),
            self._write_one,
            tr("Pick the next token at random, by these probabilities"),
        )
        self.go = factory.button(tr("Write on"), self._toggle, tr("Let it pick token after token"))
        self.clear = factory.tool(tr("Clear"), lambda: self._put(""), tr("Empty the text"))
        self.stages = RichTextView(tr("What it wrote as it learned"))
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        heat = factory.row(
            factory.label(tr("Temperature"), "faint", wrap=False), self.temperature, self.heat
        )
        parts = (
            self.text,
            self.key,
            self.bars,
            heat,
            factory.row(self.go, self.one, None, self.clear, spacing=4),
            self.stages,
        )
        self.setLayout(
            factory.column(factory.scrolling(factory.column(*parts, spacing=4, margin=8)))
        )
        self._samples, self._tokens, self._draws, self._left = text_samples.Samples(), [0], 0, 0
        self._is_quiet, self._began_at = False, session.snapshot.position
        self.start_afresh()
        self.text.textChanged.connect(self._try)
        self.text.cursorPositionChanged.connect(self._try)
        self.temperature.valueChanged.connect(lambda _: self._show_next())
        self.bars.taken.connect(lambda place: self._take(self._tokens[place]))
        self._timer.timeout.connect(self._tick)
        self.rescale()

    def rescale(self) -> None:
        self.text.setStyleSheet(f"font-size: {theme.px(14)}px")
        self._size_text()
        self.stages.setMinimumHeight(theme.px(40))
        super().rescale()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_text()
        super().resizeEvent(event)

    def _size_text(self) -> None:
        least = theme.px(46 if theme.presenting else 68)
        self.text.setFixedHeight(
            min(max(self.height() - theme.px(380), self.height() // 4, least), theme.px(220))
        )

    def start_afresh(self) -> None:
        self._stop()
        self._is_quiet = True
        self.text.clear()
        self.temperature.blockSignals(True)
        self.temperature.setValue(round(10 * USUAL_TEMPERATURE))
        self.temperature.blockSignals(False)
        self._is_quiet = False

    def refresh(self) -> None:
        self._show_next()
        self._show_stages()

    @property
    def _writer(self) -> TextGenerator:
        return text_samples.generator_at(self.session.snapshot)

    def _before_cursor(self) -> str:
        cursor = self.text.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selection().toPlainText()

    def _show_next(self) -> None:
        writer, temperature = self._writer, self.temperature.value() / 10
        self.heat.setText(show(temperature, 1, 1))
        try:
            numbers = writer.read(self._before_cursor())
        except InputError as error:
            self.bars.present([], error.cause)
        else:
            shares, outputs = writer.probabilities(numbers, temperature), writer.outputs(numbers)
            # At temperature 0 all but one share are 0, and the network's own order still holds.
            self._tokens = np.lexsort((-outputs, -shares))[:COUNT].tolist()
            bars = [(token_name(writer.tokens[k]), float(shares[k])) for k in self._tokens]
            self.bars.present(
                bars,
                outputs=outputs[self._tokens].tolist(),
            )
            self._mark_copies()
        key = tr("the network's probability → at temperature {value}", value=self.heat.text())
        self.key.setText(key if self.bars.bars else "")
        for button in (self.one, self.go):
            button.setEnabled(bool(self.bars.bars))

    def _mark_copies(self) -> None:
        marks, style = [], QTextCharFormat()
        style.setBackground(theme.colour(theme.class_colour(0), 0.28))
        style.setFontUnderline(True)
        for first, stop in self._writer.copied_spans(self.text.toPlainText()[:_MOST_MARKED]):
            mark, cursor = QTextEdit.ExtraSelection(), QTextCursor(self.text.document())
            # Qt counts an emoji as two.
            ends = (
                len(self.text.toPlainText()[:k].encode("utf-16-le", "replace")) // 2
                for k in (first, stop)
            )
            cursor.setPosition(next(ends))
            cursor.setPosition(next(ends), QTextCursor.MoveMode.KeepAnchor)
            mark.cursor, mark.format = cursor, style  # type: ignore[attr-defined]
            marks.append(mark)
        self.text.setExtraSelections(marks)

    def _show_stages(self) -> None:
        session = self.session
        shade = theme.class_colour(0).replace("#", "#48")
        marked = f'<u style="background:{shade}">{{}}</u>'
        rows = []
        for sample in self._samples.until(session.snapshot, with_now=not session.playback.racing):
            runs = groupby(zip(sample.pieces, sample.copied, strict=True), lambda pair: pair[1])
            texts = (
                (marked if is_copied else "{}").format(escape("".join(k for k, _ in run)))
                for is_copied, run in runs
            )
            text = "".join(texts).strip().replace("\n", " · ")
            epoch = escape(tr("epoch {n}", n=show(sample.epochs, 1))).replace(" ", "&nbsp;")
            rows.append(f'<tr><td class="faint">{epoch}&nbsp;</td><td>{text}</td></tr>')
        rows[-1] = rows[-1].replace("<td>", "<td><b>").replace("</td></tr>", "</b></td></tr>")
        is_marked = self.text.extraSelections() or any("<u " in row for row in rows)
        key = (
            marked.format("abc") + " " + escape(tr("copied from the training text"))
            if is_marked
            else ""
        )
        title, table = escape(tr("What it wrote as it learned")), "".join(rows[::-1])
        self.stages.present(
            f'<div class="faint"><b>{title}</b></div>'
            f'<table cellspacing="0" style="font-size:{theme.px(12)}px">{table}</table>'
            f'<div class="faint">{key}</div>'
        )

    def _try(self) -> None:
        """The canvas shows what the network reads of the text before the cursor."""
        session = self.session
        if self._is_quiet or not can_write(session.snapshot.compiled):
            return
        try:
            typed = self._writer.as_example(self._writer.read(self._before_cursor()))
        except InputError:
            typed = None
        if typed and session.playback.racing:
            session.typed = typed
        elif typed and (typed != session.typed or session.snapshot.probe is not session.typed):
            session.viewpoint = session.viewpoint._replace(
                position=session.snapshot.architecture.sequence_length
            )
            session.probe(typed)
        self._show_next()

    def _put(self, text: str) -> None:
        self._is_quiet = True
        cursor = self.text.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        self.text.setTextCursor(cursor)
        self._is_quiet = False
        self._try()

    def _take(self, token: int) -> None:
        writer, text = self._writer, self._before_cursor()
        piece = writer.spelled([*writer.read(text)[-1:], token])[-1]
        self._put(
            text + (piece.lstrip(" ") if writer.by == "words" and text.endswith(" ") else piece)
        )

    def _write_one(self) -> None:
        writer, self._draws = self._writer, self._draws + 1
        numbers = writer.read(self._before_cursor())
        token = writer.write(numbers, 1, self.temperature.value() / 10, self._draws)[-1]
        if not (token and any(numbers[-1:])) and (question := writer.question(self._draws)):
            # It has learned to answer, and not to ask.
            asked = "".join(writer.spelled(question))
            self._put(f"{self._before_cursor().rstrip()}\n{asked}".lstrip())
        else:
            self._take(token)

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._stop()
            return
        self._left, self._began_at = _AT_A_GO, self.session.snapshot.position
        self._timer.start()
        factory.relabel(self.go, tr("Stop"))

    def _tick(self) -> None:
        self._left -= 1
        data = self.session.project.data
        # A step through training wants the canvas back.
        is_wanted = self.isVisible() and self.session.snapshot.position == self._began_at
        is_wanted |= self.isVisible() and self.session.playback.racing
        self._began_at = self.session.snapshot.position
        is_ready = is_wanted and can_write(self.session.snapshot.compiled) and self.bars.bars
        if is_ready:
            self.session.attempt(self._write_one)
        is_answered = data.text and data.text.asks and self._tokens[0] == 0
        if not (is_ready and self._left) or is_answered:
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        factory.relabel(self.go, tr("Write on"))

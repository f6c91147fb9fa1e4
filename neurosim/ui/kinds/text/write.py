"""The Write pane: a start, the next token's probabilities, and what was written at each stage."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from neurosim.data.tokens import token_name
from neurosim.lab.inspection import text_samples
from neurosim.lab.inspection.text_generation import USUAL_TEMPERATURE, TextGenerator, can_write
from neurosim.language import InputError, show, tr
from neurosim.ui.kinds.text.samples import samples_html
from neurosim.ui.kinds.text.token_bars import BAR_COUNT, TokenBars
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Slider
from neurosim.ui.widgets.rich_text import RichTextView

# "Write on" adds a token at each tick, and stops by itself after so many.
_TICK_MILLISECONDS = 45
_MOST_TOKENS_AT_ONCE = 300
# Copied passages are looked for only in so many characters at the start of the text.
_MOST_CHARACTERS_MARKED = 2000
# The slider has whole steps, and this many of them make a temperature of 1.
_SLIDER_STEPS = 10
# The token that ends a line.
_NEW_LINE = 0


class WriteView(View):
    """Lets the user write a text together with the network.

    The probabilities are for the place of the cursor. A token taken there replaces the rest.
    """

    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._make_widgets()
        self._samples = text_samples.Samples()
        # The token that each bar stands for.
        self._bar_tokens = [_NEW_LINE]
        # How many tokens have been drawn at random. It is the seed of the next draw.
        self._draw_count = 0
        # The text is being changed by this view, and not by the user.
        self._is_setting_text = False

        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._tokens_left = 0
        self._position_at_last_tick = session.snapshot.position

        self.start_afresh()
        self.text.textChanged.connect(self._try_text)
        self.text.cursorPositionChanged.connect(self._try_text)
        self.temperature.valueChanged.connect(lambda _: self._show_next_tokens())
        self.bars.taken.connect(lambda index: self._append(self._bar_tokens[index]))
        self._timer.timeout.connect(self._tick)
        self.rescale()

    def _make_widgets(self) -> None:
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlaceholderText(tr("Type a start, or press Write on."))
        tip = tr("Put the cursor anywhere to see what could come there.")
        factory.with_name_and_tip(self.text, tr("Text"), tip)

        self.bars_heading = factory.label(style="faint")
        self.bars_heading.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.bars = TokenBars()

        tip = tr("At 0 it takes the likeliest token; higher, it takes more chances.")
        self.temperature = factory.with_name_and_tip(Slider(), tr("Temperature"), tip)
        self.temperature.setRange(0, 2 * _SLIDER_STEPS)
        self._temperature_value = factory.label(wrap=False)
        name = factory.label(tr("Temperature"), "faint", wrap=False)
        temperature_row = factory.row(name, self.temperature, self._temperature_value)

        tip = tr("Let it pick token after token")
        self.write_on = factory.button(tr("Write on"), self._start_or_stop, tip)
        tip = tr("Pick the next token at random, by these probabilities")
        self.one_token = factory.button(tr("One token"), self._write_one_token, tip)
        clear = factory.tool_button(tr("Clear"), lambda: self._set_text(""), tr("Empty the text"))
        buttons = factory.row(self.write_on, self.one_token, None, clear, spacing=4)

        self.stages = RichTextView(tr("What it wrote as it learned"))
        parts = self.text, self.bars_heading, self.bars, temperature_row, buttons, self.stages
        scroll_area = factory.scrolling(factory.column(*parts, spacing=4, margin=8))
        self.setLayout(factory.column(scroll_area))

    def rescale(self) -> None:
        self.text.setStyleSheet(f"font-size: {theme.px(14)}px")
        self._fit_text_height()
        self.stages.setMinimumHeight(theme.px(40))
        super().rescale()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_text_height()
        super().resizeEvent(event)

    def _fit_text_height(self) -> None:
        least = theme.px(46 if theme.presenting else 68)
        wanted = max(self.height() - theme.px(380), self.height() // 4, least)
        self.text.setFixedHeight(min(wanted, theme.px(220)))

    def start_afresh(self) -> None:
        self._stop()
        self._is_setting_text = True
        self.text.clear()
        self._is_setting_text = False
        with QSignalBlocker(self.temperature):
            self.temperature.setValue(round(_SLIDER_STEPS * USUAL_TEMPERATURE))

    def refresh(self) -> None:
        self._show_next_tokens()
        session = self.session
        samples = self._samples.until(
            session.snapshot, with_now=not session.playback.is_playing_fast
        )
        self.stages.present(samples_html(samples, needs_key=bool(self.text.extraSelections())))

    @property
    def _generator(self) -> TextGenerator:
        return text_samples.generator_at(self.session.snapshot)

    def _chosen_temperature(self) -> float:
        return self.temperature.value() / _SLIDER_STEPS

    def _text_before_cursor(self) -> str:
        cursor = self.text.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selection().toPlainText()

    def _show_next_tokens(self) -> None:
        generator = self._generator
        temperature = show(self._chosen_temperature(), 1, 1)
        self._temperature_value.setText(temperature)
        try:
            tokens = generator.read(self._text_before_cursor())
        except InputError as error:
            self.bars.present([], error.cause)
        else:
            self._show_bars(generator, tokens)
            self._mark_copied_passages()
        has_bars = bool(self.bars.bars)
        heading = tr("the network's probability → at temperature {value}", value=temperature)
        self.bars_heading.setText(heading if has_bars else "")
        self.one_token.setEnabled(has_bars)
        self.write_on.setEnabled(has_bars)

    def _show_bars(self, generator: TextGenerator, tokens: list[int]) -> None:
        """Show the likeliest tokens to follow these."""
        shares = generator.probabilities(tokens, self._chosen_temperature())
        outputs = generator.outputs(tokens)
        # At temperature 0 all but one share are 0, and the network's own order still holds.
        self._bar_tokens = np.lexsort((-outputs, -shares))[:BAR_COUNT].tolist()
        bars = [
            (token_name(generator.tokens[token]), float(shares[token]))
            for token in self._bar_tokens
        ]
        self.bars.present(bars, outputs=outputs[self._bar_tokens].tolist())

    def _mark_copied_passages(self) -> None:
        style = QTextCharFormat()
        style.setBackground(theme.colour(theme.class_colour(0), 0.28))
        style.setFontUnderline(True)
        text = self.text.toPlainText()
        marks = []
        for start, stop in self._generator.copied_spans(text[:_MOST_CHARACTERS_MARKED]):
            cursor = QTextCursor(self.text.document())
            cursor.setPosition(_qt_length(text[:start]))
            cursor.setPosition(_qt_length(text[:stop]), QTextCursor.MoveMode.KeepAnchor)
            mark = QTextEdit.ExtraSelection()
            mark.cursor, mark.format = cursor, style  # type: ignore[attr-defined]
            marks.append(mark)
        self.text.setExtraSelections(marks)

    def _try_text(self) -> None:
        """Show on the canvas what the network reads of the text before the cursor."""
        session = self.session
        if self._is_setting_text or not can_write(session.snapshot.compiled):
            return
        try:
            generator = self._generator
            typed = generator.as_example(generator.read(self._text_before_cursor()))
        except InputError:
            typed = None
        if typed and session.playback.is_playing_fast:
            session.typed = typed
        elif typed and (typed != session.typed or session.snapshot.probe is not session.typed):
            last_position = session.snapshot.architecture.sequence_length
            session.viewpoint = session.viewpoint._replace(position=last_position)
            session.probe(typed)
        self._show_next_tokens()

    def _set_text(self, text: str) -> None:
        """Replace the whole text, in a way that the text box can undo."""
        self._is_setting_text = True
        cursor = self.text.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        self.text.setTextCursor(cursor)
        self._is_setting_text = False
        self._try_text()

    def _append(self, token: int) -> None:
        """Write a token at the cursor, in place of whatever followed."""
        generator = self._generator
        text = self._text_before_cursor()
        # The token before it decides whether it needs a space in front.
        piece = generator.spelled([*generator.read(text)[-1:], token])[-1]
        if generator.by == "words" and text.endswith(" "):
            piece = piece.lstrip(" ")
        self._set_text(text + piece)

    def _write_one_token(self) -> None:
        """Draw the next token at random. A network that only answers is given a new question."""
        generator = self._generator
        self._draw_count += 1
        text = self._text_before_cursor()
        tokens = generator.read(text)
        drawn = generator.write(tokens, 1, self._chosen_temperature(), self._draw_count)[-1]
        is_between_lines = not tokens or _NEW_LINE in (tokens[-1], drawn)
        if is_between_lines and (question := generator.question(self._draw_count)):
            asked = "".join(generator.spelled(question))
            self._set_text(f"{text.rstrip()}\n{asked}".lstrip())
        else:
            self._append(drawn)

    def _start_or_stop(self) -> None:
        if self._timer.isActive():
            self._stop()
            return
        self._tokens_left = _MOST_TOKENS_AT_ONCE
        self._position_at_last_tick = self.session.snapshot.position
        self._timer.start()
        factory.relabel(self.write_on, tr("Stop"))

    def _tick(self) -> None:
        """Write one more token, and stop if that was the last or the user has turned elsewhere."""
        session = self.session
        self._tokens_left -= 1
        # Someone who takes a step through training wants the canvas back.
        position = session.snapshot.position
        has_stepped = (
            position != self._position_at_last_tick and not session.playback.is_playing_fast
        )
        self._position_at_last_tick = position
        can_go_on = can_write(session.snapshot.compiled) and self.bars.bars
        if has_stepped or not (self.isVisible() and can_go_on):
            self._stop()
            return
        session.attempt(self._write_one_token)
        has_answered = session.project.data.question_end and self._bar_tokens[0] == _NEW_LINE
        if has_answered or not self._tokens_left:
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        factory.relabel(self.write_on, tr("Write on"))


def _qt_length(text: str) -> int:
    """Return a text's length in UTF-16 units, in which Qt counts an emoji as two."""
    return len(text.encode("utf-16-le", "replace")) // 2

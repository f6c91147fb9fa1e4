"""The first and last columns of an unrolled sequence: what goes in, and the network's answers."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from neurosim.engine.architecture import OutputHead
from neurosim.language import show_percent, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import LEFT, MEDIUM, NORMAL, RIGHT, SMALL
from neurosim.ui.canvas.drawing.strips import StripDrawing
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.sequence_columns import MOST_NUMBERED, SequenceColumn
from neurosim.ui.widgets import theme

# An answer for the whole sequence lists no more outputs than this.
_MOST_LISTED_OUTPUTS = 6
_ANSWER_LINE_HEIGHT = 21
_SMALLEST_TOKEN_SIZE = 7
_LEAST_FRAMED_TOKEN = 13
# The width of the targets beside a strip of outputs, in cells.
_TARGET_CELLS = 1.25
_BAR_HEIGHT = 9


class _ListedNumber(NamedTuple):
    """One line of the answer for a whole sequence."""

    quantity: Quantity
    # The text of a faint line, such as the loss. An output has none, and is drawn in a frame.
    remark: str = ""


class RowEndsDrawing(StripDrawing):
    """Adds the methods that paint the inputs and the answers."""

    def draw_inputs(self, column: SequenceColumn) -> None:
        """Draw each position's token, or its numbers."""
        if not self.snapshot.compiled.encoder.tokens:
            self.draw_strips(column)
            return
        for position, name in enumerate(self.geometry.position_names):
            box = self.geometry.box(column, position)
            self._draw_token(box, name, self.quantity("input", unit=position))

    def draw_answers(self, column: SequenceColumn) -> None:
        """Draw the output layer, in the way that suits its number of outputs."""
        head = self.architecture.heads[0]
        if not self.architecture.answers_each_position:
            self._draw_single_answer(column)
        elif self.architecture.output_shape(column.layer)[0] <= MOST_NUMBERED:
            self._draw_outputs_and_targets(column)
        elif head.is_class and head.units > 1:
            for position in range(self._first_guessed_position(), self.length):
                self._draw_guess(self.geometry.box(column, position), head, position)
        else:
            self.draw_strips(column)

    def _draw_token(self, box: QRectF, name: str, q: Quantity) -> None:
        pitch = self.geometry.pitch
        position = q.unit % self.architecture.sequence_length
        is_selected = position == self.selected_position and not self.is_playing_fast
        if box.height() >= theme.px(_LEAST_FRAMED_TOKEN):
            is_lit = self.is_lit(q)
            colour = self.colours.accent if is_selected or is_lit else self.colours.line
            self.painter.setPen(theme.pen(colour, 2 if is_lit else 1))
            self.painter.setBrush(theme.colour(self.colours.card))
            self.painter.drawRoundedRect(box, 4, 4)
        is_legible = pitch >= theme.px(max(self.least_size, _SMALLEST_TOKEN_SIZE) * 0.9)
        if is_legible or is_selected:
            size = min(MEDIUM, max(pitch / theme.scale - 2, _SMALLEST_TOKEN_SIZE))
            text_box = box.adjusted(0, -theme.px(5), 0, theme.px(5))
            self.draw_text(text_box, name, size, self.colours.ink, bold=is_selected)
        self.occupy(box)
        self.hit_regions.append(HitRegion(box, q, name))

    def _draw_probability(self, box: QRectF, q: Quantity, is_target: bool) -> None:
        """Draw an output as a bar and a percentage, with a tick if its class is the right one."""
        share = float(np.clip(np.nan_to_num(self.trace_view.value(q)), 0, 1))
        is_legible = self.geometry.pitch >= self.line_height(SMALL)
        has_text = is_legible or not self.architecture.answers_each_position
        text_width = self.text_width(" 99.9% ✓", SMALL) if has_text else 0
        bar_height = min(box.height(), theme.px(_BAR_HEIGHT))
        bar_top = box.center().y() - bar_height / 2
        bar = QRectF(box.left(), bar_top, box.width() - text_width, bar_height)
        self.painter.setPen(Qt.PenStyle.NoPen)
        if bar.width() > theme.px(8):
            self.painter.setBrush(theme.colour(self.colours.accent, 0.15))
            self.painter.drawRoundedRect(bar, 3, 3)
            self.painter.setBrush(theme.colour(self.colours.accent))
            self.painter.drawRoundedRect(bar.adjusted(0, 0, (share - 1) * bar.width(), 0), 3, 3)
        if has_text:
            line = box.adjusted(0, -theme.px(4), 0, theme.px(4))
            before_tick = line.adjusted(0, 0, -self.text_width(" ✓", SMALL), 0)
            self.draw_text(before_tick, show_percent(share), SMALL, self.colours.ink, align=RIGHT)
            if is_target:
                self.draw_text(line, "✓", SMALL, self.colours.good, align=RIGHT)

    # A few outputs at each position.

    def _draw_outputs_and_targets(self, column: SequenceColumn) -> None:
        spec = self.architecture.specs[-1]
        outputs = column._replace(
            width=column.width * spec.columns / (spec.columns + _TARGET_CELLS)
        )
        targets = column._replace(left=outputs.right, width=column.right - outputs.right)
        self.draw_strips(outputs)
        if self.architecture.heads[0].units > 1:
            classes = [self.formatter.unit_class(unit) for unit in spec.units_at(0)]
            self.draw_cell_headings(outputs, classes)
        if self.trace_view.trace.target is None:
            return
        if self.geometry.pitch >= self.line_height(9):
            for position in self.trace_view.scored(self.snapshot.column):
                units = spec.units_at(position)
                row = [self.quantity("target", column.layer, unit) for unit in units]
                self._draw_targets(self.geometry.box(targets, position), row)
        self.draw_cell_headings(targets, [tr("target")])

    def _draw_targets(self, box: QRectF, targets: list[Quantity]) -> None:
        """Write the right class, or else each target, in the units of the outputs beside it."""
        head = self.architecture.heads[0]
        if head.units > 1 and head.is_class:
            right_class = max(targets[: head.units], key=self.trace_view.value)
            texts = {right_class: self.formatter.unit_class(right_class.unit)}
        else:
            texts = {q: self.number_text(q, digits=2) for q in targets}
        width = box.width() / len(texts)
        largest = min(NORMAL, self.geometry.pitch / theme.scale - 1)
        sizes = [size for size in (largest, 10, 8) if size <= largest]
        for index, (q, text) in enumerate(texts.items()):
            cell = QRectF(box.left() + index * width, box.top(), width, box.height())
            cell.adjust(0, -theme.px(4), 0, theme.px(4))
            fitting = (size for size in sizes if self.text_width(text, size) <= width)
            self.draw_text(cell, text, next(fitting, largest), self.colours.faint)
            self.hit_regions.append(HitRegion(cell, q, text))

    # Many classes at each position, such as the next token.

    def _first_guessed_position(self) -> int:
        """Return where the answer begins, since a question is given and never guessed."""
        question_end = self.snapshot.compiled.project.data.question_end
        if question_end in self.geometry.position_names:
            return self.geometry.position_names.index(question_end)
        return self.length if question_end else 0

    def _draw_guess(self, box: QRectF, head: OutputHead, position: int) -> None:
        """Draw the likeliest class at a position, how likely it is, and whether it is right."""
        last = self.architecture.depth - 1
        outputs = self.trace_view.trace.layers[last].output[head.span, self.snapshot.column]
        likeliest = int(np.argmax(outputs[position :: head.positions]))
        q = self.quantity("output", last, head.span.start + likeliest * head.positions + position)
        if not self.session.is_revealed(q):
            token_box = QRectF(box.left(), box.top(), theme.px(26), box.height())
            self._draw_token(token_box, "?", q._replace(unit=position))
            return
        are_words = any(len(name) > 3 for name in self.geometry.position_names[1:])
        token_width = box.width() * (0.5 if are_words else 0.22)
        token_box = QRectF(box.left(), box.top(), token_width, box.height())
        self._draw_token(token_box, self.formatter.unit_class(q.unit), q)
        target = q.with_kind("target")
        assert head.no_yes_values is not None
        is_target = (
            self.trace_view.has(target) and self.trace_view.value(target) == head.no_yes_values[1]
        )
        bar_box = QRectF(token_box.topRight() + QPointF(theme.px(5), 0), box.bottomRight())
        self._draw_probability(bar_box, q, is_target)

    # One answer for the whole sequence.

    def _draw_single_answer(self, column: SequenceColumn) -> None:
        """Draw a line for each of the likeliest outputs, and for the target and the loss."""
        geometry = self.geometry
        outputs = [_ListedNumber(q) for q in self._listed_outputs(column.layer)]
        first = outputs[0].quantity
        has_target = self.trace_view.has(first.with_kind("target"))
        scaled = []
        if len(outputs) == 1 and self.formatter.is_scaled(first):
            scaled.append(_ListedNumber(first, tr("scaled {value}", value=self.number_text(first))))
        remarks = []
        if has_target:
            loss = self.quantity("loss")
            remarked = [first.with_kind("target"), loss] if len(outputs) == 1 else [loss]
            remarks = [_ListedNumber(q, self._answer_text(q)) for q in remarked]

        height = theme.px(_ANSWER_LINE_HEIGHT)
        top = geometry.row_middle(self.rows_of(column.layer)[0]) - height * len(outputs) / 2
        top = max(min(top, geometry.bottom - height * len(outputs)), geometry.top)
        lines = [*outputs, *scaled, *remarks]
        if top + height * len(lines) > geometry.bottom:
            # All else goes above the outputs, with a scaled value nearest to its output.
            top -= height * (len(lines) - len(outputs))
            lines = [*remarks, *scaled, *outputs]
        for index, line in enumerate(lines):
            box = QRectF(column.left, top + index * height, column.width, height - 2)
            self._draw_listed_number(box, line, has_target)

    def _listed_outputs(self, layer: int) -> list[Quantity]:
        """Return the largest outputs in their own order, or the first ones until all are known."""
        outputs = [self.unit_quantity(layer, unit) for unit in range(self.architecture.sizes[-1])]
        if len(outputs) > _MOST_LISTED_OUTPUTS and self.session.is_revealed(outputs[-1]):
            largest = sorted(outputs, key=self.trace_view.value)[-_MOST_LISTED_OUTPUTS:]
            return sorted(largest)
        return outputs[:_MOST_LISTED_OUTPUTS]

    def _draw_listed_number(self, box: QRectF, line: _ListedNumber, has_target: bool) -> None:
        q = line.quantity
        text = line.remark or self._answer_text(q)
        self.hit_regions.append(HitRegion(box, q, text))
        self.occupy(box)
        inside = box.adjusted(theme.px(5), 0, -theme.px(3), 0)
        if line.remark:
            self.draw_text(inside, text, NORMAL, self.colours.faint, align=LEFT)
            return
        is_lit = self.is_lit(q)
        pen = theme.pen(self.colours.accent, 3) if is_lit else theme.pen(self.colours.line)
        self.painter.setPen(pen)
        self.painter.setBrush(theme.colour(self.colours.card))
        self.painter.drawRoundedRect(box, 4, 4)
        if self.trace_view.activation(q) == "softmax" and self.session.is_revealed(q):
            name_box = inside.adjusted(0, 0, -inside.width() * 0.6, 0)
            bar_box = inside.adjusted(inside.width() * 0.4, 0, 0, 0)
            name = self.formatter.unit_class(q.unit)
            self.draw_text(name_box, name, NORMAL, self.colours.ink, align=LEFT)
            is_target = has_target and self.trace_view.value(q.with_kind("target")) == 1
            self._draw_probability(bar_box, q, is_target)
        else:
            self.draw_text(inside, text, NORMAL, self.colours.ink, align=LEFT)

    def _answer_text(self, q: Quantity) -> str:
        """Return the line for an output, a target or the loss. One of two classes is named."""
        text = self.unscaled_text(q) or self.number_text(q)
        if q.kind == "loss":
            return tr("loss {value}", value=text)
        target = self.snapshot.compiled.target_of(q.unit)
        is_binary = target.is_category and target.activation == "sigmoid" and target.units == 1
        if is_binary and self.session.is_revealed(q):
            value = self.trace_view.value(q)
            is_second_class = value >= (self.architecture.heads[0].cutoff or 0.5)
            text = target.classes[1] if is_second_class else target.classes[0]
            if q.kind == "output":
                probability = value if is_second_class else 1 - value
                return f"{text} {show_percent(float(probability))}"
        if q.kind == "target":
            return tr("target {value}", value=text)
        return f"{self.trace_view.name(q)} = {text}"

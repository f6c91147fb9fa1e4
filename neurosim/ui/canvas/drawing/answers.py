"""What is written to the right of a network's outputs: classes, targets and the loss."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt

from neurosim.engine.arithmetic import floats
from neurosim.language import show_percent, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import LEFT, NORMAL, RIGHT, Drawing
from neurosim.ui.canvas.layout.geometry import LayerColumn
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.widgets import theme

# With more classes than this, the targets are not written out, and a tick marks the right class.
_MOST_TARGETS = 4
_LINE_HEIGHT = 17
_LEAST_LINE_HEIGHT = 13
_WIDEST_LINE = 150
# The space between an output and its lines, and between those and the picture's edge.
_LEFT_PAD = 7
_RIGHT_PAD = 4
# A smaller probability is left unwritten, unless it is the winner's.
_LEAST_WRITTEN_SHARE = 0.005


class _OutputCaption(NamedTuple):
    """One line of text beside an output, and the number in it, if it has one."""

    text: str
    quantity: Quantity | None = None


class AnswerDrawing(Drawing):
    """Adds the methods that label the output layer."""

    def is_winner(self, layer: int, unit: int) -> bool:
        """Return whether this is the output of the class that the network predicts."""
        return layer == self.architecture.depth - 1 and unit in self._winners

    @cached_property
    def _winners(self) -> set[int]:
        """The predicted unit in each revealed group of outputs that stand for classes."""
        last = self.architecture.depth - 1
        outputs = self.trace_view.trace.layers[last]
        sums = floats(outputs.sum[:, self.snapshot.column])
        winners = set()
        for head in self.architecture.heads:
            if head.units <= 1 or not head.is_class:
                continue
            if not self.session.is_revealed(self.quantity("output", last, head.span.stop - 1)):
                continue
            if head.cutoff:
                # Of two classes, the second is predicted when its output reaches the cutoff.
                choice = 1 if outputs.output[-1, self.snapshot.column] >= head.cutoff else 0
            else:
                choice = int(sums[head.span].argmax())
            winners.add(head.first + choice)
        return winners

    def draw_answer(self, unit: int, column: LayerColumn) -> None:
        """Write beside an output what it stands for, its target, and the example's loss."""
        box = column.box(unit)
        output = self.quantity("output", self.architecture.depth - 1, unit)
        target = output.with_kind("target")
        has_target = self.trace_view.has(target) and not self.is_playing_fast
        right_edge = self.geometry.area.right() - _RIGHT_PAD
        left_edge = box.right() + theme.px(_LEFT_PAD)
        lines = self._answer_lines(output, has_target, is_only_output=column.units == 1)
        lines = self._wrapped(lines, right_edge - left_edge)

        height = min(theme.px(_LINE_HEIGHT), column.pitch)
        room = column.pitch if column.units > 1 else self.geometry.viewport.height()
        lines = lines[: int(room // height)]
        if height < theme.px(_LEAST_LINE_HEIGHT):
            # There is room only for the winner's name.
            height = theme.px(16)
            lines = lines[:1] if unit in self._winners else []

        head = self.architecture.head(unit)
        for index, line in enumerate(lines):
            top = box.center().y() + height * (index - len(lines) / 2)
            line_box = QRectF(left_edge, top, 0, height)
            line_box.setRight(min(right_edge, left_edge + theme.px(_WIDEST_LINE)))
            if index == 0 and head.units > 1 and head.no_yes_values:
                name = self.formatter.unit_class(unit)
                is_target = has_target and self.trace_view.value(target) == head.no_yes_values[1]
                label = f"✓ {name}" if is_target and len(lines) == 1 else name
                self._draw_class_bar(line_box, label, output)
            else:
                self._draw_answer_line(line_box, line)

    def _answer_lines(
        self, output: Quantity, has_target: bool, is_only_output: bool
    ) -> list[_OutputCaption]:
        name = self.formatter.unit_class(output.unit)
        unscaled = self.unscaled_text(output)
        if unscaled is None:
            lines = [_OutputCaption(name)] if name else []
        else:
            lines = [
                _OutputCaption(f"{name or self.formatter.output} = {unscaled}", output),
                _OutputCaption(tr("scaled {value}", value=self.number_text(output)), output),
            ]
        if has_target and self.architecture.head(output.unit).units <= _MOST_TARGETS:
            target = output.with_kind("target")
            value = self.unscaled_text(target) or self.number_text(target)
            lines.insert(1, _OutputCaption(tr("target {value}", value=value), target))
        if has_target and is_only_output:
            loss = self.quantity("loss")
            lines.append(_OutputCaption(tr("loss {value}", value=self.number_text(loss)), loss))
        return lines

    def _wrapped(self, lines: list[_OutputCaption], width: float) -> list[_OutputCaption]:
        """Move the number of each line that is too wide under its word, so that it is never cut."""
        wrapped: list[_OutputCaption] = []
        for line in lines:
            if line.quantity and self.text_width(line.text, NORMAL) > width:
                wrapped += [
                    _OutputCaption(part, line.quantity) for part in line.text.rsplit(" ", 1)
                ]
            else:
                wrapped.append(line)
        return wrapped

    def _draw_answer_line(self, box: QRectF, line: _OutputCaption) -> None:
        text, q = line
        if q and self.text_width(text, NORMAL) > box.width():
            return
        if self.claim_text(box, text, NORMAL, LEFT):
            colour = self.colours.accent if q and self.is_lit(q) else self.colours.faint
            self.draw_text(box, text, NORMAL, colour, align=LEFT)
            if q:
                self.hit_regions.append(HitRegion(box, q, text))

    def _draw_class_bar(self, box: QRectF, name: str, q: Quantity) -> None:
        """Write a class's name on a bar as long as its probability, or a full one for a winner."""
        if not self.claim(box):
            return
        is_winner = q.unit in self._winners
        is_probability = self.trace_view.activation(q) == "softmax" and self.session.is_revealed(q)
        if is_probability:
            share = float(np.nan_to_num(self.trace_view.value(q)))
        else:
            share = 1.0 if is_winner else 0.0
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(self.colours.accent, 0.07))
        self.painter.drawRoundedRect(box.adjusted(0, 1, 0, -1), 4, 4)
        self.painter.setBrush(theme.colour(self.colours.accent, 0.4 if is_winner else 0.2))
        self.painter.drawRoundedRect(box.adjusted(0, 1, (share - 1) * box.width(), -1), 4, 4)

        text_box = box.adjusted(theme.px(4), 0, -theme.px(3), 0)
        has_percent = is_probability and (is_winner or share >= _LEAST_WRITTEN_SHARE)
        percent = show_percent(share) if has_percent else ""
        percent_width = self.text_width(percent, NORMAL, bold=is_winner) + theme.px(3)
        shortest_name = name[:3] + "…" if len(name) > 3 else name
        shortest_width = self.text_width(shortest_name, NORMAL, bold=is_winner)
        if shortest_width + percent_width <= text_box.width():
            self.draw_text(text_box, percent, NORMAL, self.colours.ink, bold=is_winner, align=RIGHT)
            text_box.setWidth(text_box.width() - percent_width)
        colour = self.colours.ink if is_winner else self.colours.faint
        self.draw_text(text_box, name, NORMAL, colour, bold=is_winner, align=LEFT)

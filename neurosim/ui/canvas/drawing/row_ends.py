"""The two ends of an unrolled sequence's rows: what goes in, and the answers."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from neurosim.engine.architecture import OutputHead
from neurosim.language import show_percent, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import LEFT, RIGHT
from neurosim.ui.canvas.drawing.strips import StripDrawing
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.sequence_columns import MOST_NUMBERED, SequenceColumn
from neurosim.ui.widgets import theme

_MOST_LINES = 6


class RowEnds(StripDrawing):
    def inputs(self, station: SequenceColumn) -> None:
        if not self.snapshot.compiled.encoder.tokens:
            self.strips(station)
            return
        for position, name in enumerate(self.geometry.names):
            self._token(
                self.geometry.box(station, position), name, self.quantity("input", unit=position)
            )

    def answers(self, station: SequenceColumn) -> None:
        if not self.architecture.answers_each_position:
            self._answer(station)
        elif self.architecture.output_shape(station.layer)[0] <= MOST_NUMBERED:
            self._outputs(station)
        elif (head := self.architecture.heads[0]).levels and head.units > 1:
            # A question is given and never guessed, so the guesses begin where its answer does.
            names = self.geometry.names
            asks = self.snapshot.compiled.project.data.question_end
            first = names.index(asks) if asks in names else self.length * bool(asks)
            for position in range(first, self.length):
                self._guess(self.geometry.box(station, position), head, position)
        else:
            self.strips(station)

    def _token(self, box: QRectF, name: str, q: Quantity) -> None:
        is_row = q.unit % self.architecture.sequence_length == self.position and not self.racing
        size = min(13, max(self.geometry.pitch / theme.scale - 2, 7))
        if box.height() >= theme.px(13):
            self.painter.setPen(
                theme.pen(
                    self.colours.accent if is_row or self.is_lit(q) else self.colours.line,
                    1 + self.is_lit(q),
                )
            )
            self.painter.setBrush(theme.colour(self.colours.card))
            self.painter.drawRoundedRect(box, 4, 4)
        if self.geometry.pitch >= theme.px(max(self._least, 7) * 0.9) or is_row:
            self.text(
                box.adjusted(0, -theme.px(5), 0, theme.px(5)), name, size, self.colours.ink, is_row
            )
        self.occupy(box)
        self.spots.append(HitRegion(box, q, name))

    def _outputs(self, station: SequenceColumn) -> None:
        """A few for each position: all of them, and the targets."""
        spec = self.architecture.specs[-1]
        cells = station._replace(width=station.width * spec.columns / (spec.columns + 1.25))
        self.strips(cells)
        beside = station._replace(left=cells.right, width=station.right - cells.right)
        if self.architecture.heads[0].units > 1:
            self.subheads(cells, [self.formatter.unit_class(unit) for unit in spec.units_at(0)])
        for position in (
            self.trace_view.scored(self.snapshot.column)
            if self.trace_view.trace.target is not None
            else ()
        ):
            aims = [
                self.quantity("target", station.layer, unit) for unit in spec.units_at(position)
            ]
            if self.geometry.pitch >= theme.px(max(self._least, 9)):
                self._targets(self.geometry.box(beside, position), aims)
        if self.trace_view.trace.target is not None:
            self.subheads(beside, [tr("target")])

    def _targets(self, box: QRectF, aims: list[Quantity]) -> None:
        """Write the right class, or else each target, in the units of the outputs beside it."""
        head = self.architecture.heads[0]
        if head.units > 1 and head.levels:
            right = max(aims[: head.units], key=self.trace_view.value)
            texts = {right: self.formatter.unit_class(right.unit)}
        else:
            texts = {q: self.number(q, 2) for q in aims}
        width, size = box.width() / len(texts), min(12, self.geometry.pitch / theme.scale - 1)
        for place, (q, text) in enumerate(texts.items()):
            own = QRectF(box.left() + place * width, box.top(), width, box.height())
            own.adjust(0, -theme.px(4), 0, theme.px(4))
            fitting = (k for k in (size, 10, 8) if k <= size and self.width(text, k) <= width)
            self.text(own, text, next(fitting, size), self.colours.faint)
            self.spots.append(HitRegion(own, q, text))

    def _guess(self, box: QRectF, head: OutputHead, position: int) -> None:
        """The likeliest class at a position, how likely it is, and whether it is right."""
        last = self.architecture.depth - 1
        outputs = self.trace_view.trace.layers[last].output[head.span, self.snapshot.column]
        unit = (
            head.span.start
            + int(np.argmax(outputs[position :: head.positions])) * head.positions
            + position
        )
        q = self.quantity("output", last, unit)
        if not self.session.is_revealed(q):
            self._token(
                QRectF(box.topLeft(), box.bottomLeft() + QPointF(theme.px(26), 0)),
                "?",
                q._replace(unit=position),
            )
            return
        is_worded = any(len(name) > 3 for name in self.geometry.names[1:])
        token = QRectF(
            box.left(), box.top(), box.width() * (0.5 if is_worded else 0.22), box.height()
        )
        self._token(token, self.formatter.unit_class(unit), q)
        aim = q.like("target")
        assert head.levels is not None
        is_right = self.trace_view.has(aim) and self.trace_view.value(aim) == head.levels[1]
        mark = "✓" if is_right else ""
        self._bar(QRectF(token.topRight() + QPointF(theme.px(5), 0), box.bottomRight()), q, mark)

    def _bar(self, box: QRectF, q: Quantity, mark: str = "") -> None:
        share = float(np.clip(np.nan_to_num(self.trace_view.value(q)), 0, 1))
        has_text = (
            self.geometry.pitch >= theme.px(max(self._least, 11))
            or not self.architecture.answers_each_position
        )
        bar = QRectF(
            box.left(),
            0,
            box.width() - self.width(" 99.9% ✓", 11) * has_text,
            min(box.height(), theme.px(9)),
        )
        bar.moveTop(box.center().y() - bar.height() / 2)
        self.painter.setPen(Qt.PenStyle.NoPen)
        for alpha, length in ((0.15, 1), (1, share)) if bar.width() > theme.px(8) else ():
            self.painter.setBrush(theme.colour(self.colours.accent, alpha))
            self.painter.drawRoundedRect(bar.adjusted(0, 0, (length - 1) * bar.width(), 0), 3, 3)
        if has_text:
            line = box.adjusted(0, -theme.px(4), -self.width(" ✓", 11), theme.px(4))
            self.text(line, show_percent(share), 11, self.colours.ink, align=RIGHT)
            self.text(
                line.adjusted(0, 0, self.width(" ✓", 11), 0),
                mark,
                11,
                self.colours.good,
                align=RIGHT,
            )

    def _answer(self, station: SequenceColumn) -> None:
        """For the whole sequence: a line for each output, or for each of the likeliest."""
        last, geometry = station.layer, self.geometry
        units = [self.quantity("output", last, unit) for unit in range(self.architecture.sizes[-1])]
        if len(units) > _MOST_LINES:
            is_known = self.session.is_revealed(units[-1])
            units = (
                sorted(sorted(units, key=self.trace_view.value)[-_MOST_LINES:])
                if is_known
                else units[:_MOST_LINES]
            )
        has_target, tall = self.trace_view.has(units[0].like("target")), theme.px(21)
        # Each line is a number, and its text unless it is an output in a box of its own.
        outputs, below = [(q, "") for q in units], []
        if len(units) == 1 and self.formatter.is_scaled(units[0]):
            outputs.append((units[0], tr("scaled {value}", value=self.number(units[0]))))
        if has_target and len(units) == 1:
            below.append((units[0].like("target"), self._line(units[0].like("target"))))
        if has_target:
            below.append((self.quantity("loss"), self._line(self.quantity("loss"))))
        top = geometry.middle(self.rows_of(last)[0]) - tall * len(units) / 2
        top = max(min(top, geometry.foot - tall * len(units)), geometry.top)
        lines = [*outputs, *below]
        if top + tall * len(lines) > geometry.foot:
            # All else goes above the outputs, with a scaled value nearest to its own.
            top -= tall * (len(lines) - len(units))
            lines = [*below, *outputs[len(units) :], *outputs[: len(units)]]
        for number, (q, remark) in enumerate(lines):
            box = QRectF(station.left, top + number * tall, station.width, tall - 2)
            self.spots.append(HitRegion(box, q, text := remark or self._line(q)))
            self.occupy(box)
            if not remark:
                self.outline(q, last, q.unit)
                self.painter.setPen(
                    self.painter.pen() if self.is_lit(q) else theme.pen(self.colours.line)
                )
                self.painter.setBrush(theme.colour(self.colours.card))
                self.painter.drawRoundedRect(box, 4, 4)
            inside = box.adjusted(theme.px(5), 0, -theme.px(3), 0)
            if (
                self.trace_view.activation(q) == "softmax"
                and not remark
                and self.session.is_revealed(q)
            ):
                is_aim = has_target and self.trace_view.value(q.like("target")) == 1
                self.text(
                    inside.adjusted(0, 0, -inside.width() * 0.6, 0),
                    self.formatter.unit_class(q.unit),
                    12,
                    self.colours.ink,
                    align=LEFT,
                )
                self._bar(inside.adjusted(inside.width() * 0.4, 0, 0, 0), q, "✓" * bool(is_aim))
            else:
                self.text(
                    inside,
                    text,
                    12,
                    self.colours.faint if remark else self.colours.ink,
                    align=LEFT,
                )

    def _line(self, q: Quantity) -> str:
        value = self.own_number(q) or self.number(q)
        if q.kind == "loss":
            return tr("loss {value}", value=value)
        target = self.snapshot.compiled.target_of(q.unit)
        if (
            target.is_category
            and target.activation == "sigmoid"
            and target.units == 1
            and self.session.is_revealed(q)
        ):
            is_second = bool(self.trace_view.value(q) >= (self.architecture.heads[0].cutoff or 0.5))
            share = self.trace_view.value(q) if is_second else 1 - self.trace_view.value(q)
            value = target.classes[is_second]
            if q.kind == "output":
                return f"{value} {show_percent(float(share))}"
        return (
            tr("target {value}", value=value)
            if q.kind == "target"
            else f"{self.trace_view.name(q)} = {value}"
        )

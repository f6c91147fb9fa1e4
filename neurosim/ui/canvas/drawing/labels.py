"""The words and numbers around a network's units. Those in hand come first; the rest give way."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from neurosim.engine.arithmetic import floats
from neurosim.engine.layers import INPUTS
from neurosim.language import show_percent, tr
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas.drawing.base import LEFT, RIGHT
from neurosim.ui.canvas.drawing.weights import WeightDrawing
from neurosim.ui.canvas.layout.geometry import LayerColumn, Link
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.widgets import theme

_MOST_IN_HAND = 24
# Of more classes than this, a tick marks the right one.
_MOST_TARGETS = 4
# Where along its connection a weight is tried, if its usual place is taken.
_TRIES = (0.5, 0.7, 0.3, 0.62, 0.38, 0.78, 0.22)


class LabelledDrawing(WeightDrawing):
    def labels(self) -> None:
        geometry = self.geometry
        units = [
            (layer, unit, column)
            for layer, column in enumerate(geometry.columns, INPUTS)
            if not column.is_band
            for unit in geometry.in_sight(column)
        ]
        for layer, unit, column in units:
            if layer == INPUTS:
                self.input_label(column.box(unit), unit, column.pitch)
            elif layer == self.architecture.depth - 1:
                self._answer(unit, column)
        units = [each for each in units if each[0] != INPUTS]
        for layer, unit, column in units:
            self.mark_kept(column.box(unit), self.unit_quantity(layer, unit))
        in_hand = [each for each in units if self._is_in_hand(*each[:2])]
        others = [each for each in units if each not in in_hand]
        links = [link for each in geometry.links for link in each if link.source >= 0]
        links = links if geometry.labels or self.lit or self.snapshot.stage else []
        held = [link for link in links if self._holds(link)][:_MOST_IN_HAND]
        for layer, unit, column in in_hand:
            self._delta(layer, unit, column)
        for link in sorted(held, key=lambda link: not self.is_lit(self._weight_of(link))):
            self._weight(link)
        for layer, unit, column in (*in_hand, *others):
            if geometry.has_names(column):
                self._name(layer, unit, column.box(unit))
        if geometry.labels:
            for link in links:
                if link not in held:
                    self._weight(link)
        for layer, unit, column in (
            others if geometry.labels or self.snapshot.stage or len(units) <= 6 else ()
        ):
            if column.units == 1 or column.pitch - column.size >= theme.px(36):
                self._delta(layer, unit, column)
        if geometry.labels:
            for layer in range(self.architecture.depth):
                self._inner_values(layer)

    def _inner_values(self, layer: int) -> None:
        """Write the inner values that a layer shows, such as a normalisation's mean and spread."""
        before, column = self.geometry.columns[layer : layer + 2]
        across = (before.x + column.x) / 2
        heights = [column.top + column.pitch * (k + 1) for k in range(column.units)]
        for inner in EXPLAINERS[self.architecture.specs[layer].kind].inner_on_canvas:
            q = self.trace_view.inner(self.quantity("sum", layer), inner)
            places = [QPointF(across, height) for height in heights]
            self.pill(places, [f"{inner.symbol} = {self.number(q)}"], q)

    def is_winner(self, layer: int, unit: int) -> bool:
        return layer == self.architecture.depth - 1 and unit in self._winners

    @cached_property
    def _winners(self) -> set[int]:
        """Of each group of outputs that stand for classes, the largest."""
        last, trace = self.architecture.depth - 1, self.trace_view.trace
        sums = floats(trace.layers[last].sum[:, self.snapshot.column])
        second = trace.layers[last].output[-1, self.snapshot.column]
        return {
            head.first + int(second >= head.cutoff if head.cutoff else sums[head.span].argmax())
            for head in self.architecture.heads
            if head.units > 1
            and head.levels
            and self.session.is_revealed(self.quantity("output", last, head.span.stop - 1))
        }

    def _is_in_hand(self, layer: int, unit: int) -> bool:
        if not (self.lit or self.snapshot.stage):
            return False
        return self.is_active(layer, unit) or any(
            q[1:3] == (layer, unit) and q.kind not in ("input", "loss") for q in self.lit
        )

    def _weight_of(self, link: Link) -> Quantity:
        return self.quantity("weight", link.layer, link.unit, link.source)

    def _holds(self, link: Link) -> bool:
        if not self.lit:
            return bool(self.snapshot.stage) and self.carries(link)
        q = self._weight_of(link)
        is_lit = self.is_lit(q) or self.is_lit(q._replace(kind="output", source=0))
        return is_lit or (bool(self.snapshot.stage) and self.carries(link))

    def _name(self, layer: int, unit: int, box: QRectF) -> None:
        """Over a unit: its name and, as far as there is room, its activation and its bias."""
        spec, name = self.architecture.specs[layer], self.formatter.unit_name(layer, unit)
        q, texts = self.quantity("weight", layer, unit, spec.bias_row), [name]
        if len(self.session.project.network.layers[layer].activations) > 1:
            texts.insert(
                0, f"{name} · {tr(ACTIVATION_NAMES[self.architecture.activation(layer, unit)])}"
            )
        if not spec.rows:
            q = self.quantity("sum", layer, unit)
            sign = EXPLAINERS[spec.kind].unit_sign
            texts = [f"{name}  ({sign})", name] if sign else [name]
        elif self.geometry.labels or self._is_in_hand(layer, unit):
            values = self.weight_texts(q)
            bias = f"{self.formatter.bias} = {' → '.join(values)}"
            texts = [f"{texts[0]}  ({bias})", bias, f"{self.formatter.bias} = {values[0]}", *texts]
        centre, is_lit = QPointF(box.center().x(), box.top() - theme.px(8)), self.is_lit(q)
        ground = theme.colour(self.colours.tint) if is_lit else theme.colour(self.colours.card, 0.8)
        ink = self.colours.accent if is_lit else ""
        for text in texts:
            if self.width(text, 11) > self.geometry.gap - 6:
                continue
            # A long label may stand as far to the right as still covers its unit.
            shift = QPointF(max(self.width(text, 11) - box.width(), 0) / 2, 0)
            for place in (centre, centre + shift):
                if room := self.caption(place, text, 11, ink, ground):
                    self.spots.append(HitRegion(room, q, text))
                    return

    def _delta(self, layer: int, unit: int, column: LayerColumn) -> None:
        q, box = self.quantity("delta", layer, unit), column.box(unit)
        if self.racing or not self.trace_view.has(q) or self.snapshot.compiled.has_step_rule:
            return
        if (stage := self.snapshot.stage) and stage.phase == "predict" and not self.is_lit(q):
            return
        text = f"δ = {self.number(q)}"
        beside = box.right() + self.width(text, 12) / 2 + theme.px(9)
        places = [QPointF(column.x, box.bottom() + theme.px(12))]
        places += [QPointF(beside, y) for y in (box.bottom(), box.top())]
        self.pill(places, [text], q, self.colours.back)

    def _answer(self, unit: int, column: LayerColumn) -> None:
        """Beside an output: what it stands for, its target, and the example's loss."""
        last, box = self.architecture.depth - 1, column.box(unit)
        output, target = (self.quantity(kind, last, unit) for kind in ("output", "target"))
        name, has_target = (
            self.formatter.unit_class(unit),
            self.trace_view.has(target) and not self.racing,
        )
        lines: list[tuple[str, Quantity | None]] = [(name, None)] if name else []
        if (own := self.own_number(output)) is not None:
            lines = [
                (f"{name or self.formatter.output} = {own}", output),
                (tr("scaled {value}", value=self.number(output)), output),
            ]
        if has_target and self.architecture.head(unit).units <= _MOST_TARGETS:
            aim = self.own_number(target) or self.number(target)
            lines.insert(len(lines[:1]), (tr("target {value}", value=aim), target))
        if has_target and column.units == 1:
            loss = self.quantity("loss")
            lines.append((tr("loss {value}", value=self.number(loss)), loss))
        # A number is never cut short: it goes under its word.
        width = self.geometry.area.right() - box.right() - theme.px(7) - 4
        lines = [
            (part, q)
            for text, q in lines
            for part in (text.rsplit(" ", 1) if q and self.width(text, 12) > width else [text])
        ]
        height, head = min(theme.px(17), column.pitch), self.architecture.head(unit)
        room = column.pitch if column.units > 1 else self.geometry.sight.height()
        lines = lines[: int(room // height)]
        if height < theme.px(13):
            # There is room only for the answer.
            height, lines = theme.px(16), lines[: unit in self._winners]
        for index, (text, q) in enumerate(lines):
            top = box.center().y() + height * (index - len(lines) / 2)
            line = QRectF(box.right() + theme.px(7), top, 0, height)
            line.setRight(min(self.geometry.area.right() - 4, line.left() + theme.px(150)))
            if not index and head.units > 1 and head.levels:
                is_aim = has_target and self.trace_view.value(target) == head.levels[1]
                self._bar(line, f"✓ {name}" if is_aim and len(lines) == 1 else name, output)
            elif (not q or self.width(text, 12) <= line.width()) and self.claim(
                self.inked(line, text, 12)
            ):
                ink = self.colours.accent if q and self.is_lit(q) else self.colours.faint
                self.text(line, text, 12, ink, align=LEFT)
                self.spots += [HitRegion(line, q, text)] if q else []

    def _bar(self, line: QRectF, name: str, q: Quantity) -> None:
        """A class's name, on a bar as long as its output."""
        if not self.claim(line):
            return
        colours, is_winner = self.colours, q.unit in self._winners
        is_share = self.trace_view.activation(q) == "softmax" and self.session.is_revealed(q)
        share = float(np.nan_to_num(self.trace_view.value(q))) if is_share else float(is_winner)
        self.painter.setPen(Qt.PenStyle.NoPen)
        for strength, length in ((0.07, 1), (0.4 if is_winner else 0.2, share)):
            self.painter.setBrush(theme.colour(colours.accent, strength))
            self.painter.drawRoundedRect(line.adjusted(0, 1, (length - 1) * line.width(), -1), 4, 4)
        line = line.adjusted(theme.px(4), 0, -theme.px(3), 0)
        percent = show_percent(share) if is_share and (is_winner or share >= 0.005) else ""
        taken = self.width(percent, 12, is_winner) + theme.px(3)
        if self.width(name[:3] + "…" * (len(name) > 3), 12, is_winner) + taken <= line.width():
            self.text(line, percent, 12, colours.ink, is_winner, RIGHT)
            line.setWidth(line.width() - taken)
        self.text(line, name, 12, colours.ink if is_winner else colours.faint, is_winner, LEFT)

    def _weight(self, link: Link) -> None:
        q, stage = self._weight_of(link), self.snapshot.stage
        places = [*map(link.at, self.geometry.tries(link) + _TRIES)]
        if usual := self.geometry.labels.get(link[:3]):
            places.insert(0, usual)
        if stage and stage.phase == "backward" and self.carries(link):
            ways = [f"← {self.number(q)}"], [self.number(q)]
            any(self.pill(places, lines, q, self.colours.back) for lines in ways)
        else:
            self.weight_pill(places, q)

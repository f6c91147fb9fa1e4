"""The names, biases, weights and deltas that are written around a network's units.

A label is left out if an earlier one has taken its room. So the labels of the "highlighted" units
and links, which are those that are lit or active, are written before the rest.
"""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from neurosim.engine.layers import INPUTS
from neurosim.language import tr
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas.drawing.answers import AnswerDrawing
from neurosim.ui.canvas.drawing.base import NORMAL, SMALL
from neurosim.ui.canvas.drawing.weights import WeightDrawing
from neurosim.ui.canvas.layout.geometry import LayerColumn
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.links import Link
from neurosim.ui.widgets import theme

_MOST_HIGHLIGHTED_LINKS = 24
# A network with no more units than this shows their deltas even if its weights have no room.
_FEW_UNITS = 6
_DELTA_HEIGHT = 36
# Where along its link a weight is tried, if its usual places are taken.
_SPARE_FRACTIONS = (0.5, 0.7, 0.3, 0.62, 0.38, 0.78, 0.22)


class _VisibleUnit(NamedTuple):
    """A unit that is drawn by itself, and is on screen."""

    layer: int
    unit: int
    column: LayerColumn

    @property
    def box(self) -> QRectF:
        return self.column.box(self.unit)


class LabelledDrawing(WeightDrawing, AnswerDrawing):
    """Adds the method that labels the units and the links."""

    def draw_labels(self) -> None:
        """Write every label that has room, the most important first."""
        geometry = self.geometry
        self._label_inputs_and_outputs()
        units = [unit for layer in range(self.architecture.depth) for unit in self._visible(layer)]
        for unit in units:
            self.draw_dropout_factor(unit.box, self.unit_quantity(unit.layer, unit.unit))

        first_units = [unit for unit in units if self._is_unit_highlighted(unit)]
        other_units = [unit for unit in units if unit not in first_units]
        first_links = self._highlighted_links()
        for unit in first_units:
            self._draw_delta(unit)
        for link in first_links:
            self._draw_link_weight(link)
        for unit in (*first_units, *other_units):
            if geometry.has_room_for_names(unit.column):
                self._draw_name(unit)
        if geometry.weight_labels:
            for link in geometry.weighted_links:
                if link not in first_links:
                    self._draw_link_weight(link)
        if geometry.weight_labels or self.snapshot.stage or len(units) <= _FEW_UNITS:
            for unit in other_units:
                column = unit.column
                if column.units == 1 or column.space_between_units >= theme.px(_DELTA_HEIGHT):
                    self._draw_delta(unit)
        if geometry.weight_labels:
            for layer in range(self.architecture.depth):
                self._draw_inner_values(layer)

    def _visible(self, layer: int) -> list[_VisibleUnit]:
        column = self.geometry.column(layer)
        if column.is_band:
            return []
        return [_VisibleUnit(layer, unit, column) for unit in self.geometry.visible_units(column)]

    def _label_inputs_and_outputs(self) -> None:
        for _, unit, column in self._visible(INPUTS):
            self.draw_input_label(column.box(unit), unit, column.pitch)
        for _, unit, column in self._visible(self.architecture.depth - 1):
            self.draw_answer(unit, column)

    def _is_unit_highlighted(self, visible: _VisibleUnit) -> bool:
        for q in self.lit:
            is_same_unit = q.layer == visible.layer and q.unit == visible.unit
            if is_same_unit and q.kind not in ("input", "loss"):
                return True
        return self.is_active(visible.layer, visible.unit)

    def _highlighted_links(self) -> list[Link]:
        """Return the links that are lit, and then those that are active or enter a lit unit."""
        if not self.lit and not self.snapshot.stage:
            return []
        links = [link for link in self.geometry.weighted_links if self._is_link_highlighted(link)]
        links = links[:_MOST_HIGHLIGHTED_LINKS]
        return sorted(links, key=lambda link: not self.is_lit(self.weight_of(link)))

    def _is_link_highlighted(self, link: Link) -> bool:
        if self.lit:
            output = self.unit_quantity(link.layer, link.unit)
            if self.is_lit(self.weight_of(link)) or self.is_lit(output):
                return True
        return self.snapshot.stage is not None and self.is_link_active(link)

    def _draw_name(self, visible: _VisibleUnit) -> None:
        """Write over a unit its name and, as far as there is room, its activation and its bias."""
        q, wordings = self._name_wordings(visible)
        box = visible.box
        centre = QPointF(box.center().x(), box.top() - theme.px(8))
        if self.is_lit(q):
            colour = self.colours.accent
            background = theme.colour(self.colours.tint)
        else:
            colour = self.colours.faint
            background = theme.colour(self.colours.card, 0.8)
        for text in wordings:
            width = self.text_width(text, SMALL)
            if width > self.geometry.gap - 6:
                continue
            # A long label may stand as far to the right as still covers its unit.
            shift = QPointF(max(width - box.width(), 0) / 2, 0)
            for place in (centre, centre + shift):
                if label_box := self.draw_caption(place, text, SMALL, colour, background):
                    self.hit_regions.append(HitRegion(label_box, q, text))
                    return

    def _name_wordings(self, visible: _VisibleUnit) -> tuple[Quantity, list[str]]:
        """Return the number that a click on a unit's name selects, and its texts, fullest first."""
        layer, unit, _ = visible
        spec = self.architecture.specs[layer]
        name = self.formatter.unit_name(layer, unit)
        if not spec.rows:
            sign = EXPLAINERS[spec.kind].unit_sign
            wordings = [f"{name}  ({sign})", name] if sign else [name]
            return self.quantity("sum", layer, unit), wordings
        wordings = [name]
        if len(self.session.project.network.layers[layer].activations) > 1:
            activation = tr(ACTIVATION_NAMES[self.architecture.activation(layer, unit)])
            wordings.insert(0, f"{name} · {activation}")
        if not spec.has_bias:
            return self.quantity("sum", layer, unit), wordings
        bias = self.quantity("weight", layer, unit, spec.bias_row)
        if self.geometry.weight_labels or self._is_unit_highlighted(visible):
            values = self.weight_texts(bias)
            old_and_new = f"{self.formatter.bias} = {' → '.join(values)}"
            old_only = f"{self.formatter.bias} = {values[0]}"
            wordings = [f"{wordings[0]}  ({old_and_new})", old_and_new, old_only, *wordings]
        return bias, wordings

    def _draw_delta(self, visible: _VisibleUnit) -> None:
        """Write a unit's δ under it, or else to its right."""
        q = self.quantity("delta", visible.layer, visible.unit)
        if (
            self.is_playing_fast
            or not self.trace_view.has(q)
            or self.snapshot.compiled.is_perceptron_or_adaline
        ):
            return
        stage = self.snapshot.stage
        if stage and stage.phase == "predict" and not self.is_lit(q):
            return
        box = visible.box
        text = f"δ = {self.number_text(q)}"
        beside_x = box.right() + self.text_width(text, NORMAL) / 2 + theme.px(9)
        places = [
            QPointF(visible.column.x, box.bottom() + theme.px(12)),
            QPointF(beside_x, box.bottom()),
            QPointF(beside_x, box.top()),
        ]
        self.draw_pill(places, [text], q, self.colours.backward)

    def _draw_link_weight(self, link: Link) -> None:
        """Write a link's weight, with "←" before it while a delta goes back through it."""
        q = self.weight_of(link)
        fractions = self.geometry.label_fractions(link) + _SPARE_FRACTIONS
        places = [link.point_at(fraction) for fraction in fractions]
        if usual_place := self.geometry.weight_labels.get(link.weight_key):
            places.insert(0, usual_place)
        if self.is_going_backward and self.is_link_active(link):
            value = self.number_text(q)
            if not self.draw_pill(places, [f"← {value}"], q, self.colours.backward):
                self.draw_pill(places, [value], q, self.colours.backward)
        else:
            self.draw_weight(places, q)

    def _draw_inner_values(self, layer: int) -> None:
        """Write the inner values that a layer shows, such as a normalisation's mean and spread."""
        column = self.geometry.column(layer)
        x = (self.geometry.column(layer - 1).x + column.x) / 2
        for inner in EXPLAINERS[self.architecture.specs[layer].kind].inner_on_canvas:
            q = self.trace_view.inner(self.quantity("sum", layer), inner)
            rows = range(1, column.units + 1)
            between_units = [QPointF(x, column.top + column.pitch * row) for row in rows]
            self.draw_pill(between_units, [f"{inner.symbol} = {self.number_text(q)}"], q)

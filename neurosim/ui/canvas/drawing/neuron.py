"""The close-up of a network with one neuron: inputs, weights, sum, activation and output."""

from PySide6.QtCore import QPointF, QRectF

from neurosim.engine.network import threshold
from neurosim.language import show, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas.drawing.base import LARGE, NORMAL, SMALL, layer_of
from neurosim.ui.canvas.drawing.weights import WeightDrawing
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.links import Link
from neurosim.ui.widgets import theme
from neurosim.ui.widgets.activation_curve import draw_activation

# The side of the activation's square, and the diameter of the output.
_LARGEST_PART = 60
# How far to the left a pill may be moved to find room, nearest first.
_PILL_SHIFTS = range(0, 200, 14)


class NeuronDrawing(WeightDrawing):
    """Paints each part of the neuron, from left to right, and then labels the weights."""

    def draw(self) -> None:
        inputs, neuron = self.geometry.columns
        links = self.geometry.links[0]
        self.draw_links(links)
        # The column of inputs ends with one more circle, for the bias's constant.
        bias_unit = inputs.units - 1
        for unit in range(bias_unit):
            box = inputs.box(unit)
            self._draw_circle(box, self.quantity("input", unit=unit), self.colours.shade)
            self.draw_input_label(box, unit, inputs.pitch)
        self._draw_bias_input(inputs.box(bias_unit))
        self._draw_neuron(neuron.box(0))
        for link in links:
            self._label_weight(link)

    def _draw_bias_input(self, box: QRectF) -> None:
        """Draw the constant that the bias multiplies, as one more input."""
        self.painter.setPen(theme.pen(self.colours.faint, 1.3))
        self.painter.setBrush(theme.colour(self.colours.shade))
        self.painter.drawEllipse(box)
        self.draw_text(box, show(self.formatter.bias_input), LARGE, self.colours.faint, bold=True)
        self.occupy(box)
        self.draw_left_of(box, tr("fixed"), SMALL)

    def _draw_neuron(self, sum_box: QRectF) -> None:
        """Draw the sum, the activation and the output in a row, with their labels."""
        output_x = self.geometry.output_x
        side = min(theme.px(_LARGEST_PART), round((output_x - sum_box.right()) / 1.9))
        top = sum_box.center().y() - side / 2
        output_box = QRectF(output_x - side / 2, top, side, side)
        curve_box = QRectF((sum_box.right() + output_box.left() - side) / 2, top, side, side)
        self.painter.setPen(theme.pen(self.colours.ink, 1.3))
        self.painter.drawLine(sum_box.center(), output_box.center())
        self._draw_curve(curve_box)
        self._draw_circle(sum_box, self.quantity("sum"), self.colours.card)
        self._draw_circle(output_box, self.quantity("output"), self.colours.card, self._tint())

        captions = (tr("sum"), self._activation_name(), f"{tr('output')} {self.formatter.output}")
        caption_y = sum_box.bottom() + theme.px(11)
        for box, caption in zip((sum_box, curve_box, output_box), captions, strict=True):
            self.draw_caption(QPointF(box.center().x(), caption_y), caption, NORMAL)
        above = _places_leftwards(output_box, sum_box.top() - theme.px(14))
        below = _places_leftwards(output_box, sum_box.bottom() + theme.px(33))
        self._draw_target(above)
        self._draw_error_and_unscaled_output(below + above)

    def _draw_curve(self, box: QRectF) -> None:
        """Plot the activation function in a box, with a dot at this example's sum and output."""
        self.painter.setBrush(theme.colour(self.colours.card))
        self.painter.drawRoundedRect(box, theme.px(9), theme.px(9))
        self.occupy(box)
        output = self.quantity("output")
        dot = None
        if self.session.is_revealed(output):
            value = self.trace_view.value
            dot = (float(value(self.quantity("sum"))), float(value(output)))
        pad_x = theme.px(9)
        pad_y = theme.px(13)
        plot_box = box.adjusted(pad_x, pad_y, -pad_x, -pad_y)
        head = self.architecture.heads[0]
        conventions = self.architecture.conventions
        draw_activation(self.painter, plot_box, head.activation, conventions, threshold(head), dot)

    def _tint(self) -> str:
        """Return the colour of the predicted class, or "" if there is none."""
        output = self.quantity("output")
        no_yes_values = self.architecture.heads[0].no_yes_values
        if not no_yes_values or not self.session.is_revealed(output):
            return ""
        is_yes = self.trace_view.value(output) > sum(no_yes_values) / 2
        return theme.class_colour(1 if is_yes else 0)

    def _activation_name(self) -> str:
        head = self.architecture.heads[0]
        if edge := threshold(head):
            return tr("step at {edge}", edge=show(edge))
        return tr(ACTIVATION_NAMES[head.activation])

    def _draw_target(self, places: list[QPointF]) -> None:
        target = self.quantity("target")
        if not self.trace_view.has(target):
            return
        output = self.quantity("output")
        is_wrong = (
            self.session.is_revealed(output)
            and self.snapshot.compiled.is_perceptron_or_adaline
            and self.trace_view.value(target) != self.trace_view.value(output)
        )
        text = tr("target {value}", value=self.unscaled_text(target) or self.number_text(target))
        self.draw_pill(places, [text], target, self.colours.negative if is_wrong else "")

    def _draw_error_and_unscaled_output(self, places: list[QPointF]) -> None:
        # The "miss" is target − output, the error of the perceptron's and the ADALINE's rules.
        uses_miss = self.snapshot.compiled.is_perceptron_or_adaline
        error = self.quantity("miss" if uses_miss else "delta")
        if self.trace_view.trace.has_update and self.trace_view.has(error):
            text = f"{self.trace_view.name(error)} = {self.number_text(error)}"
            self.draw_pill(places, [text], error, self.colours.backward)
        output = self.quantity("output")
        unscaled = self.unscaled_text(output)
        if unscaled is not None:
            self.draw_pill(places, [tr("unscaled: {value}", value=unscaled)], output)

    def _label_weight(self, link: Link) -> None:
        """Write a weight's name and value on its link, as fully as there is room for."""
        q = self.weight_of(link)
        name = self.trace_view.name(q)
        old, *new = self.weight_texts(q)
        wordings = self.weight_wordings(q, name)
        if new:
            wordings.insert(0, [f"{name}  {old} → {new[0]}"])
        usual = self.geometry.weight_labels[link.weight_key]
        for lines in wordings:
            clear_of_input = link.start.x() + self.text_width(lines[0], NORMAL) / 2 + theme.px(8)
            best = QPointF(max(usual.x(), clear_of_input), usual.y())
            if self.draw_weight_pill([best, link.point_at(0.5), link.point_at(0.25)], lines, q):
                return

    def _draw_circle(self, box: QRectF, q: Quantity, fill: str, tint: str = "") -> None:
        self.set_outline_pen(q, layer_of(q), q.unit)
        self.painter.setBrush(theme.colour(fill))
        self.painter.drawEllipse(box)
        if tint:
            self.painter.setBrush(theme.colour(tint, 0.22))
            self.painter.drawEllipse(box)
        self.occupy(box)
        self.hit_regions.append(HitRegion(box, q, self.draw_value(box, q)))
        self.cross_out_if_silent(box, q)


def _places_leftwards(box: QRectF, y: float) -> list[QPointF]:
    """Return points at height `y`, the first in line with a box and each further to the left."""
    return [QPointF(box.center().x() - theme.px(shift), y) for shift in _PILL_SHIFTS]

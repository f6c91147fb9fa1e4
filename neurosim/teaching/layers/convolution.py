"""The explanations and the exported code for a convolution.

A "position" is where the window stands, and so a cell of the output's map. A "place" is a cell
within the window. Both are counted in reading order.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.convolution import ConvolutionSpec, convolution
from neurosim.engine.layers.options import OptionValues
from neurosim.engine.layers.spec import Form
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation, MatrixCells
from neurosim.teaching.layers.explainer import (
    Derivation,
    LayerExplainer,
    Misreading,
    WeightGrid,
    WeightUse,
    bias_sign,
    bias_symbol,
    matrix_symbol,
    stride_note,
    torch_size,
    window_words,
    with_bias,
)
from neurosim.teaching.layers.menus import OptionMenu, number_menu, window_menus
from neurosim.teaching.notation.formulas import number, operand, total
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView

if TYPE_CHECKING:
    from neurosim.teaching.layers.window_grids import GridBuilder, WindowCalculation

# Of more channels than this, the layer's formula shows the first ones.
_MOST_CHANNELS = 3


class ConvolutionExplainer(LayerExplainer):
    """Explains a convolution."""

    name = tr_noop("convolution")
    chain_rule_factor = tr_noop("the filters")
    numpy_function = staticmethod(convolution)
    add_entries: ClassVar[Mapping[Form, str]] = {"maps": tr_noop("Add a convolution after it")}

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        spec = _spec_of(trace_view, q.layer)
        weight = q._replace(kind="weight", unit=spec.column_of(q.unit))
        terms = [
            operand(weight._replace(source=row)) * operand(value)
            for row, value in enumerate(self.patch(trace_view, q))
            if value
        ]
        sentence = tr(
            "Multiply each value of the patch by the filter's weight that lies on it, add them "
            "up, and add the bias."
        )
        if len(terms) < spec.bias_row:
            sentence += " " + tr("The padding's zeros add nothing.")
        if spec.flips:
            sentence += " " + tr("The filter lies flipped.")
        return Derivation(sentence, with_bias(trace_view, weight, terms))

    def patch(self, trace_view: TraceView, q: Quantity) -> list[Quantity | None]:
        """Return what each of a filter's weights multiplies in a cell's sum. None is padding."""
        spec = _spec_of(trace_view, q.layer)
        source = spec.sources[0]
        return [
            None if cell is None else trace_view.passed_on(UnitAddress(source, cell), q.example)
            for cell in spec.patch(q.unit)
        ]

    def weight_uses(self, trace_view: TraceView, weight: Quantity) -> list[WeightUse]:
        spec = _spec_of(trace_view, weight.layer)
        units = spec.units_of_column(weight.unit)
        deltas = [weight._replace(kind="delta", unit=unit, source=0) for unit in units]
        if weight.source == spec.bias_row:
            return [WeightUse(delta) for delta in deltas]
        uses = []
        for delta, cell in zip(deltas, spec.cells_of_weight(weight.source), strict=True):
            if cell is not None:
                value = trace_view.passed_on(UnitAddress(spec.sources[0], cell), weight.example)
                uses.append(WeightUse(delta, value))
        return uses

    def explain_error(
        self, trace_view: TraceView, layer: int, origin: UnitAddress, example: int
    ) -> Derivation:
        spec = _spec_of(trace_view, layer)
        # The source's cells are numbered map by map, with a map for each channel.
        _, height, width = spec.input_shapes[0]
        channel = origin.unit // (height * width)
        terms = []
        for column in range(spec.columns):
            for position, place in spec.windows_over(origin.unit):
                delta = Quantity(
                    "delta", layer, spec.units_of_column(column)[position], example=example
                )
                weight = Quantity("weight", layer, column, spec.row_at(channel, place), example)
                terms.append(operand(delta) * operand(weight))
        if not terms:
            return Derivation(tr("No window covers this cell, so no error comes to it."), number(0))
        sentence = tr(
            "Wherever a filter covered {unit}, it takes its share of that δ, through the weight "
            "that lay on it.",
            unit=trace_view.formatter.unit_name(*origin),
        )
        return Derivation(sentence, total(terms))

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = _spec_of(trace_view, layer)
        q = Quantity("weight", layer, example=example)
        channels = spec.input_shapes[0][0]
        padding = spec.window.padding
        line: list[MatrixCells | str] = []
        for channel in range(min(channels, _MOST_CHANNELS)):
            source = blocks.output_map(trace_view, spec.sources[0], example, channel, padding)
            line += ["+", source, "∗", _filter_as_it_lies(spec, q, channel)]
        if channels > _MOST_CHANNELS:
            line.append("+ …")
        sign = bias_sign(trace_view)
        line += [sign, [[q._replace(source=spec.bias_row)]]]
        notes = [stride_note(spec.window.stride)]
        if any(padding):
            notes.append(tr("The zeros around the map are its padding."))
        if spec.flips:
            notes.append(tr("The filter lies flipped."))
        product = f"{names[0]} ∗ {matrix_symbol(trace_view, layer)}"
        symbols = f"{product} {sign} {bias_symbol(trace_view, layer)}"
        return Equation(symbols, [line[1:]], note=" ".join(notes))

    def misreadings(self, trace_view: TraceView, q: Quantity) -> list[Misreading]:
        spec = _spec_of(trace_view, q.layer)

        def turned_by_half_a_circle(value: Quantity) -> Quantity:
            if value.kind != "weight" or value.source == spec.bias_row:
                return value
            channel, place = divmod(value.source, spec.area)
            opposite_place = spec.area - 1 - place
            return value._replace(source=channel * spec.area + opposite_place)

        hint = tr("Check which way round the filter lies.")
        return [Misreading("turned filter", hint, turned_by_half_a_circle)]

    def window_calculation(
        self, builder: "GridBuilder", q: Quantity, channel: int
    ) -> "WindowCalculation | None":
        trace_view = builder.trace_view
        spec = _spec_of(trace_view, q.layer)
        if q.kind in ("sum", "output"):
            return builder.convolved(spec, q, channel, cells=self.patch(trace_view, q))
        if q.kind in WEIGHT_KINDS and trace_view.trace.has_update:
            return builder.gradient(spec, q.with_kind("gradient"))
        return None

    def weight_grids(self, formatter: NotationFormatter, layer: int) -> list[WeightGrid]:
        """Return each channel of each filter as it is written, even if it lies flipped."""
        spec = formatter.architecture.specs[layer]
        filters = spec.to_file(np.tile(np.arange(spec.bias_row)[:, None], spec.columns))
        grids = []
        for column, channel in np.ndindex(filters.shape[:2]):
            source_map = formatter.map_name(spec.sources[0], channel)
            name = f"{formatter.weight}({source_map}→{formatter.map_name(layer, column)})"
            grids.append(WeightGrid(name, column, filters[column, channel].tolist()))
        return grids

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        assert isinstance(spec, ConvolutionSpec)
        _, stride, padding = spec.window
        filters = f"W{number}[:, :, ::-1, ::-1]" if spec.flips else f"W{number}"
        arrays = f"{names[0]}.reshape{spec.input_shapes[0]}, {filters}, B{number}"
        return [f"z = convolution({arrays}, stride={stride}, padding={padding}).ravel()"]

    def torch_module(self, spec: LayerSpec) -> str:
        assert isinstance(spec, ConvolutionSpec)
        size, stride, padding = spec.window
        arguments = f"{spec.input_shapes[0][0]}, {spec.columns}, {torch_size(size)}"
        if stride != (1, 1):
            arguments += f", stride={torch_size(stride)}"
        if padding != (0, 0):
            arguments += f", padding={torch_size(padding)}"
        return f"nn.Conv2d({arguments})"

    def torch_parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        assert isinstance(spec, ConvolutionSpec)
        filters = spec.to_file(matrix[:-1])
        return {"weight": filters[..., ::-1, ::-1] if spec.flips else filters, "bias": matrix[-1]}

    def gradient_sentence(self, spec: LayerSpec, usual: str) -> str:
        shared = tr("A filter's weight is used at every position, and all of them add up.")
        return f"{usual} {shared}"

    def option_menus(self) -> list[OptionMenu]:
        return [*window_menus((1, 2, 3, 4, 5, 7)), number_menu(tr("Padding"), "padding", range(4))]

    def detail_words(self, spec: LayerSpec) -> list[str]:
        assert isinstance(spec, ConvolutionSpec)
        return window_words(spec.window, usual_stride=(1, 1))

    def report_words(self, spec: LayerSpec, given: OptionValues) -> list[str]:
        """Return nothing, since `detail_words` has said it all."""
        return []

    def canvas_notes(self, spec: LayerSpec) -> list[str]:
        assert isinstance(spec, ConvolutionSpec)
        return [tr("flipped filters")] if spec.flips else []

    def worksheet_notes(
        self, formatter: NotationFormatter, layer: int, has_row_per_unit: bool
    ) -> list[str]:
        note = tr("a filter's weights go row by row, and stand beside its map's last cell")
        return [note] if has_row_per_unit else []


def _filter_as_it_lies(spec: ConvolutionSpec, weight: Quantity, channel: int) -> MatrixCells:
    """Return one channel of a filter, with each weight over the cell that it multiplies."""
    height, width = spec.window.size
    return blocks.grid(
        height, width, lambda y, x: weight._replace(source=spec.row_at(channel, y * width + x))
    )


def _spec_of(trace_view: TraceView, layer: int) -> ConvolutionSpec:
    spec = trace_view.spec(layer)
    assert isinstance(spec, ConvolutionSpec)
    return spec

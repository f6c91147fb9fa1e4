"""The explanations and the exported code for pooling."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.options import OptionValues
from neurosim.engine.layers.pooling import PoolingSpec, pooling, winners
from neurosim.engine.layers.spec import Form
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation
from neurosim.teaching.layers.explainer import (
    Derivation,
    LayerExplainer,
    stride_note,
    torch_size,
    window_words,
)
from neurosim.teaching.layers.menus import OptionMenu, window_menus
from neurosim.teaching.notation.formulas import Term, apply, number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

if TYPE_CHECKING:
    from neurosim.teaching.layers.window_grids import GridBuilder, WindowCalculation

TAKE_NAMES = {"max": tr_noop("maximum"), "mean": tr_noop("mean")}


class PoolingExplainer(LayerExplainer):
    """Explains pooling."""

    name = tr_noop("pooling")
    chain_rule_factor = tr_noop("the pooling")
    numpy_function = staticmethod(pooling)
    add_entries: ClassVar[Mapping[Form, str]] = {"maps": tr_noop("Add a pooling after it")}

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        cells = [operand(cell) for cell in self.window(trace_view, q)]
        if _spec_of(trace_view, q.layer).take == "mean":
            return Derivation(
                tr("Pooling takes the mean of its window."), total(cells) / len(cells)
            )
        return Derivation(
            tr("Pooling keeps the largest value of its window."), apply("max", *cells)
        )

    def window(self, trace_view: TraceView, q: Quantity) -> list[Quantity]:
        """Return the values that a cell is pooled from, in reading order."""
        spec = _spec_of(trace_view, q.layer)
        cells = spec.cells_under(q.unit, spec.column_of(q.unit))
        return [
            trace_view.passed_on(UnitAddress(spec.sources[0], cell), q.example)
            for cell in cells
            if cell is not None
        ]

    def shares(self, trace_view: TraceView, q: Quantity) -> list[float]:
        """Return the fraction of a cell's δ that goes to each value of its window."""
        spec = _spec_of(trace_view, q.layer)
        if spec.take == "mean":
            return [1 / spec.area] * spec.area
        values = [trace_view.value(cell) for cell in self.window(trace_view, q)]
        is_typed = trace_view.formatter.architecture.has_typed_weights
        return [float(win) for win in winners(np.array(values), np.array(max(values)), is_typed)]

    def window_calculation(
        self, builder: "GridBuilder", q: Quantity, channel: int
    ) -> "WindowCalculation | None":
        """Return one window and, once its δ is known, the error for each of its cells."""
        # Only one pane shows grids, so they are not imported at launch.
        from neurosim.teaching.layers.window_grids import GridNumber, NumberGrid, WindowCalculation

        if q.kind not in ("sum", "output", "delta"):
            return None
        trace_view = builder.trace_view
        spec = _spec_of(trace_view, q.layer)
        delta = q.with_kind("delta")
        # How much each cell of the window counts towards the output.
        shares = self.shares(trace_view, q)
        width = spec.window.size[1]
        lights_largest = spec.take == "max" and builder.knows(q.with_kind("output"))
        cells = zip(self.window(trace_view, q), shares, strict=True)
        window = [builder.number(cell, lights_largest and bool(share)) for cell, share in cells]
        grids = [NumberGrid("", tr("the window"), width, window)]
        lines = [(tr(TAKE_NAMES[spec.take]), builder.number(q.with_kind("output")))]
        sentence = self.explain_sum(trace_view, q).sentence
        if trace_view.has(delta) and builder.knows(delta):
            value = float(trace_view.value(delta))
            errors = [
                GridNumber(share * value, None, lights_largest and bool(share)) for share in shares
            ]
            grids.append(NumberGrid("", tr("the error that goes back"), width, errors))
            lines.append(("δ", builder.number(delta)))
            sentence += " " + self.rule(spec)
        return WindowCalculation(
            trace_view.formatter.unit_name(q.layer, q.unit), grids, lines, sentence
        )

    def explain_error(
        self, trace_view: TraceView, layer: int, origin: UnitAddress, example: int
    ) -> Derivation:
        spec = _spec_of(trace_view, layer)
        channel = origin.unit * spec.columns // spec.widths[0]
        # The δ of each window that covers the cell, with the cell's place in that window.
        windows = [
            (
                Quantity("delta", layer, spec.units_of_column(channel)[position], example=example),
                place,
            )
            for position, place in spec.windows_over(origin.unit)
        ]
        if not windows:
            return Derivation(tr("No window covers this cell, so no error comes to it."), number(0))
        sentence = self.rule(spec)
        if spec.take == "mean":
            return Derivation(sentence, total(operand(delta) / spec.area for delta, _ in windows))
        if trace_view.is_general:
            terms = [self._delta_if_winner(trace_view, delta, place) for delta, place in windows]
            return Derivation(sentence, total(terms))
        won = [operand(delta) for delta, place in windows if self.shares(trace_view, delta)[place]]
        if not won:
            return Derivation(f"{sentence} {tr('This one is not.')}", number(0))
        return Derivation(sentence, total(won))

    def rule(self, spec: PoolingSpec) -> str:
        """Return a sentence that says which cells of a window get its δ."""
        if spec.take == "mean":
            return tr("A mean hands each cell of its window an equal part of its δ.")
        return tr("Only the largest cell of a window gets its δ; of equals, the first.")

    def _delta_if_winner(self, trace_view: TraceView, delta: Quantity, place: int) -> Term:
        """Return a formula that is δ if this place has its window's first largest value, else 0."""
        cells = [apply("pencil", operand(cell)) for cell in self.window(trace_view, delta)]
        largest = apply("pencil", operand(delta.with_kind("sum")))
        term = operand(delta)
        if place > 0:
            term = apply("if", apply("below", apply("max", *cells[:place]), largest), term, 0)
        return apply("if", apply("at_least", cells[place], largest), term, 0)

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = _spec_of(trace_view, layer)
        take = tr("mean") if spec.take == "mean" else "max"
        word = f"{take}<sub>{'×'.join(map(str, spec.window.size))}</sub>"
        first_map = blocks.output_map(trace_view, spec.sources[0], example)
        return Equation(
            f"{word}({names[0]})", [[word, first_map]], note=stride_note(spec.window.stride)
        )

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        assert isinstance(spec, PoolingSpec)
        maps = f"{names[0]}.reshape{spec.input_shapes[0]}"
        size, stride, _ = spec.window
        return [f'z = pooling({maps}, "{spec.take}", size={size}, stride={stride}).ravel()']

    def torch_module(self, spec: LayerSpec) -> str:
        assert isinstance(spec, PoolingSpec)
        size, stride, _ = spec.window
        name = "MaxPool2d" if spec.take == "max" else "AvgPool2d"
        if stride == size:
            return f"nn.{name}({torch_size(size)})"
        return f"nn.{name}({torch_size(size)}, stride={torch_size(stride)})"

    def option_menus(self) -> list[OptionMenu]:
        takes: dict[object, str] = {take: tr(name) for take, name in TAKE_NAMES.items()}
        return [OptionMenu(tr("Keeps"), "take", takes), *window_menus((2, 3, 4))]

    def detail_words(self, spec: LayerSpec) -> list[str]:
        assert isinstance(spec, PoolingSpec)
        size, *others = window_words(spec.window, usual_stride=spec.window.size)
        take = tr("mean") if spec.take == "mean" else "max"
        return [f"{take} {size}", *others]

    def report_words(self, spec: LayerSpec, given: OptionValues) -> list[str]:
        """Return nothing, since `detail_words` has said it all."""
        return []


def _spec_of(trace_view: TraceView, layer: int) -> PoolingSpec:
    spec = trace_view.spec(layer)
    assert isinstance(spec, PoolingSpec)
    return spec

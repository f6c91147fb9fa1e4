"""The step table: the handout's for one neuron, and a row a unit for a network.

Rows are worked out on demand by replaying the run, so the table may be of any length.
"""

from collections.abc import Iterator
from functools import cached_property
from textwrap import shorten
from typing import Any, Literal, NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array, floats
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.trace import trace_of
from neurosim.language import show_count, show_list, tr
from neurosim.project.schema.network import Notation
from neurosim.teaching.layer_rows import row_of_weight_column, rows_of, weight_column_in
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import Kind, NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView

# A list of inputs in one cell shows this many, and a neuron with more is a network.
MOST_LISTED = 6
# So many words can be counted by hand, since each sentence has few of them.
MOST_WORDS = 16
# The screen's table has columns for so many of attention's keys.
_MOST_KEYS = 4
_MOST_LETTERS = 32
# A unit's row shows this many of its weights, and its bias.
_MOST_WEIGHTS = 9


class StepColumn(NamedTuple):
    kind: Kind | Literal["step", "inputs", "unit", "check", "more"]
    word: str
    symbol: str = ""
    source: int = 0

    @property
    def title(self) -> str:
        return f"{self.word} {self.symbol}".strip()


class StepCell(NamedTuple):
    text: str = ""
    # The numbers behind the text, and which of the batch's they are.
    values: tuple[Any, ...] = ()
    quantity: Quantity | None = None


def source_column(formatter: NotationFormatter, kind: Kind, source: int) -> StepColumn:
    """The column for each unit's first weight, or its second … The last is for the biases."""
    if formatter.compiled.is_neuron:
        own = str(formatter.symbol(Quantity(kind, source=source)))
    else:
        own = (
            formatter.bias
            if source == formatter.architecture.widest
            else f"{formatter.weight}[{source + 1}]"
        )
        spelled = {"change": "Δ{}", "gradient": "g({})", "mean": "u({})", "square": "r({})"}
        own = spelled.get(kind, "{}").format(own)
    names = formatter.compiled.encoder.names
    if kind == "change" and formatter.compiled.is_neuron and formatter.compiled.encoder.vocabulary:
        return StepColumn(kind, names[source] if source < len(names) else "", own, source)
    return StepColumn(kind, tr("New") if kind == "new" and not source else "", own, source)


class StepRow(NamedTuple):
    """An epoch's heading has a `title` and a `detail`, and no cells."""

    cells: tuple[StepCell, ...] = ()
    title: str = ""
    detail: str = ""


class StepTable:
    def __init__(self, run: Run, notation: Notation) -> None:
        self.run, self.compiled = run, run.compiled
        self.formatter = NotationFormatter(run.compiled, notation)
        sizes = self.compiled.architecture.sizes
        self.has_words = bool(self.compiled.encoder.vocabulary or self.compiled.encoder.tokens)
        most = MOST_WORDS if self.has_words else MOST_LISTED
        self.has_row_per_example = self.compiled.is_neuron and sizes[0] <= most
        specs = self.compiled.architecture.specs
        # What each of an example's rows is about: see `layer_rows.py`.
        self.units = [(k, line) for k, spec in enumerate(specs) for line in rows_of(spec)]
        # The loss stands in the row of the last output.
        self.loss_place = self.place_of(len(specs) - 1, specs[-1].units - 1)
        inputs = range(min(sizes[0], MOST_LISTED))
        self.scales_inputs = any(
            self.formatter.is_scaled(Quantity("input", unit=k)) for k in inputs
        )
        self.scales_targets = any((t.mean, t.spread) != (0, 1) for t in self.compiled.targets)
        self.columns = (
            self._neuron_columns() if self.has_row_per_example else self._network_columns()
        )
        self._latest: tuple[int, TraceView] | None = None
        self._per_epoch = 1 + self.compiled.training_count * len(self.units)
        self._decimals = self._pencil_decimals()

    def length(self, step: int) -> int:
        """How many rows hold this many examples."""
        return self.index(step - 1) + len(self.units) if step else 0

    def index(self, example: int) -> int:
        """An example's first row."""
        epoch, seen = divmod(example, self.compiled.training_count)
        return epoch * self._per_epoch + 1 + seen * len(self.units)

    def locate(self, index: int) -> tuple[int, int | None]:
        """A row's example and its place in `units`. A heading has its first example, and None."""
        epoch, within = divmod(index, self._per_epoch)
        seen, unit = divmod(max(within - 1, 0), len(self.units))
        return epoch * self.compiled.training_count + seen, unit if within else None

    def place_of(self, layer: int, unit: int, is_weight: bool = False) -> int:
        """Which of an example's rows has a unit's numbers, or a column of weights."""
        spec = self.compiled.architecture.specs[layer]
        return self._places[layer, row_of_weight_column(spec, unit) if is_weight else unit]

    @cached_property
    def _places(self) -> dict[tuple[int, int], int]:
        return {line: place for place, line in enumerate(self.units)}

    @cached_property
    def inner_columns(self) -> list[StepColumn]:
        specs = self.compiled.architecture.specs
        words = {s: word for spec in specs for s, word in EXPLAINERS[spec.kind].words.items()}
        return [
            StepColumn(
                "inner",
                tr(words[k.symbol]),
                k.symbol + ("" if k.key is None else f"[→{k.key + 1}]"),
                source,
            )
            for source, k in enumerate(self.compiled.architecture.inner)
        ]

    def row_name(self, layer: int, line: int) -> str:
        """A row's unit; or in a sequence, if the row is one of weights, what those go into."""
        extra = line - self.compiled.architecture.specs[layer].units
        return (
            self.formatter.unit_name(layer, line)
            if extra < 0
            else "→ " + self.formatter.holder_name(layer, extra)
        )

    def trace_view(self, example: int) -> TraceView:
        if not self._latest or self._latest[0] != example:
            trace = trace_of(self.run, self.compiled.updates_at(example))
            self._latest = example, TraceView(self.formatter, trace)
        return self._latest[1]

    def rows(self, step: int) -> Iterator[StepRow]:
        return map(self.row, range(self.length(step)))

    def row(self, index: int) -> StepRow:
        example, place = self.locate(index)
        if place is None:
            return self._heading(example)
        trace_view = self.trace_view(example)
        column = example % self.compiled.training_count % self.compiled.batch
        q = Quantity("sum", *self.units[place], example=column)
        return StepRow(tuple(self._cell(trace_view, c, q, example, place) for c in self.columns))

    def caption(self, example: int, cell: StepCell) -> str:
        """What a number is: a weight's name, or a scaled number in the data's own units."""
        if not (q := cell.quantity):
            return ""
        if q.kind == "new" and not self.has_row_per_example:
            return str(self.formatter.symbol(q))
        each = [q._replace(unit=q.unit + k) for k in range(len(cell.values))]
        if not any(map(self.formatter.is_scaled, each)):
            return ""
        trace_view = self.trace_view(example)
        values = (
            trace_view.value(k) if (own := trace_view.unscaled(k)) is None else own for k in each
        )
        return show_list(map(self.formatter.show_own, values))

    def is_final_check(self, example: int) -> bool:
        return (
            self.run.verdict == "converged"
            and example // self.compiled.training_count == self.run.epochs - 1
        )

    def min_decimals(self, kind: str) -> int:
        """The decimals that a kind of number always shows, so that its column lines up."""
        return self._decimals.get(kind, self.formatter.notation.digits)

    def _heading(self, example: int) -> StepRow:
        title = tr("Epoch {n}", n=show_count(example // self.compiled.training_count + 1))
        if self.is_final_check(example):
            title += " · " + tr("final check")
        if not self.has_row_per_example:
            return StepRow(title=title)
        trace_view = self.trace_view(example)
        weights = (
            Quantity("weight", source=k) for k in range(self.compiled.architecture.parameter_count)
        )
        listed = show_list(
            f"{trace_view.name(q)} = {self._number(trace_view, q).text}" for q in weights
        )
        return StepRow(title=title, detail=tr("starting weights {weights}", weights=listed))

    def _cell(
        self, trace_view: TraceView, column: StepColumn, q: Quantity, example: int, place: int
    ) -> StepCell:
        kind, architecture = column.kind, self.compiled.architecture
        ends_batch = q.example == trace_view.trace.size - 1
        if kind == "step":
            seen = example % self.compiled.training_count + 1
            return StepCell() if place else StepCell(str(seen), (seen,))
        if kind == "inputs" and self.has_words:
            return StepCell() if place else self._worded(trace_view, q.example)
        if kind == "inputs":
            first = Quantity("input", example=q.example)
            inputs = [
                first._replace(unit=unit)
                for unit in range(min(architecture.sizes[0], MOST_LISTED + 1))
            ]
            return (
                StepCell() if place else self._listed(trace_view, [*filter(trace_view.has, inputs)])
            )
        if kind == "unit":
            return StepCell(self.row_name(q.layer, q.unit))
        if kind == "check":
            return StepCell("OK" if self.is_final_check(example) else "")
        spec = architecture.specs[q.layer]
        has_weights = ends_batch and weight_column_in(spec, q.unit) is not None
        if kind == "more":
            return StepCell("…" if has_weights and spec.bias_row > _MOST_WEIGHTS else "")
        if kind == "new" and not self.has_row_per_example:
            source = spec.bias_row if column.source == architecture.widest else column.source
            is_own = source < spec.bias_row or (
                column.source == architecture.widest and spec.has_bias
            )
            q = q._replace(kind="new", unit=weight_column_in(spec, q.unit) or 0, source=source)
            return self._number(trace_view, q) if has_weights and is_own else StepCell()
        q = q._replace(kind=kind, source=column.source)
        absent = (
            (kind == "loss" and place != self.loss_place)
            or (kind in ("target", "miss") and q.layer < architecture.depth - 1)
            or (kind == "change" and not ends_batch)
            or not trace_view.has(q)
        )
        if absent:
            return StepCell()
        if kind == "loss":
            q = Quantity("loss", example=q.example)
        return self._number(trace_view, q.like("weight") if kind == "new" and not ends_batch else q)

    def _number(self, trace_view: TraceView, q: Quantity) -> StepCell:
        value = trace_view.value(q)
        return StepCell(self.formatter.show(value, self.min_decimals(q.kind)), (value,), q)

    def _worded(self, trace_view: TraceView, example: int) -> StepCell:
        """The sentence or the tokens themselves, which say more than their numbers."""
        trace = trace_view.trace
        if self.compiled.encoder.vocabulary:
            text = " ".join(trace.texts(example))
        else:
            text = " ".join(map(self.formatter.token_name, trace.tokens(example)))
        return StepCell(shorten(text, _MOST_LETTERS, placeholder=" …"))

    def _listed(self, trace_view: TraceView, quantities: list[Quantity]) -> StepCell:
        cells = [self._number(trace_view, q) for q in quantities[:MOST_LISTED]]
        if len(quantities) == 1:
            return cells[0]
        texts = [cell.text for cell in cells] + (["…"] if len(quantities) > MOST_LISTED else [])
        return StepCell(f"({show_list(texts)})", tuple(c.values[0] for c in cells), quantities[0])

    def _common_columns(self) -> list[StepColumn]:
        return [
            StepColumn("sum", tr("Sum")),
            StepColumn(
                "output", tr("Output"), self.formatter.output if self.has_row_per_example else ""
            ),
            StepColumn(
                "target",
                tr("Scaled target") if self.scales_targets else tr("Target"),
                self.formatter.target,
            ),
        ]

    def _input_column(self) -> StepColumn:
        return StepColumn("inputs", tr("Scaled input") if self.scales_inputs else tr("Input"))

    def _loss_column(self) -> StepColumn:
        return StepColumn(
            "loss",
            tr("Cost") if self.formatter.has_handout_symbols else tr("Loss"),
            self.formatter.loss,
        )

    def _neuron_columns(self) -> list[StepColumn]:
        rule = self.compiled.project.training.rule
        columns = [
            StepColumn("step", tr("Step")),
            self._input_column(),
            *self._common_columns(),
        ]
        columns += [StepColumn("miss", tr("Error"))] if rule != "backprop" else []
        columns += [self._loss_column()] if rule != "perceptron" else []
        columns += [StepColumn("delta", tr("Delta"), "δ")] if rule == "backprop" else []
        sources = range(self.compiled.architecture.parameter_count)
        columns += [source_column(self.formatter, "change", source) for source in sources]
        columns += [source_column(self.formatter, "new", source) for source in sources]
        return columns + ([StepColumn("check", tr("Check"))] if rule == "perceptron" else [])

    def _network_columns(self) -> list[StepColumn]:
        columns = [
            StepColumn("step", tr("Step")),
            self._input_column(),
            StepColumn("unit", tr("Unit")),
        ]
        inner = [
            (column, each.is_backward)
            for column, each in zip(
                self.inner_columns, self.compiled.architecture.inner, strict=True
            )
            if (each.key or 0) < _MOST_KEYS
        ]
        columns += [column for column, is_backward in inner if not is_backward]
        columns += [*self._common_columns(), self._loss_column()]
        if self.compiled.has_step_rule:
            columns.append(StepColumn("miss", tr("Error")))
        else:
            columns += [StepColumn("error", tr("Error in")), StepColumn("slope", tr("Slope"))]
            columns.append(StepColumn("delta", tr("Delta"), "δ"))
        columns += [column for column, is_backward in inner if is_backward]
        widest = self.compiled.architecture.widest
        columns += [
            source_column(self.formatter, "new", k) for k in range(min(widest, _MOST_WEIGHTS))
        ]
        columns += [StepColumn("more", "", "…")] if widest > _MOST_WEIGHTS else []
        return [*columns, source_column(self.formatter, "new", widest)]

    def _pencil_decimals(self) -> dict[str, int]:
        compiled, digits = self.compiled, self.formatter.notation.digits

        def needed(values: Array) -> int:
            sample = floats(values[:200]).ravel()[:5000].astype(float)
            exact = (d for d in range(digits) if np.array_equal(np.round(sample, d), sample))
            return next(exact, digits)

        inputs, targets = needed(compiled.inputs), needed(compiled.target_values)
        decimals = {"input": inputs, "target": targets}
        if compiled.has_step_rule:
            decimals["output"] = 0
        if compiled.project.training.rule == "perceptron":
            step = needed(np.array([compiled.project.training.rate])) + inputs + targets
            weights = max(needed(compiled.start), step)
            decimals |= dict.fromkeys(("weight", "change", "new"), weights)
            decimals |= {"miss": targets, "sum": weights + inputs, "loss": 1}
        return decimals

"""The step table, which lists every number of training, example by example.

A single neuron with few inputs has one row for each example, as in the perceptron handout. A
network has a row for each unit of each example (see `layer_rows.py`). Each epoch has a heading.
Rows are worked out on demand by replaying the run, so the table may be of any length.

Here an `example` counts from the start of the run, through all epochs. An `index` counts the rows
of the whole table, and a `place` counts the rows of one example.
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
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.network import Notation
from neurosim.teaching.layer_rows import rows_of
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import Kind, NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView

# A cell lists at most this many inputs. A neuron with more is laid out as a network is.
MOST_LISTED = 6
# The limit is higher if the inputs are words, since each sentence has few of them.
_MOST_WORDS = 16
# The screen's table has columns for so many of attention's keys.
_MOST_KEYS = 4
# A sentence is shortened to so many letters.
_MOST_LETTERS = 32
# A unit's row shows this many of its weights, and its bias.
_MOST_WEIGHTS = 9


class StepColumn(NamedTuple):
    """One column of the table, whose title is a word and a symbol.

    Most columns hold one kind of `Quantity`, with this `source`. The others hold the example's
    number ("step"), its "inputs", the name of the row's "unit", the "check" that a perceptron makes
    no more mistakes, or dots to say that the unit has "more" weights.
    """

    kind: Kind | Literal["step", "inputs", "unit", "check", "more"]
    word: str
    symbol: str = ""
    source: int = 0

    @property
    def title(self) -> str:
        return f"{self.word} {self.symbol}".strip()


class StepCell(NamedTuple):
    """One cell's text, with the exact numbers behind it and the address of the first of them."""

    text: str = ""
    values: tuple[Any, ...] = ()
    quantity: Quantity | None = None


class StepRow(NamedTuple):
    """One row of cells, or else an epoch's heading, which has only a `title` and a `detail`."""

    cells: tuple[StepCell, ...] = ()
    title: str = ""
    detail: str = ""


def source_column(formatter: NotationFormatter, kind: Kind, source: int) -> StepColumn:
    """Return the column for one kind of number of each unit's first weight, or its second …

    The biases have the `source` `Architecture.widest`, which is past every layer's weights.
    """
    compiled = formatter.compiled
    if compiled.is_single_neuron:
        symbol = str(formatter.symbol(Quantity(kind, source=source)))
    else:
        is_bias = source == formatter.architecture.widest
        parameter = formatter.bias if is_bias else f"{formatter.weight}[{source + 1}]"
        templates = {"change": "Δ{}", "gradient": "g({})", "mean": "u({})", "square": "r({})"}
        symbol = templates.get(kind, "{}").format(parameter)
    word = ""
    if kind == "new" and source == 0:
        word = tr("New")
    elif kind == "change" and compiled.is_single_neuron and compiled.encoder.vocabulary:
        input_names = compiled.encoder.names
        word = input_names[source] if source < len(input_names) else ""
    return StepColumn(kind, word, symbol, source)


class StepTable:
    """The columns of a run's step table, and any of its rows on demand."""

    def __init__(self, run: Run, notation: Notation) -> None:
        self.run = run
        self.compiled = run.compiled
        self.formatter = NotationFormatter(run.compiled, notation)
        specs = self.compiled.architecture.specs
        input_count = self.compiled.architecture.sizes[0]
        # Whether an example's inputs are shown as text instead of as numbers.
        self.has_words = bool(self.compiled.encoder.vocabulary or self.compiled.encoder.tokens)
        most_inputs = _MOST_WORDS if self.has_words else MOST_LISTED
        self.has_row_per_example = self.compiled.is_single_neuron and input_count <= most_inputs
        # For each place, the layer and the number of its row in that layer: see `layer_rows.py`.
        self.units = [
            (layer, row) for layer, spec in enumerate(specs) for row in rows_of(spec).numbers()
        ]
        # The loss stands in the row of the last output.
        self.loss_place = self.place_of(len(specs) - 1, specs[-1].units - 1)
        self.scales_inputs = any(
            self.formatter.is_scaled(Quantity("input", unit=unit))
            for unit in range(min(input_count, MOST_LISTED))
        )
        self.scales_targets = any(
            (target.mean, target.spread) != (0, 1) for target in self.compiled.targets
        )
        self.columns = (
            self._neuron_columns() if self.has_row_per_example else self._network_columns()
        )
        # The example that was last asked for, with its trace.
        self._latest: tuple[int, TraceView] | None = None
        self._rows_per_epoch = 1 + self.compiled.training_count * len(self.units)
        self._decimals = _pencil_decimals(self.compiled, notation.digits)

    # Finding rows

    def length(self, step: int) -> int:
        """Return how many rows the table has after `step` examples."""
        return self.index(step - 1) + len(self.units) if step else 0

    def index(self, example: int) -> int:
        """Return the index of an example's first row."""
        epoch, seen = divmod(example, self.compiled.training_count)
        return epoch * self._rows_per_epoch + 1 + seen * len(self.units)

    def locate(self, index: int) -> tuple[int, int | None]:
        """Return a row's example and place. For a heading, return the next example and None."""
        epoch, row_in_epoch = divmod(index, self._rows_per_epoch)
        first_example = epoch * self.compiled.training_count
        if row_in_epoch == 0:
            return first_example, None
        seen, place = divmod(row_in_epoch - 1, len(self.units))
        return first_example + seen, place

    def place_of(self, layer: int, unit: int, is_weight: bool = False) -> int:
        """Return the place of a unit's row, or with `is_weight` that of a column of weights."""
        spec = self.compiled.architecture.specs[layer]
        row = rows_of(spec).row_of_weight_column(unit) if is_weight else unit
        return self._places[layer, row]

    @cached_property
    def _places(self) -> dict[tuple[int, int], int]:
        return {layer_and_row: place for place, layer_and_row in enumerate(self.units)}

    # The contents of rows

    def row_name(self, layer: int, row: int) -> str:
        """Return the name of a row's unit, or for a row of only weights what they go into."""
        unit_count = self.compiled.architecture.specs[layer].units
        if row < unit_count:
            return self.formatter.unit_name(layer, row)
        return "→ " + self.formatter.weight_column_name(layer, row - unit_count)

    def trace_view(self, example: int) -> TraceView:
        """Return the numbers of the batch that an example is in."""
        if not self._latest or self._latest[0] != example:
            trace = trace_of(self.run, self.compiled.updates_at(example))
            self._latest = example, TraceView(self.formatter, trace)
        return self._latest[1]

    def rows(self, step: int) -> Iterator[StepRow]:
        """Return the rows of the first `step` examples, with their headings."""
        return map(self.row, range(self.length(step)))

    def row(self, index: int) -> StepRow:
        example, place = self.locate(index)
        if place is None:
            return self._heading(example)
        trace_view = self.trace_view(example)
        layer, row = self.units[place]
        index_in_batch = example % self.compiled.training_count % self.compiled.batch
        q = Quantity("sum", layer, row, example=index_in_batch)
        cells = (self._cell(trace_view, column, q, example, place) for column in self.columns)
        return StepRow(tuple(cells))

    def caption(self, example: int, cell: StepCell) -> str:
        """Return a cell's second line: a weight's name, or scaled numbers in the data's units."""
        q = cell.quantity
        if q is None:
            return ""
        if q.kind == "new" and not self.has_row_per_example:
            return str(self.formatter.symbol(q))
        quantities = [q._replace(unit=q.unit + offset) for offset in range(len(cell.values))]
        if not any(map(self.formatter.is_scaled, quantities)):
            return ""
        trace_view = self.trace_view(example)
        values = []
        for quantity in quantities:
            unscaled = trace_view.unscaled(quantity)
            values.append(trace_view.value(quantity) if unscaled is None else unscaled)
        return show_list(map(self.formatter.show_unscaled, values))

    def is_final_check(self, example: int) -> bool:
        """Return whether an example is in the last epoch of a run that has converged."""
        epoch = example // self.compiled.training_count
        return self.run.verdict == "converged" and epoch == self.run.epochs - 1

    def min_decimals(self, kind: str) -> int:
        """Return the decimals that a kind of number always shows, so that its column lines up."""
        return self._decimals.get(kind, self.formatter.notation.digits)

    def _heading(self, example: int) -> StepRow:
        title = tr("Epoch {n}", n=show_count(example // self.compiled.training_count + 1))
        if self.is_final_check(example):
            title += " · " + tr("final check")
        if not self.has_row_per_example:
            return StepRow(title=title)
        trace_view = self.trace_view(example)
        sources = range(self.compiled.architecture.parameter_count)
        weights = [Quantity("weight", source=source) for source in sources]
        listed = show_list(
            f"{trace_view.name(q)} = {self._number_cell(trace_view, q).text}" for q in weights
        )
        return StepRow(title=title, detail=tr("starting weights {weights}", weights=listed))

    def _cell(
        self, trace_view: TraceView, column: StepColumn, q: Quantity, example: int, place: int
    ) -> StepCell:
        """Return one cell. `q` has the row's layer and unit, and its example in the batch."""
        kind = column.kind
        if kind == "step":
            seen = example % self.compiled.training_count + 1
            return StepCell(str(seen), (seen,)) if place == 0 else StepCell()
        if kind == "inputs":
            return self._inputs_cell(trace_view, q.example) if place == 0 else StepCell()
        if kind == "unit":
            return StepCell(self.row_name(q.layer, q.unit))
        if kind == "check":
            return StepCell("OK" if self.is_final_check(example) else "")
        spec = trace_view.spec(q.layer)
        # Weights change only after the last example of a batch.
        ends_batch = q.example == trace_view.trace.size - 1
        if kind == "more":
            lists_weights = ends_batch and rows_of(spec).weight_column_in(q.unit) is not None
            return StepCell("…" if lists_weights and spec.bias_row > _MOST_WEIGHTS else "")
        if kind == "new" and not self.has_row_per_example:
            return self._new_weight_cell(trace_view, q, column.source) if ends_batch else StepCell()
        q = q._replace(kind=kind, source=column.source)
        is_blank = (
            (kind == "loss" and place != self.loss_place)
            or (kind in ("target", "miss") and q.layer < self.compiled.architecture.depth - 1)
            or (kind == "change" and not ends_batch)
            or not trace_view.has(q)
        )
        if is_blank:
            return StepCell()
        if kind == "loss":
            q = Quantity("loss", example=q.example)
        elif kind == "new" and not ends_batch:
            q = q.with_kind("weight")
        return self._number_cell(trace_view, q)

    def _new_weight_cell(self, trace_view: TraceView, q: Quantity, source: int) -> StepCell:
        """Return a new weight in a network's row, or an empty cell if the row lacks that weight."""
        spec = trace_view.spec(q.layer)
        weight_column = rows_of(spec).weight_column_in(q.unit)
        is_bias = source == self.compiled.architecture.widest
        exists = spec.has_bias if is_bias else source < spec.bias_row
        if weight_column is None or not exists:
            return StepCell()
        new = q._replace(
            kind="new", unit=weight_column, source=spec.bias_row if is_bias else source
        )
        return self._number_cell(trace_view, new)

    def _number_cell(self, trace_view: TraceView, q: Quantity) -> StepCell:
        value = trace_view.value(q)
        return StepCell(self.formatter.show(value, self.min_decimals(q.kind)), (value,), q)

    def _inputs_cell(self, trace_view: TraceView, index_in_batch: int) -> StepCell:
        """Return an example's inputs as one number, as a list such as "(1, 0)", or as text."""
        if self.has_words:
            return self._words_cell(trace_view, index_in_batch)
        # One more than can be listed shows whether the list must end in dots.
        units = range(min(self.compiled.architecture.sizes[0], MOST_LISTED + 1))
        candidates = (Quantity("input", unit=unit, example=index_in_batch) for unit in units)
        inputs = list(filter(trace_view.has, candidates))
        cells = [self._number_cell(trace_view, q) for q in inputs[:MOST_LISTED]]
        if len(inputs) == 1:
            return cells[0]
        texts = [cell.text for cell in cells]
        if len(inputs) > MOST_LISTED:
            texts.append("…")
        return StepCell(f"({show_list(texts)})", tuple(cell.values[0] for cell in cells), inputs[0])

    def _words_cell(self, trace_view: TraceView, index_in_batch: int) -> StepCell:
        """Return an example's sentence or its tokens, which say more than their numbers do."""
        trace = trace_view.trace
        if self.compiled.encoder.vocabulary:
            text = " ".join(trace.texts(index_in_batch))
        else:
            text = " ".join(map(self.formatter.token_name, trace.tokens(index_in_batch)))
        return StepCell(shorten(text, _MOST_LETTERS, placeholder=" …"))

    # The columns

    @cached_property
    def inner_columns(self) -> list[StepColumn]:
        """A column for each of `Architecture.inner`, such as a gate or an attention score."""
        architecture = self.compiled.architecture
        words: dict[str, str] = {}
        for spec in architecture.specs:
            words.update(EXPLAINERS[spec.kind].words)
        columns = []
        for source, inner in enumerate(architecture.inner):
            symbol = inner.symbol if inner.key is None else f"{inner.symbol}[→{inner.key + 1}]"
            columns.append(StepColumn("inner", tr(words[inner.symbol]), symbol, source))
        return columns

    def _example_columns(self) -> list[StepColumn]:
        inputs = tr("Scaled input") if self.scales_inputs else tr("Input")
        return [StepColumn("step", tr("Step")), StepColumn("inputs", inputs)]

    def _prediction_columns(self) -> list[StepColumn]:
        output_symbol = self.formatter.output if self.has_row_per_example else ""
        target = tr("Scaled target") if self.scales_targets else tr("Target")
        return [
            StepColumn("sum", tr("Sum")),
            StepColumn("output", tr("Output"), output_symbol),
            StepColumn("target", target, self.formatter.target),
        ]

    def _loss_column(self) -> StepColumn:
        word = tr("Cost") if self.formatter.has_handout_symbols else tr("Loss")
        return StepColumn("loss", word, self.formatter.loss)

    def _neuron_columns(self) -> list[StepColumn]:
        rule = self.compiled.project.training.rule
        columns = [*self._example_columns(), *self._prediction_columns()]
        if rule != "backprop":
            columns.append(StepColumn("miss", tr("Error")))
        if rule != "perceptron":
            columns.append(self._loss_column())
        if rule == "backprop":
            columns.append(StepColumn("delta", tr("Delta"), "δ"))
        sources = range(self.compiled.architecture.parameter_count)
        columns += [source_column(self.formatter, "change", source) for source in sources]
        columns += [source_column(self.formatter, "new", source) for source in sources]
        if rule == "perceptron":
            columns.append(StepColumn("check", tr("Check")))
        return columns

    def _network_columns(self) -> list[StepColumn]:
        columns = [
            *self._example_columns(),
            StepColumn("unit", tr("Unit")),
            *self._shown_inner_columns(is_backward=False),
            *self._prediction_columns(),
            self._loss_column(),
        ]
        if self.compiled.is_perceptron_or_adaline:
            columns.append(StepColumn("miss", tr("Error")))
        else:
            columns.append(StepColumn("error", tr("Error in")))
            columns.append(StepColumn("slope", tr("Slope")))
            columns.append(StepColumn("delta", tr("Delta"), "δ"))
        columns += self._shown_inner_columns(is_backward=True)
        widest = self.compiled.architecture.widest
        for source in range(min(widest, _MOST_WEIGHTS)):
            columns.append(source_column(self.formatter, "new", source))
        if widest > _MOST_WEIGHTS:
            columns.append(StepColumn("more", "", "…"))
        return [*columns, source_column(self.formatter, "new", widest)]

    def _shown_inner_columns(self, is_backward: bool) -> list[StepColumn]:
        """Return the inner columns of one pass, without those of attention's later keys."""
        pairs = zip(self.inner_columns, self.compiled.architecture.inner, strict=True)
        return [
            column
            for column, inner in pairs
            if inner.is_backward == is_backward and (inner.key or 0) < _MOST_KEYS
        ]


def _pencil_decimals(compiled: CompiledProject, digits: int) -> dict[str, int]:
    """Return how many decimals show each kind of number exactly, for the kinds that stay short."""
    input_decimals = _decimals_needed(compiled.inputs, digits)
    target_decimals = _decimals_needed(compiled.target_values, digits)
    decimals = {"input": input_decimals, "target": target_decimals}
    if compiled.is_perceptron_or_adaline:
        decimals["output"] = 0
    training = compiled.project.training
    if training.rule == "perceptron":
        # A change is rate × error × input, and the decimals of a product's factors add up.
        rate_decimals = _decimals_needed(np.array([training.rate]), digits)
        change_decimals = rate_decimals + target_decimals + input_decimals
        weight_decimals = max(_decimals_needed(compiled.start, digits), change_decimals)
        decimals |= dict.fromkeys(("weight", "change", "new"), weight_decimals)
        decimals |= {"miss": target_decimals, "sum": weight_decimals + input_decimals, "loss": 1}
    return decimals


def _decimals_needed(values: Array, most: int) -> int:
    """Return the fewest decimals, up to `most`, that show the first of these values exactly."""
    sample = floats(values[:200]).ravel()[:5000].astype(float)
    for decimals in range(most):
        if np.array_equal(np.round(sample, decimals), sample):
            return decimals
    return most

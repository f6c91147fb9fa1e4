"""The step table: the handout's for one neuron, and a row a unit for a network.

Rows are worked out on demand by replaying the run, so the table may be of any length.
"""

from collections.abc import Iterator
from functools import cached_property
from textwrap import shorten
from typing import Any, Literal, NamedTuple

import numpy as np

from neurosim.engine.pencil import Array, floats
from neurosim.lab.run import Run
from neurosim.lab.trace import trace_of
from neurosim.language import show_count, show_list, tr
from neurosim.project.parts import Notation
from neurosim.teaching.kinds import TELLINGS
from neurosim.teaching.quantities import Book, Kind, Quantity
from neurosim.teaching.working import Working

# A list of inputs in one cell shows this many, and a neuron with more is a network.
MOST_LISTED = 6
# So many words can be counted by hand, since each sentence has few of them.
MOST_WORDS = 16
# The screen's table has columns for so many of attention's keys.
_MOST_KEYS = 4
_MOST_LETTERS = 32
# A unit's row shows this many of its weights, and its bias.
_MOST_WEIGHTS = 9


class Column(NamedTuple):
    kind: Kind | Literal["step", "inputs", "unit", "check", "more"]
    word: str
    symbol: str = ""
    source: int = 0

    @property
    def title(self) -> str:
        return f"{self.word} {self.symbol}".strip()


class Cell(NamedTuple):
    text: str = ""
    # The numbers behind the text, and which of the batch's they are.
    values: tuple[Any, ...] = ()
    quantity: Quantity | None = None


def source_column(book: Book, kind: Kind, source: int) -> Column:
    """The column for each unit's first weight, or its second … The last is for the biases."""
    if book.problem.is_neuron:
        own = str(book.symbol(Quantity(kind, source=source)))
    else:
        own = book.bias if source == book.shape.widest else f"{book.weight}[{source + 1}]"
        spelled = {"change": "Δ{}", "gradient": "g({})", "mean": "u({})", "square": "r({})"}
        own = spelled.get(kind, "{}").format(own)
    names = book.problem.encoder.names
    if kind == "change" and book.problem.is_neuron and book.problem.encoder.vocabulary:
        return Column(kind, names[source] if source < len(names) else "", own, source)
    return Column(kind, tr("New") if kind == "new" and not source else "", own, source)


class Row(NamedTuple):
    """An epoch's heading has a `title` and a `detail`, and no cells."""

    cells: tuple[Cell, ...] = ()
    title: str = ""
    detail: str = ""


class StepTable:
    def __init__(self, run: Run, notation: Notation) -> None:
        self.run, self.problem = run, run.problem
        self.book = Book(run.problem, notation)
        sizes = self.problem.shape.sizes
        self.is_worded = bool(self.problem.encoder.vocabulary or self.problem.encoder.tokens)
        most = MOST_WORDS if self.is_worded else MOST_LISTED
        self.has_row_per_example = self.problem.is_neuron and sizes[0] <= most
        plans = self.problem.shape.plans
        # What each of an example's rows is about: see `Plan.lines`.
        self.units = [(k, line) for k, plan in enumerate(plans) for line in plan.lines]
        # The loss stands in the row of the last output.
        self.loss_place = self.place_of(len(plans) - 1, plans[-1].units - 1)
        inputs = range(min(sizes[0], MOST_LISTED))
        self.scales_inputs = any(self.book.is_scaled(Quantity("input", unit=k)) for k in inputs)
        self.scales_targets = any((t.mean, t.spread) != (0, 1) for t in self.problem.targets)
        self.columns = (
            self._neuron_columns() if self.has_row_per_example else self._network_columns()
        )
        self._latest: tuple[int, Working] | None = None
        self._per_epoch = 1 + self.problem.count * len(self.units)
        self._decimals = self._pencil_decimals()

    def length(self, step: int) -> int:
        """How many rows hold this many examples."""
        return self.index(step - 1) + len(self.units) if step else 0

    def index(self, example: int) -> int:
        """An example's first row."""
        epoch, seen = divmod(example, self.problem.count)
        return epoch * self._per_epoch + 1 + seen * len(self.units)

    def locate(self, index: int) -> tuple[int, int | None]:
        """A row's example and its place in `units`. A heading has its first example, and None."""
        epoch, within = divmod(index, self._per_epoch)
        seen, unit = divmod(max(within - 1, 0), len(self.units))
        return epoch * self.problem.count + seen, unit if within else None

    def place_of(self, layer: int, unit: int, is_weight: bool = False) -> int:
        """Which of an example's rows has a unit's numbers, or a column of weights."""
        return self._places[
            layer, self.problem.shape.plans[layer].line_of(unit) if is_weight else unit
        ]

    @cached_property
    def _places(self) -> dict[tuple[int, int], int]:
        return {line: place for place, line in enumerate(self.units)}

    @cached_property
    def inner_columns(self) -> list[Column]:
        plans = self.problem.shape.plans
        words = {s: word for plan in plans for s, word in TELLINGS[plan.kind].words.items()}
        return [
            Column(
                "inner",
                tr(words[k.symbol]),
                k.symbol + ("" if k.key is None else f"[→{k.key + 1}]"),
                source,
            )
            for source, k in enumerate(self.problem.shape.inner)
        ]

    def line_name(self, layer: int, line: int) -> str:
        """A row's unit; or in a sequence, if the row is one of weights, what those go into."""
        extra = line - self.problem.shape.plans[layer].units
        return (
            self.book.unit_name(layer, line)
            if extra < 0
            else "→ " + self.book.holder_name(layer, extra)
        )

    def working(self, example: int) -> Working:
        if not self._latest or self._latest[0] != example:
            trace = trace_of(self.run, self.problem.updates_at(example))
            self._latest = example, Working(self.book, trace)
        return self._latest[1]

    def rows(self, step: int) -> Iterator[Row]:
        return map(self.row, range(self.length(step)))

    def row(self, index: int) -> Row:
        example, place = self.locate(index)
        if place is None:
            return self._heading(example)
        working = self.working(example)
        column = example % self.problem.count % self.problem.batch
        q = Quantity("sum", *self.units[place], example=column)
        return Row(tuple(self._cell(working, c, q, example, place) for c in self.columns))

    def caption(self, example: int, cell: Cell) -> str:
        """What a number is: a weight's name, or a scaled number in the data's own units."""
        if not (q := cell.quantity):
            return ""
        if q.kind == "new" and not self.has_row_per_example:
            return str(self.book.symbol(q))
        each = [q._replace(unit=q.unit + k) for k in range(len(cell.values))]
        if not any(map(self.book.is_scaled, each)):
            return ""
        working = self.working(example)
        values = (working.value(k) if (own := working.unscaled(k)) is None else own for k in each)
        return show_list(map(self.book.show_own, values))

    def is_final_check(self, example: int) -> bool:
        return (
            self.run.verdict == "converged" and example // self.problem.count == self.run.epochs - 1
        )

    def least(self, kind: str) -> int:
        """The decimals that a kind of number always shows, so that its column lines up."""
        return self._decimals.get(kind, self.book.notation.digits)

    def _heading(self, example: int) -> Row:
        title = tr("Epoch {n}", n=show_count(example // self.problem.count + 1))
        if self.is_final_check(example):
            title += " · " + tr("final check")
        if not self.has_row_per_example:
            return Row(title=title)
        working = self.working(example)
        weights = (Quantity("weight", source=k) for k in range(self.problem.shape.count))
        listed = show_list(f"{working.name(q)} = {self._number(working, q).text}" for q in weights)
        return Row(title=title, detail=tr("starting weights {weights}", weights=listed))

    def _cell(
        self, working: Working, column: Column, q: Quantity, example: int, place: int
    ) -> Cell:
        kind, shape = column.kind, self.problem.shape
        ends_batch = q.example == working.trace.size - 1
        if kind == "step":
            seen = example % self.problem.count + 1
            return Cell() if place else Cell(str(seen), (seen,))
        if kind == "inputs" and self.is_worded:
            return Cell() if place else self._worded(working, q.example)
        if kind == "inputs":
            first = Quantity("input", example=q.example)
            inputs = [
                first._replace(unit=unit) for unit in range(min(shape.sizes[0], MOST_LISTED + 1))
            ]
            return Cell() if place else self._listed(working, [*filter(working.has, inputs)])
        if kind == "unit":
            return Cell(self.line_name(q.layer, q.unit))
        if kind == "check":
            return Cell("OK" if self.is_final_check(example) else "")
        plan = shape.plans[q.layer]
        has_weights = ends_batch and plan.ending_at(q.unit) is not None
        if kind == "more":
            return Cell("…" if has_weights and plan.bias > _MOST_WEIGHTS else "")
        if kind == "new" and not self.has_row_per_example:
            source = plan.bias if column.source == shape.widest else column.source
            is_own = source < plan.bias or (column.source == shape.widest and plan.has_bias)
            q = q._replace(kind="new", unit=plan.ending_at(q.unit) or 0, source=source)
            return self._number(working, q) if has_weights and is_own else Cell()
        q = q._replace(kind=kind, source=column.source)
        absent = (
            (kind == "loss" and place != self.loss_place)
            or (kind in ("target", "miss") and q.layer < shape.depth - 1)
            or (kind == "change" and not ends_batch)
            or not working.has(q)
        )
        if absent:
            return Cell()
        if kind == "loss":
            q = Quantity("loss", example=q.example)
        return self._number(working, q.like("weight") if kind == "new" and not ends_batch else q)

    def _number(self, working: Working, q: Quantity) -> Cell:
        value = working.value(q)
        return Cell(self.book.show(value, self.least(q.kind)), (value,), q)

    def _worded(self, working: Working, example: int) -> Cell:
        """The sentence or the tokens themselves, which say more than their numbers."""
        trace = working.trace
        if self.problem.encoder.vocabulary:
            text = " ".join(trace.texts(example))
        else:
            text = " ".join(map(self.book.token_name, trace.tokens(example)))
        return Cell(shorten(text, _MOST_LETTERS, placeholder=" …"))

    def _listed(self, working: Working, quantities: list[Quantity]) -> Cell:
        cells = [self._number(working, q) for q in quantities[:MOST_LISTED]]
        if len(quantities) == 1:
            return cells[0]
        texts = [cell.text for cell in cells] + (["…"] if len(quantities) > MOST_LISTED else [])
        return Cell(f"({show_list(texts)})", tuple(c.values[0] for c in cells), quantities[0])

    def _common_columns(self) -> list[Column]:
        return [
            Column("sum", tr("Sum")),
            Column("output", tr("Output"), self.book.output if self.has_row_per_example else ""),
            Column(
                "target",
                tr("Scaled target") if self.scales_targets else tr("Target"),
                self.book.target,
            ),
        ]

    def _input_column(self) -> Column:
        return Column("inputs", tr("Scaled input") if self.scales_inputs else tr("Input"))

    def _loss_column(self) -> Column:
        return Column(
            "loss", tr("Cost") if self.book.has_handout_symbols else tr("Loss"), self.book.loss
        )

    def _neuron_columns(self) -> list[Column]:
        rule = self.problem.project.training.rule
        columns = [
            Column("step", tr("Step")),
            self._input_column(),
            *self._common_columns(),
        ]
        columns += [Column("miss", tr("Error"))] if rule != "backprop" else []
        columns += [self._loss_column()] if rule != "perceptron" else []
        columns += [Column("delta", tr("Delta"), "δ")] if rule == "backprop" else []
        sources = range(self.problem.shape.count)
        columns += [source_column(self.book, "change", source) for source in sources]
        columns += [source_column(self.book, "new", source) for source in sources]
        return columns + ([Column("check", tr("Check"))] if rule == "perceptron" else [])

    def _network_columns(self) -> list[Column]:
        columns = [
            Column("step", tr("Step")),
            self._input_column(),
            Column("unit", tr("Unit")),
        ]
        inner = [
            (column, each.is_backward)
            for column, each in zip(self.inner_columns, self.problem.shape.inner, strict=True)
            if (each.key or 0) < _MOST_KEYS
        ]
        columns += [column for column, is_backward in inner if not is_backward]
        columns += [*self._common_columns(), self._loss_column()]
        if self.problem.has_step_rule:
            columns.append(Column("miss", tr("Error")))
        else:
            columns += [Column("error", tr("Error in")), Column("slope", tr("Slope"))]
            columns.append(Column("delta", tr("Delta"), "δ"))
        columns += [column for column, is_backward in inner if is_backward]
        widest = self.problem.shape.widest
        columns += [source_column(self.book, "new", k) for k in range(min(widest, _MOST_WEIGHTS))]
        columns += [Column("more", "", "…")] if widest > _MOST_WEIGHTS else []
        return [*columns, source_column(self.book, "new", widest)]

    def _pencil_decimals(self) -> dict[str, int]:
        problem, digits = self.problem, self.book.notation.digits

        def needed(values: Array) -> int:
            sample = floats(values[:200]).ravel()[:5000].astype(float)
            exact = (d for d in range(digits) if np.array_equal(np.round(sample, d), sample))
            return next(exact, digits)

        inputs, targets = needed(problem.inputs), needed(problem.wanted)
        decimals = {"input": inputs, "target": targets}
        if problem.has_step_rule:
            decimals["output"] = 0
        if problem.project.training.rule == "perceptron":
            step = needed(np.array([problem.project.training.rate])) + inputs + targets
            weights = max(needed(problem.start), step)
            decimals |= dict.fromkeys(("weight", "change", "new"), weights)
            decimals |= {"miss": targets, "sum": weights + inputs, "loss": 1}
        return decimals

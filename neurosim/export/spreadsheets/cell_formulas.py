"""Where each number of the step table stands in a workbook, and the formula that its cell holds."""

from typing import Any, Literal

from xlsxwriter.utility import xl_col_to_name

from neurosim.export.one_line_formulas import one_line
from neurosim.export.step_listing import StepListing
from neurosim.language import tr
from neurosim.teaching.explain.general import general_formula, has_fixed_formula
from neurosim.teaching.notation.formulas import PENCIL_DECIMALS, Term, apply
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.step_table import StepColumn, source_column

# Rows count from 0 here, as XlsxWriter's do. This is the first of the starting weights.
START_ROW = 4
# Past this a sum is near to overflowing EXP, which is an error in a spreadsheet.
_HUGE_SUM = 100
_UNIT_KINDS = ("sum", "output", "passed", "target", "miss", "loss", "error", "slope", "delta")
# A batch takes these kinds of number from the one before, where they have another name.
_INHERITED: dict[Kind, Kind] = {"weight": "new", "old_mean": "mean", "old_square": "square"}

_SPELLINGS = {
    "add": "+",
    "less": "-",
    "times": "*",
    "minus": "-{}",
    "over": "{}/{}",
    "power": "{}^{}",
    "exp": "EXP({})",
    "ln": "LN({})",
    "root": "SQRT({})",
    "tanh": "TANH({})",
    "sigmoid": "((1+TANH(({})/2))/2)",
    "abs": "ABS({})",
    "sign": "SIGN(ROUND({},12))",
    "max": "MAX({},{})",
    "at_least": "{}>={}",
    "above": "{}>{}",
    "at_most": "{}<={}",
    "below": "{}<{}",
    "differs": "{}<>{}",
    "if": "IF({},{},{})",
    "pencil": f"ROUND({{}},{PENCIL_DECIMALS})",
}
# This spelling keeps EXP from overflowing on a huge sum.
_GUARDED = _SPELLINGS | {"exp": "EXP(MIN({},700))"}


def workbook_columns(listing: StepListing) -> list[StepColumn]:
    """Return the table's columns with one number in each, and those that the formulas need."""
    compiled = listing.compiled
    formatter = listing.formatter
    run = listing.run
    trainings = [compiled.project.training, *(change.training for change in run.changes)]
    optimizer = compiled.project.training.optimizer
    is_summed = compiled.batch > 1 or compiled.architecture.has_maps_or_sequence
    needs_gradients = is_summed or not all(training.is_plain_descent for training in trainings)
    by_kind = {column.kind: column for column in listing.table.columns}
    optional = [
        (StepColumn("passed", tr("Kept")), any(compiled.training_setup.dropout[1:])),
        (StepColumn("error", tr("Error in")), not compiled.is_perceptron_or_adaline),
        (StepColumn("slope", tr("Slope")), not compiled.is_perceptron_or_adaline),
        (StepColumn("delta", tr("Delta"), "δ"), needs_gradients),
        (StepColumn("check", tr("Check")), run.training.rule == "perceptron"),
    ]
    by_kind |= {column.kind: column for column, needed in optional if needed}
    groups: dict[Kind, bool] = {
        "gradient": needs_gradients,
        "mean": optimizer in ("momentum", "adam"),
        "square": optimizer in ("rmsprop", "adam"),
        "change": True,
    }
    return [
        by_kind["step"],
        *(StepColumn("input", "", name, k) for k, name in enumerate(compiled.encoder.names)),
        *(column for column in listing.table.columns if column.kind == "unit"),
        *listing.table.inner_columns,
        *(by_kind[kind] for kind in _UNIT_KINDS if kind in by_kind),
        *(
            source_column(formatter, kind, source)
            for kind, needed in groups.items()
            if needed
            for source in range(listing.widest + 1)
        ),
        *listing.weight_columns,
        *([by_kind["check"]] if "check" in by_kind else []),
    ]


class WorkbookLayout:
    """The row and the column at which each number of the step table stands in a workbook."""

    def __init__(self, listing: StepListing) -> None:
        self.listing = listing
        self.table = listing.table
        self.columns = workbook_columns(listing)
        self.places = {(column.kind, column.source): k for k, column in enumerate(self.columns)}
        self.letters = {key: xl_col_to_name(place) for key, place in self.places.items()}
        self.units = self.table.units
        self.is_perceptron = listing.run.training.rule == "perceptron"

    def row(self, example: int) -> int:
        """Return the row of an example's first unit, counted from 0."""
        return START_ROW + len(self.units) + self.table.index(example)

    def span(self, kind: Literal["miss", "check"], examples: range) -> str:
        """Return the cells of one column for these examples, such as F7:F10."""
        top = self.row(examples.start) + 1
        bottom = self.row(examples.stop - 1) + len(self.units)
        letter = self.letters[kind, 0]
        return f"{letter}{top}:{letter}{bottom}"


class BatchFormulas:
    """The formulas of one batch after another.

    Most differ from batch to batch only in their rows. So each is written once, as a pattern with
    {rows[k]} for the batch's own rows and {before[k]} for those that it takes its weights from.
    """

    trace_view: TraceView

    def __init__(self, layout: WorkbookLayout, rates: dict[float, str]) -> None:
        """`rates` has the name of each rate's cell."""
        self._layout = layout
        self._rates = rates
        self._formatter = layout.listing.formatter
        self._first = 0
        self._rows = range(0)
        self._before = range(0)
        self._patterns: dict[tuple[Quantity, int], str] = {}
        self._follows_change = True

    def start_batch(self, first: int) -> None:
        """Go on to the batch that begins with this example."""
        layout = self._layout
        run = self._layout.listing.run
        self._first = first
        self.trace_view = layout.table.trace_view(first)
        units = len(layout.units)
        top = layout.row(first) + 1
        earlier = (layout.row(first - 1) if first else START_ROW) + 1
        self._rows = range(top, top + units * self.trace_view.trace.size)
        self._before = range(earlier, earlier + units)
        # The start or a change puts numbers into one batch's formulas, and so ends their patterns.
        follows_change = run.settings_at(first).updates_done == run.compiled.updates_at(first)
        if follows_change or self._follows_change:
            self._patterns.clear()
        self._follows_change = follows_change

    def formula(self, q: Quantity) -> str:
        """Return a number's formula in the current batch, or "" if the number is given."""
        trace_view = self.trace_view
        key = (q, self.trace_view.trace.size)
        if q.kind == "output" and abs(trace_view.value(q.with_kind("sum"))) > _HUGE_SUM:
            return self._filled(self._pattern(q, _GUARDED))
        if (pattern := self._patterns.get(key)) is None:
            pattern = self._pattern(q, _SPELLINGS)
            if has_fixed_formula(trace_view, q):
                self._patterns[key] = pattern
        return self._filled(pattern)

    def address(self, q: Quantity) -> str:
        """Return the cell that holds a number, or the number itself if no cell does."""
        return self._filled(self._operand(q))

    def _filled(self, pattern: str) -> str:
        return pattern.format(rows=self._rows, before=self._before)

    def _pattern(self, q: Quantity, spellings: dict[str, str]) -> str:
        term = general_formula(self.trace_view, q)
        if term and q.kind == "sum" and self._layout.is_perceptron:
            term = apply("pencil", term)
        return one_line(term, spellings, self._leaf) if term else ""

    def _leaf(self, term: Term) -> str:
        if term.quantity:
            return self._operand(term.quantity)
        is_rate = term.name == self._formatter.rate
        if is_rate and (training := self.trace_view.trace.training).has_schedule:
            return f"({self._rates[training.rate]}*{literal(term.value / (training.rate or 1))})"
        return self._rates.get(term.value, "rate") if is_rate else literal(term.value)

    def _operand(self, q: Quantity) -> str:
        """Return the pattern by which a formula refers to a number."""
        layout = self._layout
        units = len(self._layout.units)
        if q.kind == "input":
            return f"{layout.letters['input', q.unit]}{{rows[{q.example * units}]}}"
        place = layout.table.place_of(q.layer, q.unit, q.kind in WEIGHT_KINDS)
        if q.kind not in WEIGHT_KINDS:
            return f"{layout.letters[q.kind, q.source]}{{rows[{q.example * units + place}]}}"
        source = layout.listing.widest if self._formatter.is_bias(q.layer, q.source) else q.source
        if q.kind not in _INHERITED:
            last = self.trace_view.trace.size - 1
            return f"{layout.letters[q.kind, source]}{{rows[{last * units + place}]}}"
        if self._is_given(q):
            return literal(self.trace_view.value(q))
        return f"{layout.letters[_INHERITED[q.kind], source]}{{before[{place}]}}"

    def _is_given(self, q: Quantity) -> bool:
        """Tell whether it is an optimizer's first 0, or a weight just typed, cut or rejoined."""
        if not self._first:
            return q.kind != "weight"
        if q.kind != "weight" or not self._follows_change:
            return False
        earlier = self._layout.table.trace_view(self._first - 1)
        return bool(self.trace_view.value(q) != earlier.value(q.with_kind("new")))


def literal(value: Any) -> str:
    """Return a number as a formula writes it, at full precision and never as -0."""
    return repr(float(value) + 0.0).removesuffix(".0").upper()

"""The step table as a workbook whose cells are live formulas, with the engine's numbers cached."""

import math
from functools import partial
from typing import Any

from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from neurosim.export import sheets
from neurosim.export.listing import Listing, Progress, counted, source_column
from neurosim.export.rules import one_line, rule
from neurosim.lab.bench import Bench
from neurosim.language import InputError, show_count, tr
from neurosim.project.files import Path
from neurosim.teaching.explain import Scene
from neurosim.teaching.formulas import Term, apply
from neurosim.teaching.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.teaching.steps import Column

MOST_CELLS = 1_000_000
# So that no formula passes a spreadsheet's 8,192 characters.
MOST_TERMS = 150
# A perceptron gets blank epochs after its last, which fill in if a new rate needs them.
SPARE_EPOCHS, _SPARE_CELLS = 50, 20_000
# Past this a sum is near to overflowing EXP, which is an error in a spreadsheet.
_HUGE_SUM = 100
_SETTINGS_ROW, _HEADER_ROW, _START_ROW = 2, 3, 4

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
    "abs": "ABS({})",
    "sign": "SIGN(ROUND({},12))",
    "max": "MAX({},{})",
    "at_least": "{}>={}",
    "above": "{}>{}",
    "below": "{}<{}",
    "differs": "{}<>{}",
    "if": "IF({},{},{})",
    "pencil": "ROUND({},11)",
}
_GUARDED = _SPELLINGS | {"exp": "EXP(MIN({},700))"}


def write_workbook(bench: Bench, path: Path, progress: Progress = None) -> None:
    problem = bench.run.problem
    if max(*problem.shape.sizes, problem.batch) > MOST_TERMS:
        raise InputError(
            tr(
                "A workbook's formulas take at most {n} inputs, units in a layer or examples in a "
                "batch. Save it as CSV.",
                n=MOST_TERMS,
            )
        )
    listing = Listing(bench, lambda listing: MOST_CELLS // len(_columns(listing)), progress)
    with sheets.workbook(path) as book:
        _Sheet(listing, book).write()


def _columns(listing: Listing) -> list[Column]:
    """The table's own columns with a number in each, and those that the formulas lean on."""
    problem, book, run = listing.problem, listing.book, listing.run
    trainings = [problem.project.training, *(change.training for change in run.changes)]
    optimizer = problem.project.training.optimizer
    indirect = problem.batch > 1 or optimizer != "sgd" or any(t.l1 or t.l2 for t in trainings)
    own = {column.kind: column for column in listing.table.columns}
    more = [
        (Column("passed", tr("Kept")), any(problem.member.dropout[1:])),
        (Column("error", tr("Error in")), not problem.has_step_rule),
        (Column("slope", tr("Slope")), not problem.has_step_rule),
        (Column("delta", tr("Delta"), "δ"), indirect),
        (Column("check", tr("Check")), run.training.rule == "perceptron"),
    ]
    own |= {column.kind: column for column, needed in more if needed}
    groups: dict[Kind, bool] = {
        "gradient": indirect,
        "mean": optimizer in ("momentum", "adam"),
        "square": optimizer in ("rmsprop", "adam"),
        "change": True,
    }
    middle = (
        "unit",
        "sum",
        "output",
        "passed",
        "target",
        "miss",
        "loss",
        "error",
        "slope",
        "delta",
    )
    return [
        own["step"],
        *(Column("input", "", name, k) for k, name in enumerate(problem.encoder.names)),
        *(own[kind] for kind in middle if kind in own),
        *(
            source_column(book, kind, source)
            for kind, needed in groups.items()
            for source in range((listing.widest + 1) * needed)
        ),
        *listing.weight_columns,
        *([own["check"]] if "check" in own else []),
    ]


class _Sheet:
    def __init__(self, listing: Listing, workbook: Any) -> None:
        self.listing, self.workbook = listing, workbook
        self.table, self.problem, self.book = listing.table, listing.problem, listing.book
        self.sheet = workbook.add_worksheet(tr("Steps"))
        self.columns = _columns(listing)
        self.places = {(column.kind, column.source): k for k, column in enumerate(self.columns)}
        self.letters = {key: xl_col_to_name(place) for key, place in self.places.items()}
        self.units = {unit: place for place, unit in enumerate(self.table.units)}
        self.top = _START_ROW + len(self.units)
        self.rates: dict[float, str] = {}
        decimals = "0." + "0" * self.book.notation.digits
        self.is_perceptron = ("check", 0) in self.places
        self.number = workbook.add_format({} if self.is_perceptron else {"num_format": decimals})
        self.heading = workbook.add_format({"bold": True})
        self.typed = workbook.add_format({"bg_color": "#FFF2B3", "border": 1})
        self.right = workbook.add_format({"align": "right"})
        # The first epoch that no later change disturbs, and after which a perceptron may stop.
        changed = max((change.update for change in listing.run.changes), default=0)
        self.calm = -(-changed // self.problem.per_epoch) if self.is_perceptron else math.inf
        # The cell that is blank when the epoch being written is not needed.
        self.gate = ""
        self.is_spare = False

    def write(self) -> None:
        listing, count = self.listing, self.problem.count
        step = listing.step
        if listing.run.verdict == "converged" and step == listing.run.step:
            room = _SPARE_CELLS // (len(self.columns) * self.table.length(count))
            step = min(
                step + min(SPARE_EPOCHS, room) * count, listing.project.training.epochs * count
            )
        self._write_top(step)
        for example in counted(step, listing.progress, 10):
            self.is_spare = example >= listing.step
            scene = self.table.scene(example)
            if not example % count:
                self._write_heading(scene, example)
            for place in range(len(self.units)):
                self._write_row(scene, example, place)

    def _write_top(self, step: int) -> None:
        listing, sheet, style = self.listing, self.sheet, self.workbook.add_format
        sheet.set_column(0, len(self.columns), 10)
        sheet.freeze_panes(_START_ROW, 0)
        sheet.set_landscape()
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(_HEADER_ROW)
        sheets.put(sheet, 0, 0, listing.title, style({"bold": True, "font_size": 14}))
        # The first convention is the rate, which has its own cell.
        notes = listing.conventions[1:]
        sheets.put(sheet, 1, 0, " · ".join([*notes, tr("the yellow cells can be changed")]))
        scene = self.table.scene(0)
        later = (
            c.training.rate for c in listing.run.changes if self.problem.step_at(c.update) < step
        )
        for k, rate in enumerate(dict.fromkeys([scene.trace.training.rate, *later])):
            self.rates[rate] = name = f"rate_{k + 1}" if k else "rate"
            label = tr("Then") if k else tr("Rate {symbol}", symbol=self.book.rate)
            sheets.put(sheet, _SETTINGS_ROW, 2 * k, label, self.right)
            sheets.put(sheet, _SETTINGS_ROW, 2 * k + 1, rate, self.typed)
            cell = xl_rowcol_to_cell(_SETTINGS_ROW, 2 * k + 1, row_abs=True, col_abs=True)
            self.workbook.define_name(name, f"='{sheet.name}'!{cell}")
        self._write_ending(2 * len(self.rates) + 1, step)
        header = style(sheets.HEADER | {"align": "right", "text_wrap": True})
        sheet.set_row(_HEADER_ROW, 32)
        for place, column in enumerate(self.columns):
            sheets.put(sheet, _HEADER_ROW, place, column.title, header)
        sheets.put(sheet, _START_ROW, 0, tr("Starting weights"), style({"bold": True}))
        for place, unit in enumerate(self.units):
            row = _START_ROW + place
            if ("unit", 0) in self.places:
                name = self.book.unit_name(*unit)
                sheets.put(sheet, row, self.places["unit", 0], name, self.right)
            for k, cell in enumerate(listing.unit_weights(0, place, "weight")):
                for value in cell.values:
                    sheets.put(sheet, row, self.places["new", k], value, self.typed)

    def _write_ending(self, column: int, step: int) -> None:
        if not self.is_perceptron:
            sheets.put(self.sheet, _SETTINGS_ROW, column, self.listing.ending)
            return
        done = tr("The last epoch has no errors.")
        undone = tr("There are still errors in the last epoch of this sheet.")
        letter, bottom = self.letters["check", 0], self.top + self.table.length(step) + 1
        checks = f"{letter}{self.top + 1}:{letter}{bottom}"
        formula = f'=IF(COUNTIF({checks},"OK"),{_quoted(done)},{_quoted(undone)})'
        converged = self.listing.step and self.table.is_final_check(self.listing.step - 1)
        self.sheet.write_formula(
            _SETTINGS_ROW, column, formula, None, done if converged else undone
        )

    def _write_heading(self, scene: Scene, example: int) -> None:
        epoch, row = example // self.problem.count, self._row(example) - 1
        title = tr("Epoch {n}", n=show_count(epoch + 1))
        if epoch > self.calm:
            formula = f'=IF({self._is_clean(epoch - 1)},"",{_quoted(title)})'
            self.sheet.write_formula(row, 0, formula, self.heading, "" if self.is_spare else title)
            self.gate = f"$A{row + 1}"
        else:
            sheets.put(self.sheet, row, 0, title, self.heading)
        for source in range(self.problem.shape.count * self.table.is_handout):
            q = Quantity("weight", source=source)
            formula = self._address(scene, example, q)
            self._put(row, self.places["new", source], formula, scene.value(q), self.heading)

    def _write_row(self, scene: Scene, example: int, place: int) -> None:
        (layer, unit), row = self.table.units[place], self._row(example) + place
        epoch, seen = divmod(example, self.problem.count)
        within, sources = seen % self.problem.batch, self.problem.shape.sizes[layer]
        leaf = partial(self._leaf, scene, example - within)
        is_output = layer == self.problem.shape.depth - 1
        for k, column in enumerate(self.columns):
            kind, source = column.kind, column.source
            if kind in ("step", "inputs", "weights"):
                self._put(row, k, "", None if place else seen + 1)
            elif kind == "unit":
                self._put(row, k, "", self.book.unit_name(layer, unit), self.right)
            elif kind == "check":
                formula = f'IF({self._is_clean(epoch)},"OK","")' if epoch >= self.calm else ""
                self._put(row, k, formula, "OK" * self.table.is_final_check(example), self.right)
            elif kind == "input":
                q = Quantity(kind, unit=source, example=within)
                self._put(row, k, "", None if place else scene.value(q))
            else:
                q = Quantity(kind, layer, unit, min(source, sources), within)
                absent = (
                    sources <= source < self.listing.widest
                    or (kind == "loss" and place < len(self.units) - 1)
                    or (kind in ("target", "miss") and not is_output)
                    or (kind in WEIGHT_KINDS and within < scene.trace.size - 1)
                    or not scene.has(q)
                )
                if not absent:
                    formula = "" if kind == "target" else self._formula(scene, q, leaf)
                    self._put(row, k, formula, scene.value(q), self.number if formula else None)

    def _formula(self, scene: Scene, q: Quantity, leaf: Any) -> str:
        term = rule(scene, q)
        if term and q.kind == "sum" and self.is_perceptron:
            term = apply("pencil", term)
        huge = q.kind == "output" and abs(scene.value(q.like("sum"))) > _HUGE_SUM
        return one_line(term, _GUARDED if huge else _SPELLINGS, leaf) if term else ""

    def _put(self, row: int, column: int, formula: str, value: Any, style: Any = None) -> None:
        if value is None:
            return
        is_text = isinstance(value, str)
        if self.gate:
            formula = formula or (_quoted(value) if is_text else _literal(value))
            formula = f'IF({self.gate}="","",{formula})'
        if not formula:
            sheets.put(self.sheet, row, column, value, style)
            return
        cached = value if is_text else float(value) + 0.0 if math.isfinite(value) else "#NUM!"
        self.sheet.write_formula(row, column, formula, style, "" if self.is_spare else cached)

    def _leaf(self, scene: Scene, first: int, term: Term) -> str:
        if term.quantity:
            return self._address(scene, first, term.quantity)
        return (
            self.rates.get(term.value, "rate")
            if term.name == self.book.rate
            else _literal(term.value)
        )

    def _address(self, scene: Scene, first: int, q: Quantity) -> str:
        """The cell that holds a number of the batch that begins with example `first`."""
        if q.kind == "input":
            return f"{self.letters['input', q.unit]}{self._row(first + q.example) + 1}"
        place = self.units[q.layer, q.unit]
        if q.kind not in WEIGHT_KINDS:
            return f"{self.letters[q.kind, 0]}{self._row(first + q.example) + place + 1}"
        source = self.listing.widest if self.book.is_bias(q.layer, q.source) else q.source
        earlier: dict[Kind, Kind] = {"weight": "new", "old_mean": "mean", "old_square": "square"}
        if q.kind not in earlier:
            row = self._row(first + scene.trace.size - 1)
        elif not first:
            if q.kind != "weight":
                return "0"
            row = _START_ROW
        elif q.kind == "weight" and self._was_set(scene, first, q):
            return _literal(scene.value(q))
        else:
            row = self._row(first - 1)
        return f"{self.letters[earlier.get(q.kind, q.kind), source]}{row + place + 1}"

    def _was_set(self, scene: Scene, first: int, q: Quantity) -> bool:
        """Whether this weight was typed, cut or joined again just before the batch."""
        if not self.listing.run.changes:
            return False
        return bool(scene.value(q) != self.table.scene(first - 1).value(q.like("new")))

    def _row(self, example: int) -> int:
        return self.top + self.table.index(example)

    def _is_clean(self, epoch: int) -> str:
        letter, first = self.letters["miss", 0], self._row(epoch * self.problem.count)
        return (
            f"SUMSQ({letter}{first + 1}:{letter}{first + self.problem.count * len(self.units)})=0"
        )


def _literal(value: Any) -> str:
    return repr(float(value) + 0.0).removesuffix(".0").upper()


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'

"""The step table as a workbook whose cells are live formulas, with the engine's numbers cached."""

import math
from collections.abc import Iterator
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from neurosim.export.progress import Progress, range_with_progress
from neurosim.export.spreadsheets import plain_tables
from neurosim.export.spreadsheets.cell_formulas import (
    START_ROW,
    BatchFormulas,
    WorkbookLayout,
    literal,
    workbook_columns,
)
from neurosim.export.step_listing import StepListing
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError, show_count, tr
from neurosim.project.files.safe_writing import Path
from neurosim.teaching.layer_rows import rows_of
from neurosim.teaching.notation.conventions import joined
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity

MOST_CELLS = 1_000_000
# This keeps every formula within a spreadsheet's 8,192 characters.
MOST_TERMS = 150
# A perceptron gets blank epochs after its last, which fill in if a new rate needs them.
SPARE_EPOCHS = 50
_SPARE_CELLS = 20_000
_SETTINGS_ROW = START_ROW - 2
_HEADER_ROW = START_ROW - 1


def write_workbook(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    """Train a project to its end, and write its step table as an .xlsx file."""
    compiled = open_project.run.compiled
    uses = compiled.batch * max(spec.positions for spec in compiled.architecture.specs)
    if max(*compiled.architecture.sizes, compiled.architecture.widest, uses) > MOST_TERMS:
        raise InputError(
            tr(
                "A workbook's formulas take at most {n} inputs, units in a layer or examples in a "
                "batch. Save it as CSV.",
                n=MOST_TERMS,
            )
        )
    listing = StepListing(
        open_project, lambda listing: MOST_CELLS // len(workbook_columns(listing)), progress
    )
    with plain_tables.workbook(path) as book:
        _StepWorksheetWriter(listing, book).write()


class _StepWorksheetWriter:
    """Writes the workbook's one sheet from the top down, as XlsxWriter needs."""

    def __init__(self, listing: StepListing, workbook: Any) -> None:
        self.listing = listing
        self.workbook = workbook
        self.layout = WorkbookLayout(listing)
        self.table = listing.table
        self.compiled = listing.compiled
        self.formatter = listing.formatter
        self.sheet = workbook.add_worksheet(tr("Steps"))
        self.example_count = self._with_spare_epochs()
        self.rates = self._rate_names()
        self.formulas = BatchFormulas(self.layout, self.rates)
        is_perceptron = self.layout.is_perceptron
        decimals = "0." + "0" * self.formatter.notation.digits
        self.number_style = workbook.add_format({} if is_perceptron else {"num_format": decimals})
        self.heading_style = workbook.add_format({"bold": True})
        self.typed_style = workbook.add_format({"bg_color": "#FFF2B3", "border": 1})
        self.right_style = workbook.add_format({"align": "right"})
        # A perceptron may stop after the first epoch that no later change disturbs.
        changed = max((change.updates_done for change in listing.run.changes), default=0)
        self.first_stop_epoch = (
            math.ceil(changed / self.compiled.updates_per_epoch) if is_perceptron else math.inf
        )
        # This cell is blank, and so blanks its rows, when the epoch being written is not needed.
        self.epoch_title_cell = ""
        self.is_spare = False
        self.names = [self.table.row_name(*unit) for unit in self.table.units]
        self._numbers: dict[tuple[int, int, int], list[tuple[int, Quantity]]] = {}

    def write(self) -> None:
        self._set_up_page()
        self._write_settings()
        self._write_start()
        for example in range_with_progress(self.example_count, self.listing.progress, 10):
            self.is_spare = example >= self.listing.step
            seen = example % self.compiled.training_count
            if not seen % self.compiled.batch:
                self.formulas.start_batch(example)
            if not seen:
                self._write_heading(example)
            for place in range(len(self.table.units)):
                self._write_row(example, place)

    def _with_spare_epochs(self) -> int:
        """Return how many examples the sheet has rows for."""
        listing = self.listing
        count = self.compiled.training_count
        if listing.run.verdict != "converged" or listing.step != listing.run.step:
            return listing.step
        room = _SPARE_CELLS // (len(self.layout.columns) * self.table.length(count))
        spare = min(SPARE_EPOCHS, room) * count
        return min(listing.step + spare, listing.project.training.epochs * count)

    def _rate_names(self) -> dict[float, str]:
        """Return the name of the cell for each learning rate that the run uses."""
        run = self.listing.run
        later = (
            c for c in run.changes if self.compiled.step_at(c.updates_done) < self.example_count
        )
        rates = dict.fromkeys(change.training.rate for change in (run.settings_at(0), *later))
        return {rate: f"rate_{k}" if k > 1 else "rate" for k, rate in enumerate(rates, 1)}

    def _set_up_page(self) -> None:
        sheet = self.sheet
        sheet.set_column(0, len(self.layout.columns), 10)
        sheet.freeze_panes(START_ROW, 0)
        sheet.set_landscape()
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(_HEADER_ROW)

    def _write_settings(self) -> None:
        sheet = self.sheet
        title = self.workbook.add_format({"bold": True, "font_size": 14})
        plain_tables.write_cell(sheet, 0, 0, self.listing.title, title)
        # The first convention is the rate, which has its own cell.
        notes = self.listing.conventions[1:]
        plain_tables.write_cell(
            sheet, 1, 0, joined([*notes, tr("the yellow cells can be changed")])
        )
        for k, (rate, name) in enumerate(self.rates.items()):
            label = tr("Then") if k else tr("Rate {symbol}", symbol=self.formatter.rate)
            plain_tables.write_cell(sheet, _SETTINGS_ROW, 2 * k, label, self.right_style)
            plain_tables.write_cell(sheet, _SETTINGS_ROW, 2 * k + 1, rate, self.typed_style)
            cell = xl_rowcol_to_cell(_SETTINGS_ROW, 2 * k + 1, row_abs=True, col_abs=True)
            self.workbook.define_name(name, f"='{sheet.name}'!{cell}")
        self._write_ending(2 * len(self.rates) + 1)

    def _write_ending(self, column: int) -> None:
        if not (self.layout.is_perceptron and self.example_count):
            plain_tables.write_cell(self.sheet, _SETTINGS_ROW, column, self.listing.ending)
            return
        done = tr("The last epoch has no errors.")
        undone = tr("There are still errors in the last epoch of this sheet.")
        checks = self.layout.span("check", range(self.example_count))
        formula = f'=IF(COUNTIF({checks},"OK"),{_quoted(done)},{_quoted(undone)})'
        cached = done if self.table.is_final_check(self.listing.step - 1) else undone
        self.sheet.write_formula(_SETTINGS_ROW, column, formula, None, cached)

    def _write_start(self) -> None:
        """Write the columns' titles, and the starting weights under them."""
        sheet = self.sheet
        places = self.layout.places
        header = self.workbook.add_format(
            plain_tables.HEADER_STYLE | {"align": "right", "text_wrap": True}
        )
        sheet.set_row(_HEADER_ROW, 32)
        for place, column in enumerate(self.layout.columns):
            plain_tables.write_cell(sheet, _HEADER_ROW, place, column.title, header)
        plain_tables.write_cell(sheet, START_ROW, 0, tr("Starting weights"), self.heading_style)
        for place, name in enumerate(self.names):
            row = START_ROW + place
            if ("unit", 0) in places:
                plain_tables.write_cell(sheet, row, places["unit", 0], name, self.right_style)
            for k, cell in enumerate(self.listing.unit_weights(0, place, "weight")):
                for value in cell.values:
                    plain_tables.write_cell(sheet, row, places["new", k], value, self.typed_style)

    def _write_heading(self, example: int) -> None:
        epoch = example // self.compiled.training_count
        row = self.layout.row(example) - 1
        title = tr("Epoch {n}", n=show_count(epoch + 1))
        if epoch > self.first_stop_epoch:
            formula = f'=IF({self._no_errors_formula(epoch - 1)},"",{_quoted(title)})'
            self.sheet.write_formula(
                row, 0, formula, self.heading_style, "" if self.is_spare else title
            )
            self.epoch_title_cell = f"$A{row + 1}"
        else:
            plain_tables.write_cell(self.sheet, row, 0, title, self.heading_style)
        if self.table.has_row_per_example:
            for source in range(self.compiled.architecture.parameter_count):
                q = Quantity("weight", source=source)
                column = self.layout.places["new", source]
                value = self.formulas.trace_view.value(q)
                self._write_value(row, column, self.formulas.address(q), value, self.heading_style)

    def _write_row(self, example: int, place: int) -> None:
        row = self.layout.row(example) + place
        places = self.layout.places
        epoch, seen = divmod(example, self.compiled.training_count)
        place_in_batch = seen % self.compiled.batch
        trace_view = self.formulas.trace_view
        self._write_value(row, places["step", 0], "", None if place else seen + 1)
        if ("unit", 0) in places:
            self._write_value(row, places["unit", 0], "", self.names[place], self.right_style)
        # Which cells a sequence has depends on its length.
        key = place, place_in_batch, trace_view.trace.size
        if self.compiled.architecture.sequence_length or key not in self._numbers:
            self._numbers[key] = [
                (column, q) for column, q in self._possible_numbers(*key) if trace_view.has(q)
            ]
        for column, q in self._numbers[key]:
            formula = "" if q.kind in ("input", "target") else self.formulas.formula(q)
            self._write_value(
                row, column, formula, trace_view.value(q), self.number_style if formula else None
            )
        if ("check", 0) in places:
            formula = (
                f'IF({self._no_errors_formula(epoch)},"OK","")'
                if epoch >= self.first_stop_epoch
                else ""
            )
            text = "OK" if self.table.is_final_check(example) else ""
            self._write_value(row, places["check", 0], formula, text, self.right_style)

    def _possible_numbers(
        self, place: int, place_in_batch: int, size: int
    ) -> Iterator[tuple[int, Quantity]]:
        """Yield the numbers that a row may have, with their columns, for one place in a batch."""
        layer, unit = self.table.units[place]
        spec = self.compiled.architecture.specs[layer]
        is_output = layer == self.compiled.architecture.depth - 1
        column = rows_of(spec).weight_column_in(unit) if place_in_batch == size - 1 else None
        for k, (kind, _, _, source) in enumerate(self.layout.columns):
            if kind in ("step", "inputs", "more", "unit", "check"):
                continue
            if kind == "input":
                if not place:
                    yield k, Quantity(kind, unit=source, example=place_in_batch)
            elif kind == "loss":
                if place == self.table.loss_place:
                    yield k, Quantity(kind, example=place_in_batch)
            elif kind in WEIGHT_KINDS:
                # The bias goes in the last column, however few weights come before it.
                is_bias = spec.has_bias and source == self.listing.widest
                if column is not None and (source < spec.bias_row or is_bias):
                    yield (
                        k,
                        Quantity(kind, layer, column, min(source, spec.bias_row), place_in_batch),
                    )
            elif is_output or kind not in ("target", "miss"):
                yield k, Quantity(kind, layer, unit, source, place_in_batch)

    def _write_value(
        self, row: int, column: int, formula: str, value: Any, style: Any = None
    ) -> None:
        """Write a formula with its cached value, or only the value if there is no formula."""
        if value is None:
            return
        is_text = isinstance(value, str)
        if self.epoch_title_cell:
            formula = formula or (_quoted(value) if is_text else literal(value))
            formula = f'IF({self.epoch_title_cell}="","",{formula})'
        if not formula:
            plain_tables.write_cell(self.sheet, row, column, value, style)
            return
        if is_text:
            cached = value
        elif math.isfinite(value):
            # Adding 0 turns −0 into 0.
            cached = float(value) + 0.0
        else:
            cached = "#NUM!"
        self.sheet.write_formula(row, column, formula, style, "" if self.is_spare else cached)

    def _no_errors_formula(self, epoch: int) -> str:
        """Return the condition that an epoch has no errors."""
        count = self.compiled.training_count
        return f"SUMSQ({self.layout.span('miss', range(epoch * count, (epoch + 1) * count))})=0"


def _quoted(text: str) -> str:
    """Return a text as a formula writes it."""
    return '"' + text.replace('"', '""') + '"'

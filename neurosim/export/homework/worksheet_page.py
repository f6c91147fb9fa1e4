"""One student's worksheet and its key, which are the same sheet, blank or filled in."""

from collections.abc import Iterator

from neurosim.export.documents.printed_steps import (
    column_parts,
    natural_widths,
    printed_columns,
    rows_by_part,
)
from neurosim.export.homework.needed_formulas import needed_formulas
from neurosim.export.homework.worksheet_figure import has_decision_line, worksheet_figure
from neurosim.export.paper import blocks
from neurosim.export.paper.blocks import HeaderField, SvgBlock, text_html
from neurosim.export.paper.long_table import LongTable
from neurosim.export.paper.page import TEXT_WIDTH
from neurosim.export.paper.sheet import Sheet
from neurosim.export.step_listing import StepListing
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.language import tr, tr_noop, trn
from neurosim.teaching.step_table import StepCell, StepColumn, StepRow

# These are in points.
_TEXT_FONT_SIZE = 9.5
_TABLE_FONT_SIZE = 8.5
_ROW_HEIGHT = 20
_ROW_HEIGHT_RANGE = (15, 26)

# The columns that the student does not have to work out.
_GIVEN_KINDS = ("step", "inputs", "unit", "target")
_TASKS = {
    "perceptron": tr_noop(
        "Train this perceptron by hand, taking the examples in the table's order. "
        "Write OK in each row of an epoch that has no errors."
    ),
    "adaline": tr_noop("Train this ADALINE by hand, taking the examples in the table's order."),
    "backprop": tr_noop(
        "Train this network by hand with backpropagation. For each example, work out the sums "
        "and outputs, then each δ from the output back, and only then the new weights."
    ),
}


class Worksheet:
    """An exercise to train one run by hand: the task, its pictures, its formulas and a table."""

    def __init__(self, run: Run, number: int, seed: int, student: str = "") -> None:
        project = run.compiled.project
        self._listing = StepListing(OpenProject(project, run), lambda _: 10**6, None)
        self._number = number
        self._seed = seed
        self._student = student
        self._title = project.title or tr("Worksheet")
        self._columns = list(self._listing.own_columns)
        # A single neuron's table has its starting weights in its first heading instead.
        self._starting_rows: list[StepRow] = []
        if not self._listing.table.has_row_per_example:
            self._columns += self._listing.weight_columns
            self._starting_rows = list(self._starting_weight_rows())
        self._worked_rows = list(self._work_out_rows())
        self._blank_rows = list(self._blank_out_rows())
        self._widths = self._column_widths()
        self.formulas = needed_formulas(self._listing.table.trace_view(0))

    def sheet(self, is_key: bool) -> Sheet:
        """Return the worksheet to fill in, or its key."""
        if is_key:
            label = tr("Key to sheet {n}", n=self._number)
        else:
            label = tr("Sheet {n}", n=self._number)
        seed = f"{tr('Seed')} {self._seed}"
        fields = [
            HeaderField(tr("Name"), text_html(self._student), 46),
            HeaderField(tr("Class"), "", 13),
            HeaderField(tr("Date"), "", 16),
            HeaderField(seed, text_html(label), 25),
        ]
        introduction = [
            blocks.title(self._title),
            blocks.header_fields(fields),
            blocks.paragraph(self._task()),
            SvgBlock(worksheet_figure(self._listing, is_key)),
            blocks.labelled_paragraph(tr("Rules"), self._listing.preface),
            blocks.formula_list(self.formulas),
        ]
        tables = self._tables(self._worked_rows if is_key else self._blank_rows)
        return Sheet([*introduction, *tables], f"{label} – {seed} – {self._title}", _TEXT_FONT_SIZE)

    def _task(self) -> str:
        compiled = self._listing.compiled
        rule = compiled.project.training.rule
        sentences = [tr(_TASKS[rule])]
        if compiled.batch > 1:
            sentences.append(
                tr("The weights change after each batch of {n} examples.", n=compiled.batch)
            )
        if rule != "perceptron":
            digits = self._listing.formatter.notation.digits
            sentences.append(trn("Give {n} decimal.", "Give {n} decimals.", digits))
        if has_decision_line(compiled):
            sentences.append(tr("On the grid, draw the line that the last weights give."))
        else:
            sentences.append(tr("On the grid, plot each example's loss."))
        return " ".join(sentences)

    def _tables(self, rows: list[StepRow]) -> list[LongTable]:
        parts = column_parts(self._columns, self._widths, TEXT_WIDTH)
        if len(parts) == 1:
            return [self._table(parts[0], self._starting_rows + rows, _ROW_HEIGHT_RANGE)]
        # The starting weights come first, under the titles of the part with the new weights.
        start = self._table(parts[-1], self._starting_rows)
        return [start, *(self._table(part, rows) for part in parts)]

    def _table(
        self,
        part: list[int],
        rows: list[StepRow],
        row_height_range: tuple[float, float] | None = None,
    ) -> LongTable:
        columns = printed_columns(self._columns, self._widths, part)
        (printed_rows,) = rows_by_part(rows, [part])
        scale = min(TEXT_WIDTH / sum(column.width for column in columns), 1)
        font_size = _TABLE_FONT_SIZE * scale
        return LongTable(columns, printed_rows, _ROW_HEIGHT, font_size, row_height_range)

    def _column_widths(self) -> list[float]:
        """Return widths that leave room to write, and that give no answer away."""
        rows = self._starting_rows + self._blank_rows
        needed = natural_widths(self._columns, rows, _TABLE_FONT_SIZE)
        answer_width = 30 if self._listing.compiled.project.training.rule == "perceptron" else 42
        return [
            width if column.kind in _GIVEN_KINDS else max(width, answer_width)
            for column, width in zip(self._columns, needed, strict=True)
        ]

    def _starting_weight_rows(self) -> Iterator[StepRow]:
        listing = self._listing
        yield StepRow(title=tr("Starting weights"))
        for layer, spec in enumerate(listing.compiled.architecture.specs):
            if not spec.rows:
                continue
            for column in range(spec.columns):
                name = listing.formatter.weight_column_name(layer, column)
                cells = [StepCell(name if c.kind == "unit" else "") for c in listing.own_columns]
                place = listing.table.place_of(layer, column, True)
                weights = self._with_texts(listing.unit_weights(0, place, "weight"))
                yield StepRow((*cells, *weights))

    def _work_out_rows(self) -> Iterator[StepRow]:
        """Yield the step table's rows, with a column for every weight of a unit."""
        listing = self._listing
        table = listing.table
        for index, row in enumerate(listing.rows()):
            example, place = table.locate(index)
            if place is None or table.has_row_per_example:
                yield row
                continue
            weights = self._with_texts(
                listing.new_weights(example, place, row), table.min_decimals("new")
            )
            yield StepRow((*row.cells[: len(listing.own_columns)], *weights))

    def _blank_out_rows(self) -> Iterator[StepRow]:
        """Yield the rows as a student gets them, with each example's inputs and target only."""
        epoch = 0
        for row in self._worked_rows:
            if row.cells:
                yield StepRow(tuple(map(_blanked_cell, self._columns, row.cells)))
            else:
                epoch += 1
                detail = row.detail if epoch == 1 else ""
                yield StepRow(title=tr("Epoch {n}", n=epoch), detail=detail)

    def _with_texts(self, cells: list[StepCell], least_decimals: int = 0) -> list[StepCell]:
        show = self._listing.formatter.show
        return [
            cell._replace(text=show(cell.values[0], least_decimals)) if cell.values else cell
            for cell in cells
        ]


def _blanked_cell(column: StepColumn, cell: StepCell) -> StepCell:
    """Return a cell as a student gets it. One that is to be filled in has values but no text."""
    if column.kind in _GIVEN_KINDS:
        return cell
    if column.kind == "check":
        # Every check is to be filled in, or the shading would show which epoch is the last.
        return StepCell("", (0,))
    return StepCell("", cell.values)

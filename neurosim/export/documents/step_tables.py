"""The step table as CSV and as a web page."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from neurosim.export.number_tables import starting_grids
from neurosim.export.paper import blocks
from neurosim.export.paper.long_table import CellRow, HeadingRow
from neurosim.export.paper.page import FONT_FAMILIES
from neurosim.export.paper.web_page import blocks_html, line_html, long_table_html, page_start
from neurosim.export.progress import Progress
from neurosim.export.spreadsheets import plain_tables
from neurosim.export.step_listing import StepListing
from neurosim.export.text_files import write_lines
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr
from neurosim.language.numbers import DUST
from neurosim.project.files.safe_writing import Path
from neurosim.teaching.notation.conventions import joined
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.step_table import StepColumn, StepRow, StepTable

MOST_CSV_ROWS = 1_000_000
MOST_CSV_CELLS = 30_000_000
MOST_HTML_ROWS = 200_000

_STYLE = f"""
body {{ font: 15px/1.4 {FONT_FAMILIES}; color: #111; background: #fff; margin: 2em }}
h1 {{ font-size: 1.5em; margin: 0 }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums }}
th, td {{ padding: .25em .7em; text-align: right; white-space: nowrap }}
td {{ border-bottom: 1px solid #ddd }}
.steps thead th {{ position: sticky; top: 0; background: #fff; box-shadow: inset 0 -2px #111 }}
tbody th {{ text-align: left; background: #eee }}
tbody th span {{ font-weight: normal; margin-left: 1.5em }}
h2 {{ font-size: 1.1em; margin: 1em 0 0 }}
.small {{ display: inline-block; vertical-align: top; margin: 0 2em 1.5em 0 }}
.caption {{ font-weight: bold; margin: .4em 0 }}
@page {{ size: A4; margin: 10mm }}
@media print {{ body {{ margin: 0; font-size: 8pt }} }}
"""


def write_html(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    listing = StepListing(open_project, lambda _: MOST_HTML_ROWS, progress)
    head = page_start(listing.title, _STYLE), "</head>\n<body>"
    write_lines(path, chain(head, _html(listing), ["</body>\n</html>"]))


def _html(listing: StepListing) -> Iterator[str]:
    yield f"<h1>{line_html(listing.title)}</h1>\n<p>{line_html(listing.preface)}</p>"
    yield f"<p>{line_html(listing.layers)}</p>"
    if grids := starting_grids(listing.table):
        yield f"<h2>{line_html(tr('Starting weights'))}</h2>"
        yield from blocks_html(block for grid in grids for block in blocks.tables(grid))
    yield from html_table(listing.table.columns, listing.rows())
    yield f"<p>{line_html(listing.ending)}</p>"


def html_table(columns: Sequence[StepColumn], rows: Iterable[StepRow]) -> Iterator[str]:
    """Yield the lines of HTML for these rows of a step table."""
    plain_rows = (
        CellRow([cell.text for cell in row.cells])
        if row.cells
        else HeadingRow(row.title, row.detail)
        for row in rows
    )
    return long_table_html([column.title for column in columns], plain_rows)


def write_csv(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    def most_rows(listing: StepListing) -> int:
        return min(MOST_CSV_ROWS, MOST_CSV_CELLS // len(_csv_header(listing)))

    plain_tables.write_csv(path, _csv_rows(StepListing(open_project, most_rows, progress)))


def _csv_header(listing: StepListing) -> list[str]:
    """Return the columns' titles, with one for each input and each weight."""
    columns = list(listing.own_columns)
    if not listing.table.has_row_per_example:
        columns += listing.weight_columns
    titles: list[str] = []
    for column in columns:
        titles += listing.compiled.encoder.names if column.kind == "inputs" else [column.title]
    return [tr("Epoch"), *titles, tr("Notes")]


def _csv_rows(listing: StepListing) -> Iterator[list[Any]]:
    """Yield the header and the rows. What other formats put in headings goes under Notes."""
    table = listing.table
    compiled = listing.compiled
    yield _csv_header(listing)
    notes = [listing.preface]
    last = table.length(listing.step) - 1
    for index, row in enumerate(listing.rows()):
        example, place = table.locate(index)
        if place is None:
            notes.append(row.detail)
            continue
        values: list[Any] = []
        for column, cell in zip(listing.own_columns, row.cells, strict=False):
            if column.kind == "inputs":
                values += [None] * len(compiled.encoder.names) if place else _inputs(table, example)
            else:
                values.append(cell.values[0] if cell.values else cell.text)
        if not table.has_row_per_example:
            weights = listing.new_weights(example, place, row)
            values += [cell.values[0] if cell.values else None for cell in weights]
        values = [0 if isinstance(v, float) and abs(v) < DUST else v for v in values]
        if index == last:
            notes.append(listing.ending)
        yield [example // compiled.training_count + 1, *values, joined(filter(None, notes))]
        notes = []


def _inputs(table: StepTable, example: int) -> list[Any]:
    """Return an example's inputs, with tokens by name and None past the end of a sequence."""
    trace_view = table.trace_view(example)
    place_in_batch = example % table.compiled.training_count % table.compiled.batch
    if not table.compiled.architecture.sequence_length:
        return [*trace_view.trace.layers[0].input[:-1, place_in_batch].tolist()]
    inputs = (
        Quantity("input", unit=k, example=place_in_batch)
        for k in range(table.compiled.architecture.sizes[0])
    )
    values: list[Any] = []
    for q in inputs:
        if trace_view.has(q):
            value = trace_view.value(q)
            token = table.compiled.encoder.token_of(value)
            values.append(value if token is None else token)
        else:
            values.append(None)
    return values

"""`neurosim steps`: print the step table, which has every number of the run from its start."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain, islice

from neurosim.api import opening
from neurosim.api.records import records, stepped
from neurosim.cli import flags, output
from neurosim.lab.runs.stop_reasons import verdict_text
from neurosim.teaching.notation.conventions import conventions_of, joined
from neurosim.teaching.step_table import StepTable

# The columns are as wide as these first rows need, so that a long table can be streamed.
_MEASURED_ROWS = 500


def declare(parser: ArgumentParser) -> None:
    flags.declare_file(parser)
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    open_project = opening.open_file(arguments.file, flags.open_options(arguments), from_start=True)
    live_run = open_project.run
    # This trains, and returns the number of examples that the table is to show.
    step = stepped(open_project)
    if arguments.json:
        print("[", end="")
        for number, record in enumerate(records(live_run, step)):
            print(",\n" if number else "", output.as_json(record), sep="", end="")
        print("]")
    else:
        table = StepTable(live_run, open_project.project.notation)
        print(joined(conventions_of(live_run, table.formatter, step)))
        for line in lines(table, step):
            print(line)
        if live_run.verdict != "diverged" and step == live_run.step and live_run.verdict:
            print(verdict_text(live_run))
    return output.exit_status(live_run) if step == live_run.step else 0


def lines(table: StepTable, step: int) -> Iterator[str]:
    """Yield the step table's lines of text, with the columns' titles under each heading."""
    rows = table.rows(step)
    titles = [column.title for column in table.columns]
    first = list(islice(rows, _MEASURED_ROWS))
    texts = [titles, *([cell.text for cell in row.cells] for row in first if row.cells)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for row in chain(first, rows):
        if row.cells:
            yield from output.aligned([[cell.text for cell in row.cells]], widths)
        else:
            heading = " · ".join(filter(None, (row.title, row.detail)))
            yield from ("", heading, *output.aligned([titles], widths))

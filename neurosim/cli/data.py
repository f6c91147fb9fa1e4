"""`neurosim data`: print how a data file is read, without training anything."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from neurosim.api import console, opening
from neurosim.api.reading import DataFile, read_data_file
from neurosim.cli import flags, output
from neurosim.cli.kinds import report_for
from neurosim.data.base import Data
from neurosim.data.editing.roles import columns_of
from neurosim.data.importing import ColumnSummary


def declare(parser: ArgumentParser) -> None:
    flags.declare_file(parser)
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    options = flags.open_options(arguments)
    if opening.is_project(arguments.file):
        data_file = DataFile(opening.open_file(arguments.file, options).project.data, notes=())
    else:
        data_file = read_data_file(arguments.file, options)
    data = data_file.data
    notes = data_file.notes
    columns = data_file.columns or columns_of(data)
    if arguments.json:
        console.print_notes(notes)
        print(output.as_json(_summary(data, columns)))
    else:
        print(*report_for(data).lines(columns, notes), sep="\n")
    return 0


def _summary(data: Data, columns: Sequence[ColumnSummary]) -> dict[str, object]:
    """Return what --json prints."""
    summary: dict[str, object] = {
        "kind": data.kind,
        "rows": len(data.rows),
        "columns": [_record(column) for column in columns],
    }
    return summary | report_for(data).json_keys()


def _record(column: ColumnSummary) -> dict[str, object]:
    return {key: value for key, value in column._asdict().items() if value is not None}

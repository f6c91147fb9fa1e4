"""`neurosim data`: how a data file is read."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence

from neurosim.api import console, opening
from neurosim.api.reading import DataFile, read_data_file
from neurosim.cli import flags, output
from neurosim.data import text
from neurosim.data.base import Data
from neurosim.data.editing.roles import columns_of
from neurosim.data.importing import ColumnSummary
from neurosim.data.photos.rows import described
from neurosim.data.tokens import token_name
from neurosim.language import show, show_count, tr, trn
from neurosim.teaching.vocabulary import KIND_NAMES, ROLE_NAMES


def declare(parser: ArgumentParser) -> None:
    flags.declare_file(parser)
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    options = flags.open_options(arguments)
    if opening.is_project(arguments.file):
        data_file = DataFile(opening.open_file(arguments.file, options).project.data, notes=())
    else:
        data_file = read_data_file(arguments.file, options)
    data, notes = data_file.data, data_file.notes
    columns = data_file.columns or columns_of(data)
    if arguments.json:
        console.print_notes(notes)
        print(output.as_json(_summary(data, columns)))
    elif data.photos and data.maps:
        print(described(len(data.rows), data.maps), *_class_table(data), *notes, sep="\n")
    elif data.text:
        tokens = " ".join(token_name(str(token)) for token in data.tokens or ())
        print(*(notes or [text.described(data)]), tokens, sep="\n")
    else:
        rows = trn("{n} row", "{n} rows", len(data.rows))
        print(rows, *_column_table(columns), *notes, sep="\n")
    return 0


def _summary(data: Data, columns: Sequence[ColumnSummary]) -> dict[str, object]:
    """Return what --json prints."""
    summary: dict[str, object] = {
        "kind": data.kind,
        "rows": len(data.rows),
        "columns": [_record(column) for column in columns],
    }
    if data.tokens:
        summary["tokens"] = data.tokens
    if data.series:
        summary["past"] = data.series.past
    if data.photos:
        summary["image"] = data.image
        summary["classes"] = _classes(data)
    return summary


def _class_table(data: Data) -> list[str]:
    counts = [[name, show_count(count)] for name, count in _classes(data).items()]
    return output.aligned([[tr("Class"), tr("Pictures")], *counts])


def _column_table(columns: Sequence[ColumnSummary]) -> list[str]:
    rows = [[tr("Column"), tr("Kind"), tr("Role"), tr("Missing"), tr("Mean")]]
    for name, kind, role, missing, mean in columns:
        mean_text = "" if mean is None else show(mean)
        rows.append([name, tr(KIND_NAMES[kind]), tr(ROLE_NAMES[role]), str(missing), mean_text])
    return output.aligned(rows)


def _classes(data: Data) -> dict[str, int]:
    """Count each class's photos. The classes are the last column, whatever the targets are."""
    return Counter(str(data.rows.cell(row, -1)) for row in range(len(data.rows)))


def _record(column: ColumnSummary) -> dict[str, object]:
    return {key: value for key, value in column._asdict().items() if value is not None}

"""`neurosim data`: how a data file is read."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence

from neurosim.api import console, opening
from neurosim.cli import flags, output
from neurosim.data import text
from neurosim.data.base import Data
from neurosim.data.editing.roles import columns_of
from neurosim.data.importing import ColumnSummary
from neurosim.data.photos.listing import holds_photos
from neurosim.data.photos.rows import described
from neurosim.data.tokens import token_name
from neurosim.language import show, show_count, tr, trn
from neurosim.teaching.vocabulary import KIND_NAMES, ROLE_NAMES


def declare(parser: ArgumentParser) -> None:
    flags.declare_file(parser)
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    notes: Sequence[str] = ()
    if opening.is_project(arguments.file):
        data = opening.open_bench(arguments).project.data
        columns = columns_of(data)
    elif holds_photos(arguments.file):
        data, notes = opening.read_pictures(arguments)
        columns = columns_of(data)
    elif opening.is_text(arguments):
        data, notes = opening.read_text(arguments)
        columns = columns_of(data)
    else:
        reading = opening.read_file(arguments)
        data, columns, notes = reading.data, reading.columns, reading.notes
    if arguments.json:
        console.tell(notes)
        result: dict[str, object] = {
            "kind": data.kind,
            "rows": len(data.rows),
            "columns": [_record(column) for column in columns],
        }
        more = {"image": data.image, "classes": _classes(data)} if data.photos else {}
        result |= {"tokens": data.tokens} if data.tokens else {}
        result |= {"past": data.series.past} if data.series else {}
        print(output.as_json(result | more))
        return 0
    if data.photos and data.maps:
        counts = [[name, show_count(count)] for name, count in _classes(data).items()]
        table = output.aligned([[tr("Class"), tr("Pictures")], *counts])
        print(described(len(data.rows), data.maps), *table, *notes, sep="\n")
        return 0
    if data.text:
        tokens = " ".join(token_name(str(token)) for token in data.tokens or ())
        print(*notes or [text.described(data)], tokens, sep="\n")
        return 0
    titles = [tr("Column"), tr("Kind"), tr("Role"), tr("Missing"), tr("Mean")]
    rows = [
        [
            name,
            tr(KIND_NAMES[kind]),
            tr(ROLE_NAMES[role]),
            str(missing),
            "" if mean is None else show(mean),
        ]
        for name, kind, role, missing, mean in columns
    ]
    print(
        trn("{n} row", "{n} rows", len(data.rows)),
        *output.aligned([titles, *rows]),
        *notes,
        sep="\n",
    )
    return 0


def _classes(data: Data) -> dict[str, int]:
    """How many photos each has. Whatever the targets are now, the classes are the last column."""
    return Counter(str(data.rows.cell(row, -1)) for row in range(len(data.rows)))


def _record(column: ColumnSummary) -> dict[str, object]:
    return {key: value for key, value in column._asdict().items() if value is not None}

"""`neurosim data`: how a data file is read."""

from argparse import ArgumentParser, Namespace

from neurosim.cli import opening, output
from neurosim.data.reading import Column
from neurosim.data.summary import columns_of
from neurosim.language import show, tr, trn
from neurosim.teaching.vocabulary import KIND_NAMES, ROLE_NAMES


def declare(parser: ArgumentParser) -> None:
    opening.declare_file(parser)
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    notes: tuple[str, ...] = ()
    if opening.is_project(arguments.file):
        data = opening.open_bench(arguments).project.data
        columns = columns_of(data)
    else:
        reading = opening.read_file(arguments)
        data, columns, notes = reading.data, reading.columns, reading.notes
    if arguments.json:
        output.tell(notes)
        print(output.as_json({"rows": len(data.rows), "columns": [*map(_record, columns)]}))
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


def _record(column: Column) -> dict[str, object]:
    return {key: value for key, value in column._asdict().items() if value is not None}

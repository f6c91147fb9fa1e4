"""`neurosim predict`: a saved project's answers for the rows of a data file, or for photos."""

import csv
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from neurosim.cli import opening, output
from neurosim.data.photos.album import read_album
from neurosim.data.photos.listing import holds_photos
from neurosim.data.photos.rows import aspect_of
from neurosim.data.reading import read_examples
from neurosim.lab.bench import Bench
from neurosim.lab.predictions import photo_rows, prediction_rows, remarks
from neurosim.language import tr
from neurosim.language.plain import spreadsheet_text


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help=tr("a saved project"))
    parser.add_argument(
        "file",
        metavar="DATA",
        help=tr("a data file with the same input columns, or a folder or zip of pictures"),
    )
    opening.declare_reading(parser)


def run(arguments: Namespace) -> int:
    bench = Bench.of(opening.load_project(arguments.project))
    table = (_of_photos if holds_photos(arguments.file) else _of_table)(bench, arguments)
    csv.writer(sys.stdout, lineterminator="\n").writerows(table)
    return 0


def _of_photos(bench: Bench, arguments: Namespace) -> Iterator[tuple[object, ...]]:
    with output.per_cent() as progress:
        album = read_album([arguments.file], progress, aspect_of(bench.project.data))
    album.check_not_empty()
    output.tell(album.notes)
    weights = bench.run.weights(bench.position.step)
    return photo_rows(bench.deciding, weights, album.photos, spreadsheet_text)


def _of_table(bench: Bench, arguments: Namespace) -> Iterator[tuple[object, ...]]:
    new = read_examples(arguments.file, bench.project.data, opening.choices_of(arguments))
    problem, cells = bench.deciding, new.rows.values
    output.tell((*new.notes, *remarks(problem, cells, new.unknown)))
    return prediction_rows(
        problem, bench.run.weights(bench.position.step), cells, new.unknown, new.rows.words
    )

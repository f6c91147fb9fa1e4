"""`neurosim predict`: a saved project's answers for the rows of a data file."""

import csv
import sys
from argparse import ArgumentParser, Namespace

from neurosim.cli import opening, output
from neurosim.data.reading import read_examples
from neurosim.lab.bench import Bench
from neurosim.lab.predictions import prediction_rows, remarks
from neurosim.language import tr


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help=tr("a saved project"))
    parser.add_argument("file", metavar="DATA", help=tr("a data file with the same input columns"))
    opening.declare_reading(parser)


def run(arguments: Namespace) -> int:
    bench = Bench.of(opening.load_project(arguments.project))
    new = read_examples(arguments.file, bench.project.data, opening.choices_of(arguments))
    problem, cells = bench.run.problem, new.rows.values
    output.tell((*new.notes, *remarks(problem, cells, new.unknown)))
    table = prediction_rows(problem, bench.run.weights(bench.position.step), cells, new.unknown)
    csv.writer(sys.stdout, lineterminator="\n").writerows(table)
    return 0

"""`neurosim predict`: print a saved project's answers for a data file or for photos, as CSV."""

import csv
import sys
from argparse import ArgumentParser, Namespace

from neurosim.api import opening
from neurosim.api.predicting import file_table
from neurosim.cli import flags
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr
from neurosim.language.user_text import spreadsheet_text


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help=tr("a saved project"))
    parser.add_argument(
        "file",
        metavar="DATA",
        help=tr("a data file with the same input columns, or a folder or zip of pictures"),
    )
    flags.declare_reading(parser)


def run(arguments: Namespace) -> int:
    open_project = OpenProject.of(opening.load_project(arguments.project))
    table = file_table(
        open_project, arguments.file, flags.import_choices(arguments), spreadsheet_text
    )
    csv.writer(sys.stdout, lineterminator="\n").writerows(table)
    return 0

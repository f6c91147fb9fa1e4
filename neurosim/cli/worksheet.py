"""`neurosim worksheet`: a different sheet for each student, and the key."""

import os
from argparse import ArgumentParser, Namespace

from neurosim.cli import opening, output
from neurosim.language import InputError, read_whole, tr
from neurosim.language.file_errors import cannot_open
from neurosim.language.plain import text_of
from neurosim.ui.printing import write_worksheets

_MOST_NAME_BYTES = 2**20


def declare(parser: ArgumentParser) -> None:
    opening.declare_file(parser)
    parser.add_argument("--students", metavar="N", help=tr("how many different sheets"))
    parser.add_argument("--names", metavar="FILE", help=tr("the students' names, one on each line"))
    parser.add_argument(
        "--out", metavar="DIR", required=True, help=tr("the folder for worksheets.pdf and key.pdf")
    )


def run(arguments: Namespace) -> int:
    names = _names(arguments.names) if arguments.names else []
    if arguments.students is None and not names:
        raise InputError(tr("Say how many sheets with --students, or list the class with --names."))
    with opening.blaming("students"):
        count = len(names) if arguments.students is None else read_whole(arguments.students)
    if count < len(names):
        raise InputError(tr("--students is less than the number of names, {n}.", n=len(names)))
    project = opening.open_bench(arguments).project
    epochs = None if arguments.epochs is None else project.training.epochs
    with output.per_cent() as progress:
        notes = write_worksheets(
            project, count, project.training.seed, epochs, arguments.out, progress, names
        )
    output.tell(notes)
    for name in ("worksheets.pdf", "key.pdf"):
        print(os.path.join(arguments.out, name))
    return 0


def _names(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            raw = file.read(_MOST_NAME_BYTES)
    except OSError as error:
        raise cannot_open(path, error) from error
    return [name for line in text_of(raw).splitlines() if (name := line.strip())]

"""`neurosim worksheet`: write a different sheet for each student, and the answer key."""

from argparse import ArgumentParser, Namespace

from neurosim.api import console, opening
from neurosim.api.options import errors_of_flag
from neurosim.cli import flags, saving
from neurosim.data.importing import load, read_student_names
from neurosim.export.homework.worksheets import worksheet_paths
from neurosim.language import InputError, read_whole, tr
from neurosim.project.files import privacy
from neurosim.ui.files.printing import write_worksheets


def declare(parser: ArgumentParser) -> None:
    flags.declare_file(parser)
    parser.add_argument("--students", metavar="N", help=tr("how many different sheets"))
    parser.add_argument(
        "--names", metavar="FILE", help=tr("the class list, as text or a spreadsheet")
    )
    parser.add_argument(
        "--out", metavar="DIR", required=True, help=tr("the folder for the sheets and their key")
    )
    saving.declare_force(parser)


def run(arguments: Namespace) -> int:
    options = flags.open_options(arguments)
    names = read_student_names(load(arguments.names), options.choices) if arguments.names else []
    if arguments.students is None and not names:
        raise InputError(tr("Say how many sheets with --students, or list the class with --names."))
    with errors_of_flag("students"):
        count = len(names) if arguments.students is None else read_whole(arguments.students)
    if count < len(names):
        raise InputError(tr("--students is less than the number of names, {n}.", n=len(names)))
    project = opening.open_file(arguments.file, options).project
    epochs = None if arguments.epochs is None else project.training.epochs
    paths = worksheet_paths(arguments.out)
    with saving.guarding(arguments, *paths), console.percent_progress() as progress:
        notes = write_worksheets(
            project, count, project.training.seed, epochs, arguments.out, progress, names
        )
    console.print_notes(filter(None, [*notes, privacy.export_warning(project)]))
    print(*paths, sep="\n")
    return 0

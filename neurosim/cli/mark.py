"""`neurosim mark`: the hand-ins against the teacher's original, into a register."""

import os
from argparse import ArgumentParser, Namespace

from neurosim.api import console, opening
from neurosim.cli import saving
from neurosim.export import sheets
from neurosim.export.registers import write_register
from neurosim.language import tr
from neurosim.project import writing
from neurosim.teaching.hand_ins import read_hand_ins
from neurosim.teaching.register import Marker, Register, with_hand_ins, with_names


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("original", metavar="ORIGINAL", help=tr("the teacher's lesson, or a lesson's name"))
    add("folder", metavar="FOLDER", help=tr("the hand-ins, in a folder or a zip"))
    add("--out", metavar="FILE", required=True, help=tr("the register: .xlsx or .csv"))
    add("--names", metavar="FILE", help=tr("the class list, as text or a spreadsheet"))
    add("--feedback", metavar="DIR", help=tr("the folder for a sheet for each student"))
    saving.declare_force(parser)


def run(arguments: Namespace) -> int:
    stem, suffix = os.path.splitext(arguments.out)
    if suffix.lower() not in sheets.WRITERS:
        raise sheets.unknown_suffix(arguments.out, sheets.WRITERS)
    paths = [arguments.out, f"{stem} - {tr('earlier edition')}{suffix}"]
    original = opening.load_original(arguments.original)
    book = original.marks
    if arguments.names:
        from neurosim.data.reading import load, names_in

        book = with_names(book, names_in(load(arguments.names)))
    with saving.guarding(arguments, *paths), console.per_cent() as progress:
        writing.check_writable(arguments.out)
        own = (arguments.original, *paths, *filter(None, [arguments.names]))
        book = with_hand_ins(book, read_hand_ins([arguments.folder], passing=own))
        registers = Marker(original).registers(book, progress)
        for register, path in zip(registers, paths, strict=False):
            write_register(register, path)
            print(path)
    for register in registers if arguments.feedback else ():
        _write_feedback(arguments, register)
    return 0


def _write_feedback(arguments: Namespace, register: Register) -> None:
    from neurosim.export.feedback import feedback_paths, write_feedback
    from neurosim.ui.files.printing import typeset

    paths = feedback_paths(register, arguments.feedback)
    with saving.guarding(arguments, *paths), console.per_cent() as progress:
        write_feedback(typeset, register, arguments.feedback, progress)

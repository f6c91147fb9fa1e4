"""`neurosim mark`: mark the students' hand-ins, and write the register of their marks.

The "original" is the teacher's copy of the homework, which `neurosim handout` saved.
"""

import os
from argparse import ArgumentParser, Namespace

from neurosim.api import console, opening
from neurosim.cli import saving
from neurosim.export.spreadsheets import plain_tables
from neurosim.export.spreadsheets.registers import write_register
from neurosim.language import tr
from neurosim.project.files import safe_writing
from neurosim.teaching.homework.counted_hand_in import named_by, with_choice, with_hand_ins
from neurosim.teaching.homework.hand_ins import read_hand_ins
from neurosim.teaching.homework.markbook_edits import marked_again, with_names
from neurosim.teaching.homework.marker import Marker
from neurosim.teaching.homework.register import Register


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "original",
        metavar="ORIGINAL",
        help=tr("the original that handing out saved"),
    )
    add("folder", metavar="FOLDER", help=tr("the hand-ins, in a folder or a zip"))
    add("--out", metavar="FILE", required=True, help=tr("the register: .xlsx or .csv"))
    add("--names", metavar="FILE", help=tr("the class list, as text or a spreadsheet"))
    add("--feedback", metavar="DIR", help=tr("the folder for a sheet for each student"))
    choose_help = tr("a hand-in that counts in place of its student's latest")
    add("--choose", metavar="FILE", action="append", default=[], help=choose_help)
    add("--again", action="store_true", help=tr("mark again what the original has on record"))
    saving.declare_force(parser)


def run(arguments: Namespace) -> int:
    stem, suffix = os.path.splitext(arguments.out)
    if suffix.lower() not in plain_tables.WRITERS:
        raise plain_tables.unknown_suffix(arguments.out, plain_tables.WRITERS)
    # Any hand-ins for an earlier edition of the homework get a register of their own.
    paths = [arguments.out, f"{stem} - {tr('earlier edition')}{suffix}"]
    original = opening.load_original(arguments.original)
    markbook = original.marks
    marker = Marker(original)
    if arguments.names:
        from neurosim.data.importing import load, read_student_names

        markbook = with_names(markbook, read_student_names(load(arguments.names)))
    with saving.guarding(arguments, *paths), console.percent_progress() as progress:
        safe_writing.check_writable(arguments.out)
        not_hand_ins = (arguments.original, *paths, *filter(None, [arguments.names]))
        markbook = marker.with_released_points(markbook, progress)
        markbook = with_hand_ins(markbook, read_hand_ins([arguments.folder], skipped=not_hand_ins))
        if arguments.again:
            markbook = marked_again(markbook)
        for file in arguments.choose:
            markbook = with_choice(markbook, named_by(markbook, file))
        registers = marker.registers(markbook, progress)
        for register, path in zip(registers, paths, strict=False):
            write_register(register, path)
            print(path)
    for register in registers:
        for entry in register.entries:
            if entry.versions and not entry.hand_in:
                # The first note says why none of this student's hand-ins counts.
                console.print_notes(entry.notes[:1])
    if arguments.feedback:
        for register in registers:
            _write_feedback(arguments, register)
    return 0


def _write_feedback(arguments: Namespace, register: Register) -> None:
    """Write a sheet of feedback for each student of a register."""
    from neurosim.export.homework.feedback import feedback_paths, write_feedback
    from neurosim.ui.files.printing import typeset

    paths = feedback_paths(register, arguments.feedback)
    with saving.guarding(arguments, *paths), console.percent_progress() as progress:
        write_feedback(typeset, register, arguments.feedback, progress)

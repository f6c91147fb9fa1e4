"""`neurosim handout`: write a lesson as students' projects, web pages and paper, with its key."""

import os
from argparse import ArgumentParser, Namespace

from neurosim.api import console, opening
from neurosim.api.options import errors_of_flag
from neurosim.data.importing import load, read_student_names
from neurosim.export.homework.handouts import HandoutOptions, hand_out, new_seed
from neurosim.language import read_whole, tr
from neurosim.project.files import privacy
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.markbook import Markbook
from neurosim.teaching.homework import assignments, paper_questions
from neurosim.ui.files.printing import typeset

_FORMS = ("projects", "paper", "pages")


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("original", metavar="ORIGINAL", help=tr("the teacher's lesson, or a lesson's name"))
    add("--out", metavar="DIR", required=True, help=tr("where to make the assignment's folder"))
    add("--names", metavar="FILE", help=tr("the class list, as text or a spreadsheet"))
    add("--students", metavar="N", default="25", help=tr("how many different sheets"))
    add("--form", action="append", choices=_FORMS, help=tr("write only this form"))
    add("--no-formulas", action="store_true", help=tr("leave the formulas out"))
    add("--no-texts", action="store_true", help=tr("leave the pages' texts out"))
    add("--seed", metavar="N", help=tr("the same seed gives the same numbers again"))
    add("--large", action="store_true", help=tr("write each paper in large print too"))


def run(arguments: Namespace) -> int:
    original = opening.load_original(arguments.original)
    names = read_student_names(load(arguments.names)) if arguments.names else []
    with errors_of_flag("students"):
        copies = read_whole(arguments.students)
    with errors_of_flag("seed"):
        seed = checked(Markbook, "seed", read_whole(arguments.seed or str(new_seed())))
    forms = arguments.form or _FORMS
    options = HandoutOptions(
        names=names,
        copies=copies,
        projects="projects" in forms,
        paper="paper" in forms,
        pages="pages" in forms,
        formulas=not arguments.no_formulas,
        texts=not arguments.no_texts,
        large=arguments.large,
        seed=seed,
    )
    with console.percent_progress() as progress:
        path, original = hand_out(typeset, original, options, arguments.out, progress)
    console.print_notes(paper_questions.handing_notes(original))
    console.print_notes(filter(None, [privacy.project_warning(assignments.handout(original))]))
    print(os.path.dirname(path))
    return 0

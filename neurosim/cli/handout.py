"""`neurosim handout`: a lesson as projects, web pages and paper, with its key."""

import os
from argparse import ArgumentParser, Namespace

from neurosim.api import console, opening
from neurosim.data.importing import load, names_in
from neurosim.export.homework.handouts import HandoutOptions, hand_out, new_seed
from neurosim.language import read_whole, tr
from neurosim.project.files import privacy
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.markbook import Markbook
from neurosim.teaching.homework import assignments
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
    names = names_in(load(arguments.names)) if arguments.names else []
    with opening.blaming("students"):
        copies = read_whole(arguments.students)
    projects, paper, pages = (form in (arguments.form or _FORMS) for form in _FORMS)
    with opening.blaming("seed"):
        seed = checked(Markbook, "seed", read_whole(arguments.seed or str(new_seed())))
    printed = not arguments.no_formulas, not arguments.no_texts, arguments.large
    wanted = HandoutOptions(names, copies, projects, paper, pages, *printed, seed)
    with console.per_cent() as progress:
        path, original = hand_out(typeset, original, wanted, arguments.out, progress)
    console.tell(assignments.handing_notes(original))
    console.tell(filter(None, [privacy.project_warning(assignments.handout(original))]))
    print(os.path.dirname(path))
    return 0

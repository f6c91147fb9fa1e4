"""Handing an assignment out: a new folder with the students' copies, the key and the original."""

import os
import random
import shutil
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from neurosim.export.homework.answer_keys import key_sheet
from neurosim.export.homework.answer_page import AnswerPage
from neurosim.export.homework.feedback import WorkedForm
from neurosim.export.homework.forms import AssignmentForm
from neurosim.export.paper.sheet import Sheet, Typesetter
from neurosim.export.progress import Progress, part_of_progress, range_with_progress
from neurosim.language import InputError, tr
from neurosim.project.files import project_file
from neurosim.project.files.folders import file_name, file_names, make_folder
from neurosim.project.files.safe_writing import write_together
from neurosim.project.schema.document import Project
from neurosim.project.schema.markbook import Markbook, StudentWork, check_class_size
from neurosim.teaching.homework import assignments, class_lists
from neurosim.teaching.homework.mark_scales import scale_of
from neurosim.teaching.homework.preparing import with_short_texts_and_numbering


class HandoutOptions(NamedTuple):
    """What a teacher chooses when handing an assignment out."""

    names: Sequence[str] = ()
    # Without names, this many different papers are made.
    copies: int = 25
    # These are the formats to make: project files, PDFs and web pages.
    projects: bool = True
    paper: bool = True
    pages: bool = True
    # A student's copy may give the formulas and the lesson's texts, and come in large print too.
    formulas: bool = True
    texts: bool = True
    large: bool = False
    seed: int = 0

    @property
    def students(self) -> Sequence[str]:
        """The students' names, or the papers' numbers if there are no names."""
        check_class_size(len(self.names) or self.copies)
        return self.names or [str(number + 1) for number in range(self.copies)]

    def label(self, student: str) -> str:
        """Return what a student's paper is called in its footer and in the key."""
        return student if self.names else tr("Sheet {n}", n=student)

    def form(self, original: Project, work: StudentWork, is_large: bool = False) -> AssignmentForm:
        """Return the form that one student fills in on paper, with that student's numbers."""
        return AssignmentForm(original, work, self.formulas, is_large, self.texts)

    def paper_of(self, form: AssignmentForm) -> Sheet:
        """Return a form to print. Its box for the name is blank if there is no class list."""
        return form.sheet(form.work.student if self.names else "", self.label(form.work.student))


def new_seed() -> int:
    """Draw a seed, so that a resit has other numbers and nobody can hand out the same again."""
    return random.SystemRandom().randrange(1, 10**9)


def hand_out(
    typeset: Typesetter,
    original: Project,
    options: HandoutOptions,
    place: str,
    progress: Progress = None,
) -> tuple[str, Project]:
    """Write an assignment into a new folder inside `place`. No file is ever replaced.

    Return the path of the teacher's original, and that original with its class list.
    """
    # A trial copy raises InputError, before anything is written, if the lesson cannot be homework.
    assignments.handout(original)
    original = with_short_texts_and_numbering(original)
    if not (options.projects or options.paper or (options.pages and options.names)):
        raise InputError(tr("Choose at least one form. Web pages need the class list."))
    title = file_name(assignments.title_of(original))
    is_personal = options.names or options.paper
    works = class_lists.class_list(original, options.students, options.seed) if is_personal else ()
    markbook = Markbook(
        works if options.names else (), scale=scale_of(original.marks), seed=options.seed
    )
    folder = _unused_path(os.path.join(place, title))
    make_folder(folder)
    try:
        path = os.path.join(folder, f"{title} - {tr('original')}{project_file.SUFFIX}")
        original = replace(original, marks=markbook)
        project_file.save(original, path)
        _write_files(
            original, options, markbook.students, os.path.join(folder, tr("For the students"))
        )
        if options.paper:
            _write_papers(typeset, original, options, works, os.path.join(folder, title), progress)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return path, original


def _unused_path(path: str) -> str:
    """Return the path, with a number after it if something is there already."""
    candidate = path
    number = 1
    while os.path.lexists(candidate):
        number += 1
        candidate = f"{path} {number}"
    return candidate


def _write_files(
    original: Project, options: HandoutOptions, works: Sequence[StudentWork], folder: str
) -> None:
    """Write each student's project file and web page, and a project that anyone can take."""
    title = file_name(assignments.title_of(original))
    if options.projects or (options.pages and works):
        make_folder(folder)
    if options.projects:
        # The draw is the random number that, with the name typed later, seeds the exercises.
        anyone = StudentWork(draw=class_lists.first_draw(original, options.seed))
        project_file.save(
            assignments.handout(original, anyone, options.formulas),
            os.path.join(folder, title + project_file.SUFFIX),
        )
    for work, name in zip(works, file_names(work.student for work in works), strict=True):
        stem = os.path.join(folder, f"{name} - {title}")
        if options.projects:
            project_file.save(
                assignments.handout(original, work, options.formulas), stem + project_file.SUFFIX
            )
        if options.pages:
            page = AnswerPage(original, work, options.formulas, has_texts=options.texts).html()
            write_together({stem + ".html": page.encode(errors="replace")})


def _write_papers(
    typeset: Typesetter,
    original: Project,
    options: HandoutOptions,
    works: Sequence[StudentWork],
    stem: str,
    progress: Progress,
) -> None:
    """Write the papers, their worked copies and the key, as PDFs whose paths start with `stem`."""
    labels = [options.label(work.student) for work in works]
    names = file_names(labels)
    large_folder = os.path.join(os.path.dirname(stem), tr("Large print"))
    forms = []
    papers = []
    worked_papers = []
    for index in range_with_progress(len(works), part_of_progress(progress, 0, 0.4)):
        work = works[index]
        form = options.form(original, work)
        forms.append(form)
        papers.append(options.paper_of(form))
        worked_papers.append(options.paper_of(WorkedForm(original, work)))
        if options.large:
            make_folder(large_folder)
            large = options.paper_of(options.form(original, work, is_large=True))
            write_together({os.path.join(large_folder, f"{names[index]}.pdf"): typeset([large])})
    files = {
        tr("to print"): papers,
        tr("worked out"): worked_papers,
        tr("key"): [key_sheet(forms, labels)],
    }
    for index, (name, sheets) in enumerate(files.items()):
        pdf = typeset(sheets, part_of_progress(progress, 0.4 + 0.2 * index, 0.2))
        write_together({f"{stem} - {name}.pdf": pdf})

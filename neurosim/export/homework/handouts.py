"""Handing an assignment out: one new folder with its forms, its key and the teacher's original."""

import itertools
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
from neurosim.export.step_listing import Progress, counted, within
from neurosim.language import InputError, tr
from neurosim.project.files import project_file
from neurosim.project.files.folders import file_name, file_names, make_folder
from neurosim.project.files.safe_writing import write_together
from neurosim.project.schema.document import Project
from neurosim.project.schema.markbook import Markbook, StudentWork, check_class_size
from neurosim.teaching.homework import assignments
from neurosim.teaching.homework.preparing import prepared
from neurosim.teaching.homework.register import scale_of


class HandoutOptions(NamedTuple):
    names: Sequence[str] = ()
    # With no names: how many different papers.
    copies: int = 25
    projects: bool = True
    paper: bool = True
    pages: bool = True
    formulas: bool = True
    texts: bool = True
    large: bool = False
    seed: int = 0

    @property
    def students(self) -> Sequence[str]:
        """Papers with no name go by their numbers."""
        check_class_size(len(self.names) or self.copies)
        return self.names or [str(number + 1) for number in range(self.copies)]

    def label(self, student: str) -> str:
        return student if self.names else tr("Sheet {n}", n=student)

    def form(self, original: Project, work: StudentWork, is_large: bool = False) -> AssignmentForm:
        return AssignmentForm(original, work, self.formulas, is_large, self.texts)

    def paper_of(self, form: AssignmentForm) -> Sheet:
        return form.sheet(form.work.student if self.names else "", self.label(form.work.student))


def new_seed() -> int:
    """Draw a seed, so that a resit has other numbers and nobody can hand out the same again."""
    return random.SystemRandom().randrange(1, 10**9)


def hand_out(
    typeset: Typesetter,
    original: Project,
    wanted: HandoutOptions,
    place: str,
    progress: Progress = None,
) -> tuple[str, Project]:
    """Return where the original was saved, and that original. No file is ever replaced."""
    assignments.handout(original)
    original = prepared(original)
    if not (wanted.projects or wanted.paper or (wanted.pages and wanted.names)):
        raise InputError(tr("Choose at least one form. Web pages need the class list."))
    title = file_name(assignments.title_of(original))
    is_personal = wanted.names or wanted.paper
    works = assignments.class_list(original, wanted.students, wanted.seed) if is_personal else ()
    markbook = Markbook(
        works if wanted.names else (), scale=scale_of(original.marks), seed=wanted.seed
    )
    numbered = (f"{title} {n}" if n > 1 else title for n in itertools.count(1))
    folder = next(path for n in numbered if not os.path.lexists(path := os.path.join(place, n)))
    make_folder(folder)
    try:
        path = os.path.join(folder, f"{title} - {tr('original')}{project_file.SUFFIX}")
        project_file.save(original := replace(original, marks=markbook), path)
        _write_files(
            original, wanted, markbook.students, os.path.join(folder, tr("For the students"))
        )
        if wanted.paper:
            _write_papers(typeset, original, wanted, works, os.path.join(folder, title), progress)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return path, original


def _write_files(
    original: Project, wanted: HandoutOptions, works: Sequence[StudentWork], folder: str
) -> None:
    title = file_name(assignments.title_of(original))
    if wanted.projects or (wanted.pages and works):
        make_folder(folder)
    if wanted.projects:
        anyone = StudentWork(draw=assignments.first_draw(original, wanted.seed))
        project_file.save(
            assignments.handout(original, anyone, wanted.formulas),
            os.path.join(folder, title + project_file.SUFFIX),
        )
    for work, name in zip(works, file_names(work.student for work in works), strict=True):
        stem = os.path.join(folder, f"{name} - {title}")
        if wanted.projects:
            project_file.save(
                assignments.handout(original, work, wanted.formulas), stem + project_file.SUFFIX
            )
        if wanted.pages:
            page = AnswerPage(original, work, wanted.formulas, has_texts=wanted.texts).html()
            write_together({stem + ".html": page.encode(errors="replace")})


def _write_papers(
    typeset: Typesetter,
    original: Project,
    wanted: HandoutOptions,
    works: Sequence[StudentWork],
    stem: str,
    progress: Progress,
) -> None:
    forms, papers, worked = [], [], []
    labels = [wanted.label(work.student) for work in works]
    names = file_names(labels)
    for number in counted(len(works), within(progress, 0, 0.4)):
        forms.append(form := wanted.form(original, works[number]))
        papers.append(wanted.paper_of(form))
        worked.append(wanted.paper_of(WorkedForm(original, form.work)))
        if wanted.large:
            make_folder(folder := os.path.join(os.path.dirname(stem), tr("Large print")))
            large = wanted.paper_of(wanted.form(original, form.work, is_large=True))
            write_together({os.path.join(folder, f"{names[number]}.pdf"): typeset([large])})
    sheets = {
        tr("to print"): papers,
        tr("worked out"): worked,
        tr("key"): [key_sheet(forms, labels)],
    }
    for part, (name, own) in enumerate(sheets.items()):
        told = within(progress, 0.4 + 0.2 * part, 0.2)
        write_together({f"{stem} - {name}.pdf": typeset(own, told)})

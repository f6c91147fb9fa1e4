"""Making a student's copy of the teacher's original lesson, and finding that student's questions.

The copy has no answer key. To mark it, `questions_for` joins the original's key to the student's
numbers.
"""

from msgspec.structs import replace

from neurosim.language import InputError, tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import Lesson, Page, TableTask
from neurosim.project.schema.markbook import StudentWork
from neurosim.teaching.lessons import lesson_pages
from neurosim.teaching.lessons.digests import without_key
from neurosim.teaching.lessons.questions import Question, all_questions


def lesson_of(original: Project) -> Lesson:
    """Return an original's lesson. Raise InputError if it has none, or is a student's copy."""
    if not original.lesson or original.lesson.homework:
        raise InputError(tr("First open the original lesson, or write one."))
    return original.lesson


def title_of(original: Project) -> str:
    """Return the title that is printed on an assignment: the lesson's, or else the project's."""
    return lesson_pages.localized(lesson_of(original).title) or original.title or tr("Untitled")


def handout(
    original: Project, work: StudentWork | None = None, has_formulas: bool = True
) -> Project:
    """Return the project that a student gets, with no key, note, results or marks.

    `work` has the student's name and draw. Without it, the project asks for a name when it opens.
    """
    lesson = lesson_of(original)
    _check_can_be_handed_out(lesson)
    bare = Project(original.data, original.network, title=original.title, lesson=lesson)
    start, _ = lesson_pages.scene_start(bare, 0)
    pages = tuple(_page_for_student(page) for page in lesson.pages)
    students_lesson = without_key(replace(lesson, pages=pages, formulas=has_formulas))
    return replace(start, lesson=students_lesson, work=work or StudentWork(draw=0))


def questions_for(original: Project, work: StudentWork) -> list[Question]:
    """Return all the questions with this student's numbers and the original's answer key."""
    lesson = replace(lesson_of(original), homework=True)
    return all_questions(Project(original.data, original.network, lesson=lesson, work=work))


def still_blank(project: Project) -> list[tuple[int, str]]:
    """Return the page and a description of each question that a student has not finished."""
    answers = dict(project.work.answers)
    unfinished = []
    for question in all_questions(project):
        left = question.left_blank(answers)
        if not left:
            continue
        description = question.number
        if len(question.all_blanks) > 1:
            count = tr("{left} of {all} numbers", left=left, all=len(question.all_blanks))
            description += f" ({count})"
        unfinished.append((question.page, description))
    return unfinished


def check_not_homework(project: Project) -> None:
    """Refuse to run a command on homework, since it would print the numbers that are asked for."""
    if project.lesson and project.lesson.homework and project.lesson.asks_numbers:
        raise InputError(
            tr(
                "This is homework, and its numbers are the student's to work out. Open it in the "
                "window, or mark it with `neurosim mark`."
            )
        )


def _check_can_be_handed_out(lesson: Lesson) -> None:
    if not lesson.pages[0].scene:
        raise InputError(tr("Capture a scene for the first page before handing the lesson out."))
    for number, page in enumerate(lesson.pages, 1):
        if page.asks_run_numbers and page.has_goal:
            text = tr(
                "Page {n} asks for numbers, so homework cannot train there. Move "
                "its goal to a page of its own.",
                n=number,
            )
            raise InputError(text)
        if sum(isinstance(task, TableTask) for task in page.tasks) > 1:
            raise InputError(tr("Page {n} has two tables to fill in. Give each a page.", n=number))


def _page_for_student(page: Page) -> Page:
    """Return a page without the text and the panels that would give an answer away."""
    if page.in_project != "whole":
        page = replace(page, text=page.short_text or "")
    if page.in_project == "alone":
        # A page that asks for numbers has the network and the table unless they are hidden.
        hidden = (*page.hidden, "network", "steps")
        page = replace(page, panes=("lesson",), controls=(), hidden=hidden)
    return replace(page, short_text=None, in_project="whole")

"""Making a lesson ready to be handed out: its short texts, and the numbers of its questions."""

from msgspec.structs import replace

from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import Lesson, Page
from neurosim.teaching.homework import assignments
from neurosim.teaching.lessons import course, digests
from neurosim.teaching.lessons.questions import Question, all_questions


def prepared(original: Project) -> Project:
    """Return the lesson as it is handed out and kept. Its digest does not change."""
    lesson = _with_shipped_short_texts(assignments.lesson_of(original))
    return _numbered(replace(original, lesson=lesson))


def _with_shipped_short_texts(lesson: Lesson) -> Lesson:
    """Give a copy of a shipped lesson that 0.2 saved the short texts of the pages that it kept."""
    shipped = {p.text: p for each in course.shipped() for p in each.pages if p.text}

    def completed(page: Page) -> Page:
        is_untouched = (page.short_text, page.on_paper, page.in_project) == (None, True, "whole")
        if not is_untouched or not (same := shipped.get(page.text)):
            return page
        if digests.digest(Lesson((page,))) != digests.digest(Lesson((same,))):
            return page
        return replace(
            page, short_text=same.short_text, on_paper=same.on_paper, in_project=same.in_project
        )

    return replace(lesson, pages=tuple(map(completed, lesson.pages)))


def _numbered(original: Project) -> Project:
    """Number the paper's questions without gaps, and the same in every form and in the register.

    If that moves any of them, those that need the simulator become S1, S2 and so on.
    """
    lesson = assignments.lesson_of(original)
    lesson = replace(lesson, pages=tuple(replace(page, numbers=()) for page in lesson.pages))
    questions = all_questions(replace(original, lesson=lesson))
    printed = [question for question in questions if not assignments.needs_simulator(question)]
    numbers: dict[Question, str] = {}
    for part, page in enumerate(dict.fromkeys(question.page for question in printed), 1):
        own = [question for question in printed if question.page == page]
        numbers |= {question: f"{part}.{place}" for place, question in enumerate(own, 1)}
    if all(question.number == number for question, number in numbers.items()):
        return replace(original, lesson=lesson)
    others = [question for question in questions if question not in numbers]
    numbers |= {question: f"S{place}" for place, question in enumerate(others, 1)}
    pages = tuple(
        replace(page, numbers=tuple(numbers[q] for q in questions if q.page == place))
        for place, page in enumerate(lesson.pages)
    )
    return replace(original, lesson=replace(lesson, pages=pages))

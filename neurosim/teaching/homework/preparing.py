"""The last changes to an original before it is handed out: chiefly, numbering its questions."""

from msgspec.structs import replace

from neurosim.project.schema.document import Project
from neurosim.teaching.homework.assignments import lesson_of
from neurosim.teaching.homework.paper_questions import needs_simulator
from neurosim.teaching.lessons import course
from neurosim.teaching.lessons.digests import page_digest
from neurosim.teaching.lessons.questions import Question, all_questions
from neurosim.teaching.migrations.short_texts import with_shipped_short_texts


def with_short_texts_and_numbering(original: Project) -> Project:
    """Return the original as it is handed out and kept for marking. Its digest does not change."""
    lesson = with_shipped_short_texts(lesson_of(original), course.shipped(), page_digest)
    return _with_question_numbers(replace(original, lesson=lesson))


def _with_question_numbers(original: Project) -> Project:
    """Number the printed questions without gaps, and the same in every handout and the register.

    If that changes any of their numbers, those that need the simulator become S1, S2 and so on.
    """
    lesson = lesson_of(original)
    lesson = replace(lesson, pages=tuple(replace(page, numbers=()) for page in lesson.pages))
    questions = all_questions(replace(original, lesson=lesson))
    numbers = _printed_numbers(questions)
    if all(question.number == number for question, number in numbers.items()):
        return replace(original, lesson=lesson)
    unprinted = [question for question in questions if question not in numbers]
    for count, question in enumerate(unprinted, 1):
        numbers[question] = f"S{count}"
    pages = []
    for index, page in enumerate(lesson.pages):
        page_numbers = tuple(numbers[question] for question in questions if question.page == index)
        pages.append(replace(page, numbers=page_numbers))
    return replace(original, lesson=replace(lesson, pages=tuple(pages)))


def _printed_numbers(questions: list[Question]) -> dict[Question, str]:
    """Number the questions that are printed as 1.1, 1.2, 2.1 …, counting only pages with any."""
    printed_by_page: dict[int, list[Question]] = {}
    for question in questions:
        if not needs_simulator(question):
            printed_by_page.setdefault(question.page, []).append(question)
    numbers = {}
    for part, printed in enumerate(printed_by_page.values(), 1):
        for count, question in enumerate(printed, 1):
            numbers[question] = f"{part}.{count}"
    return numbers

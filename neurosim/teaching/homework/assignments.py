"""A lesson as homework: what the students get of it, and whose numbers are whose."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from neurosim.data.preparation.spelling import fold
from neurosim.language import InputError, tr, trn
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import (
    GoalTask,
    Lesson,
    Page,
    TableTask,
)
from neurosim.project.schema.markbook import StudentWork, check_class_size
from neurosim.teaching.exercises.variants import MOST_WEIGHTS
from neurosim.teaching.lessons import lesson_pages
from neurosim.teaching.lessons.digests import digest, digest_of, without_key
from neurosim.teaching.lessons.questions import Question, all_questions

MOST_LETTERS = 80
# So many draws are tried for a student, in search of answers that nobody else has.
DRAWS = 12
_MOST_PRINTED_INPUTS, _MOST_PRINTED_EXAMPLES = 64, 40


def lesson_of(original: Project) -> Lesson:
    if not original.lesson or original.lesson.homework:
        raise InputError(tr("First open the original lesson, or write one."))
    return original.lesson


def title_of(original: Project) -> str:
    return lesson_pages.worded(lesson_of(original).title) or original.title or tr("Untitled")


def _for_a_project(page: Page) -> Page:
    """Return a page without the text and the panels that would give an answer away."""
    if page.in_project != "whole":
        page = replace(page, text=page.short_text or "")
    if page.in_project == "alone":
        # A page that asks for numbers has the network and the table unless they are hidden.
        hidden = (*page.hidden, "network", "steps")
        page = replace(page, panes=("lesson",), controls=(), hidden=hidden)
    return replace(page, short_text=None, in_project="whole")


def handout(
    original: Project, work: StudentWork | None = None, has_formulas: bool = True
) -> Project:
    """For a student, or for anyone: no key, no note, no results and nobody's answers or marks."""
    lesson = lesson_of(original)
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
    blank = Project(original.data, original.network, title=original.title, lesson=lesson)
    start, _ = lesson_pages.scene_start(blank, 0)
    pages = tuple(map(_for_a_project, lesson.pages))
    given = without_key(replace(lesson, pages=pages, formulas=has_formulas))
    return replace(start, lesson=given, work=work or StudentWork(draw=0))


def questions_for(original: Project, work: StudentWork) -> list[Question]:
    """With the original's key, and this student's numbers."""
    lesson = replace(lesson_of(original), homework=True)
    return all_questions(Project(original.data, original.network, lesson=lesson, work=work))


def first_draw(original: Project, seed: int) -> int:
    """Neither another assignment nor a resit repeats a student's numbers."""
    return int(digest_of((digest(lesson_of(original)), seed)), 16) % 10**9


@lru_cache(maxsize=4096)
def name_words(name: str) -> frozenset[str]:
    """What is left of a name, whatever its order, case, accents and commas."""
    return frozenset(re.findall(r"[^\W_]+", fold(name)) or [name])


def class_list(original: Project, names: Sequence[str], seed: int = 0) -> tuple[StudentWork, ...]:
    """Each name with the draw whose answers are least like those of the names before it."""
    names = checked_names(names)
    seen, works, first = Counter[object](), [], first_draw(original, seed)
    for name in names:
        tried = []
        for work in (StudentWork(name, draw=draw) for draw in range(first, first + DRAWS)):
            endings = [*_endings(questions_for(original, work))]
            # Two tables that end alike matter more than two equal numbers.
            repeats = sum(seen[each] * (100 if each[0] == "table" else 1) for each in endings)
            tried.append((repeats, work.draw, work, endings))
            if not repeats:
                break
        *_, work, endings = min(tried)
        seen.update(endings)
        works.append(work)
    return tuple(works)


def checked_names(names: Sequence[str]) -> list[str]:
    check_class_size(len(names), least=0)
    names = [" ".join(name.split())[:MOST_LETTERS] for name in names]
    counts = Counter(map(name_words, names))
    if twice := next((name for name in names if counts[name_words(name)] > 1), None):
        text = tr("“{name}” is in the list twice. Add an initial or a number to one.", name=twice)
        raise InputError(text)
    return names


def _endings(questions: list[Question]) -> Iterator[tuple[object, ...]]:
    """What each table ends on; and the single numbers of each scene, together."""
    numbers: dict[object, list[object]] = {}
    for question in (question for question in questions if question.task.asks_run_numbers):
        blanks = question.all_blanks
        if isinstance(question.task, TableTask):
            last = [
                b for b in blanks if (b.example, b.quantity.kind) == (blanks[-1].example, "new")
            ]
            yield "table", question.key, *(round(question.value(b), 4) for b in last or blanks)
        else:
            own = numbers.setdefault(question.table, [question.key])
            own.append(round(question.value(blanks[0]), 4))
    yield from (("numbers", *own) for own in numbers.values())


def needs_simulator(question: Question) -> bool:
    """It cannot be answered on paper or on a web page."""
    if not question.lesson_page.on_paper:
        return True
    if not question.task.asks_run_numbers:
        return isinstance(question.task, GoalTask)
    compiled, first = question.table.compiled, min(question.scene_step, question.examples[0])
    training = compiled.project.training
    # What an optimizer remembers, and what dropout draws, are not printed.
    is_untold = any(compiled.training_setup.dropout) or (
        training.optimizer != "sgd" and question.examples[0]
    )
    return bool(
        is_untold
        or compiled.architecture.parameter_count > MOST_WEIGHTS
        or compiled.architecture.sizes[0] > _MOST_PRINTED_INPUTS
        or question.examples.stop - first > max(_MOST_PRINTED_EXAMPLES, len(question.examples))
    )


def handing_notes(original: Project) -> list[str]:
    """What the teacher should know before handing it out."""
    lesson, questions = lesson_of(original), all_questions(original)
    left_out = [_placed(q) for q in questions if needs_simulator(q)]
    doubtful = [
        q.number
        for q in questions
        if q.lesson_page.wants_simulator
        and q.lesson_page.short_text is None
        and not needs_simulator(q)
    ]
    notes = [
        trn(
            "Question {all} needs the simulator. Paper and web pages leave it out, and are marked "
            "without it.",
            "Questions {all} need the simulator. Paper and web pages leave them out, and are "
            "marked without them.",
            len(left_out),
            all=", ".join(left_out),
        ),
        trn(
            "Question {all} is on a page with the simulator: check that it can be answered "
            "without.",
            "Questions {all} are on pages with the simulator: check that they can be answered "
            "without.",
            len(doubtful),
            all=", ".join(doubtful),
        ),
    ]
    notes = [note for note, numbers in zip(notes, (left_out, doubtful), strict=True) if numbers]
    scenes = ((q, lesson.pages[lesson_pages.scene_page(lesson, q.page) or 0]) for q in questions)
    if shared := [q.number for q, page in scenes if q.task.asks_run_numbers and page.same_numbers]:
        notes.append(tr("Every student has the same numbers in {all}.", all=", ".join(shared)))
    return notes


def _placed(question: Question) -> str:
    """Name a question, with its page if its number does not tell that."""
    if question.number.startswith(f"{question.page + 1}."):
        return question.number
    return tr("{number} (page {n})", number=question.number, n=question.page + 1)


def still_blank(project: Project) -> list[tuple[int, str]]:
    """Each question that a student has not finished: its page, and how to name it."""
    answers, found = dict(project.work.answers), []
    for question in all_questions(project):
        if left := question.left_blank(answers):
            share = tr("{left} of {all} numbers", left=left, all=len(question.all_blanks))
            detail = f" ({share})" if len(question.all_blanks) > 1 else ""
            found.append((question.page, question.number + detail))
    return found


def check_not_homework(project: Project) -> None:
    """A command would print the very numbers that it asks for."""
    if project.lesson and project.lesson.homework and project.lesson.asks_numbers:
        raise InputError(
            tr(
                "This is homework, and its numbers are the student's to work out. Open it in the "
                "window, or mark it with `neurosim mark`."
            )
        )

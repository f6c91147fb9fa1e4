"""Which questions can be answered on paper or on a web page, without the simulator."""

from neurosim.language import tr, trn
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import GoalTask, Lesson
from neurosim.teaching.exercises.start_stacks import MOST_WEIGHTS
from neurosim.teaching.homework.assignments import lesson_of
from neurosim.teaching.lessons.lesson_pages import scene_page
from neurosim.teaching.lessons.questions import Question, all_questions

_MOST_PRINTED_INPUTS = 64
_MOST_PRINTED_EXAMPLES = 40


def needs_simulator(question: Question) -> bool:
    """Return whether a question cannot be answered on paper or on a web page."""
    if not question.lesson_page.on_paper:
        return True
    if not question.task.asks_run_numbers:
        return isinstance(question.task, GoalTask)
    compiled = question.table.compiled
    examples = question.examples
    # What dropout draws, and what an optimizer remembers of earlier examples, are not printed.
    if any(compiled.training_setup.dropout):
        return True
    if compiled.project.training.optimizer != "sgd" and examples[0] > 0:
        return True
    printed_examples = examples.stop - min(question.scene_step, examples[0])
    return (
        compiled.architecture.parameter_count > MOST_WEIGHTS
        or compiled.architecture.sizes[0] > _MOST_PRINTED_INPUTS
        or printed_examples > max(_MOST_PRINTED_EXAMPLES, len(examples))
    )


def handing_notes(original: Project) -> list[str]:
    """Return the warnings that a teacher should read before handing a lesson out."""
    lesson = lesson_of(original)
    questions = all_questions(original)
    notes = []
    left_out = [_number_and_page(question) for question in questions if needs_simulator(question)]
    if left_out:
        note = trn(
            "Question {all} needs the simulator. Paper and web pages leave it out, and are marked "
            "without it.",
            "Questions {all} need the simulator. Paper and web pages leave them out, and are "
            "marked without them.",
            len(left_out),
            all=", ".join(left_out),
        )
        notes.append(note)
    doubtful = [question.number for question in questions if _may_need_simulator(question)]
    if doubtful:
        note = trn(
            "Question {all} is on a page with the simulator: check that it can be answered "
            "without.",
            "Questions {all} are on pages with the simulator: check that they can be answered "
            "without.",
            len(doubtful),
            all=", ".join(doubtful),
        )
        notes.append(note)
    shared = [question.number for question in questions if _has_same_numbers(lesson, question)]
    if shared:
        notes.append(tr("Every student has the same numbers in {all}.", all=", ".join(shared)))
    return notes


def _may_need_simulator(question: Question) -> bool:
    """Return whether a question is printed with text that was written for use on screen."""
    page = question.lesson_page
    return page.wants_simulator and page.short_text is None and not needs_simulator(question)


def _has_same_numbers(lesson: Lesson, question: Question) -> bool:
    first_page = lesson.pages[scene_page(lesson, question.page) or 0]
    return question.task.asks_run_numbers and first_page.same_numbers


def _number_and_page(question: Question) -> str:
    """Return a question's number, with its page if the number does not begin with that."""
    if question.number.startswith(f"{question.page + 1}."):
        return question.number
    return tr("{number} (page {n})", number=question.number, n=question.page + 1)

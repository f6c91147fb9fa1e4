"""The key to a class test: a row for each student, so that it takes a page or two."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from neurosim.export.homework.forms import AssignmentForm, option_letter
from neurosim.export.number_tables import NumberTable
from neurosim.export.paper import blocks
from neurosim.export.paper.blocks import Block, paragraph
from neurosim.export.paper.sheet import Sheet
from neurosim.language import show, tr
from neurosim.language.user_text import short
from neurosim.project.schema.lesson import AnswerTask, ChoiceTask, NumberTask, TableTask
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.lessons.lesson_pages import localized
from neurosim.teaching.lessons.questions import Question
from neurosim.teaching.notation.markup import as_plain

_FONT_SIZE = 6.5
_MOST_NUMBERS = 16
# A long table's key leaves these out, in this order. The rest still show where a slip began.
_KINDS_TO_LEAVE_OUT = (
    "change",
    "slope",
    "miss",
    "error",
    "loss",
    "output",
    "sum",
    "delta",
    "inner",
)


def key_sheet(forms: Sequence[AssignmentForm], names: Sequence[str]) -> Sheet:
    """Return the answers to these forms, each in a row with its student's name."""
    title = f"{forms[0].title} – {tr('Answer key')}"
    return Sheet([blocks.title(title), *_blocks(forms, names)], title, _FONT_SIZE)


class _KeyColumn(NamedTuple):
    """A number that differs between students, and the index of the question that asks for it."""

    title: str
    question_index: int
    blank: Blank


def _blocks(forms: Sequence[AssignmentForm], names: Sequence[str]) -> Iterator[Block]:
    questions = forms[0].questions

    def table(title: str, columns: list[_KeyColumn]) -> Iterator[Block]:
        rows = []
        for name, form in zip(names, forms, strict=True):
            answers = [_answer(form.questions[c.question_index], c.blank) for c in columns]
            rows.append([name[:24], *answers])
        titles = ["", *(column.title for column in columns)]
        return blocks.tables(NumberTable(title, titles, rows), _MOST_NUMBERS + 1)

    if shared := [answer for answer in map(_shared_answer, questions) if answer]:
        yield paragraph(f"{tr('The same for all')}:   " + ";   ".join(shared))
    single_numbers = [
        _KeyColumn(question.number, index, question.all_blanks[0])
        for index, question in enumerate(questions)
        if isinstance(question.task, NumberTask)
    ]
    if single_numbers:
        yield from table(tr("Single numbers"), single_numbers)
    for index, question in enumerate(questions):
        if isinstance(question.task, TableTask):
            title = f"{question.number}  {short(as_plain(localized(question.task.ask)))}"
            columns = [
                _KeyColumn(_column_title(question, blank), index, blank)
                for blank in _listed_blanks(question)
            ]
            yield from table(title, columns)


def _shared_answer(question: Question) -> str:
    """Return a question's number and its answer if that is the same for everyone, or else ""."""
    task = question.task
    if isinstance(task, ChoiceTask) and task.right is not None:
        return f"{question.number} → {option_letter(task.right)}"
    if isinstance(task, AnswerTask) and task.answer is not None:
        tolerance = f" ± {show(task.tolerance, 10)}" if task.tolerance else ""
        return f"{question.number} → {show(task.answer, 10)}{tolerance}"
    return ""


def _listed_blanks(question: Question) -> list[Blank]:
    """Return as many of a table's numbers as the key has room for."""
    blanks = question.all_blanks
    for kind in _KINDS_TO_LEAVE_OUT:
        if len(blanks) > _MOST_NUMBERS:
            blanks = [blank for blank in blanks if blank.quantity.kind != kind] or blanks
    return blanks[-_MOST_NUMBERS:]


def _column_title(question: Question, blank: Blank) -> str:
    name = question.table.trace_view(blank.example).name(blank.quantity).replace("(", "\n(")
    return f"{blank.example + 1}\n{name}" if len(question.examples) > 1 else name


def _answer(question: Question, blank: Blank) -> str:
    return question.table.formatter.show(question.value(blank))

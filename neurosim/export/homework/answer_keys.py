"""The key to a class test: a row for each student, so that it takes a page or two."""

from collections.abc import Iterator, Sequence

from neurosim.export.homework.forms import AssignmentForm, letter
from neurosim.export.number_tables import NumberTable
from neurosim.export.paper import blocks
from neurosim.export.paper.blocks import Block, paragraph
from neurosim.export.paper.sheet import Sheet
from neurosim.language import show, tr
from neurosim.language.user_text import short
from neurosim.project.schema.lesson import AnswerTask, ChoiceTask, NumberTask, TableTask
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.lessons.lesson_pages import worded
from neurosim.teaching.lessons.questions import Question
from neurosim.teaching.notation.markup import as_plain

_SIZE, _MOST_NUMBERS = 6.5, 16
# A long table's key leaves these out, in this order. The rest still show where a slip began.
_SPARED = ("change", "slope", "miss", "error", "loss", "output", "sum", "delta", "inner")


def key_sheet(forms: Sequence[AssignmentForm], names: Sequence[str]) -> Sheet:
    title = f"{forms[0].title} – {tr('Answer key')}"
    return Sheet([blocks.title(title), *_blocks(forms, names)], title, _SIZE)


def _blocks(forms: Sequence[AssignmentForm], names: Sequence[str]) -> Iterator[Block]:
    questions = forms[0].questions

    def table(title: str, columns: list[tuple[str, int, Blank]]) -> Iterator[Block]:
        rows = [
            [name[:24], *(_shown(form.questions[place], blank) for _, place, blank in columns)]
            for name, form in zip(names, forms, strict=True)
        ]
        titles = ["", *(column[0] for column in columns)]
        return blocks.tables(NumberTable(title, titles, rows), _MOST_NUMBERS + 1)

    if shared := [*filter(None, map(_shared, questions))]:
        yield paragraph(f"{tr('The same for all')}:   " + ";   ".join(shared))
    numbers = [
        (q.number, k, q.all_blanks[0])
        for k, q in enumerate(questions)
        if isinstance(q.task, NumberTask)
    ]
    if numbers:
        yield from table(tr("Single numbers"), numbers)
    for place, question in enumerate(questions):
        if isinstance(question.task, TableTask):
            title = f"{question.number}  {short(as_plain(worded(question.task.ask)))}"
            yield from table(title, [(_name(question, b), place, b) for b in _telling(question)])


def _shared(question: Question) -> str:
    task = question.task
    if isinstance(task, ChoiceTask) and task.right is not None:
        return f"{question.number} → {letter(task.right)}"
    if isinstance(task, AnswerTask) and task.answer is not None:
        room = f" ± {show(task.tolerance, 10)}" if task.tolerance else ""
        return f"{question.number} → {show(task.answer, 10)}{room}"
    return ""


def _telling(question: Question) -> list[Blank]:
    blanks = question.all_blanks
    for kind in _SPARED:
        if len(blanks) > _MOST_NUMBERS:
            blanks = [blank for blank in blanks if blank.quantity.kind != kind] or blanks
    return blanks[-_MOST_NUMBERS:]


def _name(question: Question, blank: Blank) -> str:
    name = question.table.trace_view(blank.example).name(blank.quantity).replace("(", "\n(")
    return f"{blank.example + 1}\n{name}" if len(question.examples) > 1 else name


def _shown(question: Question, blank: Blank) -> str:
    return question.table.formatter.show(question.value(blank))

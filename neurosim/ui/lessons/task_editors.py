"""The lesson editor's form for one task (a question or a goal), and the making of new tasks."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from neurosim.engine.architecture import Architecture
from neurosim.language import InputError, read_number, read_whole, show_full, tr, tr_noop
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.lesson import (
    AnswerTask,
    AnyTask,
    ChoiceTask,
    Condition,
    GoalTask,
    NumberTask,
    TableTask,
    Text,
    WrittenTask,
)
from neurosim.teaching.lessons.lesson_pages import localized, with_localized
from neurosim.teaching.lessons.measures import MEASURES
from neurosim.ui.settings.form import labelled
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice, TextField

# Each kind of task, with its name in the editor.
KINDS: dict[type, str] = {
    NumberTask: tr_noop("Predict the selected number"),
    AnswerTask: tr_noop("Work out a number of your own"),
    TableTask: tr_noop("Fill in the Steps table"),
    ChoiceTask: tr_noop("Choose an answer"),
    GoalTask: tr_noop("Reach a goal"),
    WrittenTask: tr_noop("Explain in words"),
}
# A multiple-choice task has fields for at least this many answers.
_MIN_OPTIONS = 4
# A table task can be limited to one of the first so many positions of a sequence.
_MAX_POSITIONS = 8


class _TablePart(NamedTuple):
    """The part of the Steps table that a TableTask asks for, as in that task's fields."""

    forward: bool = False
    layer: int | None = None
    position: int | None = None


def new_task(session: Session, kind: type) -> AnyTask:
    """Return a task of one of the KINDS, with first values for the teacher to edit."""
    if kind is NumberTask:
        return _task_for_selected_number(session)
    if kind is TableTask:
        examples = min(session.snapshot.compiled.training_count, 8)
        return TableTask(tr("Fill in the Steps table."), examples=examples)
    if kind is GoalTask:
        return GoalTask(tr("Get every example right."), when=(Condition("accuracy", at_least=1),))
    if kind is AnswerTask:
        return AnswerTask(answer=0)
    if kind is ChoiceTask:
        return ChoiceTask(right=0)
    return WrittenTask()


def _task_for_selected_number(session: Session) -> NumberTask:
    """Return a task that asks for the selected number. Raises InputError if it cannot be asked."""
    snapshot = session.snapshot
    quantity = session.focus
    cannot_be_asked = ("input", "inner", "target", "weight", "passed")
    if not quantity or not snapshot.trace.has_update or quantity.kind in cannot_be_asked:
        raise InputError(
            tr("First step to an example, and click the number that students must work out.")
        )
    # A quantity counts examples from the start of its batch, and a task from that of the run.
    example = snapshot.example - snapshot.column + quantity.example
    ask = tr(
        "For example {n}, work out: {name}.",
        name=session.trace_view.name(quantity),
        n=example % snapshot.compiled.training_count + 1,
    )
    return NumberTask(
        ask=ask,
        points=1,
        example=checked(NumberTask, "example", example),
        of=checked(NumberTask, "of", quantity.kind),
        layer=quantity.layer,
        unit=quantity.unit,
        source=quantity.source,
    )


class TaskEditor:
    """Makes the form for one task, as its `widget`.

    `on_change` is given the edited task, or None if the teacher removes it.
    """

    def __init__(
        self,
        task: AnyTask,
        architecture: Architecture,
        on_change: Callable[[AnyTask | None], object],
    ) -> None:
        self.task = task
        self._on_change = on_change
        remove = factory.tool_button("×", partial(on_change, None), tr("Remove this question"))
        parts: list[factory.Part] = [
            factory.row(factory.label(tr(KINDS[type(task)]), "strong"), remove)
        ]
        parts.append(self._wording_field(tr("Question"), "ask"))
        if isinstance(task, AnswerTask):
            parts += [
                self._number_field(tr("Right answer"), "answer", read_number),
                self._number_field(tr("Give or take"), "tolerance", read_number),
                self._wording_field(tr("Hint after a wrong answer"), "hint"),
                self._wording_field(tr("Why it is right"), "why"),
            ]
        if isinstance(task, TableTask):
            parts += self._table_fields(task, architecture)
        if isinstance(task, ChoiceTask):
            parts += self._choice_fields(task)
        if isinstance(task, GoalTask):
            for index, condition in enumerate(task.when):
                parts += self._condition_fields(index, condition)
        parts.append(self._number_field(tr("Points"), "points", read_number))
        self.widget = factory.container(factory.column(*parts, margin=8, spacing=4), "task")

    def _update(self, **values: Any) -> None:
        """Change some fields of the task, and report the result."""
        self.task = replace(self.task, **values)
        self._on_change(self.task)

    @staticmethod
    def _text_field(name: str, text: str, accept: Callable[[str], object]) -> TextField:
        """Return a text field that goes on showing whatever `accept` has accepted."""

        def take(typed: str) -> None:
            accept(typed)
            field.present(typed)

        field = factory.with_name_and_tip(TextField(take), name)
        field.setPlaceholderText(name)
        field.present(text)
        return field

    def _number_field(self, name: str, key: str, read: Callable[[str], float]) -> QWidget:
        """Return a labelled field for the task's number called `key`, which `read` parses."""

        def accept(text: str) -> None:
            self._update(**{key: checked(type(self.task), key, read(text))})

        return labelled(
            name, self._text_field(name, show_full(getattr(self.task, key) or 0), accept)
        )

    def _wording_field(self, name: str, key: str) -> TextField:
        """Return a field for the task's text called `key`, in the current language."""

        def accept(text: str) -> None:
            self._update(**{key: with_localized(getattr(self.task, key), text)})

        return self._text_field(name, localized(getattr(self.task, key)), accept)

    def _list_item_field(self, name: str, key: str, index: int) -> TextField:
        """Return a field for one item of the task's list of texts called `key`.

        The list grows to hold the item, and empty texts at its end are dropped.
        """

        def padded() -> list[Text]:
            texts = getattr(self.task, key)
            return [*texts, *[""] * (index + 1 - len(texts))]

        def accept(text: str) -> None:
            texts = padded()
            texts[index] = with_localized(texts[index], text)
            while texts and not localized(texts[-1]):
                texts.pop()
            self._update(**{key: tuple(texts)})

        return self._text_field(name, localized(padded()[index]), accept)

    def _table_fields(self, task: TableTask, architecture: Architecture) -> list[factory.Part]:
        """Return the fields that say which part of the Steps table to fill in."""
        options = {
            _TablePart(): tr("The whole table"),
            _TablePart(forward=True): tr("The forward pass"),
        }
        if architecture.depth > 1:
            positions = range(min(architecture.sequence_length, _MAX_POSITIONS))
            for layer, spec in enumerate(architecture.specs):
                name = tr("Forward, layer {n}", n=layer + 1)
                options[_TablePart(layer=layer)] = name
                if not spec.outputs_sequence:
                    continue
                for position in positions:
                    where = tr("position {n}", n=position + 1)
                    options[_TablePart(layer=layer, position=position)] = f"{name}, {where}"
        part = Choice(lambda chosen: self._update(**chosen._asdict()))
        part.present(options, _TablePart(task.forward, task.layer, task.position))
        examples = self._number_field(tr("Examples"), "examples", read_whole)
        return [factory.with_name_and_tip(part, tr("What to fill in")), examples]

    def _choice_fields(self, task: ChoiceTask) -> list[factory.Part]:
        """Return the fields for each answer and why it is wrong, and for which is right."""
        names = [tr("Answer {n}", n=n + 1) for n in range(max(len(task.options), _MIN_OPTIONS))]
        parts: list[factory.Part] = []
        for n, name in enumerate(names):
            reason = self._list_item_field(tr("Why answer {n} is wrong", n=n + 1), "reasons", n)
            indented = factory.row(reason)
            indented.setContentsMargins(theme.control_px(16), 0, 0, 0)
            parts += [self._list_item_field(name, "options", n), indented]
        right = Choice(lambda number: self._update(right=number))
        right.present(dict(enumerate(names)), task.right)
        return [
            *parts,
            labelled(tr("Right answer"), right),
            self._wording_field(tr("Why it is right"), "why"),
        ]

    def _condition_fields(self, index: int, condition: Condition) -> list[factory.Part]:
        """Return the fields for one condition of a goal: a measure, and its bounds."""

        def update(**values: Any) -> None:
            assert isinstance(self.task, GoalTask)
            when = list(self.task.when)
            when[index] = replace(when[index], **values)
            self._update(when=tuple(when))

        def bound_field(name: str, key: str) -> QWidget:
            def accept(typed: str) -> None:
                update(**{key: read_number(typed) if typed.strip() else None})

            value = getattr(condition, key)
            text = "" if value is None else show_full(value)
            return labelled(name, self._text_field(name, text, accept))

        titles = {key: tr(measure.title) for key, measure in MEASURES.items()}
        choice = factory.with_name_and_tip(
            Choice(lambda key: update(measure=key)),
            tr("What is measured"),
            tr("A share goes from 0 to 1."),
        )
        choice.present(titles, condition.measure)
        return [
            choice,
            bound_field(tr("At least"), "at_least"),
            bound_field(tr("At most"), "at_most"),
        ]

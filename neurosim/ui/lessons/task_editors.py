"""Writing one task of a lesson: its words, its points, and what its kind needs."""

from collections.abc import Callable
from functools import partial
from typing import Any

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
from neurosim.teaching.lessons.lesson_pages import reworded, worded
from neurosim.teaching.lessons.measures import MEASURES
from neurosim.ui.settings.form import labelled
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice, TextField

KINDS: dict[type, str] = {
    NumberTask: tr_noop("Predict the selected number"),
    AnswerTask: tr_noop("Work out a number of your own"),
    TableTask: tr_noop("Fill in the Steps table"),
    ChoiceTask: tr_noop("Choose an answer"),
    GoalTask: tr_noop("Reach a goal"),
    WrittenTask: tr_noop("Explain in words"),
}
_OPTIONS, _POSITIONS = 4, 8


def new_task(session: Session, kind: type) -> AnyTask:
    if kind is NumberTask:
        q = session.focus
        if (
            not q
            or not session.snapshot.trace.update
            or q.kind in ("input", "inner", "target", "weight", "passed")
        ):
            raise InputError(
                tr("First step to an example, and click the number that students must work out.")
            )
        example = session.snapshot.example - session.snapshot.column + q.example
        ask = tr(
            "For example {n}, work out: {name}.",
            name=session.trace_view.name(q),
            n=example % session.snapshot.compiled.training_count + 1,
        )
        return NumberTask(
            ask,
            1,
            checked(NumberTask, "example", example),
            checked(NumberTask, "of", q.kind),
            q.layer,
            q.unit,
            q.source,
        )
    if kind is TableTask:
        return TableTask(
            tr("Fill in the Steps table."),
            examples=min(session.snapshot.compiled.training_count, 8),
        )
    if kind is GoalTask:
        return GoalTask(tr("Get every example right."), when=(Condition("accuracy", at_least=1),))
    if kind is AnswerTask:
        return AnswerTask(answer=0)
    return ChoiceTask(right=0) if kind is ChoiceTask else WrittenTask()


class TaskEditor:
    """`change` is given the edited task, or None to remove it."""

    def __init__(
        self, task: AnyTask, architecture: Architecture, change: Callable[[AnyTask | None], object]
    ) -> None:
        self.task, self._change = task, change
        remove = factory.tool("×", partial(change, None), tr("Remove this question"))
        parts: list[factory.Part] = [
            factory.row(factory.label(tr(KINDS[type(task)]), "strong"), remove)
        ]
        parts.append(self._words(tr("Question"), "ask"))
        if isinstance(task, AnswerTask):
            parts += [
                self._number(tr("Right answer"), "answer", read_number),
                self._number(tr("Give or take"), "tolerance", read_number),
                self._words(tr("Hint after a wrong answer"), "hint"),
                self._words(tr("Why it is right"), "why"),
            ]
        if isinstance(task, TableTask):
            parts += self._table(task, architecture)
        if isinstance(task, ChoiceTask):
            parts += self._choice(task)
        if isinstance(task, GoalTask):
            parts += [
                part
                for number, condition in enumerate(task.when)
                for part in self._condition(number, condition)
            ]
        parts.append(self._number(tr("Points"), "points", read_number))
        self.widget = factory.holding(factory.column(*parts, margin=8, spacing=4), "task")

    def _put(self, **values: Any) -> None:
        self.task = replace(self.task, **values)
        self._change(self.task)

    @staticmethod
    def _field(name: str, text: str, accept: Callable[[str], object]) -> TextField:
        def take(typed: str) -> None:
            accept(typed)
            field.present(typed)

        field = factory.described(TextField(take), name)
        field.setPlaceholderText(name)
        field.present(text)
        return field

    def _number(self, name: str, key: str, read: Callable[[str], float]) -> QWidget:
        def accept(text: str) -> None:
            self._put(**{key: checked(type(self.task), key, read(text))})

        return labelled(name, self._field(name, show_full(getattr(self.task, key) or 0), accept))

    def _words(self, name: str, key: str) -> TextField:
        def accept(text: str) -> None:
            self._put(**{key: reworded(getattr(self.task, key), text)})

        return self._field(name, worded(getattr(self.task, key)), accept)

    def _listed(self, name: str, key: str, number: int) -> TextField:
        """One of a list of texts, which ends with the last that is not empty."""

        def padded() -> list[Text]:
            texts = getattr(self.task, key)
            return [*texts, *[""] * (number + 1 - len(texts))]

        def accept(text: str) -> None:
            texts = padded()
            texts[number] = reworded(texts[number], text)
            while texts and not worded(texts[-1]):
                texts.pop()
            self._put(**{key: tuple(texts)})

        return self._field(name, worded(padded()[number]), accept)

    def _table(self, task: TableTask, architecture: Architecture) -> list[factory.Part]:
        """Each choice is the task's `forward`, `layer` and `position`."""
        options: dict[tuple[bool, int | None, int | None], str] = {
            (False, None, None): tr("The whole table"),
            (True, None, None): tr("The forward pass"),
        }
        for layer, spec in enumerate(architecture.specs if architecture.depth > 1 else ()):
            options[False, layer, None] = name = tr("Forward, layer {n}", n=layer + 1)
            for position in range(
                min(architecture.sequence_length, _POSITIONS) * spec.outputs_sequence
            ):
                options[False, layer, position] = f"{name}, {tr('position {n}', n=position + 1)}"
        part = Choice(lambda key: self._put(forward=key[0], layer=key[1], position=key[2]))
        part.present(options, (task.forward, task.layer, task.position))
        examples = self._number(tr("Examples"), "examples", read_whole)
        return [factory.described(part, tr("What to fill in")), examples]

    def _choice(self, task: ChoiceTask) -> list[factory.Part]:
        names = [tr("Answer {n}", n=n + 1) for n in range(max(len(task.options), _OPTIONS))]
        parts: list[factory.Part] = []
        for n, name in enumerate(names):
            reason = self._listed(tr("Why answer {n} is wrong", n=n + 1), "reasons", n)
            parts += [self._listed(name, "options", n), indented := factory.row(reason)]
            indented.setContentsMargins(theme.ui(16), 0, 0, 0)
        right = Choice(lambda number: self._put(right=number))
        right.present(dict(enumerate(names)), task.right)
        return [
            *parts,
            labelled(tr("Right answer"), right),
            self._words(tr("Why it is right"), "why"),
        ]

    def _condition(self, number: int, condition: Condition) -> list[factory.Part]:
        def put(**values: Any) -> None:
            assert isinstance(self.task, GoalTask)
            when = list(self.task.when)
            when[number] = replace(when[number], **values)
            self._put(when=tuple(when))

        def bound(name: str, key: str) -> QWidget:
            value = getattr(condition, key)
            text = "" if value is None else show_full(value)
            return labelled(
                name,
                self._field(
                    name,
                    text,
                    lambda typed: put(**{key: read_number(typed) if typed.strip() else None}),
                ),
            )

        measure = factory.described(
            Choice(lambda key: put(measure=key)),
            tr("What is measured"),
            tr("A share goes from 0 to 1."),
        )
        measure.present({key: tr(each.title) for key, each in MEASURES.items()}, condition.measure)
        return [measure, bound(tr("At least"), "at_least"), bound(tr("At most"), "at_most")]

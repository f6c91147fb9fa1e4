"""Predict, then check: the numbers that a student works out, and a verdict on each answer."""

import contextlib
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.engine.activations import ACTIVATIONS, LEAK
from neurosim.engine.network import threshold
from neurosim.engine.units import Units
from neurosim.lab.stages import Position, stages_at
from neurosim.language import InputError, read_number, tr
from neurosim.project.document import NumberTask
from neurosim.teaching.explain import Scene, explain
from neurosim.teaching.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.teaching.steps import StepTable

GIVEN = ("step", "inputs", "unit", "target", "check")


class Blank(NamedTuple):
    """A number to work out: the run's example that it belongs to, and which of its numbers."""

    example: int
    quantity: Quantity

    def __str__(self) -> str:
        return ".".join(map(str, (self.example, *self.quantity[:4])))


class Verdict(NamedTuple):
    right: bool
    hint: str = ""


def cell_blanks(table: StepTable, row: int, column: int) -> list[Blank]:
    """The numbers that a cell of the step table holds, if they are the student's to find."""
    example, place = table.locate(row)
    if place is None or table.columns[column].kind in GIVEN:
        return []
    cell = table.row(row).cells[column]
    if not (q := cell.quantity) or q.kind == "weight":
        return []
    return [Blank(example, q._replace(source=q.source + k)) for k in range(len(cell.values))]


def example_blanks(table: StepTable, example: int) -> list[Blank]:
    """In the order in which they can be worked out."""
    rows = range(table.index(example), table.index(example) + len(table.units))
    blanks = [
        b
        for row in rows
        for column in range(len(table.columns))
        for b in cell_blanks(table, row, column)
    ]
    return sorted(blanks, key=lambda blank: _stage_number(table, blank))


def task_blank(table: StepTable, task: NumberTask) -> Blank:
    problem, sizes = table.problem, table.problem.shape.sizes
    q = Quantity(
        task.of, task.layer, task.unit, task.source, task.example % problem.count % problem.batch
    )
    exists = q.layer < len(sizes) - 1 and q.unit < sizes[q.layer + 1] and q.source <= sizes[q.layer]
    near = problem.updates_at(task.example) * table.run.seconds_per_update < 5
    if not (
        exists
        and near
        and (q.kind != "miss" or q.layer == len(sizes) - 2)
        and table.scene(task.example).has(q)
    ):
        raise InputError(tr("This question asks for a number that its scene does not have."))
    return Blank(task.example, q)


def just_before(table: StepTable, blank: Blank) -> Position:
    """The last position at which a number is still unknown."""
    return Position(blank.example, max(_stage_number(table, blank) - 1, 1))


def split_answers(text: str, count: int) -> list[str]:
    """The numbers typed into one cell. Raises InputError for any that is not one."""
    parts = re.split(r"\s*;\s*|,?\s+", text.strip().strip("()")) if count > 1 else [text.strip()]
    if len(parts) != count:
        raise InputError(tr("Type {n} numbers, with ; between them.", n=count))
    for part in parts:
        read_number(part)
    return parts


def agrees(text: str, value: Any) -> bool:
    """Exactly, or by honest rounding: to two decimals or to two figures, or finer.

    From two figures up the last may be off by one, as when a calculator's display is cut short.
    """
    typed, value = read_number(text), float(value)
    if math.isclose(typed, value, rel_tol=1e-9, abs_tol=1e-12):
        return True
    match = re.fullmatch(r"[-+−]?([0-9]*)[.,]([0-9]+)", text.strip())
    if not match or not math.isfinite(value):
        return False
    decimals, figures = len(match[2]), len((match[1] + match[2]).lstrip("0"))
    was_rounded = not math.isclose(round(value, decimals), value, rel_tol=1e-9, abs_tol=1e-12)
    miss = abs(typed - value) * 10**decimals
    return was_rounded and (
        miss < 1
        if figures >= 2
        else miss <= 0.5 and (decimals >= 3 or (decimals == 2 and figures == 1))
    )


class Sheet:
    """A student's answers for a run, by blank."""

    def __init__(self, table: StepTable, answers: Mapping[str, str]) -> None:
        self.table, self.answers = table, answers

    def answer(self, blank: Blank) -> str:
        """Whatever is no number counts as no answer."""
        try:
            read_number(text := self.answers.get(str(blank), ""))
        except InputError:
            return ""
        return text

    def is_right(self, blank: Blank) -> bool:
        """It is the engine's number, or what the rounded numbers before it give."""
        if not (text := self.answer(blank)):
            return False
        scene = self.table.scene(blank.example)
        value = float(scene.value(blank.quantity))
        if agrees(text, value):
            return True
        if scene.book.shape.dtype == "object":
            return False
        return abs(read_number(text) - value) <= 0.02 * max(abs(value), 0.05) and any(
            not math.isclose(worked, value, rel_tol=1e-9)
            and agrees(text, worked)
            and self._rests_on_right(blank)
            for worked in self._from_own_numbers(blank)
        )

    def follows(self, blank: Blank) -> bool:
        """It is what the student's own earlier numbers give, whether or not those are right."""
        text = self.answer(blank)
        return bool(text) and any(agrees(text, worked) for worked in self._from_own_numbers(blank))

    def judge(self, blank: Blank) -> Verdict:
        if self.is_right(blank):
            return Verdict(True)
        text, scene = self.answer(blank), self.table.scene(blank.example)
        for value, hint in _slips(self.table, blank):
            if agrees(text, value):
                return Verdict(False, hint)
        value = float(scene.value(blank.quantity))
        if scene.book.shape.dtype != "object" and abs(read_number(text) - value) < 0.1 * abs(value):
            return Verdict(False, tr("Close. Keep more decimals as you go."))
        return Verdict(False, tr("Not yet.") + " " + reminder(scene, blank.quantity))

    def _rests_on_right(self, blank: Blank) -> bool:
        scene = self.table.scene(blank.example)
        formula = explain(scene, blank.quantity).formula
        values = (
            [(self._own(blank.example, q), float(scene.value(q))) for q in formula.operands()]
            if formula
            else []
        )
        return all(abs(own - true) <= 0.01 * max(abs(true), 1) for own, true in values)

    def _own(self, example: int, q: Quantity) -> float:
        """What the student had in hand: their answer, or else what their answers give."""
        problem, scene = self.table.problem, self.table.scene(example)
        first = problem.step_at(problem.updates_at(example))
        if q.kind == "weight" and first:
            column = (first - 1) % problem.count % problem.batch
            if text := self.answer(Blank(first - 1, q._replace(kind="new", example=column))):
                return read_number(text)
        blank = Blank(example if q.kind in WEIGHT_KINDS else first + q.example, q)
        if text := self.answer(blank):
            return read_number(text)
        if q.kind in ("change", "gradient", "passed", "mean", "square"):
            return next(self._from_own_numbers(blank), math.nan)
        return float(scene.value(q))

    def _from_own_numbers(self, blank: Blank) -> Iterator[float]:
        (example, q), scene = blank, self.table.scene(blank.example)
        formula = explain(scene, q).formula

        def own(operand: Quantity) -> float:
            return self._own(example, operand)

        def shown(operand: Quantity) -> float:
            return round(own(operand), scene.book.notation.digits)

        def by_own_error(operand: Quantity) -> float:
            """The update is written with target − output, and a student takes their own error."""
            if operand.kind in ("output", "sum"):
                return own(operand.like("target")) - own(operand.like("miss"))
            return own(operand)

        if formula is None:
            yield float(scene.value(q))
        elif formula.form == "because":
            yield _at_an_edge(scene, q, own(q.like("sum")))
        else:
            stepped = q.kind == "change" and scene.book.problem.has_step_rule
            for value_of in (by_own_error, own) if stepped else (own, shown):
                with contextlib.suppress(ArithmeticError, ValueError):
                    yield formula.work(value_of)


def reminder(scene: Scene, q: Quantity) -> str:
    """How a number is found, in words that do not depend on the answer."""
    if q.kind == "change" and scene.book.problem.has_step_rule and _is_plain(scene):
        return tr("The change is the rate, times the unit's error, times this weight's input.")
    return explain(scene, q).sentence


def _is_plain(scene: Scene) -> bool:
    training = scene.trace.training
    return (
        training.optimizer == "sgd" and scene.trace.size == 1 and not (training.l1 or training.l2)
    )


def _stage_number(table: StepTable, blank: Blank) -> int:
    stages, stage = stages_at(table.problem, blank.example), blank.quantity.stage
    return stages.get(stage) or stages.get(stage._replace(part=""), len(stages))


def _at_an_edge(scene: Scene, q: Quantity, total: float, **conventions: Any) -> float:
    """A step's output, or a ReLU's slope, for any sum."""
    shape, name = scene.book.shape, scene.activation(q)
    if q.kind == "slope":
        return 1 if total > 0 else LEAK * (name == "leaky_relu")
    edge = threshold(shape.head(q.unit)) if scene.loss_of(q) else 0
    units = Units(
        np.full((1, 1), total),
        np.zeros((1, 1)),
        np.zeros((3, 1, 1)),
        replace(shape.conventions, **conventions),
        edge,
    )
    ACTIVATIONS[name].forward(units)
    return float(units.output[0, 0])


def _slips(table: StepTable, blank: Blank) -> Iterator[tuple[float, str]]:
    """What the usual slips would give, each with its hint."""
    scene, q = table.scene(blank.example), blank.quantity
    value, rate = float(scene.value(q)), scene.trace.training.rate or 1
    formula = explain(scene, q).formula
    wrong_sign = tr("Check the sign: which is taken from which?")
    no_rate = tr("Have you multiplied by the learning rate?")

    def reworked(weights_of: Scene, kind: Kind) -> float:
        assert formula
        return formula.work(
            lambda k: weights_of.value(k.like(kind)) if k.kind == "weight" else scene.value(k)
        )

    if q.kind == "sum":
        bias = q._replace(kind="weight", source=scene.book.shape.sizes[q.layer])
        yield (
            value - scene.book.bias_input * float(scene.value(bias)),
            tr("Have you counted the bias?"),
        )
        if blank.example:
            yield (
                reworked(table.scene(blank.example - 1), "weight"),
                tr("Use the weights as the last example left them."),
            )
    if q.kind in ("sum", "error") and formula:
        yield reworked(scene, "new"), tr("The new weights count only from the next example.")
    if q.kind == "output" and scene.activation(q) in ("step", "sign"):
        other = 1 - scene.book.shape.conventions.step_at_zero
        tie = _at_an_edge(scene, q, float(scene.value(q.like("sum"))), step_at_zero=other)
        yield tie, tr("The sum is exactly at the threshold: is the rule ≥ or >?")
    if q.kind == "output":
        yield float(scene.value(q.like("sum"))), tr("That is the sum. Now apply the activation.")
    if q.kind == "delta" and scene.has(q.like("slope")):
        yield (
            float(scene.value(q.like("error"))),
            tr("Have you multiplied by the activation's slope?"),
        )
        if not scene.loss_of(q) and (arriving := explain(scene, q.like("error")).formula):
            early = arriving.work(lambda k: scene.value(k.like("new") if k.kind == "weight" else k))
            yield (
                early * float(scene.value(q.like("slope"))),
                tr("The new weights count only from the next example."),
            )
    if q.kind == "loss" and scene.book.shape.conventions.half:
        yield 2 * value, tr("Have you halved it?")
    if q.kind == "change":
        yield value / rate, no_rate
    if q.kind == "new":
        old, change = (float(scene.value(q.like(kind))) for kind in ("weight", "change"))
        yield from ((old - change, wrong_sign), (old + change / rate, no_rate))
        yield change, tr("That is the change. Add it to the old weight.")
    yield -value, wrong_sign

"""What a student is given for the numbers that a scene asks for, on paper and in a project."""

from collections.abc import Sequence
from functools import cached_property

from neurosim.export.homework.needed_formulas import needed_formulas
from neurosim.teaching.exercises.blanks import Blank, stage_number
from neurosim.teaching.exercises.checking import AnswerSheet
from neurosim.teaching.lessons.questions import Question
from neurosim.teaching.notation.quantities import WEIGHT_KINDS


class Givens:
    """The examples, layers and worked numbers that all the questions on one scene need."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.table = questions[0].table
        self._asked = [blank for question in questions for blank in question.all_blanks]
        compiled = self.table.compiled
        # This is the position just before the first number that is asked for.
        self.step, self._stage = min(q.waiting_at(q.all_blanks[0]) for q in questions)
        first_update = compiled.updates_at(self.step)
        last = max(self._asked).example
        self.examples = range(compiled.step_at(first_update), last + 1)
        phases = {self.table.formatter.stage(blank.quantity).phase for blank in self._asked}
        # Otherwise the questions are about the forward pass alone, with fixed weights.
        self.learns = phases != {"predict"} or compiled.updates_at(last) > first_update
        # Only the first `depth` layers take part.
        deepest = max(blank.quantity.layer for blank in self._asked)
        self.depth = compiled.architecture.depth if self.learns else deepest + 1

    def formulas(self) -> list[str]:
        depth = None if self.learns else self.depth
        return needed_formulas(self.table.trace_view(self.step), depth, has_row_per_unit=False)

    def has(self, blank: Blank) -> bool:
        """Tell whether a number that has been worked out already is needed for the answers.

        Any other is left out, since it may be the answer to a question on another page.
        """
        return self._is_known(blank) and self._group_of(blank) in self._needed

    def _is_known(self, blank: Blank) -> bool:
        """Tell whether a number has been worked out before the first question."""
        if blank.quantity.kind in (*WEIGHT_KINDS, "input", "target"):
            return False
        return (blank.example, stage_number(self.table, blank)) <= (self.step, self._stage)

    def _group_of(self, blank: Blank) -> object:
        """Return what a number is given together with: a table's whole column, or a map's cell."""
        q = blank.quantity
        if self.table.compiled.architecture.specs[q.layer].outputs_maps:
            return q
        return q.kind, q.layer, q.source

    @cached_property
    def _needed(self) -> set[object]:
        """Follow the answers' formulas back until they reach numbers that are known."""
        sheet = AnswerSheet(self.table, {})
        waiting = list(self._asked)
        seen = set()
        needed = set()
        while waiting:
            blank = waiting.pop()
            is_start = blank.quantity.kind in ("weight", "input", "target")
            if is_start or blank in seen or blank.example < self.examples.start:
                continue
            seen.add(blank)
            if self._is_known(blank):
                needed.add(self._group_of(blank))
            else:
                waiting += (operand for operand, _ in sheet.operands(blank))
        return needed

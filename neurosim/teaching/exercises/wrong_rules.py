"""Telling a wrong rule, which a student uses every time, from a slip, which they make once.

A table uses each of its formulas in several cells. A student holds a wrong rule if they got a
formula wrong at least twice, and no cell shows that they know the right one. One wrong cell is
always a slip, even if the table has no other chance to use its formula. `credit.py` limits the
points of a table that shows a wrong rule.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal

from neurosim.language import read_number
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import AnswerSheet, agrees
from neurosim.teaching.notation.quantities import WEIGHT_KINDS

# What marking found in one cell. "carried" is wrong, but follows from the student's own earlier
# numbers; "slip" is any other wrong number; "blank" was not answered.
Finding = Literal["right", "carried", "slip", "blank"]

_LEAST_USES = 2


def holds_wrong_rule(sheet: AnswerSheet, findings: Mapping[Blank, Finding]) -> bool:
    """Return whether the student applies some formula of the table wrongly every time."""
    slips = [blank for blank, finding in findings.items() if finding == "slip"]
    slip_counts = Counter(formula for blank in slips for formula in _formulas_of(sheet, blank))
    for formula, count in slip_counts.items():
        if count < _LEAST_USES:
            continue
        cells = [blank for blank in findings if formula in _formulas_of(sheet, blank)]
        wrong = [blank for blank in cells if findings[blank] == "slip"]
        # A cell that is right without following from the student's own numbers proves nothing.
        well_worked = [blank for blank in cells if blank not in wrong and sheet.follows(blank)]
        if _is_never_right(sheet, wrong, well_worked):
            return True
        if _repeats_a_usual_slip(sheet, wrong, well_worked):
            return True
    return False


def _formulas_of(sheet: AnswerSheet, blank: Blank) -> Iterator[object]:
    """Yield a key for each formula that a student would say this cell is a case of."""
    trace_view = sheet.table.trace_view(blank.example)
    architecture = trace_view.formatter.architecture
    quantity = blank.quantity
    kind = quantity.kind
    if kind in WEIGHT_KINDS:
        # A student may be wrong about all of them, or only about the biases or the weights.
        yield kind
        yield kind, trace_view.formatter.is_bias(quantity.layer, quantity.source)
    elif kind == "inner":
        yield kind, architecture.inner[quantity.source].symbol
    elif kind == "sum":
        yield kind, architecture.specs[quantity.layer].kind
    elif kind in ("output", "slope"):
        yield kind
        yield kind, trace_view.activation(quantity)
    else:
        # An output's errors come from its loss, and a hidden unit's from the next layer.
        yield kind, trace_view.loss_of(quantity)


def _is_never_right(sheet: AnswerSheet, wrong: list[Blank], well_worked: list[Blank]) -> bool:
    """Return whether a formula failed wherever there was something to work out."""
    if all(_is_only_rounded(sheet, blank) for blank in wrong):
        return False
    if not well_worked:
        return True
    if not all(_is_trivial(sheet, blank) for blank in well_worked):
        return False
    return sum(not _is_trivial(sheet, blank) for blank in wrong) >= _LEAST_USES


def _is_only_rounded(sheet: AnswerSheet, blank: Blank) -> bool:
    """Return whether a slip is only the right number with too few decimals."""
    typed = read_number(sheet.answer(blank))
    return typed == round(sheet.worked(blank), 1) and typed != 0


def _is_trivial(sheet: AnswerSheet, blank: Blank) -> bool:
    """Return whether a cell is 0 or an unchanged weight, which most wrong rules get right too."""
    if blank.quantity.kind == "new":
        blank = blank._replace(quantity=blank.quantity.with_kind("change"))
    return math.isclose(sheet.worked(blank), 0, abs_tol=1e-9)


def _repeats_a_usual_slip(sheet: AnswerSheet, wrong: list[Blank], well_worked: list[Blank]) -> bool:
    """Return whether one of the usual slips is repeated, and no well-worked cell rules it out.

    This finds a known wrong rule even where it happens to give some of the right numbers.
    """
    uses = Counter[str]()
    for blank in wrong:
        text = sheet.answer(blank)
        uses.update({slip.rule for slip in sheet.possible_slips(blank) if agrees(text, slip.value)})
    repeated = {rule for rule, count in uses.items() if count >= _LEAST_USES}
    if not repeated:
        return False
    for blank in well_worked:
        for slip in sheet.possible_slips(blank):
            if not agrees(sheet.answer(blank), slip.value):
                repeated.discard(slip.rule)
    return bool(repeated)

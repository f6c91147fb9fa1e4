"""Telling a wrong rule, which a student uses every time, from a slip, which they make once.

A table uses each of its formulas in several cells. A student holds a wrong rule if they got a
formula wrong at least twice, and no cell shows that they know the right one. One wrong cell is
always a slip, even if the table has no other chance to use its formula.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from neurosim.language import read_number
from neurosim.teaching.answers import Sheet, agrees
from neurosim.teaching.exercise import Blank
from neurosim.teaching.quantities import WEIGHT_KINDS

# "carried" is wrong, but follows from the student's own earlier numbers.
Finding = Literal["right", "carried", "slip", "blank"]

_LEAST_USES = 2


def holds_wrong_rule(sheet: Sheet, findings: Mapping[Blank, Finding]) -> bool:
    if sum(found == "slip" for found in findings.values()) < _LEAST_USES:
        return False
    # For each formula, whether each of its answered cells is a slip.
    uses: dict[object, dict[Blank, bool]] = defaultdict(dict)
    for blank, found in findings.items():
        # A cell that is right without following from the student's own numbers proves nothing.
        if found in ("slip", "carried") or (found == "right" and sheet.follows(blank)):
            for formula in _formulas_of(sheet, blank):
                uses[formula][blank] = found == "slip"
    return any(
        _is_never_right(sheet, cells) or _repeats_a_usual_slip(sheet, cells)
        for cells in uses.values()
        if sum(cells.values()) >= _LEAST_USES
    )


def _formulas_of(sheet: Sheet, blank: Blank) -> Iterator[object]:
    """Yield a name for each formula that a student would say this cell is a case of."""
    working, q = sheet.table.working(blank.example), blank.quantity
    if q.kind in WEIGHT_KINDS:
        # A student may be wrong about all of them, or only about the biases or the weights.
        yield q.kind
        yield q.kind, working.book.is_bias(q.layer, q.source)
    elif q.kind == "inner":
        yield q.kind, working.book.shape.inner[q.source].symbol
    elif q.kind == "sum":
        yield q.kind, working.book.shape.plans[q.layer].kind
    elif q.kind in ("output", "slope"):
        yield q.kind
        yield q.kind, working.activation(q)
    else:
        # The errors of an output come from its loss, and those of a hidden unit from above.
        yield q.kind, working.loss_of(q)


def _is_never_right(sheet: Sheet, cells: Mapping[Blank, bool]) -> bool:
    """Find a wrong rule of any kind, by its failing wherever there was something to work out."""
    if all(_is_rounded(sheet, blank) for blank, is_slip in cells.items() if is_slip):
        return False
    telling = [is_slip for blank, is_slip in cells.items() if not _is_trivial(sheet, blank)]
    return all(cells.values()) or (len(telling) >= _LEAST_USES and all(telling))


def _is_rounded(sheet: Sheet, blank: Blank) -> bool:
    """Tell whether a slip is only the right number with too few decimals."""
    return read_number(sheet.answer(blank)) == round(sheet.worked(blank), 1) != 0


def _is_trivial(sheet: Sheet, blank: Blank) -> bool:
    """Tell whether the cell is 0 or an unchanged weight, which most wrong rules get right too."""
    if blank.quantity.kind == "new":
        blank = blank._replace(quantity=blank.quantity.like("change"))
    return math.isclose(sheet.worked(blank), 0, abs_tol=1e-9)


def _repeats_a_usual_slip(sheet: Sheet, cells: Mapping[Blank, bool]) -> bool:
    """Find a known wrong rule, even where it happens to give some of the right numbers."""
    used: dict[str, set[Blank]] = defaultdict(set)
    avoided = set()
    for blank, is_slip in cells.items():
        for slip in sheet.possible_slips(blank):
            fits = agrees(sheet.answer(blank), slip.value)
            if fits and is_slip:
                used[slip.rule].add(blank)
            elif not fits and not is_slip:
                avoided.add(slip.rule)
    return any(len(blanks) >= _LEAST_USES for rule, blanks in used.items() if rule not in avoided)

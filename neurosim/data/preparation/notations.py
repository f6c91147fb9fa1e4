"""Numbers that are not written as plain numbers.

There are three notations: an Italian school mark (6+ is 6.25), a score ("7/10" is 7), and a
labelled step of a scale ("5 - Very much" is 5).
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_MARK_SUFFIXES = {
    "+": 0.25,
    "++": 0.5,
    "-": -0.25,
    "--": -0.5,
    "½": 0.5,
    " 1/2": 0.5,
    "e mezzo": 0.5,
}
_MARK = re.compile(rf"(10|[1-9]) ?({'|'.join(map(re.escape, _MARK_SUFFIXES))})")
_SCORE = re.compile(r"(-?[0-9]{1,4}(?:[.,][0-9]{1,2})?) ?/ ?([0-9]{1,4})")
_LABELLED_STEP = re.compile(
    r"(-?[0-9]{1,2}) ?[-=:.)(] ?[^\W\d]\D+|[^\W\d]\D+(?: \(| [-=] )([0-9]{1,2})\)?"
)
_DASHES = str.maketrans("−–—", "---")


def read_notation(text: str, unit: str, is_marks: bool) -> float | None:
    """Read a school mark such as 6+, a score such as 7/10, or a step such as "5 - Very much"."""
    text = text.translate(_DASHES)
    if step := _LABELLED_STEP.fullmatch(text):
        return float(step[1] or step[2])
    if is_marks and (mark := _MARK.fullmatch(text)):
        return int(mark[1]) + _MARK_SUFFIXES[mark[2]]
    if not (score := _SCORE.fullmatch(text)):
        return None
    points, total = float(score[1].replace(",", ".")), int(score[2])
    if unit == f"/{total}":
        return points
    # In a register, 6/7 lies between 6 and 7; but 1/2 and 3/4 are fractions.
    if is_marks and not unit and total == points + 1 and 4 < total <= 10:
        return points + 0.5
    return None


def are_marks(numbers: NDArray[np.float64]) -> bool:
    """Say whether all the numbers could be school marks, which go from 0 to 10."""
    return not ((numbers < 0) | (numbers > 10)).any()


def is_mark(text: str) -> bool:
    """Say whether a text, such as 6+, is a number only if it is read as a school mark."""
    return read_notation(text, "", True) != read_notation(text, "", False)


def detect_notation(texts: Sequence[str], numbers: NDArray[np.float64]) -> tuple[str, bool] | None:
    """Return the unit of a column's scores, and whether it holds school marks.

    The column is given as its different texts and its plain numbers. The result is None if it
    uses no notation.
    """
    texts = [text.translate(_DASHES) for text in texts]
    scores = [score for text in texts if (score := _SCORE.fullmatch(text))]
    marks = [mark for text in texts if (mark := _MARK.fullmatch(text))]
    totals = {int(score[2]) for score in scores}
    has_one_total = len(totals) == 1 and not marks
    if has_one_total and (not len(numbers) or (len(scores) > 1 and min(totals) > 4)):
        total = totals.pop()
        fits = all(float(score[1].replace(",", ".")) <= total for score in scores)
        # 1/2 may be a genotype, and 1/86 a month.
        is_usual = 5 <= total <= 30 or total % 10 == 0 or " " in scores[0][0]
        return (f"/{total}", False) if fits and is_usual else None
    # After 0, 1 and 2, a 3+ means three or more.
    is_open_end = len(marks) == 1 and marks[0][2] == "+" and (numbers < int(marks[0][1])).all()
    is_marks = are_marks(numbers) and bool(marks or len(totals) > 1) and not is_open_end
    # With no plain number beside them, labelled steps serve as well as categories.
    if len(numbers) or (len(marks) == len(texts) and len({mark[2] for mark in marks}) > 1):
        return "", is_marks
    return None

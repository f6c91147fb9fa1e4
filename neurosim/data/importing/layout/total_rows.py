"""Rows that sum up other rows, such as totals and means, and so are no examples."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportQuestion
from neurosim.data.importing.formats.cell_grid import CellGrid, Indices
from neurosim.data.importing.layout.subtotals import subtotals
from neurosim.data.preparation.spelling import fold
from neurosim.language import tr
from neurosim.language.user_text import few

Statistic = Callable[[Any], Any]

_SUM = re.compile(r"\b(total[ei]?|tot|somma|sum)\b")
_MEAN = re.compile(r"\b(media|mean|average|avg)\b")
# These count beside a sum or a mean, or where their numbers bear them out.
_BESIDE = re.compile(
    r"(max|min|massim[oi]|m(ax|in)imum|minim[oi]|mediana?|mod[ae]|s[de]|sem|cv|n|q[1-3]|iqr|range)\W*"
    r"|(dev|st(d|\.|andard)|varian|co(unt|nteg)|quartil|percent|share|quota|%).*"
)
_SUBTOTAL = re.compile(r"(?i)\b(sub)?tot(al[ei]?\b|\.)")
_TOTALS: Sequence[Statistic] = (np.sum, np.mean)
_OTHERS: Sequence[Statistic] = (
    *(np.min, np.max, np.median, np.ptp, len),
    *(partial(spread, ddof=lost) for spread in (np.std, np.var) for lost in (0, 1)),
)
_MOST_ROWS, _MOST_COLUMNS, _MOST_WITH_SUBTOTALS = 8, 12, 10_000
# With fewer rows above it, a row of numbers alone is their sum by chance too often to ask.
_FEWEST_TO_ASK = 5


def summary_rows(grid: CellGrid, rows: Indices, totals: bool | None) -> list[int]:
    """Which of a table's rows they are. `totals` is the user's word on those that are in doubt."""
    inner = [*_named_subtotals(grid, rows)] or _unnamed_subtotals(grid, rows)
    rows = rows[~np.isin(rows, inner)]
    for start in range(len(rows) - 1, max(len(rows) - _MOST_ROWS - 1, 0), -1):
        if _is_summary(grid, rows[start:], rows[:start], totals):
            # The largest and the smallest, just above a mean, may leave it as it is.
            wider = range(max(start - 3, 1), start)
            named = (
                s
                for s in wider
                if all(_BESIDE.fullmatch(fold(_label(grid, r))) for r in rows[s:start])
            )
            start = next((s for s in named if _is_summary(grid, rows[s:], rows[:s], True)), start)
            return [*inner, *rows[start:].tolist()]
    # Statistical offices put the whole country above its regions.
    if len(rows) > 3 and _label(grid, rows[0]) and _is_apart(grid, rows[0], rows[1:]):
        statistics = _TOTALS if _MEAN.search(fold(_label(grid, rows[0]))) else _TOTALS[:1]
        if _matches(grid, rows[0], rows[1:], statistics) > 1:
            inner.append(int(rows[0]))
    return inner


def _unnamed_subtotals(grid: CellGrid, rows: Indices) -> list[int]:
    codes = grid.codes[rows[: _MOST_WITH_SUBTOTALS + 1]]
    if len(rows) > _MOST_WITH_SUBTOTALS or not grid.wordy[codes].any():
        return []
    codes = codes[:, grid.numeric[codes].all(axis=0)][:, :_MOST_COLUMNS]
    return [int(rows[place]) for place in subtotals(grid.numbers(codes, grid.marks(codes) or ","))]


def _named_subtotals(grid: CellGrid, rows: Indices) -> Iterator[int]:
    if len(rows) > _MOST_WITH_SUBTOTALS:
        return
    labels = grid.codes[rows, :3]
    named = [c for c in np.unique(labels[grid.wordy[labels]]) if _SUBTOTAL.search(grid.texts[c])]
    first = 0
    for place in np.flatnonzero(np.isin(labels, named).any(axis=1)).tolist():
        if _matches(grid, rows[place], rows[first:place], [np.sum]):
            yield int(rows[place])
        first = place + 1


def _is_summary(grid: CellGrid, block: Indices, above: Indices, totals: bool | None) -> bool:
    """Whether each row of a block says something of those above, and one is their sum or mean."""
    if not all(_is_apart(grid, row, above) for row in block):
        return False
    labels = [fold(_label(grid, row)) for row in block]
    # A row in one of the table's categories may be an average example, but is hardly their sum.
    has_category = any(0 < share < 1 for row in block for share in _recurrences(grid, row, above))
    named = [
        _is_as_named(grid, row, above, label) for row, label in zip(block, labels, strict=True)
    ]
    statistics = _TOTALS[:1] if has_category else _TOTALS
    counts = [_matches(grid, row, above, statistics) for row in block]
    if not any(named := [each and not has_category for each in named]) and not any(counts):
        return False
    first = next(place for place in range(len(block)) if named[place] or counts[place])
    for place, (row, label) in enumerate(zip(block, labels, strict=True)):
        has_name = named[place] or _BESIDE.fullmatch(label)
        measured = named[place] or counts[place] or _matches(grid, row, above, _OTHERS)
        if not ((has_name or measured) if place >= first else (has_name and measured)):
            return False
    has_labels = labels[first] or grid.wordy[grid.codes[above[:200]]].any()
    if (has_labels and counts[first] > 1) or any(named):
        return True
    return _is_said_to_be(grid, block[first], above, totals)


def _is_as_named(grid: CellGrid, row: int, above: Indices, label: str) -> bool:
    """Say whether a row's numbers are the statistic that its label names."""
    if not (_SUM.search(label) or _MEAN.search(label)):
        # Max may be the best pupil.
        is_statistic = _BESIDE.fullmatch(label) and not label.startswith(("max", "mass"))
        return bool(is_statistic and _matches(grid, row, above, _OTHERS) > 1)
    codes = grid.codes[np.append(above, row)][:, grid.numeric[grid.codes[row]]][:, :_MOST_COLUMNS]
    values = grid.numbers(codes, grid.marks(codes) or ".")
    values = values[:, ~np.isnan(values[:-1]).all(axis=0)]
    cells, last = values[:-1], values[-1]
    if _SUM.search(label):
        fits = np.isclose(last, np.nansum(cells, axis=0), rtol=0.02)
    else:
        rounding = np.maximum(0.1 * np.nanstd(cells, axis=0), 0.5 * (last % 1 == 0))
        fits = abs(last - np.nanmean(cells, axis=0)) <= rounding
    return bool(2 * fits.sum() >= len(fits) or _matches(grid, row, above, _TOTALS))


def _is_said_to_be(grid: CellGrid, row: int, above: Indices, totals: bool | None) -> bool:
    """The row could as well be an example, as in an addition table."""
    if totals is not None:
        return totals
    gaps = np.count_nonzero(grid.codes[row]) < np.count_nonzero(grid.codes[above[-1]])
    matched = _matches(grid, row, above, [np.sum])
    if not _label(grid, row) and (gaps or (grid.numbers(grid.codes[row]) % 1 > 0).any()):
        matched = matched or _matches(grid, row, above, [np.mean]) > 1
    if not matched or (len(above) < _FEWEST_TO_ASK and not gaps):
        return False
    question = tr(
        "Line {line} ({cells}) is the sum or the mean of the rows above. Is it an example?",
        line=grid.lines[row],
        cells=few([cell for cell in grid.row(row) if cell], 6),
    )
    answers = (
        ImportAnswer(tr("No, it sums them up"), "--totals", "yes"),
        ImportAnswer(tr("Yes, it is an example"), "--totals", "no"),
    )
    raise Ambiguous([ImportQuestion(question, answers)])


def _label(grid: CellGrid, row: int) -> str:
    codes = grid.codes[row]
    return next((grid.texts[code] for code in codes[grid.wordy[codes]]), "")


def _recurrences(grid: CellGrid, row: int, others: Indices) -> list[float]:
    """For each word of a row, the share of the other rows that have it too."""
    codes = grid.codes[row]
    words = np.flatnonzero(grid.wordy[codes])
    return [(grid.codes[others, column] == codes[column]).mean() for column in words]


def _is_apart(grid: CellGrid, row: int, others: Indices) -> bool:
    """It has numbers; and no words, or a label of its own."""
    has_numbers = grid.numeric[grid.codes[row]].any()
    return bool(has_numbers and not min(_recurrences(grid, row, others), default=0))


def _matches(grid: CellGrid, row: int, others: Indices, statistics: Sequence[Statistic]) -> int:
    """In how many columns a row is such a statistic of the others; 0 unless in nearly all."""
    columns = np.flatnonzero(grid.numeric[grid.codes[row]])[:_MOST_COLUMNS]
    found = missed = 0
    for column in columns:
        codes = grid.codes[np.append(others, row), column]
        # Where 1.234 could be either, the sum itself shows which.
        readings = (grid.numbers(codes, mark) for mark in grid.marks(codes) or ".,")
        fits = [_is_statistic(each[-1], each[:-1], statistics) for each in readings]
        found += any(fits)
        # A column of ratios has neither their sum nor their mean.
        missed += set(fits) == {False}
        if missed > len(columns) // 3:
            return 0
    return found if found > missed else 0


def _is_statistic(value: float, cells: Any, statistics: Sequence[Statistic]) -> bool | None:
    """None where nothing would prove it: any cell of a constant column is its mean."""
    has_gaps, cells = np.isnan(cells).any(), cells[~np.isnan(cells)]
    if np.count_nonzero(cells) < 2:
        return False
    # Labels of −1 and 1 often add up to one of themselves.
    if (cells == value).all() or (len(np.unique(cells)) == 2 and (cells == value).sum() > 4):
        return None
    decimals = next((n for n in range(9) if round(value, n) == value), 9)
    rounding = 0.5 * 10.0**-decimals
    # A pupil with a 6 is not the class's mean of 6.4, rounded.
    is_finer = (cells.round(max(decimals - 1, 0)) == cells).all() and decimals
    slack = rounding * 1.001 if is_finer or rounding < 0.04 * cells.std() else 1e-9 * abs(value)
    for statistic in statistics:
        # The parts of a published total were each rounded.
        loose = statistic is np.sum and abs(value) > 1.5 * abs(cells).max()
        if abs(statistic(cells) - value) <= max(slack, loose * 0.002 * abs(value)):
            return bool(value) or statistic is not np.sum
    # A total may count what is missing here.
    return None if has_gaps and value > cells.sum() > 0 else False

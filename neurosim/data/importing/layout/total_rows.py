"""Finding the rows that sum up other rows, such as totals and means, and so are no examples.

A label alone proves nothing, since Max may be a pupil and Media a school subject. So the numbers
are checked against the other rows. A row's *label* is its first cell of words. `rows`, `above` and
`others` are indices of the grid's rows.
"""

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
from neurosim.language.user_text import first_few

Statistic = Callable[[Any], Any]

_SUM = re.compile(r"\b(total[ei]?|tot|somma|sum)\b")
_MEAN = re.compile(r"\b(media|mean|average|avg)\b")
# Labels such as "max" and "std" count beside a sum or a mean, or where their numbers bear them out.
_OTHER_LABEL = re.compile(
    r"(max|min|massim[oi]|m(ax|in)imum|minim[oi]|mediana?|mod[ae]|s[de]|sem|cv|n|q[1-3]|iqr|range)\W*"
    r"|(dev|st(d|\.|andard)|varian|co(unt|nteg)|quartil|percent|share|quota|%).*"
)
_SUBTOTAL = re.compile(r"(?i)\b(sub)?tot(al[ei]?\b|\.)")
_SUM_AND_MEAN: Sequence[Statistic] = (np.sum, np.mean)
_OTHER_STATISTICS: Sequence[Statistic] = (
    np.min,
    np.max,
    np.median,
    np.ptp,
    len,
    np.std,
    partial(np.std, ddof=1),
    np.var,
    partial(np.var, ddof=1),
)
_MOST_SUMMARY_ROWS = 8
_MOST_COLUMNS_CHECKED = 12
# A table with more rows is not searched for subtotals.
_MOST_WITH_SUBTOTALS = 10_000
# With fewer rows above it, a row of numbers alone is their sum by chance too often to ask.
_FEWEST_TO_ASK = 5


def summary_rows(grid: CellGrid, rows: Indices, skip_doubtful: bool | None) -> list[int]:
    """Return those of a table's rows that are subtotals, or summaries at its end or its top.

    `skip_doubtful` is the user's choice for a row that could be an example. With None, such a row
    raises Ambiguous.
    """
    found = [*_named_subtotals(grid, rows)] or _unnamed_subtotals(grid, rows)
    rows = rows[~np.isin(rows, found)]
    for start in range(len(rows) - 1, max(len(rows) - _MOST_SUMMARY_ROWS - 1, 0), -1):
        if _is_summary(grid, rows[start:], rows[:start], skip_doubtful):
            return [*found, *rows[_extended_upwards(grid, rows, start) :].tolist()]
    # Statistical offices put the whole country above its regions.
    if len(rows) > 3 and _label(grid, rows[0]) and _could_be_summary(grid, rows[0], rows[1:]):
        statistics = _SUM_AND_MEAN if _MEAN.search(fold(_label(grid, rows[0]))) else [np.sum]
        if _matching_columns(grid, rows[0], rows[1:], statistics) > 1:
            found.append(int(rows[0]))
    return found


def _extended_upwards(grid: CellGrid, rows: Indices, start: int) -> int:
    """Return where the summary `rows[start:]` begins, counting rows such as Min just above it.

    Min and Max may leave a mean as it is, so the mean can match while they count as examples.
    """
    for earlier in range(max(start - 3, 1), start):
        labels = (fold(_label(grid, row)) for row in rows[earlier:start])
        are_statistics = all(map(_OTHER_LABEL.fullmatch, labels))
        if are_statistics and _is_summary(grid, rows[earlier:], rows[:earlier], skip_doubtful=True):
            return earlier
    return start


def _unnamed_subtotals(grid: CellGrid, rows: Indices) -> list[int]:
    """Return the subtotals that only their numbers show, such as Tuscany after its provinces."""
    codes = grid.codes[rows[: _MOST_WITH_SUBTOTALS + 1]]
    if len(rows) > _MOST_WITH_SUBTOTALS or not grid.wordy[codes].any():
        return []
    codes = codes[:, grid.numeric[codes].all(axis=0)][:, :_MOST_COLUMNS_CHECKED]
    return [
        int(rows[place])
        for place in subtotals(grid.numbers(codes, grid.proven_marks(codes) or ","))
    ]


def _named_subtotals(grid: CellGrid, rows: Indices) -> Iterator[int]:
    """Yield each row with a label such as "Total 3B" that adds up the rows since the last one."""
    if len(rows) > _MOST_WITH_SUBTOTALS:
        return
    labels = grid.codes[rows, :3]
    named = [
        code for code in np.unique(labels[grid.wordy[labels]]) if _SUBTOTAL.search(grid.texts[code])
    ]
    first = 0
    for place in np.flatnonzero(np.isin(labels, named).any(axis=1)).tolist():
        if _matching_columns(grid, rows[place], rows[first:place], [np.sum]):
            yield int(rows[place])
        first = place + 1


def _is_summary(grid: CellGrid, block: Indices, above: Indices, skip_doubtful: bool | None) -> bool:
    """Say whether a block of final rows holds statistics of those above, such as Mean and Max."""
    if not all(_could_be_summary(grid, row, above) for row in block):
        return False
    labels = [fold(_label(grid, row)) for row in block]
    # A row in one of the table's categories may be an average example, but is hardly their sum.
    has_category = any(
        0 < share < 1 for row in block for share in _word_recurrences(grid, row, above)
    )
    as_named = [
        _is_as_named(grid, row, above, label) and not has_category
        for row, label in zip(block, labels, strict=True)
    ]
    statistics = [np.sum] if has_category else _SUM_AND_MEAN
    matches = [_matching_columns(grid, row, above, statistics) for row in block]
    if not any(as_named) and not any(matches):
        return False
    first_sure = next(place for place in range(len(block)) if as_named[place] or matches[place])
    for place, (row, label) in enumerate(zip(block, labels, strict=True)):
        has_name = as_named[place] or _OTHER_LABEL.fullmatch(label)
        has_values = (
            as_named[place]
            or matches[place]
            or _matching_columns(grid, row, above, _OTHER_STATISTICS)
        )
        # A row above the first sure one could be the last example, so it needs both signs.
        belongs = (has_name and has_values) if place < first_sure else (has_name or has_values)
        if not belongs:
            return False
    has_labels = labels[first_sure] or grid.wordy[grid.codes[above[:200]]].any()
    if (has_labels and matches[first_sure] > 1) or any(as_named):
        return True
    return _settle_doubtful_row(grid, block[first_sure], above, skip_doubtful)


def _is_as_named(grid: CellGrid, row: int, above: Indices, label: str) -> bool:
    """Say whether a row's numbers are the statistic that its label names."""
    if not (_SUM.search(label) or _MEAN.search(label)):
        # Max may be the best pupil.
        is_statistic = _OTHER_LABEL.fullmatch(label) and not label.startswith(("max", "mass"))
        return bool(is_statistic and _matching_columns(grid, row, above, _OTHER_STATISTICS) > 1)
    codes = grid.codes[np.append(above, row)][:, grid.numeric[grid.codes[row]]][
        :, :_MOST_COLUMNS_CHECKED
    ]
    values = grid.numbers(codes, grid.proven_marks(codes) or ".")
    values = values[:, ~np.isnan(values[:-1]).all(axis=0)]
    cells, last = values[:-1], values[-1]
    if _SUM.search(label):
        fits = np.isclose(last, np.nansum(cells, axis=0), rtol=0.02)
    else:
        rounding = np.maximum(0.1 * np.nanstd(cells, axis=0), np.where(last % 1 == 0, 0.5, 0))
        fits = abs(last - np.nanmean(cells, axis=0)) <= rounding
    return bool(2 * fits.sum() >= len(fits) or _matching_columns(grid, row, above, _SUM_AND_MEAN))


def _settle_doubtful_row(
    grid: CellGrid, row: int, above: Indices, skip_doubtful: bool | None
) -> bool:
    """Say whether to skip a row that matches a total but could be an example, or ask the user.

    In an addition table, for instance, the last row may be the sum of the others by chance.
    """
    if skip_doubtful is not None:
        return skip_doubtful
    has_gaps = np.count_nonzero(grid.codes[row]) < np.count_nonzero(grid.codes[above[-1]])
    matched = _matching_columns(grid, row, above, [np.sum])
    if not _label(grid, row) and (has_gaps or (grid.numbers(grid.codes[row]) % 1 > 0).any()):
        matched = matched or _matching_columns(grid, row, above, [np.mean]) > 1
    if not matched or (len(above) < _FEWEST_TO_ASK and not has_gaps):
        return False
    question = tr(
        "Line {line} ({cells}) is the sum or the mean of the rows above. Is it an example?",
        line=grid.lines[row],
        cells=first_few([cell for cell in grid.row(row) if cell], 6),
    )
    answers = (
        ImportAnswer(tr("No, it sums them up"), "--totals", "yes"),
        ImportAnswer(tr("Yes, it is an example"), "--totals", "no"),
    )
    raise Ambiguous([ImportQuestion(question, answers)])


def _label(grid: CellGrid, row: int) -> str:
    """Return a row's first cell of words, or "" if it has none."""
    codes = grid.codes[row]
    return next((grid.texts[code] for code in codes[grid.wordy[codes]]), "")


def _word_recurrences(grid: CellGrid, row: int, others: Indices) -> list[float]:
    """Return, for each word of a row, the share of the other rows that have it in that column."""
    codes = grid.codes[row]
    words = np.flatnonzero(grid.wordy[codes])
    return [(grid.codes[others, column] == codes[column]).mean() for column in words]


def _could_be_summary(grid: CellGrid, row: int, others: Indices) -> bool:
    """Say whether a row has numbers, and either no words or one that no other row has."""
    has_numbers = grid.numeric[grid.codes[row]].any()
    return bool(has_numbers and not min(_word_recurrences(grid, row, others), default=0))


def _matching_columns(
    grid: CellGrid, row: int, others: Indices, statistics: Sequence[Statistic]
) -> int:
    """Count the columns in which a row holds one of these statistics of the other rows.

    Return 0 if it fails in more than a third of its columns, or in as many as it matches.
    """
    columns = np.flatnonzero(grid.numeric[grid.codes[row]])[:_MOST_COLUMNS_CHECKED]
    found = missed = 0
    for column in columns:
        codes = grid.codes[np.append(others, row), column]
        # Where 1.234 could be either, the sum itself shows which.
        readings = (grid.numbers(codes, mark) for mark in grid.proven_marks(codes) or ".,")
        fits = [_is_statistic(values[-1], values[:-1], statistics) for values in readings]
        if any(fits):
            found += 1
        elif None not in fits:
            missed += 1
        # Some misses are allowed, since a column of ratios has neither their sum nor their mean.
        if missed > len(columns) // 3:
            return 0
    return found if found > missed else 0


def _is_statistic(value: float, cells: Any, statistics: Sequence[Statistic]) -> bool | None:
    """Say whether a value is one of these statistics of the cells, allowing for rounding.

    Return None if it cannot be told: for example, any cell of a constant column is its mean.
    """
    has_gaps = np.isnan(cells).any()
    cells = cells[~np.isnan(cells)]
    if np.count_nonzero(cells) < 2:
        return False
    # Labels of −1 and 1 often add up to one of themselves.
    if (cells == value).all() or (len(np.unique(cells)) == 2 and (cells == value).sum() > 4):
        return None
    decimals = next((n for n in range(9) if round(value, n) == value), 9)
    rounding = 0.5 * 10.0**-decimals
    # A pupil with a 6 is not the class's mean of 6.4, rounded. So rounding is allowed for only if
    # the value has more decimals than the cells, or the rounding is small beside their spread.
    is_finer = decimals > 0 and (cells.round(decimals - 1) == cells).all()
    slack = rounding * 1.001 if is_finer or rounding < 0.04 * cells.std() else 1e-9 * abs(value)
    for statistic in statistics:
        tolerance = slack
        if statistic is np.sum and abs(value) > 1.5 * abs(cells).max():
            # The parts of a published total were each rounded.
            tolerance = max(slack, 0.002 * abs(value))
        if abs(statistic(cells) - value) <= tolerance:
            # A sum of zero proves nothing.
            return bool(value) or statistic is not np.sum
    # A total may count what is missing here.
    return None if has_gaps and value > cells.sum() > 0 else False

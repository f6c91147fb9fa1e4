"""Keeping a few cases of a slow test in the quick set.

`scripts/test` leaves out the tests that are marked `slow`; `scripts/test --all` runs them too. Mark
what plays a lesson, trains on a data set, starts an outside program, or takes several seconds.
"""

import pytest


def slow_except(cases, *quick):
    """Return the cases for `parametrize`, with all but the quick ones marked as slow.

    A case that is a tuple holds one value for each of the test's parameters.
    """
    cases = list(cases)
    for case in quick:
        assert case in cases, f"{case!r} is not one of the cases"
    marked = []
    for case in cases:
        values = case if isinstance(case, tuple) else (case,)
        marks = () if case in quick else pytest.mark.slow
        marked.append(pytest.param(*values, marks=marks))
    return marked

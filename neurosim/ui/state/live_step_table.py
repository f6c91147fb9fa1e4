"""The step table that views get, which never holds the answer to a lesson's open question."""

from collections.abc import Callable
from functools import lru_cache

from neurosim.lab.runs.run import Run
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.project.schema.network import Notation
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.step_table import StepRow, StepTable


class LiveStepTable(StepTable):
    """A step table with NaN for each number that the session's latest snapshot hides.

    A view may keep it while questions come and go. It caches its rows, which are slow to work out.
    """

    def __init__(
        self, run: Run, notation: Notation, latest_snapshot: Callable[[], Snapshot]
    ) -> None:
        super().__init__(run, notation)
        self._latest_snapshot = latest_snapshot
        self._cached_row = lru_cache(maxsize=256)(super().row)
        self._cached_trace_view = lru_cache(maxsize=1)(self._make_trace_view)
        # What the cached rows and the cached trace depend on.
        self._cached_for: object = None

    def row(self, index: int) -> StepRow:
        self._drop_stale_caches()
        return self._cached_row(index)

    def trace_view(self, example: int) -> TraceView:
        self._drop_stale_caches()
        return self._cached_trace_view(example)

    def is_final_check(self, example: int) -> bool:
        # A final check has no mistakes, which would tell the student the outputs and the changes.
        return self._latest_snapshot().hidden_after is None and super().is_final_check(example)

    def _make_trace_view(self, example: int) -> TraceView:
        whole = super().trace_view(example)
        return whole._replace(trace=self._latest_snapshot().without_answers(whole.trace))

    def _heading(self, example: int) -> StepRow:
        heading = super()._heading(example)
        hidden_after = self._latest_snapshot().hidden_after
        if hidden_after is not None and example > hidden_after.step:
            # The detail lists the epoch's starting weights, which are not known yet.
            return heading._replace(detail="")
        return heading

    def _drop_stale_caches(self) -> None:
        snapshot = self._latest_snapshot()
        # With a verdict, the rows of a perceptron's last epoch become its final check.
        state = snapshot.hidden_after, snapshot.record.verdict
        if state != self._cached_for:
            self._cached_for = state
            self._cached_row.cache_clear()
            self._cached_trace_view.cache_clear()

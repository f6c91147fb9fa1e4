"""What a baseline is, and the evaluation of a table, which the other kinds extend."""

from typing import NamedTuple

from neurosim.project.compiling.compiled_project import CompiledProject


class Baseline(NamedTuple):
    """The score of one simple way of answering."""

    key: str
    # It is in English, to be passed through `tr`.
    name: str
    loss: float
    rmse: float | None = None


class TableEvaluation:
    """The baselines that are particular to a kind of data. A table has none."""

    def __init__(self, compiled: CompiledProject) -> None:
        self.compiled = compiled
        self.data = compiled.project.data

    def baselines(self, set_index: int) -> list[Baseline]:
        """Return the scores, on one set, of the ways to answer without a network."""
        return []

    def last_value_rmse(self, set_index: int) -> float | None:
        """Return the RMSE of repeating the value before, or None if the rows are not a series."""
        return None

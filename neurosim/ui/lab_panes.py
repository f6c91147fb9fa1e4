"""The views of the experiment lab, by card."""

from neurosim.data.split import TEST
from neurosim.language import later
from neurosim.ui.card import Pane

PANES: dict[str, tuple[Pane, ...]] = {
    "network": (
        Pane("compare", later("Compare"), "panels.compare:CompareView"),
        Pane("race", later("Race"), "panels.race:RaceView"),
        Pane("tuning", later("Tuning"), "panels.tuning:TuningView"),
    ),
    "tables": (
        Pane("runs", later("Runs"), "tables.runs:RunsView"),
        Pane(
            "test_set",
            later("Test set"),
            "panels.sealed:SealedView",
            lambda problem: problem.examples.counts[TEST],
        ),
    ),
    "progress": (
        Pane("histogram", later("Histogram of weights"), "plots.histogram:HistogramView"),
    ),
}

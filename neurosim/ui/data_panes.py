"""The views of data and predictions, by card."""

from neurosim.ui.card import Pane

FIRST: dict[str, tuple[Pane, ...]] = {}
PANES: dict[str, tuple[Pane, ...]] = {}

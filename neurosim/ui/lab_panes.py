"""The views of the experiment lab, by card."""

from neurosim.ui.card import Pane

PANES: dict[str, tuple[Pane, ...]] = {}

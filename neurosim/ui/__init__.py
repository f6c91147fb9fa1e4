"""All of Qt: the window, its canvas, plots, tables and panels, and printing."""

from neurosim.ui.widgets.overrides import guard_all_overrides

# This runs before any module of the package defines a class.
guard_all_overrides()

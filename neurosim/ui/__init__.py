"""All of Qt: the window, its canvas, plots, tables and panels, and printing."""

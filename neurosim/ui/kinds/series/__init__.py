"""The window's part for a series in time: the plot of its forecast."""

"""Plots of the data as a hidden layer represents it."""

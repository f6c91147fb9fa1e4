"""Plots of how training goes: losses, gradients, weights and comparisons of runs."""

"""Plots of what a network predicts."""

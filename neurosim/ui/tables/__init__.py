"""The tables of steps, weights and data."""

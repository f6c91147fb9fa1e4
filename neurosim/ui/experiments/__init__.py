"""Kept runs, races, tuning, the test set and diagnoses."""

"""Runs: their history and replay, the worker, comparison, tuning and diagnoses."""

"""A training run: its history, its replay, its scores, and the thread that advances it."""

"""Bringing data in, showing it, and predicting from it."""

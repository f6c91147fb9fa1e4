"""Pencil exercises: which numbers a student works out, and how the answers are checked."""

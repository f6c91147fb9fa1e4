"""Edits of any kind of data: its cells, its columns and their roles. Each returns new data."""

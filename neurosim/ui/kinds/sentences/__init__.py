"""The window's part for sentences: a box to type one in, and the strongest words."""

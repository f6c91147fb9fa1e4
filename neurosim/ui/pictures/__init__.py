"""Data sets of pictures: galleries, and the pad to draw on."""

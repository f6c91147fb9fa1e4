"""Painting a network. `base.py` has what all the drawings share."""

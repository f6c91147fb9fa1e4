"""Addresses, symbols and formulas for the engine's numbers, in the teacher's notation."""

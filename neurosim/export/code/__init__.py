"""Exports a project as Python source: `script.py` predicts, and `pytorch/training.py` trains.

The modules here only write text. Nothing in them runs the code that they write.
"""

"""Training a project and examining the result: runs, experiments, evaluation and diagnoses.

Read `runs/run.py` first.
"""

"""Views that compare runs and settings, with the test set and the diagnoses of a run."""

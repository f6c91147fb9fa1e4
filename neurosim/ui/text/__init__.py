"""The views of sentences and of text."""

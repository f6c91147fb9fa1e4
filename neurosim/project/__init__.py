"""The document and all else that is saved, its edits, and its file."""

"""The project, which is the document that a user saves: its schema, its edits and its file."""

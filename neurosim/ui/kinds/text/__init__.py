"""The window's part for a plain text: the dialog that opens one, and the writer."""

"""The window's part for a table, whose views all serve other kinds of data too."""

"""Plain tables, and tables whose columns are the positions of a sequence."""

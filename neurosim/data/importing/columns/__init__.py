"""Reading each column of a table, and gathering what must be asked or noted about it."""

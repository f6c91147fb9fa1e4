"""Finding the table among a sheet's cells: its header, its examples and its rows of totals."""

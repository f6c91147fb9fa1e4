"""From a file's bytes to grids of raw cells: delimited text, workbooks, ARFF and Orange."""

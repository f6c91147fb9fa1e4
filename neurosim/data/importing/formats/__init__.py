"""Step 1 of importing: from a file's bytes to grids of raw cells. Start at `loading`."""

"""Step 3 of importing: reading each column as numbers or as words. Start at `survey`."""

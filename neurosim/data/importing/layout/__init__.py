"""Step 2 of importing: finding the table among a sheet's cells. Start at `table_region`."""

"""Everything that shaped a run's weights, in words: for the report, and for comparing runs."""

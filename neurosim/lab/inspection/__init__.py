"""Looking inside a network: what its units find, and what it makes of words and texts."""

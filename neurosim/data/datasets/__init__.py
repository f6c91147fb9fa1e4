"""The data sets that ship with neurosim, and the generators of made-up ones."""

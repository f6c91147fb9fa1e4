"""Finding out what is going wrong with a run, and offering a remedy."""

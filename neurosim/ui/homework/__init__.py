"""Setting homework and class tests, and marking them."""

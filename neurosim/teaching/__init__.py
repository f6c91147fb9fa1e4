"""Step tables, explanations, exercises and lessons."""

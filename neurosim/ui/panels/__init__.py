"""Settings, explanations and the other panels of words and controls."""

"""Taking a lesson, writing one, and setting it as homework."""

"""Lessons: their pages, scenes and questions, and the course that lists them."""

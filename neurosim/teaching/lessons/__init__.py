"""Lessons: their pages, scenes and questions, and the course that lists them.

A lesson is saved inside a project (see `project/schema/lesson.py`). Each page has text and tasks.
A page's *scene* is the data, network and settings that it puts on screen. A page without a scene
of its own goes on with the scene of the page before.
"""

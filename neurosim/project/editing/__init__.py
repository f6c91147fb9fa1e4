"""Edits: pure functions from a project to another project that still fits together."""

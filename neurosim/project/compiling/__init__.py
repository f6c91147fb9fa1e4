"""Checking a project, and making from it what the engine needs."""

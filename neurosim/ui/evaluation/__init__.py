"""Judging a network: its confusion matrix, its threshold, its groups and its inputs."""

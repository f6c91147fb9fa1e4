"""Comparing settings by training many networks: races and cross-validated tuning."""

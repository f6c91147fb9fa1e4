"""Deciding what a network should do with a table: predict a column, or forecast a series."""

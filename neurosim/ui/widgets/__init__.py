"""Widgets, fields, colours and dialogs that know nothing of networks."""

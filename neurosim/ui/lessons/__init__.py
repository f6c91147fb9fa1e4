"""The panes in which a lesson is taken and written, and their parts."""

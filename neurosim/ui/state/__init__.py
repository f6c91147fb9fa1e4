"""The session that every view mirrors, and the only part of the window that touches the run."""

"""The session that every view mirrors, and the edits and choices that several features share."""

"""General widgets, colours and dialogs, which know nothing of the session or the window."""

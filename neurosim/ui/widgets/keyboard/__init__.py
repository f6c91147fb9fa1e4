"""Using the window without a mouse: the focus, shortcuts, and a pointer moved by keys."""

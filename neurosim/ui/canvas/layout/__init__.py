"""Where the parts of a network stand on the canvas, and which of them can be clicked."""

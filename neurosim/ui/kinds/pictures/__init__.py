"""The window's part for pictures: galleries, the drawing pad, and bringing photos in."""

"""What plots are made of: the frame, axes, legends, points and their tools."""

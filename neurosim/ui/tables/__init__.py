"""The table and gallery widgets, and the panes of steps, weights and reconstructions."""

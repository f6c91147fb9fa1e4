"""The window's cards (its tabbed panels), and how they are arranged."""

"""A project as PyTorch: its module, its data, and a script or a notebook that trains it."""

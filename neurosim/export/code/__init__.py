"""A project as Python: a NumPy script that predicts, and PyTorch that trains."""

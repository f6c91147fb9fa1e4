"""Series of dated values, each of which is predicted from those before it."""

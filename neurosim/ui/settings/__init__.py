"""Forms that show the project's settings as controls, and the panels made of them."""

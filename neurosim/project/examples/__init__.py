"""Ready-made projects, which lessons and the menus name by their keys."""

"""The window around the features: its desk of cards, menus, transport and start screen."""

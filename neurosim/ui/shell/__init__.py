"""The main window and what surrounds the features: start-up, menus, toolbar and start screen."""

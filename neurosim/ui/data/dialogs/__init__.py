"""The dialogs that show how data is read, and let the user change that."""

"""Plain texts and lists, from which a network learns the next token."""

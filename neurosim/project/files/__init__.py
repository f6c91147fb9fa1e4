"""Opening and saving projects, and writing any file safely."""

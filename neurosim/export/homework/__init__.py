"""What students are handed and get back: worksheets, forms, answer keys and feedback."""

"""Pure edits of any kind of data: its cells, its columns and their roles."""

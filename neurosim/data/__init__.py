"""Examples: reading them, splitting them into sets, and encoding them for a network.

`base.Data` lists the questions that every kind of data answers. Each kind has a folder: `table`,
`pictures`, `sentences`, `series` and `text`. Only `kinds` knows them all.
"""

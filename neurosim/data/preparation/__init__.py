"""The code that turns the cells of an example into a network's inputs.

Training, `predict` and the exported scripts all run this code. A script holds a copy of the
definitions that it needs (see `export/code/included_source.py`), which has these consequences:

- This package imports only NumPy and the standard library.
- No two of its definitions have the same name.
- Its docstrings are translated, since users read them in their scripts. Comments are not copied.

Nothing is fitted here. Means, categories and vocabularies come from the encoders (see
`data/encoder.py`), and are handed over as plain numbers and words.
"""

"""The one way from the cells of an example to a network's inputs.

Training, `predict` and the exported scripts all run this code. It imports only NumPy and the
standard library, because a script holds a copy of the definitions that it needs (see
`export/included.py`). For the same reason no two definitions here have the same name, and the
docstrings are translated: users read them in their scripts.

Nothing here is fitted. Means, categories and vocabularies come from `data/encoding.py`, and are
handed over as plain numbers and words.
"""

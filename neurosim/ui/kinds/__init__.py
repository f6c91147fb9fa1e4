"""A folder for each kind of data, with its `DataKindUi` in `kind.py` and its own views beside it.

`state/data_kinds.py` lists them. Every `kind.py` is imported at launch, so it imports no view.
"""

"""The panel, the table and the dialogs for the data, which several kinds of data share."""

"""Making a project from a data file or from pasted text, after the user has seen how it is read."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from neurosim.data.importing import Source, load, load_text
from neurosim.data.importing.formats.loading import is_plain_text, load_plain
from neurosim.data.text.prose import seems_prose
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError, tr
from neurosim.ui.data.dialogs.import_dialog import ImportDialog
from neurosim.ui.widgets import waiting


def project_from_file(parent: QWidget, path: str, is_text: bool = False) -> OpenProject | None:
    """Return a project on a data file, or None if the user cancels.

    With `is_text`, the file is read as plain text even if it looks like a table. Raises InputError
    if it cannot be read.
    """
    name = os.path.splitext(os.path.basename(path))[0]
    if is_text or is_plain_text(path):
        return _project_from_text(parent, load_plain(path), name)
    return _project_from_table(parent, partial(load, path), name)


def project_from_pasted(parent: QWidget, text: str) -> OpenProject | None:
    """Return a project on pasted cells or prose, or None if the user cancels."""
    if not text.strip():
        raise InputError(tr("There is nothing to paste. Copy a table's cells first."))
    if seems_prose(text):
        return _project_from_text(parent, text, tr("Pasted text"))
    return _project_from_table(parent, partial(load_text, text), tr("Pasted data"))


def _project_from_text(parent: QWidget, text: str, name: str) -> OpenProject | None:
    from neurosim.ui.kinds.text.text_dialog import TextDialog

    dialog = TextDialog(parent, text, name)
    return dialog.open_project if dialog.run() else None


def _project_from_table(
    parent: QWidget, read: Callable[[waiting.Progress], Source], name: str
) -> OpenProject | None:
    source = waiting.wait_for(parent, tr("Opening “{name}”…", name=name), read)
    dialog = ImportDialog(parent, source, name)
    return dialog.open_project if dialog.run() else None

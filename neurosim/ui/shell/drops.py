"""Deciding what to do with files or an image that are dropped on the window, pasted or opened."""

from functools import partial

from PySide6.QtGui import QImage

from neurosim.project.files import project_file
from neurosim.ui.shell.window_base import MainWindowBase
from neurosim.ui.state.data_kinds import importer_for, kind_ui
from neurosim.ui.widgets import dialogs
from neurosim.ui.widgets.mime_data import FilesOrImage


def open_dropped(window: MainWindowBase, files: FilesOrImage) -> None:
    """Open a project or a data file, or hand examples such as photos to their kind of data.

    Examples that the open network can read are predicted, unless they are sorted into classes.
    """
    dialogs.run_showing_errors(window, partial(_open_or_predict, window, files))


def _open_or_predict(window: MainWindowBase, files: FilesOrImage) -> None:
    path = "" if isinstance(files, QImage) else files[0]
    is_project = bool(path) and project_file.is_project(path)
    found = None if is_project else importer_for(files)
    if found is None:
        window.documents.open(path)
        return
    kind, importer = found
    can_predict = window.window_layout.isVisible() and kind is kind_ui(window.session.project.data)
    if can_predict and not importer.are_for_training(window, files):
        importer.predict(window, files, window.session, window.window_layout.view)
    else:
        window.documents.open_examples(importer, files)

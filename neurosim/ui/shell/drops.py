"""Where something goes that is dropped on the window, pasted into it or opened."""

from functools import partial

from PySide6.QtGui import QImage

from neurosim.project.files import project_file
from neurosim.ui.shell.window_protocol import WindowProtocol
from neurosim.ui.state.data_kinds import importer_for, kind_ui
from neurosim.ui.widgets import dialogs
from neurosim.ui.widgets.mime_data import FilesOrImage


def take(frame: WindowProtocol, files: FilesOrImage) -> None:
    """Open a project or a data file, or hand examples such as photos to their kind of data.

    Examples that the open network can read are predicted, unless they are sorted into classes.
    """
    dialogs.guarded(frame, partial(_route, frame, files))


def _route(frame: WindowProtocol, files: FilesOrImage) -> None:
    path = "" if isinstance(files, QImage) else files[0]
    found = None if path and project_file.is_project(path) else importer_for(files)
    if found is None:
        frame.documents.open(path)
        return
    kind, importer = found
    can_predict = frame.window_layout.isVisible() and kind is kind_ui(frame.session.project.data)
    if can_predict and not importer.are_for_training(frame, files):
        importer.predict(frame, files, frame.session, frame.window_layout.view)
    else:
        frame.documents.open_examples(importer, files)

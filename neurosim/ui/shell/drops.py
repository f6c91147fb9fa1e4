"""Where something goes that is dropped on the window, pasted into it or opened."""

import os

from PySide6.QtGui import QImage

from neurosim.data.photos.listing import class_depth, holds_photos, is_photo, listed
from neurosim.project import files
from neurosim.ui.data.given import Given
from neurosim.ui.kit import dialogs
from neurosim.ui.shell.frame import Frame


def take(frame: Frame, given: Given) -> None:
    """Photos that are not sorted into classes go to a network that reads pictures."""

    def route() -> None:
        if not isinstance(given, QImage) and not _are_pictures(given[0]):
            frame.documents.open(given[0])
        elif _reads_pictures(frame) and not _has_classes(given):
            predict(frame, given)
        else:
            frame.documents.open_photos(given)

    dialogs.guarded(frame, route)


def _are_pictures(path: str) -> bool:
    return not files.is_project(path) and holds_photos(path)


def _reads_pictures(frame: Frame) -> bool:
    is_at_work = frame.desk.isVisible()
    return is_at_work and bool(frame.session.project.data.image)


def _has_classes(given: Given) -> bool:
    """Several folders, or one with several subfolders of photos."""
    if isinstance(given, QImage):
        return False
    if len(given) > 1:
        return all(map(os.path.isdir, given))
    with listed(given[0]) as entries:
        names = [entry.parts for entry in entries if is_photo(entry.name)]
    depth = class_depth(names)
    return len({parts[depth] for parts in names if len(parts) > depth + 1}) > 1


def predict(frame: Frame, given: Given) -> None:
    from neurosim.ui.pictures import pad, predicting

    session = frame.session
    if session.offers("pad") and not session.project.data.autoencode:
        view = frame.desk.view("pad")
        assert isinstance(view, pad.PadView)
        view.try_photos(given)
    elif (photo := predicting.photo_to_try(frame, session, given)) is not None:
        predicting.probe(session, photo)

"""Where something goes that is dropped on the window, pasted into it or opened."""

import os

from PySide6.QtGui import QImage

from neurosim.data.photos.listing import holds_photos, is_photo, is_zip, listed
from neurosim.data.photos.sorting import sortings_of
from neurosim.language import tr
from neurosim.language.user_text import few
from neurosim.project.files import project_file
from neurosim.ui.data.given import Given
from neurosim.ui.shell.window_protocol import WindowProtocol
from neurosim.ui.widgets import dialogs, waiting


def take(frame: WindowProtocol, given: Given) -> None:
    """Photos that are not sorted into classes go to a network that reads pictures."""

    def route() -> None:
        if not isinstance(given, QImage) and not _are_pictures(given[0]):
            frame.documents.open(given[0])
        elif _reads_pictures(frame) and not _are_to_be_learned(frame, given):
            predict(frame, given)
        else:
            frame.documents.open_photos(given)

    dialogs.guarded(frame, route)


def _are_pictures(path: str) -> bool:
    return not project_file.is_project(path) and holds_photos(path)


def _reads_pictures(frame: WindowProtocol) -> bool:
    is_at_work = frame.window_layout.isVisible()
    return is_at_work and bool(frame.session.project.data.image)


def _are_to_be_learned(frame: WindowProtocol, given: Given) -> bool:
    """Say whether these photos come sorted into classes, as several folders or zips or inside one.

    New photos to predict may well be named after what they show, so then the user is asked.
    """
    if isinstance(given, QImage):
        return False
    if len(given) > 1:
        return all(os.path.isdir(path) or is_zip(path) for path in given)
    with listed(given[0]) as entries:
        sortings = sortings_of([entry.parts for entry in entries if is_photo(entry.name)])
    if not sortings or not sortings[0].is_by_file_name:
        return bool(sortings)
    question = tr(
        "These pictures are named after classes: {classes}. What should be done with them?",
        classes=few(sortings[0].names),
    )
    answer = dialogs.ask(frame, question, [tr("Predict them"), tr("Learn from them")])
    if answer is None:
        raise waiting.Cancelled
    return answer == 1


def predict(frame: WindowProtocol, given: Given) -> None:
    from neurosim.ui.pictures import pad, predicting

    session = frame.session
    if session.offers("pad") and not session.project.data.autoencode:
        view = frame.window_layout.view("pad")
        assert isinstance(view, pad.PadView)
        view.try_photos(given)
    elif (photo := predicting.photo_to_try(frame, session, given)) is not None:
        predicting.probe(session, photo)

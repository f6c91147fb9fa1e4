"""Bringing a data file or pasted text into the window, to learn from or to predict."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from neurosim.data.importing import (
    SUFFIXES,
    ImportChoices,
    NewExamples,
    Source,
    load,
    load_text,
    match,
)
from neurosim.data.importing.formats.loading import is_plain_text, load_plain
from neurosim.data.prose import seems_prose
from neurosim.lab.evaluation.predictions import answered_rows, remarks, unanswerable
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError, tr, trn
from neurosim.ui.data.previews import ImportDialog
from neurosim.ui.data.questions import settled
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, waiting


def previewed_file(parent: QWidget, path: str, is_text: bool = False) -> OpenProject | None:
    """A project on a data file, if the user accepts it. Raises InputError if it is no table."""
    if is_text or is_plain_text(path):
        return previewed_plain(parent, load_plain(path), _name(path))
    return _previewed(parent, partial(load, path), _name(path))


def previewed_plain(parent: QWidget, text: str, name: str) -> OpenProject | None:
    """A language model of this text, if the user accepts it."""
    from neurosim.ui.data.texts import TextDialog

    dialog = TextDialog(parent, text, name)
    return dialog.open_project if dialog.run() else None


def previewed_text(parent: QWidget, text: str) -> OpenProject | None:
    if not text.strip():
        raise InputError(tr("There is nothing to paste. Copy a table's cells first."))
    if seems_prose(text):
        return previewed_plain(parent, text, tr("Pasted text"))
    return _previewed(parent, partial(load_text, text), tr("Pasted data"))


def predict_file(parent: QWidget, session: Session) -> None:
    """Ask for a file of new examples, and save it with the network's answers."""
    from neurosim.export.spreadsheets.plain_tables import write_table

    session.playback.pause()
    compiled, weights, data = (
        session.snapshot.compiled,
        session.snapshot.weights,
        session.project.data,
    )
    path = dialogs.file_to_open(parent, tr("Examples to predict"), {tr("Data"): SUFFIXES})
    if not path:
        return
    name, kinds = _name(path), {"Excel": [".xlsx"], "CSV": [".csv"]}

    def save(new: NewExamples, out: str, progress: waiting.Progress) -> None:
        lines = answered_rows(compiled, weights, new, progress)
        write_table(out, [str(title) for title in next(lines)], lines)

    def predict() -> None:
        source = waiting.wait_for(parent, _opening(name), partial(load, path))
        new, _ = settled(parent, name, source, lambda c, _: match(source, data, c), ImportChoices())
        suggested = tr("{name} predicted", name=name)
        if out := dialogs.file_to_save(parent, tr("Save the predictions"), suggested, kinds):
            text = tr("Saving “{name}”…", name=os.path.basename(out))
            waiting.wait_for(parent, text, partial(save, new, out))
            cells = new.rows.values
            count = len(cells) - len(unanswerable(compiled, cells, new.unknown))
            done = trn("{n} prediction was saved.", "{n} predictions were saved.", count)
            session.say(" ".join([done, *remarks(compiled, cells, new.unknown), *new.notes]))

    dialogs.guarded(parent, predict)


def _previewed(
    parent: QWidget, read: Callable[[waiting.Progress], Source], name: str
) -> OpenProject | None:
    dialog = ImportDialog(parent, waiting.wait_for(parent, _opening(name), read), name)
    return dialog.open_project if dialog.run() else None


def _name(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _opening(name: str) -> str:
    return tr("Opening “{name}”…", name=name)

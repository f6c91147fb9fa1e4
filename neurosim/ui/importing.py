"""Bringing a data file or pasted text into the window, to learn from or to predict."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from neurosim.data.reading import SUFFIXES, Choices, NewExamples, Source, load, load_text, match
from neurosim.lab.predictions import answered_rows, remarks, unanswerable
from neurosim.language import InputError, tr, trn
from neurosim.ui import dialogs, preferences, tasks
from neurosim.ui.questions import settled
from neurosim.ui.session import Session

if TYPE_CHECKING:
    from neurosim.ui.window import Window


def open_data(window: "Window", path: str) -> None:
    """A data file starts a new project. Raises InputError for a file that is no table."""
    if _preview(window, partial(load, path), _name(path)):
        preferences.remember_file(path)


def paste_data(window: "Window", text: str) -> None:
    """Cells from a spreadsheet start a new project. If they are no table, it says so itself."""

    def paste() -> None:
        if not text.strip():
            raise InputError(tr("There is nothing to paste. Copy a table's cells first."))
        _preview(window, partial(load_text, text), tr("Pasted data"))

    window.documents.guarded(paste)


def predict_file(parent: QWidget, session: Session) -> None:
    """Ask for a file of new examples, and save it with the network's answers."""
    from neurosim.export.sheets import write_table

    session.playback.pause()
    problem, weights, data = session.moment.problem, session.moment.weights, session.project.data
    path = dialogs.file_to_open(parent, tr("Examples to predict"), {tr("Data"): SUFFIXES})
    if not path:
        return
    name, kinds = _name(path), {"Excel": [".xlsx"], "CSV": [".csv"]}

    def save(new: NewExamples, out: str, progress: tasks.Progress) -> None:
        lines = answered_rows(problem, weights, new, progress)
        write_table(out, [str(title) for title in next(lines)], lines)

    try:
        source = tasks.wait_for(parent, _opening(name), partial(load, path))
        new, _ = settled(parent, name, source, lambda c, _: match(source, data, c), Choices())
        suggested = tr("{name} predicted", name=name)
        if out := dialogs.file_to_save(parent, tr("Save the predictions"), suggested, kinds):
            text = tr("Saving “{name}”…", name=os.path.basename(out))
            tasks.wait_for(parent, text, partial(save, new, out))
            cells = new.rows.values
            count = len(cells) - len(unanswerable(problem, cells, new.unknown))
            done = trn("{n} prediction was saved.", "{n} predictions were saved.", count)
            session.say(" ".join([done, *remarks(problem, cells, new.unknown), *new.notes]))
    except InputError as error:
        dialogs.warn(parent, str(error))
    except tasks.Cancelled:
        pass


def _preview(window: "Window", read: Callable[[tasks.Progress], Source], name: str) -> bool:
    from neurosim.ui.previews import ImportDialog

    dialog = ImportDialog(window, tasks.wait_for(window, _opening(name), read), name)
    return dialog.run() and window.documents.begin_with_data(dialog.bench)


def _name(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _opening(name: str) -> str:
    return tr("Opening “{name}”…", name=name)

"""Bringing a data file or pasted text into the window, to learn from or to predict."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QWidget

from neurosim.data.reading import (
    SUFFIXES,
    Ambiguous,
    Choices,
    Source,
    labels,
    load,
    load_text,
    match,
)
from neurosim.data.table import Rows
from neurosim.lab.predictions import answered_rows, unlearned
from neurosim.language import InputError, tr, trn
from neurosim.ui import dialogs, preferences, tasks
from neurosim.ui.session import Session

if TYPE_CHECKING:
    from neurosim.ui.window import Window

Result = TypeVar("Result")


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

    def save(rows: Rows, out: str, progress: tasks.Progress) -> None:
        lines = answered_rows(
            problem, weights, rows.values, labels(source, data, choices), progress
        )
        write_table(out, [str(title) for title in next(lines)], lines)

    try:
        source = tasks.wait_for(parent, _opening(name), partial(load, path))
        (rows, notes), choices = settled(
            parent, name, lambda c, _: match(source, data, c), Choices()
        )
        suggested = tr("{name} predicted", name=name)
        if out := dialogs.file_to_save(parent, tr("Save the predictions"), suggested, kinds):
            text = tr("Saving “{name}”…", name=os.path.basename(out))
            tasks.wait_for(parent, text, partial(save, rows, out))
            done = trn("{n} prediction was saved.", "{n} predictions were saved.", len(rows))
            session.say(" ".join([done, *notes, *unlearned(problem, rows.values)]))
    except InputError as error:
        dialogs.warn(parent, str(error))
    except tasks.Cancelled:
        pass


def settled(
    parent: QWidget, name: str, read: Callable[[Choices, tasks.Progress], Result], choices: Choices
) -> tuple[Result, Choices]:
    """Read, asking about whatever is ambiguous. Raises Cancelled if the user gives up."""
    while True:
        try:
            return tasks.wait_for(parent, _opening(name), partial(read, choices)), choices
        except Ambiguous as doubt:
            answer = dialogs.ask(parent, doubt.question, [each.label for each in doubt.answers])
            if answer is None:
                raise tasks.Cancelled from doubt
            choices = doubt.answers[answer].choices


def _preview(window: "Window", read: Callable[[tasks.Progress], Source], name: str) -> bool:
    from neurosim.ui.previews import ImportDialog

    dialog = ImportDialog(window, tasks.wait_for(window, _opening(name), read), name)
    if accepted := dialog.run() and window.documents.may_drop():
        window.documents.begin_with_data(dialog.bench)
    return accepted


def _name(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _opening(name: str) -> str:
    return tr("Opening “{name}”…", name=name)

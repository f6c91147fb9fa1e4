"""Bringing a data file into the window."""

import os
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from neurosim.data.reading import Ambiguous, Choices, Reading, interpret, load
from neurosim.lab.bench import Bench
from neurosim.language import tr
from neurosim.project.defaults import project_for
from neurosim.ui import dialogs, preferences, tasks

if TYPE_CHECKING:
    from neurosim.ui.window import Window


def open_data(window: "Window", path: str) -> None:
    """A data file starts a new project, with a network that suits it."""
    reading = import_file(window, path)
    title = os.path.splitext(os.path.basename(path))[0]
    bench = tasks.wait_for(
        window, tr("Preparing the data…"), lambda _: Bench.of(project_for(reading.data, title))
    )
    if window.documents.may_drop():
        window.documents.begin(bench)
        preferences.remember_file(path)
        window.session.say(" ".join(reading.notes))


def import_file(parent: QWidget, path: str) -> Reading:
    """Raises InputError for a file that is no table, and Cancelled if the user gives up."""
    text = tr("Opening “{name}”…", name=os.path.basename(path))
    source, choices = tasks.wait_for(parent, text, partial(load, path)), Choices()
    while True:
        try:
            return tasks.wait_for(parent, text, partial(interpret, source, choices))
        except Ambiguous as doubt:
            answer = dialogs.ask(parent, doubt.question, [each.label for each in doubt.answers])
            if answer is None:
                raise tasks.Cancelled from doubt
            choices = doubt.answers[answer].choices

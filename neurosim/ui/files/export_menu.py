"""The Export menu: tables, reports, scripts and pictures."""

import math
import os
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import (
    QApplication,
    QMenu,
    QWidget,
)

from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr
from neurosim.project.editing import edits
from neurosim.project.files import privacy
from neurosim.project.files.safe_writing import write_together
from neurosim.ui.files import figures
from neurosim.ui.files.figures import Figure, Figures
from neurosim.ui.files.printing import EXPORTS
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, factory, waiting


def fill_export_menu(
    menu: QMenu, parent: QWidget, session: Session, stem: str, views: Figures
) -> None:
    """Add an entry for each export to a menu. `stem` is the file name to suggest."""

    def add_entry(submenu: QMenu, text: str, action: Callable[[], object]) -> None:
        factory.entry(submenu, text, partial(dialogs.run_showing_errors, parent, action))

    add_entry(menu, tr("Report") + "…", partial(_open_report_dialog, parent, session, views, stem))
    for key, export in EXPORTS.items():
        if key in (".xlsx", ".py", "tikz.tex"):
            menu.addSeparator()
        if not key.startswith("report"):
            add_entry(menu, tr(export.title) + "…", partial(_export, parent, session, stem, key))
    for title, action in (
        (tr("Save a picture of"), partial(_save_picture, parent, session)),
        (tr("Copy a picture of"), partial(_copy_picture, session)),
    ):
        submenu = menu.addMenu(title)
        for is_on_screen in (True, False):
            submenu.addSeparator()
            for figure in views.values():
                if figure.is_on_screen == is_on_screen:
                    add_entry(submenu, figure.title, partial(action, figure))


def _open_report_dialog(parent: QWidget, session: Session, views: Figures, stem: str) -> None:
    from neurosim.ui.files.report_dialog import ReportDialog

    ReportDialog(parent, session, views, stem).open()


def _export(parent: QWidget, session: Session, stem: str, key: str) -> None:
    """Ask for a path, and write the export with this key of `EXPORTS` to it."""
    export = EXPORTS[key]
    suffix = key[key.index(".") :]
    session.playback.pause()
    if not dialogs.confirm_warning(parent, privacy.export_warning(session.project, key)):
        return
    if not (path := dialogs.file_to_save(parent, tr("Export"), stem, {tr(export.title): [suffix]})):
        return
    saved = session.open_project.saved()
    run = session.open_project.run

    def write(epochs: int) -> None:
        project = edits.setting(saved, "training", epochs=epochs)
        waiting.wait_for(
            parent,
            tr("Exporting…"),
            lambda progress: export.write(OpenProject.of(project), path, progress),
        )

    # The table is as long as the run on screen; before any step, it is the whole run to come.
    epochs_run = 0 if key.startswith("train") else math.ceil(run.step / run.compiled.training_count)
    dialogs.with_epochs(parent, write, epochs_run or saved.training.epochs)
    session.say(tr("Saved “{name}”.", name=path))


def _copy_picture(session: Session, figure: Figure) -> None:
    with figure.shown() as picture:
        QApplication.clipboard().setImage(figures.as_image(picture))
    session.say(tr("Copied. Paste it into a document or a slide."))


def _save_picture(parent: QWidget, session: Session, figure: Figure) -> None:
    if not dialogs.confirm_warning(parent, privacy.figure_warning(session.project)):
        return
    if path := dialogs.file_to_save(parent, tr("Export"), figure.title, figures.KINDS):
        write_together({path: figures.written(figure, os.path.splitext(path)[1].lower())})

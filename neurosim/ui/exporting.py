"""The Export menu: tables, reports, scripts, pictures and worksheets."""

import os
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QGraphicsItem,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QWidget,
)

from neurosim.export.worksheets import usual_epochs
from neurosim.lab.bench import Bench
from neurosim.language import read_whole, tr
from neurosim.project import edits, files
from neurosim.ui import dialogs, tasks, theme, widgets
from neurosim.ui.panels.form import labelled
from neurosim.ui.printing import EXPORTS, write_worksheets

if TYPE_CHECKING:
    from neurosim.ui.window import Window

# A PNG has this many pixels for each on the screen, to stay sharp in print.
_SHARPNESS = 2


def fill_exports(window: "Window", menu: QMenu) -> None:
    for key, kind in EXPORTS.items():
        widgets.entry(
            menu,
            tr(kind.title) + "…",
            partial(window.documents.guarded, partial(_export, window, key)),
        )
    menu.addSeparator()
    pictures = {
        tr(card.panes[card.current].title): view.picture
        for card in window.desk.cards.values()
        if card.isVisible() and (view := card.views[card.current]).picture
    }
    for title, action in (
        (tr("Save a picture of"), save_picture),
        (tr("Copy a picture of"), copy_picture),
    ):
        submenu = menu.addMenu(title)
        for name, picture in pictures.items():
            widgets.entry(
                submenu,
                name,
                partial(window.documents.guarded, partial(action, window, picture, name)),
            )


def _export(window: "Window", key: str) -> None:
    session, kind = window.session, EXPORTS[key]
    session.playback.pause()
    suffix = key[key.index(".") :]
    if not (
        path := dialogs.file_to_save(
            window, tr("Export"), window.documents.stem, {tr(kind.title): [suffix]}
        )
    ):
        return
    saved, run = session.bench.saved(), session.bench.run
    if run.step:
        # The table is as long as the run on screen; before any step, it is the whole run to come.
        saved = edits.setting(saved, "training", epochs=-(-run.step // run.problem.count))
    tasks.wait_for(
        window, tr("Exporting…"), lambda progress: kind.write(Bench.of(saved), path, progress)
    )
    session.say(tr("Saved “{name}”.", name=path))


def as_image(picture: QWidget) -> QImage:
    image = QImage(picture.size() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    with QPainter(image) as painter:
        _paint(picture, painter)
    return image


def copy_picture(window: "Window", picture: QWidget, name: str) -> None:
    QApplication.clipboard().setImage(as_image(picture))
    window.session.say(tr("Copied. Paste it into a document or a slide."))


def save_picture(window: "Window", picture: QWidget, name: str) -> None:
    if not (
        path := dialogs.file_to_save(window, tr("Export"), name, {"PNG": [".png"], "SVG": [".svg"]})
    ):
        return
    buffer = QBuffer()
    if path.lower().endswith(".svg"):
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setSize(picture.size())
        drawing.setViewBox(picture.rect())
        drawing.setResolution(picture.logicalDpiX())
        with QPainter(drawing) as painter:
            _paint(picture, painter)
    else:
        QImageWriter(buffer, b"png").write(as_image(picture))
    with files.replacing(path) as file:
        file.write(buffer.data().data())


def _paint(picture: QWidget, painter: QPainter) -> None:
    """Without the buttons that lie over it, or the cached bitmaps that keep plots quick."""
    painter.fillRect(picture.rect(), theme.colour(theme.colours.card))
    views = picture.findChildren(QGraphicsView)
    cached = {item: item.cacheMode() for view in views for item in view.scene().items()}
    for item in cached:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    flags = QWidget.RenderFlag.DrawChildren if picture.layout() else QWidget.RenderFlag(0)
    picture.render(painter, QPoint(), QRegion(), flags)
    for item, mode in cached.items():
        item.setCacheMode(mode)


class WorksheetDialog(QDialog):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.setWindowTitle(tr("Worksheets"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window = window
        usual = {
            tr("Students"): 25,
            tr("Epochs"): usual_epochs(window.session.project),
            tr("Seed"): 0,
        }
        self.fields = {name: QLineEdit(str(value)) for name, value in usual.items()}
        self.names = widgets.described(QPlainTextEdit(tabChangesFocus=True), tr("Names"))
        self.names.setPlaceholderText(
            tr("The students' names, one on each line, if you want them printed")
        )
        write = widgets.button(
            tr("Choose a folder and save…"),
            partial(window.documents.guarded, self._write),
            style="primary",
        )
        intro = widgets.label(
            tr(
                "Each student gets the open project with other starting numbers. "
                "The key is a separate file."
            )
        )
        rows = (labelled(name, field) for name, field in self.fields.items())
        buttons = dialogs.buttons(self, write)
        self.setLayout(widgets.column(intro, *rows, self.names, buttons, margin=14))

    def _write(self) -> None:
        count, epochs, seed = (read_whole(field.text()) for field in self.fields.values())
        names = [line.strip() for line in self.names.toPlainText().splitlines() if line.strip()]
        if not (folder := dialogs.folder(self, tr("Worksheets"))):
            return
        there = os.path.exists(os.path.join(folder, "worksheets.pdf")) or os.path.exists(
            os.path.join(folder, "key.pdf")
        )
        if (
            there
            and dialogs.ask(
                self, tr("This folder already has worksheets. Replace them?"), [tr("Replace")]
            )
            is None
        ):
            return
        project = self._window.session.project
        notes = tasks.wait_for(
            self,
            tr("Exporting…"),
            lambda progress: write_worksheets(
                project, len(names) or count, seed, epochs, folder, progress, names
            ),
        )
        self._window.session.say(
            " ".join([tr("worksheets.pdf and key.pdf are in “{folder}”.", folder=folder), *notes])
        )
        self.accept()

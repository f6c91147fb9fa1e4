"""The Export menu: tables, reports, scripts and pictures."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QImage, QImageWriter, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import (
    QApplication,
    QGraphicsItem,
    QGraphicsView,
    QMenu,
    QWidget,
)

from neurosim.lab.bench import Bench
from neurosim.language import tr
from neurosim.project import edits
from neurosim.project.writing import replacing
from neurosim.ui import dialogs, tasks, theme, widgets
from neurosim.ui.printing import EXPORTS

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
    with replacing(path) as file:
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

"""The Export menu: tables, reports, scripts and pictures."""

from collections.abc import Callable, Mapping
from functools import partial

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
from neurosim.project import edits, privacy
from neurosim.project.writing import replacing
from neurosim.ui.files.printing import EXPORTS
from neurosim.ui.kit import dialogs, theme, waiting, widgets
from neurosim.ui.state.session import Session

# A PNG has this many pixels for each on the screen, to stay sharp in print.
_SHARPNESS = 2


def fill_exports(
    menu: QMenu, parent: QWidget, session: Session, stem: str, pictures: Mapping[str, QWidget]
) -> None:
    """`stem` is the name to suggest, and `pictures` are the views on screen by their titles."""

    def offer(within: QMenu, text: str, action: Callable[[], object]) -> None:
        widgets.entry(within, text, partial(dialogs.guarded, parent, action))

    for key, kind in EXPORTS.items():
        offer(menu, tr(kind.title) + "…", partial(_export, parent, session, stem, key))
    menu.addSeparator()
    saving, copying = menu.addMenu(tr("Save a picture of")), menu.addMenu(tr("Copy a picture of"))
    for name, picture in pictures.items():
        offer(saving, name, partial(_save_picture, parent, picture, name))
        offer(copying, name, partial(_copy_picture, session, picture))


def _export(parent: QWidget, session: Session, stem: str, key: str) -> None:
    kind, suffix = EXPORTS[key], key[key.index(".") :]
    session.playback.pause()
    if not dialogs.agrees(parent, privacy.export_warning(session.project, key)):
        return
    if not (path := dialogs.file_to_save(parent, tr("Export"), stem, {tr(kind.title): [suffix]})):
        return
    saved, run = session.bench.saved(), session.bench.run

    def write(epochs: int) -> None:
        project = edits.setting(saved, "training", epochs=epochs)
        waiting.wait_for(
            parent, tr("Exporting…"), lambda progress: kind.write(Bench.of(project), path, progress)
        )

    # The table is as long as the run on screen; before any step, it is the whole run to come.
    dialogs.with_epochs(parent, write, -(-run.step // run.problem.count) or saved.training.epochs)
    session.say(tr("Saved “{name}”.", name=path))


def as_image(picture: QWidget) -> QImage:
    image = QImage(picture.size() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    with QPainter(image) as painter:
        _paint(picture, painter)
    return image


def _copy_picture(session: Session, picture: QWidget) -> None:
    QApplication.clipboard().setImage(as_image(picture))
    session.say(tr("Copied. Paste it into a document or a slide."))


def _save_picture(parent: QWidget, picture: QWidget, name: str) -> None:
    if not (
        path := dialogs.file_to_save(parent, tr("Export"), name, {"PNG": [".png"], "SVG": [".svg"]})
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

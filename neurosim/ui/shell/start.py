"""The start screen: the lessons with their pictures and progress, recent files, and free play."""

import os
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPainterPath, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from neurosim import RESOURCES
from neurosim.language import tr
from neurosim.language.words import LANGUAGES
from neurosim.project import examples
from neurosim.teaching import course
from neurosim.ui.kit import focus, preferences, theme, widgets
from neurosim.ui.kit.pointer import ARROWS
from neurosim.ui.shell.frame import Frame

_COLUMNS = 4


class LessonTile(QAbstractButton):
    # An arrow key asks for the tile this many places further on.
    left = Signal(int)

    def __init__(
        self, number: int, entry: course.Entry, progress: preferences.Progress | None
    ) -> None:
        super().__init__()
        self._title = f"{number}. {entry.title}"
        self.status = (
            ""
            if not progress
            else "✓ " + tr("finished")
            if progress.done
            else tr("page {n}", n=progress.page + 1)
        )
        self._picture = QPixmap(
            entry.picture
            if os.path.exists(entry.picture)
            else os.path.join(RESOURCES, "icons", "neurosim.svg")
        )
        widgets.described(self, entry.title, f"{entry.title} {self.status}".strip())
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(theme.ui(150), theme.ui(120))

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if way := ARROWS.get(Qt.Key(event.key())):
            self.left.emit(round(way.x() + _COLUMNS * way.y()))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, box = theme.colours, QRectF(self.rect()).adjusted(1, 1, -1, -1)
        lit, outline = self.underMouse(), QPainterPath()
        outline.addRoundedRect(box, 8, 8)
        top = box.adjusted(0, 0, 0, -theme.ui(44))
        with QPainter(self) as painter:
            painter.setRenderHints(
                painter.RenderHint.Antialiasing | painter.RenderHint.SmoothPixmapTransform
            )
            painter.fillPath(outline, theme.colour(colours.card))
            painter.setClipPath(outline)
            painter.fillRect(top, Qt.GlobalColor.white)
            place = QRectF(
                top.topLeft(),
                self._picture.size()
                .toSizeF()
                .scaled(top.size() * 0.94, Qt.AspectRatioMode.KeepAspectRatio),
            )
            place.moveCenter(top.center())
            painter.drawPixmap(place, self._picture, QRectF(self._picture.rect()))
            painter.setClipping(False)
            painter.strokePath(outline, theme.pen(colours.accent if lit else colours.line))
            words = QRectF(box.left() + 10, top.bottom(), box.width() - 20, theme.ui(42))
            painter.setFont(theme.ui_font(12))
            painter.setPen(theme.colour(colours.good if "✓" in self.status else colours.faint))
            painter.drawText(
                words, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, self.status
            )
            words.setWidth(
                words.width() - painter.fontMetrics().horizontalAdvance(self.status + " ")
            )
            painter.setFont(theme.ui_font(13, True))
            painter.setPen(theme.colour(colours.ink))
            painter.drawText(
                words, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap, self._title
            )


class StartScreen(QWidget):
    def __init__(self, window: Frame) -> None:
        super().__init__()
        self.setObjectName("desk")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        documents, remembered = window.documents, preferences.read()
        grid, self.tiles = QGridLayout(), []
        grid.setSpacing(10)
        for index, entry in enumerate(course.entries()):
            self.tiles.append(
                tile := LessonTile(index + 1, entry, remembered.lessons.get(entry.name))
            )
            tile.clicked.connect(partial(lambda name, *_: documents.open_lesson(name), entry.name))
            tile.left.connect(partial(self._move, index))
            grid.addWidget(tile, *divmod(index, _COLUMNS))
        self.free_play = widgets.button(
            tr("Free play"),
            partial(documents.open_example, examples.FIRST),
            tr("The whole simulator, with nothing hidden"),
            "primary",
        )
        side: list[widgets.Part] = [
            widgets.label("neurosim", "heading"),
            widgets.label(
                tr(
                    "Neural networks in which every number can be seen, checked "
                    "by pencil and rewound."
                ),
                "faint",
            ),
            self.free_play,
            widgets.button(tr("Open a project or data…"), documents.open),
        ]
        side += (
            [widgets.button(tr("Back to my work"), window.work_wanted.emit)]
            if window.has_work
            else []
        )
        side += [widgets.label(), widgets.label(tr("Recent files"), "strong")]
        for path in remembered.recent:
            name = self.fontMetrics().elidedText(
                os.path.basename(path), Qt.TextElideMode.ElideMiddle, theme.ui(200)
            )
            side.append(widgets.row(widgets.tool(name, partial(documents.open, path), path), None))
        side += [] if remembered.recent else [widgets.label(tr("No recent files"), "faint")]
        languages = [
            widgets.tool(each.name, partial(window.language_wanted.emit, code))
            for code, each in LANGUAGES.items()
        ]
        card = widgets.holding(
            widgets.column(*side, None, widgets.row(*languages, None), margin=14, spacing=8), "card"
        )
        card.setFixedWidth(theme.ui(250))
        self.setLayout(widgets.row(card, widgets.scrolling(grid), margin=8, spacing=2))

    def _move(self, index: int, places: int) -> None:
        if 0 <= index + places < len(self.tiles):
            focus.enter(self.tiles[index + places])

"""The start screen: the lessons with their pictures and progress, recent files, and free play."""

import os
from functools import partial
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPainterPath, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from neurosim import RESOURCES
from neurosim.language import tr
from neurosim.language.translation import LANGUAGES
from neurosim.teaching.lessons import course
from neurosim.ui.shell.window_base import MainWindowBase
from neurosim.ui.widgets import factory, preferences, theme
from neurosim.ui.widgets.fields import Choice
from neurosim.ui.widgets.keyboard import focus
from neurosim.ui.widgets.keyboard.pointer import ARROWS
from neurosim.ui.widgets.preferences.schema import LessonProgress

_COLUMNS = 5


def _status(progress: LessonProgress) -> str:
    """Return the words on a lesson's badge, which say how far the user has got."""
    if progress.done:
        return "✓ " + tr("finished")
    if progress.tally:
        return tr("{done} of {all} tasks", done=progress.tally[0], all=progress.tally[1])
    return tr("page {n}", n=progress.page + 1)


class LessonTile(QAbstractButton):
    """A button for one lesson, with its picture, its title and a badge of progress."""

    # An arrow key asks for the next tile in its direction.
    arrow_pressed = Signal(QPointF)

    def __init__(
        self, number: int, entry: course.CourseEntry, progress: LessonProgress | None
    ) -> None:
        super().__init__()
        self._title = f"{number}. {entry.title}"
        self.entry = entry
        self.status = _status(progress) if progress else ""
        self._picture = QPixmap(
            entry.picture
            if os.path.exists(entry.picture)
            else os.path.join(RESOURCES, "icons", "neurosim.svg")
        )
        factory.with_name_and_tip(self, entry.title, f"{entry.title} {self.status}".strip())
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumSize(theme.control_px(125), theme.control_px(140))

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if direction := ARROWS.get(Qt.Key(event.key())):
            self.arrow_pressed.emit(QPointF(direction))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours
        box = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        is_hovered = self.underMouse()
        outline = QPainterPath()
        outline.addRoundedRect(box, 8, 8)
        top = box.adjusted(0, 0, 0, -theme.control_px(44))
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
            painter.strokePath(outline, theme.pen(colours.accent if is_hovered else colours.line))
            painter.setFont(theme.ui_font(12))
            badge = QRectF(painter.fontMetrics().boundingRect(self.status)).adjusted(-6, -2, 6, 2)
            badge.moveTopRight(top.topRight() + QPointF(-5, 5))
            if self.status:
                painter.fillRect(badge, theme.colour(colours.tint))
                painter.setPen(theme.colour(colours.good if "✓" in self.status else colours.ink))
                painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, self.status)
            title_box = QRectF(
                box.left() + 10, top.bottom(), box.width() - 16, theme.control_px(42)
            )
            flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
            for size in (13, 11.5, 10):
                painter.setFont(theme.ui_font(size, True))
                if (
                    painter.boundingRect(title_box, flags, self._title).height()
                    <= title_box.height()
                ):
                    break
            painter.setPen(theme.colour(colours.ink))
            painter.drawText(title_box, flags, self._title)


class StartScreen(QWidget):
    """Shows a tile for each lesson, beside buttons that open other work."""

    def __init__(self, window: MainWindowBase) -> None:
        super().__init__()
        self.setObjectName("window")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        documents = window.documents
        remembered = preferences.read()
        self._grid = QGridLayout()
        self.tiles: list[LessonTile] = []
        self._grid.setSpacing(10)
        for index, entry in enumerate(course.entries()):
            self.tiles.append(
                tile := LessonTile(index + 1, entry, remembered.lessons.get(entry.name))
            )
            tile.clicked.connect(partial(lambda name, *_: documents.open_lesson(name), entry.name))
            tile.arrow_pressed.connect(partial(self._move_focus, tile))
        parts = (tile.entry.part for tile in self.tiles)
        self._titles = {part: factory.label(tr(part), "heading") for part in dict.fromkeys(parts)}
        tip = tr("A suggested path through the lessons")
        self.route = factory.with_name_and_tip(Choice(self._choose_route), tr("Which lessons"), tip)
        self.free_play = factory.button(
            tr("Free play"),
            documents.play_freely,
            tr("The whole simulator, with nothing hidden"),
            "primary",
        )
        side: list[factory.Part] = [
            factory.label("neurosim", "heading"),
            factory.label(
                tr(
                    "Neural networks in which every number can be seen, checked "
                    "by pencil and rewound."
                ),
                "faint",
            ),
            self.free_play,
            factory.button(tr("Open a project or data…"), documents.open),
        ]
        side += (
            [factory.button(tr("Back to my work"), window.work_wanted.emit)]
            if window.has_work
            else []
        )
        side += [factory.label(), factory.label(tr("Which lessons"), "strong"), self.route]
        side += [factory.label(), factory.label(tr("Recent files"), "strong")]
        for path in remembered.recent:
            name = self.fontMetrics().elidedText(
                os.path.basename(path), Qt.TextElideMode.ElideMiddle, theme.control_px(200)
            )
            side.append(
                factory.row(factory.tool_button(name, partial(documents.open, path), path), None)
            )
        side += [] if remembered.recent else [factory.label(tr("No recent files"), "faint")]
        languages = [
            factory.tool_button(each.name, partial(window.language_wanted.emit, code))
            for code, each in LANGUAGES.items()
        ]
        card = factory.container(
            factory.column(*side, None, factory.row(*languages, None), margin=14, spacing=8), "card"
        )
        card.setFixedWidth(theme.control_px(250))
        lessons = factory.scrolling(factory.column(self._grid, None))
        self.setLayout(factory.row(card, lessons, margin=8, spacing=2))
        self._lay_out(remembered.route if remembered.route in course.COURSE_PATHS else "all")

    def _choose_route(self, route: str) -> None:
        """Remember which selection of lessons the user has chosen, and show it."""
        preferences.remember(route=route)
        self._lay_out(route)

    def _lay_out(self, route: str) -> None:
        """Put the tiles of a selection of lessons in the grid.

        The whole course stands under the titles of its parts. Lessons that the school has added are
        always shown.
        """
        self.route.present(
            {key: tr(each.title) for key, each in course.COURSE_PATHS.items()}, route
        )
        # The lessons to show. With none named, it is the whole course.
        names = course.COURSE_PATHS[route].names
        grid = self._grid
        row = 0
        for widget in (*self.tiles, *self._titles.values()):
            grid.addWidget(widget, 0, 0)
            widget.hide()
        shown = (
            tile
            for tile in self.tiles
            if not (names and tile.entry.ships) or tile.entry.name in names
        )
        for part, tiles in groupby(
            shown, lambda tile: "" if names and tile.entry.ships else tile.entry.part
        ):
            if part:
                grid.addWidget(self._titles[part], row, 0, 1, _COLUMNS)
                self._titles[part].show()
            in_part = list(tiles)
            for place, tile in enumerate(in_part):
                grid.addWidget(tile, row + 1 + place // _COLUMNS, place % _COLUMNS)
                tile.show()
            row += 2 + len(in_part) // _COLUMNS
        for column in range(_COLUMNS):
            grid.setColumnStretch(column, 1)

    def _move_focus(self, tile: LessonTile, direction: QPointF) -> None:
        """Move the focus from a tile: sideways in order, or up or down to the nearest."""
        shown = [each for each in self.tiles if not each.isHidden()]
        if direction.x():
            place = shown.index(tile) + round(direction.x())
            ahead = shown[place : place + 1] if place >= 0 else []
        else:
            ahead = [each for each in shown if (each.y() - tile.y()) * direction.y() > 0]
        if ahead:
            focus.enter(
                min(ahead, key=lambda other: (abs(other.y() - tile.y()), abs(other.x() - tile.x())))
            )

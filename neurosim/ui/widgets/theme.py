"""Colours and sizes.

What is taught (tables, formulas, the canvas, plots, lessons) is measured with `px`, and grows with
its room while the window is open. Controls are measured with `ui`, and change only when the window
is built again.
"""

import os
import re
from functools import lru_cache
from string import Template
from typing import NamedTuple

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPen, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from neurosim import RESOURCES
from neurosim.language import tr_noop
from neurosim.ui.widgets import fonts


class Colours(NamedTuple):
    title: str
    desk: str
    card: str
    # Headings and boxes inside a card.
    shade: str
    line: str
    ink: str
    faint: str
    accent: str
    on_accent: str
    tint: str
    # Error terms on their way back.
    back: str
    # Negative weights, and whatever is wrong.
    negative: str
    good: str
    classes: tuple[str, ...]


_CLASSES: tuple[str, ...] = ("#e8832a", "#2b7bd6", "#22a06b", "#9256d9", "#b89a00")
_CLASSES += ("#d6478f", "#17a2b8", "#8c5a3c", "#6b7280", "#6a9a1f")

THEMES = {
    "light": Colours(
        *(tr_noop("Light"), "#f2f4f7", "#ffffff", "#f7f8fa", "#dfe3e9", "#252f3d", "#5d6879"),
        *("#4b48d6", "#ffffff", "#ebebfd", "#8433c9", "#c22d62", "#14773f", _CLASSES),
    ),
    "dark": Colours(
        *(tr_noop("Dark"), "#12151b", "#1c212b", "#242a36", "#39414f", "#e8ebf0", "#a6b0bf"),
        *("#a3a1ff", "#15142e", "#2e3054", "#d3a0ff", "#ff86b0", "#62d694", _CLASSES),
    ),
    "contrast": Colours(
        *(
            tr_noop("High contrast"),
            "#ffffff",
            "#ffffff",
            "#f0f0f0",
            "#000000",
            "#000000",
            "#444444",
        ),
        *("#1500c4", "#ffffff", "#dedcff", "#62009e", "#a3003a", "#005522", _CLASSES),
    ),
}
TEXT_SIZES = (0.85, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
# On the wall, the smallest numbers (12 px) are then 24 px high on a screen of 768 lines.
_WALL_SCALE, LEAST_NUMBER = 2.0, 12
_ENLARGED_SCALE, _MOST_UI = 1.5, 1.3

colours = THEMES["light"]
presenting = False
scale = ui_scale = text_size = _screen_scale = _density = 1.0


class Scaled:
    """A widget that holds sizes made with `px`."""

    def rescale(self) -> None:
        raise NotImplementedError


def suit_screen(width: int, height: int) -> None:
    """The window is laid out for 1366×768, and shrinks as a whole for a smaller screen."""
    global _screen_scale
    _screen_scale = min(max(min(width / 1366, height / 768), 0.78), 1)


def suit_room(width: int, height: int, on_the_wall: bool, enlarged: bool) -> bool:
    """Size what is taught for this window. Says whether anything changed."""
    global scale, presenting
    if on_the_wall:
        room = _WALL_SCALE * min(width / 1024, height / 768) * min(_MOST_UI / text_size, 1)
    else:
        # A larger window gets both larger type and more of it.
        grown = 1 + 0.75 * (min(width / 1366, height / 720) - 1)
        room = max(grown if grown > 1.04 else 0, _screen_scale)
        room *= _ENLARGED_SCALE if enlarged else 1
    before, scale, presenting = (scale, presenting), round(room * text_size, 2), on_the_wall
    return before != (scale, presenting)


def apply(name: str, size: float = 1) -> None:
    global colours, scale, ui_scale, text_size, presenting, _density
    _density = QApplication.primaryScreen().devicePixelRatio()
    colours, text_size, presenting = THEMES[name], size, False
    scale, ui_scale = _screen_scale * size, _screen_scale * min(size, _MOST_UI)
    palette, role = QPalette(QColor(colours.card)), QPalette.ColorRole
    for value, roles in {
        colours.card: (role.Window, role.Base, role.Button, role.ToolTipBase),
        colours.ink: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        colours.accent: (role.Highlight, role.Link, role.Accent),
        colours.on_accent: (role.HighlightedText,),
        colours.faint: (role.PlaceholderText,),
        colours.shade: (role.AlternateBase,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(value))
    QApplication.setPalette(palette)
    QApplication.setFont(ui_font())


def style_sheet(factor: float = 0) -> str:
    def scaled(size: re.Match[str]) -> str:
        return f"{round(int(size[1]) * (factor or ui_scale))}px"

    with open(os.path.join(RESOURCES, "style.qss"), encoding="utf-8") as file:
        # Borders, of one or two pixels, stay as they are.
        sheet = Template(re.sub(r"\b([3-9]|\d\d+)px", scaled, file.read()))
    icons = os.path.join(RESOURCES, "icons").replace("\\", "/")
    return sheet.substitute(colours._asdict(), icons=icons, family=fonts.FAMILY)


def shrinking() -> float:
    """The share of its size down to which a number may be set, if that makes it fit."""
    return 1 if presenting else min(_screen_scale * text_size / scale, 1)


def ui(pixels: float) -> int:
    return round(pixels * ui_scale)


def ui_font(pixels: float = 13, bold: bool = False) -> QFont:
    return fonts.font(ui(pixels), bold)


def px(pixels: float) -> int:
    return round(pixels * scale)


def font(pixels: float = 13, bold: bool = False) -> QFont:
    return fonts.font(px(pixels), bold)


@lru_cache(maxsize=512)
def colour(name: str, alpha: float = 1) -> QColor:
    """It is shared, so it must not be altered."""
    made = QColor(name)
    made.setAlphaF(alpha)
    return made


def class_colour(index: int) -> str:
    return colours.classes[index % len(colours.classes)]


# While a picture is taken: how many of its pixels make one of the screen's.
pen_pixels = 1.0


def pen(name: str, width: float = 1, dashed: bool = False, alpha: float = 1) -> QPen:
    made = QPen(_pen(name, round(width, 1), dashed, round(alpha, 2), scale))
    if pen_pixels != 1:
        made.setWidthF(made.widthF() * pen_pixels)
    return made


@lru_cache(maxsize=1024)
def _pen(name: str, width: float, dashed: bool, alpha: float, scale: float) -> QPen:
    # A cosmetic pen counts the screen's own pixels. Hairlines stay so: Qt draws them far faster.
    density = _density if width > 1 else 1
    made = QPen(colour(name, alpha), width * density * (1 if scale < 1.4 else 0.8 * scale))
    made.setCosmetic(True)
    made.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dashed:
        made.setDashPattern([px(6) / made.widthF(), px(4) / made.widthF()])
    return made


def icon(name: str, tint: str = "") -> QIcon:
    with open(os.path.join(RESOURCES, "icons", f"{name}.svg"), encoding="utf-8") as file:
        drawing = file.read().replace("currentColor", tint or colours.ink)
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return QIcon(pixmap)

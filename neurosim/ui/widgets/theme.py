"""The colours and sizes in force, which this module keeps in variables that any widget reads.

There are two scales. Content (tables, formulas, the canvas, plots, lessons) is measured with `px`
and `font`, and grows with the window and in a presentation. Controls are measured with
`control_px` and `ui_font`, and change only when the window is built again.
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
    """One theme: its name in the menu, and its colours as "#rrggbb"."""

    title: str
    # The background of the window, and that of the cards (panels) on it.
    window: str
    card: str
    # The background of headings and boxes inside a card.
    shade: str
    # Borders and axes.
    line: str
    # Ordinary text, and less important text.
    ink: str
    faint: str
    # What is selected or active; text on top of that; and a pale background for it.
    accent: str
    on_accent: str
    tint: str
    # The error terms of the backward pass.
    backward: str
    # Negative weights, and whatever is wrong.
    negative: str
    good: str
    # One for each class of the data.
    classes: tuple[str, ...]


_CLASS_COLOURS = (
    "#e8832a",
    "#2b7bd6",
    "#22a06b",
    "#9256d9",
    "#b89a00",
    "#d6478f",
    "#17a2b8",
    "#8c5a3c",
    "#6b7280",
    "#6a9a1f",
)

THEMES = {
    "light": Colours(
        title=tr_noop("Light"),
        window="#f2f4f7",
        card="#ffffff",
        shade="#f7f8fa",
        line="#dfe3e9",
        ink="#252f3d",
        faint="#5d6879",
        accent="#4b48d6",
        on_accent="#ffffff",
        tint="#ebebfd",
        backward="#8433c9",
        negative="#c22d62",
        good="#14773f",
        classes=_CLASS_COLOURS,
    ),
    "dark": Colours(
        title=tr_noop("Dark"),
        window="#12151b",
        card="#1c212b",
        shade="#242a36",
        line="#39414f",
        ink="#e8ebf0",
        faint="#a6b0bf",
        accent="#a3a1ff",
        on_accent="#15142e",
        tint="#2e3054",
        backward="#d3a0ff",
        negative="#ff86b0",
        good="#62d694",
        classes=_CLASS_COLOURS,
    ),
    "contrast": Colours(
        title=tr_noop("High contrast"),
        window="#ffffff",
        card="#ffffff",
        shade="#f0f0f0",
        line="#000000",
        ink="#000000",
        faint="#444444",
        accent="#1500c4",
        on_accent="#ffffff",
        tint="#dedcff",
        backward="#62009e",
        negative="#a3003a",
        good="#005522",
        classes=_CLASS_COLOURS,
    ),
}
TEXT_SIZES = (0.85, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
# In a presentation no number is smaller than this font size. With the scale below, that is 24
# pixels on a screen of 768 lines.
LEAST_NUMBER = 12
_PRESENTATION_SCALE = 2.0
# The further scale of content while one card fills the window.
_ENLARGED_SCALE = 1.5
# Controls, and content in a presentation, follow the user's text size only up to this.
_MAX_UI_TEXT_SIZE = 1.3

colours = THEMES["light"]
presenting = False
# The factors for content and for controls.
scale = 1.0
ui_scale = 1.0
# The user's choice among TEXT_SIZES.
text_size = 1.0
# It is below 1 on a small screen.
_screen_scale = 1.0
# The device's pixels for each of Qt's logical pixels.
_density = 1.0
# The factor for the widths of pens, which is raised while a view is exported as a large picture.
pen_pixels = 1.0


class Scaled:
    """A mixin for a widget that keeps sizes made with `px`, and must be told when they change."""

    def rescale(self) -> None:
        """Compute the widget's sizes again, at the new scale."""
        raise NotImplementedError


def scale_to_screen(width: int, height: int) -> None:
    """Shrink everything if the screen is smaller than the 1366 × 768 that the layout expects."""
    global _screen_scale
    _screen_scale = min(max(min(width / 1366, height / 768), 0.78), 1)


def scale_to_window(width: int, height: int, is_presenting: bool, is_enlarged: bool) -> bool:
    """Set the scale of content for a window of this size, and return whether anything changed."""
    global scale, presenting
    if is_presenting:
        text_size_limit = min(_MAX_UI_TEXT_SIZE / text_size, 1)
        factor = _PRESENTATION_SCALE * min(width / 1024, height / 768) * text_size_limit
    else:
        # A larger window gets both larger type and more of it.
        growth = 1 + 0.75 * (min(width / 1366, height / 720) - 1)
        factor = growth if growth > 1.04 else _screen_scale
        if is_enlarged:
            factor *= _ENLARGED_SCALE
    before = (scale, presenting)
    scale = round(factor * text_size, 2)
    presenting = is_presenting
    return before != (scale, presenting)


def apply(name: str, size: float = 1) -> None:
    """Put a theme and a text size in force, and set the application's palette and font."""
    global colours, scale, ui_scale, text_size, presenting, _density
    _density = QApplication.primaryScreen().devicePixelRatio()
    colours = THEMES[name]
    text_size = size
    presenting = False
    scale = _screen_scale * size
    ui_scale = _screen_scale * min(size, _MAX_UI_TEXT_SIZE)
    palette = QPalette(QColor(colours.card))
    role = QPalette.ColorRole
    for value, roles in {
        colours.card: (role.Window, role.Base, role.Button, role.ToolTipBase),
        colours.ink: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        colours.accent: (role.Highlight, role.Link, role.Accent),
        colours.on_accent: (role.HighlightedText,),
        colours.faint: (role.PlaceholderText,),
        colours.shade: (role.AlternateBase,),
    }.items():
        for colour_role in roles:
            palette.setColor(colour_role, QColor(value))
    QApplication.setPalette(palette)
    QApplication.setFont(ui_font())


def style_sheet(factor: float = 0) -> str:
    """Return resources/style.qss in the theme's colours, scaled by `factor` or else as controls."""

    def scaled(size: re.Match[str]) -> str:
        return f"{round(int(size[1]) * (factor or ui_scale))}px"

    with open(os.path.join(RESOURCES, "style.qss"), encoding="utf-8") as file:
        # Borders, of one or two pixels, stay as they are.
        sheet = Template(re.sub(r"\b([3-9]|\d\d+)px", scaled, file.read()))
    icons = os.path.join(RESOURCES, "icons").replace("\\", "/")
    return sheet.substitute(colours._asdict(), icons=icons, family=fonts.FAMILY)


def smallest_table_scale() -> float:
    """Return the smallest factor by which a table may shrink its text in order to fit.

    It may give up what it gained from a large window, but nothing in a presentation.
    """
    return 1 if presenting else min(_screen_scale * text_size / scale, 1)


def control_px(pixels: float) -> int:
    """Return a size of a control, scaled."""
    return round(pixels * ui_scale)


def ui_font(pixels: float = 13, bold: bool = False) -> QFont:
    """Return the font for controls, scaled."""
    return fonts.font(control_px(pixels), bold)


def px(pixels: float) -> int:
    """Return a size of content, scaled."""
    return round(pixels * scale)


def font(pixels: float = 13, bold: bool = False) -> QFont:
    """Return the font for content, scaled."""
    return fonts.font(px(pixels), bold)


@lru_cache(maxsize=512)
def colour(name: str, alpha: float = 1) -> QColor:
    """Return the QColor for "#rrggbb". It is shared, so it must not be altered."""
    result = QColor(name)
    result.setAlphaF(alpha)
    return result


def class_colour(index: int) -> str:
    """Return the colour of a class of the data. The colours repeat after the tenth."""
    return colours.classes[index % len(colours.classes)]


def pen(name: str, width: float = 1, dashed: bool = False, alpha: float = 1) -> QPen:
    """Return a new pen of the colour "#rrggbb", whose width does not change with the zoom."""
    result = QPen(_pen(name, round(width, 1), dashed, round(alpha, 2), scale))
    if pen_pixels != 1:
        result.setWidthF(result.widthF() * pen_pixels)
    return result


@lru_cache(maxsize=1024)
def _pen(name: str, width: float, dashed: bool, alpha: float, scale: float) -> QPen:
    # A cosmetic pen counts the screen's own pixels. Hairlines stay so: Qt draws them far faster.
    density = _density if width > 1 else 1
    thickening = 1 if scale < 1.4 else 0.8 * scale
    result = QPen(colour(name, alpha), width * density * thickening)
    result.setCosmetic(True)
    result.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dashed:
        result.setDashPattern([px(6) / result.widthF(), px(4) / result.widthF()])
    return result


def icon(name: str, tint: str = "") -> QIcon:
    """Return an icon of resources/icons, in the colour `tint` or else that of text."""
    with open(os.path.join(RESOURCES, "icons", f"{name}.svg"), encoding="utf-8") as file:
        drawing = file.read().replace("currentColor", tint or colours.ink)
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return QIcon(pixmap)

"""The dialog that shows the teacher's guide, the glossary or the list of keyboard shortcuts."""

import os
import sys
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QTextCursor
from PySide6.QtWidgets import QDialog

from neurosim import RESOURCES
from neurosim.language import tr, translation
from neurosim.ui.shell.window_base import MainWindowBase
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.keyboard.mnemonics import unmarked
from neurosim.ui.widgets.keyboard.shortcuts import platform_shortcut
from neurosim.ui.widgets.rich_text import RichTextView


class HelpDialog(QDialog):
    """Shows one page of help, in the current language."""

    def __init__(self, window: MainWindowBase, title: str, name: str = "") -> None:
        """`name` is a page in resources/help; without one, it lists the shortcuts."""
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.page = RichTextView(title)
        self.page.setFont(theme.ui_font(14))
        if name:
            path = os.path.join(RESOURCES, "help", translation.current().code, f"{name}.md")
            with open(path, encoding="utf-8") as file:
                self.page.setMarkdown(file.read())
            _space_out(self.page)
        else:
            self.page.present(_shortcuts_html(window))
        self.page.document().setDocumentMargin(16)
        self.setLayout(
            factory.column(
                self.page,
                factory.row(None, factory.button(tr("Close"), self.accept), margin=10),
                spacing=0,
            )
        )
        self.resize(
            min(window.width() - 40, theme.control_px(720)),
            min(window.height() - 40, theme.control_px(640)),
        )


def _space_out(page: RichTextView) -> None:
    """Add room above each paragraph, and more above each heading."""
    block = page.document().begin()
    while block.isValid():
        style = block.blockFormat()
        style.setTopMargin(16 if style.headingLevel() else 4)
        QTextCursor(block).setBlockFormat(style)
        block = block.next()


def _shortcuts_html(window: MainWindowBase) -> str:
    """Return a table of all the shortcuts, in sections."""
    rows = []
    for title, shortcuts in _shortcuts(window).items():
        rows.append(
            f'<tr><td colspan="2" style="padding-top:12px"><h3>{escape(title)}</h3></td></tr>'
        )
        for keys, text in shortcuts:
            rows.append(
                f"<tr><td><nobr><b>{escape(keys)}</b></nobr></td><td>{escape(text)}</td></tr>"
            )
    return f'<table cellpadding="3">{"".join(rows)}</table>'


def _shortcuts(window: MainWindowBase) -> dict[str, list[tuple[str, str]]]:
    """Return the keys and what they do, by section. Those of the menus are read from the menus."""
    actions = (action for action in window.menuBar().findChildren(QAction) if action.shortcuts())
    arrows = tr("Arrow keys")
    pages = tr("Page Down, Page Up")
    ctrl = "⌘" if sys.platform == "darwin" else "Ctrl"
    return {
        tr("Everywhere"): [
            (_key_name("Tab"), tr("Go to the next control")),
            (
                _key_name("Esc"),
                tr("Leave an enlarged panel, a presentation or the list of lessons"),
            ),
            (pages, tr("In a presentation: step forward or back, and then turn the page")),
            ("1 … 6", tr("In a presentation: pick what is on the wall")),
        ],
        tr("Network"): [
            (arrows, tr("Go to the next number")),
            (pages, tr("Go through a unit's weights")),
            (tr("Enter"), tr("Type the selected weight, input or cell")),
            ("+  −", tr("Nudge the selected weight")),
            (_key_name("Shift+F10"), tr("Freeze, cut or switch off")),
        ],
        tr("Explanation"): [
            ("←  →", tr("Go to the next number")),
            (tr("Enter"), tr("Explain that number")),
            (_key_name("Backspace"), tr("Go back to the number before")),
        ],
        tr("Tables"): [
            (tr("Enter"), tr("Type the selected weight, input or cell")),
            (tr("Space"), tr("Explain the cell, and go to its moment")),
            (_key_name("Ctrl+C"), tr("Copy the selected cells, or else the whole table")),
            (_key_name("Del"), tr("Delete the selected rows")),
        ],
        tr("Plots and the drawing pad"): [
            (
                arrows,
                tr("Move the pointer; with {key}, finely; with Shift, drag or draw", key=ctrl),
            ),
            (pages, tr("Jump to the next point, or to a handle of the line")),
            (tr("Enter"), tr("Click")),
        ],
        tr("Menus"): [
            (_key_name(action.shortcut()), unmarked(action.text())) for action in actions
        ],
    }


def _key_name(keys: str | QKeySequence) -> str:
    """Return a shortcut as this platform writes it, such as ⌘C on a Mac."""
    keys = platform_shortcut(keys) if isinstance(keys, str) else keys
    return keys.toString(QKeySequence.SequenceFormat.NativeText)

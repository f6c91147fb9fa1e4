"""The teacher's guide, the glossary and the shortcuts, all offline."""

import os
import sys
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QTextCursor
from PySide6.QtWidgets import QDialog

from neurosim import RESOURCES
from neurosim.language import tr, translation
from neurosim.ui.shell.window_protocol import WindowProtocol
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.keys import keys_here
from neurosim.ui.widgets.mnemonics import unmarked
from neurosim.ui.widgets.rich_text import RichTextView


class HelpDialog(QDialog):
    def __init__(self, window: WindowProtocol, title: str, name: str = "") -> None:
        """`name` is a page in resources/help; without one, it lists the shortcuts."""
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.page = RichTextView(title)
        self.page.setFont(theme.ui_font(14))
        if name:
            with open(
                os.path.join(RESOURCES, "help", translation.current().code, f"{name}.md"),
                encoding="utf-8",
            ) as file:
                self.page.setMarkdown(file.read())
            _space_out(self.page)
        else:
            self.page.present(_shortcuts(window))
        self.page.document().setDocumentMargin(16)
        self.setLayout(
            factory.column(
                self.page,
                factory.row(None, factory.button(tr("Close"), self.accept), margin=10),
                spacing=0,
            )
        )
        self.resize(
            min(window.width() - 40, theme.ui(720)), min(window.height() - 40, theme.ui(640))
        )


def _space_out(page: RichTextView) -> None:
    block = page.document().begin()
    while block.isValid():
        style = block.blockFormat()
        style.setTopMargin(16 if style.headingLevel() else 4)
        QTextCursor(block).setBlockFormat(style)
        block = block.next()


def _shortcuts(window: WindowProtocol) -> str:
    """Those of the menus are read from the menus, so that the list cannot go out of date."""
    actions = (action for action in window.menuBar().findChildren(QAction) if action.shortcuts())
    arrows, pages = tr("Arrow keys"), tr("Page Down, Page Up")
    ctrl = "⌘" if sys.platform == "darwin" else "Ctrl"
    sections = {
        tr("Everywhere"): [
            (_named("Tab"), tr("Go to the next control")),
            (_named("Esc"), tr("Leave an enlarged panel, a presentation or the list of lessons")),
            (pages, tr("In a presentation: step forward or back, and then turn the page")),
            ("1 … 6", tr("In a presentation: pick what is on the wall")),
        ],
        tr("Network"): [
            (arrows, tr("Go to the next number")),
            (pages, tr("Go through a unit's weights")),
            (tr("Enter"), tr("Type the selected weight, input or cell")),
            ("+  −", tr("Nudge the selected weight")),
            (_named("Shift+F10"), tr("Freeze, cut or switch off")),
        ],
        tr("Explanation"): [
            ("←  →", tr("Go to the next number")),
            (tr("Enter"), tr("Explain that number")),
            (_named("Backspace"), tr("Go back to the number before")),
        ],
        tr("Tables"): [
            (tr("Enter"), tr("Type the selected weight, input or cell")),
            (tr("Space"), tr("Explain the cell, and go to its moment")),
            (_named("Ctrl+C"), tr("Copy the selected cells, or else the whole table")),
            (_named("Del"), tr("Delete the selected rows")),
        ],
        tr("Plots and the drawing pad"): [
            (
                arrows,
                tr("Move the pointer; with {key}, finely; with Shift, drag or draw", key=ctrl),
            ),
            (pages, tr("Jump to the next point, or to a handle of the line")),
            (tr("Enter"), tr("Click")),
        ],
        tr("Menus"): [(_named(action.shortcut()), unmarked(action.text())) for action in actions],
    }
    body = "".join(
        f'<tr><td colspan="2" style="padding-top:12px"><h3>{escape(title)}</h3></td></tr>'
        + "".join(
            f"<tr><td><nobr><b>{escape(keys)}</b></nobr></td><td>{escape(text)}</td></tr>"
            for keys, text in rows
        )
        for title, rows in sections.items()
    )
    return f'<table cellpadding="3">{body}</table>'


def _named(keys: str | QKeySequence) -> str:
    keys = keys_here(keys) if isinstance(keys, str) else keys
    return keys.toString(QKeySequence.SequenceFormat.NativeText)

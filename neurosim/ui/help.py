"""The teacher's guide, the glossary and the shortcuts, all offline."""

import os
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QTextCursor
from PySide6.QtWidgets import QDialog

from neurosim import RESOURCES
from neurosim.language import tr, words
from neurosim.ui import theme, widgets
from neurosim.ui.page import Page

if TYPE_CHECKING:
    from neurosim.ui.window import Window


class HelpDialog(QDialog):
    def __init__(self, window: "Window", title: str, name: str = "") -> None:
        """`name` is a page in resources/help; without one, it lists the shortcuts."""
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.page = Page(title)
        self.page.setFont(theme.font(14))
        if name:
            with open(
                os.path.join(RESOURCES, "help", words.current().code, f"{name}.md"),
                encoding="utf-8",
            ) as file:
                self.page.setMarkdown(file.read())
            _space_out(self.page)
        else:
            self.page.present(_shortcuts(window))
        self.page.document().setDocumentMargin(16)
        self.setLayout(
            widgets.column(
                self.page,
                widgets.row(None, widgets.button(tr("Close"), self.accept), margin=10),
                spacing=0,
            )
        )
        self.resize(
            min(window.width() - 40, theme.px(720)), min(window.height() - 40, theme.px(640))
        )


def _space_out(page: Page) -> None:
    block = page.document().begin()
    while block.isValid():
        style = block.blockFormat()
        style.setTopMargin(16 if style.headingLevel() else 4)
        QTextCursor(block).setBlockFormat(style)
        block = block.next()


def _shortcuts(window: "Window") -> str:
    """Those of the menus are read from the menus, so that the list cannot go out of date."""
    native = QKeySequence.SequenceFormat.NativeText
    actions = (action for action in window.menus.findChildren(QAction) if action.shortcuts())
    rows = [(action.shortcut().toString(native), action.text()) for action in actions]
    rows += [
        (tr("Arrow keys"), tr("On the network or in a table: go to the next number")),
        (tr("Enter"), tr("Type the selected weight, input or cell")),
        ("+  −", tr("On the network: nudge the selected weight")),
        (tr("Space"), tr("In a table: explain the cell, and go to its moment")),
        (
            QKeySequence("Shift+F10").toString(native),
            tr("On the network: freeze, cut or switch off"),
        ),
        (
            QKeySequence(QKeySequence.StandardKey.Copy).toString(native),
            tr("Copy the selected cells, or else the whole table"),
        ),
        (tr("Page Down, Page Up"), tr("In a presentation: one step forward or back")),
    ]
    body = "".join(
        f"<tr><td><b>{escape(keys)}</b></td><td>{escape(text)}</td></tr>" for keys, text in rows
    )
    return f'<table cellpadding="4">{body}</table>'

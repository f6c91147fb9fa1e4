"""The part of the lesson editor that says how a page is handed out."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit

from neurosim.language import tr
from neurosim.project.schema.lesson import Page
from neurosim.teaching.lessons.lesson_pages import reworded, worded
from neurosim.ui.settings.form import Fold
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice


def handing_out(page: Page, put: Callable[..., object]) -> Fold:
    """Return the fields. `put` is given the page's changed keys, as keyword arguments."""
    name = tr("Short text")
    text = factory.described(QPlainTextEdit(tabChangesFocus=True), name)
    text.setPlaceholderText(
        tr("A short text for paper and web pages. If this is empty, they have the page's own.")
    )
    text.setFixedHeight(theme.ui(90))
    text.setPlainText(worded(page.short_text or ""))

    def put_text() -> None:
        typed = text.toPlainText()
        put(short_text=reworded(page.short_text or "", typed) if typed else None)

    text.textChanged.connect(put_text)
    label = tr("On paper and web pages")
    tip = tr("Untick this if the page's questions cannot be answered without the simulator.")
    on_paper = factory.described(QCheckBox(label), label, tip)
    on_paper.setChecked(page.on_paper)
    on_paper.clicked.connect(lambda is_on: put(on_paper=is_on))
    ways = {
        "whole": tr("The page as it is"),
        "short": tr("With the short text"),
        "alone": tr("Short text, no panels"),
    }
    label = tr("In a student's project")
    tip = tr("Choose the short text if the page's own, or its panels, give an answer away.")
    in_project = factory.described(Choice(lambda way: put(in_project=way)), label, tip)
    in_project.present(ways, page.in_project)
    parts = factory.column(text, on_paper, factory.label(label), in_project)
    return Fold(tr("When it is handed out"), factory.holding(parts))

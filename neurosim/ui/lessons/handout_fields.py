"""The lesson editor's fields that say what becomes of a page when it is handed out as homework."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit

from neurosim.language import tr
from neurosim.project.schema.lesson import Page
from neurosim.teaching.lessons.lesson_pages import localized, with_localized
from neurosim.ui.settings.form import Fold
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice


def handout_fields(page: Page, set_page: Callable[..., object]) -> Fold:
    """Return a collapsible section of fields, which pass each change to `set_page` as a keyword."""
    fields = factory.column(
        _short_text_field(page, set_page),
        _on_paper_box(page, set_page),
        factory.label(tr("In a student's project")),
        _in_project_choice(page, set_page),
    )
    return Fold(tr("When it is handed out"), factory.container(fields))


def _short_text_field(page: Page, set_page: Callable[..., object]) -> QPlainTextEdit:
    field = factory.with_name_and_tip(QPlainTextEdit(tabChangesFocus=True), tr("Short text"))
    field.setPlaceholderText(
        tr("A short text for paper and web pages. If this is empty, they have the page's own.")
    )
    field.setFixedHeight(theme.control_px(90))
    field.setPlainText(localized(page.short_text or ""))

    def store() -> None:
        typed = field.toPlainText()
        set_page(short_text=with_localized(page.short_text or "", typed) if typed else None)

    field.textChanged.connect(store)
    return field


def _on_paper_box(page: Page, set_page: Callable[..., object]) -> QCheckBox:
    label = tr("On paper and web pages")
    tip = tr("Untick this if the page's questions cannot be answered without the simulator.")
    box = factory.with_name_and_tip(QCheckBox(label), label, tip)
    box.setChecked(page.on_paper)
    box.clicked.connect(lambda is_on: set_page(on_paper=is_on))
    return box


def _in_project_choice(page: Page, set_page: Callable[..., object]) -> Choice:
    options = {
        "whole": tr("The page as it is"),
        "short": tr("With the short text"),
        "alone": tr("Short text, no panels"),
    }
    label = tr("In a student's project")
    tip = tr("Choose the short text if the page's own, or its panels, give an answer away.")
    choice = factory.with_name_and_tip(
        Choice(lambda option: set_page(in_project=option)), label, tip
    )
    choice.present(options, page.in_project)
    return choice

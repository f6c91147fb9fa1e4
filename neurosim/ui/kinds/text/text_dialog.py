"""The dialog that shows how a plain text is cut into tokens, before it is learned."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from html import escape
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from neurosim.data import text as texts
from neurosim.data.text.prose import main_text
from neurosim.data.tokens import token_name
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import show_count, tr
from neurosim.project.presets.defaults import project_for
from neurosim.ui.data.previews import DataDialog
from neurosim.ui.widgets import factory, theme, waiting
from neurosim.ui.widgets.fields import Choice
from neurosim.ui.widgets.rich_text import RichTextView

Result = TypeVar("Result")
_SHOWN_TOKENS, _SHOWN_KINDS = 260, 300


class TextDialog(DataDialog):
    """Once it is accepted, `bench` is a new project on the text."""

    open_project: OpenProject

    def __init__(self, parent: QWidget, text: str, name: str) -> None:
        text, notes = main_text(text)
        # Reading comes first, so that a text that is refused leaves no dialog behind.
        self.data = _waited(parent, partial(texts.from_text, text))
        super().__init__(parent, tr("How “{name}” is read", name=name), tr("Use this text"))
        self._name = name
        self.count = factory.label(style="heading")
        self.by = factory.described(Choice(lambda by: self._recut(by=by)), tr("Tokens"))
        self.form = factory.described(
            Choice(lambda is_list: self._recut(is_list=is_list)), tr("Kind of text")
        )
        self.tokens, self.vocabulary = (
            RichTextView(tr("Its first tokens")),
            RichTextView(tr("Vocabulary")),
        )
        labels = (factory.label(each.accessibleName(), wrap=False) for each in (self.by, self.form))
        self.lay_out(
            self.count,
            *(factory.label(note) for note in notes),
            factory.row(next(labels), self.by, next(labels), self.form, None, spacing=10),
            factory.label(tr("Its first tokens"), "strong"),
            self.tokens,
            factory.label(tr("Vocabulary, the commonest first"), "strong"),
            self.vocabulary,
        )
        self.resize(parent.window().size().boundedTo(QSize(theme.ui(820), theme.ui(560))))

    def present(self) -> None:
        data = self.data
        assert data.text
        assert data.tokens
        self.count.setText(texts.described(data))
        self.by.present({"letters": tr("letters"), "words": tr("words")}, data.text.by)
        self.form.present({False: tr("running text"), True: tr("a list")}, data.text.is_list)
        numbers = texts.in_order(data)
        names = [escape(token_name(str(token))) for token in data.tokens]
        chip = f'<span style="background:{theme.colours.tint}">&nbsp;{{}}&nbsp;</span>'.format
        first = " ".join(chip(names[k]) for k in numbers[1:_SHOWN_TOKENS])
        self.tokens.present(f'<div style="line-height:135%">{first}</div>')
        counts = Counter(dict(enumerate(np.bincount(numbers).tolist()))).most_common(_SHOWN_KINDS)
        listed = (
            f'{chip(names[k])}<span class="faint">&nbsp;{show_count(n)}</span>' for k, n in counts
        )
        more = " …" * (len(names) > _SHOWN_KINDS)
        self.vocabulary.present(
            f'<div style="line-height:135%">{" &nbsp;".join(listed)}{more}</div>'
        )

    def finish(self) -> None:
        self.open_project = _waited(
            self, lambda: OpenProject.of(project_for(self.data, self._name))
        )

    def _recut(self, **changes: object) -> None:
        def cut() -> None:
            self.data = _waited(self, lambda: texts.recut(self.data, None, **changes))

        self.attempt(cut)


def _waited(parent: QWidget, work: Callable[[], Result]) -> Result:
    return waiting.wait_for(parent, tr("Preparing the data…"), lambda progress: work())

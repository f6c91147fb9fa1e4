"""The dialog that shows how a plain text is cut into tokens, before it is learned."""

from collections import Counter
from functools import partial
from html import escape

import numpy as np
from PySide6.QtWidgets import QWidget

from neurosim.data.text.data import from_text
from neurosim.data.text.prose import main_text
from neurosim.data.tokens import token_name
from neurosim.engine.arithmetic import Array
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import show_count, tr
from neurosim.project.presets.defaults import project_for
from neurosim.ui.data.dialogs.data_dialog import DataDialog, resize_within_window
from neurosim.ui.state.commands.data_edits import prepare_data
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice
from neurosim.ui.widgets.rich_text import RichTextView

_MOST_TOKENS_SHOWN = 260
_MOST_VOCABULARY_SHOWN = 300


class TextDialog(DataDialog):
    """Previews a text's tokens. Once it is accepted, `open_project` is a new project on them."""

    open_project: OpenProject

    def __init__(self, parent: QWidget, text: str, name: str) -> None:
        text, notes = main_text(text)
        # Reading comes first, so that a text that is refused leaves no dialog behind.
        self.data = prepare_data(parent, partial(from_text, text))
        super().__init__(parent, tr("How “{name}” is read", name=name), tr("Use this text"))
        self._name = name
        self.count = factory.label(style="heading")
        self.token_size = Choice(lambda by: self._recut(by=by))
        self.text_form = Choice(lambda is_list: self._recut(is_list=is_list))
        choices = factory.row(
            factory.label(tr("Tokens"), wrap=False),
            factory.with_name_and_tip(self.token_size, tr("Tokens")),
            factory.label(tr("Kind of text"), wrap=False),
            factory.with_name_and_tip(self.text_form, tr("Kind of text")),
            None,
            spacing=10,
        )
        self.tokens = RichTextView(tr("Its first tokens"))
        self.vocabulary = RichTextView(tr("Vocabulary"))
        self.lay_out(
            self.count,
            *(factory.label(note) for note in notes),
            choices,
            factory.label(tr("Its first tokens"), "strong"),
            self.tokens,
            factory.label(tr("Vocabulary, the commonest first"), "strong"),
            self.vocabulary,
        )
        resize_within_window(self, parent, width=820, height=560)

    def present(self) -> None:
        data = self.data
        self.count.setText(data.size_summary())
        self.token_size.present({"letters": tr("letters"), "words": tr("words")}, data.text.by)
        self.text_form.present({False: tr("running text"), True: tr("a list")}, data.text.is_list)
        chips = [_chip(str(token)) for token in data.tokens]
        tokens = data.token_numbers()
        # The first token is the new line that is put in front of every text.
        first_chips = " ".join(chips[token] for token in tokens[1:_MOST_TOKENS_SHOWN])
        self.tokens.present(_paragraph(first_chips))
        self.vocabulary.present(_paragraph(_vocabulary_html(chips, tokens)))

    def finish(self) -> None:
        self.open_project = prepare_data(
            self, lambda: OpenProject.of(project_for(self.data, self._name))
        )

    def _recut(self, **changes: object) -> None:
        """Cut the text into tokens again, with these keys of `PlainText` changed."""

        def cut() -> None:
            self.data = prepare_data(self, lambda: self.data.recut(None, **changes))

        self.attempt(cut)


def _vocabulary_html(chips: list[str], tokens: Array) -> str:
    """Return the chips of the commonest tokens, each with the number of times that it occurs."""
    counts = Counter(dict(enumerate(np.bincount(tokens).tolist())))
    html = " &nbsp;".join(
        f'{chips[token]}<span class="faint">&nbsp;{show_count(count)}</span>'
        for token, count in counts.most_common(_MOST_VOCABULARY_SHOWN)
    )
    return f"{html} …" if len(chips) > _MOST_VOCABULARY_SHOWN else html


def _chip(token: str) -> str:
    """Return a token on a tinted background, as HTML."""
    name = escape(token_name(token))
    return f'<span style="background:{theme.colours.tint}">&nbsp;{name}&nbsp;</span>'


def _paragraph(html: str) -> str:
    return f'<div style="line-height:135%">{html}</div>'

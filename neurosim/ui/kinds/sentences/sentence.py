"""The Sentence pane: type one, and see how each of its words pushes the answer."""

from dataclasses import replace
from html import escape
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit

from neurosim.lab.evaluation.predictions import Prediction, predict
from neurosim.lab.inspection import word_influence
from neurosim.lab.inspection.word_influence import Push
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.language import show, show_percent, tr
from neurosim.teaching.explain.explanation import link_to, linked_quantity
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, shading, theme
from neurosim.ui.widgets.rich_text import RichTextView

_MOST_WORDS = 300
# The page uses the first of these at which all of it fits.
_FONT_SIZES = (22, 19, 16, 14)


class _PushKey(NamedTuple):
    """The colours of negative and positive pushes, and the answers that they push towards."""

    negative_colour: str
    negative_answer: str
    positive_colour: str
    positive_answer: str


class SentenceView(View):
    """Shows a sentence with each word coloured by its push, and the network's answer under it."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.field = factory.with_name_and_tip(
            QLineEdit(), tr("Sentence"), tr("Type any sentence.")
        )
        self.field.setPlaceholderText(tr("Type a sentence, or click a row of the data."))
        self.field.textEdited.connect(self._try_sentence)
        self.page = RichTextView(tr("The sentence, word by word"))
        self.page.followed.connect(lambda link: session.select(linked_quantity(link)))
        self.picture = self.page
        self.setLayout(factory.column(self.field, self.page, margin=10))
        self.pushes: list[Push] = []

    def rescale(self) -> None:
        self.field.setStyleSheet(f"font-size: {theme.px(15)}px")
        super().rescale()

    def start_afresh(self) -> None:
        self.field.clear()

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        if snapshot.probe is None and not snapshot.position.stage:
            # Between two examples it is the weights as they are now that are wanted.
            snapshot = replace(snapshot, probe=snapshot.row)
        self._show_in_field(" ".join(snapshot.trace.texts(snapshot.column)))
        self._show_pushes(snapshot)

    def _show_in_field(self, sentence: str) -> None:
        session = self.session
        is_typing = self.field.hasFocus() and (session.typed or session.playback.busy)
        if not is_typing and self.field.text() != sentence:
            self.field.setText(sentence)
            self.field.setCursorPosition(0)
        self.field.setEnabled(session.allows("edit_inputs"))

    def _show_pushes(self, snapshot: Snapshot) -> None:
        trace = snapshot.trace
        cells = trace.cells[snapshot.column, None]
        prediction = predict(snapshot.compiled, trace.before, cells, trace.words)[0]
        # Among several output units, a positive push is one towards the class that won.
        positive_class = 1
        if prediction.classes is not None and prediction.target.units > 1:
            positive_class = int(prediction.classes[0])
        self.pushes = word_influence.pushes(snapshot, positive_class)[:_MOST_WORDS]
        key = _push_key(prediction, positive_class)
        key_html = _key_html(self.pushes, key)
        sum_html = self._sum_html(snapshot)
        answer_html = escape(_answer_text(prediction))

        def page_html(size: float) -> str:
            font = f"font-size:{theme.px(size)}px"
            smaller_font = f"font-size:{theme.px(size * 0.8)}px"
            return (
                f'<div style="{font}; line-height:150%">{_words_html(self.pushes, key, size)}</div>'
                f'<div class="faint">{key_html}</div>'
                f'<div style="{smaller_font}; margin-top:8px">{sum_html}</div>'
                f'<div style="{font}; margin-top:8px"><b>{answer_html}</b></div>'
            )

        self.page.fill(page_html, _FONT_SIZES)

    def _sum_html(self, snapshot: Snapshot) -> str:
        """Return a lone neuron's sum, word by word. In other networks no word has one weight."""
        if not snapshot.compiled.is_single_neuron:
            return _faint(escape(tr("A word's push is what the score would lose without it.")))
        formatter = self.session.formatter
        trace = snapshot.trace
        total = formatter.show(formatter.value(trace, Quantity("sum", example=snapshot.column)))
        output = formatter.show(formatter.value(trace, Quantity("output", example=snapshot.column)))
        activation = escape(tr(ACTIVATION_NAMES[snapshot.architecture.activation(0, 0)]))
        terms = " ".join(self._sum_terms(snapshot))
        result = f'<span class="result">&nbsp;{total}&nbsp;</span>'
        return (
            f"{escape(tr('sum'))} = {terms} = {result}"
            f"<br>{formatter.output} = {activation}({total}) = {output}"
        )

    def _sum_terms(self, snapshot: Snapshot) -> list[str]:
        """Return a signed term for each known word, each other input that is not 0 and the bias."""
        formatter = self.session.formatter
        encoder = snapshot.compiled.encoder
        inputs = snapshot.trace.layers[0].input[:, snapshot.column]
        words = dict.fromkeys(push.place for push in self.pushes if push.place is not None)
        other_inputs = np.flatnonzero(inputs[: encoder.first_word]).tolist()
        bias = len(encoder.names)
        terms: list[str] = []
        for source in (*words, *other_inputs, bias):
            weight = snapshot.trace.before[source]
            quantity = Quantity("weight", layer=0, unit=0, source=source, example=snapshot.column)
            term = link_to(quantity, formatter.show(abs(weight)))
            if weight < 0:
                term = f"−&nbsp;{term}"
            elif terms:
                term = f"+&nbsp;{term}"
            value = inputs[source]
            if value < 0:
                term += _unbroken(f" · ({formatter.show(value)})")
            elif value != 1:
                term += _unbroken(f" · {formatter.show(value)}")
            name = tr("bias") if source == bias else encoder.names[source]
            terms.append(term + _faint(_unbroken(f" {name}")))
        return terms

    def _try_sentence(self, text: str) -> None:
        session = self.session
        snapshot = session.snapshot
        typed = word_influence.with_sentence(snapshot.compiled, snapshot.cells, text)
        if session.playback.is_playing_fast:
            session.typed = typed
        else:
            session.probe(typed)


def _push_key(prediction: Prediction, positive_class: int) -> _PushKey:
    target = prediction.target
    names = [tr("lower"), tr("higher")] if prediction.classes is None else target.classes
    if target.units == 1:
        return _PushKey(
            negative_colour=theme.class_colour(0),
            negative_answer=names[0],
            positive_colour=theme.class_colour(1),
            positive_answer=names[1],
        )
    return _PushKey(
        negative_colour=theme.colours.negative,
        negative_answer=tr("the other classes"),
        positive_colour=theme.class_colour(positive_class),
        positive_answer=names[positive_class],
    )


def _answer_text(prediction: Prediction) -> str:
    target = prediction.target
    if prediction.classes is None:
        return f"{target.name}: {show(float(prediction.outputs[0, 0]))}"
    chosen = prediction.classes[0]
    # Class −1 is no class at all, from a dead zone, and is written as 0.
    answer = f"{target.name}: {[*target.classes, '0'][chosen]}"
    shares = prediction.probabilities
    return answer if shares is None else f"{answer} ({show_percent(shares[chosen, 0])})"


def _words_html(pushes: list[Push], key: _PushKey, font_size: float) -> str:
    """Return the sentence, with each known word shaded by its push and followed by the amount."""
    largest = max([1, *(abs(push.amount) for push in pushes)])
    faint = f"color:{theme.colours.faint}"
    parts = []
    for push in pushes:
        word = _unbroken(push.term)
        if push.place is not None:
            strength = np.array([push.amount / largest])
            shades = shading.two_sided(strength, 0.6, key.negative_colour, key.positive_colour)
            sign = "+" if push.amount > 0 else ""
            small_font = f"font-size:{theme.px(max(font_size * 0.6, 11))}px"
            amount = _span(small_font, sign + show(round(push.amount, 2), 2))
            style = f"background:{QColor(shades.item()).name()}; white-space:nowrap"
            parts.append(_span(style, f"&nbsp;{word}&nbsp;{amount}&nbsp;"))
        elif push.is_left_out:
            parts.append(_span(f"{faint}; text-decoration:line-through", word))
        else:
            parts.append(_span(f"{faint}; text-decoration:underline", word) + "<sup>?</sup>")
    return " &thinsp;".join(parts) or escape(tr("It has no words."))


def _key_html(pushes: list[Push], key: _PushKey) -> str:
    """Return what the two colours mean, and any other mark that the sentence has."""
    entries = [
        _colour_entry(key.negative_colour, "−", key.negative_answer),
        _colour_entry(key.positive_colour, "+", key.positive_answer),
    ]
    if any(push.place is None and not push.is_left_out for push in pushes):
        entries.append(_unbroken("? " + tr("not in the vocabulary")))
    if any(push.is_left_out for push in pushes):
        entries.append("<s>abc</s>" + _unbroken(" " + tr("left out")))
    return " &nbsp; ".join(entries)


def _colour_entry(colour: str, sign: str, answer: str) -> str:
    return _span(f"color:{colour}", "■") + _unbroken(f" {sign} {tr('towards {name}', name=answer)}")


def _span(style: str, html: str) -> str:
    return f'<span style="{style}">{html}</span>'


def _faint(html: str) -> str:
    return f'<span class="faint">{html}</span>'


def _unbroken(text: str) -> str:
    """Return a text as HTML that is never broken across lines."""
    return escape(text).replace(" ", "&nbsp;")

"""The Sentence pane: type one, and see how each of its words pushes the answer."""

from dataclasses import replace
from html import escape

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit

from neurosim.lab.evaluation.predictions import predict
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


class SentenceView(View):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.field = factory.described(QLineEdit(), tr("Sentence"), tr("Type any sentence."))
        self.field.setPlaceholderText(tr("Type a sentence, or click a row of the data."))
        self.field.textEdited.connect(self._try)
        self.picture = self.page = RichTextView(tr("The sentence, word by word"))
        self.page.followed.connect(lambda link: session.select(linked_quantity(link)))
        self.setLayout(factory.column(self.field, self.page, margin=10))
        self.pushes: list[Push] = []

    def rescale(self) -> None:
        self.field.setStyleSheet(f"font-size: {theme.px(15)}px")
        super().rescale()

    def start_afresh(self) -> None:
        self.field.clear()

    def refresh(self) -> None:
        session, snapshot = self.session, self.session.snapshot
        if snapshot.probe is None and not snapshot.position.stage:
            # Between two examples it is the weights as they are now that are wanted.
            snapshot = replace(snapshot, probe=snapshot.row)
        text = " ".join(snapshot.trace.texts(snapshot.column))
        is_typing = self.field.hasFocus() and (session.typed or session.playback.busy)
        if not is_typing and self.field.text() != text:
            self.field.setText(text)
            self.field.setCursorPosition(0)
        self.field.setEnabled(session.allows("edit_inputs"))
        trace = snapshot.trace
        prediction = predict(
            snapshot.compiled, trace.before, trace.cells[snapshot.column, None], trace.words
        )[0]
        target, classes = prediction.target, prediction.classes
        side = int(classes[0]) if classes is not None and target.units > 1 else 1
        self.pushes = word_influence.pushes(snapshot, side)[:_MOST_WORDS]
        if classes is None:
            answer = f"{target.name}: {show(float(prediction.outputs[0, 0]))}"
        else:
            answer = f"{target.name}: {[*target.classes, '0'][classes[0]]}"
            shares = prediction.probabilities
            answer += "" if shares is None else f" ({show_percent(shares[classes[0], 0])})"
        inks = (
            (theme.class_colour(0), theme.class_colour(1))
            if target.units == 1
            else (theme.colours.negative, theme.class_colour(side))
        )
        names = target.classes if classes is not None else [tr("lower"), tr("higher")]
        names = names if target.units == 1 else [tr("the other classes"), names[side]]

        key, sum = self._key(inks, names), self._sum(snapshot)

        def written(size: float) -> str:
            font, smaller = (f"font-size:{theme.px(k)}px" for k in (size, size * 0.8))
            return (
                f'<div style="{font}; line-height:150%">{self._words(inks, size)}</div>'
                f'<div class="faint">{key}</div>'
                f'<div style="{smaller}; margin-top:8px">{sum}</div>'
                f'<div style="{font}; margin-top:8px"><b>{escape(answer)}</b></div>'
            )

        self.page.fill(written, (22, 19, 16, 14))

    def _words(self, inks: tuple[str, str], size: float) -> str:
        largest, parts = max([1, *(abs(push.amount) for push in self.pushes)]), []
        for push in self.pushes:
            word = _unbroken(push.term)
            if push.place is None:
                line = "line-through" if push.is_left_out else "underline"
                style = f"color:{theme.colours.faint}; text-decoration:{line}"
                parts.append(_span(style, word) + "<sup>?</sup>" * (not push.is_left_out))
                continue
            (shade,) = shading.two_sided(np.array([push.amount / largest]), 0.6, *inks).tolist()
            amount = "+" * bool(push.amount > 0) + show(round(push.amount, 2), 2)
            amount = _span(f"font-size:{theme.px(max(size * 0.6, 11))}px", amount)
            style = f"background:{QColor(shade).name()}; white-space:nowrap"
            parts.append(_span(style, f"&nbsp;{word}&nbsp;{amount}&nbsp;"))
        return " &thinsp;".join(parts) or escape(tr("It has no words."))

    def _key(self, inks: tuple[str, str], names: list[str]) -> str:
        keys = [
            _span(f"color:{ink}", "■") + _unbroken(f" {sign} {tr('towards {name}', name=name)}")
            for ink, sign, name in zip(inks, "−+", names, strict=False)
        ]
        if any(push.place is None and not push.is_left_out for push in self.pushes):
            keys.append(_unbroken("? " + tr("not in the vocabulary")))
        if any(push.is_left_out for push in self.pushes):
            keys.append("<s>abc</s>" + _unbroken(" " + tr("left out")))
        return " &nbsp; ".join(keys)

    def _sum(self, snapshot: Snapshot) -> str:
        """One neuron's, word by word. In any other network no word has a weight of its own."""
        if not snapshot.compiled.is_neuron:
            return _faint(escape(tr("A word's push is what the score would lose without it.")))
        formatter, trace, column = self.session.formatter, snapshot.trace, snapshot.column
        inputs, names = trace.layers[0].input[:, column], snapshot.compiled.encoder.names
        plain = np.flatnonzero(inputs[: snapshot.compiled.encoder.first_word]).tolist()
        words = dict.fromkeys(push.place for push in self.pushes if push.place is not None)
        terms: list[str] = []
        for source in (*words, *plain, len(names)):
            weight, times = trace.before[source], inputs[source]
            sign = "−&nbsp;" if weight < 0 else "+&nbsp;" * bool(terms)
            value = link_to(Quantity("weight", 0, 0, source, column), formatter.show(abs(weight)))
            factor = f"({formatter.show(times)})" if times < 0 else formatter.show(times)
            name = names[source] if source < len(names) else tr("bias")
            rest = _unbroken(f" · {factor}" * bool(times != 1)) + _faint(_unbroken(" " + name))
            terms.append(sign + value + rest)
        total, output = (
            formatter.show(formatter.value(trace, Quantity(k, example=column)))
            for k in ("sum", "output")
        )
        activation = escape(tr(ACTIVATION_NAMES[snapshot.architecture.activation(0, 0)]))
        result = f'<span class="result">&nbsp;{total}&nbsp;</span>'
        return (
            f"{escape(tr('sum'))} = {' '.join(terms)} = {result}"
            f"<br>{formatter.output} = {activation}({total}) = {output}"
        )

    def _try(self, text: str) -> None:
        session = self.session
        typed = word_influence.with_sentence(
            session.snapshot.compiled, session.snapshot.cells, text
        )
        if session.playback.racing:
            session.typed = typed
        else:
            session.probe(typed)


def _span(style: str, html: str) -> str:
    return f'<span style="{style}">{html}</span>'


def _faint(html: str) -> str:
    return f'<span class="faint">{html}</span>'


def _unbroken(text: str) -> str:
    return escape(text).replace(" ", "&nbsp;")

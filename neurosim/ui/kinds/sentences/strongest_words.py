"""The words that push hardest towards each class. A click tries one as a sentence."""

import numpy as np

from neurosim.lab.inspection import word_influence
from neurosim.language import show, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, CellSource
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme

_MOST_WORDS = 50


class StrongestSource(CellSource):
    """A table with a column for each class, which lists the words that raise that class's score."""

    def __init__(self, session: Session) -> None:
        self._session = session
        target = session.snapshot.compiled.targets[0]
        self._words, scores = word_influence.word_scores(session.snapshot)
        # Both are [class, word]. A row of `_ranking` lists the words, the strongest first.
        self._scores = np.nan_to_num(np.asarray(scores, float))
        self._ranking = np.argsort(-self._scores, axis=1, kind="stable")[:, :_MOST_WORDS]
        self._largest_score = float(self._scores.max()) or 1
        # With one output unit, the first column has the words that lower it.
        self._has_one_unit = target.units == 1
        positive_counts = (self._scores > 0).sum(axis=1)
        self.rows = min(int(positive_counts.max()), _MOST_WORDS)
        self.titles = target.classes if target.is_class else [tr("lower"), tr("higher")]
        self.samples = ["n" * 11 + "−8.88"] * len(self.titles)

    def cell(self, row: int, column: int) -> CellContent:
        word = self._ranking[column, row]
        score = self._scores[column, word]
        if score <= 0:
            return CellContent()
        opacity = round(0.45 * score / self._largest_score, 2)
        fill = theme.colour(theme.class_colour(column), opacity)
        amount = -score if self._has_one_unit and column == 0 else score
        sign = "+" if amount > 0 else ""
        text = f"{self._words[word]}   {sign}{show(round(amount, 2), 2, 2)}"
        return CellContent(text, (amount,), fill=fill, verbatim=True)

    def picked(self, row: int, column: int) -> None:
        session = self._session
        compiled = session.snapshot.compiled
        word = int(self._ranking[column, row])
        sentence = word_influence.with_sentence(compiled, session.snapshot.cells, self._words[word])
        session.probe(sentence)
        # Only without hidden layers does a word have one weight that is its push.
        if compiled.architecture.depth == 1:
            unit = 0 if self._has_one_unit else column
            source = compiled.encoder.first_word + word
            session.select(Quantity("weight", layer=0, unit=unit, source=source))


class StrongestView(View):
    """Shows each class's strongest words in a table."""

    rest_seconds = 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableWidget(tr("No word has any weight yet: press Train."))
        self.table.setAccessibleName(tr("Strongest words"))
        self.setLayout(factory.column(self.table))

    def refresh(self) -> None:
        self.table.present(StrongestSource(self.session))

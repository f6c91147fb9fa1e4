"""The words that push hardest towards each class. A click tries one as a sentence."""

import numpy as np

from neurosim.lab.inspection import word_influence
from neurosim.language import show, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, TableSource
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme

_MOST_WORDS = 50


class StrongestSource(TableSource):
    """For each class, a column of words with their pushes."""

    def __init__(self, session: Session) -> None:
        self._session, target = session, session.snapshot.compiled.targets[0]
        self._words, scores = word_influence.word_scores(session.snapshot)
        self._scores = np.nan_to_num(np.asarray(scores, float))
        self._order = np.argsort(-self._scores, axis=1, kind="stable")[:, :_MOST_WORDS]
        self._largest, self._is_signed = float(self._scores.max()) or 1, target.units == 1
        self.rows = int((self._scores > 0).sum(axis=1).clip(0, _MOST_WORDS).max())
        self.titles = target.classes if target.levels else [tr("lower"), tr("higher")]
        self.samples = ["n" * 11 + "−8.88"] * len(self.titles)

    def cell(self, row: int, column: int) -> CellContent:
        word = self._order[column, row]
        if (score := self._scores[column, word]) <= 0:
            return CellContent()
        fill = theme.colour(theme.class_colour(column), round(0.45 * score / self._largest, 2))
        amount = -score if self._is_signed and not column else score
        text = f"{self._words[word]}   {'+' * bool(amount > 0)}{show(round(amount, 2), 2, 2)}"
        return CellContent(text, (amount,), fill=fill, verbatim=True)

    def picked(self, row: int, column: int) -> None:
        session, word = self._session, int(self._order[column, row])
        compiled = session.snapshot.compiled
        session.probe(
            word_influence.with_sentence(compiled, session.snapshot.cells, self._words[word])
        )
        if compiled.architecture.depth == 1:
            unit = 0 if self._is_signed else column
            session.select(Quantity("weight", 0, unit, compiled.encoder.first_word + word))


class StrongestView(View):
    rest_seconds = 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableWidget(tr("No word has any weight yet: press Train."))
        self.table.setAccessibleName(tr("Strongest words"))
        self.setLayout(factory.column(self.table))

    def refresh(self) -> None:
        self.table.present(StrongestSource(self.session))

"""The words that push hardest towards each class. A click tries one as a sentence."""

import numpy as np

from neurosim.lab import wording
from neurosim.language import show, tr
from neurosim.teaching.quantities import Quantity
from neurosim.ui.kit import theme, widgets
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import Look, Source
from neurosim.ui.tables.table import Table

_MOST_WORDS = 50


class StrongestSource(Source):
    """For each class, a column of words with their pushes."""

    def __init__(self, session: Session) -> None:
        self._session, target = session, session.moment.problem.targets[0]
        self._words, scores = wording.word_scores(session.moment)
        self._scores = np.nan_to_num(np.asarray(scores, float))
        self._order = np.argsort(-self._scores, axis=1, kind="stable")[:, :_MOST_WORDS]
        self._largest, self._is_signed = float(self._scores.max()) or 1, target.units == 1
        self.rows = int((self._scores > 0).sum(axis=1).clip(0, _MOST_WORDS).max())
        self.titles = target.classes if target.levels else [tr("lower"), tr("higher")]
        self.samples = ["n" * 11 + "−8.88"] * len(self.titles)

    def look(self, row: int, column: int) -> Look:
        word = self._order[column, row]
        if (score := self._scores[column, word]) <= 0:
            return Look()
        fill = theme.colour(theme.class_colour(column), round(0.45 * score / self._largest, 2))
        amount = -score if self._is_signed and not column else score
        text = f"{self._words[word]}   {'+' * bool(amount > 0)}{show(round(amount, 2), 2, 2)}"
        return Look(text, (amount,), fill=fill, verbatim=True)

    def picked(self, row: int, column: int) -> None:
        session, word = self._session, int(self._order[column, row])
        problem = session.moment.problem
        session.probe(wording.with_sentence(problem, session.moment.cells, self._words[word]))
        if problem.shape.depth == 1:
            unit = 0 if self._is_signed else column
            session.select(Quantity("weight", 0, unit, problem.encoder.first_word + word))


class StrongestView(View):
    rest_seconds = 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table(tr("No word has any weight yet: press Train."))
        self.table.setAccessibleName(tr("Strongest words"))
        self.setLayout(widgets.column(self.table))

    def refresh(self) -> None:
        self.table.present(
            Source() if self.session.tutor.waiting else StrongestSource(self.session)
        )

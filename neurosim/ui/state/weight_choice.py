"""Picking the weight that a plot or a check is about. Clicking one on the canvas does the same."""

from functools import partial

from neurosim.language import tr
from neurosim.teaching.quantities import Quantity
from neurosim.ui.kit import widgets
from neurosim.ui.kit.fields import Choice
from neurosim.ui.state.session import Session

_MOST_LISTED = 200


class WeightChoice(Choice):
    def __init__(self, session: Session, which: int = 0) -> None:
        super().__init__(partial(session.choose, which), flat=True)
        self._session, self._which = session, which
        self._state: object = None
        widgets.described(
            self, tr("Weight"), tr("Choose a weight here, or click one on the network")
        )

    def refresh(self) -> None:
        session, shape = self._session, self._session.moment.shape
        chosen = session.chosen[self._which]
        if self._state != (state := (session.moment.problem, session.project.notation, chosen)):
            self._state, book = state, session.book
            places = {
                i: shape.place(i) for i in sorted({*range(min(shape.count, _MOST_LISTED)), chosen})
            }
            names = {
                i: str(book.symbol(Quantity("weight", k, unit, source)))
                for i, (k, source, unit) in places.items()
            }
            self.present(names, chosen)

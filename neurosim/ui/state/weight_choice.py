"""Picking the weight that a plot or a check is about. Clicking one on the canvas does the same."""

from functools import partial

from neurosim.language import tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import Choice

_MOST_LISTED = 200


class WeightChoice(Choice):
    def __init__(self, session: Session, which: int = 0) -> None:
        super().__init__(partial(session.plot_weight, which), flat=True)
        self._session, self._which = session, which
        self._state: object = None
        factory.described(
            self, tr("Weight"), tr("Choose a weight here, or click one on the network")
        )

    def refresh(self) -> None:
        session, architecture = self._session, self._session.snapshot.architecture
        chosen = session.plotted_indices[self._which]
        if self._state != (state := (session.snapshot.compiled, session.project.notation, chosen)):
            self._state, formatter = state, session.formatter
            places = {
                i: architecture.place(i)
                for i in sorted({*range(min(architecture.parameter_count, _MOST_LISTED)), chosen})
            }
            names = {
                i: str(formatter.symbol(Quantity("weight", k, unit, source)))
                for i, (k, source, unit) in places.items()
            }
            self.present(names, chosen)

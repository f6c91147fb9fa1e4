"""Picking the weight that a plot or a check is about. Clicking one on the canvas does the same."""

from functools import partial

from neurosim.language import tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import Choice

_MOST_LISTED = 200


class WeightChoice(Choice):
    """A list that chooses the weight on a plot's first axis (`axis` is 0) or on its second."""

    def __init__(self, session: Session, axis: int = 0) -> None:
        super().__init__(partial(session.plot_weight, axis), flat=True)
        self._session = session
        self._axis = axis
        self._listed_for: object = None
        factory.with_name_and_tip(
            self, tr("Weight"), tr("Choose a weight here, or click one on the network")
        )

    def refresh(self) -> None:
        session, architecture = self._session, self._session.snapshot.architecture
        plotted = session.plotted_indices[self._axis]
        state = session.snapshot.compiled, session.project.notation, plotted
        if state == self._listed_for:
            return
        self._listed_for = state
        formatter, names = session.formatter, {}
        for index in sorted({*range(min(architecture.parameter_count, _MOST_LISTED)), plotted}):
            layer, source, unit = architecture.place(index)
            names[index] = str(formatter.symbol(Quantity("weight", layer, unit, source)))
        self.present(names, plotted)

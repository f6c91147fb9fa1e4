"""Which set, and which target, a view of results is about."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from neurosim.data.split import TEST, TRAINING, VALIDATION
from neurosim.data.targets import Target
from neurosim.lab.evaluation.set_predictions import SetPredictions, outcomes
from neurosim.lab.runs.scoring import SAMPLE
from neurosim.language import show_count, tr
from neurosim.teaching.vocabulary import SET_NAMES
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import Choice, flat_choice

# Multiplications to spend on these answers while training goes on.
_LIVE_PRODUCTS = 60_000_000


def target_choice(picked: Callable[[int], object]) -> Choice:
    return flat_choice(picked, tr("Target shown"), tr("Which of the targets to show."))


class Scope(QWidget):
    """The test set is offered only once it has been opened."""

    def __init__(
        self, session: Session, changed: Callable[[], object], fits: Callable[[Target], object]
    ) -> None:
        super().__init__()
        self._session, self._changed, self._fits = session, changed, fits
        self._wanted = {"set": VALIDATION, "target": 0}
        self.set, self.index = TRAINING, 0
        self.sets = flat_choice(
            partial(self._pick, "set"), tr("Set"), tr("Which examples to show.")
        )
        self.targets = target_choice(partial(self._pick, "target"))
        self.setLayout(factory.row(self.sets, self.targets, spacing=2))

    @property
    def target(self) -> Target:
        return self._session.snapshot.compiled.targets[self.index]

    def outcomes(self, most: int | None = None) -> SetPredictions:
        """Brings the choices up to date. While it trains, a large set is thinned."""
        session, compiled = self._session, self._session.snapshot.compiled
        open_sets = range(TEST + bool(session.project.test_opened))
        sets = {s: tr(SET_NAMES[s]) for s in open_sets if compiled.examples.counts[s]}
        targets = {i: t.name for i, t in enumerate(compiled.targets) if self._fits(t)}
        self.set = self._wanted["set"] if self._wanted["set"] in sets else TRAINING
        self.index = self._wanted["target"] if self._wanted["target"] in targets else min(targets)
        self.sets.present(sets, self.set)
        self.targets.present(targets, self.index)
        self.targets.setVisible(len(compiled.targets) > 1)
        if session.playback.busy:
            most = min(
                most or SAMPLE, SAMPLE, max(_LIVE_PRODUCTS // compiled.architecture.flops, 50)
            )
        return outcomes(session.snapshot, self.set, self.index, most)

    def summary(self, found: SetPredictions) -> str:
        count = len(found.rows)
        thinned = count < self._session.snapshot.compiled.examples.counts[self.set]
        parts = [tr("{n} of the examples", n=show_count(count))] if thinned else []
        if self.target.levels:
            wrong = show_count(int((found.actual != found.predicted).sum()))
            parts.insert(0, tr("wrong: {wrong} of {all}", wrong=wrong, all=show_count(count)))
        return " · ".join(parts)

    def _pick(self, key: str, value: int) -> None:
        self._wanted[key] = value
        self._changed()

"""The lists with which the user chooses the set, and the target, that a view of results shows."""

from collections.abc import Callable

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

# While training goes on, a view may spend so many multiplications on its predictions, though it
# always gets a few examples.
_FLOPS_WHILE_TRAINING = 60_000_000
_LEAST_EXAMPLES = 50


def target_choice(picked: Callable[[int], object]) -> Choice:
    """Return an empty list for choosing a target. `picked` is called with the target's index."""
    return flat_choice(picked, tr("Target shown"), tr("Which of the targets to show."))


class SetChoice(QWidget):
    """A list of the sets and one of the targets. The test set is offered once it is opened."""

    def __init__(
        self, session: Session, changed: Callable[[], object], can_show: Callable[[Target], object]
    ) -> None:
        """`changed` is called after a choice. `can_show` says which targets to offer."""
        super().__init__()
        self._session = session
        self._changed = changed
        self._can_show = can_show
        # What the user picked is remembered, even while the project does not have it.
        self._wanted_set = VALIDATION
        self._wanted_target = 0
        self.set_index = TRAINING
        self.target_index = 0
        self.sets = flat_choice(self._pick_set, tr("Set"), tr("Which examples to show."))
        self.targets = target_choice(self._pick_target)
        self.setLayout(factory.row(self.sets, self.targets, spacing=2))

    @property
    def target(self) -> Target:
        return self._session.snapshot.compiled.targets[self.target_index]

    def outcomes(self, most_examples: int | None = None) -> SetPredictions:
        """Refresh the lists, and return the predictions for the chosen set and target.

        While the network trains, only a sample of a large set is predicted.
        """
        self._refresh_lists()
        snapshot = self._session.snapshot
        if self._session.playback.busy:
            affordable = max(_FLOPS_WHILE_TRAINING // snapshot.architecture.flops, _LEAST_EXAMPLES)
            most_examples = min(most_examples or SAMPLE, SAMPLE, affordable)
        return outcomes(snapshot, self.set_index, self.target_index, most_examples)

    def summary(self, predictions: SetPredictions) -> str:
        """Return a line that counts the wrong classes, and the examples if they are a sample."""
        count = len(predictions.rows)
        parts = []
        if self.target.is_class:
            wrong = show_count(int((predictions.actual != predictions.predicted).sum()))
            parts.append(tr("wrong: {wrong} of {all}", wrong=wrong, all=show_count(count)))
        if count < self._session.snapshot.compiled.examples.counts[self.set_index]:
            parts.append(tr("{n} of the examples", n=show_count(count)))
        return " · ".join(parts)

    def _refresh_lists(self) -> None:
        compiled = self._session.snapshot.compiled
        open_sets = [TRAINING, VALIDATION]
        if self._session.project.test_opened:
            open_sets.append(TEST)
        sets = {
            index: tr(SET_NAMES[index]) for index in open_sets if compiled.examples.counts[index]
        }
        self.set_index = self._wanted_set if self._wanted_set in sets else TRAINING
        self.sets.present(sets, self.set_index)

        targets = {
            index: target.name
            for index, target in enumerate(compiled.targets)
            if self._can_show(target)
        }
        self.target_index = self._wanted_target if self._wanted_target in targets else min(targets)
        self.targets.present(targets, self.target_index)
        self.targets.setVisible(len(compiled.targets) > 1)

    def _pick_set(self, index: int) -> None:
        self._wanted_set = index
        self._changed()

    def _pick_target(self, index: int) -> None:
        self._wanted_target = index
        self._changed()

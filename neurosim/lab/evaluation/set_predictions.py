"""What a network answers for each example of a set, beside what it should."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neurosim.data.split import sample
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import answer, true_classes
from neurosim.lab.evaluation.predictions import predictions
from neurosim.lab.runs.run_record import RunRecord
from neurosim.lab.runs.scoring import predicted_classes
from neurosim.lab.runs.snapshot import Snapshot


class SetPredictions(NamedTuple):
    # Rows of the table; fewer than the set has if it was thinned.
    rows: Array
    # Classes, or numbers in the target's own units. The class −1 is a dead zone's "none".
    actual: Array
    predicted: Array
    losses: Array
    # The probability of the second class, if there are two and the network gives one.
    chances: Array | None = None

    def confusion(self, classes: int) -> Array:
        """A row for each actual class, and a column for each predicted one, then for "none"."""
        counts = np.zeros((classes, classes + 1), int)
        np.add.at(counts, (self.actual, self.predicted), 1)
        return counts

    def worst_first(self) -> Array:
        """Places here: the mistakes and then the rest, each from the highest loss down."""
        return np.asarray(np.lexsort((-self.losses, self.actual == self.predicted)))


def outcomes(snapshot: Snapshot, set: int, target: int, most: int | None = None) -> SetPredictions:
    compiled = snapshot.compiled
    step = compiled.step_at(compiled.updates_at(snapshot.position.step))
    found = _outcomes(snapshot.record, step, set, target, most or len(compiled.inputs))
    if (threshold := compiled.architecture.heads[0].cutoff) and found.chances is not None:
        # Dragging the threshold takes no new pass through the network.
        predicted = predicted_classes(compiled.architecture, found.chances, threshold)
        return found._replace(predicted=predicted.astype(int))
    return found


@lru_cache(maxsize=3)
def _outcomes(record: RunRecord, step: int, set: int, index: int, most: int) -> SetPredictions:
    compiled = record.compiled
    span = compiled.examples.span(set)
    rows = sample(compiled.project.data, compiled.examples.rows[span], most)
    # A slice copies no inputs.
    places = span if len(rows) == span.stop - span.start else compiled.examples.places[rows]
    wanted = compiled.target_values[places]
    answers = answer(compiled.architecture, record.weights(step), compiled.inputs[places], wanted)
    target, outputs, classes = predictions(compiled, answers)[index]
    if classes is None:
        cells = compiled.project.data.rows.values[rows, target.columns[0]]
        return SetPredictions(rows, cells, outputs[0], answers.losses[index])
    actual = true_classes(compiled.architecture.heads[index], floats(wanted).T).astype(int)
    return SetPredictions(
        rows,
        actual,
        classes,
        answers.losses[index],
        outputs[-1] if compiled.takes_threshold else None,
    )

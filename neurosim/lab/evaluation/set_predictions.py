"""What a network answers for each example of a set, beside what it should."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neurosim.data.split import stratified_sample
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import answer, true_classes
from neurosim.lab.evaluation.predictions import predictions
from neurosim.lab.runs.run_record import RunRecord
from neurosim.lab.runs.scoring import predicted_classes
from neurosim.lab.runs.snapshot import Snapshot


class SetPredictions(NamedTuple):
    """The answers for one target. Each array has an entry for each example."""

    # Rows of the table; fewer than the set has if it was thinned.
    rows: Array
    # Classes, or numbers in the target's own units. The class −1 is a dead zone's "none".
    actual: Array
    predicted: Array
    losses: Array
    # The probability of the second class, if there are two and the network gives one.
    chances: Array | None = None

    def confusion(self, classes: int) -> Array:
        """Return the counts as [actual class, predicted class], with a last column for "none"."""
        counts = np.zeros((classes, classes + 1), int)
        np.add.at(counts, (self.actual, self.predicted), 1)
        return counts

    def worst_first(self) -> Array:
        """Return the examples' indices: the mistakes and then the rest, highest loss first."""
        return np.asarray(np.lexsort((-self.losses, self.actual == self.predicted)))


def outcomes(
    snapshot: Snapshot, set_index: int, target: int, most: int | None = None
) -> SetPredictions:
    """Return the answers for one target on a set, or on a sample of at most `most` of its rows."""
    compiled = snapshot.compiled
    # All the steps of a batch have the same weights, and so share one entry in the cache.
    step = compiled.step_at(compiled.updates_at(snapshot.position.step))
    answers = _at_usual_threshold(
        snapshot.record, step, set_index, target, most or len(compiled.inputs)
    )
    threshold = compiled.architecture.heads[0].cutoff
    if threshold and answers.chances is not None:
        # Dragging the threshold takes no new pass through the network.
        predicted = predicted_classes(compiled.architecture, answers.chances, threshold)
        return answers._replace(predicted=predicted.astype(int))
    return answers


@lru_cache(maxsize=3)
def _at_usual_threshold(
    record: RunRecord, step: int, set_index: int, target_index: int, most: int
) -> SetPredictions:
    compiled = record.compiled
    span = compiled.examples.span(set_index)
    rows = stratified_sample(compiled.project.data, compiled.examples.rows[span], most)
    # A slice copies no inputs.
    places = span if len(rows) == span.stop - span.start else compiled.examples.places[rows]
    targets = compiled.target_values[places]
    answers = answer(compiled.architecture, record.weights(step), compiled.inputs[places], targets)
    target, outputs, classes = predictions(compiled, answers)[target_index]
    if classes is None:
        cells = compiled.project.data.cells_in_columns(target.columns)[rows, 0]
        return SetPredictions(rows, cells, outputs[0], answers.losses[target_index])
    actual = true_classes(compiled.architecture.heads[target_index], floats(targets).T).astype(int)
    return SetPredictions(
        rows=rows,
        actual=actual,
        predicted=classes,
        losses=answers.losses[target_index],
        chances=outputs[-1] if compiled.takes_threshold else None,
    )

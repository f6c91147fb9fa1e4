"""What a network answers for each example of a set, beside what it should."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neurosim.data.split import sample
from neurosim.engine.pencil import Array, floats
from neurosim.engine.scores import answer, true_classes
from neurosim.lab.moment import Moment
from neurosim.lab.predictions import predictions
from neurosim.lab.run import Run
from neurosim.lab.scoring import predicted_classes


class Outcomes(NamedTuple):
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


def outcomes(moment: Moment, set: int, target: int, most: int | None = None) -> Outcomes:
    problem = moment.problem
    step = problem.step_at(problem.updates_at(moment.position.step))
    found = _outcomes(moment.run, step, set, target, most or len(problem.inputs))
    if (threshold := problem.shape.heads[0].cutoff) and found.chances is not None:
        # Dragging the threshold takes no new pass through the network.
        predicted = predicted_classes(problem.shape, found.chances, threshold)
        return found._replace(predicted=predicted.astype(int))
    return found


@lru_cache(maxsize=3)
def _outcomes(run: Run, step: int, set: int, index: int, most: int) -> Outcomes:
    problem = run.problem
    span = problem.examples.span(set)
    rows = sample(problem.project.data, problem.examples.rows[span], most)
    # A slice copies no inputs.
    places = span if len(rows) == span.stop - span.start else problem.examples.places[rows]
    wanted = problem.wanted[places]
    answers = answer(problem.shape, run.weights(step), problem.inputs[places], wanted)
    target, outputs, classes = predictions(problem, answers)[index]
    if classes is None:
        cells = problem.project.data.rows.values[rows, target.columns[0]]
        return Outcomes(rows, cells, outputs[0], answers.losses[index])
    actual = true_classes(problem.shape.heads[index], floats(wanted).T).astype(int)
    return Outcomes(
        rows,
        actual,
        classes,
        answers.losses[index],
        outputs[-1] if problem.takes_threshold else None,
    )

"""A network's answers in the user's own units and class names."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neurosim.data.targets import Target
from neurosim.engine.pencil import Array
from neurosim.engine.scores import Answers, answer
from neurosim.language import InputError, tr
from neurosim.language.plain import spreadsheet_text
from neurosim.project.problem import Problem


class Prediction(NamedTuple):
    """One target's answers, with a column an example."""

    target: Target
    # The output units, in the target's own units.
    outputs: Array
    # None for a number. −1 is no class at all, from a dead zone.
    classes: Array | None

    @property
    def probabilities(self) -> Array | None:
        """A row a class, when the outputs are probabilities."""
        if self.classes is None or self.target.activation not in ("sigmoid", "softmax"):
            return None
        return (
            self.outputs if len(self.outputs) > 1 else np.vstack([1 - self.outputs, self.outputs])
        )


def predictions(problem: Problem, answers: Answers) -> list[Prediction]:
    return [
        Prediction(
            target, target.decode(answers.outputs[head.span]), classes if head.levels else None
        )
        for target, head, classes in zip(
            problem.targets, problem.shape.heads, answers.classes, strict=True
        )
    ]


def predict(problem: Problem, weights: Array, cells: Array) -> list[Prediction]:
    """For rows of cells that are laid out as the project's table is."""
    inputs = problem.encoder.encode(cells, problem.shape.dtype.replace("object", "float64"))
    for row in np.flatnonzero(~np.isfinite(inputs).all(axis=1))[:1]:
        raise InputError(tr("Row {row} gives an input that is not a finite number.", row=row + 1))
    return predictions(problem, answer(problem.shape, weights, inputs))


def prediction_rows(problem: Problem, weights: Array, cells: Array) -> Iterator[tuple[object, ...]]:
    """A header, then a row an example: each target's answer, then each class's probability."""
    data = problem.project.data
    answers: dict[str, list[object]] = {}
    chances: dict[str, list[object]] = {}
    for prediction in predict(problem, weights, cells):
        target, classes = prediction.target, prediction.classes
        names = [data.columns[column] for column in target.columns]
        if classes is None or len(names) > 1 or not (target.is_category or target.is_bounded):
            answers |= zip(names, (prediction.outputs + 0.0).tolist(), strict=True)
            continue
        words = data.rows.words[target.columns[0]]
        labels = [words[int(code)] if words else f"{code:.15g}" for code in target.codes]
        written = [*map(spreadsheet_text, labels), "" if target.is_category else "0"]
        answers[names[0]] = [written[index] for index in classes]
        if (probabilities := prediction.probabilities) is not None:
            titles = (f"P({names[0]}={label})" for label in labels)
            chances |= zip(titles, probabilities.tolist(), strict=True)
    yield tuple(map(spreadsheet_text, [*answers, *chances]))
    yield from zip(*answers.values(), *chances.values(), strict=True)

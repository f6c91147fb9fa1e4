"""An autoencoder's two halves: examples to codes, and codes back to the table's own values."""

from typing import NamedTuple

import numpy as np

from neurosim.data.pictures import shaped
from neurosim.engine.pencil import Array
from neurosim.engine.scores import Answers, answer, evaluate
from neurosim.lab.moment import Moment
from neurosim.lab.predictions import predictions
from neurosim.project.problem import Problem


class Rebuilt(NamedTuple):
    """One column of the table, as the network gives it back for some examples."""

    name: str
    # Numbers in the column's own units; or, for a category, places in `words`.
    values: Array
    words: tuple[str, ...] = ()
    # The values lie from 0 to 1.
    is_share: bool = False


def middle(problem: Problem) -> int | None:
    """The last layer of two units that all of an autoencoder's information goes through."""
    shape = problem.shape
    hidden = range(shape.depth - 1) if problem.project.data.autoencode else ()
    return max((k for k in hidden if shape.plans[k].units == 2 and shape.above(k)), default=None)


def reconstructed(moment: Moment, rows: Array) -> list[Rebuilt]:
    problem = moment.problem
    inputs = problem.inputs[problem.examples.places[rows]]
    return _rebuilt(problem, answer(problem.shape, moment.weights, inputs))


def encoded(moment: Moment, rows: Array) -> Array:
    """A row an example: its two values in the middle layer."""
    problem, layer = moment.problem, middle(moment.problem)
    assert layer is not None
    network = evaluate(problem.shape, moment.weights, problem.inputs[problem.examples.places[rows]])
    return np.array(np.nan_to_num(network.layers[layer].output.T), float)


def decoded(moment: Moment, codes: Array) -> list[Rebuilt]:
    shape, layer = moment.shape, middle(moment.problem)
    assert layer is not None
    decoder = shape.above(layer)
    assert decoder
    inputs = np.column_stack([codes, np.ones(len(codes))])
    weights = moment.weights[shape.offsets[layer + 1] :]
    return _rebuilt(moment.problem, answer(decoder, weights, inputs))


def as_pictures(problem: Problem, pixels: Array) -> Array:
    """From a row a pixel and a column an example, to pictures whose full ink is 1."""
    shades = np.nan_to_num(pixels.T / problem.encoder.brightest).clip(0, 1)
    return shaped(problem.project.data, shades)


def _rebuilt(problem: Problem, answers: Answers) -> list[Rebuilt]:
    columns, names = [], problem.project.data.columns
    for target, outputs, classes in predictions(problem, answers):
        if target.is_category and classes is not None:
            columns.append(Rebuilt(names[target.columns[0]], classes, (*target.classes, "0")))
            continue
        is_share = target.activation == "sigmoid" and target.spread == 1
        for column, values in zip(target.columns, np.nan_to_num(outputs), strict=True):
            columns.append(Rebuilt(names[column], values, is_share=is_share))
    return columns

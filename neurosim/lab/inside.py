"""What a hidden layer makes of many examples: its main directions, and a unit's favourites."""

from typing import NamedTuple

import numpy as np

from neurosim.data.split import TEST, sample
from neurosim.engine.pencil import Array, floats
from neurosim.engine.scores import evaluations
from neurosim.lab.moment import Moment
from neurosim.project.problem import Problem

MOST_ROWS = 3000


class Directions(NamedTuple):
    # A row an example, and a column for each of the two.
    points: Array
    # The share of the layer's variance that lies along each.
    shares: Array


def seen_rows(problem: Problem, most: int = MOST_ROWS) -> Array:
    """Training and validation rows; a sample if there are very many."""
    return sample(problem.project.data, np.flatnonzero(problem.examples.sets < TEST), most)


def outputs(moment: Moment, rows: Array, layer: int, units: slice = slice(None)) -> Array:
    """A row an example, and a column a unit."""
    inputs = moment.problem.inputs[moment.problem.examples.places[rows]]
    networks = evaluations(moment.shape, moment.weights, inputs)
    parts = [floats(network.layers[layer].output[units]).T for _, network in networks]
    return np.array(np.nan_to_num(np.concatenate(parts)), float)


def main_directions(values: Array, like: Array | None = None) -> Directions:
    """The first two principal components. Each could point either way, and follows `like`."""
    size = abs(values).max() or 1
    centred = (values - values.mean(axis=0)) / size
    is_tall = len(centred) >= centred.shape[1]
    variances, axes = np.linalg.eigh(centred.T @ centred if is_tall else centred @ centred.T)
    variances, axes = variances.clip(0)[::-1], axes[:, ::-1][:, :2]
    points = np.zeros((len(values), 2))
    points[:, : axes.shape[1]] = centred @ axes if is_tall else axes * np.sqrt(variances[:2])
    like = like if like is not None and like.shape == points.shape else points**2
    points *= np.where((points * like).sum(axis=0) < 0, -size, size)
    return Directions(points, np.append(variances, 0)[:2] / (variances.sum() or 1))

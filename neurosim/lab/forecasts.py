"""A network's view of a series: each next value, and a forecast that feeds on itself."""

import numpy as np

from neurosim.data import series
from neurosim.data.series import DATE, VALUE
from neurosim.engine.network import Network
from neurosim.engine.pencil import Array
from neurosim.engine.scores import answer
from neurosim.project.problem import Problem


def predicted(problem: Problem, weights: Array, rows: Array) -> Array:
    """These rows' values, each from the true ones before it."""
    data, inputs = problem.project.data, problem.inputs[problem.examples.places[rows]]
    outputs = problem.targets[0].decode(answer(problem.shape, weights, inputs).outputs[0])
    return series.restored(data, data.rows.values[rows], outputs)


def same_as_last(problem: Problem, set: int) -> float:
    """The RMSE, on a set, of predicting that each value will be the one before it."""
    data = problem.project.data
    assert data.series
    cells = data.rows.values[problem.examples.sets == set]
    latest = cells[:, -2 if data.series.relative else -1]
    return float(np.sqrt(np.mean((cells[:, VALUE] - latest) ** 2)))


def completed(problem: Problem, weights: Array, values: Array) -> Array:
    """With each missing value predicted in turn, from those before it, predicted or true."""
    data, values = problem.project.data, values.astype(float)
    assert data.series
    past, network = data.series.past, Network(problem.shape, weights, 1)
    gaps = np.flatnonzero(np.isnan(values))
    if len(gaps) > series.MOST_AHEAD:
        raise series.too_far()
    with np.errstate(all="ignore"):
        for gap in gaps[gaps >= past].tolist():
            if np.isfinite((last := values[gap - past : gap + 1])[:-1]).all():
                cells = series.cells_of(last, last, data.series)[-1:]
                network.forward(problem.encoder.encode(cells, problem.shape.dtype).T)
                output = problem.targets[0].decode(network.last.output[0].astype(float))
                (values[gap],) = series.restored(data, cells, output)
    return values


def forecast(problem: Problem, weights: Array, row: int, count: int) -> Array:
    """So many values from this row on, knowing only those before it."""
    data = problem.project.data
    assert data.series
    known = series.filled(data.rows.values[:row, VALUE])[-data.series.past :]
    return completed(problem, weights, np.append(known, np.full(count, np.nan)))[-count:]


def looked_back(problem: Problem, weights: Array, cells: Array) -> Array:
    """Whole rows, from new ones that have a date and perhaps a value."""
    data = problem.project.data
    assert data.series
    known = series.joined(data, cells[:, DATE], cells[:, VALUE])
    values = completed(problem, weights, known.values)
    return np.asarray(series.cells_of(values, values, data.series)[known.places])

"""Predicting a series: each next value, and longer forecasts that build on their own answers."""

from collections.abc import Callable

import numpy as np

from neurosim.data.new_cells import cause_of
from neurosim.data.preparation.dates import NO_TIME
from neurosim.data.preparation.errors import Unreadable
from neurosim.data.series.data import DATE, VALUE, SeriesData
from neurosim.engine.arithmetic import Array
from neurosim.engine.evaluation import answer
from neurosim.engine.network import Network
from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject


def predicted(compiled: CompiledProject, weights: Array, rows: Array) -> Array:
    """Predict the values of these rows, each from the true values before it."""
    data = _series_of(compiled)
    inputs = compiled.inputs[compiled.examples.places[rows]]
    outputs = compiled.targets[0].decode(answer(compiled.architecture, weights, inputs).outputs[0])
    return data.restored(data.rows.values[rows], outputs)


def same_as_last(compiled: CompiledProject, set_index: int) -> float:
    """Return the RMSE, on a set, of predicting that each value will be the one before it."""
    data = _series_of(compiled)
    cells = data.rows.values[compiled.examples.sets == set_index]
    latest = cells[:, -2 if data.series.relative else -1]
    return float(np.sqrt(np.mean((cells[:, VALUE] - latest) ** 2)))


def forecast(compiled: CompiledProject, weights: Array, row: int, count: int) -> Array:
    """Predict so many values from this row on, knowing only those before it."""
    data = _series_of(compiled)
    known = data.rows.values[:row, VALUE]
    return data.windows.forecast(known, count, _on_windows(compiled, weights))


def continued(compiled: CompiledProject, weights: Array, cells: Array) -> Array:
    """Predict the value of each new row, which has a time in place of its date, or NaN."""
    data = _series_of(compiled)
    dates = cells[:, DATE]
    times = np.full(len(cells), NO_TIME)
    times[~np.isnan(dates)] = dates[~np.isnan(dates)]
    known, places = data.history().joined(times, cells[:, VALUE])
    try:
        return data.windows.predict_at(known, places, _on_windows(compiled, weights))
    except Unreadable as error:
        raise InputError(cause_of(error)) from error


def _series_of(compiled: CompiledProject) -> SeriesData:
    assert isinstance(compiled.project.data, SeriesData)
    return compiled.project.data


def _on_windows(compiled: CompiledProject, weights: Array) -> Callable[[Array], Array]:
    """Return the network as a function from windows of values to its outputs in their units.

    Raise InputError if the network cannot read such windows.
    """
    data = _series_of(compiled)
    if refusal := data.forecast_refusal():
        raise InputError(refusal)
    architecture = compiled.architecture
    # A forecast asks for one value at a time, thousands of times.
    one_row_network = Network(architecture, weights, 1)

    def predict_windows(windows: Array) -> Array:
        cells = np.full((len(windows), len(data.columns)), np.nan)
        cells[:, compiled.encoder.columns] = windows
        inputs = compiled.encoder.encode(cells, architecture.dtype)
        if len(windows) == 1:
            one_row_network.forward(inputs.T)
            outputs = one_row_network.last.output[0]
        else:
            outputs = answer(architecture, weights, inputs).outputs[0]
        return compiled.targets[0].decode(outputs.astype(float))

    return predict_windows

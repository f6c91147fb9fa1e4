"""An autoencoder's two halves: examples to codes, and codes back to the table's own values."""

from typing import NamedTuple

import numpy as np

from neurosim.data.pictures.layouts import pixels_to_pictures
from neurosim.engine.arithmetic import Array
from neurosim.engine.evaluation import NetworkOutputs, answer, evaluate
from neurosim.lab.evaluation.predictions import predictions
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.project.compiling.compiled_project import CompiledProject


class Rebuilt(NamedTuple):
    """One column of the table, as the network gives it back for some examples."""

    name: str
    # Numbers in the column's own units; or, for a category, places in `words`.
    values: Array
    words: tuple[str, ...] = ()
    # The values lie from 0 to 1.
    is_share: bool = False


def middle(compiled: CompiledProject) -> int | None:
    """Return the last layer of two units that all of an autoencoder's information goes through."""
    architecture = compiled.architecture
    if not compiled.project.data.autoencode:
        return None
    for layer in reversed(range(architecture.depth - 1)):
        if architecture.specs[layer].units == 2 and architecture.above(layer):
            return layer
    return None


def reconstructed(snapshot: Snapshot, rows: Array) -> list[Rebuilt]:
    """Return what the whole network gives back for these rows of the table."""
    compiled = snapshot.compiled
    inputs = compiled.inputs[compiled.examples.places[rows]]
    return _rebuilt(compiled, answer(compiled.architecture, snapshot.weights, inputs))


def encoded(snapshot: Snapshot, rows: Array) -> Array:
    """Return the middle layer's values for these rows of the table, as [example, 2]."""
    compiled = snapshot.compiled
    layer = middle(compiled)
    assert layer is not None
    network = evaluate(
        compiled.architecture, snapshot.weights, compiled.inputs[compiled.examples.places[rows]]
    )
    return np.array(np.nan_to_num(network.layers[layer].output.T), float)


def decoded(snapshot: Snapshot, codes: Array) -> list[Rebuilt]:
    """Return what the layers after the middle one give for codes of shape [example, 2]."""
    architecture = snapshot.architecture
    layer = middle(snapshot.compiled)
    assert layer is not None
    decoder = architecture.above(layer)
    assert decoder
    inputs = np.column_stack([codes, np.ones(len(codes))])
    weights = snapshot.weights[architecture.offsets[layer + 1] :]
    return _rebuilt(snapshot.compiled, answer(decoder, weights, inputs))


def as_pictures(compiled: CompiledProject, pixels: Array) -> Array:
    """Turn values of shape [pixel, example] into pictures, in which full ink is 1."""
    shades = np.nan_to_num(pixels.T / compiled.encoder.brightest).clip(0, 1)
    return pixels_to_pictures(compiled.project.data, shades)


def _rebuilt(compiled: CompiledProject, answers: NetworkOutputs) -> list[Rebuilt]:
    names = compiled.project.data.columns
    columns = []
    for target, outputs, classes in predictions(compiled, answers):
        if target.is_category and classes is not None:
            # The last word is for the class −1, which a dead zone gives.
            columns.append(Rebuilt(names[target.columns[0]], classes, (*target.classes, "0")))
            continue
        is_share = target.activation == "sigmoid" and target.spread == 1
        for column, values in zip(target.columns, np.nan_to_num(outputs), strict=True):
            columns.append(Rebuilt(names[column], values, is_share=is_share))
    return columns

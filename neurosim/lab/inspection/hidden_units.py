"""The inside of a network: its main directions, what lies behind a cell, and where it looked."""

from itertools import product
from typing import NamedTuple

import numpy as np

from neurosim.data.split import TEST, stratified_sample
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import answer, evaluations
from neurosim.engine.layers import INPUTS, UnitAddress
from neurosim.engine.layers.spec import ReceptiveField, cell_in
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.project.compiling.compiled_project import CompiledProject

MOST_ROWS = 3000


class Directions(NamedTuple):
    """Examples projected on the first two principal components of a layer's outputs."""

    # Of shape [example, 2].
    points: Array
    # The share of the layer's variance that lies along each.
    shares: Array


def seen_rows(compiled: CompiledProject, most: int = MOST_ROWS) -> Array:
    """Return the training and validation rows, or a sample of them if there are very many."""
    return stratified_sample(
        compiled.project.data, np.flatnonzero(compiled.examples.sets < TEST), most
    )


def outputs(snapshot: Snapshot, rows: Array, layer: int, units: slice = slice(None)) -> Array:
    """Return a layer's outputs for these rows of the table, as [example, unit]."""
    inputs = snapshot.compiled.inputs[snapshot.compiled.examples.places[rows]]
    parts = [
        np.array(floats(network.outputs(layer)[units]).T)
        for _, network in evaluations(snapshot.architecture, snapshot.weights, inputs)
    ]
    return np.array(np.nan_to_num(np.concatenate(parts)), float)


def main_directions(values: Array, like: Array | None = None) -> Directions:
    """Project values of shape [example, unit] on their first two principal components.

    A component could point either way. It follows the points in `like`, so that a plot does not
    flip from one frame to the next.
    """
    scale = abs(values).max() or 1
    centred = (values - values.mean(axis=0)) / scale
    # Both products have the same eigenvalues, so the smaller one is used.
    is_tall = len(centred) >= centred.shape[1]
    variances, axes = np.linalg.eigh(centred.T @ centred if is_tall else centred @ centred.T)
    # `eigh` gives the smallest first.
    variances = variances.clip(0)[::-1]
    axes = axes[:, ::-1][:, :2]
    points = np.zeros((len(values), 2))
    points[:, : axes.shape[1]] = centred @ axes if is_tall else axes * np.sqrt(variances[:2])
    if like is None or like.shape != points.shape:
        # The longer tail then lies on the positive side.
        like = points**2
    is_flipped = (points * like).sum(axis=0) < 0
    points *= np.where(is_flipped, -scale, scale)
    return Directions(points, np.append(variances, 0)[:2] / (variances.sum() or 1))


def fields_behind(architecture: Architecture, cell: UnitAddress) -> dict[int, ReceptiveField]:
    """Return, by layer, the cell itself and the block of each earlier layer that reaches it."""
    if not architecture.shows_maps(cell.layer):
        return {}
    channel, row, column = cell_in(architecture.output_shape(cell.layer), cell.unit)
    fields = {
        cell.layer: ReceptiveField(
            range(channel, channel + 1), range(row, row + 1), range(column, column + 1)
        )
    }
    for layer in range(cell.layer, INPUTS, -1):
        if layer not in fields:
            continue
        spec = architecture.specs[layer]
        field = spec.input_field(fields[layer])
        # A field is empty if it lies wholly in the padding.
        if field.channels and field.rows and field.columns:
            for source in spec.sources:
                fields[source] = _enclosing(field, fields.get(source, field))
    return fields


def _enclosing(one: ReceptiveField, other: ReceptiveField) -> ReceptiveField:
    """Return the smallest block that contains both of these."""

    def joined(first: range, second: range) -> range:
        return range(min(first.start, second.start), max(first.stop, second.stop))

    return ReceptiveField(
        channels=joined(one.channels, other.channels),
        rows=joined(one.rows, other.rows),
        columns=joined(one.columns, other.columns),
    )


class Favourites(NamedTuple):
    """The examples that excite a unit most, or a filter anywhere in its map; the best first."""

    rows: Array
    values: Array
    # The unit that has each value.
    units: Array


def favourites(snapshot: Snapshot, place: UnitAddress, count: int) -> Favourites:
    """Return the examples that give the highest output at a unit, or at any with its weights."""
    spec = snapshot.architecture.specs[place.layer]
    units = spec.units_of_column(spec.column_of(place.unit))
    rows = seen_rows(
        snapshot.compiled, 1000 if snapshot.architecture.has_maps_or_sequence else MOST_ROWS
    )
    values = outputs(snapshot, rows, place.layer, slice(units.start, units.stop))
    best = np.argsort(-values.max(axis=1), kind="stable")[:count]
    return Favourites(
        rows=rows[best],
        values=values[best].max(axis=1),
        units=units.start + values[best].argmax(axis=1),
    )


def first_head_sums(architecture: Architecture, weights: Array, inputs: Array) -> Array:
    """Return the sums of the first target's output units, as [unit, example]."""
    parts = [
        np.array(floats(network.heads[0].units.sum), float)
        for _, network in evaluations(architecture, weights, inputs)
    ]
    return np.hstack(parts)


def where_it_looked(snapshot: Snapshot, pixels: Array) -> tuple[int, Array]:
    """Return the class given to a picture, and how much covering each pixel weakens that answer.

    `pixels` is [channel, row, column]. A square slides over it, in the training pictures' usual
    shade: the picture's own would hide nothing of its background. The answer's strength is its log
    odds, which still moves when its probability is all but 1.
    """
    architecture = snapshot.architecture
    _, height, width = pixels.shape
    covers = _sliding_covers(height, width)
    count = snapshot.compiled.training_count
    some_pictures = snapshot.compiled.inputs[: count : count // 100 + 1, :-1]
    shade = np.median(some_pictures.reshape(-1, *pixels.shape), axis=(0, 2, 3)).astype(pixels.dtype)
    covered = np.where(covers, shade[:, None, None], pixels)
    inputs = np.column_stack([covered.reshape(len(covers), -1), np.ones(len(covers), pixels.dtype)])

    sums = first_head_sums(architecture, snapshot.weights, inputs)
    predicted = max(int(answer(architecture, snapshot.weights, inputs[:1]).classes[0, 0]), 0)
    if len(sums) == 1:
        # A lone unit's sum is the log odds of the second class against the first.
        sums = np.vstack([0 * sums, sums])
    other_classes = np.logaddexp.reduce(np.delete(sums, predicted, axis=0))
    log_odds = np.nan_to_num(sums[predicted] - other_classes)

    total_drop = np.tensordot(log_odds[0] - log_odds[1:], covers[1:, 0], 1)
    times_covered = covers[:, 0].sum(axis=0).clip(1)
    return predicted, total_drop / times_covered


def _sliding_covers(height: int, width: int) -> Array:
    """Return masks [cover, 1, row, column]: an empty one, then a square at each place of a grid."""
    side = max(round(min(height, width) / 5), 1)
    stride = max(round(max(height, width) / 14), 1)
    corners = list(product(range(1 - side, height, stride), range(1 - side, width, stride)))
    covers = np.zeros((len(corners) + 1, 1, height, width), bool)
    for cover, (top, left) in zip(covers[1:], corners, strict=True):
        cover[:, max(top, 0) : top + side, max(left, 0) : left + side] = True
    return covers

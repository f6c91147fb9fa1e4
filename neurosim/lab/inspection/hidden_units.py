"""The inside of a network: its main directions, what lies behind a cell, and where it looked."""

from itertools import product
from typing import NamedTuple

import numpy as np

from neurosim.data.split import TEST, sample
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import answer, evaluations
from neurosim.engine.layers import INPUTS, UnitAddress
from neurosim.engine.layers.sliding_window import SlidingWindowSpec
from neurosim.engine.layers.spec import cell_in
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.project.compiling.compiled_project import CompiledProject

MOST_ROWS = 3000


class Directions(NamedTuple):
    # A row an example, and a column for each of the two.
    points: Array
    # The share of the layer's variance that lies along each.
    shares: Array


def seen_rows(compiled: CompiledProject, most: int = MOST_ROWS) -> Array:
    """Training and validation rows; a sample if there are very many."""
    return sample(compiled.project.data, np.flatnonzero(compiled.examples.sets < TEST), most)


def outputs(snapshot: Snapshot, rows: Array, layer: int, units: slice = slice(None)) -> Array:
    """A row an example, and a column a unit."""
    inputs = snapshot.compiled.inputs[snapshot.compiled.examples.places[rows]]
    networks = evaluations(snapshot.architecture, snapshot.weights, inputs)
    parts = [np.array(floats(k.outputs(layer)[units]).T) for _, k in networks]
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


class ReceptiveField(NamedTuple):
    """A block of cells in a layer's maps."""

    channels: range
    rows: range
    columns: range


def fields_behind(architecture: Architecture, cell: UnitAddress) -> dict[int, ReceptiveField]:
    """By layer: the cell itself, and the block of each earlier layer that reaches it."""
    if not architecture.shows_maps(cell.layer):
        return {}
    fields = {
        cell.layer: ReceptiveField(
            *(range(k, k + 1) for k in cell_in(architecture.output_shape(cell.layer), cell.unit))
        )
    }
    for layer in range(cell.layer, INPUTS, -1):
        if not (field := fields.get(layer)):
            continue
        if isinstance(spec := architecture.specs[layer], SlidingWindowSpec):
            spans = (
                spec.window.covered(axis, k.start, k.stop - 1) for axis, k in enumerate(field[1:])
            )
            inside = (
                range(max(k.start, 0), min(k.stop, side))
                for k, side in zip(spans, spec.input_shapes[0][1:], strict=True)
            )
            field = ReceptiveField(
                range(spec.input_shapes[0][0]) if spec.rows else field.channels, *inside
            )
        for source in spec.sources if all(field) else ():
            pairs = zip(field, fields.get(source, field), strict=True)
            fields[source] = ReceptiveField(
                *(range(min(a.start, b.start), max(a.stop, b.stop)) for a, b in pairs)
            )
    return fields


class Favourites(NamedTuple):
    """The examples that excite a unit most, or a filter anywhere in its map; the best first."""

    rows: Array
    values: Array
    # The unit that has each value.
    units: Array


def favourites(snapshot: Snapshot, place: UnitAddress, count: int) -> Favourites:
    spec = snapshot.architecture.specs[place.layer]
    units = spec.uses(spec.column_of(place.unit))
    rows = seen_rows(snapshot.compiled, 1000 if snapshot.architecture.has_positions else MOST_ROWS)
    values = outputs(snapshot, rows, place.layer, slice(units.start, units.stop))
    best = np.argsort(-values.max(axis=1), kind="stable")[:count]
    return Favourites(
        rows[best], values[best].max(axis=1), units.start + values[best].argmax(axis=1)
    )


def where_it_looked(snapshot: Snapshot, pixels: Array) -> tuple[int, Array]:
    """The class that it gives these maps, and how much covering each pixel weakens that answer.

    A square slides over it, in the training pictures' usual shade: the picture's own would hide
    nothing of its background. The answer's strength is its log odds, which still moves when its
    probability is all but 1.
    """
    _, height, width = pixels.shape
    side, step = max(round(min(height, width) / 5), 1), max(round(max(height, width) / 14), 1)
    corners = list(product(*(range(1 - side, size, step) for size in (height, width))))
    covers = np.zeros((len(corners) + 1, 1, height, width), bool)
    for cover, (y, x) in zip(covers[1:], corners, strict=True):
        cover[:, max(y, 0) : y + side, max(x, 0) : x + side] = True
    count = snapshot.compiled.training_count
    sample = snapshot.compiled.inputs[: count : count // 100 + 1, :-1].reshape(-1, *pixels.shape)
    shade = np.median(sample, axis=(0, 2, 3)).astype(pixels.dtype)
    covered = np.where(covers, shade[:, None, None], pixels)
    inputs = np.column_stack([covered.reshape(len(covers), -1), np.ones(len(covers), pixels.dtype)])
    networks = evaluations(snapshot.architecture, snapshot.weights, inputs)
    sums = np.hstack([np.array(floats(k.heads[0].units.sum), float) for _, k in networks])
    said = int(answer(snapshot.architecture, snapshot.weights, inputs[:1]).classes[0, 0].clip(0))
    sums = np.vstack([0 * sums, sums]) if len(sums) == 1 else sums
    odds = np.nan_to_num(sums[said] - np.logaddexp.reduce(np.delete(sums, said, axis=0)))
    heat = np.tensordot(odds[0] - odds[1:], covers[1:, 0], 1) / covers[:, 0].sum(axis=0).clip(1)
    return said, heat

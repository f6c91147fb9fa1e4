"""Carrying a network's weights and switches over to a network of another structure."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import INPUTS, LayerSpec, UnitAddress
from neurosim.project.compiling import layer_specs
from neurosim.project.compiling.compiled_project import CompiledProject, fresh_weights
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import MOST_LAYERS, LayerConfig, Link


def carried(
    old: CompiledProject,
    project: Project,
    twins: Mapping[int, int | None],
    roles: Mapping[int, int],
    kept: Mapping[int, Sequence[int]] = {},
) -> Project:
    """The project with each weight that it still has a place for. New places get seeded weights.

    By new layer: `twins` has the old layer whose weights it takes, `roles` the old layer whose
    part it plays for those that read it, and `kept` its old units. A unit past the old end is new.
    """
    if old.architecture.sequence_length:
        return _resized_only(project, kept)
    before, matrices = old.architecture, old.architecture.matrices(old.start)
    last = len(project.network.layers) - 1
    layers = [_resized(k, kept.get(i), i == last) for i, k in enumerate(project.network.layers)]
    inputs = len(kept[INPUTS]) if INPUTS in kept else before.sizes[0]
    outputs = len(kept[last]) if last in kept else before.sizes[-1]
    planned = layer_specs.specs_of(edits.with_layers(project, layers), inputs, outputs)
    # A key of its own for each size, so that a new unit is never the twin of an old one.
    offset = MOST_LAYERS * max(map(len, kept.values()), default=0)

    def earlier(place: UnitAddress) -> UnitAddress:
        unit = kept[place.layer][place.unit] if place.layer in kept else place.unit
        return UnitAddress(roles[place.layer], unit)

    written = []
    for index, spec in enumerate(planned):
        matrix, twin = fresh_weights(project, spec, index + offset).copy(), twins[index]
        rows: dict[int, int] = {}
        units: dict[int, int] = {}
        # Rows are matched by the units that they come from, or else they must all be there.
        if twin is not None and (spec.origins or spec.rows == before.specs[twin].rows):
            was = before.specs[twin]
            # A duplicate reads its original, and takes that one's rows as they stand.
            origins = (
                was.origins if twin in map(roles.get, spec.sources) else map(earlier, spec.origins)
            )
            rows = _rows(was, spec, list(origins))
            olds = kept.get(index, range(spec.columns))
            units = {unit: place for place, unit in enumerate(olds) if unit < was.columns}
            matrix[_grid(rows.values(), units.values())] = matrices[twin][_grid(rows, units)]
        layers[index] = _switched(layers[index], rows | {-1: -1}, units)
        written.append(matrix)
    return edits.with_matrices(edits.with_layers(project, layers), planned, written)


def _resized_only(project: Project, kept: Mapping[int, Sequence[int]]) -> Project:
    """Resize a network for sequences. A layer keeps its weights only if all of them still fit."""
    layers = list(project.network.layers)
    for index, layer in enumerate(project.network.layers):
        if index in kept and layer.is_sized:
            units = len(kept[index])
            options = layer.spec_class.options_for_units(layer.options, units)
            layers[index] = replace(edits.forgotten(layer), units=units).with_options(**options)
    return edits.refitted(edits.with_layers(project, layers))


def _grid(rows: Iterable[int], units: Iterable[int]) -> tuple[Array, Array]:
    return np.fromiter(rows, int)[:, None], np.fromiter(units, int)


def _resized(layer: LayerConfig, kept: Sequence[int] | None, is_last: bool) -> LayerConfig:
    """Return the layer without its weights, and with only the `kept` units if those are given."""
    layer = edits.from_file(layer)
    if kept is not None and layer.is_sized:
        activation = layer.activation
        if isinstance(activation, tuple):
            names = tuple(activation[min(unit, len(activation) - 1)] for unit in kept)
            activation = names if len(set(names)) > 1 else names[0]
        options = layer.spec_class.options_for_units(layer.options, len(kept))
        layer = replace(layer, activation=activation, units=len(kept)).with_options(**options)
    # The targets give the last layer its size.
    return replace(layer, units=None) if is_last else layer


def _rows(was: LayerSpec, spec: LayerSpec, origins: Sequence[UnitAddress]) -> dict[int, int]:
    """Where each old row of weights now stands. Those on no connection are counted from the end."""
    places = {origin: row for row, origin in enumerate(was.origins)}
    rows = {places[origin]: row for row, origin in enumerate(origins) if origin in places}
    return rows | {was.rows - k: spec.rows - k for k in range(1, spec.rows - len(origins) + 1)}


def _switched(layer: LayerConfig, rows: Mapping[int, int], units: Mapping[int, int]) -> LayerConfig:
    def moved(links: Sequence[Link]) -> tuple[Link, ...]:
        return tuple(sorted((rows[k], units[j]) for k, j in links if k in rows and j in units))

    off = tuple(units[unit] for unit in layer.off if unit in units)
    return replace(layer, frozen=moved(layer.frozen), cut=moved(layer.cut), off=off)

"""Keeping a network's weights and switches when an edit changes its structure.

For example, when a hidden unit is removed, its column leaves that layer's matrix and its row leaves
the matrix of each layer that reads it. Every other weight stays as it was.
"""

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


def transfer_weights(
    old: CompiledProject,
    project: Project,
    donors: Mapping[int, int] | None = None,
    roles: Mapping[int, int] | None = None,
    kept: Mapping[int, Sequence[int]] = {},
) -> Project:
    """Return the project with each old weight that still has a place. Others come from the seed.

    All three mappings are by a layer's new index. `donors` has the old layer whose weights it
    takes, if any, and `roles` the old layer that it stands for to its readers; by default, both are
    the layer with the same index. `kept` has, for a layer whose units change, the old number of
    each new unit. A number past the old end means a new unit.
    """
    if old.architecture.sequence_length:
        return _resized_only(project, kept)
    last = len(project.network.layers) - 1
    unmoved = {index: index for index in range(INPUTS, last + 1)}
    donors = unmoved if donors is None else donors
    roles = unmoved if roles is None else roles
    layers = [
        _resized(layer, kept.get(index), is_last=index == last)
        for index, layer in enumerate(project.network.layers)
    ]
    inputs = len(kept[INPUTS]) if INPUTS in kept else old.architecture.sizes[0]
    outputs = len(kept[last]) if last in kept else old.architecture.sizes[-1]
    specs = layer_specs.specs_of(edits.with_layers(project, layers), inputs, outputs)
    # Each size draws from a key of its own, so that a new unit never starts like an old one.
    key_offset = MOST_LAYERS * max(map(len, kept.values()), default=0)

    old_matrices = old.architecture.matrices(old.start)
    matrices = []
    for index, spec in enumerate(specs):
        matrix = fresh_weights(project, spec, index + key_offset).copy()
        # The new place of each old row and column that stays.
        rows: dict[int, int] = {}
        columns: dict[int, int] = {}
        donor = donors.get(index)
        # Rows are matched by the units that they come from, or else they must all be there.
        if donor is not None and (spec.origins or spec.rows == len(old_matrices[donor])):
            old_spec = old.architecture.specs[donor]
            if any(roles.get(source) == donor for source in spec.sources):
                # A duplicate reads its original, and takes that one's rows as they stand.
                origins = old_spec.origins
            else:
                origins = [_old_address(origin, roles, kept) for origin in spec.origins]
            rows = _moved_rows(old_spec, spec, origins)
            old_units = enumerate(kept.get(index, range(spec.columns)))
            columns = {unit: place for place, unit in old_units if unit < old_spec.columns}
            staying = old_matrices[donor][_grid(rows.keys(), columns.keys())]
            matrix[_grid(rows.values(), columns.values())] = staying
        # A switch names the row of biases as −1.
        layers[index] = _with_moved_switches(layers[index], rows | {-1: -1}, columns)
        matrices.append(matrix)
    return edits.with_matrices(edits.with_layers(project, layers), specs, matrices)


def _old_address(
    address: UnitAddress, roles: Mapping[int, int], kept: Mapping[int, Sequence[int]]
) -> UnitAddress:
    """Return the unit of the old network that a unit of the new one stands for."""
    unit = kept[address.layer][address.unit] if address.layer in kept else address.unit
    return UnitAddress(roles[address.layer], unit)


def _resized_only(project: Project, kept: Mapping[int, Sequence[int]]) -> Project:
    """Resize a network for sequences. A layer keeps its weights only if all of them still fit."""
    layers = list(project.network.layers)
    for index, layer in enumerate(project.network.layers):
        if index in kept and layer.is_sized:
            units = len(kept[index])
            options = layer.spec_class.options_for_units(layer.options, units)
            layers[index] = replace(edits.reset_layer(layer), units=units).with_options(**options)
    return edits.refitted(edits.with_layers(project, layers))


def _grid(rows: Iterable[int], columns: Iterable[int]) -> tuple[Array, Array]:
    """Return the index that picks these rows and columns of a matrix."""
    return np.fromiter(rows, int)[:, None], np.fromiter(columns, int)


def _resized(layer: LayerConfig, kept: Sequence[int] | None, is_last: bool) -> LayerConfig:
    """Return the layer without its weights, and with only the `kept` units if those are given."""
    layer = edits.without_weights(layer)
    if kept is not None and layer.is_sized:
        activation = layer.activation
        if isinstance(activation, tuple):
            names = tuple(activation[min(unit, len(activation) - 1)] for unit in kept)
            activation = names if len(set(names)) > 1 else names[0]
        options = layer.spec_class.options_for_units(layer.options, len(kept))
        layer = replace(layer, activation=activation, units=len(kept)).with_options(**options)
    # The targets give the last layer its size.
    return replace(layer, units=None) if is_last else layer


def _moved_rows(old: LayerSpec, new: LayerSpec, origins: Sequence[UnitAddress]) -> dict[int, int]:
    """Return the new place of each old row of weights, given the old origin of each new row."""
    old_rows = {origin: row for row, origin in enumerate(old.origins)}
    rows = {old_rows[origin]: row for row, origin in enumerate(origins) if origin in old_rows}
    # Rows that lie on no connection, such as the biases, are counted from the end.
    for from_end in range(1, new.rows - len(origins) + 1):
        rows[old.rows - from_end] = new.rows - from_end
    return rows


def _with_moved_switches(
    layer: LayerConfig, rows: Mapping[int, int], units: Mapping[int, int]
) -> LayerConfig:
    """Return the layer with what is frozen, cut or off following its rows and units."""

    def moved(links: Sequence[Link]) -> tuple[Link, ...]:
        staying = [(row, unit) for row, unit in links if row in rows and unit in units]
        return tuple(sorted((rows[row], units[unit]) for row, unit in staying))

    off = tuple(units[unit] for unit in layer.off if unit in units)
    return replace(layer, frozen=moved(layer.frozen), cut=moved(layer.cut), off=off)

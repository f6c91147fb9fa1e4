"""Edits of a network's inputs and outputs, which change the columns of its table too."""

import itertools
from collections.abc import Sequence

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.editing import columns as column_edits
from neurosim.data.examples import examples_of
from neurosim.engine.layers import INPUTS
from neurosim.language import InputError, tr
from neurosim.project import target_coding
from neurosim.project.compiling import layer_specs
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits, structure_edits
from neurosim.project.editing.weight_transfer import transfer_weights
from neurosim.project.schema.document import MOST_TYPED_COLUMNS, Project


def set_column_count(project: Project, is_input: bool, count: int) -> Project:
    """Add or remove columns at the end, until there are so many inputs, or so many targets."""
    if not 1 <= count <= MOST_TYPED_COLUMNS:
        raise InputError(tr("A layer has from 1 to {n} units.", n=MOST_TYPED_COLUMNS))
    while True:
        columns = project.data.inputs if is_input else project.data.targets
        if len(columns) == count:
            return project
        if len(columns) > count:
            project = remove_column(project, columns[-1])
        elif is_input:
            project = add_input(project)
        else:
            project = add_output(project)


def add_input(project: Project) -> Project:
    """Add an input column, which is 0 in every example until the table is filled in."""
    data = project.data
    return _with_columns(project, column_edits.with_column(data, _free_name(data, "x"), False))


def add_output(project: Project) -> Project:
    """Add a target column, with an output for it."""
    data = project.data
    if data.autoencode:
        return add_input(project)
    if data.targets == ("y",) and "y1" not in data.columns:
        project = rename_column(project, "y", "y1")
    first_target = data.columns.index(data.targets[0])
    if project.network.output == "softmax" and data.is_category(first_target):
        project = edits.layer_setting(project, -1, activation="auto")
    data = project.data
    return _with_columns(project, column_edits.with_column(data, _free_name(data, "y"), True))


def remove_column(project: Project, name: str) -> Project:
    return _with_columns(project, column_edits.without_column(project.data, name))


def rename_column(project: Project, old: str, new: str) -> Project:
    return replace(project, data=column_edits.renamed(project.data, old, new))


def autoencode(project: Project) -> Project:
    """Make the inputs the targets. The hidden layers stay, and a network with none gets one."""
    if project.data.autoencode:
        return project
    project = edits.set_rule(project, "backprop")
    data = column_edits.autoencoding(project.data)
    if len(project.network.layers) == 1:
        project = structure_edits.insert_layer(project, 0)
        project = structure_edits.resize_layer(project, 0, units=2)
    output = target_coding.usual_output_activation(data)
    if project.network.output == "sigmoid" and column_edits.targets_are_fractions(data):
        output = "sigmoid"
    if output == "softmax":
        output = "auto"
    *hidden, last = project.network.layers
    project = edits.with_layers(project, [*hidden, replace(edits.reset_layer(last), units=None)])
    project = edits.set_activation(replace(project, data=data), len(hidden), output)
    # A pixel is a shade, and not a probability.
    return edits.setting(project, "training", loss="squared") if data.rebuilds_pictures else project


def _free_name(data: Data, letter: str) -> str:
    """Return an unused name for the next input or target, such as x3 or y2."""
    taken = {name.casefold() for name in data.columns}
    first = 1 + len(data.targets if letter == "y" else data.inputs)
    names = (f"{letter}{number}" for number in itertools.count(first))
    return next(name for name in names if name not in taken)


def _with_columns(project: Project, data: Data) -> Project:
    """Take data with other columns. Each input and output that remains keeps its weights."""
    data.check()
    old = CompiledProject(project)
    layers = project.network.layers
    last = len(layers) - 1
    kept_inputs = _old_places(old.encoder.names, examples_of(data).encoder.names)
    changed = replace(project, data=data)
    if isinstance(project.network.output, tuple):
        changed = edits.layer_setting(changed, last, activation=_output_activations(old, data))
    new = CompiledProject(edits.refitted(changed))
    kept_outputs = _old_places(_output_names(old), _output_names(new))
    if isinstance(changed.network.output, tuple):
        # Transferring the weights moves each unit's activation too, from the old list.
        changed = edits.with_layers(changed, layers)
    kept = dict.fromkeys(layer_specs.same_width_layers(layers, INPUTS), kept_inputs) | {
        last: kept_outputs
    }
    return transfer_weights(old, changed, kept=kept)


def _output_activations(old: CompiledProject, data: Data) -> str | tuple[str, ...]:
    """Return an activation for each target of new data. A new target takes the old last one's."""
    activations = [target.activation for target in old.targets]
    by_column = dict(zip(old.project.data.targets, activations, strict=True))
    if any(target.units != 1 for target in old.targets):
        return "auto"
    return tuple(by_column.get(name, activations[-1]) for name in data.targets)


def _output_names(compiled: CompiledProject) -> list[tuple[str, int]]:
    """Return each output unit's column, and its number among the units of that column."""
    columns = compiled.project.data.columns
    names = []
    for target in compiled.targets:
        for unit in range(target.units):
            if len(target.columns) > 1:
                names.append((columns[target.columns[unit]], 0))
            else:
                names.append((columns[target.columns[0]], unit))
    return names


def _old_places(old: Sequence[object], new: Sequence[object]) -> list[int]:
    """Return where each new name stood among the old, or their count if it was not there."""
    places = {name: place for place, name in enumerate(old)}
    return [places.get(name, len(old)) for name in new]

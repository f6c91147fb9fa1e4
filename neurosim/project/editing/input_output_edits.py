"""Edits of a network's two ends, which change its table too: inputs, outputs, autoencoders."""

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


def resize_end(project: Project, is_input: bool, count: int) -> Project:
    """Add or remove the last of the input columns, or of the targets."""
    if not 1 <= count <= MOST_TYPED_COLUMNS:
        raise InputError(tr("A layer has from 1 to {n} units.", n=MOST_TYPED_COLUMNS))
    while len(columns := project.data.inputs if is_input else project.data.targets) != count:
        if len(columns) > count:
            project = remove_column(project, columns[-1])
        else:
            project = add_input(project) if is_input else add_output(project)
    return project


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
    if project.network.output == "softmax" and data.is_category(
        data.columns.index(data.targets[0])
    ):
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
        project = structure_edits.resize_layer(structure_edits.insert_layer(project, 0), 0, 2)
    output = target_coding.usual_output_activation(data)
    if project.network.output == "sigmoid" and column_edits.are_shares(data):
        output = "sigmoid"
    if output == "softmax":
        output = "auto"
    *hidden, last = project.network.layers
    project = edits.with_layers(project, [*hidden, replace(edits.reset_layer(last), units=None)])
    project = edits.set_activation(replace(project, data=data), len(hidden), output)
    # A pixel is a shade, and no probability.
    return edits.setting(project, "training", loss="squared") if data.rebuilds_pictures else project


def _free_name(data: Data, letter: str) -> str:
    """Return an unused name for the next input or target, such as x3 or y2."""
    taken = {name.casefold() for name in data.columns}
    first = 1 + len(data.targets if letter == "y" else data.inputs)
    return next(
        name for number in itertools.count(first) if (name := f"{letter}{number}") not in taken
    )


def _with_columns(project: Project, data: Data) -> Project:
    """Take data with other columns. Each input and output that remains keeps its weights."""
    data.check()
    old, layers = CompiledProject(project), project.network.layers
    last = len(layers) - 1
    inputs = _places(old.encoder.names, examples_of(data).encoder.names)
    changed = replace(project, data=data)
    if isinstance(project.network.output, tuple):
        names = dict(zip(project.data.targets, (t.activation for t in old.targets), strict=True))
        own = (names.get(name, old.targets[-1].activation) for name in data.targets)
        is_single = all(target.units == 1 for target in old.targets)
        changed = edits.layer_setting(changed, last, activation=(*own,) if is_single else "auto")
    outputs = _places(_outputs(old), _outputs(CompiledProject(edits.refitted(changed))))
    if isinstance(changed.network.output, tuple):
        changed = edits.with_layers(changed, layers)
    kept = dict.fromkeys(layer_specs.tied(layers, INPUTS), inputs) | {last: outputs}
    return transfer_weights(old, changed, kept=kept)


def _outputs(compiled: CompiledProject) -> list[object]:
    """Return a name for each output unit that does not depend on the other columns."""
    columns = compiled.project.data.columns
    return [
        (columns[target.columns[unit]], 0)
        if len(target.columns) > 1
        else (columns[target.columns[0]], unit)
        for target in compiled.targets
        for unit in range(target.units)
    ]


def _places(old: Sequence[object], new: Sequence[object]) -> list[int]:
    """Return where each new name stood among the old, or their count if it was not there."""
    places = {name: place for place, name in enumerate(old)}
    return [places.get(name, len(old)) for name in new]

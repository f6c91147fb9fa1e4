"""Edits of a network's structure: its layers, their sizes, and which reads which."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from msgspec.structs import replace

from neurosim.engine.activations import ActivationName
from neurosim.engine.layers import INPUTS, LAYER_SPECS
from neurosim.engine.layers.attention import AttentionSpec
from neurosim.engine.layers.options import LayerPlace
from neurosim.language import InputError, tr
from neurosim.project.compiling import layer_specs
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.compiling.layer_specs import width
from neurosim.project.editing import edits
from neurosim.project.editing.rewiring import (
    NEW_ID,
    LayerNode,
    inserted_after,
    nodes_of,
    with_new_inputs,
    with_nodes,
    with_stand_in,
)
from neurosim.project.editing.weight_transfer import transfer_weights
from neurosim.project.presets import families
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import MOST_UNITS, LayerConfig, Link


def resize_layer(project: Project, index: int, units: int) -> Project:
    """Add or remove units at the end of a hidden layer. The other weights stay."""
    if not 1 <= units <= MOST_UNITS:
        raise InputError(tr("A layer has from 1 to {n} units.", n=MOST_UNITS))
    return _keep_units(project, index, range(units))


def remove_unit(project: Project, index: int, unit: int) -> Project:
    """Remove one unit of a hidden layer, or the layer itself if that was its only one."""
    units = CompiledProject(project).architecture.specs[index].output_shape[0]
    if units == 1:
        return remove_layer(project, index)
    return _keep_units(project, index, [other for other in range(units) if other != unit])


def set_unit_activation(project: Project, index: int, unit: int, name: ActivationName) -> Project:
    """Give one unit of a layer an activation of its own."""
    architecture = CompiledProject(project).architecture
    names: list[Any] = [
        architecture.activation(index, other) for other in architecture.specs[index].units_at(0)
    ]
    names[unit] = name
    return edits.set_activation(project, index, tuple(names) if len(set(names)) > 1 else name)


def insert_layer(project: Project, index: int) -> Project:
    """Put a dense layer before this one. A perceptron first changes to backpropagation."""
    project = edits.set_rule(project, "backprop")
    nodes = nodes_of(project)
    reader = nodes[index]
    source = max(reader.sources)
    spec = CompiledProject(project).architecture.specs[index]
    source_width = spec.widths[reader.sources.index(source)]
    template = _nearest_dense_layer(project, index)
    # A reader that has no size of its own must go on getting the size that it had.
    units = width(template) if reader.layer.is_sized else source_width
    new = LayerNode(NEW_ID, LayerConfig(template.activations[0], units), (source,))
    nodes[index : index + 1] = [new, reader.rerouted(source, NEW_ID)]
    # Weights that were typed stay, if there is still a place for each.
    return with_new_inputs(project, nodes, readers=set() if units == source_width else {index})


def _nearest_dense_layer(project: Project, index: int) -> LayerConfig:
    """Return the hidden dense layer that a new one should resemble; of two as near, the later."""
    layers = project.network.hidden_dense_layers
    if not layers:
        return LayerConfig("tanh", 4)
    return layers[min(layers, key=lambda other: (abs(other - index), -other))]


def append_layer(project: Project, index: int, kind: str, *others: int) -> Project:
    """Put a new layer of this kind after a layer, or after the inputs. It also reads `others`.

    What read that layer now reads the new one, and keeps its weights if the shape is the same.
    """
    project = edits.set_rule(project, "backprop")
    new = LayerNode(NEW_ID, _new_layer(project, index, kind), (*others, index))
    if new.layer.spec_class.keeps_shape:
        return with_stand_in(project, index, new, donor=None)
    return _put_after(project, index, new)


def _new_layer(project: Project, source: int, kind: str) -> LayerConfig:
    """Return a layer of this kind with the keys that suit it after the layer `source`."""
    architecture = CompiledProject(project).architecture
    place = LayerPlace(
        input_shape=architecture.output_shape(source),
        is_first=source == INPUTS,
        answers_each_position=architecture.answers_each_position,
    )
    new = LAYER_SPECS[kind].new_layer(place)
    return LayerConfig(new.activation, new.units, kind=kind).with_options(**new.options)


def _put_after(project: Project, index: int, new: LayerNode) -> Project:
    """Put a layer of another shape after this one. What read this one loses its weights."""
    nodes = inserted_after(project, index, [new])
    readers = {node.id for node in nodes if new.id in node.sources and node.layer.is_sized}
    return with_new_inputs(project, nodes, readers)


def add_block(project: Project, index: int) -> Project:
    """Put a transformer block after a layer that gives a sequence. All other weights stay."""
    architecture = CompiledProject(project).architecture
    units = architecture.output_shape(index)[0]
    heads = max(families.size_of(project.network).heads, 1)
    layers = families.block(0, units, heads, architecture.answers_each_position)
    # The block is made as if it read the network's inputs.
    ids = {INPUTS: index} | {place: NEW_ID + place for place in range(len(layers))}
    new = []
    for place, layer in enumerate(layers):
        sources = tuple(ids[source] for source in layer.source_indices(place))
        new.append(LayerNode(ids[place], layer, sources))
    return with_nodes(project, inserted_after(project, index, new))


def remove_block(project: Project, span: range) -> Project:
    """Remove the layers of a transformer block. What read it now reads the layer before it."""
    nodes = [node for node in nodes_of(project) if node.id not in span]
    return with_nodes(project, [node.rerouted(span[-1], span[0] - 1) for node in nodes])


def change_kind(project: Project, index: int, kind: str) -> Project:
    """Put a new layer of another kind in this one's place, with the same sources and units."""
    old = project.network.layers[index]
    new = _new_layer(project, max(old.source_indices(index)), kind)
    new = replace(new, units=width(old), sources=old.sources)
    return edits.refitted(edits.with_layer(project, index, new))


def head_links(spec: AttentionSpec, head: int) -> set[Link]:
    """Return the weights and biases of a head's values. Cutting them switches the head off."""
    # The columns hold all the queries, then all the keys, and then all the values.
    first = 2 * spec.output_shape[0] + head * spec.head_width
    return set(product(range(-1, spec.bias_row), range(first, first + spec.head_width)))


def toggle_head(project: Project, index: int, head: int) -> Project:
    """Switch a head of an attention layer off by cutting its values' weights, or on again."""
    spec = CompiledProject(project).architecture.specs_of_kind(AttentionSpec)[index]
    cut = set(project.network.layers[index].cut)
    links = head_links(spec, head)
    cut = cut - links if links <= cut else cut | links
    return edits.layer_setting(project, index, cut=tuple(sorted(cut)))


def duplicate_layer(project: Project, index: int) -> Project:
    """Put a copy after a layer, to read it. The copy has its weights if they fit."""
    spec = CompiledProject(project).architecture.specs[index]
    copy = LayerNode(NEW_ID, project.network.layers[index], (index,))
    if not (copy.layer.is_sized or spec.keeps_shape):
        return _put_after(project, index, copy)
    weights_fit = spec.widths == (spec.output_shape[0],)
    return with_stand_in(project, index, copy, donor=index if weights_fit else None)


def remove_layer(project: Project, index: int) -> Project:
    """Remove a layer, so that its readers read what it read. A sum left with one term goes too."""
    nodes = nodes_of(project)
    removed = nodes.pop(index)
    readers = set()
    for place, node in enumerate(nodes):
        if index not in node.sources:
            continue
        takes_skips = removed.layer.is_dense and node.layer.is_dense
        sources = removed.sources if takes_skips else (max(removed.sources),)
        nodes[place] = node.rerouted(index, *sources)
        # If the layer kept the shape of what it read, its readers' weights keep their meaning.
        if not removed.layer.spec_class.keeps_shape and node.layer.is_sized:
            readers.add(node.id)
    # Remove any layer that now has too few sources.
    for node in list(nodes):
        if len(node.sources) < node.layer.spec_class.min_sources:
            others = [other for other in nodes if other.id != node.id]
            nodes = [other.rerouted(node.id, *node.sources) for other in others]
    return with_new_inputs(project, nodes, readers)


def swap_layers(project: Project, index: int) -> Project:
    """Exchange a hidden layer with the next. The connections stay where they are."""
    # Weights drawn from the seed belong to a place, and would not move.
    project = edits.with_weights(project, CompiledProject(project).start)
    nodes = nodes_of(project)
    first, second = nodes[index : index + 2]
    nodes[index] = first._replace(layer=second.layer)
    nodes[index + 1] = second._replace(layer=first.layer)
    return edits.refitted(with_nodes(project, nodes))


def toggle_source(project: Project, index: int, source: int) -> Project:
    """Let a layer read an earlier one, as a skip connection does; or undo that."""
    nodes = nodes_of(project)
    sources = nodes[index].sources
    if source in sources:
        sources = tuple(other for other in sources if other != source)
    else:
        sources = tuple(sorted((*sources, source)))
    nodes[index] = nodes[index]._replace(sources=sources)
    return transfer_weights(CompiledProject(project), with_nodes(project, nodes))


def is_possible(project: Project, edit: edits.Edit) -> bool:
    """Return whether an edit gives a network that can run."""
    try:
        CompiledProject(edit(project))
    except InputError:
        return False
    return True


def _keep_units(project: Project, index: int, kept: Sequence[int]) -> Project:
    """Keep just these units of a hidden layer, and of each layer that must be as wide as it."""
    tied = layer_specs.same_width_layers(project.network.layers, index)
    if INPUTS in tied:
        raise InputError(tr("This layer must be as wide as the inputs."))
    return transfer_weights(CompiledProject(project), project, kept=dict.fromkeys(tied, kept))

"""Edits of a network's structure: its layers, their sizes, and which reads which."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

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
from neurosim.project.editing.weight_transfer import carried
from neurosim.project.presets import families
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import MOST_LAYERS, MOST_UNITS, LayerConfig, Link

# What a layer that is being added is called, until the layers are counted again.
_NEW = MOST_LAYERS


class _Node(NamedTuple):
    """A layer in mid-edit, known by the index that it had."""

    name: int
    layer: LayerConfig
    reads: tuple[int, ...]

    def rerouted(self, old: int, *new: int) -> "_Node":
        reads = (k for each in self.reads for k in (new if each == old else (each,)))
        return self._replace(reads=tuple(dict.fromkeys(reads)))


def resize_layer(project: Project, index: int, units: int) -> Project:
    """Add or remove units at the end of a hidden layer. The other weights stay."""
    if not 1 <= units <= MOST_UNITS:
        raise InputError(tr("A layer has from 1 to {n} units.", n=MOST_UNITS))
    return _keep_units(project, index, range(units))


def remove_unit(project: Project, index: int, unit: int) -> Project:
    units = CompiledProject(project).architecture.specs[index].output_shape[0]
    if units == 1:
        return remove_layer(project, index)
    return _keep_units(project, index, [other for other in range(units) if other != unit])


def set_unit_activation(project: Project, index: int, unit: int, name: ActivationName) -> Project:
    architecture = CompiledProject(project).architecture
    names: list[Any] = [
        architecture.activation(index, k) for k in architecture.specs[index].units_at(0)
    ]
    names[unit] = name
    return edits.set_activation(project, index, tuple(names) if len({*names}) > 1 else name)


def insert_layer(project: Project, index: int) -> Project:
    """Put a dense layer before this one. A perceptron becomes a network that can learn it."""
    project = edits.set_rule(project, "backprop")
    nodes, chosen = _nodes(project), project.network.chosen
    nearest = min(chosen, key=lambda k: (abs(k - index), -k), default=None)
    beside = LayerConfig("tanh", 4) if nearest is None else chosen[nearest]
    source, reader = max(nodes[index].reads), nodes[index].layer
    architecture = CompiledProject(project).architecture
    size = architecture.specs[index].widths[nodes[index].reads.index(source)]
    # A layer that has no size of its own must find the one that it had.
    units = width(beside) if reader.is_sized else size
    nodes[index : index + 1] = [
        _Node(_NEW, LayerConfig(beside.activations[0], units), (source,)),
        nodes[index].rerouted(source, _NEW),
    ]
    # Weights that were typed stay, if there is still a place for each.
    return _rewired(project, nodes, set() if units == size else {index})


def append_layer(project: Project, index: int, kind: str, *others: int) -> Project:
    """Put a new layer of this kind after a layer, or after the inputs. It also reads `others`.

    What read that layer now reads the new one, and keeps its weights if the shape is the same.
    """
    project = edits.set_rule(project, "backprop")
    layer = _new_layer(project, index, kind)
    if layer.spec_class.keeps_shape:
        return _followed(project, index, _Node(_NEW, layer, (*others, index)), None)
    return put_after(project, index, layer)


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


def put_after(project: Project, index: int, layer: LayerConfig) -> Project:
    """The same for a layer of another shape. What read the old one starts afresh."""
    nodes = _nodes(project)
    later = [node.rerouted(index, _NEW) for node in nodes[index + 1 :]]
    readers = {node.name for node in later if _NEW in node.reads and node.layer.is_sized}
    return _rewired(project, [*nodes[: index + 1], _Node(_NEW, layer, (index,)), *later], readers)


def add_block(project: Project, index: int) -> Project:
    """A transformer block after this layer, which gives a sequence. All other weights stay."""
    architecture, nodes = CompiledProject(project).architecture, _nodes(project)
    heads = max(families.size_of(project.network).heads, 1)
    layers = families.block(
        0, architecture.output_shape(index)[0], heads, architecture.answers_each_position
    )
    names = {INPUTS: index} | {k: _NEW + k for k in range(len(layers))}
    new = [
        _Node(names[k], layer, (*map(names.__getitem__, layer.source_indices(k)),))
        for k, layer in enumerate(layers)
    ]
    later = [node.rerouted(index, new[-1].name) for node in nodes[index + 1 :]]
    return _wired(project, [*nodes[: index + 1], *new, *later])


def remove_block(project: Project, span: range) -> Project:
    nodes = [node for node in _nodes(project) if node.name not in span]
    return _wired(project, [node.rerouted(span[-1], span[0] - 1) for node in nodes])


def change_kind(project: Project, index: int, kind: str) -> Project:
    """Put a new layer of another kind in this one's place, with the same sources and units."""
    old = project.network.layers[index]
    new = _new_layer(project, max(old.source_indices(index)), kind)
    new = replace(new, units=width(old), sources=old.sources)
    return edits.refitted(edits.with_layer(project, index, new))


def head_links(spec: AttentionSpec, head: int) -> set[Link]:
    """The weights and biases of a head's values. With those cut, it adds nothing."""
    first = 2 * spec.output_shape[0] + head * spec.head_width
    return {*product(range(-1, spec.bias_row), range(first, first + spec.head_width))}


def toggle_head(project: Project, index: int, head: int) -> Project:
    """Switch a head of an attention layer off by cutting its values' weights, or on again."""
    spec = CompiledProject(project).architecture.specs_of_kind(AttentionSpec)[index]
    cut = set(project.network.layers[index].cut)
    links = head_links(spec, head)
    return edits.layer_setting(
        project, index, cut=(*sorted(cut - links if links <= cut else cut | links),)
    )


def duplicate_layer(project: Project, index: int) -> Project:
    """The copy reads the original, and has its weights if they fit."""
    compiled = CompiledProject(project)
    spec, layer = compiled.architecture.specs[index], project.network.layers[index]
    twin = index if spec.widths == (spec.output_shape[0],) else None
    if not (layer.is_sized or spec.keeps_shape):
        return put_after(project, index, layer)
    return _followed(project, index, _Node(_NEW, layer, (index,)), twin)


def remove_layer(project: Project, index: int) -> Project:
    """What read it now reads what it read. A sum that is left with one term goes too."""
    gone, nodes, readers = (every := _nodes(project)).pop(index), [], set()
    for node in every:
        if index in node.reads:
            joins = gone.layer.has_own_units and node.layer.has_own_units
            node = node.rerouted(index, *(gone.reads if joins else [max(gone.reads)]))
            # A layer that gave on what it read leaves its readers' weights their meaning.
            if not gone.layer.spec_class.keeps_shape and node.layer.is_sized:
                readers.add(node.name)
        nodes.append(node)
    for node in list(nodes):
        if len(node.reads) < node.layer.spec_class.min_sources:
            nodes = [k.rerouted(node.name, *node.reads) for k in nodes if k.name != node.name]
    return _rewired(project, nodes, readers)


def swap_layers(project: Project, index: int) -> Project:
    """Exchange a hidden layer with the next. The connections stay where they are."""
    # Weights drawn from the seed belong to a place, and would not move.
    project = edits.with_weights(project, CompiledProject(project).start)
    nodes = _nodes(project)
    one, other = nodes[index : index + 2]
    nodes[index : index + 2] = one._replace(layer=other.layer), other._replace(layer=one.layer)
    return edits.refitted(_wired(project, nodes))


def toggle_source(project: Project, index: int, source: int) -> Project:
    """Let a layer read an earlier one, as a skip connection does; or undo that."""
    nodes = _nodes(project)
    reads = nodes[index].reads
    new = tuple(k for k in reads if k != source) if source in reads else sorted((*reads, source))
    nodes[index] = nodes[index]._replace(reads=tuple(new))
    same = {k: k for k in range(INPUTS, len(nodes))}
    return carried(CompiledProject(project), _wired(project, nodes), same, same)


def is_possible(project: Project, edit: edits.Edit) -> bool:
    """Whether an edit gives a network that can run."""
    try:
        CompiledProject(edit(project))
    except InputError:
        return False
    return True


def _nodes(project: Project) -> list[_Node]:
    return [
        _Node(k, layer, layer.source_indices(k)) for k, layer in enumerate(project.network.layers)
    ]


def _wired(project: Project, nodes: Sequence[_Node]) -> Project:
    if len(nodes) > MOST_LAYERS:
        raise InputError(tr("A network has at most {n} layers.", n=MOST_LAYERS))
    numbers = {INPUTS: 0} | {node.name: number for number, node in enumerate(nodes, 1)}
    layers = []
    for index, node in enumerate(nodes):
        sources = tuple(numbers[name] for name in node.reads)
        layers.append(replace(node.layer, sources=None if sources == (index,) else sources))
    layer_specs.check_wiring(layers)
    return edits.with_layers(project, layers)


def _rewired(project: Project, nodes: Sequence[_Node], readers: set[int]) -> Project:
    """With these layers reading other values than they did. Only their skips keep their weights."""
    old = project.network.layers
    skipping = {k for k in readers if old[k].has_own_units and len(old[k].source_indices(k)) > 1}
    nodes = [
        node._replace(layer=edits.forgotten(node.layer))
        if node.name in readers - skipping
        else node
        for node in nodes
    ]
    wired = edits.refitted(_wired(project, nodes))
    if not skipping:
        return wired
    roles = {INPUTS: INPUTS} | {index: node.name for index, node in enumerate(nodes)}
    twins = {k: None if name in (_NEW, *readers - skipping) else name for k, name in roles.items()}
    return carried(CompiledProject(project), _wired(project, nodes), twins, roles)


def _followed(project: Project, index: int, new: _Node, twin: int | None) -> Project:
    nodes = _nodes(project)
    later = (node.rerouted(index, _NEW) for node in nodes[index + 1 :])
    nodes = [*nodes[: index + 1], new, *later]
    olds: Mapping[int, int] = {INPUTS: INPUTS} | {k: node.name for k, node in enumerate(nodes)}
    return carried(
        CompiledProject(project),
        _wired(project, nodes),
        {**olds, index + 1: twin},
        {**olds, index + 1: index},
    )


def _keep_units(project: Project, index: int, kept: Sequence[int]) -> Project:
    """A hidden layer with just these units, and so each layer that must be as wide as it."""
    layers = project.network.layers
    tied = layer_specs.tied(layers, index)
    if INPUTS in tied:
        raise InputError(tr("This layer must be as wide as the inputs."))
    same = {k: k for k in range(INPUTS, len(layers))}
    return carried(CompiledProject(project), project, same, same, dict.fromkeys(tied, kept))

"""Edits of a network's structure: its layers, their sizes, and which reads which."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from msgspec.structs import replace

from neurosim.engine.activations import ActivationName
from neurosim.engine.layers import INPUTS, PLANS, KindName
from neurosim.engine.layers.attention import AttentionPlan
from neurosim.language import InputError, tr
from neurosim.project import edits, families, plans
from neurosim.project.carrying import carried
from neurosim.project.document import Project
from neurosim.project.parts import MOST_LAYERS, MOST_UNITS, Layer, Link
from neurosim.project.plans import width
from neurosim.project.problem import Problem

# What a layer that is being added is called, until the layers are counted again.
_NEW = MOST_LAYERS


class _Node(NamedTuple):
    """A layer in mid-edit, known by the index that it had."""

    name: int
    layer: Layer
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
    units = Problem(project).shape.plans[index].gives[0]
    if units == 1:
        return remove_layer(project, index)
    return _keep_units(project, index, [other for other in range(units) if other != unit])


def set_unit_activation(project: Project, index: int, unit: int, name: ActivationName) -> Project:
    shape = Problem(project).shape
    names: list[Any] = [shape.activation(index, k) for k in shape.plans[index].at(0)]
    names[unit] = name
    return edits.set_activation(project, index, tuple(names) if len({*names}) > 1 else name)


def insert_layer(project: Project, index: int) -> Project:
    """Put a dense layer before this one. A perceptron becomes a network that can learn it."""
    project = edits.set_rule(project, "backprop")
    nodes, chosen = _nodes(project), project.network.chosen
    nearest = min(chosen, key=lambda k: (abs(k - index), -k), default=None)
    beside = Layer("tanh", 4) if nearest is None else chosen[nearest]
    source, reader = max(nodes[index].reads), nodes[index].layer
    shape = Problem(project).shape
    size = shape.gives(source)[0] if shape.length else shape.sizes[source + 1]
    # A layer that has no size of its own must find the one that it had.
    units = width(beside) if reader.is_sized else size
    nodes[index : index + 1] = [
        _Node(_NEW, Layer(beside.activations[0], units), (source,)),
        nodes[index].rerouted(source, _NEW),
    ]
    # Weights that were typed stay, if there is still a place for each.
    return _rewired(project, nodes, set() if units == size else {index})


def append_layer(project: Project, index: int, kind: KindName, *others: int) -> Project:
    """After a layer, or the inputs, put one of its size that reads it and any others.

    What read that layer now reads the new one, and keeps its weights.
    """
    project = edits.set_rule(project, "backprop")
    return _followed(project, index, _Node(_NEW, Layer(kind=kind), (*others, index)), None)


def put_after(project: Project, index: int, layer: Layer) -> Project:
    """The same for a layer of another shape. What read the old one starts afresh."""
    nodes = _nodes(project)
    later = [node.rerouted(index, _NEW) for node in nodes[index + 1 :]]
    readers = {node.name for node in later if _NEW in node.reads and node.layer.is_sized}
    return _rewired(project, [*nodes[: index + 1], _Node(_NEW, layer, (index,)), *later], readers)


def add_block(project: Project, index: int) -> Project:
    """A transformer block after this layer, which gives a sequence. All other weights stay."""
    shape, nodes = Problem(project).shape, _nodes(project)
    heads = max(families.size_of(project.network).heads, 1)
    layers = families.block(0, shape.gives(index)[0], heads, shape.answers_each_position)
    names = {INPUTS: index} | {k: _NEW + k for k in range(len(layers))}
    new = [
        _Node(names[k], layer, (*map(names.__getitem__, layer.reads(k)),))
        for k, layer in enumerate(layers)
    ]
    later = [node.rerouted(index, new[-1].name) for node in nodes[index + 1 :]]
    return _wired(project, [*nodes[: index + 1], *new, *later])


def remove_block(project: Project, span: range) -> Project:
    nodes = [node for node in _nodes(project) if node.name not in span]
    return _wired(project, [node.rerouted(span[-1], span[0] - 1) for node in nodes])


def replace_layer(project: Project, index: int, layer: Layer) -> Project:
    """With another kind in its place, which reads what it read."""
    layers = list(project.network.layers)
    layers[index] = replace(layer, sources=layers[index].sources)
    return edits.refitted(edits.with_layers(project, layers))


def head_links(plan: AttentionPlan, head: int) -> set[Link]:
    """The weights and biases of a head's values. With those cut, it adds nothing."""
    first = 2 * plan.gives[0] + head * plan.head_width
    return {*product(range(-1, plan.bias), range(first, first + plan.head_width))}


def toggle_head(project: Project, index: int, head: int) -> Project:
    plan, cut = Problem(project).shape.plans[index], {*project.network.layers[index].cut}
    assert isinstance(plan, AttentionPlan)
    links = head_links(plan, head)
    return edits.layer_setting(
        project, index, cut=(*sorted(cut - links if links <= cut else cut | links),)
    )


def duplicate_layer(project: Project, index: int) -> Project:
    """The copy reads the original, and has its weights if they fit."""
    problem = Problem(project)
    plan, layer = problem.shape.plans[index], project.network.layers[index]
    twin = index if plan.widths == (plan.gives[0],) else None
    if layer.is_window:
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
            if not PLANS[gone.layer.kind].keeps_shape and node.layer.is_sized:
                readers.add(node.name)
        nodes.append(node)
    for node in list(nodes):
        if len(node.reads) < PLANS[node.layer.kind].least_reads:
            nodes = [k.rerouted(node.name, *node.reads) for k in nodes if k.name != node.name]
    return _rewired(project, nodes, readers)


def swap_layers(project: Project, index: int) -> Project:
    """Exchange a hidden layer with the next. The connections stay where they are."""
    # Weights drawn from the seed belong to a place, and would not move.
    project = edits.with_weights(project, Problem(project).start)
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
    return carried(Problem(project), _wired(project, nodes), same, same)


def is_possible(project: Project, edit: edits.Edit) -> bool:
    """Whether an edit gives a network that can run."""
    try:
        Problem(edit(project))
    except InputError:
        return False
    return True


def _nodes(project: Project) -> list[_Node]:
    return [_Node(k, layer, layer.reads(k)) for k, layer in enumerate(project.network.layers)]


def _wired(project: Project, nodes: Sequence[_Node]) -> Project:
    if len(nodes) > MOST_LAYERS:
        raise InputError(tr("A network has at most {n} layers.", n=MOST_LAYERS))
    numbers = {INPUTS: 0} | {node.name: number for number, node in enumerate(nodes, 1)}
    layers = []
    for index, node in enumerate(nodes):
        sources = tuple(numbers[name] for name in node.reads)
        layers.append(replace(node.layer, sources=None if sources == (index,) else sources))
    plans.check_wiring(layers)
    return edits.with_layers(project, layers)


def _rewired(project: Project, nodes: Sequence[_Node], readers: set[int]) -> Project:
    """With these layers reading other values than they did. Only their skips keep their weights."""
    old = project.network.layers
    skipping = {k for k in readers if old[k].has_own_units and len(old[k].reads(k)) > 1}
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
    return carried(Problem(project), _wired(project, nodes), twins, roles)


def _followed(project: Project, index: int, new: _Node, twin: int | None) -> Project:
    nodes = _nodes(project)
    later = (node.rerouted(index, _NEW) for node in nodes[index + 1 :])
    nodes = [*nodes[: index + 1], new, *later]
    olds: Mapping[int, int] = {INPUTS: INPUTS} | {k: node.name for k, node in enumerate(nodes)}
    return carried(
        Problem(project),
        _wired(project, nodes),
        {**olds, index + 1: twin},
        {**olds, index + 1: index},
    )


def _keep_units(project: Project, index: int, kept: Sequence[int]) -> Project:
    """A hidden layer with just these units, and so each layer that must be as wide as it."""
    layers = project.network.layers
    tied = plans.tied(layers, index)
    if INPUTS in tied:
        raise InputError(tr("This layer must be as wide as the inputs."))
    same = {k: k for k in range(INPUTS, len(layers))}
    return carried(Problem(project), project, same, same, dict.fromkeys(tied, kept))

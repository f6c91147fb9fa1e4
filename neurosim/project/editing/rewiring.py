"""Changing which layers a network has and which reads which, and what that does to its weights.

A project's layers name their sources by number, so adding or removing one renumbers the rest. An
edit therefore works on nodes, whose ids stay fixed, and they are numbered again at the end.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from neurosim.engine.layers import INPUTS
from neurosim.language import InputError, tr
from neurosim.project.compiling import layer_specs
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.editing.weight_transfer import transfer_weights
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import MOST_LAYERS, LayerConfig

# The id of the first layer that an edit adds. No existing layer has so high an index.
NEW_ID = MOST_LAYERS


class LayerNode(NamedTuple):
    """A layer during an edit. Its id is the index that it had before, and its sources are ids."""

    id: int
    layer: LayerConfig
    sources: tuple[int, ...]

    def rerouted(self, old: int, *new: int) -> "LayerNode":
        """Return the node, reading the layers `new` wherever it read `old`."""
        sources: list[int] = []
        for source in self.sources:
            sources += new if source == old else [source]
        return self._replace(sources=tuple(dict.fromkeys(sources)))


def nodes_of(project: Project) -> list[LayerNode]:
    """Return a node for each of a project's layers."""
    layers = enumerate(project.network.layers)
    return [LayerNode(index, layer, layer.source_indices(index)) for index, layer in layers]


def inserted_after(project: Project, index: int, new: Sequence[LayerNode]) -> list[LayerNode]:
    """Return the nodes with new ones after a layer. What read that layer reads the last of them."""
    nodes = nodes_of(project)
    later = [node.rerouted(index, new[-1].id) for node in nodes[index + 1 :]]
    return [*nodes[: index + 1], *new, *later]


def with_nodes(project: Project, nodes: Sequence[LayerNode]) -> Project:
    """Return the project with these layers, numbered again. Their weights may no longer fit."""
    if len(nodes) > MOST_LAYERS:
        raise InputError(tr("A network has at most {n} layers.", n=MOST_LAYERS))
    numbers = {INPUTS: 0} | {node.id: number for number, node in enumerate(nodes, 1)}
    layers = []
    for index, node in enumerate(nodes):
        sources = tuple(numbers[source] for source in node.sources)
        # The file leaves the key out for a layer that reads only the one before it.
        layers.append(replace(node.layer, sources=None if sources == (index,) else sources))
    layer_specs.check_wiring(layers)
    return edits.with_layers(project, layers)


def with_new_inputs(project: Project, nodes: Sequence[LayerNode], readers: set[int]) -> Project:
    """Return the project with these layers, after an edit has changed what some of them read.

    `readers` are the ids of those layers. They lose their weights, except on skip connections.
    """
    old_nodes = nodes_of(project)
    with_skips = {reader for reader in readers if len(old_nodes[reader].sources) > 1}
    restarted = readers - with_skips
    nodes = [
        node._replace(layer=edits.reset_layer(node.layer)) if node.id in restarted else node
        for node in nodes
    ]
    changed = with_nodes(project, nodes)
    refitted = edits.refitted(changed)
    if not with_skips:
        return refitted
    roles = _old_indices(nodes)
    donors = {index: old for index, old in roles.items() if old not in (NEW_ID, *restarted)}
    return transfer_weights(CompiledProject(project), changed, donors=donors, roles=roles)


def with_stand_in(project: Project, index: int, new: LayerNode, donor: int | None) -> Project:
    """Put a layer after another, to take that one's place for its readers, who keep their weights.

    The new layer starts with the weights of the layer `donor`, if one is given.
    """
    nodes = inserted_after(project, index, [new])
    donors = _old_indices(nodes)
    roles = donors | {index + 1: index}
    if donor is None:
        del donors[index + 1]
    else:
        donors[index + 1] = donor
    old = CompiledProject(project)
    return transfer_weights(old, with_nodes(project, nodes), donors=donors, roles=roles)


def _old_indices(nodes: Sequence[LayerNode]) -> dict[int, int]:
    """Return each layer's id by its new index."""
    return {INPUTS: INPUTS} | {index: node.id for index, node in enumerate(nodes)}

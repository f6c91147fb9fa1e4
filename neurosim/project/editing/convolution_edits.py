"""Edits of the layers that slide a window, and keeping trained layers for other pictures."""

from typing import Any, Literal

import numpy as np
from msgspec.structs import asdict, replace

from neurosim.data.rows import Numbers
from neurosim.engine.layers import INPUTS
from neurosim.language import InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject, fresh_weights
from neurosim.project.editing import edits, structure_edits
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import MOST_FILTERS, MOST_LAYERS, LayerConfig


def append_window(project: Project, index: int, kind: Literal["convolution", "pooling"]) -> Project:
    """After a layer that gives maps, or after the picture. What read that now reads the new one."""
    project = edits.set_rule(project, "backprop")
    specs = CompiledProject(project).architecture.specs
    channels, *sides = specs[0].input_shapes[0] if index == INPUTS else specs[index].output_shape
    layer = LayerConfig(kind=kind)
    if kind == "convolution":
        size = min(3, *sides) if min(sides, default=0) != 3 else 2
        filters = (
            1 if max(sides, default=0) < 8 and index == INPUTS else min(max(2 * channels, 6), 32)
        )
        layer = LayerConfig("relu", kind=kind, filters=filters, size=size)
    return structure_edits.put_after(project, index, layer)


def set_window(project: Project, index: int, **keys: Any) -> Project:
    """Another size, stride, padding or way of pooling. Weights stay where they still fit."""
    layer = project.network.layers[index]
    layer = edits.forgotten(layer) if "size" in keys else layer
    return edits.refitted(edits.layer_setting(project, index, **asdict(replace(layer, **keys))))


def set_filters(project: Project, index: int, count: int) -> Project:
    """Add or remove filters at the end. The others keep their weights."""
    if not 1 <= count <= MOST_FILTERS:
        raise InputError(tr("A layer has from 1 to {n} filters.", n=MOST_FILTERS))
    old, layer = CompiledProject(project), project.network.layers[index]
    names = layer.activation
    if isinstance(names, tuple):
        names = (names + names[-1:] * count)[:count]
    resized = replace(edits.forgotten(layer), filters=count, activation=names, learns=layer.learns)
    project = edits.refitted(edits.layer_setting(project, index, **asdict(resized)))
    spec = CompiledProject(project).architecture.specs[index]
    matrix = fresh_weights(project, spec, index + MOST_LAYERS * count).copy()
    kept = old.architecture.matrices(old.start)[index][:, :count]
    matrix[:, : kept.shape[1]] = kept
    weights, biases = Numbers(np.array(spec.written(matrix[:-1]), order="C")), Numbers(matrix[-1])
    return edits.layer_setting(
        project, index, filters=None, size=None, weights=weights, biases=biases
    )


def may_lend(project: Project, fresh: Project) -> bool:
    """Whether a network's hidden layers could serve another project's pictures."""
    old, new = project.data, fresh.data
    is_same_size = old.maps is not None and old.maps == new.maps and old.scale == new.scale
    return (
        is_same_size and len(project.network.layers) > 1 and not (old.autoencode or new.autoencode)
    )


def lent(trained: Project, fresh: Project) -> Project:
    """The fresh project with those layers, frozen, under an output layer of its own."""
    *hidden, last = trained.network.layers
    kept = [replace(layer, learns=layer.weights is None) for layer in hidden]
    output = replace(fresh.network.layers[-1], sources=last.sources)
    return replace(edits.with_layers(fresh, [*kept, output]), conventions=trained.conventions)

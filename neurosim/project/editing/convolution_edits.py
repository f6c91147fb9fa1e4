"""Changing a convolution's number of filters, and transfer learning on other pictures."""

from msgspec.structs import replace

from neurosim.engine.layers.convolution import MOST_FILTERS
from neurosim.language import InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject, fresh_weights
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import MOST_LAYERS


def set_filters(project: Project, index: int, count: int) -> Project:
    """Add or remove filters at the end. The others keep their weights."""
    if not 1 <= count <= MOST_FILTERS:
        raise InputError(tr("A layer has from 1 to {n} filters.", n=MOST_FILTERS))
    old = CompiledProject(project)
    layer = project.network.layers[index]
    names = layer.activation
    if isinstance(names, tuple):
        # A new filter takes the activation of the last one.
        names = tuple(names[min(number, len(names) - 1)] for number in range(count))
    resized = replace(edits.reset_layer(layer), activation=names, learns=layer.learns)
    project = edits.refitted(edits.with_layer(project, index, resized.with_options(filters=count)))
    spec = CompiledProject(project).architecture.specs[index]
    # Each count draws from a key of its own, so that a new filter never starts like an old one.
    matrix = fresh_weights(project, spec, index + MOST_LAYERS * count).copy()
    kept = old.architecture.matrices(old.start)[index][:, :count]
    matrix[:, : kept.shape[1]] = kept
    layer = edits.with_matrix(project.network.layers[index], spec, matrix)
    return edits.with_layer(project, index, layer)


def can_transfer_layers(project: Project, fresh: Project) -> bool:
    """Return whether a network's hidden layers could be used on another project's pictures."""
    old = project.data
    new = fresh.data
    if old.autoencode or new.autoencode or len(project.network.layers) == 1:
        return False
    return old.maps is not None and old.maps == new.maps and old.scale == new.scale


def with_transferred_layers(trained: Project, fresh: Project) -> Project:
    """Return the fresh project with the trained hidden layers, frozen, under its own output."""
    *hidden, last = trained.network.layers
    kept = [replace(layer, learns=layer.weights is None) for layer in hidden]
    output = replace(fresh.network.layers[-1], sources=last.sources)
    return replace(edits.with_layers(fresh, [*kept, output]), conventions=trained.conventions)

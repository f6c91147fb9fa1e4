"""How the settings of a network's family and size are read from a project and written to it."""

import re
from typing import Any, get_args

from msgspec.structs import replace

from neurosim.engine.activations import ActivationName
from neurosim.engine.layers.convolution import filters_of
from neurosim.language import InputError, read_whole, tr
from neurosim.project.compiling.layer_specs import width
from neurosim.project.editing import edits
from neurosim.project.files.validation_messages import checked
from neurosim.project.presets import families
from neurosim.project.presets.defaults import hidden_layers
from neurosim.project.presets.families import ModelFamily, model_of, size_of
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import MOST_LAYERS, MOST_UNITS, LayerConfig
from neurosim.project.settings.value_types import read_choice

_DEFAULT_WIDTH = 8


def set_model(project: Project, model: ModelFamily) -> Project:
    """Take the default network and training of a family, unless the network is of that family."""
    from neurosim.project.presets.defaults import project_for

    if model == model_of(project):
        return project
    default = project_for(project.data, model=model)
    training = replace(default.training, seed=project.training.seed)
    data = families.as_read_by(project.data, model)
    view = project.view
    if data.sequence != project.data.sequence:
        view = replace(view, grain=default.view.grain)
    return replace(project, data=data, network=default.network, training=training, view=view)


def hidden_widths(project: Project) -> list[int]:
    """Return the widths of the recurrent layers or transformer blocks, or else the dense layers."""
    if widths := size_of(project.network).widths:
        return list(widths)
    return [width(layer) for layer in project.network.hidden_dense_layers.values()]


def hidden_widths_text(project: Project) -> str:
    """Return the hidden layers' widths as in "8-8", or "0" if there are none."""
    return "-".join(map(str, hidden_widths(project))) or "0"


def read_widths(text: str) -> list[int]:
    """Return the hidden layers' widths from a text such as "8-8". "0" means none."""
    parts = [] if text.strip() == "0" else _split_at_dashes(text)
    if len(parts) >= MOST_LAYERS or not all(
        re.fullmatch("[0-9]{1,4}", part) and 0 < int(part) <= MOST_UNITS for part in parts
    ):
        raise InputError(tr("Give each hidden layer's units, such as 8-8, or 0 for none."))
    return [int(part) for part in parts]


def set_hidden_widths(project: Project, widths: list[int]) -> Project:
    """Give the network one hidden layer or transformer block of each of these widths."""
    if widths == hidden_widths(project):
        return project
    if size_of(project.network).widths:
        return _resize_sequence_network(project, widths)
    dense_layers = list(project.network.hidden_dense_layers.values())
    if len(widths) == len(dense_layers) and not project.network.is_dense_chain:
        return edits.set_widths(project, widths)
    activation: Any = dense_layers[0].activations[0] if dense_layers else "tanh"
    if widths and project.network.start == "zeros" and project.data.sentences:
        # Hidden units that start equal would stay so.
        project = edits.setting(project, "network", start="auto")
    return edits.set_hidden(project, widths, activation)


def _resize_sequence_network(project: Project, widths: list[int]) -> Project:
    """Replace the network by the default one of its family, with these widths."""
    model = model_of(project)
    if not widths:
        raise InputError(tr("A network of this family needs a hidden layer."))
    if model == "transformer" and len(set(widths)) > 1:
        raise InputError(tr("A transformer's blocks all have the same width."))
    size = size_of(project.network)._replace(widths=tuple(widths))
    layers = hidden_layers(project.data, model, size)
    if len(layers) >= MOST_LAYERS:
        raise InputError(tr("A network has at most {n} layers.", n=MOST_LAYERS))
    return edits.with_layers(project, [*layers, LayerConfig(project.network.output)])


def set_depth(project: Project, count: int) -> Project:
    """Set the number of hidden layers. New ones are as wide as the last."""
    if not 0 <= count < MOST_LAYERS:
        raise InputError(tr("A network has at most {n} layers.", n=MOST_LAYERS))
    widths = hidden_widths(project) or [_DEFAULT_WIDTH]
    padded = widths + [widths[-1]] * count
    return set_hidden_widths(project, padded[:count])


def set_width(project: Project, units: int) -> Project:
    """Give every hidden layer this many units, adding a layer if there is none."""
    if not 1 <= units <= MOST_UNITS:
        raise InputError(tr("A layer has from 1 to {n} units.", n=MOST_UNITS))
    depth = max(len(hidden_widths(project)), 1)
    return set_hidden_widths(project, [units] * depth)


def set_heads(project: Project, heads: int) -> Project:
    """Give every attention layer this many heads."""
    heads = checked(LayerConfig, "heads", heads)
    if model_of(project) != "transformer":
        raise InputError(tr("Only attention has heads."))
    units = size_of(project.network).widths[0]
    if units % heads:
        raise InputError(tr("The heads must share the {n} units equally.", n=units))
    for index in project.network.layers_with_option("heads"):
        project = edits.layer_setting(project, index, heads=heads)
    return project


def filter_counts_text(project: Project) -> str:
    """Return the number of filters in each convolution, as in "8-16"."""
    network = project.network
    layers = [network.layers[index] for index in network.layers_with_option("filters")]
    counts_and_sizes = (filters_of(layer.options, layer.weights_shape) for layer in layers)
    return "-".join(str(count) for count, _ in filter(None, counts_and_sizes))


def set_filter_counts(project: Project, text: str) -> Project:
    """Set the filters from a text that has one number for all convolutions, or one for each."""
    indexes = project.network.layers_with_option("filters")
    counts = [read_whole(part) for part in _split_at_dashes(text)]
    if len(counts) == 1:
        counts *= len(indexes)
    if not indexes or len(counts) != len(indexes):
        raise InputError(
            tr("Give one number, or one for each convolution: it has {n}.", n=len(indexes))
        )
    project = edits.with_layers(project, [*map(edits.reset_layer, project.network.layers)])
    for index, count in zip(indexes, counts, strict=True):
        filters = checked(LayerConfig, "filters", count)
        project = edits.layer_setting(project, index, filters=filters)
    return edits.refitted(project)


def first_activation(project: Project) -> str:
    """Return the activation of the first layer that has one."""
    return next(layer for layer in project.network.layers if layer.activation).activations[0]


def set_hidden_activation(project: Project, text: str) -> Project:
    """Set the activation of the hidden layers, or of the output layer if no other has one."""
    name: Any = read_choice(text, get_args(ActivationName))
    layers = project.network.hidden_layers_with_activation
    if families.blocks_of(project.network):
        # A transformer's projections must stay linear.
        layers = {index: layer for index, layer in layers.items() if layer.activation != "identity"}
    for index in layers or [len(project.network.layers) - 1]:
        project = edits.set_activation(project, index, name)
    return project


def set_initialisation(project: Project, start: str) -> Project:
    """Forget the weights, and draw them again in this way from the same seed."""
    return edits.setting(edits.new_start(project, project.training.seed), "network", start=start)


def _split_at_dashes(text: str) -> list[str]:
    return re.split(r"\s*[-–]\s*", text.strip())

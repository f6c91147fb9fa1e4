"""The basic edits. Each returns a changed copy of a project, which still fits together.

A layer's weights are either written in the project or drawn from its seed. An edit that leaves no
place for written weights drops them, and `refitted` does that for every layer that needs it. A
layer's *switches* are its frozen and cut connections, and its units that are off.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.datasets import coloured_shapes
from neurosim.data.editing.blocks import is_hand_typed
from neurosim.data.examples import examples_of
from neurosim.data.rows import Numbers
from neurosim.data.targets import OutputName
from neurosim.engine.activations import ACTIVATIONS, JUMPS, ActivationName
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers import INPUTS, LayerSpec
from neurosim.engine.losses import LOG_LOSSES
from neurosim.engine.settings import Rule
from neurosim.language import InputError, tr
from neurosim.project.compiling import layer_specs
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.compiling.layer_specs import width
from neurosim.project.compiling.target_values import targets_of
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, Link
from neurosim.project.target_coding import (
    has_bipolar_targets,
    numeric_targets,
    recoded,
    target_kinds,
    usual_output_activation,
)

Edit = Callable[[Project], Project]
Section = Literal["data", "network", "training", "conventions", "notation", "view"]


def setting(project: Project, section: Section, **values: Any) -> Project:
    """Return the project with other values for some keys of one section.

    For example, `setting(project, "training", rate=0.1)`. Nothing else is adjusted.
    """
    return replace(project, **{section: replace(getattr(project, section), **values)})


def with_layers(project: Project, layers: Sequence[LayerConfig]) -> Project:
    return setting(project, "network", layers=tuple(layers))


def with_layer(project: Project, index: int, layer: LayerConfig) -> Project:
    layers = list(project.network.layers)
    layers[index] = layer
    return with_layers(project, layers)


def layer_setting(project: Project, index: int, **values: Any) -> Project:
    """Return the project with other values for some keys of one layer."""
    return with_layer(project, index, replace(project.network.layers[index], **values))


def set_options(project: Project, index: int, **options: object) -> Project:
    """Change some options of a layer.

    Weights stay wherever they still fit, but one of `start_options` starts this layer's afresh.
    """
    layer = project.network.layers[index]
    if any(key in layer.spec_class.size_options for key in options):
        layer = reset_layer(layer)
    elif any(key in layer.spec_class.start_options for key in options):
        layer = without_weights(layer)
    return refitted(with_layer(project, index, layer.with_options(**options)))


def with_weights(project: Project, parameters: Array) -> Project:
    """Return the project that starts from this flat vector of weights and biases."""
    architecture = CompiledProject(project).architecture
    return with_matrices(project, architecture.specs, architecture.matrices(floats(parameters)))


def with_matrices(
    project: Project, specs: Sequence[LayerSpec], matrices: Sequence[Array]
) -> Project:
    """Return the project with each layer's weights and biases written out."""
    layers = []
    for layer, spec, matrix in zip(project.network.layers, specs, matrices, strict=False):
        layers.append(with_matrix(layer, spec, matrix) if spec.rows else layer)
    return with_layers(project, layers)


def with_matrix(layer: LayerConfig, spec: LayerSpec, matrix: Array) -> LayerConfig:
    """Return the layer with these weights and biases, which also give its size from now on."""
    weights = Numbers(np.array(spec.to_file(matrix[: spec.bias_row]), float, order="C"))
    biases = Numbers(matrix[-1].astype(float)) if spec.has_bias else None
    layer = replace(layer, units=None, weights=weights, biases=biases)
    # The weights' shape now says what these options did.
    return layer.with_options(**dict.fromkeys(spec.size_options, None))


def set_weights(project: Project, values: dict[int, float]) -> Project:
    """Change some of the starting weights, given by their places in the flat vector."""
    parameters = CompiledProject(project).start
    parameters[list(values)] = list(values.values())
    return with_weights(project, parameters)


def new_start(project: Project, seed: int) -> Project:
    """Forget the weights, so that they are drawn from this seed. A frozen layer keeps its own."""
    layers = [without_weights(layer) if layer.learns else layer for layer in project.network.layers]
    return setting(with_layers(project, layers), "training", seed=seed)


def set_hidden(project: Project, widths: Sequence[int], activation: ActivationName) -> Project:
    """Replace all of the hidden layers, but for those that work on maps or on a sequence."""
    if widths:
        project = set_rule(project, "backprop")
    dropout = next((layer.dropout for layer in project.network.hidden_dense_layers.values()), 0.0)
    layers = [LayerConfig(activation, units, dropout=dropout) for units in widths]
    kept_count = project.network.map_layer_count
    if project.data.sequence:
        numbered = enumerate(project.network.layers, 1)
        others = (number for number, layer in numbered if not layer.is_dense)
        kept_count = max(others, default=0)
    kept = project.network.layers[:kept_count]
    return with_layers(project, [*map(reset_layer, kept), *layers, _reset_output(project)])


def set_widths(project: Project, widths: Sequence[int]) -> Project:
    """Give each of the hidden dense layers a size, and keep the structure."""
    project = with_layers(project, [*map(reset_layer, project.network.layers)])
    for index, units in zip(project.network.hidden_dense_layers, widths, strict=True):
        project = layer_setting(project, index, units=units)
    fitted = refitted(project)
    fitted_widths = [width(layer) for layer in fitted.network.hidden_dense_layers.values()]
    if fitted_widths != list(widths):
        raise InputError(tr("This layer must be as wide as the inputs."))
    return fitted


def set_epochs(project: Project, epochs: int, is_fresh: bool = False) -> Project:
    """Set the number of epochs. A rate that fell until the last epoch still does.

    Fewer epochs only cut a run short, and leave its schedule alone, unless `is_fresh` says that it
    has not begun.
    """
    old = project.training
    project = setting(project, "training", epochs=epochs)
    falls_until_the_end = old.cool_down and (
        not old.epochs or math.isclose(old.warm_up + old.cool_down, old.epochs)
    )
    if not (falls_until_the_end and epochs and (is_fresh or epochs > old.epochs)):
        return project
    warm_up = min(old.warm_up, epochs / 5)
    return setting(project, "training", warm_up=warm_up, cool_down=round(epochs - warm_up, 6))


def set_dropout(project: Project, share: float) -> Project:
    """Set the dropout of the hidden layers whose kind takes it."""
    for index in project.network.dropout_layer_indices:
        project = layer_setting(project, index, dropout=share)
    return project


def set_activation(
    project: Project, index: int, activation: OutputName | tuple[ActivationName, ...]
) -> Project:
    """Set a layer's activation.

    On the output layer, the rule, the loss and a truth table's 0/1 or −1/+1 change to suit it.
    """
    project = layer_setting(project, index, activation=activation)
    layers = project.network.layers
    if index < len(layers) - 1:
        return project
    rule = project.training.rule
    if activation not in JUMPS:
        rule = "backprop"
    elif rule == "backprop" and len(layers) == 1:
        rule = "perceptron"
    has_choice_of_loss = any(name in LOG_LOSSES for name in layers[-1].activations)
    loss = project.training.loss if has_choice_of_loss else None
    project = setting(project, "training", rule=rule, loss=loss)
    if activation != "sign":
        project = setting(project, "conventions", perceptron_update="error")
    if isinstance(activation, str) and activation in (*JUMPS, "sigmoid"):
        false, _ = ACTIVATIONS[activation].no_yes_values
        project = replace(project, data=recoded(project.data, false))
    return refitted(project)


def set_rule(project: Project, rule: Rule) -> Project:
    """Set the learning rule, and change the network to suit it.

    A perceptron or an ADALINE has no hidden layers, and backpropagation needs a slope.
    """
    if rule == project.training.rule:
        return project
    output = project.network.layers[-1]
    if rule == "backprop":
        usual = usual_output_activation(project.data)
        smooth = "tanh" if output.activation == "sign" and usual != "softmax" else usual
        return set_activation(project, 0, smooth)
    numbers = numeric_targets(project.data)
    if not np.isin(numbers, (-1, 0, 1)).all():
        raise InputError(
            tr("A perceptron or an ADALINE sorts into classes; it cannot fit numbers.")
        )
    if refusal := project.data.step_rule_refusal():
        raise InputError(refusal)
    if len(project.network.layers) > 1:
        project = with_layers(project, [_reset_output(project)])
    if project.training.rule == "backprop":
        project = _with_plain_descent(project)
    project = setting(project, "training", rule=rule)
    is_bipolar = output.activation in ("sign", "tanh") or (numbers == -1).any()
    return set_activation(project, 0, "sign" if is_bipolar else "step")


def _with_plain_descent(project: Project) -> Project:
    """Return the project learning one example at a time, with no regularisation or schedule."""
    training = replace(
        project.training,
        optimizer="sgd",
        batch=1,
        l1=0.0,
        l2=0.0,
        patience=None,
        clip=None,
        warm_up=0.0,
        cool_down=0.0,
    )
    return setting(replace(project, training=training), "network", input_dropout=0.0)


def set_bipolar(project: Project, bipolar: bool) -> Project:
    """Write a truth table, and its neuron's output, with −1 and +1 or with 0 and 1."""
    project = replace(project, data=recoded(project.data, -1 if bipolar else 0, whole=True))
    counterparts: dict[str, OutputName] = (
        {"step": "sign", "sigmoid": "tanh"} if bipolar else {"sign": "step", "tanh": "sigmoid"}
    )
    output = project.network.output
    counterpart = counterparts.get(output, output) if isinstance(output, str) else output
    return set_activation(project, len(project.network.layers) - 1, counterpart)


def set_data(project: Project, data: Data) -> Project:
    """Change the data, and fit the first and the last layer to it."""
    data.check()
    old = project.data
    last = len(project.network.layers) - 1
    output = project.network.output
    is_same_kind = target_kinds(old) == target_kinds(data)
    has_classes = "number" not in target_kinds(data) or has_bipolar_targets(data)
    if isinstance(output, str) and output in JUMPS and has_classes:
        data = recoded(data, ACTIVATIONS[output].no_yes_values[0])
    elif not is_same_kind or output in JUMPS:
        output = usual_output_activation(data)
    return set_activation(replace(project, data=data), last, output)


def with_setup_of(project: Project, fresh: Project) -> Project:
    """Return the project with another's data, network and training. Its lesson stays."""
    has_same_rows = project.data.rows == fresh.data.rows
    view = project.view
    if fresh.data.sequence != project.data.sequence:
        view = replace(view, grain=fresh.view.grain)
    return replace(
        project,
        data=fresh.data,
        network=fresh.network,
        training=fresh.training,
        conventions=fresh.conventions,
        title=fresh.title,
        test_opened=project.test_opened if has_same_rows else 0,
        view=view,
    )


def set_rows(project: Project, data: Data) -> Project:
    """Take edited rows of the same table. The network changes only if it no longer fits."""
    data.check()
    return refitted(replace(project, data=data))


def set_split(project: Project, **values: Any) -> Project:
    """Split the rows into sets again, with another `split` or `seed`."""
    data = project.data
    is_biased = data.source == coloured_shapes.BIASED and coloured_shapes.can_repaint(data)
    project = setting(project, "data", sets=None, **values)
    project.data.check()
    if is_biased:
        # In this data set the background gives the class away, except in the test rows. Other rows
        # are the test rows now, so the backgrounds are painted again.
        repainted = coloured_shapes.repainted(project.data, coloured_shapes.BIASED)
        project = replace(project, data=repainted)
    return refitted(project)


def toggle(project: Project, index: int, switch: str, place: Link | int) -> Project:
    """Add a connection or a unit to one of a layer's switches, or take it out if it is there.

    `switch` is "frozen" or "cut" for a connection, and "off" for a unit.
    """
    places = set(getattr(project.network.layers[index], switch)) ^ {place}
    return layer_setting(project, index, **{switch: tuple(sorted(places))})


def with_switches(project: Project, frozen: Sequence[int], cut: Sequence[int]) -> Project:
    """Return the project with just these places of the flat vector frozen and cut."""
    architecture = CompiledProject(project).architecture
    layers = []
    for index, layer in enumerate(project.network.layers):
        frozen_links = _links_in(architecture, index, frozen)
        if frozen_links and len(frozen_links) >= architecture.specs[index].parameter_count:
            layer = replace(layer, learns=False)
        else:
            layer = replace(layer, learns=True, frozen=frozen_links)
        layers.append(replace(layer, cut=_links_in(architecture, index, cut), off=()))
    return with_layers(project, layers)


def _links_in(architecture: Architecture, index: int, places: Sequence[int]) -> tuple[Link, ...]:
    """Return those places of the flat vector that lie in one layer, as the file names them."""
    spec = architecture.specs[index]
    first, stop = architecture.offsets[index : index + 2]
    cells = (divmod(place - first, spec.columns) for place in places if first <= place < stop)
    return tuple((-1 if row == spec.bias_row else row, unit) for row, unit in cells)


def can_reach_targets(project: Project, data: Data) -> bool:
    """Return whether a typed table has the project's targets, within the outputs' range."""
    names = project.network.layers[-1].activations
    numbers = numeric_targets(data)
    if data.targets != project.data.targets or not is_hand_typed(data):
        return False
    if any(name in JUMPS or name == "auto" for name in names):
        return False
    ranges = (ACTIVATIONS[name].no_yes_values for name in names if ACTIVATIONS[name].bounded)
    return all(((low <= numbers) & (numbers <= high)).all() for low, high in ranges)


def reset_layer(layer: LayerConfig) -> LayerConfig:
    """Return the layer in the same size, without weights and with nothing frozen, cut or off."""
    return replace(without_weights(layer), frozen=(), cut=(), off=(), learns=True)


def without_weights(layer: LayerConfig) -> LayerConfig:
    """Return the layer in the same size, but with weights to be drawn from the seed."""
    size_options = layer.spec_class.options_for_weights(layer.options, layer.weights_shape)
    units = width(layer) if layer.is_sized else None
    return replace(layer, units=units or None, weights=None, biases=None).with_options(
        **size_options
    )


def refitted(project: Project) -> Project:
    """Forget the weights of each layer that no longer fits the data, or the layers it reads."""
    if project.network.map_layer_count and not project.data.maps:
        # The data is no longer pictures, so the convolutions make way for one dense layer.
        project = with_layers(project, [LayerConfig("relu", 32), _reset_output(project)])
    inputs = len(examples_of(project.data).encoder.names)
    outputs = sum(target.units for target in targets_of(project))
    if isinstance(project.network.output, tuple) and len(project.network.output) != outputs:
        return refitted(
            layer_setting(project, -1, activation=usual_output_activation(project.data))
        )

    # The targets fix the last layer's size, and the inputs that of any layer added to them.
    layers = list(project.network.layers)
    if width(layers[-1]) not in (0, outputs):
        layers[-1] = replace(reset_layer(layers[-1]), units=None)
    input_width = inputs // project.data.positions
    for index in layer_specs.same_width_layers(layers, INPUTS) - {INPUTS}:
        if layers[index].is_sized and width(layers[index]) != input_width:
            layers[index] = replace(reset_layer(layers[index]), units=input_width)

    specs = layer_specs.specs_of(with_layers(project, layers), inputs, outputs)
    for index, spec in enumerate(specs):
        activation = layers[index].activation
        if isinstance(activation, tuple) and len(activation) != spec.columns:
            layers[index] = replace(layers[index], activation=activation[0])
        if not layer_specs.fits(layers[index], spec):
            layers[index] = reset_layer(layers[index])
    return with_layers(project, layers)


def _reset_output(project: Project) -> LayerConfig:
    """Return the output layer without its weights, reading only whatever layer comes before it."""
    return replace(reset_layer(project.network.layers[-1]), sources=None)

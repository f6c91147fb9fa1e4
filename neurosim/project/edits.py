"""Edits: pure functions from a project to a project that still fits together."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from neurosim.data.encoding import examples_of
from neurosim.data.split import TRAINING
from neurosim.data.table import Data, Numbers, Rows, is_binary
from neurosim.data.targets import PARTNERS, OutputName, fit_targets, kind_of
from neurosim.engine.activations import ACTIVATIONS, ActivationName
from neurosim.engine.losses import LOG_LOSSES
from neurosim.engine.pencil import Array, floats
from neurosim.engine.settings import Rule
from neurosim.engine.starts import draw
from neurosim.language import InputError, tr
from neurosim.project import checks
from neurosim.project.document import MOST_LAYERS, MOST_UNITS, Layer, Link, Project
from neurosim.project.problem import Problem, width

Edit = Callable[[Project], Project]
Section = Literal["data", "network", "training", "conventions", "notation", "view"]


def setting(project: Project, section: Section, **values: Any) -> Project:
    return replace(project, **{section: replace(getattr(project, section), **values)})


def with_layers(project: Project, layers: Sequence[Layer]) -> Project:
    return setting(project, "network", layers=tuple(layers))


def layer_setting(project: Project, index: int, **values: Any) -> Project:
    layers = list(project.network.layers)
    layers[index] = replace(layers[index], **values)
    return with_layers(project, layers)


def with_weights(project: Project, parameters: Array) -> Project:
    """The project, starting from this flat vector of weights and biases."""
    return _written(project, Problem(project).shape.matrices(floats(parameters)))


def set_weights(project: Project, values: dict[int, float]) -> Project:
    parameters = Problem(project).start
    parameters[list(values)] = list(values.values())
    return with_weights(project, parameters)


def new_start(project: Project, seed: int) -> Project:
    """Forget the weights, so that they are drawn from this seed."""
    layers = [
        replace(layer, units=width(layer) or None, weights=None, biases=None)
        for layer in project.network.layers
    ]
    return setting(with_layers(project, layers), "training", seed=seed)


def resize_layer(project: Project, index: int, units: int) -> Project:
    """Add or remove units at the end of a hidden layer. The other weights stay."""
    if not 1 <= units <= MOST_UNITS:
        raise InputError(tr("A layer has from 1 to {n} units.", n=MOST_UNITS))
    return _keep_units(project, index, range(units))


def remove_unit(project: Project, index: int, unit: int) -> Project:
    units = width(project.network.layers[index])
    if units == 1:
        return remove_layer(project, index)
    return _keep_units(project, index, [other for other in range(units) if other != unit])


def insert_layer(project: Project, index: int) -> Project:
    """Put a hidden layer before this one. A perceptron becomes a network that can learn it."""
    if len(project.network.layers) == MOST_LAYERS:
        raise InputError(tr("A network has at most {n} layers.", n=MOST_LAYERS))
    project = set_rule(project, "backprop")
    layers = list(project.network.layers)
    beside = layers[min(index, len(layers) - 2)] if len(layers) > 1 else Layer("tanh", 4)
    new = Layer(beside.activation, width(beside))
    layers[index : index + 1] = [new, _forgotten(layers[index])]
    return with_layers(project, layers)


def remove_layer(project: Project, index: int) -> Project:
    layers = list(project.network.layers)
    layers[index : index + 2] = [_forgotten(layers[index + 1])]
    return with_layers(project, layers)


def set_hidden(project: Project, widths: Sequence[int], activation: ActivationName) -> Project:
    """Replace all of the hidden layers."""
    if widths:
        project = set_rule(project, "backprop")
    *hidden, output = project.network.layers
    dropout = hidden[0].dropout if hidden else 0.0
    layers = [Layer(activation, units, dropout=dropout) for units in widths]
    return with_layers(project, [*layers, _forgotten(output)])


def set_dropout(project: Project, share: float) -> Project:
    *hidden, output = project.network.layers
    return with_layers(project, [*(replace(layer, dropout=share) for layer in hidden), output])


def set_activation(project: Project, index: int, activation: OutputName) -> Project:
    """On the output layer, the rule, the loss and a truth table's 0/1 or −1/+1 follow."""
    project = layer_setting(project, index, activation=activation)
    if index < len(project.network.layers) - 1:
        return project
    stepped = activation in ("step", "sign")
    rule = project.training.rule if stepped else "backprop"
    if stepped and rule == "backprop" and len(project.network.layers) == 1:
        rule = "perceptron"
    loss = project.training.loss if activation in LOG_LOSSES else None
    project = setting(project, "training", rule=rule, loss=loss)
    if activation != "sign":
        project = setting(project, "conventions", perceptron_update="error")
    if activation in ("step", "sign", "sigmoid"):
        project = replace(project, data=recoded(project.data, ACTIVATIONS[activation].levels[0]))
    return _fit_ends(project)


def set_rule(project: Project, rule: Rule) -> Project:
    """A perceptron or an ADALINE has no hidden layers, and backpropagation needs a slope."""
    if rule == project.training.rule:
        return project
    output = project.network.layers[-1]
    if rule == "backprop":
        partner = partner_of(project.data)
        smooth = "tanh" if output.activation == "sign" and partner != "softmax" else partner
        return set_activation(project, 0, smooth)
    numbers = _numeric_targets(project.data)
    if not np.isin(numbers, (-1, 0, 1)).all():
        raise InputError(
            tr("A perceptron or an ADALINE sorts into classes; it cannot fit numbers.")
        )
    if len(project.network.layers) > 1:
        project = with_layers(project, [_forgotten(output)])
    if project.training.rule == "backprop":
        plain = {"optimizer": "sgd", "batch": 1, "l1": 0.0, "l2": 0.0, "patience": None}
        project = setting(setting(project, "training", **plain), "network", input_dropout=0.0)
    project = setting(project, "training", rule=rule)
    signed = output.activation in ("sign", "tanh") or (numbers == -1).any()
    return set_activation(project, 0, "sign" if signed else "step")


def set_bipolar(project: Project, bipolar: bool) -> Project:
    """Write a truth table, and its neuron's output, with −1 and +1 or with 0 and 1."""
    project = replace(project, data=recoded(project.data, -1 if bipolar else 0))
    twins: dict[str, OutputName] = (
        {"step": "sign", "sigmoid": "tanh"} if bipolar else {"sign": "step", "tanh": "sigmoid"}
    )
    output = project.network.layers[-1].activation
    return set_activation(project, len(project.network.layers) - 1, twins.get(output, output))


def set_data(project: Project, data: Data) -> Project:
    """Change the data, and fit the first and the last layer to it."""
    checks.check_data(data)
    old, last = project.data, len(project.network.layers) - 1
    output = project.network.layers[-1].activation
    same_kind = _kinds(old) == _kinds(data)
    has_classes = "number" not in _kinds(data) or _has_bipolar_targets(data)
    if output in ("step", "sign") and has_classes:
        data = recoded(data, ACTIVATIONS[output].levels[0])
    elif not same_kind or output in ("step", "sign"):
        output = partner_of(data)
    return set_activation(replace(project, data=data), last, output)


def started_on(project: Project, fresh: Project) -> Project:
    """With another project's data, network and training. A lesson and its answers stay."""
    taken = ("data", "network", "training", "conventions", "title")
    opened = project.test_opened if project.data.rows == fresh.data.rows else 0
    return replace(project, **{part: getattr(fresh, part) for part in taken}, test_opened=opened)


def set_rows(project: Project, data: Data) -> Project:
    """Take edited rows of the same table. The network changes only if it no longer fits."""
    checks.check_data(data)
    return _fit_ends(replace(project, data=data))


def set_split(project: Project, **values: Any) -> Project:
    """Deal the rows again, with another `split` or `seed`."""
    project = setting(project, "data", sets=None, **values)
    checks.check_data(project.data)
    return _fit_ends(project)


def toggle(project: Project, index: int, switch: str, place: Link | int) -> Project:
    """Freeze or cut a connection, or switch a unit off; or undo that."""
    places = set(getattr(project.network.layers[index], switch)) ^ {place}
    return layer_setting(project, index, **{switch: tuple(sorted(places))})


def with_switches(project: Project, frozen: Sequence[int], cut: Sequence[int]) -> Project:
    """With just these places of the flat vector frozen and cut."""
    shape = Problem(project).shape

    def links(places: Sequence[int], layer: int) -> tuple[Link, ...]:
        found = (shape.place(place) for place in places)
        return tuple((-1 if k == shape.sizes[i] else k, j) for i, k, j in found if i == layer)

    layers = [
        replace(layer, frozen=links(frozen, index), cut=links(cut, index), off=())
        for index, layer in enumerate(project.network.layers)
    ]
    return with_layers(project, layers)


def partner_of(data: Data) -> OutputName:
    """The output activation that the targets call for."""
    if _has_bipolar_targets(data):
        return "tanh"
    kinds = set(_kinds(data))
    return PARTNERS[kinds.pop()] if len(kinds) == 1 else "auto"


def is_truth_table(data: Data) -> bool:
    values = data.rows.values
    if len(values) > 256 or any(data.rows.words) or data.scale or len(data.targets) > 1:
        return False
    return is_binary(values)


def recoded(data: Data, false: float) -> Data:
    """A truth table with this number for "false". Any other data stays as it is."""
    if not is_truth_table(data):
        return data
    recipe = data.recipe and replace(data.recipe, bipolar=false < 0)
    rows = Rows(np.where(data.rows.values == 1, 1.0, false))
    return data if rows == data.rows else replace(data, rows=rows, recipe=recipe)


def _kinds(data: Data) -> list[Any]:
    return [kind_of(data, data.columns.index(name)) for name in data.targets]


def _numeric_targets(data: Data) -> Array:
    """The cells of the targets that are no categories, without those that are missing."""
    columns = [c for c in map(data.columns.index, data.targets) if not data.is_category(c)]
    cells = data.rows.values[:, columns]
    return np.asarray(cells[~np.isnan(cells)])


def _has_bipolar_targets(data: Data) -> bool:
    numbers = _numeric_targets(data)
    return bool((numbers == -1).any() and is_binary(numbers))


def _forgotten(layer: Layer) -> Layer:
    return Layer(layer.activation, width(layer) or None, dropout=layer.dropout)


def _fit_ends(project: Project) -> Project:
    """Forget the weights of a first or last layer that no longer fits the data."""
    examples, layers = examples_of(project.data), list(project.network.layers)
    targets = fit_targets(
        project.data, layers[-1].activation, examples.rows[examples.span(TRAINING)]
    )
    if width(layers[-1]) != sum(target.units for target in targets):
        layers[-1] = Layer(layers[-1].activation)
    first, inputs = layers[0], len(examples.encoder.names)
    if (first.weights is not None and len(first.weights.array) != inputs) or any(
        source >= inputs for source, _ in first.frozen + first.cut
    ):
        layers[0] = _forgotten(first)
    return with_layers(project, layers)


def _written(project: Project, matrices: Sequence[Array]) -> Project:
    layers = [
        replace(
            layer,
            units=None,
            weights=Numbers(matrix[:-1].astype(float)),
            biases=Numbers(matrix[-1].astype(float)),
        )
        for layer, matrix in zip(project.network.layers, matrices, strict=True)
    ]
    return with_layers(project, layers)


def _keep_units(project: Project, index: int, kept: Sequence[int]) -> Project:
    """A hidden layer with just these units. Those past its end are new, and get seeded weights."""
    problem = Problem(project)
    matrices = problem.shape.matrices(problem.start)
    layers = list(project.network.layers)
    inputs, units, above = problem.shape.sizes[index : index + 3]
    checks.check_size(
        (*problem.shape.sizes[: index + 1], len(kept), *problem.shape.sizes[index + 2 :])
    )
    old = [unit for unit in kept if unit < units]

    def drawn(layer: int, inputs: int, units: int) -> Array:
        # A key of its own for each size, so that a new unit is never the twin of an old one.
        key = layer + MOST_LAYERS * len(kept)
        activation, seed = layers[layer].activation, project.training.seed
        return draw(project.network.start, activation, inputs, units, seed, key).copy()

    into, out_of = drawn(index, inputs, len(kept)), drawn(index + 1, len(kept), above)
    into[:, : len(old)] = matrices[index][:, old]
    out_of[[*range(len(old)), -1]] = matrices[index + 1][[*old, -1]]
    matrices[index : index + 2] = into, out_of

    moved = {unit: place for place, unit in enumerate(old)} | {-1: -1}
    for switch in ("frozen", "cut"):
        ending = tuple((s, moved[u]) for s, u in getattr(layers[index], switch) if u in moved)
        starting = tuple((moved[s], u) for s, u in getattr(layers[index + 1], switch) if s in moved)
        layers[index] = replace(layers[index], **{switch: ending})
        layers[index + 1] = replace(layers[index + 1], **{switch: starting})
    off = tuple(moved[unit] for unit in layers[index].off if unit in moved)
    layers[index] = replace(layers[index], off=off)
    return _written(with_layers(project, layers), matrices)

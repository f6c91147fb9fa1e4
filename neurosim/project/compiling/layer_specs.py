"""Turning a project's layers into the engine's specs. Each refusal names the layer and the key.

The checks here hold for every kind of layer. What only one kind needs is in that kind's spec.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from neurosim.data.checks import BadKey
from neurosim.data.examples import examples_of
from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS, LayerSpec
from neurosim.engine.layers.options import LayerError, LayerRequest
from neurosim.engine.layers.spec import form_of
from neurosim.language import show_count, tr, tr_noop
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import MOST_UNITS, MOST_WEIGHTS, LayerConfig

# One example's values in all of the layers, and its products on the way forward.
MOST_VALUES = 500_000
MOST_PRODUCTS = 100_000_000
_WRONG_FORM = {
    "sequence": tr_noop("It needs a sequence to read."),
    "maps": tr_noop("It needs maps to read: a picture, a convolution or a pooling."),
}


def layer_number(index: int) -> str:
    """Return " (layer n)" to end a message, since the brackets in a key count from 0."""
    return f" ({tr('layer {n}', n=index + 1)})"


def _bad_key(index: int, key: str, cause: str) -> BadKey:
    return BadKey(f"network.layers[{index}].{key}", cause, layer_number(index))


@contextmanager
def _naming_layer(index: int) -> Iterator[None]:
    """Turn a LayerError into an error that says which layer it is about."""
    try:
        yield
    except LayerError as error:
        raise _bad_key(index, error.key, error.cause) from error


def width(layer: LayerConfig) -> int:
    """Return a layer's number of units, or 0 if it leaves that to the data or to what it reads."""
    if layer.weights is None or not layer.is_sized:
        return layer.units or 0
    return int(np.atleast_1d(layer.weights.array).shape[-1]) // layer.spec_class.columns_per_unit


def same_width_layers(layers: Sequence[LayerConfig], index: int) -> set[int]:
    """Return the indices of the layers that must be as wide as this one, with its own."""
    groups = [
        {reader, *layer.source_indices(reader)}
        for reader, layer in enumerate(layers)
        if layer.spec_class.keeps_shape
    ]
    # A layer that keeps its sources' shape ties them together. Follow such ties as far as they go.
    found = {index}
    while True:
        grown = found.union(*(group for group in groups if group & found))
        if grown == found:
            return found
        found = grown


def check_wiring(layers: Sequence[LayerConfig]) -> None:
    """Check all that can be checked without the data."""
    last = len(layers) - 1
    for index, layer in enumerate(layers):
        with _naming_layer(index):
            _check_sources(index, layer)
            _check_activation(layer, is_last=index == last)
            _check_options(layer)
    if not layers[last].is_dense:
        raise _bad_key(last, "kind", tr("The last layer must be dense."))
    for index in range(last):
        _check_readers(layers, index)
    if layers[last].dropout or layers[last].off:
        key = "dropout" if layers[last].dropout else "off"
        raise _bad_key(last, key, tr("The output layer must keep all of its units."))


def _check_sources(index: int, layer: LayerConfig) -> None:
    spec_class = layer.spec_class
    sources = layer.source_indices(index)
    if any(source >= index for source in sources):
        cause = tr(
            "It can read only what comes before it: from 0, the inputs, to {most}. It names {n}.",
            most=index,
            n=max(sources) + 1,
        )
    elif len(set(sources)) < len(sources):
        cause = tr("It names a layer twice.")
    elif len(sources) < spec_class.min_sources:
        cause = tr("List the layers that it reads: at least {n}.", n=spec_class.min_sources)
    elif spec_class.max_sources and len(sources) > spec_class.max_sources:
        cause = tr("List the layers that it reads: at most {n}.", n=spec_class.max_sources)
    else:
        return
    raise LayerError("from", cause)


def _check_activation(layer: LayerConfig, is_last: bool) -> None:
    activation = layer.activation
    if not layer.spec_class.has_activation:
        if activation is not None:
            raise LayerError("activation", tr("A layer of this kind has no activation."))
        return
    if not activation:
        raise LayerError("activation", tr("This key is missing."))
    if activation == "auto" and not is_last:
        raise LayerError("activation", tr("Only the output layer can be “auto”."))
    layer.spec_class.check_activation(activation)
    if isinstance(activation, tuple) and "softmax" in activation and not is_last:
        cause = tr("Softmax takes a whole layer, so it cannot stand in a list.")
        raise LayerError("activation", cause)


def _check_options(layer: LayerConfig) -> None:
    spec_class = layer.spec_class
    if layer.units is not None and not spec_class.has_units_key:
        raise LayerError("units", tr("A layer of this kind has no such key."))
    for key, value in layer.options.items():
        if key not in spec_class.option_types():
            raise LayerError(key, tr("A layer of this kind has no such key."))
        spec_class.check_option(key, value)


def _check_readers(layers: Sequence[LayerConfig], index: int) -> None:
    """Check that a later layer reads this one, and that its units may be switched off."""
    readers = [layer for place, layer in enumerate(layers) if index in layer.source_indices(place)]
    if not readers:
        cause = tr("Nothing reads layer {n}. List it in “from”, or remove it.", n=index + 1)
        raise _bad_key(index + 1, "from", cause)
    if layers[index].off and not all(reader.is_dense for reader in readers):
        cause = tr("A unit can be switched off only if all that read it are dense layers.")
        raise _bad_key(index, "off", cause)


def specs_of(project: Project, inputs: int, outputs: int) -> tuple[LayerSpec, ...]:
    """Return the specs of layers that have passed `check_wiring`. Their weights may not fit yet.

    `inputs` and `outputs` are the numbers of units at the two ends of the network.
    """
    layers = project.network.layers
    data = project.data
    shapes = {INPUTS: data.input_shape(inputs)}
    token_count = len(examples_of(data).encoder.tokens) if data.has_tokens else None
    specs = []
    for index, layer in enumerate(layers):
        sources = layer.source_indices(index)
        request = LayerRequest(
            sources=sources,
            input_shapes=tuple(shapes[source] for source in sources),
            activation=layer.activation or "identity",
            options=layer.options,
            units=outputs if index == len(layers) - 1 else width(layer),
            weights_shape=layer.weights_shape,
            token_count=token_count,
            conventions=project.conventions,
        )
        with _naming_layer(index):
            _check_request(layer, request)
            spec = layer.spec_class.from_request(request)
        shapes[index] = spec.output_shape
        specs.append(spec)
    _check_totals(specs)
    return tuple(specs)


def _check_request(layer: LayerConfig, request: LayerRequest) -> None:
    """Check that the layer's kind can read its sources, and that it has any units it needs."""
    spec_class = layer.spec_class
    is_given_tokens = request.token_count is not None and INPUTS in request.sources
    if is_given_tokens and not spec_class.reads_tokens:
        raise LayerError("kind", tr("Only an embedding can read tokens."))
    forms = {form_of(shape) for shape in request.input_shapes}
    if spec_class.required_form and forms != {spec_class.required_form}:
        raise LayerError("from", tr(_WRONG_FORM[spec_class.required_form]))
    if "sequence" in forms and len(forms) > 1:
        raise LayerError("from", tr("It cannot read both a sequence and a summary."))
    if layer.is_sized and not 0 < request.units <= MOST_UNITS:
        cause = tr("Give the layer from 1 to {n} units, or its weights.", n=MOST_UNITS)
        raise LayerError("units", cause)


def _check_totals(specs: Sequence[LayerSpec]) -> None:
    """Check that the whole network is within the limits on its work and on its weights."""
    values = sum(spec.units for spec in specs)
    products = sum(spec.flops for spec in specs)
    if values > MOST_VALUES or products > MOST_PRODUCTS:
        cause = tr(
            "This network is too much work. For one example, the limits are {values} values and "
            "{products} products. Use smaller layers, smaller pictures or shorter sequences.",
            values=show_count(MOST_VALUES),
            products=show_count(MOST_PRODUCTS),
        )
        raise BadKey("network.layers", cause)
    if sum(spec.parameter_count for spec in specs) > MOST_WEIGHTS:
        cause = tr("A network has at most {n} weights.", n=show_count(MOST_WEIGHTS))
        raise BadKey("network.layers", cause)


def check_numbers(layers: Sequence[LayerConfig], specs: Sequence[LayerSpec]) -> None:
    """Check that each layer's weights, lists and switches fit its size."""
    for index, (layer, spec) in enumerate(zip(layers, specs, strict=True)):
        with _naming_layer(index):
            _check_fit(layer, spec)


def fits(layer: LayerConfig, spec: LayerSpec) -> bool:
    """Return whether a layer's weights, lists and switches fit its size."""
    try:
        _check_fit(layer, spec)
    except LayerError:
        return False
    return True


def _check_fit(layer: LayerConfig, spec: LayerSpec) -> None:
    spec.check_size_options(layer.options, layer.weights_shape)
    if layer.units not in (None, spec.output_width):
        raise LayerError("units", tr("It must be {n}, to fit the rest.", n=spec.output_width))
    if isinstance(layer.activation, tuple) and len(layer.activation) != spec.columns:
        raise LayerError("activation", spec.size_rule("activation"))
    _check_weights(layer, spec)
    for key, links in (("frozen", layer.frozen), ("cut", layer.cut)):
        if any(source >= spec.bias_row or unit >= spec.columns for source, unit in links):
            raise LayerError(key, tr("It names a unit that does not exist."))
    if any(unit >= spec.output_width for unit in layer.off):
        raise LayerError("off", tr("It names a unit that does not exist."))


def _check_weights(layer: LayerConfig, spec: LayerSpec) -> None:
    for key in ("weights", "biases", "frozen", "cut"):
        if not spec.rows and getattr(layer, key):
            raise LayerError(key, tr("A layer of this kind has no weights."))
    if layer.weights_shape not in (None, spec.file_shape):
        raise LayerError("weights", spec.size_rule("weights"))
    switches_a_bias = any(source < 0 for source, _ in layer.frozen + layer.cut)
    if not spec.has_bias and (layer.biases or switches_a_bias):
        raise LayerError("biases", tr("A layer of this kind has no biases."))
    if layer.biases is not None and layer.biases.array.shape != (spec.columns,):
        raise LayerError("biases", spec.size_rule("biases"))
    for key, numbers in (("weights", layer.weights), ("biases", layer.biases)):
        if numbers and not (numbers.array.dtype.kind == "f" and np.isfinite(numbers.array).all()):
            raise LayerError(key, tr("It must hold numbers only."))


def check_outputs(architecture: Architecture) -> None:
    """Check that a list of output activations gives all the units of one target the same one."""
    last = architecture.depth - 1
    spec = architecture.specs[last]
    if not isinstance(spec.activation, tuple):
        return
    for column, name in enumerate(spec.activation):
        if name != architecture.activation(last, spec.units_of_column(column)[0]):
            cause = tr("The units of one target must share an activation.")
            raise _bad_key(last, "activation", cause)

"""A project's network, notation and playback. The fields of these records are keys of the file."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from msgspec import Meta, field
from msgspec.structs import replace

from neurosim.data.rows import Numbers
from neurosim.data.targets import OutputName
from neurosim.engine.activations import ActivationName
from neurosim.engine.initialisation import StartName
from neurosim.engine.layers import LAYER_SPECS, LayerSpec
from neurosim.engine.layers.options import OptionValues
from neurosim.engine.layers.sliding_window import SlidingWindowSpec
from neurosim.engine.settings import Portion, Record
from neurosim.project.schema.layer_options import OPTION_TYPES, KindName, OptionKeys

MOST_LAYERS = 64
MOST_UNITS = 4096
MOST_WEIGHTS = 5_000_000
# A probability that separates two classes.
Cutoff = Annotated[float, Meta(gt=0, lt=1)]

Count = Annotated[int, Meta(ge=0, le=2**62)]
# A connection into a layer: its input (−1 for the bias) and its unit, counted from 0.
Link = tuple[Annotated[int, Meta(ge=-1)], Count]
# How much of the work one step covers.
Grain = Literal["unit", "position", "layer", "phase", "example", "batch", "epoch"]
Pace = Literal["slow", "medium", "fast", "flat_out"]


class LayerConfig(OptionKeys, frozen=True):
    """One layer as the file writes it: the keys that all kinds share, and its kind's options.

    Each kind declares its options in its own spec, under `engine/layers`.
    """

    # One for the layer, or one for each unit.
    activation: OutputName | tuple[ActivationName, ...] | None = None
    units: Annotated[int, Meta(ge=1, le=MOST_UNITS)] | None = None
    weights: Numbers | None = None
    biases: Numbers | None = None
    dropout: Portion = 0.0
    # The layer's switches: connections that do not learn, connections that count as 0, units
    # whose outgoing connections are all cut, and whether any of its weights learn.
    frozen: tuple[Link, ...] = ()
    cut: tuple[Link, ...] = ()
    off: tuple[Count, ...] = ()
    learns: bool = True
    kind: KindName = "dense"
    # The layers that it reads, counted from 1, with 0 for the inputs.
    sources: tuple[Count, ...] | None = field(default=None, name="from")

    @property
    def spec_class(self) -> type[LayerSpec]:
        return LAYER_SPECS[self.kind]

    @property
    def options(self) -> OptionValues:
        """The options that the file gives. Any other has the default that its kind declares."""
        values = {key: getattr(self, key) for key in OPTION_TYPES}
        return {key: value for key, value in values.items() if value is not None}

    def with_options(self, **options: object) -> Self:
        """Return the layer with these options set. None takes an option out of the file."""
        return replace(self, **options)

    @property
    def weights_shape(self) -> tuple[int, ...] | None:
        return None if self.weights is None else self.weights.array.shape

    @property
    def is_sized(self) -> bool:
        """Whether its number of units is chosen, rather than following from what it reads."""
        return bool(self.spec_class.columns_per_unit)

    @property
    def is_dense(self) -> bool:
        """Whether it is a dense layer, which concatenates all the layers that it reads."""
        return self.spec_class.is_dense

    @property
    def is_window(self) -> bool:
        """Whether it slides a window over maps."""
        return issubclass(self.spec_class, SlidingWindowSpec)

    @property
    def activations(self) -> tuple[OutputName, ...]:
        """The activations that it names, each once."""
        named = (self.activation,) if isinstance(self.activation, str) else self.activation
        return tuple(dict.fromkeys(named or ()))

    def source_indices(self, index: int) -> tuple[int, ...]:
        """Return the layers that it reads, counted from 0, given its own index."""
        return (index - 1,) if self.sources is None else tuple(n - 1 for n in self.sources)


def check_option_names(specs: Iterable[type[LayerSpec]]) -> None:
    """Raise TypeError if a kind declares an option under a key that every layer has already."""
    for spec in specs:
        for key in spec.option_types().keys() & LayerConfig.__annotations__.keys():
            raise TypeError(f"{spec.__name__}: every layer has the key “{key}” already")


check_option_names(LAYER_SPECS.values())


class NetworkConfig(Record, frozen=True):
    """A network as the file writes it."""

    layers: Annotated[tuple[LayerConfig, ...], Meta(min_length=1, max_length=MOST_LAYERS)]
    input_dropout: Portion = 0.0
    # How the weights that the file does not give are initialised.
    start: StartName = "auto"

    @property
    def output(self) -> OutputName | tuple[ActivationName, ...]:
        """The last layer's activation."""
        return self.layers[-1].activation or "auto"

    @property
    def hidden_dense_layers(self) -> dict[int, LayerConfig]:
        """The hidden dense layers, by their indices."""
        return {index: layer for index, layer in enumerate(self.layers[:-1]) if layer.is_dense}

    @property
    def hidden_layers_with_activation(self) -> dict[int, LayerConfig]:
        """The hidden layers that have an activation, by their indices."""
        return {index: layer for index, layer in enumerate(self.layers[:-1]) if layer.activation}

    @property
    def dropout_layer_indices(self) -> list[int]:
        """The indices of the hidden layers that the setting "dropout" reaches.

        If no layer's kind takes dropout, it goes to the last convolution or pooling.
        """
        hidden = enumerate(self.layers[:-1])
        indices = [index for index, layer in hidden if layer.spec_class.takes_dropout]
        if not indices and self.map_layer_count:
            return [self.map_layer_count - 1]
        return indices

    def layers_with_option(self, key: str) -> list[int]:
        """Return the indices of the layers whose kind has this option."""
        layers = enumerate(self.layers)
        return [index for index, layer in layers if key in layer.spec_class.option_types()]

    @property
    def map_layer_count(self) -> int:
        """How many layers there are up to and including the last convolution or pooling."""
        return max(
            (number for number, layer in enumerate(self.layers, 1) if layer.is_window), default=0
        )

    @property
    def summarises(self) -> bool:
        """Whether some layer turns a sequence into one vector."""
        return any(layer.spec_class.ends_sequence for layer in self.layers)

    @property
    def is_dense_chain(self) -> bool:
        """Whether it is a chain of dense layers, each reading only the one before."""
        return all(
            layer.is_dense and layer.source_indices(index) == (index - 1,)
            for index, layer in enumerate(self.layers)
        )


class Notation(Record, frozen=True):
    """How the teacher's book writes things. It changes no arithmetic."""

    # "auto" is the handout's for a perceptron or an ADALINE, and Poole and Mackworth's otherwise.
    symbols: Literal["auto", "handout", "poole"] = "auto"
    # Show a threshold θ in place of the bias, which is its opposite.
    threshold: bool = False
    # δ is ∂loss/∂sum ("slope"), or its opposite ("error").
    delta: Literal["slope", "error"] = "slope"
    digits: Annotated[int, Meta(ge=1, le=10)] = 4


class PlaybackSettings(Record, frozen=True):
    """How fast Train runs, and how much one press of Step does."""

    pace: Pace = "fast"
    grain: Grain = "example"

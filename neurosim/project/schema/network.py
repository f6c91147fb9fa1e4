"""A project's network, notation and view. Their fields are keys of the file."""

from typing import Annotated, Literal

from msgspec import Meta, field

from neurosim.data.rows import Numbers
from neurosim.data.targets import OutputName
from neurosim.engine.activations import ActivationName
from neurosim.engine.initialisation import StartName
from neurosim.engine.layers import LAYER_SPECS, KindName
from neurosim.engine.layers.sliding_window import SlidingWindowSpec
from neurosim.engine.settings import Portion, Record

MOST_LAYERS = 64
MOST_UNITS = 4096
MOST_FILTERS = 256
MOST_WEIGHTS = 5_000_000
Cutoff = Annotated[float, Meta(gt=0, lt=1)]

Count = Annotated[int, Meta(ge=0, le=2**62)]
# One number, or one for the rows and one for the columns. `plans.py` checks their range: limits on
# a union of a number and a list make msgspec 0.23 crash.
Sides = int | tuple[int, int]
# A connection into a layer: its input (−1 for the bias) and its unit, counted from 0.
Link = tuple[Annotated[int, Meta(ge=-1)], Count]
Grain = Literal["unit", "position", "layer", "phase", "example", "batch", "epoch"]
Pace = Literal["slow", "medium", "fast", "flat_out"]


class LayerConfig(Record, frozen=True):
    """The keys that a layer may have depend on its kind: `project/plans.py` holds it to them."""

    # One for the layer, or one for each unit.
    activation: OutputName | tuple[ActivationName, ...] | None = None
    units: Annotated[int, Meta(ge=1, le=MOST_UNITS)] | None = None
    weights: Numbers | None = None
    biases: Numbers | None = None
    dropout: Portion = 0.0
    frozen: tuple[Link, ...] = ()
    cut: tuple[Link, ...] = ()
    off: tuple[Count, ...] = ()
    learns: bool = True
    kind: KindName = "dense"
    # The layers that it reads, counted from 1, with 0 for the inputs.
    sources: tuple[Count, ...] | None = field(default=None, name="from")
    filters: Annotated[int, Meta(ge=1, le=MOST_FILTERS)] | None = None
    size: Sides | None = None
    stride: Sides | None = None
    padding: Sides | None = None
    take: Literal["max", "mean", "last"] | None = None
    heads: Annotated[int, Meta(ge=1, le=64)] | None = None
    causal: bool | None = None
    scaled: bool | None = None
    # Where an LSTM's forget gates' biases start, if no biases are written.
    forget_bias: Annotated[float, Meta(ge=-100, le=100)] | None = None

    @property
    def is_sized(self) -> bool:
        """Its number of units is chosen."""
        return bool(LAYER_SPECS[self.kind].parts)

    @property
    def has_own_units(self) -> bool:
        return LAYER_SPECS[self.kind].has_own_units

    @property
    def is_window(self) -> bool:
        """It slides a window over maps."""
        return issubclass(LAYER_SPECS[self.kind], SlidingWindowSpec)

    @property
    def activations(self) -> tuple[OutputName, ...]:
        """Each one that it names, once."""
        named = (self.activation,) if isinstance(self.activation, str) else self.activation
        return tuple(dict.fromkeys(named or ()))

    def source_indices(self, index: int) -> tuple[int, ...]:
        """Its sources as the engine counts them, if this is its own index."""
        return (index - 1,) if self.sources is None else tuple(n - 1 for n in self.sources)


class NetworkConfig(Record, frozen=True):
    layers: Annotated[tuple[LayerConfig, ...], Meta(min_length=1, max_length=MOST_LAYERS)]
    input_dropout: Portion = 0.0
    start: StartName = "auto"

    @property
    def output(self) -> OutputName | tuple[ActivationName, ...]:
        """The last layer's activation."""
        return self.layers[-1].activation or "auto"

    @property
    def chosen(self) -> dict[int, LayerConfig]:
        """By index: the hidden dense layers."""
        return {index: layer for index, layer in enumerate(self.layers[:-1]) if layer.has_own_units}

    @property
    def activated(self) -> dict[int, LayerConfig]:
        """By index: the hidden layers that have an activation."""
        return {index: layer for index, layer in enumerate(self.layers[:-1]) if layer.activation}

    @property
    def dropped(self) -> list[int]:
        """The layers that the one setting of dropout goes to: the dense ones, or the last maps.

        In a sequence they are those that have units of their own, but for attention.
        """
        own = [
            k
            for k, layer in enumerate(self.layers)
            if layer.kind in ("embedding", "recurrent", "lstm")
        ]
        return [*own, *self.chosen] or [*range(self.windows)[-1:]]

    @property
    def windows(self) -> int:
        """How many layers there are up to the last convolution or pooling."""
        return max((index for index, k in enumerate(self.layers, 1) if k.is_window), default=0)

    @property
    def summarises(self) -> bool:
        return any(layer.kind == "summary" for layer in self.layers)

    @property
    def is_plain(self) -> bool:
        """A chain of dense layers."""
        return all(
            k.has_own_units and k.source_indices(i) == (i - 1,) for i, k in enumerate(self.layers)
        )


class Notation(Record, frozen=True):
    """How the teacher's book writes things. It changes no arithmetic."""

    # "auto" is the handout's for a perceptron or an ADALINE, and Poole and Mackworth's otherwise.
    symbols: Literal["auto", "handout", "poole"] = "auto"
    threshold: bool = False
    # δ is ∂loss/∂sum ("slope"), or its opposite ("error").
    delta: Literal["slope", "error"] = "slope"
    digits: Annotated[int, Meta(ge=1, le=10)] = 4


class PlaybackSettings(Record, frozen=True):
    pace: Pace = "fast"
    grain: Grain = "example"

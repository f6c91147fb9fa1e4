"""A trial kind of layer, which multiplies each value by a fixed factor."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from neurosim.engine.arithmetic import Floats
from neurosim.engine.layers.layer import Layer, LayerContext
from neurosim.engine.layers.options import Option
from neurosim.engine.layers.spec import LayerSpec


def scale(x: Floats, factor: float) -> Floats:
    """Multiply each value by the factor."""
    return factor * x


@dataclass(frozen=True)
class ScaleSpec(LayerSpec):
    """Describes a scaling."""

    factor: Option[Annotated[float, Meta(gt=0, le=100)]] = 2.0

    kind = "scale"
    keeps_shape = True
    max_sources = 1

    @property
    def rows(self) -> int:
        return 0

    @property
    def flops(self) -> int:
        return self.units

    def build(self, context: LayerContext) -> Layer:
        return Scale(self, context)


class Scale(Layer):
    """Computes `scale` for a batch."""

    def __init__(self, spec: ScaleSpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        self.factor = spec.factor

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        self.sum[...] = self.factor * self.input[..., :-1, :]

    def backward(self) -> None:
        for edge in self.gradient_edges:
            edge.share[...] = self.factor * self.delta
            if edge.accumulates:
                edge.add_share()

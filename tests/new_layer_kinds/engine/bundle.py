"""A trial kind of layer whose option decides its shape: it adds up neighbouring values."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from neurosim.engine.arithmetic import Floats
from neurosim.engine.layers.layer import Layer, LayerContext
from neurosim.engine.layers.options import LayerError, Option
from neurosim.engine.layers.spec import LayerSpec


def bundle(x: Floats, group: int) -> Floats:
    """Add up each group of neighbouring values. Shapes: x (units · group,), result (units,)."""
    return x.reshape(-1, group).sum(axis=-1)


@dataclass(frozen=True)
class BundleSpec(LayerSpec):
    """Describes a bundle."""

    group: Option[Annotated[int, Meta(ge=1)]] = 2

    kind = "bundle"
    max_sources = 1

    def infer_output_shape(self, units: int) -> tuple[int, ...]:
        if self.widths[0] % self.group:
            raise LayerError("group", "The groups must be equal.")
        return (self.widths[0] // self.group,)

    @property
    def rows(self) -> int:
        return 0

    @property
    def flops(self) -> int:
        return self.widths[0]

    def build(self, context: LayerContext) -> Layer:
        return Bundle(self, context)


class Bundle(Layer):
    """Computes `bundle` for a batch."""

    def __init__(self, spec: BundleSpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        self.group = spec.group

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        values = self.input[..., :-1, :]
        groups = values.reshape(*values.shape[:-2], -1, self.group, values.shape[-1])
        self.sum[...] = groups.sum(axis=-2)

    def backward(self) -> None:
        for edge in self.gradient_edges:
            edge.share[...] = self.delta.repeat(self.group, axis=-2)
            if edge.accumulates:
                edge.add_share()

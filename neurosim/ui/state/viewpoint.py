"""How a network for sequences is being looked at."""

from typing import NamedTuple

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers.attention import AttentionSpec
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity


class Viewpoint(NamedTuple):
    # The attention layer whose grid is shown, if there is any; and which of its heads.
    layer: int | None = None
    head: int = 0
    # The row in hand. Past an example's end it stands for the last.
    position: int = 10**6
    # The unit of a recurrent layer whose gates are shown.
    unit: int = 0
    # That attention layer's block is drawn part by part.
    is_open: bool = False
    # A recurrent network is drawn once, with its loops.
    is_folded: bool = False

    def within(self, architecture: Architecture) -> "Viewpoint":
        """As far as this network allows."""
        heads = {
            k: p.heads for k, p in enumerate(architecture.specs) if isinstance(p, AttentionSpec)
        }
        layer = self.layer if self.layer in heads else min(heads, default=None)
        head = 0 if layer is None else min(self.head, heads[layer] - 1)
        return self._replace(
            layer=layer, head=head, is_folded=self.is_folded and architecture.is_recurrent
        )

    def following(self, architecture: Architecture, q: Quantity | None) -> "Viewpoint":
        """With this number in sight."""
        if not (q and architecture.sequence_length) or q.kind in (*WEIGHT_KINDS, "loss"):
            return self
        spec = architecture.specs[q.layer]
        if q.kind != "input" and not spec.outputs_sequence:
            return self
        column, position = divmod(q.unit, architecture.sequence_length)
        if isinstance(spec, AttentionSpec) and q.kind != "input":
            return self._replace(layer=q.layer, head=spec.head_of(q.unit), position=position)
        is_own = spec.is_recurrent and q.kind != "input"
        return self._replace(position=position, unit=column if is_own else self.unit)

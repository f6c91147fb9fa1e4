"""How a network for sequences is being looked at."""

from typing import NamedTuple

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers.attention import AttentionSpec
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity


class Viewpoint(NamedTuple):
    """The parts of a network for sequences that the canvas shows."""

    # The attention layer whose grid is shown, if there is any; and which of its heads.
    layer: int | None = None
    head: int = 0
    # The selected position of the sequence. Past an example's end it stands for the last.
    position: int = 10**6
    # The unit of a recurrent layer whose gates are shown.
    unit: int = 0
    # That attention layer's block is drawn part by part.
    is_open: bool = False
    # A recurrent network is drawn once, with its loops.
    is_folded: bool = False

    def within(self, architecture: Architecture) -> "Viewpoint":
        """Return the nearest viewpoint that this network allows."""
        attention = architecture.specs_of_kind(AttentionSpec)
        layer = self.layer if self.layer in attention else min(attention, default=None)
        head = 0 if layer is None else min(self.head, attention[layer].heads - 1)
        is_folded = self.is_folded and architecture.is_recurrent
        return self._replace(layer=layer, head=head, is_folded=is_folded)

    def following(self, architecture: Architecture, q: Quantity | None) -> "Viewpoint":
        """Return the viewpoint that has this number in sight."""
        if not q or q.kind in (*WEIGHT_KINDS, "loss"):
            return self
        spec = architecture.specs[q.layer]
        if q.kind == "input":
            length = architecture.sequence_length
            return self._replace(position=q.unit % length) if length else self
        if not spec.outputs_sequence:
            return self
        moved = self._replace(position=spec.position_of(q.unit))
        if isinstance(spec, AttentionSpec):
            return moved._replace(layer=q.layer, head=spec.head_of(q.unit))
        return moved._replace(unit=spec.column_of(q.unit)) if spec.is_recurrent else moved

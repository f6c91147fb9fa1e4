"""The few words under the title of a sequence's layer, whether it is unrolled or folded."""

from neurosim.engine.architecture import Architecture
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.vocabulary import activation_names


def layer_detail(architecture: Architecture, layer: int) -> str:
    """Return a layer's count of units and their activation, or else what its kind says."""
    spec = architecture.specs[layer]
    if spec.has_activation and spec.columns == 1:
        return activation_names(architecture, layer)
    if spec.has_activation:
        return f"{spec.output_shape[0]} × {activation_names(architecture, layer)}"
    return EXPLAINERS[spec.kind].sequence_subtitle(spec)

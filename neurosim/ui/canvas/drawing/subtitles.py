"""The few words under the title of a sequence's layer, whether it is unrolled or folded."""

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers.summary import SummarySpec
from neurosim.language import tr, trn
from neurosim.teaching.vocabulary import activation_names


def layer_detail(architecture: Architecture, layer: int) -> str:
    """Return what a summary takes, or else a layer's count of units and their activation."""
    spec = architecture.specs[layer]
    if isinstance(spec, SummarySpec):
        return tr("mean") if spec.take == "mean" else tr("last position")
    if spec.has_activation and spec.columns == 1:
        return activation_names(architecture, layer)
    if spec.has_activation:
        return f"{spec.output_shape[0]} × {activation_names(architecture, layer)}"
    return trn("{n} unit", "{n} units", spec.output_shape[0]) if spec.columns_per_unit else ""

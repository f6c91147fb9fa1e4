"""The few words under the title of a sequence's layer, whether it is unrolled or folded."""

from neurosim.engine.layers.summary import SummaryPlan
from neurosim.engine.shape import Shape
from neurosim.language import tr, trn
from neurosim.teaching.vocabulary import activation_names


def layer_detail(shape: Shape, layer: int) -> str:
    """Return what a summary takes, or else a layer's count of units and their activation."""
    plan = shape.plans[layer]
    if isinstance(plan, SummaryPlan):
        return tr("mean") if plan.take == "mean" else tr("last position")
    if plan.has_activation and plan.columns == 1:
        return activation_names(shape, layer)
    if plan.has_activation:
        return f"{plan.gives[0]} × {activation_names(shape, layer)}"
    return trn("{n} unit", "{n} units", plan.gives[0]) if plan.parts else ""

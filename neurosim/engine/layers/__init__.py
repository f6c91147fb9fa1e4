"""The kinds of layer. Each file has a kind's plan, and its two passes."""

from typing import Literal

from neurosim.engine.layers.add import AddPlan
from neurosim.engine.layers.convolution import ConvolutionPlan
from neurosim.engine.layers.dense import DensePlan
from neurosim.engine.layers.layer import INPUTS, Inputs, Layer, Place, Plan
from neurosim.engine.layers.norm import NormPlan
from neurosim.engine.layers.pooling import PoolingPlan

__all__ = ["INPUTS", "PLANS", "Inputs", "KindName", "Layer", "Place", "Plan"]

KindName = Literal["dense", "add", "norm", "convolution", "pooling"]
PLANS: dict[str, type[Plan]] = {
    plan.kind: plan for plan in (DensePlan, AddPlan, NormPlan, ConvolutionPlan, PoolingPlan)
}

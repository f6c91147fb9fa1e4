"""The kinds of layer. Each file has a kind's plan, and its two passes."""

from typing import Literal

from neurosim.engine.layers.add import AddPlan
from neurosim.engine.layers.attention import AttentionPlan
from neurosim.engine.layers.convolution import ConvolutionPlan
from neurosim.engine.layers.dense import DensePlan
from neurosim.engine.layers.embedding import EmbeddingPlan
from neurosim.engine.layers.layer import INPUTS, Inputs, Layer, Place, Plan
from neurosim.engine.layers.lstm import LstmPlan
from neurosim.engine.layers.norm import NormPlan
from neurosim.engine.layers.pooling import PoolingPlan
from neurosim.engine.layers.positions import PositionsPlan
from neurosim.engine.layers.recurrent import RecurrentPlan
from neurosim.engine.layers.summary import SummaryPlan

__all__ = ["INPUTS", "PLANS", "Inputs", "KindName", "Layer", "Place", "Plan"]

KindName = Literal[
    "dense", "add", "norm", "convolution", "pooling",
    "embedding", "positions", "recurrent", "lstm", "attention", "summary",
]  # fmt: skip

PLANS: dict[str, type[Plan]] = {
    plan.kind: plan
    for plan in (
        *(DensePlan, AddPlan, NormPlan, ConvolutionPlan, PoolingPlan),
        *(EmbeddingPlan, PositionsPlan, RecurrentPlan, LstmPlan, AttentionPlan, SummaryPlan),
    )
}

"""How each kind of layer is explained: in words, as formulas over its numbers, and as Python."""

from neurosim.teaching.layers.add import AddExplainer
from neurosim.teaching.layers.attention import AttentionExplainer
from neurosim.teaching.layers.convolution import ConvolutionExplainer
from neurosim.teaching.layers.dense import DenseExplainer
from neurosim.teaching.layers.embedding import EmbeddingExplainer
from neurosim.teaching.layers.explainer import LayerExplainer
from neurosim.teaching.layers.lstm import LstmExplainer
from neurosim.teaching.layers.norm import NormExplainer
from neurosim.teaching.layers.pooling import PoolingExplainer
from neurosim.teaching.layers.positions import PositionsExplainer
from neurosim.teaching.layers.recurrent import RecurrentExplainer
from neurosim.teaching.layers.summary import SummaryExplainer
from neurosim.teaching.notation.trace_view import TraceView

# The canvas's menus offer the kinds in this order.
EXPLAINERS: dict[str, LayerExplainer] = {
    "dense": DenseExplainer(),
    "add": AddExplainer(),
    "convolution": ConvolutionExplainer(),
    "pooling": PoolingExplainer(),
    "embedding": EmbeddingExplainer(),
    "recurrent": RecurrentExplainer(),
    "lstm": LstmExplainer(),
    "attention": AttentionExplainer(),
    "positions": PositionsExplainer(),
    "norm": NormExplainer(),
    "summary": SummaryExplainer(),
}


def explainer_of(trace_view: TraceView, layer: int) -> LayerExplainer:
    """Return the explainer for a layer's kind."""
    return EXPLAINERS[trace_view.spec(layer).kind]

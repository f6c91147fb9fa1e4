"""How each kind of layer is told: in words, as formulas over its numbers, and as Python."""

from neurosim.teaching.kinds.add import AddTelling
from neurosim.teaching.kinds.attention import AttentionTelling
from neurosim.teaching.kinds.convolution import ConvolutionTelling
from neurosim.teaching.kinds.dense import DenseTelling
from neurosim.teaching.kinds.embedding import EmbeddingTelling
from neurosim.teaching.kinds.lstm import LstmTelling
from neurosim.teaching.kinds.norm import NormTelling
from neurosim.teaching.kinds.pooling import PoolingTelling
from neurosim.teaching.kinds.positions import PositionsTelling
from neurosim.teaching.kinds.recurrent import RecurrentTelling
from neurosim.teaching.kinds.summary import SummaryTelling
from neurosim.teaching.kinds.telling import Telling
from neurosim.teaching.working import Working

TELLINGS: dict[str, Telling] = {
    "dense": DenseTelling(),
    "add": AddTelling(),
    "norm": NormTelling(),
    "convolution": ConvolutionTelling(),
    "pooling": PoolingTelling(),
    "embedding": EmbeddingTelling(),
    "positions": PositionsTelling(),
    "recurrent": RecurrentTelling(),
    "lstm": LstmTelling(),
    "attention": AttentionTelling(),
    "summary": SummaryTelling(),
}


def telling_of(working: Working, layer: int) -> Telling:
    return TELLINGS[working.book.shape.plans[layer].kind]

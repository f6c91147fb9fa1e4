"""The kinds of layer, one in each file.

A file opens with the layer's mathematics, as a plain NumPy function for one example. Then comes its
`LayerSpec`, which describes it, and its `Layer`, which runs both passes quickly on a whole batch.

A new kind needs such a file, a `LayerExplainer` in `teaching/layers`, and an entry in the list of
each folder. Its options are fields of its spec: see `options.py`. The keys of the project file, the
checks, the canvas, the report and the exports follow. `tests/new_layer_kinds` has examples.
"""

from neurosim.engine.layers.add import AddSpec
from neurosim.engine.layers.attention import AttentionSpec
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.engine.layers.dense import DenseSpec
from neurosim.engine.layers.embedding import EmbeddingSpec
from neurosim.engine.layers.layer import INPUTS, Inputs, Layer
from neurosim.engine.layers.lstm import LstmSpec
from neurosim.engine.layers.norm import NormSpec
from neurosim.engine.layers.pooling import PoolingSpec
from neurosim.engine.layers.positions import PositionsSpec
from neurosim.engine.layers.recurrent import RecurrentSpec
from neurosim.engine.layers.spec import LayerSpec, UnitAddress
from neurosim.engine.layers.summary import SummarySpec

__all__ = ["INPUTS", "LAYER_SPECS", "Inputs", "Layer", "LayerSpec", "UnitAddress"]


# To add a kind, list its spec here and its explainer in `teaching/layers/__init__.py`.
_SPECS: tuple[type[LayerSpec], ...] = (
    DenseSpec,
    AddSpec,
    NormSpec,
    ConvolutionSpec,
    PoolingSpec,
    EmbeddingSpec,
    PositionsSpec,
    RecurrentSpec,
    AttentionSpec,
    LstmSpec,
    SummarySpec,
)
LAYER_SPECS: dict[str, type[LayerSpec]] = {spec.kind: spec for spec in _SPECS}

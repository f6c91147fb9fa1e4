"""Attention: each position matches its query with every key, and takes a mix of the values."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec import Meta

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import InnerValue, Layer, LayerContext
from neurosim.engine.layers.options import LayerError, LayerPlace, NewLayer, Option, OptionValues
from neurosim.engine.layers.spec import LayerSpec, Names
from neurosim.language import subscript, tr


def attention(
    x: Floats, weights: Floats, biases: Floats, heads: int, causal: bool, scaled: bool
) -> Floats:
    """Return for each position a mix of the values, by how well their keys match its query.

    Shapes: x (positions, inputs), weights (inputs, 3 * units), biases (3 * units,),
    result (positions, units).
    """
    qkv = x @ weights + biases
    # The queries, the keys and the values are each (heads, positions, units of a head).
    q, k, v = qkv.reshape(len(x), 3, heads, -1).transpose(1, 2, 0, 3)
    # The scores and the shares are (heads, queries, keys).
    scores = q @ k.transpose(0, 2, 1)
    if scaled:
        scores = scores / np.sqrt(q.shape[-1])
    if causal:
        scores = np.where(np.tri(len(x)), scores, -np.inf)
    # A softmax over the keys turns each query's scores into shares that add up to 1.
    shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares /= shares.sum(axis=-1, keepdims=True)
    return np.hstack(shares @ v)


QUERY = InnerValue("q", is_apart=True)
KEY = InnerValue("k", is_apart=True)
VALUE = InnerValue("v", is_apart=True)
# In the order of the weights' columns.
PARTS = QUERY, KEY, VALUE
PART_DELTAS = tuple(
    InnerValue("δ" + part.symbol, is_backward=True, is_apart=True) for part in PARTS
)
# A head has one of each of these for every pair of a query and a key. A share is what papers call
# an attention weight.
SCORE = InnerValue("s", is_shared=True)
SHARE = InnerValue("a", is_shared=True)
SHARE_ERROR = InnerValue("δa", is_shared=True, is_backward=True)
SCORE_DELTA = InnerValue("δs", is_shared=True, is_backward=True)
PAIRS = SCORE, SHARE, SHARE_ERROR, SCORE_DELTA
# What a masked key's score is lowered by. Unlike infinity, it can be multiplied by 0.
_MASKED = 1e30


@dataclass(frozen=True)
class AttentionSpec(LayerSpec):
    """Describes self-attention. Its weights have a block of columns for each of `PARTS`."""

    heads: Option[Annotated[int, Meta(ge=1, le=64)]] = 1
    # No position looks at a later one.
    causal: Option[bool] = False
    # The scores are divided by the square root of a head's width.
    scaled: Option[bool] = True

    kind = "attention"
    required_form = "sequence"
    columns_per_unit = 3
    max_sources = 1

    def infer_output_shape(self, units: int) -> tuple[int, ...]:
        if units % self.heads:
            raise LayerError("heads", tr("The heads must share the {n} units equally.", n=units))
        return super().infer_output_shape(units)

    @classmethod
    def new_layer(cls, place: LayerPlace) -> NewLayer:
        """A network that answers at each position must not see the later ones."""
        options = {"causal": True} if place.answers_each_position else {}
        return super().new_layer(place)._replace(options=options)

    @classmethod
    def options_for_units(cls, options: OptionValues, units: int) -> OptionValues:
        return {"heads": math.gcd(options["heads"], units)} if "heads" in options else {}

    @property
    def rows(self) -> int:
        return self.widths[0] + 1

    @property
    def head_width(self) -> int:
        return self.output_shape[0] // self.heads

    @property
    def flops(self) -> int:
        for_each_pair = 2 * self.output_shape[0] + 30 * self.heads
        return (self.parameter_count + for_each_pair * self.positions) * self.positions

    @property
    def calls(self) -> int:
        return 8

    @cached_property
    def inner(self) -> tuple[InnerValue, ...]:
        pairs = (pair._replace(key=key) for pair in PAIRS for key in range(self.positions))
        return *PARTS, *pairs, *PART_DELTAS

    def head_of(self, unit: int) -> int:
        return self.column_of(unit) // self.head_width

    def units_of(self, head: int, position: int) -> range:
        """Return a head's units at one position."""
        return self.units_at(position)[head * self.head_width : (head + 1) * self.head_width]

    def keys_of(self, position: int, length: int) -> range:
        """Return the positions that a query looks at, in an example of this length."""
        return range(min(position + 1, length) if self.causal else length)

    def holder(self, inner: InnerValue, unit: int) -> int:
        if not inner.is_shared:
            return unit
        # A head's first unit already needs the shares, but their errors need its last unit's δ.
        units = self.units_of(self.head_of(unit), self.position_of(unit))
        return units[-1] if inner.is_backward else units[0]

    def inner_row(self, inner: InnerValue, unit: int) -> int:
        if not inner.is_shared:
            return unit
        return self.head_of(unit) * self.positions + self.position_of(unit)

    def has_inner(self, inner: InnerValue, unit: int, length: int) -> bool:
        if not super().has_inner(inner, unit, length):
            return False
        return inner.key is None or inner.key in self.keys_of(self.position_of(unit), length)

    def shared_inner_name(self, names: Names, layer: int, inner: InnerValue, unit: int) -> str:
        head = subscript(self.head_of(unit) + 1) if self.heads > 1 else ""
        return f"{inner.symbol}{head}[{self.position_of(unit) + 1}→{(inner.key or 0) + 1}]"

    def convention_notes(self) -> list[str]:
        scaled = tr("scores divided by √{n}", n=self.head_width)
        notes = [scaled if self.scaled else tr("unscaled scores")]
        return [*notes, tr("no position looks ahead")] if self.causal else notes

    def build(self, context: LayerContext) -> Layer:
        return Attention(self, context)


class Attention(Layer):
    """Computes `attention` for a batch, and its gradients.

    The network orders a sequence's columns position by position. This layer reorders them example
    by example, so that one head of one example is a matrix.
    """

    def __init__(self, spec: AttentionSpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        self.spec = spec
        units, length = spec.output_shape
        # These have their columns example by example. The input's last row stays 1, for the bias.
        self._input = self._ones_with_rows(spec.rows)
        self._qkv = self._ones_with_rows(3 * units)
        self._mixed = self._ones_with_rows(units)
        self._mixed_deltas = self._ones_with_rows(units)
        self._qkv_deltas = self._ones_with_rows(3 * units)
        self._input_errors = self._ones_with_rows(spec.bias_row)
        self.q, self.k, self.v = np.split(self._by_head(self._qkv), 3, axis=-4)
        self.dq, self.dk, self.dv = np.split(self._by_head(self._qkv_deltas), 3, axis=-4)
        self._mixed_by_head = self._by_head(self._mixed)
        self._mixed_deltas_by_head = self._by_head(self._mixed_deltas)
        # The scores become the shares in place, and the shares' errors become the scores' deltas.
        self._shares_by_key, self._shares = self._array_of_pairs()
        self._score_deltas_by_key, self._score_deltas = self._array_of_pairs()
        self._scale = 1 / math.sqrt(spec.head_width) if spec.scaled else 1
        # NumPy finds a sum quickest as a product with ones.
        self._ones = np.ones((1, length), self.dtype)
        later_keys = np.tril(np.full((length, length), _MASKED, self.dtype), -1)
        self._causal_mask = np.tile(later_keys, spec.heads * context.examples)

    def _ones_with_rows(self, rows: int) -> Array:
        return np.ones((*self.stack, rows, self.sum.shape[-1]), self.dtype)

    def _by_head(self, values: Array) -> Array:
        """Return a view of such an array as (heads, examples, units of a head, positions)."""
        shape = (-1, self.spec.head_width, self.context.examples, self.spec.positions)
        return values.reshape(*self.stack, *shape).swapaxes(-3, -2)

    def _array_of_pairs(self) -> tuple[Array, Array]:
        """Return one new array as (keys, all else), and as (heads, examples, keys, queries).

        With the keys first, the softmax works on a few long rows, which is quick.
        """
        length = self.spec.positions
        values = self.zeros(length, self.spec.heads, self.context.examples, length)
        return values.reshape(*self.stack, length, -1), np.moveaxis(values, -4, -2)

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        self._order_by_example(self.input[..., :-1, :], out=self._input[..., :-1, :])
        # The queries, the keys and the values are a dense layer.
        np.matmul(self.weights.mT, self._input, out=self._qkv)
        # score[query, key] = query · key / √width
        np.matmul(self.k.mT, self.q, out=self._shares)
        by_key = self._shares_by_key
        by_key *= self._scale
        present = self.context.inputs.present
        if self.spec.causal:
            # Padding comes last, so this hides it too.
            by_key -= self._causal_mask
        elif not present.all():
            self._shares -= (1 - present.mT[..., None, :, :, None]) * _MASKED
        # share = softmax(score), over the keys
        by_key -= np.maximum.reduce(by_key, axis=-2, keepdims=True)
        np.exp(by_key, out=by_key)
        by_key *= 1 / (self._ones @ by_key)
        # sum[query] = Σ share[query, key] · value[key]
        np.matmul(self.v, self._shares, out=self._mixed_by_head)
        self._order_by_position(self._mixed, out=self.sum)

    def backward(self) -> None:
        self._order_by_example(self.delta, out=self._mixed_deltas)
        deltas = self._mixed_deltas_by_head
        # δv[key] = Σ share[query, key] · delta[query]
        np.matmul(deltas, self._shares.mT, out=self.dv)
        # δa[query, key] = delta[query] · value[key]
        np.matmul(self.v.mT, deltas, out=self._score_deltas)
        # δs = share · (δa − Σ share · δa)
        by_key = self._score_deltas_by_key
        by_key -= self._ones @ (by_key * self._shares_by_key)
        by_key *= self._shares_by_key
        # δq[query] = Σ δs · key / √width, and δk[key] = Σ δs · query / √width
        np.matmul(self.k, self._score_deltas, out=self.dq)
        np.matmul(self.q, self._score_deltas.mT, out=self.dk)
        self._qkv_deltas[..., : 2 * self.spec.output_shape[0], :] *= self._scale
        # From here on it is a dense layer's backward pass.
        np.matmul(self._input, self._qkv_deltas.mT, out=self.gradient)
        for edge in self.gradient_edges:
            np.matmul(self.weights[..., :-1, :], self._qkv_deltas, out=self._input_errors)
            self._order_by_position(self._input_errors, out=edge.share)
            if edge.accumulates:
                edge.add_share()

    def reveal(self) -> dict[InnerValue, Array]:
        revealed: dict[InnerValue, Array] = {}
        for parts, values in ((PARTS, self._qkv), (PART_DELTAS, self._qkv_deltas)):
            reordered = np.zeros_like(values)
            self._order_by_position(values, out=reordered)
            revealed.update(zip(parts, np.split(reordered, 3, axis=-2), strict=True))
        pairs = {
            SCORE: self.k.mT @ self.q * self._scale,
            SHARE: self._shares,
            SHARE_ERROR: self.v.mT @ self._mixed_deltas_by_head,
            SCORE_DELTA: self._score_deltas,
        }
        for inner, values in pairs.items():
            # Each key gets an array of shape (heads, queries · examples).
            for key, of_key in enumerate(np.moveaxis(values, (-2, -3), (0, -1))):
                revealed[inner._replace(key=key)] = of_key.reshape(*self.stack, self.spec.heads, -1)
        return revealed

    def _order_by_example(self, values: Array, out: Array) -> None:
        """Copy columns that go position by position, so that they go example by example."""
        shape = (*out.shape[:-1], self.spec.positions, self.context.examples)
        out.reshape(*shape[:-2], shape[-1], -1, copy=False)[...] = values.reshape(shape).mT

    def _order_by_position(self, values: Array, out: Array) -> None:
        """Copy columns that go example by example, so that they go position by position."""
        shape = (*out.shape[:-1], self.context.examples, self.spec.positions)
        out.reshape(*shape[:-2], shape[-1], -1, copy=False)[...] = values.reshape(shape).mT

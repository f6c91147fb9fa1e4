"""Attention: each position matches its query with every key, and takes a mix of the values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import InnerValue, Layer, LayerContext, LayerSpec, Source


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


# In the order of the weights' columns.
QUERY, KEY, VALUE = PARTS = tuple(InnerValue(symbol, is_apart=True) for symbol in "qkv")
PART_DELTAS = tuple(
    InnerValue("δ" + part.symbol, is_backward=True, is_apart=True) for part in PARTS
)
# A head has one of each for every query and key.
SCORE, SHARE = InnerValue("s", True), InnerValue("a", True)
SHARE_ERROR, SCORE_DELTA = InnerValue("δa", True, True), InnerValue("δs", True, True)
PAIRS = SCORE, SHARE, SHARE_ERROR, SCORE_DELTA
# What a hidden key's score is lowered by. Unlike infinity, it can be multiplied by 0.
_HIDDEN = 1e30


@dataclass(frozen=True)
class AttentionSpec(LayerSpec):
    heads: int = 1
    # No position looks at a later one.
    causal: bool = False
    scaled: bool = True

    kind = "attention"
    parts, most_reads = 3, 1

    @property
    def options(self) -> dict[str, object]:
        return {"heads": self.heads, "causal": self.causal, "scaled": self.scaled}

    @property
    def rows(self) -> int:
        return self.widths[0] + 1

    @property
    def head_width(self) -> int:
        return self.output_shape[0] // self.heads

    @property
    def flops(self) -> int:
        return (
            self.parameter_count + (2 * self.output_shape[0] + 30 * self.heads) * self.positions
        ) * self.positions

    @property
    def calls(self) -> int:
        return 8

    @cached_property
    def inner(self) -> tuple[InnerValue, ...]:
        pairs = (each._replace(key=key) for each in PAIRS for key in range(self.positions))
        return *PARTS, *pairs, *PART_DELTAS

    def head_of(self, unit: int) -> int:
        return self.column_of(unit) // self.head_width

    def units_of(self, head: int, position: int) -> range:
        return self.at(position)[head * self.head_width : (head + 1) * self.head_width]

    def keys_of(self, position: int, length: int) -> range:
        """The positions that a query looks at, in an example of this length."""
        return range(min(position + 1, length) if self.causal else length)

    def holder(self, inner: InnerValue, unit: int) -> int:
        """A head's first unit needs its shares, and their errors need the δ of its last."""
        units = self.units_of(self.head_of(unit), self.position_of(unit))
        return units[-inner.is_backward] if inner.is_shared else unit

    def inner_row(self, inner: InnerValue, unit: int) -> int:
        row = self.head_of(unit) * self.positions + self.position_of(unit)
        return row if inner.is_shared else unit

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return drawn(self.bias_row, self.columns)

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        return Attention(self, sources, weights, gradient, context)


class Attention(Layer):
    """Its own arrays have each example's positions side by side, so that a head of an example is
    one matrix. The pairs stand by key first, which makes the softmax a sum of long rows.
    """

    spec: AttentionSpec

    def __init__(
        self,
        spec: AttentionSpec,
        sources: Sequence[Source],
        weights: Array,
        gradient: Array,
        context: LayerContext,
    ) -> None:
        super().__init__(spec, sources, weights, gradient, context)
        stack, length, examples = weights.shape[:-2], spec.positions, context.examples

        def rows(count: int) -> Array:
            return np.ones((*stack, count, examples * length), weights.dtype)

        def by_head(values: Array) -> Array:
            """[head, example, unit of the head, position]"""
            return values.reshape(*stack, -1, spec.head_width, examples, length).swapaxes(-3, -2)

        def pairs() -> tuple[Array, Array]:
            """[key, all else], and the same as [head, example, key, query]"""
            values = np.zeros((*stack, length, spec.heads, examples, length), weights.dtype)
            return values.reshape(*stack, length, -1), np.moveaxis(values, -4, -2)

        self._read, self._mixed, self._errors = map(
            rows, (spec.rows, spec.output_shape[0], spec.output_shape[0])
        )
        self._handed, self._parts, self._deltas = map(
            rows, (spec.bias_row, spec.columns, spec.columns)
        )
        self.q, self.k, self.v = np.split(by_head(self._parts), 3, axis=-4)
        self.dq, self.dk, self.dv = np.split(by_head(self._deltas), 3, axis=-4)
        self._mixed_by_head, self._errors_by_head = by_head(self._mixed), by_head(self._errors)
        (self.shares, self._shares), (self.slopes, self._slopes) = pairs(), pairs()
        self._factor = 1 / math.sqrt(spec.head_width) if spec.scaled else 1
        self._ones = np.ones((1, length), weights.dtype)
        later = np.tril(np.full((length, length), _HIDDEN, weights.dtype), -1)
        self._later = np.tile(later, spec.heads * examples)

    def forward(self) -> None:
        self.input, shares = self.sources[0].output_with_bias, self.shares
        self._turn(self.input[..., :-1, :], self._read[..., :-1, :])
        # Queries, keys and values are a dense layer.
        np.matmul(self.weights.mT, self._read, out=self._parts)
        # score[query, key] = query · key / √width
        np.matmul(self.k.mT, self.q, out=self._shares)
        shares *= self._factor
        if self.spec.causal:
            # Padding comes last, so this hides it too.
            shares -= self._later
        elif not (present := self.context.inputs.present).all():
            self._shares -= (1 - present.mT[..., None, :, :, None]) * _HIDDEN
        # share = softmax(score), over the keys
        shares -= np.maximum.reduce(shares, axis=-2, keepdims=True)
        np.exp(shares, out=shares)
        shares *= 1 / (self._ones @ shares)
        # sum[query] = Σ share[query, key] · value[key]
        np.matmul(self.v, self._shares, out=self._mixed_by_head)
        self._turn_back(self._mixed, self.sum)

    def backward(self) -> None:
        self._turn(self.delta, self._errors)
        errors, slopes = self._errors_by_head, self.slopes
        # δv[key] = Σ share[query, key] · delta[query]
        np.matmul(errors, self._shares.mT, out=self.dv)
        # δa[query, key] = delta[query] · value[key]
        np.matmul(self.v.mT, errors, out=self._slopes)
        # δs = share · (δa − Σ share · δa)
        slopes -= self._ones @ (slopes * self.shares)
        slopes *= self.shares
        # δq[query] = Σ δs · key / √width, and δk[key] = Σ δs · query / √width
        np.matmul(self.k, self._slopes, out=self.dq)
        np.matmul(self.q, self._slopes.mT, out=self.dk)
        self._deltas[..., : 2 * self.spec.output_shape[0], :] *= self._factor
        np.matmul(self._read, self._deltas.mT, out=self.gradient)
        for route in self.routes:
            np.matmul(self.weights[..., :-1, :], self._deltas, out=self._handed)
            self._turn_back(self._handed, route.share)
            if route.adds:
                route.add()

    def reveal(self) -> dict[InnerValue, Array]:
        found: dict[InnerValue, Array] = {}
        for inners, values in ((PARTS, self._parts), (PART_DELTAS, self._deltas)):
            self._turn_back(values, turned := np.zeros_like(values))
            found |= dict(zip(inners, np.split(turned, 3, axis=-2), strict=True))
        scores, errors = self.k.mT @ self.q * self._factor, self.v.mT @ self._errors_by_head
        for inner, pairs in zip(PAIRS, (scores, self._shares, errors, self._slopes), strict=True):
            by_key = np.moveaxis(pairs, (-2, -3), (0, -1))
            laid = by_key.reshape(*by_key.shape[:-3], self.spec.heads, -1)
            found |= {inner._replace(key=key): values for key, values in enumerate(laid)}
        return found

    def _turn(self, values: Array, out: Array) -> None:
        """From the network's order of columns, by position first, to this layer's."""
        shape = (*out.shape[:-1], self.spec.positions, self.context.examples)
        out.reshape(*shape[:-2], shape[-1], -1, copy=False)[...] = values.reshape(shape).mT

    def _turn_back(self, values: Array, out: Array) -> None:
        shape = (*out.shape[:-1], self.context.examples, self.spec.positions)
        out.reshape(*shape[:-2], shape[-1], -1, copy=False)[...] = values.reshape(shape).mT

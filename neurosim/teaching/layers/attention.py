"""Attention, told."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.attention import (
    KEY,
    PART_DELTAS,
    PARTS,
    QUERY,
    SCORE,
    SCORE_DELTA,
    SHARE,
    SHARE_ERROR,
    VALUE,
    AttentionSpec,
    attention,
)
from neurosim.engine.layers.layer import InnerValue
from neurosim.language import subscript, tr, tr_noop
from neurosim.teaching.layers import explainer
from neurosim.teaching.layers.explainer import LENGTHS, Block, Equation, LayerExplainer, Told
from neurosim.teaching.notation.formulas import Term, apply, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

# Past this, e^score is too large to write, and the largest score is taken from all.
_LARGE_SCORE = 20
_SENTENCES = {
    QUERY: tr_noop(
        "The query is what this position looks for. It is a weighted sum of its inputs."
    ),
    KEY: tr_noop(
        "The key is what this position can be found by. It is a weighted sum of its inputs."
    ),
    VALUE: tr_noop(
        "The value is what this position hands over. It is a weighted sum of its inputs."
    ),
}
_ATTENTION = """class Attention(nn.Module):
    def __init__(self, inputs, units, heads, causal, scaled):
        super().__init__()
        self.qkv = nn.Linear(inputs, 3 * units)
        self.heads, self.causal, self.scale = heads, causal, None if scaled else 1

    def forward(self, x, lengths=None):
        q, k, v = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        seen = None
        if not self.causal:
            seen = torch.arange(x.shape[1], device=x.device) < lengths.view(-1, 1, 1, 1)
        mixed = nn.functional.scaled_dot_product_attention(
            q, k, v, seen, is_causal=self.causal, scale=self.scale
        )
        return mixed.transpose(1, 2).flatten(2)"""


class AttentionRow:
    """One head's numbers for one query."""

    def __init__(self, trace_view: TraceView, q: Quantity) -> None:
        spec = trace_view.formatter.architecture.specs[q.layer]
        assert isinstance(spec, AttentionSpec)
        self.trace_view, self.spec, self.q = trace_view, spec, q._replace(kind="sum", source=0)
        self.head, self.position = spec.head_of(q.unit), spec.position_of(q.unit)
        self.keys = spec.keys_of(self.position, trace_view.trace.lengths[q.example])

    def moved(self, position: int) -> "AttentionRow":
        """The same unit's, at another position."""
        return AttentionRow(
            self.trace_view, self.q._replace(unit=self.q.unit - self.position + position)
        )

    def of(self, inner: InnerValue, key: int | None = None) -> Quantity:
        return self.trace_view.inner(self.q, inner._replace(key=key))

    def along(self, inner: InnerValue | None) -> list[Quantity]:
        """For each of the head's units: an inner value, or else its δ."""
        units = (self.q._replace(unit=k) for k in self.spec.units_of(self.head, self.position))
        return [self.trace_view.inner(q, inner) if inner else q.like("delta") for q in units]

    def match(self, key: int) -> Term:
        """query · key"""
        return _dot(self.along(QUERY), self.moved(key).along(KEY))

    def scaled(self, term: Term) -> Term:
        return term / apply("root", self.spec.head_width) if self.spec.scaled else term

    @property
    def has_large_scores(self) -> bool:
        """Say whether the largest score must be taken from all before e is raised to them."""
        largest = max(self.trace_view.value(self.of(SCORE, key)) for key in self.keys)
        return bool(abs(largest) > _LARGE_SCORE)

    def raised(self) -> list[Term]:
        """e to each score."""
        scores = [self.of(SCORE, key) for key in self.keys]
        largest = max(scores, key=self.trace_view.value)
        is_large = self.has_large_scores
        return [
            apply("exp", operand(s) - operand(largest) if is_large else operand(s)) for s in scores
        ]


class AttentionExplainer(LayerExplainer):
    name = tr_noop("attention")
    factor = tr_noop("attention's slopes")
    words: ClassVar[Mapping[str, str]] = {
        "q": "Query",
        "k": tr_noop("Key"),
        "v": tr_noop("Value"),
        "s": tr_noop("Score"),
        "a": tr_noop("Share"),
        **{each.symbol: tr_noop("Delta") for each in (SHARE_ERROR, SCORE_DELTA, *PART_DELTAS)},
    }
    numpy_function = staticmethod(attention)

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        row = AttentionRow(trace_view, q)
        shares, values = (
            [row.of(SHARE, k) for k in row.keys],
            [row.moved(k).of(VALUE) for k in row.keys],
        )
        return Told(
            tr("The mix takes each position's value, times its share."), _dot(shares, values)
        )

    def inner(self, trace_view: TraceView, q: Quantity) -> Told:
        row, inner = AttentionRow(trace_view, q), trace_view.formatter.architecture.inner[q.source]
        if inner in PARTS:
            column = PARTS.index(inner) * row.spec.output_shape[0] + row.spec.column_of(q.unit)
            return Told(tr(_SENTENCES[inner]), self.weighted(trace_view, q, column))
        if inner.key is not None:
            return _of_a_pair(row, inner._replace(key=None), inner.key)
        if inner == PART_DELTAS[0]:
            slopes, keys = (
                [row.of(SCORE_DELTA, k) for k in row.keys],
                [row.moved(k).of(KEY) for k in row.keys],
            )
            sentence = tr(
                "A query is in each of its scores, so it takes each one's δ, times that key."
            )
            return Told(sentence, row.scaled(_dot(slopes, keys)))
        rows = (row.moved(t) for t in trace_view.positions(q.layer, q.example))
        askers = [each for each in rows if row.position in each.keys]
        if inner == PART_DELTAS[1]:
            slopes = [each.of(SCORE_DELTA, row.position) for each in askers]
            sentence = tr(
                "A key is in the score of each query that sees it, and takes each one's δ, times "
                "that query."
            )
            return Told(sentence, row.scaled(_dot(slopes, [each.of(QUERY) for each in askers])))
        shares = [each.of(SHARE, row.position) for each in askers]
        sentence = tr("A value takes the δ of each mix that it went into, times its share there.")
        return Told(sentence, _dot(shares, [each.q.like("delta") for each in askers]))

    def delta(self, trace_view: TraceView, q: Quantity, column: int) -> Quantity:
        part = column // trace_view.formatter.architecture.output_shape(q.layer)[0]
        return trace_view.inner(super().delta(trace_view, q, column), PART_DELTAS[part])

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        first = AttentionRow(trace_view, Quantity("sum", layer, example=example))
        spec, notes = first.spec, []
        definitions, lines = _projections(trace_view, layer, names[0], example)
        if spec.causal:
            lines.append(["M =", _by_pair(first, lambda row, key: 0.0, hidden=-math.inf)])
            notes.append(tr("The mask M hides later positions: e to −∞ is 0."))
        mixes = []
        for head in explainer.some(spec.heads):
            if head is None:
                mixes.append("…")
                continue
            n = subscript(head + 1) if spec.heads > 1 else ""
            own = AttentionRow(trace_view, first.q._replace(unit=spec.units_of(head, 0)[0]))
            scores = _by_pair(own, lambda row, key: row.of(SCORE, key), hidden=-math.inf)
            shares = _by_pair(own, lambda row, key: row.of(SHARE, key), hidden=0.0)
            lines.append(explainer.named((_scores_symbols(spec, n), scores), (f"A{n}", shares)))
            mixes.append(f"A{n} · V{n}")
        symbols, n = mixes[0], ""
        if spec.heads > 1:
            symbols, n = f"[{' &nbsp;'.join(mixes)}]", "ᵢ"
            notes.append(
                tr(
                    "The heads divide the columns of Q, K and V in order, {n} each.",
                    n=spec.head_width,
                )
            )
        definitions.insert(0, f"A{n} = softmax({_scores_symbols(spec, n)})")
        return Equation(symbols, lines, definitions, " ".join(notes), is_by_name=True)

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        assert isinstance(spec, AttentionSpec)
        return [f"z = attention({names[0]}, W{number}, B{number}, {_settings(spec)})"]

    def module(self, spec: LayerSpec) -> str:
        assert isinstance(spec, AttentionSpec)
        return f"Attention({spec.bias_row}, {spec.output_shape[0]}, {_settings(spec)})"

    def call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        """Padding comes last, so a position that never looks ahead cannot see it."""
        assert isinstance(spec, AttentionSpec)
        return f"{module}({names[0]}{f', {LENGTHS}' * (not spec.causal)})"

    def parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        return {f"qkv.{key}": values for key, values in super().parameters(spec, matrix).items()}

    def torch_source(self, spec: LayerSpec) -> str:
        return _ATTENTION


def _projections(
    trace_view: TraceView, layer: int, read: str, example: int
) -> tuple[list[str], list[list[Block | str]]]:
    """Return how Q, K and V are made from what the layer reads, in symbols and in numbers."""
    formatter, spec = trace_view.formatter, trace_view.formatter.architecture.specs[layer]
    inputs, sign = (
        explainer.passed(trace_view, spec.sources[0], example),
        explainer.bias_sign(trace_view),
    )
    definitions, lines = [], []
    for place, part in enumerate(PARTS):
        letter, units = part.symbol.upper(), spec.output_shape[0]
        suffix = f"{subscript(layer + 1)}<sup>{letter}</sup>"
        product = f"{read} · {formatter.weight.upper()}{suffix}"
        definitions.append(f"{letter} = {product} {sign} {formatter.bias}{suffix}")
        columns = range(place * units, (place + 1) * units)
        weights = explainer.matrices(trace_view, layer, example, range(spec.bias_row), columns)
        biases = explainer.matrices(
            trace_view, layer, example, range(spec.bias_row, spec.rows), columns
        )
        values = explainer.inner_block(trace_view, layer, example, part)
        line: list[Block | str] = [f"{letter} =", inputs, "·", weights, sign, biases, "=", values]
        lines.append(line)
    return definitions, lines


def _scores_symbols(spec: AttentionSpec, head: str) -> str:
    """Return a head's scores in symbols, with the scale and the mask if the layer has them."""
    symbols = f"Q{head} · K{head}ᵀ"
    if spec.scaled:
        symbols += f" / √{spec.head_width}"
    if spec.causal:
        symbols += " + M"
    return symbols


def _by_pair(
    first: AttentionRow, seen: Callable[[AttentionRow, int], Quantity | float], hidden: float
) -> Block:
    """Return a head's matrix with a row for each query and a column for each key."""

    def cell(query: int | None, key: int | None) -> Quantity | float | None:
        if query is None or key is None:
            return None
        row = first.moved(query)
        return seen(row, key) if key in row.keys else hidden

    positions = explainer.some(first.trace_view.trace.lengths[first.q.example])
    return [[cell(query, key) for key in positions] for query in positions]


def _settings(spec: AttentionSpec) -> str:
    return f"heads={spec.heads}, causal={spec.causal}, scaled={spec.scaled}"


def _of_a_pair(row: AttentionRow, inner: InnerValue, key: int) -> Told:
    if inner == SCORE:
        sentence = tr(
            "The score says how well the query matches the key: multiply them unit by unit, and "
            "add up."
        )
        if row.spec.scaled:
            sentence += " " + tr("Dividing by the root of their width keeps it small.")
        return Told(sentence, row.scaled(row.match(key)))
    if inner == SHARE:
        raised = row.raised()
        sentence = tr("Softmax turns a query's scores into shares, which add up to 1.")
        return Told(sentence, raised[key] / total(raised))
    if inner == SHARE_ERROR:
        sentence = tr(
            "A share multiplies a value in each unit of the head, and takes each one's δ times "
            "that value."
        )
        return Told(sentence, _dot(row.along(None), row.moved(key).along(VALUE)))
    shared = _dot(*([row.of(each, k) for k in row.keys] for each in (SHARE, SHARE_ERROR)))
    sentence = tr("In a softmax each score moves every share, so all of their δ count.")
    return Told(
        sentence, operand(row.of(SHARE, key)) * (operand(row.of(SHARE_ERROR, key)) - shared)
    )


def _dot(these: Sequence[Quantity], those: Sequence[Quantity]) -> Term:
    return total(operand(one) * operand(other) for one, other in zip(these, those, strict=True))

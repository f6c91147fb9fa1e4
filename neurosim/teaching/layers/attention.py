"""The explanations and the exported code for attention."""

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
from neurosim.engine.layers.options import OptionValues
from neurosim.engine.layers.spec import Form
from neurosim.language import subscript, tr, tr_noop, trn
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation, MatrixCells, shown_indices
from neurosim.teaching.layers.explainer import (
    LENGTHS,
    Derivation,
    LayerExplainer,
    Misreading,
    bias_sign,
    bias_symbol,
    matrix_symbol,
)
from neurosim.teaching.layers.menus import OptionMenu, number_menu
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
    """Finds the addresses of one head's numbers for one query: a row of its attention matrix."""

    def __init__(self, trace_view: TraceView, q: Quantity) -> None:
        spec = trace_view.spec(q.layer)
        assert isinstance(spec, AttentionSpec)
        self.trace_view = trace_view
        self.spec = spec
        self.q = q._replace(kind="sum", source=0)
        self.head = spec.head_of(q.unit)
        self.position = spec.position_of(q.unit)
        # The positions that this query looks at.
        self.keys = spec.keys_of(self.position, trace_view.trace.lengths[q.example])

    def moved(self, position: int) -> "AttentionRow":
        """Return the row of the same unit at another position."""
        return AttentionRow(
            self.trace_view, self.q._replace(unit=self.q.unit - self.position + position)
        )

    def of(self, inner: InnerValue, key: int | None = None) -> Quantity:
        """Return an inner value of this unit, or of this query and a key."""
        return self.trace_view.inner(self.q, inner._replace(key=key))

    def for_each_key(self, inner: InnerValue) -> list[Quantity]:
        """Return an inner value of this query and each key that it looks at."""
        return [self.of(inner, key) for key in self.keys]

    def along(self, inner: InnerValue | None) -> list[Quantity]:
        """Return for each of the head's units an inner value, or its δ if `inner` is None."""
        units = (
            self.q._replace(unit=unit) for unit in self.spec.units_of(self.head, self.position)
        )
        return [self.trace_view.inner(q, inner) if inner else q.with_kind("delta") for q in units]

    def match(self, key: int) -> Term:
        """Return this query's dot product with the key at a position."""
        return _dot(self.along(QUERY), self.moved(key).along(KEY))

    def scaled(self, term: Term) -> Term:
        """Return a term divided by the root of the head's width, if the layer does that."""
        return term / apply("root", self.spec.head_width) if self.spec.scaled else term

    @property
    def has_large_scores(self) -> bool:
        """Whether the largest score must be subtracted from all before e is raised to them."""
        largest = max(self.trace_view.value(self.of(SCORE, key)) for key in self.keys)
        return bool(abs(largest) > _LARGE_SCORE)

    def raised(self) -> list[Term]:
        """Return e to the power of each score, which are the terms of the softmax."""
        scores = self.for_each_key(SCORE)
        if not self.has_large_scores:
            return [apply("exp", operand(score)) for score in scores]
        largest = max(scores, key=self.trace_view.value)
        return [apply("exp", operand(score) - operand(largest)) for score in scores]


class AttentionExplainer(LayerExplainer):
    """Explains attention."""

    name = tr_noop("attention")
    chain_rule_factor = tr_noop("attention's slopes")
    words: ClassVar[Mapping[str, str]] = {
        "q": "Query",
        "k": tr_noop("Key"),
        "v": tr_noop("Value"),
        "s": tr_noop("Score"),
        "a": tr_noop("Share"),
        **{inner.symbol: tr_noop("Delta") for inner in (SHARE_ERROR, SCORE_DELTA, *PART_DELTAS)},
    }
    numpy_function = staticmethod(attention)
    add_entries: ClassVar[Mapping[Form, str]] = {"sequence": tr_noop("An attention layer")}
    option_switches: ClassVar[Mapping[str, str]] = {
        "causal": tr_noop("Causal: no position sees a later one"),
        "scaled": tr_noop("Scale the scores"),
    }

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        row = AttentionRow(trace_view, q)
        values = [row.moved(key).of(VALUE) for key in row.keys]
        sentence = tr("The mix takes each position's value, times its share.")
        return Derivation(sentence, _dot(row.for_each_key(SHARE), values))

    def explain_inner(self, trace_view: TraceView, q: Quantity) -> Derivation:
        row = AttentionRow(trace_view, q)
        inner = trace_view.formatter.architecture.inner[q.source]
        if inner in PARTS:
            column = PARTS.index(inner) * row.spec.output_shape[0] + row.spec.column_of(q.unit)
            return Derivation(tr(_SENTENCES[inner]), self.weighted_sum(trace_view, q, column))
        if inner.key is not None:
            return _explain_pair(row, inner._replace(key=None), inner.key)
        return _explain_part_delta(row, PARTS[PART_DELTAS.index(inner)])

    def delta_of_column(self, trace_view: TraceView, q: Quantity, column: int) -> Quantity:
        part = column // trace_view.formatter.architecture.output_shape(q.layer)[0]
        return trace_view.inner(super().delta_of_column(trace_view, q, column), PART_DELTAS[part])

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        first = AttentionRow(trace_view, Quantity("sum", layer, example=example))
        spec = first.spec
        notes = []
        definitions, lines = _projections(trace_view, layer, names[0], example)
        if spec.causal:
            lines.append(["M =", _by_pair(first, lambda row, key: 0.0, hidden=-math.inf)])
            notes.append(tr("The mask M hides later positions: e to −∞ is 0."))
        mixes = []
        for head in shown_indices(spec.heads):
            if head is None:
                mixes.append("…")
                continue
            suffix = subscript(head + 1) if spec.heads > 1 else ""
            of_head = AttentionRow(trace_view, first.q._replace(unit=spec.units_of(head, 0)[0]))
            scores = _by_pair(of_head, lambda row, key: row.of(SCORE, key), hidden=-math.inf)
            shares = _by_pair(of_head, lambda row, key: row.of(SHARE, key), hidden=0.0)
            lines.append(
                blocks.named_line((_scores_symbols(spec, suffix), scores), (f"A{suffix}", shares))
            )
            mixes.append(f"A{suffix} · V{suffix}")
        symbols = mixes[0]
        suffix = ""
        if spec.heads > 1:
            symbols = f"[{' &nbsp;'.join(mixes)}]"
            suffix = "ᵢ"
            notes.append(
                tr(
                    "The heads divide the columns of Q, K and V in order, {n} each.",
                    n=spec.head_width,
                )
            )
        definitions.insert(0, f"A{suffix} = softmax({_scores_symbols(spec, suffix)})")
        return Equation(symbols, lines, definitions, " ".join(notes), is_by_name=True)

    def misreadings(self, trace_view: TraceView, q: Quantity) -> list[Misreading]:
        inner = trace_view.architecture.inner
        if q.kind != "inner" or inner[q.source]._replace(key=None) != SCORE:
            return []
        query = inner.index(QUERY)
        key = inner.index(KEY)

        def swapped(value: Quantity) -> Quantity:
            return value._replace(source=key if value.source == query else query)

        hint = tr("The query belongs to the position that looks, and the key to the other.")
        return [Misreading("query and key swapped", hint, swapped)]

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        assert isinstance(spec, AttentionSpec)
        return [f"z = attention({names[0]}, W{number}, B{number}, {_settings(spec)})"]

    def torch_module(self, spec: LayerSpec) -> str:
        assert isinstance(spec, AttentionSpec)
        return f"Attention({spec.bias_row}, {spec.output_shape[0]}, {_settings(spec)})"

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        assert isinstance(spec, AttentionSpec)
        # Padding comes last, so a position that never looks ahead cannot see it.
        return f"{module}({names[0]})" if spec.causal else f"{module}({names[0]}, {LENGTHS})"

    def torch_parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        return {
            f"qkv.{key}": values for key, values in super().torch_parameters(spec, matrix).items()
        }

    def torch_source(self, spec: LayerSpec) -> str:
        return _ATTENTION

    def option_menus(self) -> list[OptionMenu]:
        return [number_menu(tr("Heads"), "heads", (1, 2, 4, 8))]

    def report_words(self, spec: LayerSpec, given: OptionValues) -> list[str]:
        assert isinstance(spec, AttentionSpec)
        words = [trn("{n} head", "{n} heads", spec.heads)]
        if spec.causal:
            words.append(tr("no position looks ahead"))
        if not spec.scaled:
            words.append(tr("unscaled scores"))
        return words

    def sequence_title(self) -> str:
        return tr("mix")


def _projections(
    trace_view: TraceView, layer: int, input_name: str, example: int
) -> tuple[list[str], list[list[MatrixCells | str]]]:
    """Return how Q, K and V are made from what the layer reads, in symbols and in numbers."""
    spec = trace_view.spec(layer)
    units = spec.output_shape[0]
    inputs = blocks.outputs(trace_view, spec.sources[0], example)
    sign = bias_sign(trace_view)
    definitions = []
    lines: list[list[MatrixCells | str]] = []
    for index, part in enumerate(PARTS):
        letter = part.symbol.upper()
        matrix = f"{matrix_symbol(trace_view, layer)}<sup>{letter}</sup>"
        bias = f"{bias_symbol(trace_view, layer)}<sup>{letter}</sup>"
        definitions.append(f"{letter} = {input_name} · {matrix} {sign} {bias}")
        columns = range(index * units, (index + 1) * units)
        weights = blocks.weights(trace_view, layer, example, range(spec.bias_row), columns)
        biases = blocks.weights(
            trace_view, layer, example, range(spec.bias_row, spec.rows), columns
        )
        values = blocks.inner_values(trace_view, layer, example, part)
        lines.append([f"{letter} =", inputs, "·", weights, sign, biases, "=", values])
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
) -> MatrixCells:
    """Return a head's matrix with a row for each query and a column for each key."""

    def cell(query: int | None, key: int | None) -> Quantity | float | None:
        if query is None or key is None:
            return None
        row = first.moved(query)
        return seen(row, key) if key in row.keys else hidden

    positions = shown_indices(first.trace_view.trace.lengths[first.q.example])
    return [[cell(query, key) for key in positions] for query in positions]


def _settings(spec: AttentionSpec) -> str:
    """Return the layer's options as keyword arguments, for NumPy and for PyTorch alike."""
    return f"heads={spec.heads}, causal={spec.causal}, scaled={spec.scaled}"


def _explain_part_delta(row: AttentionRow, part: InnerValue) -> Derivation:
    """Return how the δ of a unit's query, key or value comes about."""
    if part == QUERY:
        keys = [row.moved(key).of(KEY) for key in row.keys]
        sentence = tr("A query is in each of its scores, so it takes each one's δ, times that key.")
        return Derivation(sentence, row.scaled(_dot(row.for_each_key(SCORE_DELTA), keys)))
    positions = row.trace_view.positions(row.q.layer, row.q.example)
    # The rows of the queries that look at this position.
    viewers = [other for other in map(row.moved, positions) if row.position in other.keys]
    if part == KEY:
        score_deltas = [viewer.of(SCORE_DELTA, row.position) for viewer in viewers]
        queries = [viewer.of(QUERY) for viewer in viewers]
        sentence = tr(
            "A key is in the score of each query that sees it, and takes each one's δ, times "
            "that query."
        )
        return Derivation(sentence, row.scaled(_dot(score_deltas, queries)))
    shares = [viewer.of(SHARE, row.position) for viewer in viewers]
    deltas = [viewer.q.with_kind("delta") for viewer in viewers]
    sentence = tr("A value takes the δ of each mix that it went into, times its share there.")
    return Derivation(sentence, _dot(shares, deltas))


def _explain_pair(row: AttentionRow, inner: InnerValue, key: int) -> Derivation:
    """Return how a score, a share, or the δ of either comes about, for a query and a key."""
    if inner == SCORE:
        sentence = tr(
            "The score says how well the query matches the key: multiply them unit by unit, and "
            "add up."
        )
        if row.spec.scaled:
            sentence += " " + tr("Dividing by the root of their width keeps it small.")
        return Derivation(sentence, row.scaled(row.match(key)))
    if inner == SHARE:
        raised = row.raised()
        sentence = tr("Softmax turns a query's scores into shares, which add up to 1.")
        return Derivation(sentence, raised[key] / total(raised))
    if inner == SHARE_ERROR:
        sentence = tr(
            "A share multiplies a value in each unit of the head, and takes each one's δ times "
            "that value."
        )
        return Derivation(sentence, _dot(row.along(None), row.moved(key).along(VALUE)))
    shared = _dot(row.for_each_key(SHARE), row.for_each_key(SHARE_ERROR))
    sentence = tr("In a softmax each score moves every share, so all of their δ count.")
    return Derivation(
        sentence, operand(row.of(SHARE, key)) * (operand(row.of(SHARE_ERROR, key)) - shared)
    )


def _dot(these: Sequence[Quantity], those: Sequence[Quantity]) -> Term:
    return total(operand(one) * operand(other) for one, other in zip(these, those, strict=True))

"""Tables that lay out a sum over a sequence, with a column for each position and a total.

One shows how attention mixes the values for one query. The other shows how a weight's gradient
adds up over the positions at which the weight was used.
"""

from collections.abc import Sequence
from typing import NamedTuple

from neurosim.engine.layers.attention import SCORE, SCORE_DELTA, SHARE, SHARE_ERROR, VALUE
from neurosim.language import tr
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.layers.attention import AttentionRow
from neurosim.teaching.notation.formulas import Term, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class PositionTableCell(NamedTuple):
    """One number in such a table."""

    value: float
    # The engine's number that it is, or that it leads to. It stays hidden until that is revealed.
    quantity: Quantity


class PositionTableRow(NamedTuple):
    """A row with an entry for each position, or None where the position has none."""

    title: str
    entries: Sequence[PositionTableCell | None]
    total: PositionTableCell | None = None
    # Whether this is the row that the others lead to, which is emphasised.
    is_result: bool = False


class PositionTable(NamedTuple):
    """A caption, the names of the positions, and the rows."""

    about: str
    titles: Sequence[str]
    lines: Sequence[PositionTableRow]


def position_names(trace_view: TraceView, example: int) -> list[str]:
    """Return each position's token, or its number if the example has no tokens."""
    trace = trace_view.trace
    names = trace_view.token_names(example)
    if not names:
        return [f"t={position + 1}" for position in range(trace.lengths[example])]
    if trace_view.compiled.project.data.target_tokens and trace.tokens(example)[0] == 0:
        names[0] = tr("start")
    return names


def attention_row(trace_view: TraceView, q: Quantity) -> PositionTable:
    """Return the steps from a unit's query to its sum, with a column for each key that it sees."""
    row = AttentionRow(trace_view, q)
    names = position_names(trace_view, q.example)
    scores = row.for_each_key(SCORE)
    shares = row.for_each_key(SHARE)
    values = [row.moved(key).of(VALUE) for key in row.keys]
    powers = row.raised()
    width = row.spec.head_width

    def cells(quantities: list[Quantity]) -> list[PositionTableCell]:
        return [_cell(trace_view, quantity) for quantity in quantities]

    def computed(term: Term, leads_to: Quantity) -> PositionTableCell:
        return PositionTableCell(term.evaluate(trace_view.value), leads_to)

    lines = [
        PositionTableRow(
            tr("query of “{token}” · key", token=names[row.position]),
            [computed(row.match(key), score) for key, score in zip(row.keys, scores, strict=True)],
        ),
        PositionTableRow(
            f"÷ √{width} = {tr('score')}" if row.spec.scaled else tr("score"), cells(scores)
        ),
        PositionTableRow(
            tr("e to (score − largest)") if row.has_large_scores else tr("e to the score"),
            [computed(power, share) for power, share in zip(powers, shares, strict=True)],
            total=computed(total(powers), shares[0]),
        ),
        PositionTableRow(
            tr("÷ total = share"),
            cells(shares),
            total=computed(total(map(operand, shares)), shares[0]),
            is_result=True,
        ),
        PositionTableRow(
            tr("value ({n} of {all})", n=row.spec.column_of(q.unit) % width + 1, all=width),
            cells(values),
        ),
        PositionTableRow(
            tr("share × value"),
            [
                computed(operand(share) * operand(value), row.q)
                for share, value in zip(shares, values, strict=True)
            ],
            total=_cell(trace_view, row.q),
        ),
    ]
    if trace_view.has(row.of(SHARE_ERROR, 0)):
        lines.append(PositionTableRow(tr("δ of the share"), cells(row.for_each_key(SHARE_ERROR))))
        lines.append(PositionTableRow(tr("δ of the score"), cells(row.for_each_key(SCORE_DELTA))))
    about = ""
    if row.spec.heads > 1:
        about = tr("head {n} of {all}", n=row.head + 1, all=row.spec.heads)
    return PositionTable(about, names[: len(row.keys)], lines)


def gradient_over_time(trace_view: TraceView, weight: Quantity) -> PositionTable:
    """Return one example's part of a weight's gradient: δ times the input, at each position."""
    formatter = trace_view.formatter
    spec = trace_view.spec(weight.layer)
    names = position_names(trace_view, weight.example)
    sign = formatter.sign(weight.with_kind("weight")) * formatter.delta_sign
    # Each of these has a cell for the positions at which the weight was used.
    deltas: dict[int, PositionTableCell] = {}
    inputs: dict[int, PositionTableCell] = {}
    products: dict[int, PositionTableCell] = {}
    for use in explainer_of(trace_view, weight.layer).weight_uses(trace_view, weight):
        position = spec.position_of(use.delta.unit)
        deltas[position] = _cell(trace_view, use.delta)
        product = sign * trace_view.value(use.delta)
        if use.value:
            inputs[position] = _cell(trace_view, use.value)
            product = product * trace_view.value(use.value)
        products[position] = PositionTableCell(product, use.delta)
    # The total waits for the first position, which is the last to get its δ.
    revealed_last = products[min(products)].quantity if products else weight.with_kind("gradient")
    whole = PositionTableCell(sum(cell.value for cell in products.values()), revealed_last)

    def entries(cells: dict[int, PositionTableCell]) -> list[PositionTableCell | None]:
        return [cells.get(position) for position in range(len(names))]

    lines = [PositionTableRow("δ", entries(deltas))]
    if inputs:
        lines.append(PositionTableRow(tr("what comes in"), entries(inputs)))
    title = tr("part of the gradient") if sign > 0 else tr("part of the gradient (opposite sign)")
    lines.append(PositionTableRow(title, entries(products), total=whole, is_result=True))
    about = tr("{weight}, for this example", weight=formatter.symbol(weight.with_kind("weight")))
    return PositionTable(about, names, lines)


def _cell(trace_view: TraceView, q: Quantity) -> PositionTableCell:
    return PositionTableCell(float(trace_view.value(q)), q)

"""A sequence's sums, laid out with a column a position: a row of attention, and a gradient."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from neurosim.engine.layers.attention import SCORE, SCORE_DELTA, SHARE, SHARE_ERROR, VALUE
from neurosim.language import tr
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.layers.attention import AttentionRow
from neurosim.teaching.notation.formulas import Term, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class PositionTableCell(NamedTuple):
    value: float
    # The number that it is, or that it leads to. It is not shown before that is known.
    quantity: Quantity


class PositionTableRow(NamedTuple):
    title: str
    entries: Sequence[PositionTableCell | None]
    total: PositionTableCell | None = None
    is_result: bool = False


class PositionTable(NamedTuple):
    about: str
    titles: Sequence[str]
    lines: Sequence[PositionTableRow]


def position_names(trace_view: TraceView, example: int) -> list[str]:
    """Each position's token, or else its number."""
    formatter, trace = trace_view.formatter, trace_view.trace
    if not formatter.compiled.encoder.tokens:
        return [f"t={t + 1}" for t in range(trace.lengths[example])]
    names = [*map(formatter.token_name, trace.tokens(example))]
    is_start = formatter.compiled.project.data.target_tokens and not trace.tokens(example)[0]
    return [tr("start"), *names[1:]] if is_start else names


def attention_row(trace_view: TraceView, q: Quantity) -> PositionTable:
    """For the head and the query of this unit."""
    row, names = AttentionRow(trace_view, q), position_names(trace_view, q.example)
    scores, shares = ([row.of(each, key) for key in row.keys] for each in (SCORE, SHARE))
    values, raised = [row.moved(key).of(VALUE) for key in row.keys], row.raised()
    parts = [operand(share) * operand(value) for share, value in zip(shares, values, strict=True)]
    worked, own, width = _worked(trace_view), _own(trace_view), row.spec.head_width
    matches = tr("query of “{token}” · key", token=names[row.position])
    place = row.spec.column_of(q.unit) % width + 1
    powers = tr("e to (score − largest)") if row.has_large_scores else tr("e to the score")
    lines = [
        PositionTableRow(matches, [*map(worked, map(row.match, row.keys), scores)]),
        PositionTableRow(
            f"÷ √{width} = {tr('score')}" if row.spec.scaled else tr("score"), [*map(own, scores)]
        ),
        PositionTableRow(powers, [*map(worked, raised, shares)], worked(total(raised), shares[0])),
        PositionTableRow(
            tr("÷ total = share"),
            [*map(own, shares)],
            worked(total(map(operand, shares)), shares[0]),
            True,
        ),
        PositionTableRow(tr("value ({n} of {all})", n=place, all=width), [*map(own, values)]),
        PositionTableRow(tr("share × value"), [worked(part, row.q) for part in parts], own(row.q)),
    ]
    if trace_view.has(row.of(SHARE_ERROR, 0)):
        for title, inner in (
            (tr("δ of the share"), SHARE_ERROR),
            (tr("δ of the score"), SCORE_DELTA),
        ):
            lines.append(PositionTableRow(title, [own(row.of(inner, key)) for key in row.keys]))
    about = tr("head {n} of {all}", n=row.head + 1, all=row.spec.heads) * (row.spec.heads > 1)
    return PositionTable(about, names[: len(row.keys)], lines)


def gradient_over_time(trace_view: TraceView, weight: Quantity) -> PositionTable:
    """One example's part of a weight's gradient."""
    formatter, names = trace_view.formatter, position_names(trace_view, weight.example)
    spec, own = formatter.architecture.specs[weight.layer], _own(trace_view)
    uses = {
        spec.position_of(use.delta.unit): use
        for use in explainer_of(trace_view, weight.layer).weight_uses(trace_view, weight)
    }
    sign = formatter.sign(weight.like("weight")) * formatter.delta_sign
    products = {
        t: PositionTableCell(
            sign * trace_view.value(k.delta) * (trace_view.value(k.value) if k.value else 1),
            k.delta,
        )
        for t, k in uses.items()
    }
    positions = range(len(names))
    # The first position is the last to get its δ.
    last = products[min(products)].quantity if products else weight.like("gradient")
    whole = PositionTableCell(sum(entry.value for entry in products.values()), last)
    lines = [PositionTableRow("δ", [own(uses[t].delta) if t in uses else None for t in positions])]
    if any(use.value for use in uses.values()):
        values = [uses[t].value if t in uses else None for t in positions]
        lines.append(
            PositionTableRow(tr("what comes in"), [value and own(value) for value in values])
        )
    title = tr("part of the gradient") if sign > 0 else tr("part of the gradient (opposite sign)")
    lines.append(PositionTableRow(title, [products.get(t) for t in positions], whole, True))
    about = tr("{weight}, for this example", weight=formatter.symbol(weight.like("weight")))
    return PositionTable(about, names, lines)


def _worked(trace_view: TraceView) -> Callable[[Term, Quantity], PositionTableCell]:
    return lambda term, q: PositionTableCell(term.work(trace_view.value), q)


def _own(trace_view: TraceView) -> Callable[[Quantity], PositionTableCell]:
    return lambda q: PositionTableCell(float(trace_view.value(q)), q)

"""A sequence's sums, laid out with a column a position: a row of attention, and a gradient."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from neurosim.engine.layers.attention import SCORE, SCORE_DELTA, SHARE, SHARE_ERROR, VALUE
from neurosim.language import tr
from neurosim.teaching.formulas import Term, operand, total
from neurosim.teaching.kinds import telling_of
from neurosim.teaching.kinds.attention import Row
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working


class Entry(NamedTuple):
    value: float
    # The number that it is, or that it leads to. It is not shown before that is known.
    quantity: Quantity


class Line(NamedTuple):
    title: str
    entries: Sequence[Entry | None]
    total: Entry | None = None
    is_result: bool = False


class Ledger(NamedTuple):
    about: str
    titles: Sequence[str]
    lines: Sequence[Line]


def position_names(working: Working, example: int) -> list[str]:
    """Each position's token, or else its number."""
    book, trace = working.book, working.trace
    if not book.problem.encoder.tokens:
        return [f"t={t + 1}" for t in range(trace.lengths[example])]
    names = [*map(book.token_name, trace.tokens(example))]
    is_start = book.problem.project.data.text and not trace.tokens(example)[0]
    return [tr("start"), *names[1:]] if is_start else names


def attention_row(working: Working, q: Quantity) -> Ledger:
    """For the head and the query of this unit."""
    row, names = Row(working, q), position_names(working, q.example)
    scores, shares = ([row.of(each, key) for key in row.keys] for each in (SCORE, SHARE))
    values, raised = [row.moved(key).of(VALUE) for key in row.keys], row.raised()
    parts = [operand(share) * operand(value) for share, value in zip(shares, values, strict=True)]
    worked, own, width = _worked(working), _own(working), row.plan.head_width
    matches = tr("query of “{token}” · key", token=names[row.position])
    place = row.plan.column_of(q.unit) % width + 1
    powers = tr("e to (score − largest)") if row.has_large_scores else tr("e to the score")
    lines = [
        Line(matches, [*map(worked, map(row.match, row.keys), scores)]),
        Line(
            f"÷ √{width} = {tr('score')}" if row.plan.scaled else tr("score"), [*map(own, scores)]
        ),
        Line(powers, [*map(worked, raised, shares)], worked(total(raised), shares[0])),
        Line(
            tr("÷ total = share"),
            [*map(own, shares)],
            worked(total(map(operand, shares)), shares[0]),
            True,
        ),
        Line(tr("value ({n} of {all})", n=place, all=width), [*map(own, values)]),
        Line(tr("share × value"), [worked(part, row.q) for part in parts], own(row.q)),
    ]
    if working.has(row.of(SHARE_ERROR, 0)):
        for title, inner in (
            (tr("δ of the share"), SHARE_ERROR),
            (tr("δ of the score"), SCORE_DELTA),
        ):
            lines.append(Line(title, [own(row.of(inner, key)) for key in row.keys]))
    about = tr("head {n} of {all}", n=row.head + 1, all=row.plan.heads) * (row.plan.heads > 1)
    return Ledger(about, names[: len(row.keys)], lines)


def gradient_over_time(working: Working, weight: Quantity) -> Ledger:
    """One example's part of a weight's gradient."""
    book, names = working.book, position_names(working, weight.example)
    plan, own = book.shape.plans[weight.layer], _own(working)
    uses = {
        plan.position_of(use.delta.unit): use
        for use in telling_of(working, weight.layer).uses(working, weight)
    }
    sign = book.sign(weight.like("weight")) * book.delta_sign
    products = {
        t: Entry(
            sign * working.value(k.delta) * (working.value(k.value) if k.value else 1), k.delta
        )
        for t, k in uses.items()
    }
    positions = range(len(names))
    # The first position is the last to get its δ.
    last = products[min(products)].quantity if products else weight.like("gradient")
    whole = Entry(sum(entry.value for entry in products.values()), last)
    lines = [Line("δ", [own(uses[t].delta) if t in uses else None for t in positions])]
    if any(use.value for use in uses.values()):
        values = [uses[t].value if t in uses else None for t in positions]
        lines.append(Line(tr("what comes in"), [value and own(value) for value in values]))
    title = tr("part of the gradient") if sign > 0 else tr("part of the gradient (opposite sign)")
    lines.append(Line(title, [products.get(t) for t in positions], whole, True))
    about = tr("{weight}, for this example", weight=book.symbol(weight.like("weight")))
    return Ledger(about, names, lines)


def _worked(working: Working) -> Callable[[Term, Quantity], Entry]:
    return lambda term, q: Entry(term.work(working.value), q)


def _own(working: Working) -> Callable[[Quantity], Entry]:
    return lambda q: Entry(float(working.value(q)), q)

"""The formulas that a worksheet needs, in symbols, for the first unit of each layer."""

import re
from collections.abc import Iterator
from html import unescape

from neurosim.export.spelling import one_line
from neurosim.language import show, show_list, tr
from neurosim.teaching.explain.general import general_formula
from neurosim.teaching.formulas import FORMS, Term
from neurosim.teaching.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.teaching.working import Working

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# Their rows of weights are not simply the units of the layer before.
_OWN_ROWS = ("embedding", "positions", "recurrent", "lstm")
_RENEWED = ("new", "mean", "square")


def recipe(working: Working, depth: int | None = None, is_by_row: bool = True) -> list[str]:
    """In the order in which they are used. Last come the named numbers that they hold.

    With a `depth`, only the forward pass of so many layers. `is_by_row` adds how to read a table
    that has each unit's weights in its row.
    """
    named: dict[str, str] = {}
    wanted = [
        q
        for q in _quantities(working)
        if depth is None or (q.layer < depth and working.book.stage(q).phase == "predict")
    ]
    lines = [line for q in wanted if (line := _line(working, q, named))]
    if not working.book.problem.is_neuron:
        lines.append(tr("and likewise for the others"))
    named = {name: value for name, value in named.items() if name not in ("½", working.book.rate)}
    if named.pop("t", None):
        lines.append(tr("t counts the updates, from 1"))
    if working.trace.training.optimizer != "sgd" and depth is None:
        lines.append(tr("what the optimizer remembers starts at 0"))
    assert working.trace.update
    fixed = map(working.book.shape.place, working.trace.update.fixed.nonzero()[0].tolist())
    names = [working.name(Quantity("weight", layer, unit, k)) for layer, k, unit in fixed]
    if names and depth is None:
        lines.append(tr("these never change: {weights}", weights=show_list(names)))
    lines += [f"{name} = {value}" for name, value in named.items()]
    if is_by_row and not working.book.problem.is_neuron:
        lines.append(
            tr("{w}[1], {w}[2] … are a unit's weights, from the top", w=working.book.weight)
        )
    book = working.book
    for layer, plan in enumerate(book.shape.plans):
        if is_by_row and plan.gives_maps and plan.rows:
            lines.append(
                tr("a filter's weights go row by row, and stand beside its map's last cell")
            )
        if plan.kind in ("recurrent", "lstm"):
            lines.append(tr("before the first position, a recurrent layer holds 0"))
        if is_by_row and (plan.kind in _OWN_ROWS or (plan.has_own_units and len(plan.reads) > 1)):
            sources = show_list(book.source_name(layer, row) for row in range(plan.bias))
            text = tr(
                "into {unit} they come, in order, from {sources}",
                unit=book.holder_name(layer, 0),
                sources=sources,
            )
            lines.append(text)
    return list(dict.fromkeys(lines))


def _quantities(working: Working) -> Iterator[Quantity]:
    problem, last = working.book.problem, working.book.shape.depth - 1
    training = working.trace.training
    for layer in range(last + 1):
        yield from _inner(working, layer, is_backward=False)
        yield Quantity("sum", layer, _unlike(working, layer)[0])
        yield from (Quantity("output", layer, unit) for unit in _unlike(working, layer))
    indirect = working.trace.size > 1 or problem.shape.has_positions or not training.is_plain
    if problem.has_step_rule:
        yield Quantity("miss")
    if training.rule != "perceptron" or problem.shape.sizes != (2, 1):
        yield Quantity("loss")
    kinds: list[Kind] = ["error", "slope", "delta"] if indirect or not problem.has_step_rule else []
    for layer in range(last, -1, -1):
        yield from (Quantity(k, layer, unit) for unit in _unlike(working, layer) for k in kinds)
        yield from _inner(working, layer, is_backward=True)
    learning = _first_to_learn(working)
    for q in learning:
        if indirect:
            yield q.like("gradient")
        if not indirect or q is learning[0]:
            yield from (q.like("mean"), q.like("square"), q.like("change"))
    yield from (q.like("new") for q in learning[:1])


def _unlike(working: Working, layer: int) -> list[int]:
    """A layer's first unit with each activation; in a sequence, with a position on either side."""
    is_long = working.book.shape.plans[layer].gives_sequence and working.trace.lengths[0] > 1
    firsts = {name: span.start for name, span in reversed(working.book.shape.stretches(layer))}
    return sorted(unit + is_long for unit in firsts.values())


def _inner(working: Working, layer: int, is_backward: bool) -> Iterator[Quantity]:
    """Of attention's keys, the first stands for all."""
    q = Quantity("sum", layer, _unlike(working, layer)[0])
    for inner in working.book.shape.plans[layer].inner:
        if inner.is_backward == is_backward and not inner.key:
            yield working.inner(q, inner)


def _first_to_learn(working: Working) -> list[Quantity]:
    """A bias, and a weight of each kind of layer: the first that is neither frozen nor cut."""
    assert working.trace.update
    places = map(working.book.shape.place, (~working.trace.update.fixed).nonzero()[0].tolist())
    firsts: dict[tuple[bool, str], Quantity] = {}
    for layer, source, unit in places:
        q = Quantity("weight", layer, unit, source, working.trace.size - 1)
        is_bias = working.book.is_bias(layer, source)
        firsts.setdefault((is_bias, "" if is_bias else working.book.shape.plans[layer].kind), q)
    return [firsts[key] for key in sorted(firsts)]


def _line(working: Working, q: Quantity, named: dict[str, str]) -> str:
    def leaf(term: Term) -> str:
        if own := term.quantity:
            numbered = (
                q.kind == "gradient" and working.trace.size > 1 and own.kind not in WEIGHT_KINDS
            )
            name = str(working.book.operand_symbol(own))
            return name + f"⁽{own.example + 1}⁾".translate(_RAISED) if numbered else name
        if term.name:
            named[term.name] = show(term.value, 6)
        return term.name or show(term.value, 6)

    if not working.has(q):
        return ""
    term = general_formula(working, q)
    if not term:
        return f"{working.name(q)} = {show(working.value(q))}" if q.kind == "slope" else ""
    text = re.sub(r"\^2(?![0-9.,])", "²", one_line(term, _spellings(), leaf))
    text = text[1:-1] if term.form == "if" else text
    return f"{working.name(q)} {'←' if q.kind in _RENEWED else '='} {text}"


def _spellings() -> dict[str, str]:
    """As on screen, but for what needs more than one line of plain text."""
    return {name: unescape(form.text) for name, form in FORMS.items()} | {
        "less": " − ",
        "times": "·",
        "power": "{}^{}",
        "exp": "exp({})",
        "max": f"max({show_list(['{}', '{}'])})",
        "if": f"({tr('{yes} if {test}, else {no}', test='{0}', yes='{1}', no='{2}')})",
    }

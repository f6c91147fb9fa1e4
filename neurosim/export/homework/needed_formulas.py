"""The formulas that a worksheet needs, in symbols, for the first unit of each layer."""

import re
from collections.abc import Iterator
from html import unescape

from neurosim.export.one_line_formulas import one_line
from neurosim.language import show, show_list, tr
from neurosim.teaching.explain.general import general_formula
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.formulas import FORMS, Term
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.teaching.notation.trace_view import TraceView

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# Their rows of weights are not simply the units of the layer before.
_RENEWED = ("new", "mean", "square")


def recipe(trace_view: TraceView, depth: int | None = None, is_by_row: bool = True) -> list[str]:
    """In the order in which they are used. Last come the named numbers that they hold.

    With a `depth`, only the forward pass of so many layers. `is_by_row` adds how to read a table
    that has each unit's weights in its row.
    """
    named: dict[str, str] = {}
    wanted = [
        q
        for q in _quantities(trace_view)
        if depth is None or (q.layer < depth and trace_view.formatter.stage(q).phase == "predict")
    ]
    lines = [line for q in wanted if (line := _line(trace_view, q, named))]
    if not trace_view.formatter.compiled.is_neuron:
        lines.append(tr("and likewise for the others"))
    named = {
        name: value for name, value in named.items() if name not in ("½", trace_view.formatter.rate)
    }
    if named.pop("t", None):
        lines.append(tr("t counts the updates, from 1"))
    if trace_view.trace.training.optimizer != "sgd" and depth is None:
        lines.append(tr("what the optimizer remembers starts at 0"))
    assert trace_view.trace.update
    fixed = map(
        trace_view.formatter.architecture.place, trace_view.trace.update.fixed.nonzero()[0].tolist()
    )
    names = [trace_view.name(Quantity("weight", layer, unit, k)) for layer, k, unit in fixed]
    if names and depth is None:
        lines.append(tr("these never change: {weights}", weights=show_list(names)))
    lines += [f"{name} = {value}" for name, value in named.items()]
    if is_by_row and not trace_view.formatter.compiled.is_neuron:
        lines.append(
            tr("{w}[1], {w}[2] … are a unit's weights, from the top", w=trace_view.formatter.weight)
        )
    formatter = trace_view.formatter
    for layer, spec in enumerate(formatter.architecture.specs):
        lines += EXPLAINERS[spec.kind].worksheet_notes(formatter, layer, is_by_row)
    return list(dict.fromkeys(lines))


def _quantities(trace_view: TraceView) -> Iterator[Quantity]:
    compiled, last = trace_view.formatter.compiled, trace_view.formatter.architecture.depth - 1
    training = trace_view.trace.training
    for layer in range(last + 1):
        yield from _inner(trace_view, layer, is_backward=False)
        yield Quantity("sum", layer, _unlike(trace_view, layer)[0])
        yield from (Quantity("output", layer, unit) for unit in _unlike(trace_view, layer))
    indirect = (
        trace_view.trace.size > 1 or compiled.architecture.has_positions or not training.is_plain
    )
    if compiled.has_step_rule:
        yield Quantity("miss")
    if training.rule != "perceptron" or compiled.architecture.sizes != (2, 1):
        yield Quantity("loss")
    kinds: list[Kind] = (
        ["error", "slope", "delta"] if indirect or not compiled.has_step_rule else []
    )
    for layer in range(last, -1, -1):
        yield from (Quantity(k, layer, unit) for unit in _unlike(trace_view, layer) for k in kinds)
        yield from _inner(trace_view, layer, is_backward=True)
    learning = _first_to_learn(trace_view)
    for q in learning:
        if indirect:
            yield q.like("gradient")
        if not indirect or q is learning[0]:
            yield from (q.like("mean"), q.like("square"), q.like("change"))
    yield from (q.like("new") for q in learning[:1])


def _unlike(trace_view: TraceView, layer: int) -> list[int]:
    """A layer's first unit with each activation; in a sequence, with a position on either side."""
    is_long = (
        trace_view.formatter.architecture.specs[layer].outputs_sequence
        and trace_view.trace.lengths[0] > 1
    )
    firsts = {
        name: span.start
        for name, span in reversed(trace_view.formatter.architecture.activation_spans(layer))
    }
    return sorted(unit + is_long for unit in firsts.values())


def _inner(trace_view: TraceView, layer: int, is_backward: bool) -> Iterator[Quantity]:
    """Of attention's keys, the first stands for all."""
    q = Quantity("sum", layer, _unlike(trace_view, layer)[0])
    for inner in trace_view.formatter.architecture.specs[layer].inner:
        if inner.is_backward == is_backward and not inner.key:
            yield trace_view.inner(q, inner)


def _first_to_learn(trace_view: TraceView) -> list[Quantity]:
    """A bias, and a weight of each kind of layer: the first that is neither frozen nor cut."""
    assert trace_view.trace.update
    places = map(
        trace_view.formatter.architecture.place,
        (~trace_view.trace.update.fixed).nonzero()[0].tolist(),
    )
    firsts: dict[tuple[bool, str], Quantity] = {}
    for layer, source, unit in places:
        q = Quantity("weight", layer, unit, source, trace_view.trace.size - 1)
        is_bias = trace_view.formatter.is_bias(layer, source)
        firsts.setdefault(
            (is_bias, "" if is_bias else trace_view.formatter.architecture.specs[layer].kind), q
        )
    return [firsts[key] for key in sorted(firsts)]


def _line(trace_view: TraceView, q: Quantity, named: dict[str, str]) -> str:
    def leaf(term: Term) -> str:
        if own := term.quantity:
            numbered = (
                q.kind == "gradient" and trace_view.trace.size > 1 and own.kind not in WEIGHT_KINDS
            )
            name = str(trace_view.formatter.operand_symbol(own))
            return name + f"⁽{own.example + 1}⁾".translate(_RAISED) if numbered else name
        if term.name:
            named[term.name] = show(term.value, 6)
        return term.name or show(term.value, 6)

    if not trace_view.has(q):
        return ""
    term = general_formula(trace_view, q)
    if not term:
        return f"{trace_view.name(q)} = {show(trace_view.value(q))}" if q.kind == "slope" else ""
    text = re.sub(r"\^2(?![0-9.,])", "²", one_line(term, _spellings(), leaf))
    text = text[1:-1] if term.form == "if" else text
    return f"{trace_view.name(q)} {'←' if q.kind in _RENEWED else '='} {text}"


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

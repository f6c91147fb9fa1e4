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

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# Their rows of weights are not simply the units of the layer before.
# These replace their own earlier value, so they are written with an arrow.
_ASSIGNED_KINDS = ("new", "mean", "square")


def needed_formulas(
    trace_view: TraceView, depth: int | None = None, has_row_per_unit: bool = True
) -> list[str]:
    """Return the formulas in the order in which they are used, followed by notes on them.

    With a `depth`, they cover only the forward pass of that many layers. `has_row_per_unit` adds
    how to read a table that has each unit's weights in its row.
    """
    constants: dict[str, str] = {}
    formatter = trace_view.formatter
    lines = []
    for q in _quantities(trace_view):
        is_wanted = depth is None or (q.layer < depth and formatter.stage(q).phase == "predict")
        if is_wanted and (formula := _formula(trace_view, q, constants)):
            lines.append(formula)
    if not formatter.compiled.is_single_neuron:
        lines.append(tr("and likewise for the others"))
    # A half needs no explaining, and the rules give the rate.
    constants.pop("½", None)
    constants.pop(formatter.rate, None)
    if constants.pop("t", None):
        lines.append(tr("t counts the updates, from 1"))
    if trace_view.trace.training.optimizer != "sgd" and depth is None:
        lines.append(tr("what the optimizer remembers starts at 0"))
    if depth is None and (names := _fixed_weight_names(trace_view)):
        lines.append(tr("these never change: {weights}", weights=show_list(names)))
    lines += [f"{name} = {value}" for name, value in constants.items()]
    if has_row_per_unit and not formatter.compiled.is_single_neuron:
        lines.append(tr("{w}[1], {w}[2] … are a unit's weights, from the top", w=formatter.weight))
    for layer, spec in enumerate(formatter.architecture.specs):
        lines += EXPLAINERS[spec.kind].worksheet_notes(formatter, layer, has_row_per_unit)
    return list(dict.fromkeys(lines))


def _fixed_weight_names(trace_view: TraceView) -> list[str]:
    """Return the names of the weights that are frozen or cut."""
    assert trace_view.trace.update
    names = []
    for index in trace_view.trace.update.fixed.nonzero()[0].tolist():
        layer, source, unit = trace_view.formatter.architecture.place(index)
        names.append(trace_view.name(Quantity("weight", layer, unit, source)))
    return names


def _quantities(trace_view: TraceView) -> Iterator[Quantity]:
    """Yield one number of each sort that a student works out, from forward pass to update."""
    compiled = trace_view.formatter.compiled
    last = trace_view.formatter.architecture.depth - 1
    training = trace_view.trace.training
    for layer in range(last + 1):
        yield from _inner_quantities(trace_view, layer, is_backward=False)
        yield Quantity("sum", layer, _sample_units(trace_view, layer)[0])
        yield from (Quantity("output", layer, unit) for unit in _sample_units(trace_view, layer))
    needs_gradients = (
        trace_view.trace.size > 1
        or compiled.architecture.has_maps_or_sequence
        or not training.is_plain_descent
    )
    if compiled.is_perceptron_or_adaline:
        yield Quantity("miss")
    if training.rule != "perceptron" or compiled.architecture.sizes != (2, 1):
        yield Quantity("loss")
    kinds: list[Kind] = (
        ["error", "slope", "delta"]
        if needs_gradients or not compiled.is_perceptron_or_adaline
        else []
    )
    for layer in range(last, -1, -1):
        yield from (
            Quantity(k, layer, unit) for unit in _sample_units(trace_view, layer) for k in kinds
        )
        yield from _inner_quantities(trace_view, layer, is_backward=True)
    learning = _first_to_learn(trace_view)
    for q in learning:
        if needs_gradients:
            yield q.with_kind("gradient")
        if not needs_gradients or q is learning[0]:
            yield from (q.with_kind("mean"), q.with_kind("square"), q.with_kind("change"))
    yield from (q.with_kind("new") for q in learning[:1])


def _sample_units(trace_view: TraceView, layer: int) -> list[int]:
    """Return a layer's first unit with each activation, at the second position of a sequence."""
    has_second_position = (
        trace_view.formatter.architecture.specs[layer].outputs_sequence
        and trace_view.trace.lengths[0] > 1
    )
    first_by_key = {
        name: span.start
        for name, span in reversed(trace_view.formatter.architecture.activation_spans(layer))
    }
    offset = 1 if has_second_position else 0
    return sorted(unit + offset for unit in first_by_key.values())


def _inner_quantities(trace_view: TraceView, layer: int, is_backward: bool) -> Iterator[Quantity]:
    """Yield a layer's inner values in one pass. Of attention's keys, the first stands for all."""
    q = Quantity("sum", layer, _sample_units(trace_view, layer)[0])
    for inner in trace_view.formatter.architecture.specs[layer].inner:
        if inner.is_backward == is_backward and not inner.key:
            yield trace_view.inner(q, inner)


def _first_to_learn(trace_view: TraceView) -> list[Quantity]:
    """Return a weight of each kind of layer, and a bias: the first that is not frozen or cut."""
    assert trace_view.trace.update
    places = map(
        trace_view.formatter.architecture.place,
        (~trace_view.trace.update.fixed).nonzero()[0].tolist(),
    )
    first_by_key: dict[tuple[bool, str], Quantity] = {}
    for layer, source, unit in places:
        q = Quantity("weight", layer, unit, source, trace_view.trace.size - 1)
        is_bias = trace_view.formatter.is_bias(layer, source)
        first_by_key.setdefault(
            (is_bias, "" if is_bias else trace_view.formatter.architecture.specs[layer].kind), q
        )
    return [first_by_key[key] for key in sorted(first_by_key)]


def _formula(trace_view: TraceView, q: Quantity, constants: dict[str, str]) -> str:
    """Return a number's formula, or "" if it has none. Its named numbers go into `constants`."""

    def leaf(term: Term) -> str:
        if operand := term.quantity:
            names_its_example = (
                q.kind == "gradient"
                and trace_view.trace.size > 1
                and operand.kind not in WEIGHT_KINDS
            )
            name = str(trace_view.formatter.operand_symbol(operand))
            return (
                name + f"⁽{operand.example + 1}⁾".translate(_SUPERSCRIPTS)
                if names_its_example
                else name
            )
        if term.name:
            constants[term.name] = show(term.value, 6)
        return term.name or show(term.value, 6)

    if not trace_view.has(q):
        return ""
    term = general_formula(trace_view, q)
    if not term:
        return f"{trace_view.name(q)} = {show(trace_view.value(q))}" if q.kind == "slope" else ""
    text = re.sub(r"\^2(?![0-9.,])", "²", one_line(term, _spellings(), leaf))
    text = text[1:-1] if term.form == "if" else text
    return f"{trace_view.name(q)} {'←' if q.kind in _ASSIGNED_KINDS else '='} {text}"


def _spellings() -> dict[str, str]:
    """Return each form as it is on screen, except for those that need more than plain text."""
    return {name: unescape(form.text) for name, form in FORMS.items()} | {
        "less": " − ",
        "times": "·",
        "power": "{}^{}",
        "exp": "exp({})",
        "max": f"max({show_list(['{}', '{}'])})",
        "if": f"({tr('{yes} if {test}, else {no}', test='{0}', yes='{1}', no='{2}')})",
    }

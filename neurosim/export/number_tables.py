"""A network's numbers as small titled tables: its weights, its examples, and a working."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.engine.layers.spec import Form
from neurosim.language import tr
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.notation.quantities import Kind, NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.step_table import StepTable
from neurosim.teaching.vocabulary import activation_names, kind_words

MOST_PRINTED_WEIGHTS = 2000

# A number is a text if it is given, its blank if it is asked for, and nothing if it is neither.
Place = str | Blank
Telling = Callable[[Blank], Place]


class NumberTable(NamedTuple):
    title: str
    # With titles, the first column names the rows. Without, it is a map, as it lies.
    titles: Sequence[str]
    rows: Sequence[Sequence[Place]]


def split(grid: NumberTable, most_columns: int, most_rows: int = 10**6) -> Iterator[NumberTable]:
    """Of about equal width, each with the names of its rows. A map stays whole."""
    others = range(1, max(len(grid.titles), 2))
    each = math.ceil(len(others) / math.ceil(len(others) / (most_columns - 1)))
    for first, top in product(others[::each], range(0, len(grid.rows), most_rows)):
        titles, *rows = (
            [*k[:1], *k[first : first + each]] for k in (grid.titles, *grid.rows[top:][:most_rows])
        )
        yield NumberTable(grid.title, [*map(str, titles)], rows) if grid.titles else grid


def starting_grids(table: StepTable) -> list[NumberTable]:
    """The weights of a network, if they are few enough to be checked by hand."""
    if (
        table.compiled.architecture.parameter_count > MOST_PRINTED_WEIGHTS
        or table.has_row_per_example
    ):
        return []
    return [*weight_grids(table, 0, "weight", partial(shown, table))]


def shown(table: StepTable, blank: Blank) -> str:
    return table.formatter.show(table.trace_view(blank.example).value(blank.quantity))


def layer_title(formatter: NotationFormatter, layer: int) -> str:
    """Its name, its kind and its activation."""
    spec = formatter.architecture.specs[layer]
    words = [] if spec.has_own_units else [*kind_words(spec)]
    words += [activation_names(formatter.architecture, layer)] if spec.has_activation else []
    name = tr("Neuron") if formatter.compiled.is_neuron else formatter.layer_name(layer)
    return f"{name}: {', '.join(words)}"


def weight_grids(
    table: StepTable, example: int, kind: Kind, tell: Telling
) -> Iterator[NumberTable]:
    """The weights that an example meets, or the new ones that it leaves."""
    formatter, column = (
        table.formatter,
        example % table.compiled.training_count % table.compiled.batch,
    )

    def told(layer: int, unit: int, source: int) -> Place:
        return tell(Blank(example, Quantity(kind, layer, unit, source, column)))

    for layer, spec in enumerate(formatter.architecture.specs):
        title = layer_title(formatter, layer)
        title = tr("New weights") + f" – {title}" if kind == "new" else title
        units, sources = range(spec.columns), range(spec.rows)
        if isinstance(spec, ConvolutionSpec):
            # The sources as the filter is written, even if it is flipped to be used.
            places = spec.to_file(np.tile(np.arange(spec.bias_row)[:, None], spec.columns))
            for unit, channel in np.ndindex(places.shape[:2]):
                source = formatter.map_name(spec.sources[0], channel)
                name = f"{source}→{formatter.map_name(layer, unit)}"
                rows = [[told(layer, unit, int(k)) for k in row] for row in places[unit, channel]]
                yield from _filled(NumberTable(f"{title}; {formatter.weight}({name})", (), rows))
            sources, title = sources[spec.bias_row :], tr("Bias")
        if formatter.compiled.is_neuron:
            names = [str(formatter.symbol(Quantity("weight", source=k))) for k in sources]
        else:
            names = [
                formatter.bias
                if k == spec.bias_row
                else formatter.source_name(layer, k) or formatter.weight
                for k in sources
            ]
            names = [
                f"{name} →" if k != spec.bias_row else name
                for k, name in zip(sources, names, strict=True)
            ]
        rows = [
            [name, *(told(layer, u, k) for u in units)]
            for k, name in zip(sources, names, strict=True)
        ]
        if formatter.compiled.is_neuron:
            yield from _filled(NumberTable(title, ["", *names], [["", *(row[1] for row in rows)]]))
        else:
            yield from _filled(
                NumberTable(title, ["", *(formatter.holder_name(layer, u) for u in units)], rows)
            )


def example_grids(table: StepTable, examples: range, has_targets: bool) -> Iterator[NumberTable]:
    """Yield the examples' inputs, laid out as they lie, and then their targets."""
    formatter = table.formatter
    architecture = table.compiled.architecture
    inputs = [Quantity("input", unit=unit) for unit in range(architecture.sizes[0])]
    outputs = range(architecture.sizes[-1] if has_targets else 0)
    targets = [Quantity("target", architecture.depth - 1, unit) for unit in outputs]
    # Inputs that have no grids of their own stand in the table of targets.
    input_grids = _INPUT_GRIDS.get(architecture.form)
    listed = targets if input_grids else inputs + targets
    rows = []
    for example in examples:
        trace_view = table.trace_view(example)
        column = example % table.compiled.training_count % table.compiled.batch
        rows.append([str(example + 1), *_texts(trace_view, column, listed)])
        if input_grids:
            name = tr("Example {n}", n=example + 1)
            yield from input_grids(trace_view, column, name, _texts(trace_view, column, inputs))
    names = [] if input_grids else [formatter.unit_name(INPUTS, q.unit) for q in inputs]
    names += [str(formatter.symbol(Quantity("target", unit=unit))) for unit in outputs]
    title = tr("Target") if input_grids else tr("Examples")
    yield from _filled(NumberTable(title, ["", *names], rows))


def _texts(trace_view: TraceView, column: int, quantities: list[Quantity]) -> list[str]:
    """Return these numbers of one example as text, with "" for any that it does not have."""
    own = [q._replace(example=column) for q in quantities]
    show = trace_view.formatter.show
    return [show(trace_view.value(q)) if trace_view.has(q) else "" for q in own]


def _picture_grids(
    trace_view: TraceView, column: int, name: str, texts: list[str]
) -> Iterator[NumberTable]:
    formatter = trace_view.formatter
    maps = np.array(texts).reshape(formatter.architecture.output_shape(INPUTS)).tolist()
    for channel, rows in enumerate(maps):
        yield NumberTable(f"{name}: {formatter.map_name(INPUTS, channel)}", (), rows)


def _sequence_grids(
    trace_view: TraceView, column: int, name: str, texts: list[str]
) -> Iterator[NumberTable]:
    formatter = trace_view.formatter
    if formatter.compiled.encoder.tokens:
        tokens = [formatter.token_name(token) for token in trace_view.trace.tokens(column)]
        yield NumberTable(name, (), [tokens])
        return
    width, length = formatter.architecture.output_shape(INPUTS)
    rows = [[f"[{position + 1}]", *texts[position::length]] for position in range(length)]
    titles = ["", *(formatter.row_name(INPUTS, unit) for unit in range(width))]
    yield from _filled(NumberTable(name, titles, rows))


_INPUT_GRIDS: dict[Form, Callable[[TraceView, int, str, list[str]], Iterator[NumberTable]]] = {
    "maps": _picture_grids,
    "sequence": _sequence_grids,
}


def working_grids(table: StepTable, examples: range, tell: Telling) -> Iterator[NumberTable]:
    """The step table's numbers. A network has a table for each pass, and a grid for each map."""
    if table.has_row_per_example:
        rows = [_row(table, example, 0, tell) for example in examples]
        yield from _filled(
            NumberTable("", [column.title for column in table.columns], rows), given=2
        )
        return
    formatter, kinds = table.formatter, [column.kind for column in table.columns]
    passes = {
        tr("Forward"): range(kinds.index("unit") + 1, kinds.index("loss") + 1),
        tr("Backward"): range(kinds.index("loss") + 1, kinds.index("new")),
    }
    for example in examples:
        name = tr("Example {n}", n=example + 1) + " – " if len(examples) > 1 else ""
        rows = [_row(table, example, place, tell) for place in range(len(table.units))]
        for title, columns in passes.items():
            for layer, spec in enumerate(formatter.architecture.specs):
                own = [row for row, (k, _) in zip(rows, table.units, strict=True) if k == layer]
                for column in columns if spec.outputs_maps else ():
                    maps = np.fromiter((row[column] for row in own), object).reshape(
                        spec.output_shape
                    )
                    for channel, lying in enumerate(maps.tolist()):
                        about = (
                            f"{formatter.map_name(layer, channel)}: {table.columns[column].title}"
                        )
                        yield from _filled(NumberTable(name + about, (), lying))
            picked = [kinds.index("unit"), *columns]
            listed = [
                [row[k] for k in picked]
                for row, (layer, _) in zip(rows, table.units, strict=True)
                if not formatter.architecture.specs[layer].outputs_maps
            ]
            yield from _filled(
                NumberTable(name + title, [table.columns[k].title for k in picked], listed)
            )
        for grid in weight_grids(table, example, "new", tell):
            yield grid._replace(title=name + grid.title)


def _row(table: StepTable, example: int, place: int, tell: Telling) -> list[Place]:
    cells = table.row(table.index(example) + place).cells
    return [
        cell.text
        if column.kind in ("step", "inputs", "unit")
        else tell(Blank(example, cell.quantity))
        if cell.quantity
        else ""
        for column, cell in zip(table.columns, cells, strict=True)
    ]


def _filled(grid: NumberTable, given: int = 1) -> Iterator[NumberTable]:
    """Without its empty rows and columns; nothing if those are all. A map stays whole."""
    if not grid.titles:
        yield from [grid] * any(any(row) for row in grid.rows)
    elif rows := [row for row in grid.rows if any(row[given:])]:
        kept = [k for k in range(len(grid.titles)) if not k or any(row[k] for row in rows)]
        yield NumberTable(
            grid.title, [grid.titles[k] for k in kept], [[r[k] for k in kept] for r in rows]
        )

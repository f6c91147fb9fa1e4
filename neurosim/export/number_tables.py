"""A network's numbers as small titled tables: its weights, its examples, and a working."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.spec import Form
from neurosim.language import tr
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import Kind, NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.step_table import StepTable
from neurosim.teaching.vocabulary import activation_names

MOST_PRINTED_WEIGHTS = 2000

# A cell holds a text if its number is given, a blank if it is asked for, and "" if neither.
Place = str | Blank
# A function that decides which of those a number's cell holds.
CellContent = Callable[[Blank], Place]


class NumberTable(NamedTuple):
    """A small table with a title, such as one layer's weights."""

    title: str
    # With titles, the first column names the rows. Without them, it is a map.
    titles: Sequence[str]
    rows: Sequence[Sequence[Place]]


def split(grid: NumberTable, most_columns: int, most_rows: int = 10**6) -> Iterator[NumberTable]:
    """Yield parts of about equal width, each with the names of its rows. A map stays whole."""
    if not grid.titles:
        yield grid
        return
    value_count = max(len(grid.titles) - 1, 1)
    part_count = math.ceil(value_count / (most_columns - 1))
    width = math.ceil(value_count / part_count)
    for left in range(1, value_count + 1, width):
        titles = [grid.titles[0], *grid.titles[left : left + width]]
        for top in range(0, len(grid.rows), most_rows):
            rows = [[row[0], *row[left : left + width]] for row in grid.rows[top : top + most_rows]]
            yield NumberTable(grid.title, titles, rows)


def starting_grids(table: StepTable) -> list[NumberTable]:
    """Return a network's starting weights, if they are few enough to be checked by hand."""
    if (
        table.compiled.architecture.parameter_count > MOST_PRINTED_WEIGHTS
        or table.has_row_per_example
    ):
        return []
    return [*weight_grids(table, 0, "weight", partial(shown, table))]


def shown(table: StepTable, blank: Blank) -> str:
    """Return the right value of a blank, as text."""
    return table.formatter.show(table.trace_view(blank.example).value(blank.quantity))


def layer_title(formatter: NotationFormatter, layer: int) -> str:
    """Return a layer's name, followed by its kind and its activation."""
    spec = formatter.architecture.specs[layer]
    words = EXPLAINERS[spec.kind].table_words(spec)
    if spec.has_activation:
        words.append(activation_names(formatter.architecture, layer))
    name = tr("Neuron") if formatter.compiled.is_single_neuron else formatter.layer_name(layer)
    return f"{name}: {', '.join(words)}"


def weight_grids(
    table: StepTable, example: int, kind: Kind, content: CellContent
) -> Iterator[NumberTable]:
    """Yield the weights that an example meets, or with the kind "new" those that it leaves."""
    formatter = table.formatter
    place_in_batch = example % table.compiled.training_count % table.compiled.batch

    def weight(layer: int, unit: int, source: int) -> Place:
        return content(Blank(example, Quantity(kind, layer, unit, source, place_in_batch)))

    for layer, spec in enumerate(formatter.architecture.specs):
        title = layer_title(formatter, layer)
        if kind == "new":
            title = f"{tr('New weights')} – {title}"
        sources = range(spec.rows)
        if grids := EXPLAINERS[spec.kind].weight_grids(formatter, layer):
            for grid in grids:
                rows = [[weight(layer, grid.column, row) for row in line] for line in grid.lines]
                yield from _filled(NumberTable(f"{title}; {grid.name}", (), rows))
            sources = sources[spec.bias_row :]
            title = tr("Bias")
        if formatter.compiled.is_single_neuron:
            titles = [str(formatter.symbol(Quantity("weight", source=k))) for k in sources]
            rows = [["", *(weight(layer, 0, source) for source in sources)]]
        else:
            units = range(spec.columns)
            titles = [formatter.weight_column_name(layer, unit) for unit in units]
            rows = [
                [
                    _source_title(formatter, layer, source),
                    *(weight(layer, u, source) for u in units),
                ]
                for source in sources
            ]
        yield from _filled(NumberTable(title, ["", *titles], rows))


def _source_title(formatter: NotationFormatter, layer: int, source: int) -> str:
    if source == formatter.architecture.specs[layer].bias_row:
        return formatter.bias
    return f"{formatter.source_name(layer, source) or formatter.weight} →"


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
    if tokens := trace_view.token_names(column):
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


def working_grids(table: StepTable, examples: range, content: CellContent) -> Iterator[NumberTable]:
    """Yield the step table's numbers. A network has a table for each pass and for its weights."""
    if table.has_row_per_example:
        titles = [column.title for column in table.columns]
        rows = [_row(table, example, 0, content) for example in examples]
        yield from _filled(NumberTable("", titles, rows), name_columns=2)
        return
    kinds = [column.kind for column in table.columns]
    columns_by_pass = {
        tr("Forward"): range(kinds.index("unit") + 1, kinds.index("loss") + 1),
        tr("Backward"): range(kinds.index("loss") + 1, kinds.index("new")),
    }
    for example in examples:
        rows = [_row(table, example, place, content) for place in range(len(table.units))]
        grids: list[NumberTable] = []
        for title, columns in columns_by_pass.items():
            grids += _pass_grids(table, rows, title, columns)
        grids += weight_grids(table, example, "new", content)
        prefix = tr("Example {n}", n=example + 1) + " – " if len(examples) > 1 else ""
        for grid in grids:
            yield grid._replace(title=prefix + grid.title)


def _pass_grids(
    table: StepTable, rows: list[list[Place]], title: str, columns: range
) -> Iterator[NumberTable]:
    """Yield some columns of one example's rows: a grid for each map, then a table of the rest."""
    formatter = table.formatter
    other_rows = []
    for layer, spec in enumerate(formatter.architecture.specs):
        layer_rows = [row for row, (k, _) in zip(rows, table.units, strict=True) if k == layer]
        if not spec.outputs_maps:
            other_rows += layer_rows
            continue
        for column in columns:
            cells = np.fromiter((row[column] for row in layer_rows), object)
            for channel, map_rows in enumerate(cells.reshape(spec.output_shape).tolist()):
                name = f"{formatter.map_name(layer, channel)}: {table.columns[column].title}"
                yield from _filled(NumberTable(name, (), map_rows))
    picked = [[column.kind for column in table.columns].index("unit"), *columns]
    titles = [table.columns[column].title for column in picked]
    yield from _filled(NumberTable(title, titles, [[row[k] for k in picked] for row in other_rows]))


def _row(table: StepTable, example: int, place: int, content: CellContent) -> list[Place]:
    row: list[Place] = []
    cells = table.row(table.index(example) + place).cells
    for column, cell in zip(table.columns, cells, strict=True):
        if column.kind in ("step", "inputs", "unit"):
            row.append(cell.text)
        elif cell.quantity:
            row.append(content(Blank(example, cell.quantity)))
        else:
            row.append("")
    return row


def _filled(grid: NumberTable, name_columns: int = 1) -> Iterator[NumberTable]:
    """Yield a table without its empty rows and columns, if any remain. A map stays whole."""
    if not grid.titles:
        if any(any(row) for row in grid.rows):
            yield grid
    elif rows := [row for row in grid.rows if any(row[name_columns:])]:
        kept = [k for k in range(len(grid.titles)) if k == 0 or any(row[k] for row in rows)]
        titles = [grid.titles[k] for k in kept]
        yield NumberTable(grid.title, titles, [[row[k] for k in kept] for row in rows])

"""A network's numbers as small titled tables: its weights, its examples, and a working."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.convolution import ConvolutionPlan
from neurosim.language import tr
from neurosim.teaching.exercise import Blank
from neurosim.teaching.quantities import Book, Kind, Quantity
from neurosim.teaching.steps import StepTable
from neurosim.teaching.vocabulary import activation_names, kind_words

MOST_PRINTED_WEIGHTS = 2000

# A number is a text if it is given, its blank if it is asked for, and nothing if it is neither.
Place = str | Blank
Telling = Callable[[Blank], Place]


class Grid(NamedTuple):
    title: str
    # With titles, the first column names the rows. Without, it is a map, as it lies.
    titles: Sequence[str]
    rows: Sequence[Sequence[Place]]


def split(grid: Grid, most_columns: int, most_rows: int = 10**6) -> Iterator[Grid]:
    """Of about equal width, each with the names of its rows. A map stays whole."""
    others = range(1, max(len(grid.titles), 2))
    each = math.ceil(len(others) / math.ceil(len(others) / (most_columns - 1)))
    for first, top in product(others[::each], range(0, len(grid.rows), most_rows)):
        titles, *rows = (
            [*k[:1], *k[first : first + each]] for k in (grid.titles, *grid.rows[top:][:most_rows])
        )
        yield Grid(grid.title, [*map(str, titles)], rows) if grid.titles else grid


def starting_grids(table: StepTable) -> list[Grid]:
    """The weights of a network, if they are few enough to be checked by hand."""
    if table.problem.shape.count > MOST_PRINTED_WEIGHTS or table.has_row_per_example:
        return []
    return [*weight_grids(table, 0, "weight", partial(shown, table))]


def shown(table: StepTable, blank: Blank) -> str:
    return table.book.show(table.working(blank.example).value(blank.quantity))


def layer_title(book: Book, layer: int) -> str:
    """Its name, its kind and its activation."""
    plan = book.shape.plans[layer]
    words = [] if plan.has_own_units else [*kind_words(plan)]
    words += [activation_names(book.shape, layer)] if plan.has_activation else []
    name = tr("Neuron") if book.problem.is_neuron else book.layer_name(layer)
    return f"{name}: {', '.join(words)}"


def weight_grids(table: StepTable, example: int, kind: Kind, tell: Telling) -> Iterator[Grid]:
    """The weights that an example meets, or the new ones that it leaves."""
    book, column = table.book, example % table.problem.count % table.problem.batch

    def told(layer: int, unit: int, source: int) -> Place:
        return tell(Blank(example, Quantity(kind, layer, unit, source, column)))

    for layer, plan in enumerate(book.shape.plans):
        title = layer_title(book, layer)
        title = tr("New weights") + f" – {title}" if kind == "new" else title
        units, sources = range(plan.columns), range(plan.rows)
        if isinstance(plan, ConvolutionPlan):
            # The sources as the filter is written, even if it is flipped to be used.
            places = plan.written(np.tile(np.arange(plan.bias)[:, None], plan.columns))
            for unit, channel in np.ndindex(places.shape[:2]):
                name = f"{book.map_name(plan.reads[0], channel)}→{book.map_name(layer, unit)}"
                rows = [[told(layer, unit, int(k)) for k in row] for row in places[unit, channel]]
                yield from _filled(Grid(f"{title}; {book.weight}({name})", (), rows))
            sources, title = sources[plan.bias :], tr("Bias")
        if book.problem.is_neuron:
            names = [str(book.symbol(Quantity("weight", source=k))) for k in sources]
        else:
            names = [
                book.bias if k == plan.bias else book.source_name(layer, k) or book.weight
                for k in sources
            ]
            names = [
                f"{name} →" if k != plan.bias else name
                for k, name in zip(sources, names, strict=True)
            ]
        rows = [
            [name, *(told(layer, u, k) for u in units)]
            for k, name in zip(sources, names, strict=True)
        ]
        if book.problem.is_neuron:
            yield from _filled(Grid(title, ["", *names], [["", *(row[1] for row in rows)]]))
        else:
            yield from _filled(
                Grid(title, ["", *(book.holder_name(layer, u) for u in units)], rows)
            )


def example_grids(table: StepTable, examples: range, has_targets: bool) -> Iterator[Grid]:
    """Their inputs, laid out as they lie, and their targets."""
    book, shape, rows = table.book, table.problem.shape, []
    outputs = range(shape.sizes[-1] * has_targets)
    is_flat = not (shape.length or shape.shows_maps(INPUTS))
    inputs = range(shape.sizes[0])
    for example in examples:
        working, column = (
            table.working(example),
            example % table.problem.count % table.problem.batch,
        )
        name = tr("Example {n}", n=example + 1)
        asked = [Quantity("input", unit=k, example=column) for k in inputs]
        asked += [Quantity("target", shape.depth - 1, k, example=column) for k in outputs]
        texts = [book.show(working.value(q)) if working.has(q) else "" for q in asked]
        rows.append([str(example + 1), *texts[0 if is_flat else len(inputs) :]])
        if table.problem.encoder.tokens:
            tokens = [*map(book.token_name, working.trace.tokens(column))]
            yield Grid(name, (), [tokens])
        elif shape.length:
            width = shape.gives(INPUTS)[0]
            lying = [
                [f"[{k + 1}]", *texts[k : len(inputs) : shape.length]] for k in range(shape.length)
            ]
            titles = ["", *(book.row_name(INPUTS, k) for k in range(width))]
            yield from _filled(Grid(name, titles, lying))
        elif not is_flat:
            maps = np.array(texts[: len(inputs)]).reshape(shape.gives(INPUTS)).tolist()
            for channel, lying in enumerate(maps):
                yield Grid(f"{name}: {book.map_name(INPUTS, channel)}", (), lying)
    names = [book.unit_name(INPUTS, k) for k in inputs if is_flat]
    names += [str(book.symbol(Quantity("target", unit=k))) for k in outputs]
    yield from _filled(Grid(tr("Examples") if is_flat else tr("Target"), ["", *names], rows))


def working_grids(table: StepTable, examples: range, tell: Telling) -> Iterator[Grid]:
    """The step table's numbers. A network has a table for each pass, and a grid for each map."""
    if table.has_row_per_example:
        rows = [_row(table, example, 0, tell) for example in examples]
        yield from _filled(Grid("", [column.title for column in table.columns], rows), given=2)
        return
    book, kinds = table.book, [column.kind for column in table.columns]
    passes = {
        tr("Forward"): range(kinds.index("unit") + 1, kinds.index("loss") + 1),
        tr("Backward"): range(kinds.index("loss") + 1, kinds.index("new")),
    }
    for example in examples:
        name = tr("Example {n}", n=example + 1) + " – " if len(examples) > 1 else ""
        rows = [_row(table, example, place, tell) for place in range(len(table.units))]
        for title, columns in passes.items():
            for layer, plan in enumerate(book.shape.plans):
                own = [row for row, (k, _) in zip(rows, table.units, strict=True) if k == layer]
                for column in columns if plan.gives_maps else ():
                    maps = np.fromiter((row[column] for row in own), object).reshape(plan.gives)
                    for channel, lying in enumerate(maps.tolist()):
                        about = f"{book.map_name(layer, channel)}: {table.columns[column].title}"
                        yield from _filled(Grid(name + about, (), lying))
            picked = [kinds.index("unit"), *columns]
            listed = [
                [row[k] for k in picked]
                for row, (layer, _) in zip(rows, table.units, strict=True)
                if not book.shape.plans[layer].gives_maps
            ]
            yield from _filled(Grid(name + title, [table.columns[k].title for k in picked], listed))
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


def _filled(grid: Grid, given: int = 1) -> Iterator[Grid]:
    """Without its empty rows and columns; nothing if those are all. A map stays whole."""
    if not grid.titles:
        yield from [grid] * any(any(row) for row in grid.rows)
    elif rows := [row for row in grid.rows if any(row[given:])]:
        kept = [k for k in range(len(grid.titles)) if not k or any(row[k] for row in rows)]
        yield Grid(grid.title, [grid.titles[k] for k in kept], [[r[k] for k in kept] for r in rows])

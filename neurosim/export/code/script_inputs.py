"""Writes the constants with which a script prepares its inputs, such as each column's mean.

They were fitted to the training rows. The code that uses them is copied by `included_source.py`.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.export.code.expressions import formula_source
from neurosim.export.code.literals import array_literal
from neurosim.lab.input_plane import varied_columns
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject


def cell_columns(compiled: CompiledProject) -> list[int]:
    """List the columns that the network reads as numbers, categories or tokens."""
    data = compiled.project.data
    return sorted(
        column
        for column in varied_columns(compiled.examples)
        if data.columns[column] not in data.sentences
    )


def call_source(value: Any) -> str:
    """Write a named tuple as the call that makes it, leaving out what has its default."""
    defaults = value._field_defaults
    arguments = []
    for name, field in value._asdict().items():
        if name not in defaults:
            arguments.append(repr(field))
        elif field != defaults[name] and not (field == [] and defaults[name] == ()):
            arguments.append(f"{name}={field!r}")
    return f"{type(value).__name__}({', '.join(arguments)})"


def vector_source(values: Array) -> str:
    """Write a row of numbers as an array, briefly if they are all the same or count from 0."""
    if len(values) > 3 and np.array_equal(values, np.arange(len(values))):
        return f"np.arange({len(values)})"
    if len(values) > 3 and np.array_equal(values, np.full_like(values, values[0]), equal_nan=True):
        return f"np.full({len(values)}, {values[0].item()!r})".replace("nan", "np.nan")
    literal = array_literal(values, indent="    ")
    if not literal.startswith("unpack"):
        literal = literal.replace("nan", "np.nan")
    return f"np.array({literal}, dtype={'int' if values.dtype.kind == 'i' else 'float'})"


def table_lines(compiled: CompiledProject, columns: Sequence[int]) -> Iterator[str]:
    """Yield TABLE, which fills, encodes and scales cells that have these columns."""
    data = compiled.project.data
    table = compiled.encoder.table
    # The script's cells have only these columns, so the project's indices must be renumbered.
    places = {column: place for place, column in enumerate(columns)}
    names = [data.columns[column] for column in columns] if table.features else []
    yield "# " + tr("All of these come from the training rows alone.")
    yield f"TABLE = TableInputs(\n    names={names!r},"
    yield f"    fill={vector_source(table.fill[list(columns)])},"
    sources = np.array([places[column] for column in table.columns.tolist()], int)
    yield f"    columns={vector_source(sources)},"
    yield f"    codes={vector_source(table.codes)},"
    if table.features:
        yield "    features=["
        for formula in compiled.encoder.formulas:
            yield f"        lambda v: {formula_source(formula)},"
        yield "    ],"
    if table.mean is not None and table.spread is not None:
        yield f"    mean={vector_source(table.mean)},\n    spread={vector_source(table.spread)},"
    yield ")"

"""The lines of a script that hold its fitted preparation, and the function that runs it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.export.code.expressions import formula_source
from neurosim.export.code.literals import array_literal, list_literal
from neurosim.lab.input_plane import varied_columns
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject


def cell_columns(compiled: CompiledProject) -> list[int]:
    """List the columns that the network reads as numbers, categories or tokens."""
    data = compiled.project.data
    return sorted(
        k for k in varied_columns(compiled.examples) if data.columns[k] not in data.sentences
    )


def call_source(value: Any) -> str:
    """Write a named tuple as the call that makes it, leaving out what has its default."""
    defaults = value._field_defaults
    parts = [repr(field) for name, field in value._asdict().items() if name not in defaults]
    parts += [
        f"{name}={field!r}"
        for name, default in defaults.items()
        if (field := getattr(value, name)) != default and not (field == [] and default == ())
    ]
    return f"{type(value).__name__}({', '.join(parts)})"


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


def preparation_lines(compiled: CompiledProject, columns: Sequence[int]) -> Iterator[str]:
    """Yield the constants and the function `inputs`, for cells that have these columns."""
    data, encoder = compiled.project.data, compiled.encoder
    if tokens := encoder.tokens or (encoder.vocabulary and encoder.vocabulary.words):
        yield f"TOKENS = {list_literal(tokens)}"
    if vocabulary := encoder.vocabulary:
        yield f"SENTENCES = {list(data.sentences)!r}"
        options = f"left_out={sorted(vocabulary.left_out)!r}, has_pairs={vocabulary.has_pairs}"
        yield f"VOCABULARY = Vocabulary(TOKENS, {options})"
    if encoder.first_word:
        yield from _table_lines(compiled, columns)
    if data.sequence:
        about = tr("The sequences that go into the network, and their lengths.")
    else:
        about = tr("The numbers that go into the network, with a row for each example.")
    yield f'\n\ndef inputs(cells{", sentences" if vocabulary else ""}):\n    """{about}"""'
    yield from (f"    {line}" for line in _input_lines(compiled, columns))


def _table_lines(compiled: CompiledProject, columns: Sequence[int]) -> Iterator[str]:
    data, table = compiled.project.data, compiled.encoder.table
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
        yield from (
            f"        lambda v: {formula_source(each)}," for each in compiled.encoder.formulas
        )
        yield "    ],"
    if table.mean is not None and table.spread is not None:
        yield f"    mean={vector_source(table.mean)},\n    spread={vector_source(table.spread)},"
    yield ")"


def _input_lines(compiled: CompiledProject, columns: Sequence[int]) -> Iterator[str]:
    data, length = compiled.project.data, compiled.architecture.sequence_length
    if data.sentences and length:
        yield f"return token_sequences(VOCABULARY.tokens(sentences, {length}))"
    elif data.has_tokens:
        first = columns.index(data.columns.index(data.inputs[0]))
        tokens = f"cells[:, {first}:{first + length}]"
        yield f"return token_sequences(np.nan_to_num({tokens}, nan=-1).astype(int))"
    elif length:
        yield f"sequences, lengths = number_sequences(TABLE, cells, {length})"
        yield "return sequences.transpose(0, 2, 1), lengths"
    elif data.sentences:
        counts = 'VOCABULARY.counts(sentences, "float32")'
        has_others = compiled.encoder.first_word > 0
        yield (
            f"return np.hstack([TABLE.scaled(cells), {counts}])"
            if has_others
            else f"return {counts}"
        )
    else:
        yield "return TABLE.scaled(cells)"

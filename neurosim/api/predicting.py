"""A network's answers for a file, for photos, or for examples in memory: a header, then rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from neurosim.api import console, in_memory
from neurosim.data.base import Data
from neurosim.data.importing import ImportChoices, NewExamples, match_examples, read_examples
from neurosim.data.photos.listing import holds_photos
from neurosim.data.rows import int_if_whole
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.predictions import photo_rows, prediction_rows, remarks
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError, show_shape, tr

Table = Iterator[tuple[Any, ...]]
# The name of a column that is added so that a row with nothing in it is not skipped.
_COUNTER = "example number"


def file_table(
    open_project: OpenProject, path: str, choices: ImportChoices, write: Callable[[str], str] = str
) -> Table:
    """Return the answers for a data file or for photos. `write` formats each cell of text."""
    if not holds_photos(path):
        return _answered(
            open_project, read_examples(path, open_project.project.data, choices), write
        )
    from neurosim.data.photos.album import read_album
    from neurosim.data.photos.rows import aspect_of

    with console.percent_progress() as progress:
        album = read_album([path], progress, aspect_of(open_project.project.data))
    album.check_not_empty()
    console.print_notes(album.notes)
    return photo_rows(
        open_project.compiled_at_threshold,
        open_project.run.weights(open_project.position.step),
        album.photos,
        write,
    )


def memory_table(open_project: OpenProject, examples: Any, choices: ImportChoices) -> Table:
    """Return the answers for examples in memory.

    An array holds the inputs in their order, or the values of a series.
    """
    data = open_project.project.data
    if _is_one_row_of_a_frame(examples, data):
        examples = examples.to_dict()
    columns = in_memory.columns_of(examples)
    if columns is None:
        if data.takes_plain_numbers:
            values = _input_rows(in_memory.numbers_of(examples), examples, data)
            return _answers_for_numbers(open_project, values)
        if data.given_columns != data.inputs:
            columns = _series_column(examples, data)
        else:
            values = _input_rows(in_memory.matrix_of(examples, object), examples, data)
            columns = dict(zip(data.inputs, values.T.tolist(), strict=True))
    columns = in_memory.spelled_as(columns, data)
    rows = list(zip(*columns.values(), strict=True))
    if not all(map(in_memory.holds_anything, rows)):
        columns[_COUNTER] = [f"n{index}" for index in range(len(rows))]
    return _answered(open_project, match_examples(in_memory.source_of(columns), data, choices), str)


def _is_one_row_of_a_frame(examples: Any, data: Data) -> bool:
    """Return whether this is a pandas Series that is indexed by the names of the inputs."""
    if not hasattr(examples, "to_frame"):
        return False
    return set(data.inputs) <= set(map(str, getattr(examples, "index", ())))


def _series_column(examples: Any, data: Data) -> in_memory.Columns:
    """Return an array of a series' values as the column that holds them in the data."""
    values = in_memory.matrix_of(examples, object)
    _check_layout(data, _given_shape(values, examples)[1:])
    if values.shape[1] != 1:
        raise _misfit(1, values.shape[1])
    return {data.given_columns[0]: values[:, 0].tolist()}


def _input_rows(values: Array, examples: Any, data: Data) -> Array:
    """Return the flattened examples with shape (examples, inputs), after checking their layout.

    An array in the shape of a single example counts as one row.
    """
    count = len(data.input_indices)
    shape = _given_shape(values, examples)
    if count > 1 and shape == (data.example_shape or (count,)):
        values = values.reshape(1, -1)
    else:
        _check_layout(data, shape[1:])
    if values.shape[1] != count:
        raise _misfit(count, values.shape[1])
    return values


def _given_shape(values: Array, examples: Any) -> tuple[int, ...]:
    """Return the shape that the examples came in. Rows with words count as flat."""
    if values.dtype == object and values.shape[1] > 1:
        return tuple(values.shape)
    return tuple(np.shape(examples))


def _answers_for_numbers(open_project: OpenProject, values: Array) -> Table:
    """Return the answers for numbers of shape (examples, inputs), which need no reading."""
    data = open_project.project.data
    cells = np.full((len(values), data.column_count), np.nan)
    cells[:, data.input_indices] = values
    console.print_notes(remarks(open_project.compiled_at_threshold, cells, {}))
    weights = open_project.run.weights(open_project.position.step)
    return prediction_rows(open_project.compiled_at_threshold, weights, cells, write=str)


def as_dicts(table: Table, data: Data, with_probabilities: bool) -> list[dict[str, Any]]:
    """Return a dict for each row of a table of answers, with Python values for its cells."""
    header, *rows = table
    # The value of a relative series is an answer although its column is ignored.
    answered = data.column_indices((*data.targets, *data.ignored))
    words_by_column = {data.column_name(column): data.column_words(column) for column in answered}

    def is_wanted(name: str) -> bool:
        if name in words_by_column or name == "file":
            return True
        return with_probabilities and name.startswith("P(")

    wanted = [(index, name) for index, name in enumerate(header) if is_wanted(name)]
    return [
        {name: _python_value(row[index], words_by_column.get(name)) for index, name in wanted}
        for row in rows
    ]


def _python_value(cell: Any, words: Sequence[str] | None) -> Any:
    """Return a class that is a number, or True or False, as one; and None for an empty cell.

    `words` are those of the data's column: empty if it holds numbers, and None if there is none.
    """
    if cell == "":
        return None
    if words is None or not cell:
        return cell
    if set(words) == {"True", "False"}:
        return cell == "True"
    if isinstance(cell, str) and not words:
        return int_if_whole(float(cell))
    return cell


def _check_layout(data: Data, given: tuple[int, ...]) -> None:
    """Refuse an example whose axes are in the wrong order, even if it has enough values."""
    needed = data.example_shape
    if not needed or len(given) < 2:
        return
    if [size for size in given if size > 1] != [size for size in needed if size > 1]:
        raise _misfit(show_shape(needed), show_shape(given))


def _misfit(needed: object, given: object) -> InputError:
    return InputError(
        tr("Each example needs {n} values, and these have {given}.", n=needed, given=given)
    )


def _answered(open_project: OpenProject, new: NewExamples, write: Callable[[str], str]) -> Table:
    """Return the answers for examples that have been read, and print any notes about them."""
    compiled = open_project.compiled_at_threshold
    cells = new.rows.values
    console.print_notes((*new.notes, *remarks(compiled, cells, new.unknown)))
    weights = open_project.run.weights(open_project.position.step)
    return prediction_rows(compiled, weights, cells, new.unknown, new.rows.words, write)

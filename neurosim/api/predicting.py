"""A network's answers for a file, for photos, or for examples in memory: a header, then rows."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from neurosim.api import console, in_memory
from neurosim.data.base import Data
from neurosim.data.importing import ImportChoices, NewExamples, match, read_examples
from neurosim.data.photos.listing import holds_photos
from neurosim.lab.evaluation.predictions import photo_rows, prediction_rows, remarks
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError, show_shape, tr

Table = Iterator[tuple[Any, ...]]
# So that a row with nothing in it is still a row.
_COUNTER = "example number"


def file_table(
    open_project: OpenProject, path: str, choices: ImportChoices, write: Callable[[str], str] = str
) -> Table:
    if not holds_photos(path):
        return _answered(
            open_project, read_examples(path, open_project.project.data, choices), write
        )
    from neurosim.data.photos.album import read_album
    from neurosim.data.photos.rows import aspect_of

    with console.per_cent() as progress:
        album = read_album([path], progress, aspect_of(open_project.project.data))
    album.check_not_empty()
    console.tell(album.notes)
    return photo_rows(
        open_project.deciding,
        open_project.run.weights(open_project.position.step),
        album.photos,
        write,
    )


def memory_table(open_project: OpenProject, examples: Any, choices: ImportChoices) -> Table:
    """An array has the inputs in their order, and a series' has its values."""
    data = open_project.project.data
    if hasattr(examples, "to_frame") and {*data.inputs} <= {
        *map(str, getattr(examples, "index", ()))
    }:
        examples = examples.to_dict()
    columns = in_memory.columns_of(examples)
    if columns is None:
        names = data.columns[1:2] if data.series else data.inputs
        places = [*map(data.columns.index, names)]
        is_plain = not (data.series or any(map(data.is_category, places)))
        values = (
            in_memory.numbers_of(examples) if is_plain else in_memory.matrix_of(examples, object)
        )
        sizes = np.shape(examples) if is_plain or values.shape[1] == 1 else values.shape
        if not data.series and len(names) > 1 and sizes == (_layout(data) or (len(names),)):
            values = values.reshape(1, -1)
        else:
            _check_layout(data, sizes[1:])
        if values.shape[1] != len(names):
            raise _misfit(len(names), values.shape[1])
        if is_plain:
            cells = np.full((len(values), len(data.columns)), np.nan)
            cells[:, places] = values
            console.tell(remarks(open_project.deciding, cells, {}))
            return prediction_rows(
                open_project.deciding,
                open_project.run.weights(open_project.position.step),
                cells,
                write=str,
            )
        columns = dict(zip(names, values.T.tolist(), strict=True))
    columns = in_memory.spelled_as(columns, data)
    if not all(map(in_memory.holds_anything, zip(*columns.values(), strict=True))):
        columns[_COUNTER] = [f"n{k}" for k, _ in enumerate(next(iter(columns.values())))]
    source = in_memory.source_of(columns)
    return _answered(open_project, match(source, data, choices), str)


def _layout(data: Data) -> tuple[int, ...]:
    """The shape of one picture or one sequence."""
    return data.image or (
        (data.sequence, len(data.inputs) // data.sequence) if data.sequence else ()
    )


def _check_layout(data: Data, given: tuple[int, ...]) -> None:
    """The right number of values may still stand in the wrong order."""
    own = _layout(data)
    if own and given[1:] and [k for k in given if k > 1] != [k for k in own if k > 1]:
        raise _misfit(show_shape(own), show_shape(given))


def _misfit(needed: object, given: object) -> InputError:
    return InputError(
        tr("Each example needs {n} values, and these have {given}.", n=needed, given=given)
    )


def _answered(open_project: OpenProject, new: NewExamples, write: Callable[[str], str]) -> Table:
    compiled, cells = open_project.deciding, new.rows.values
    console.tell((*new.notes, *remarks(compiled, cells, new.unknown)))
    weights = open_project.run.weights(open_project.position.step)
    return prediction_rows(compiled, weights, cells, new.unknown, new.rows.words, write)

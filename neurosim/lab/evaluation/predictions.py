"""A network's answers in the user's own units and class names."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from neurosim.data import series
from neurosim.data.columns import class_name
from neurosim.data.editing.cells import cell_text
from neurosim.data.rows import Words
from neurosim.data.targets import Target
from neurosim.engine.arithmetic import Array
from neurosim.engine.evaluation import NetworkOutputs, answer
from neurosim.lab.evaluation import forecasts
from neurosim.language import InputError, show, tr, trn
from neurosim.language.user_text import spreadsheet_text
from neurosim.project.compiling.compiled_project import CompiledProject

if TYPE_CHECKING:
    from neurosim.data.importing import NewExamples
    from neurosim.data.photos.album import Photo

_PHOTOS_AT_ONCE, _INPUTS_AT_ONCE = 500, 5_000_000


class Prediction(NamedTuple):
    """One target's answers, with a column an example."""

    target: Target
    # The output units, in the target's own units.
    outputs: Array
    # None for a number. −1 is no class at all, from a dead zone.
    classes: Array | None

    @property
    def probabilities(self) -> Array | None:
        """A row a class, when the outputs are probabilities."""
        if self.classes is None or self.target.activation not in ("sigmoid", "softmax"):
            return None
        return (
            self.outputs if len(self.outputs) > 1 else np.vstack([1 - self.outputs, self.outputs])
        )


def predictions(compiled: CompiledProject, answers: NetworkOutputs) -> list[Prediction]:
    """One for each target; of a sequence, one for each position's."""
    found, length = [], compiled.architecture.heads[0].positions
    for position in range(length):
        for index, (target, head) in enumerate(
            zip(compiled.targets, compiled.architecture.heads, strict=True)
        ):
            outputs = target.decode(answers.outputs[head.span][position::length])
            classes = answers.classes[index * length + position] if head.levels else None
            found.append(
                Prediction(target.at(position) if target.places else target, outputs, classes)
            )
    return found


def predict(
    compiled: CompiledProject, weights: Array, cells: Array, words: Words = ()
) -> list[Prediction]:
    """For rows of cells that are laid out as the project's table is."""
    dtype, parts = compiled.architecture.dtype.replace("object", "float64"), []
    step = _INPUTS_AT_ONCE // compiled.architecture.sizes[0]
    for first in range(0, max(len(cells), 1), step):
        inputs = compiled.encoder.encode(cells[first : first + step], dtype, words)
        finite = np.isfinite(inputs).all(axis=1)
        if not finite.all():
            row = first + int(finite.argmin()) + 1
            raise InputError(tr("Row {row} gives an input that is not a finite number.", row=row))
        parts.append(answer(compiled.architecture, weights, inputs))
    return predictions(compiled, NetworkOutputs(*map(np.hstack, zip(*parts, strict=True))))


def unlearned(compiled: CompiledProject, cells: Array) -> Iterator[str]:
    """A warning for each category of these rows that the table has, but no training row;
    and for each number that lies far outside the training rows' range.
    """
    data, training = compiled.project.data, compiled.examples.rows[: compiled.training_count]
    columns = (
        {} if data.image or data.has_tokens else dict.fromkeys(compiled.encoder.columns.tolist())
    )
    for column in filter(data.is_category, columns):
        for code in np.setdiff1d(cells[:, column], data.rows.values[training, column])[:12]:
            if not np.isnan(code):
                yield tr(
                    "No training row has “{text}” in “{column}”, so the answer for it is a guess.",
                    text=class_name(data, column, code),
                    column=data.columns[column],
                )
    for column in filterfalse(data.is_category, columns):
        seen = data.rows.values[training, column]
        low, high = np.fmin.reduce(seen), np.fmax.reduce(seen)
        far = (cells[:, column] < 2 * low - high) | (cells[:, column] > 2 * high - low)
        if far.any():
            yield tr(
                "{value} is far from the training values of “{column}”, which "
                "go from {low} to {high}.",
                value=show(cells[far.argmax(), column]),
                column=data.columns[column],
                low=show(low),
                high=show(high),
            )


def unanswerable(
    compiled: CompiledProject, cells: Array, unknown: Mapping[int, str]
) -> dict[int, str]:
    """By row: why it has no answer. The `unknown`, and those for which a formula has no value."""
    if not compiled.project.data.features:
        return dict(unknown)
    finite = np.isfinite(compiled.encoder.encode(cells)).all(axis=1)
    cause = tr("A feature has no value for this example.")
    return dict.fromkeys(np.flatnonzero(~finite).tolist(), cause) | dict(unknown)


def remarks(compiled: CompiledProject, cells: Array, unknown: Mapping[int, str]) -> Iterator[str]:
    """What to tell the user beside a file's answers."""
    if causes := unanswerable(compiled, cells, unknown):
        yield trn(
            "{n} row has no answer. Example {first}: {cause}",
            "{n} rows have no answer, and each says why. Example {first}: {cause}",
            len(causes),
            first=min(causes) + 1,
            cause=causes[min(causes)],
        )
    yield from unlearned(compiled, cells)


def prediction_rows(
    compiled: CompiledProject,
    weights: Array,
    cells: Array,
    unknown: Mapping[int, str] = {},
    words: Words = (),
    write: Callable[[str], str] = spreadsheet_text,
) -> Iterator[tuple[object, ...]]:
    """A header, then a row an example: each target's answer, then each class's probability."""
    columns = _marked_columns(compiled, weights, cells, unknown, write, words)
    yield tuple(map(write, columns))
    yield from zip(*columns.values(), strict=True)


def answered_rows(
    compiled: CompiledProject,
    weights: Array,
    examples: "NewExamples",
    progress: Callable[[float], None],
) -> Iterator[tuple[object, ...]]:
    """The same for a spreadsheet, after the examples' labels and inputs. Text is raw."""
    data, table, labels = compiled.project.data, examples.rows, examples.labels
    answers = _marked_columns(compiled, weights, table.values, examples.unknown, str, table.words)
    inputs = set(() if data.image or data.series else data.inputs)
    shown = [column for column, name in enumerate(data.columns) if name in inputs]
    shares = {column for column in shown if data.unit(column) == "%"}

    def cell(row: int, column: int) -> object:
        value = table.values[row, column]
        return cell_text(data, column, value) if column in shares else table.cell(row, column)

    yield (*labels, *(data.columns[column] for column in shown), *answers)
    for row, values in enumerate(zip(*answers.values(), strict=True)):
        progress(row / len(table))
        named = (texts[row] for texts in labels.values())
        yield (*named, *(cell(row, column) for column in shown), *values)


def photo_rows(
    compiled: CompiledProject,
    weights: Array,
    photos: "Sequence[Photo]",
    write: Callable[[str], str] = str,
) -> Iterator[tuple[object, ...]]:
    """A header, then a row a photo: its file, its class, and each class's probability."""
    from neurosim.data.photos.rows import photo_cells

    for first in range(0, len(photos), _PHOTOS_AT_ONCE):
        some = photos[first : first + _PHOTOS_AT_ONCE]
        cells = photo_cells(compiled.encoder, [photo.pixels for photo in some])
        columns = _answer_columns(compiled, weights, cells, write)
        if not first:
            yield ("file", *map(write, columns))
        yield from zip((write(photo.name) for photo in some), *columns.values(), strict=True)


def _marked_columns(
    compiled: CompiledProject,
    weights: Array,
    cells: Array,
    unknown: Mapping[int, str],
    write: Callable[[str], str],
    words: Words,
) -> dict[str, list[object]]:
    """A row that has no answer is left empty, and a last column says why."""
    data = compiled.project.data
    causes = unanswerable(compiled, cells, unknown)
    if data.series and np.isnan(cells[:, compiled.encoder.columns]).all():
        values = forecasts.continued(compiled, weights, cells) + 0.0
        columns: dict[str, list[object]] = {data.columns[series.VALUE]: values.tolist()}
    else:
        columns = _answer_columns(
            compiled, weights, _readable(compiled, cells, causes), write, words
        )
    if not causes:
        return columns
    columns = {
        title: [None if row in causes else value for row, value in enumerate(values)]
        for title, values in columns.items()
    }
    title = tr("Why there is no answer")
    return columns | {title: [causes.get(row) for row in range(len(cells))]}


def _readable(compiled: CompiledProject, cells: Array, unanswerable: Collection[int]) -> Array:
    """Put any cells that the network can read in the rows whose answers will be thrown away."""
    if not unanswerable:
        return cells
    data, cells = compiled.project.data, cells.copy()
    first = data.rows.values[compiled.examples.rows[0]]
    cells[list(unanswerable)] = np.nan if data.words or data.tokens else first
    return cells


def _answer_columns(
    compiled: CompiledProject,
    weights: Array,
    cells: Array,
    write: Callable[[str], str],
    words: Words = (),
) -> dict[str, list[object]]:
    data = compiled.project.data
    answers: dict[str, list[object]] = {}
    chances: dict[str, list[object]] = {}
    found = predict(compiled, weights, cells, words)
    if data.series:
        values = series.restored(data, cells, found[0].outputs[0]) + 0.0
        return {data.columns[series.VALUE]: values.tolist()}
    for prediction in found:
        target, classes = prediction.target, prediction.classes
        names = [data.columns[column] for column in target.columns]
        if classes is None or len(names) > 1 or not (target.is_category or target.is_bounded):
            answers |= zip(names, (prediction.outputs + 0.0).tolist(), strict=True)
            continue
        labels = [k if isinstance(k, str) else f"{k:.15g}" for k in target.labels]
        written = [*map(write, labels), "" if target.is_category else "0"]
        answers[names[0]] = [written[index] for index in classes]
        if (probabilities := prediction.probabilities) is not None:
            titles = (f"P({names[0]}={label})" for label in labels)
            chances |= zip(titles, probabilities.tolist(), strict=True)
    if not compiled.architecture.answers_each_position:
        return answers | chances
    # Padding has no answer, and every position's probabilities would make thousands of columns.
    lengths = compiled.encoder.encode(cells, words=words)[:, -1]
    each = len(answers) // compiled.architecture.sequence_length
    return {
        name: [
            value if place // each < length else None
            for value, length in zip(answers[name], lengths, strict=True)
        ]
        for place, name in enumerate(answers)
    }

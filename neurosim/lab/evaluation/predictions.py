"""A network's answers in the user's own units and class names."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from neurosim.data.columns import class_name
from neurosim.data.editing.cells import cell_text
from neurosim.data.rows import Words
from neurosim.data.series.data import VALUE, SeriesData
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

_PHOTOS_AT_ONCE = 500
_INPUTS_AT_ONCE = 5_000_000
_MOST_UNSEEN_CATEGORIES = 12


class Prediction(NamedTuple):
    """One target's answers for some examples."""

    target: Target
    # Of shape [output unit, example], in the target's own units.
    outputs: Array
    # None for a number. −1 is no class at all, from a dead zone.
    classes: Array | None

    @property
    def probabilities(self) -> Array | None:
        """The probabilities as [class, example], or None if the outputs are not probabilities."""
        if self.classes is None or self.target.activation not in ("sigmoid", "softmax"):
            return None
        if len(self.outputs) > 1:
            return self.outputs
        return np.vstack([1 - self.outputs, self.outputs])


def predictions(compiled: CompiledProject, answers: NetworkOutputs) -> list[Prediction]:
    """Decode a network's answers for each target; of a sequence, for each position's targets."""
    heads = compiled.architecture.heads
    length = heads[0].positions
    decoded = []
    for position in range(length):
        for index, (target, head) in enumerate(zip(compiled.targets, heads, strict=True)):
            prediction = Prediction(
                target=target.at(position) if target.position_columns else target,
                outputs=target.decode(answers.outputs[head.span][position::length]),
                classes=answers.classes[index * length + position] if head.is_class else None,
            )
            decoded.append(prediction)
    return decoded


def predict(
    compiled: CompiledProject, weights: Array, cells: Array, words: Words = ()
) -> list[Prediction]:
    """Predict rows of cells that are laid out as the project's table is."""
    architecture = compiled.architecture
    dtype = "float64" if architecture.dtype == "object" else architecture.dtype
    rows_at_once = _INPUTS_AT_ONCE // architecture.sizes[0]
    parts = []
    for first in range(0, max(len(cells), 1), rows_at_once):
        inputs = compiled.encoder.encode(cells[first : first + rows_at_once], dtype, words)
        is_finite = np.isfinite(inputs).all(axis=1)
        if not is_finite.all():
            row = first + int(is_finite.argmin()) + 1
            raise InputError(tr("Row {row} gives an input that is not a finite number.", row=row))
        parts.append(answer(architecture, weights, inputs))
    answers = NetworkOutputs(
        outputs=np.hstack([part.outputs for part in parts]),
        classes=np.hstack([part.classes for part in parts]),
        losses=np.hstack([part.losses for part in parts]),
    )
    return predictions(compiled, answers)


def unlearned(compiled: CompiledProject, cells: Array) -> Iterator[str]:
    """Yield a warning for each value of these rows that training did not prepare the network for.

    That is a category that no training row has, or a number far outside the training rows' range.
    """
    data = compiled.project.data
    training_rows = compiled.examples.rows[: compiled.training_count]
    input_columns = compiled.encoder.columns_with_ranges()
    for column in filter(data.is_category, input_columns):
        unseen = np.setdiff1d(cells[:, column], data.rows.values[training_rows, column])
        for code in unseen[:_MOST_UNSEEN_CATEGORIES]:
            if not np.isnan(code):
                yield tr(
                    "No training row has “{text}” in “{column}”, so the answer for it is a guess.",
                    text=class_name(data, column, code),
                    column=data.columns[column],
                )
    for column in filterfalse(data.is_category, input_columns):
        seen = data.rows.values[training_rows, column]
        low = np.fmin.reduce(seen)
        high = np.fmax.reduce(seen)
        # A value is far if it lies outside the range by more than the range's own width.
        is_far = (cells[:, column] < 2 * low - high) | (cells[:, column] > 2 * high - low)
        if is_far.any():
            yield tr(
                "{value} is far from the training values of “{column}”, which "
                "go from {low} to {high}.",
                value=show(cells[is_far.argmax(), column]),
                column=data.columns[column],
                low=show(low),
                high=show(high),
            )


def unanswerable(
    compiled: CompiledProject, cells: Array, unknown: Mapping[int, str]
) -> dict[int, str]:
    """Return the reason for each row that can have no answer, by the row's index.

    To the reasons that reading the file gave, in `unknown`, it adds formulas that have no value.
    """
    if not compiled.project.data.features:
        return dict(unknown)
    is_finite = np.isfinite(compiled.encoder.encode(cells)).all(axis=1)
    cause = tr("A feature has no value for this example.")
    return dict.fromkeys(np.flatnonzero(~is_finite).tolist(), cause) | dict(unknown)


def remarks(compiled: CompiledProject, cells: Array, unknown: Mapping[int, str]) -> Iterator[str]:
    """Yield the warnings to show beside a file's answers."""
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
    """Yield a header, then a row for each example: its answers, then its classes' probabilities.

    Titles and class names pass through `write`.
    """
    columns = _columns_with_reasons(compiled, weights, cells, unknown, write, words)
    yield tuple(map(write, columns))
    yield from zip(*columns.values(), strict=True)


def answered_rows(
    compiled: CompiledProject,
    weights: Array,
    examples: "NewExamples",
    progress: Callable[[float], None],
) -> Iterator[tuple[object, ...]]:
    """Yield a header, then each example's labels, inputs and answers. Texts are not escaped."""
    data = compiled.project.data
    table = examples.rows
    answers = _columns_with_reasons(
        compiled, weights, table.values, examples.unknown, write=str, words=table.words
    )
    shown_inputs = set(data.echoed_columns)
    shown = [column for column, name in enumerate(data.columns) if name in shown_inputs]
    percentages = {column for column in shown if data.unit(column) == "%"}

    def cell(row: int, column: int) -> object:
        if column in percentages:
            return cell_text(data, column, table.values[row, column])
        return table.cell(row, column)

    yield (*examples.labels, *(data.columns[column] for column in shown), *answers)
    for row, row_answers in enumerate(zip(*answers.values(), strict=True)):
        progress(row / len(table))
        labels = [texts[row] for texts in examples.labels.values()]
        inputs = [cell(row, column) for column in shown]
        yield (*labels, *inputs, *row_answers)


def photo_rows(
    compiled: CompiledProject,
    weights: Array,
    photos: "Sequence[Photo]",
    write: Callable[[str], str] = str,
) -> Iterator[tuple[object, ...]]:
    """Yield a header, then a row for each photo: its file, its class, and the probabilities."""
    from neurosim.data.photos.rows import photo_cells

    for first in range(0, len(photos), _PHOTOS_AT_ONCE):
        part = photos[first : first + _PHOTOS_AT_ONCE]
        cells = photo_cells(compiled.encoder, [photo.pixels for photo in part])
        columns = _answer_columns(compiled, weights, cells, write)
        if first == 0:
            yield ("file", *map(write, columns))
        yield from zip((write(photo.name) for photo in part), *columns.values(), strict=True)


def _columns_with_reasons(
    compiled: CompiledProject,
    weights: Array,
    cells: Array,
    unknown: Mapping[int, str],
    write: Callable[[str], str],
    words: Words,
) -> dict[str, list[object]]:
    """Return the answers' columns by title. If a row has no answer, a last column says why."""
    data = compiled.project.data
    causes = unanswerable(compiled, cells, unknown)
    if isinstance(data, SeriesData):
        values = _series_values(compiled, data, weights, cells, unanswerable_rows=causes)
        columns = {data.columns[VALUE]: _listed(values)}
    else:
        readable = _made_readable(compiled, cells, rows=causes)
        columns = _answer_columns(compiled, weights, readable, write, words)
    if not causes:
        return columns
    for title, column in columns.items():
        columns[title] = [None if row in causes else value for row, value in enumerate(column)]
    columns[tr("Why there is no answer")] = [causes.get(row) for row in range(len(cells))]
    return columns


def _series_values(
    compiled: CompiledProject,
    data: SeriesData,
    weights: Array,
    cells: Array,
    unanswerable_rows: Collection[int],
) -> Array:
    """Predict rows that bring their earlier values, or else go on from the series' own."""
    if np.isnan(cells[:, compiled.encoder.columns]).all():
        return forecasts.continued(compiled, weights, cells)
    readable = _made_readable(compiled, cells, unanswerable_rows)
    return data.restored(readable, predict(compiled, weights, readable)[0].outputs[0])


def _made_readable(compiled: CompiledProject, cells: Array, rows: Collection[int]) -> Array:
    """Put any cells that the network can read in these rows, whose answers will be thrown away."""
    if not rows:
        return cells
    cells = cells.copy()
    cells[list(rows)] = compiled.encoder.readable_row()
    return cells


def _answer_columns(
    compiled: CompiledProject,
    weights: Array,
    cells: Array,
    write: Callable[[str], str],
    words: Words = (),
) -> dict[str, list[object]]:
    """Return a column for each target, and then one for each class's probability, by title."""
    data = compiled.project.data
    by_target = predict(compiled, weights, cells, words)
    answers: dict[str, list[object]] = {}
    probabilities: dict[str, list[object]] = {}
    for prediction in by_target:
        target, outputs, classes = prediction
        names = [data.column_name(column) for column in target.columns]
        if classes is None or len(names) > 1 or not (target.is_category or target.is_bounded):
            answers |= zip(names, map(_listed, outputs), strict=True)
            continue
        labels = [label if isinstance(label, str) else f"{label:.15g}" for label in target.labels]
        # The last entry is for the class −1, which a dead zone gives.
        written = [*map(write, labels), "" if target.is_category else "0"]
        answers[names[0]] = [written[index] for index in classes]
        if (by_class := prediction.probabilities) is not None:
            titles = [f"P({names[0]}={label})" for label in labels]
            probabilities |= zip(titles, by_class.tolist(), strict=True)
    if compiled.architecture.answers_each_position:
        # Every position's probabilities would make thousands of columns.
        lengths = compiled.encoder.encode(cells, words=words)[:, -1]
        return _without_padding(answers, lengths, compiled.architecture.sequence_length)
    return answers | probabilities


def _without_padding(
    answers: dict[str, list[object]], lengths: Array, positions: int
) -> dict[str, list[object]]:
    """Return the columns of each position's answers, with None beyond each example's length."""
    columns_per_position = len(answers) // positions
    columns = {}
    for index, (title, values) in enumerate(answers.items()):
        position = index // columns_per_position
        pairs = zip(values, lengths, strict=True)
        columns[title] = [value if position < length else None for value, length in pairs]
    return columns


def _listed(numbers: Array) -> list[object]:
    """Return numbers as a list, with −0.0 turned into 0.0."""
    return list((numbers + 0.0).tolist())

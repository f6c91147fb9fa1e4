"""Commands that change a number on the canvas, by typing over it or nudging it."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication, QMenu

from neurosim.data.base import Data
from neurosim.data.editing.cells import (
    cell_text,
    read_cell,
    with_cells,
    with_typed_word,
    with_words,
)
from neurosim.data.rows import Rows, Words
from neurosim.data.targets import Target
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.language import InputError, read_number, show_full, tr
from neurosim.project.editing import edits
from neurosim.teaching.known_filters import FILTERS
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory

# Typing over either a weight's old value or its new one sets the weight.
_WEIGHT_VALUES = ("weight", "new")


def value_text(session: Session, q: Quantity) -> str | None:
    """Return the text that a number's editor starts with, or None if it cannot be typed."""
    if q.kind in _WEIGHT_VALUES and session.allows("edit_weights"):
        return show_full(value_now(session, q))
    if (column := _input_column(session, q)) is not None:
        return cell_text(_data_on_screen(session), column, session.snapshot.cells[column])
    if _is_typed_target(session, q):
        data, column = session.project.data, session.trace_view.target_column(q)
        if _shows_class_as_number(session, q):
            return show_full(session.trace_view.value(q))
        return cell_text(data, column, session.snapshot.cells[column])
    return None


def type_value(session: Session, q: Quantity, text: str) -> None:
    """Set a weight, an input or a target to what the user typed."""
    if q.kind == "target":
        _set_target(session, q, text)
        return
    if (column := _input_column(session, q)) is None:
        set_weights(session, {q: read_number(text)})
        return
    data = with_typed_word(_data_on_screen(session), column, text)
    _set_input(session, column, read_cell(data, column, text), data.rows.words)


def can_nudge(session: Session, q: Quantity) -> bool:
    """Return whether the wheel, a drag, + and − change a number. A target can only be typed."""
    if q.kind in _WEIGHT_VALUES:
        return session.allows("edit_weights")
    data, column = session.project.data, _input_column(session, q)
    return column is not None and not (data.is_category(column) or data.tokens)


def nudge(session: Session, q: Quantity, amount: float) -> None:
    """Add to a weight or to an input, keeping it a tidy decimal."""
    if not can_nudge(session, q):
        return
    if (column := _input_column(session, q)) is None:
        value = value_now(session, q) + amount
        # Nudges of one weight in a row are undone together.
        weight = q.layer, q.unit, q.source
        session.attempt(partial(set_weights, session, {q: round(value, 4)}, merge=weight))
    else:
        value = round(value_now(session, q) + amount, 4)
        _set_input(session, column, value, session.snapshot.trace.words)


def value_now(session: Session, q: Quantity) -> float:
    """Return a weight in the project's notation, or an input in the table's own units."""
    if q.kind == "input":
        column = session.snapshot.compiled.encoder.columns[q.unit]
        return float(np.nan_to_num(session.snapshot.cells[column]))
    index = session.snapshot.architecture.index(q.layer, q.source, q.unit)
    return float(session.snapshot.weights[index]) * session.formatter.sign(q)


def set_weights(session: Session, values: Mapping[Quantity, float], merge: object = None) -> None:
    """Set weights from values in the project's notation, where a threshold is minus the bias."""
    architecture, formatter = session.snapshot.architecture, session.formatter
    # Adding 0.0 turns −0.0 into 0.0.
    by_index = {
        architecture.index(q.layer, q.source, q.unit): float(value) * formatter.sign(q) + 0.0
        for q, value in values.items()
    }
    if by_index.keys() & session.snapshot.trace.cut:
        raise InputError(tr("This connection is cut. Join it again to change its weight."))
    session.set_weights(by_index, merge)


def fill_filters(session: Session, menu: QMenu, q: Quantity) -> None:
    """Fill a menu with well-known filters, to replace the one that a number belongs to."""
    spec = session.snapshot.architecture.specs_of_kind(ConvolutionSpec)[q.layer]
    column = _weight_column(session, q)
    for known in FILTERS:
        weights = known.weight_column(spec)
        values = {
            Quantity("weight", q.layer, column, source): weight
            for source, weight in enumerate(() if weights is None else weights)
        }
        put = partial(session.attempt, partial(set_weights, session, values))
        factory.entry(menu, tr(known.title), put).setEnabled(bool(values))


def next_weight(session: Session, q: Quantity, direction: int) -> Quantity:
    """Return the next (1) or the previous (−1) of the weights of a number's unit, in a circle."""
    rows = session.snapshot.architecture.specs[q.layer].rows
    if q.kind in ("input", "loss") or not rows:
        return q
    # From any other number, the circle is entered at its first weight or at its last.
    source = q.source + direction if q.kind == "weight" else min(direction, 0)
    return q._replace(kind="weight", unit=_weight_column(session, q), source=source % rows)


def _weight_column(session: Session, q: Quantity) -> int:
    """Return the column of its layer's matrix that a weight is in, or that a unit uses."""
    if q.kind in WEIGHT_KINDS:
        return q.unit
    return session.snapshot.architecture.specs[q.layer].column_of(q.unit)


def _input_column(session: Session, q: Quantity) -> int | None:
    """Return the table's column behind an input that may be typed, or else None."""
    columns = session.snapshot.compiled.encoder.columns
    editable = q.kind == "input" and q.unit < len(columns) and session.allows("edit_inputs")
    data = session.project.data
    editable = editable and kind_ui(data).can_type_single_inputs(data)
    return int(columns[q.unit]) if editable else None


def _data_on_screen(session: Session) -> Data:
    """Return the data, with any new words that the example on screen has brought."""
    data, typed = session.project.data, session.snapshot.trace.typed_cells
    return data.with_cells(Rows(data.rows.values, typed.words)) if typed else data


def _set_input(session: Session, column: int, value: float, words: Words) -> None:
    """Try the example on screen with one cell changed. In a table of one row, edit that row."""
    data, focus = session.project.data, session.focus
    if len(data.rows) == 1 and kind_ui(data).can_be_exercise(data) and session.allows("edit_data"):
        # A textbook's exercise has one example, and this is it.
        rows = with_cells(data, 0, {column: value})
        session.edit(lambda project: edits.set_rows(project, rows), merge=("input", column))
        return
    cells = session.snapshot.cells.astype(float)
    cells[column] = value
    session.probe(cells if words == session.project.data.rows.words else Rows(cells[None], words))
    session.select(focus and focus._replace(example=0))


def _is_typed_target(session: Session, q: Quantity) -> bool:
    """Return whether a number is a target that has a cell of its own in the table."""
    data = session.project.data
    if q.kind != "target" or kind_ui(data).has_derived_columns or data.autoencode:
        return False
    has_row = session.snapshot.row is not None and session.trace_view.has(q)
    return has_row and session.allows("edit_data")


def _shows_class_as_number(session: Session, q: Quantity) -> bool:
    """Return whether the canvas shows a class as a unit's 0 or 1. A sequence's shows its name."""
    is_class = session.snapshot.compiled.target_of(q.unit).is_category
    return is_class and not session.project.data.sequence


def _set_target(session: Session, q: Quantity, text: str) -> None:
    """Change the example's row of the table, as typing in the Data pane does."""
    if not _is_typed_target(session, q):
        raise InputError(tr("This number cannot be typed here."))
    row, column = session.snapshot.row, session.trace_view.target_column(q)
    assert row is not None
    data, target = session.project.data, session.snapshot.compiled.target_of(q.unit)
    if target.words and data.rows.words[column]:
        # Any of the classes will do, even one that this column has not held so far.
        data = data.with_cells(with_words(data.rows, column, target.words))
    cell = None
    if _shows_class_as_number(session, q):
        cell = _class_code(target, session.snapshot.architecture.head(q.unit).place(q.unit), text)
    if cell is None:
        cell = read_cell(data, column, text)
    if np.isnan(cell):
        raise InputError(tr("Type the target that this example should have."))
    window = QApplication.activeWindow() or QApplication.topLevelWidgets()[0]
    change_data(window, session, with_cells(data, row, {column: cell}))
    if session.snapshot.row != row:
        session.probe(row)


def _class_code(target: Target, unit: int, text: str) -> float | None:
    """Return the class that a unit's typed 0 or 1 stands for, or None if it is no number."""
    try:
        number = read_number(text)
    except InputError:
        return None
    no, yes = target.no_yes_values or (0, 1)
    code_index = unit if target.units > 1 else len(target.codes) - 1
    if number == yes:
        return target.codes[code_index]
    if number == no and len(target.codes) == 2:
        return target.codes[1 - code_index]
    raise InputError(
        tr(
            "This target is a class. Type {yes} beside the right one, or type its name.",
            yes=show_full(yes),
        )
    )


def set_threshold(session: Session, value: float) -> None:
    """Set the probability from which an answer counts as yes. It is not a neuron's threshold."""
    if session.allows("settings"):
        value = min(max(value, 0.0001), 0.9999)
        session.edit(lambda project: replace(project, threshold=value), merge="threshold")

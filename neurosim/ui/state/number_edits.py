"""What can be done to a number on the canvas: typing it and nudging it."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from msgspec.structs import replace
from PySide6.QtWidgets import QMenu

from neurosim.data.editing import cell_text, read_cell, ready_for, with_cells
from neurosim.data.table import Data, Rows, Words
from neurosim.engine.layers.convolution import ConvolutionPlan
from neurosim.language import InputError, read_number, show_full, tr
from neurosim.project import edits
from neurosim.teaching.filters import FILTERS
from neurosim.teaching.quantities import WEIGHT_KINDS, Quantity
from neurosim.ui.kit import widgets
from neurosim.ui.state.session import Session


def value_text(session: Session, q: Quantity) -> str | None:
    """What an editor starts with, or None if the number cannot be typed."""
    if q.kind == "weight" and session.allows("edit_weights"):
        return show_full(value_now(session, q))
    if (column := _column(session, q)) is not None:
        return cell_text(_data_on_screen(session), column, session.moment.cells[column])
    return None


def type_value(session: Session, q: Quantity, text: str) -> None:
    if (column := _column(session, q)) is None:
        set_weights(session, {q: read_number(text)})
        return
    data = ready_for(_data_on_screen(session), column, text)
    _set_input(session, column, read_cell(data, column, text), data.rows.words)


def nudge(session: Session, q: Quantity, amount: float) -> None:
    """Add to a weight or to an input, keeping it a tidy decimal."""
    data = session.project.data
    if q.kind == "weight" and session.allows("edit_weights"):
        value = value_now(session, q) + amount
        session.attempt(partial(set_weights, session, {q: round(value, 4)}, merge=q[1:4]))
    elif (column := _column(session, q)) is not None and not (
        data.is_category(column) or data.tokens
    ):
        value = round(value_now(session, q) + amount, 4)
        _set_input(session, column, value, session.moment.trace.words)


def value_now(session: Session, q: Quantity) -> float:
    """A weight, in the book's notation; or an input, in the table's own units."""
    if q.kind == "input":
        return float(
            np.nan_to_num(session.moment.cells[session.moment.problem.encoder.columns[q.unit]])
        )
    index = session.moment.shape.index(q.layer, q.source, q.unit)
    return float(session.moment.weights[index]) * session.book.sign(q)


def set_weights(session: Session, values: Mapping[Quantity, float], merge: object = None) -> None:
    """The values are in the book's notation, where a threshold is minus the bias."""
    shape, book = session.moment.shape, session.book
    placed = {
        shape.index(q.layer, q.source, q.unit): float(value) * book.sign(q) + 0.0
        for q, value in values.items()
    }
    if placed.keys() & session.moment.trace.cut:
        raise InputError(tr("This connection is cut. Join it again to change its weight."))
    session.set_weights(placed, merge)


def fill_filters(session: Session, menu: QMenu, q: Quantity) -> None:
    """The well-known filters, for the one that a weight or a cell belongs to."""
    plan = session.moment.shape.plans[q.layer]
    assert isinstance(plan, ConvolutionPlan)
    first = Quantity(
        "weight", q.layer, q.unit if q.kind in WEIGHT_KINDS else plan.column_of(q.unit)
    )
    for known in FILTERS:
        weights = known.fitted(plan)
        values = {
            first._replace(source=k): w for k, w in enumerate(() if weights is None else weights)
        }
        put = partial(session.attempt, partial(set_weights, session, values))
        widgets.entry(menu, tr(known.title), put).setEnabled(bool(values))


def next_weight(session: Session, q: Quantity, way: int) -> Quantity:
    """Round the weights and the bias of the unit that a number belongs to."""
    rows = session.moment.shape.plans[q.layer].rows
    if q.kind in ("input", "loss") or not rows:
        return q
    source = q.source + way if q.kind == "weight" else min(way, 0)
    unit = (
        q.unit if q.kind in WEIGHT_KINDS else session.moment.shape.plans[q.layer].column_of(q.unit)
    )
    return q._replace(kind="weight", unit=unit, source=source % rows)


def _column(session: Session, q: Quantity) -> int | None:
    """The column of the table behind an input; none for a formula."""
    columns = session.moment.problem.encoder.columns
    editable = q.kind == "input" and q.unit < len(columns) and session.allows("edit_inputs")
    # Sentences and texts are typed whole, in a pane of their own.
    data = session.project.data
    editable = editable and not (data.text or (data.sequence and data.sentences))
    return int(columns[q.unit]) if editable else None


def _data_on_screen(session: Session) -> Data:
    """With the words that the example's cells stand for."""
    data, typed = session.project.data, session.moment.trace.typed
    return replace(data, rows=Rows(data.rows.values, typed.words)) if typed else data


def _set_input(session: Session, column: int, value: float, words: Words) -> None:
    data, focus = session.project.data, session.focus
    if len(data.rows) == 1 and not (data.sequence or data.image) and session.allows("edit_data"):
        # A textbook's exercise has one example, and this is it.
        rows = with_cells(data, 0, {column: value})
        session.edit(lambda project: edits.set_rows(project, rows), merge=("input", column))
        return
    cells = session.moment.cells.astype(float)
    cells[column] = value
    session.probe(cells if words == session.project.data.rows.words else Rows(cells[None], words))
    session.select(focus and focus._replace(example=0))


def set_threshold(session: Session, value: float) -> None:
    if session.allows("settings"):
        value = min(max(value, 0.0001), 0.9999)
        session.edit(lambda project: replace(project, threshold=value), merge="threshold")

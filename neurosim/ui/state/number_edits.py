"""What can be done to a number on the canvas: typing it, nudging it, and its menu."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from neurosim.data.editing import cell_text, read_cell
from neurosim.language import InputError, read_number, show_full, tr
from neurosim.project import edits
from neurosim.project.document import Link
from neurosim.teaching.quantities import Quantity
from neurosim.ui.kit import widgets
from neurosim.ui.state.session import Session


def value_text(session: Session, q: Quantity) -> str | None:
    """What an editor starts with, or None if the number cannot be typed."""
    if q.kind == "weight" and session.allows("edit_weights"):
        return show_full(value_now(session, q))
    if (column := _column(session, q)) is not None:
        return cell_text(session.project.data, column, session.moment.cells[column])
    return None


def type_value(session: Session, q: Quantity, text: str) -> None:
    if (column := _column(session, q)) is None:
        set_weight(session, q, read_number(text))
    else:
        _set_input(session, column, read_cell(session.project.data, column, text))


def nudge(session: Session, q: Quantity, amount: float) -> None:
    """Add to a weight or to an input, keeping it a tidy decimal."""
    if q.kind == "weight" and session.allows("edit_weights"):
        value = value_now(session, q) + amount
        session.attempt(partial(set_weight, session, q, round(value, 4), merge=q[1:4]))
    elif (column := _column(session, q)) is not None and not session.project.data.is_category(
        column
    ):
        _set_input(session, column, round(value_now(session, q) + amount, 4))


def value_now(session: Session, q: Quantity) -> float:
    """A weight, in the book's notation; or an input, in the table's own units."""
    if q.kind == "input":
        return float(
            np.nan_to_num(session.moment.cells[session.moment.problem.encoder.columns[q.unit]])
        )
    index = session.moment.shape.index(q.layer, q.source, q.unit)
    return float(session.moment.weights[index]) * session.book.sign(q)


def set_weight(session: Session, q: Quantity, value: float, merge: object = None) -> None:
    """`value` is in the book's notation, where a threshold is minus the bias."""
    index = session.moment.shape.index(q.layer, q.source, q.unit)
    if index in session.moment.trace.cut:
        raise InputError(tr("This connection is cut. Join it again to change its weight."))
    session.set_weights({index: value * session.book.sign(q) + 0.0}, merge)


def next_weight(session: Session, q: Quantity, way: int) -> Quantity:
    """Round the weights and the bias of the unit that a number belongs to."""
    if q.kind in ("input", "loss"):
        return q
    source = q.source + way if q.kind == "weight" else min(way, 0)
    return q._replace(kind="weight", source=source % (session.moment.shape.sizes[q.layer] + 1))


def fill_menu(session: Session, menu: QMenu, q: Quantity) -> None:
    if not session.allows("edit_layers"):
        return
    layer = session.project.network.layers[q.layer]

    def offer(text: str, edit: edits.Edit, checked: bool | None = None) -> None:
        widgets.entry(
            menu, text, partial(session.attempt, partial(session.edit, edit, True)), checked
        )

    def switch(text: str, name: str, place: Link | int) -> None:
        offer(text, lambda p: edits.toggle(p, q.layer, name, place), place in getattr(layer, name))

    if q.kind == "weight":
        link = (-1 if session.book.is_bias(q.layer, q.source) else q.source, q.unit)
        switch(tr("Frozen: it does not learn"), "frozen", link)
        switch(tr("Cut: it counts as 0"), "cut", link)
    elif q.kind in ("output", "delta") and q.layer < session.moment.shape.depth - 1:
        switch(tr("Switched off"), "off", q.unit)
        offer(tr("Remove this unit"), lambda p: edits.remove_unit(p, q.layer, q.unit))


def _column(session: Session, q: Quantity) -> int | None:
    """The column of the table behind an input; none for a formula."""
    columns = session.moment.problem.encoder.columns
    editable = q.kind == "input" and q.unit < len(columns) and session.allows("edit_inputs")
    return int(columns[q.unit]) if editable else None


def _set_input(session: Session, column: int, value: float) -> None:
    cells, focus = session.moment.cells.astype(float), session.focus
    cells[column] = value
    session.probe(cells)
    session.select(focus and focus._replace(example=0))

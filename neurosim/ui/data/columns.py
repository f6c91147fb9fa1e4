"""A table's first rows under each column's kind and role, which open menus that change them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from neurosim.data.base import Data
from neurosim.data.importing import ColumnSummary, Kind, Role
from neurosim.language import show_count, tr
from neurosim.teaching.vocabulary import KIND_NAMES, ROLE_NAMES
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.tables.source import CellContent, TableSource, data_cell
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme

# Takes the roles and the kinds that the user has just changed, by column.
Changed = Callable[[Mapping[str, Role], Mapping[str, Kind]], object]

ROLE, KIND, MISSING, FIRST_CELLS = range(4)
_MOST_ROWS = 200


class ColumnsSource(TableSource):
    def __init__(
        self,
        table: TableWidget,
        data: Data,
        columns: Sequence[ColumnSummary],
        changed: Changed,
        raw: bool,
    ) -> None:
        """With `raw`, the file is still at hand, and words may be read again as numbers."""
        self._table, self._data, self._changed, self._raw = table, data, changed, raw
        self._columns = columns
        self.rows = FIRST_CELLS + min(len(data.rows), _MOST_ROWS)
        self.titles = ["", *(column.name for column in columns)]
        self._is_fixed = kind_ui(data).has_derived_columns
        self._sides = [tr("Role"), tr("Kind"), tr("Missing")]
        widest = max(map(tr, [*ROLE_NAMES.values(), *KIND_NAMES.values()]), key=len) + " ▾"
        self.samples = [max(self._sides, key=len)]
        self.samples += [
            max([widest, *words[:9]], key=len)[:22] for words in data.rows.words[: len(columns)]
        ]

    def cell(self, row: int, column: int) -> CellContent:
        colours = theme.colours
        if not column:
            text = self._sides[row] if row < FIRST_CELLS else show_count(row - FIRST_CELLS + 1)
            return CellContent(text, ink=colours.faint)
        about = self._columns[column - 1]
        ink = colours.faint if about.role == "ignored" else ""
        if row in (ROLE, KIND):
            text = tr(ROLE_NAMES[about.role] if row == ROLE else KIND_NAMES[about.kind])
            text += "" if self._is_fixed else " ▾"
            if row == ROLE and about.role == "target":
                return CellContent(text, (), colours.on_accent, theme.colour(colours.accent), True)
            return CellContent(text, (), ink or colours.accent, theme.colour(colours.tint))
        if row == MISSING:
            ink = colours.negative if about.missing else colours.faint
            return CellContent(show_count(about.missing), (), ink, theme.colour(colours.shade))
        cell = self._data.rows.cell(row - FIRST_CELLS, column - 1)
        return data_cell(cell, ink)

    def picked(self, row: int, column: int) -> None:
        if column and row in (ROLE, KIND) and not self._is_fixed:
            menu = QMenu(self._table)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            (self._fill_roles if row == ROLE else self._fill_kinds)(menu, column - 1)
            box = self._table.visualRect(self._table.model().index(row, column))
            menu.popup(self._table.viewport().mapToGlobal(box.bottomLeft()))

    def _fill_roles(self, menu: QMenu, index: int) -> None:
        name, _, role, *_ = self._columns[index]
        targets: dict[str, Role] = dict.fromkeys(self._data.targets, "target")
        others: dict[str, Role] = {other: "input" for other in targets if other != name}

        def offer(text: str, rest: dict[str, Role], new: Role, checked: bool) -> None:
            action = factory.entry(
                menu, text, partial(self._changed, rest | {name: new}, {}), checked
            )
            action.setEnabled(bool(others) or new == "target")

        offer(tr(ROLE_NAMES["input"]), targets, "input", role == "input")
        offer(tr("the only target"), others, "target", not others)
        if others:
            offer(tr("one of several targets"), targets, "target", role == "target")
        offer(tr(ROLE_NAMES["ignored"]), targets, "ignored", role == "ignored")

    def _fill_kinds(self, menu: QMenu, index: int) -> None:
        name, now, role, *_ = self._columns[index]
        roles: dict[str, Role] = {name: "input"} if role == "ignored" else {}
        kinds: tuple[Kind, ...] = ("number", "category", "words")
        for kind in kinds:
            action = factory.entry(
                menu,
                tr(KIND_NAMES[kind]),
                partial(self._changed, roles if kind == "words" else {}, {name: kind}),
                kind == now,
            )
            has_words = bool(self._data.rows.words[index])
            action.setEnabled(
                has_words and role != "target"
                if kind == "words"
                else self._raw or kind == "category" or not has_words
            )

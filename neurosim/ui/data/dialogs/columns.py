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
from neurosim.ui.tables.source import CellContent, CellSource, data_cell
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme

# Takes the roles and the kinds that the user has just changed, by the name of the column.
ColumnsChanged = Callable[[Mapping[str, Role], Mapping[str, Kind]], object]

# The rows that describe a column, and the first row that shows its cells.
ROLE, KIND, MISSING, FIRST_CELLS = range(4)
_MOST_ROWS = 200
_MENU_MARK = " ▾"


class ColumnsSource(CellSource):
    """The preview's cells. Column 0 names the rows, so the data's column `i` is column `i + 1`."""

    def __init__(
        self,
        table: TableWidget,
        data: Data,
        columns: Sequence[ColumnSummary],
        changed: ColumnsChanged,
        has_file: bool,
    ) -> None:
        """With `has_file`, the file is still at hand, so words may be read again as numbers."""
        self._table = table
        self._data = data
        self._columns = columns
        self._changed = changed
        self._has_file = has_file
        self._has_menus = not kind_ui(data).has_derived_columns
        self._row_names = [tr("Role"), tr("Kind"), tr("Missing")]
        self.rows = FIRST_CELLS + min(len(data.rows), _MOST_ROWS)
        self.titles = ["", *(column.name for column in columns)]
        menu_names = [tr(name) for name in (*ROLE_NAMES.values(), *KIND_NAMES.values())]
        widest_menu = max(menu_names, key=len) + _MENU_MARK
        samples = [
            max([widest_menu, *words[:9]], key=len)[:22]
            for words in data.rows.words[: len(columns)]
        ]
        self.samples = [max(self._row_names, key=len), *samples]

    def cell(self, row: int, column: int) -> CellContent:
        colours = theme.colours
        if column == 0:
            name = self._row_names[row] if row < FIRST_CELLS else show_count(row - FIRST_CELLS + 1)
            return CellContent(name, ink=colours.faint)
        summary = self._columns[column - 1]
        if row in (ROLE, KIND):
            return self._menu_cell(row, summary)
        if row == MISSING:
            ink = colours.negative if summary.missing else colours.faint
            fill = theme.colour(colours.shade)
            return CellContent(show_count(summary.missing), ink=ink, fill=fill)
        cell = self._data.rows.cell(row - FIRST_CELLS, column - 1)
        return data_cell(cell, colours.faint if summary.role == "ignored" else "")

    def _menu_cell(self, row: int, summary: ColumnSummary) -> CellContent:
        colours = theme.colours
        text = tr(ROLE_NAMES[summary.role] if row == ROLE else KIND_NAMES[summary.kind])
        if self._has_menus:
            text += _MENU_MARK
        if row == ROLE and summary.role == "target":
            fill = theme.colour(colours.accent)
            return CellContent(text, ink=colours.on_accent, fill=fill, bold=True)
        ink = colours.faint if summary.role == "ignored" else colours.accent
        return CellContent(text, ink=ink, fill=theme.colour(colours.tint))

    def picked(self, row: int, column: int) -> None:
        if column == 0 or row not in (ROLE, KIND) or not self._has_menus:
            return
        menu = QMenu(self._table)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if row == ROLE:
            self._fill_roles(menu, column - 1)
        else:
            self._fill_kinds(menu, column - 1)
        box = self._table.visualRect(self._table.model().index(row, column))
        menu.popup(self._table.viewport().mapToGlobal(box.bottomLeft()))

    def _fill_roles(self, menu: QMenu, index: int) -> None:
        summary = self._columns[index]
        other_targets = [name for name in self._data.targets if name != summary.name]
        keep_targets: dict[str, Role] = dict.fromkeys(self._data.targets, "target")
        drop_targets: dict[str, Role] = dict.fromkeys(other_targets, "input")

        def offer(text: str, role: Role, other_roles: dict[str, Role], is_checked: bool) -> None:
            change = partial(self._changed, other_roles | {summary.name: role}, {})
            action = factory.entry(menu, text, change, is_checked)
            # The last target cannot be given another role.
            action.setEnabled(bool(other_targets) or role == "target")

        offer(tr(ROLE_NAMES["input"]), "input", keep_targets, summary.role == "input")
        offer(tr("the only target"), "target", drop_targets, not other_targets)
        if other_targets:
            offer(tr("one of several targets"), "target", keep_targets, summary.role == "target")
        offer(tr(ROLE_NAMES["ignored"]), "ignored", keep_targets, summary.role == "ignored")

    def _fill_kinds(self, menu: QMenu, index: int) -> None:
        summary = self._columns[index]
        has_words = bool(self._data.rows.words[index])
        is_possible: dict[Kind, bool] = {
            "number": self._has_file or not has_words,
            "category": True,
            "words": has_words and summary.role != "target",
        }
        for kind, is_enabled in is_possible.items():
            roles: dict[str, Role] = {}
            if kind == "words" and summary.role == "ignored":
                roles[summary.name] = "input"
            change = partial(self._changed, roles, {summary.name: kind})
            action = factory.entry(menu, tr(KIND_NAMES[kind]), change, kind == summary.kind)
            action.setEnabled(is_enabled)

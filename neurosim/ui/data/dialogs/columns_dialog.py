"""The dialogs that show a table column by column, with each column's role and kind."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from neurosim.data.editing.roles import columns_of, with_columns
from neurosim.data.importing import Kind, Role
from neurosim.language import tr
from neurosim.ui.data.dialogs.columns import ColumnsSource
from neurosim.ui.data.dialogs.data_dialog import DataDialog, resize_within_window
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.state.session import Session
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory


class TableDialog(DataDialog):
    """A dialog with a table for a `ColumnsSource`, and a hint on how to use it."""

    def __init__(self, parent: QWidget, title: str, accept_text: str) -> None:
        super().__init__(parent, title, accept_text)
        self.table = TableWidget()
        self.table.setAccessibleName(tr("Columns"))
        self.hint = factory.label(tr("Click a column's role or kind to change it."), "faint")
        resize_within_window(self, parent, width=940, height=580)


class ColumnsDialog(TableDialog):
    """Changes the roles and kinds of the open project's columns, once it is accepted."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, tr("Columns"), tr("Apply"))
        self._session = session
        self._data = session.project.data
        self.lay_out(self.hint, self.table)

    def present(self) -> None:
        columns = columns_of(self._data)
        source = ColumnsSource(self.table, self._data, columns, self._change, has_file=False)
        self.table.present(source)

    def finish(self) -> None:
        change_data(self, self._session, self._data)

    def _change(self, roles: Mapping[str, Role], kinds: Mapping[str, Kind]) -> None:
        self._data = with_columns(self._data, roles, kinds)
        self.trouble.clear()
        self.present()

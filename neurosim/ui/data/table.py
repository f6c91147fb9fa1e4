"""The Data pane: the table of examples, in which rows can be typed over, added and deleted."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from neurosim.data.editing.cells import with_more_rows, without_rows
from neurosim.language import InputError, tr, trn
from neurosim.ui.data.example_table import ExampleTableSource
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory


class DataView(View):
    """Shows every example, as it was read or as the network sees it, with its prediction."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableWidget()
        self.table.setAccessibleName(tr("Data"))
        tip = tr("Add a row, to be typed over")
        self.add = factory.tool_button("+", partial(session.attempt, self._add_row), tip)
        tip = tr("Delete the selected rows")
        self.delete = factory.tool_button("−", partial(session.attempt, self._delete_rows), tip)
        tip = tr("Show the rows after one-hot encoding, filling and scaling")
        self.encoded = factory.tool_button(tr("As the network sees it"), self.refresh, tip)
        self.encoded.setCheckable(True)
        copy = copy_button(self.table, session.say)
        self.corner = factory.container(
            factory.row(self.add, self.delete, self.encoded, copy, spacing=0)
        )
        self.setLayout(factory.column(self.table))
        # The row that was on the canvas at the last refresh.
        self._last_row: int | None = None

    def refresh(self) -> None:
        session = self.session
        self.table.present(ExampleTableSource(self, encoded=self.encoded.isChecked()))
        for tool in (self.add, self.delete):
            tool.setEnabled(session.allows("edit_data"))
        self.add.setVisible(kind_ui(session.project.data).can_add_rows)
        row = None if session.playback.is_playing_fast else session.snapshot.row
        if row is not None and row != self._last_row and session.snapshot.probe is not None:
            self.table.reveal(row, row)
        self._last_row = row

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # A Mac's delete key sends Backspace.
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete.click()
        else:
            super().keyPressEvent(event)

    def _add_row(self) -> None:
        """Add a copy of the last training row, so that the table stays fit to learn from."""
        session = self.session
        compiled = session.snapshot.compiled
        data = session.project.data
        last_row = compiled.examples.rows[compiled.training_count - 1]
        longer = with_more_rows(data, data.rows.values[last_row, None])
        change_data(self, session, longer, carry=session.playback.playing)
        self.table.reveal(len(data.rows), len(data.rows))

    def _delete_rows(self) -> None:
        session = self.session
        selection = self.table.selectionModel().selection()
        if not selection.count():
            raise InputError(tr("Select the rows to delete first."))
        # Qt's model holds only a part of a long table, and numbers the rows from its start.
        offset = self.table.top - self.table.verticalScrollBar().value()
        rows = range(offset + selection.at(0).top(), offset + selection.at(0).bottom() + 1)
        before = session.project.data
        change_data(self, session, without_rows(before, rows), carry=session.playback.playing)
        if session.project.data is not before:
            self.table.clearSelection()
            session.say(trn("{n} row was deleted.", "{n} rows were deleted.", len(rows)))

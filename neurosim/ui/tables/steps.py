"""The Steps pane: the whole run, a row at a time. Clicking a number goes to its step."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from neurosim.language import tr
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellSource
from neurosim.ui.tables.steps_source import StepsSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory

# The columns that a phase fills in, for the phases whose columns lie far to the right.
_PHASE_COLUMNS = {"backward": ("error", "delta"), "update": ("new",)}


class StepsView(View):
    """Shows the step table, and scrolls it to follow the run and the open question."""

    rest_seconds = 0.4

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableWidget(tr("Pause to see the steps."))
        self.table.setAccessibleName(tr("Steps"))
        self.predict = factory.tool_button(
            tr("Predict, then check"),
            self._practise,
            tr("Leave the next rows blank, to fill them in by hand"),
        )
        self.predict.setCheckable(True)
        self.show_me = factory.tool_button(
            tr("Show me"), lambda: session.lesson_runner.reveal(), tr("Fill in this number for me")
        )
        copy = copy_button(self.table, session.say)
        self.corner = factory.container(
            factory.row(None, self.show_me, self.predict, copy, spacing=0)
        )
        self.setLayout(factory.column(self.table))
        self._source: StepsSource | None = None
        # What the table was last scrolled for, and what its cursor was last moved for.
        self._scrolled_for: object = None
        self._cursor_moved_for: object = None

    def refresh(self) -> None:
        session = self.session
        if session.playback.is_playing_fast and session.is_heavy:
            # Each row would have to be replayed, and none could be read.
            self.table.present(CellSource())
            return
        source = self._current_source()
        source.update()
        self.table.present(source)
        state = source.run_id, session.snapshot.position, session.focus
        if state != self._scrolled_for:
            self._scrolled_for = state
            self._scroll_to_phase(source)
            self._scroll_to_example(source)
        self._show_buttons()
        self._move_cursor_to_blank(source)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scrolled_for = None
        self.refresh_soon()

    def _current_source(self) -> StepsSource:
        """Return the source for the live run. It is kept, since its rows are slow to work out."""
        session, source = self.session, self._source
        if (
            source is None
            or source.run_id is not session.snapshot.record.id
            or source.table.formatter.notation != session.project.notation
        ):
            source = self._source = StepsSource(session)
        return source

    def _show_buttons(self) -> None:
        lesson_runner = self.session.lesson_runner
        may_practise = not lesson_runner.page and self.session.allows("step")
        self.predict.setChecked(lesson_runner.is_practising)
        self.predict.setVisible(lesson_runner.is_practising or may_practise)
        self.show_me.setVisible(
            bool(lesson_runner.table_question) and not lesson_runner.is_homework
        )

    def _move_cursor_to_blank(self, source: StepsSource) -> None:
        """Go to the next blank for a new question, and except in homework after each answer."""
        lesson_runner = self.session.lesson_runner
        answers = None if lesson_runner.is_homework else dict(lesson_runner.answers)
        state = lesson_runner.table_question, answers
        if state == self._cursor_moved_for:
            return
        self._cursor_moved_for = state
        if place := source.next_blank():
            self.table.go_to(*place)
            if not isinstance(QApplication.focusWidget(), QLineEdit | QPlainTextEdit):
                self.table.setFocus()

    def _practise(self) -> None:
        self.session.attempt(lambda: self.session.lesson_runner.practise(self.predict.isChecked()))
        self.table.setFocus()

    def _scroll_to_phase(self, source: StepsSource) -> None:
        """Bring the columns that the latest stage filled in into sight."""
        snapshot, bar = self.session.snapshot, self.table.column_bar
        if snapshot.example < 0:
            bar.setValue(0)
        elif snapshot.stage:
            wanted = _PHASE_COLUMNS.get(snapshot.stage.phase, ())
            kinds = [column.kind for column in source.table.columns]
            columns = [number for number, kind in enumerate(kinds) if kind in wanted] or [1]
            bar.reveal(columns[-1])
            bar.reveal(columns[0])

    def _scroll_to_example(self, source: StepsSource) -> None:
        """Bring the current example's rows into sight, with its whole epoch if that fits."""
        steps, snapshot = source.table, self.session.snapshot
        epoch_size, example_rows = steps.compiled.training_count, len(steps.units)
        example = max(snapshot.example, 0)
        first_row = steps.index(example)
        place = source.active_place()
        if epoch_size * example_rows < self.table.page:
            heading_row = steps.index(example - example % epoch_size) - 1
            self.table.reveal(heading_row, heading_row + epoch_size * example_rows)
        elif example_rows > self.table.page and place is not None:
            self.table.reveal(first_row + place, first_row + place)
        elif snapshot.example < 0:
            self.table.scroll_to(0)
        else:
            self.table.reveal(first_row, first_row + example_rows - 1)

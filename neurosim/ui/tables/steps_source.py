"""The cells of the Steps table: the run's numbers, and the blanks that a student fills in."""

from neurosim.lab.runs.stages import Position
from neurosim.language import show_list
from neurosim.teaching.exercises.blanks import GIVEN_COLUMNS, Blank, cell_blanks
from neurosim.teaching.notation.quantities import WEIGHT_KINDS
from neurosim.ui.state.session import Session
from neurosim.ui.tables.source import CellContent, CellSource
from neurosim.ui.tables.step_samples import column_sample
from neurosim.ui.widgets import theme

# The kinds of column that are never hidden behind a question mark.
_ALWAYS_SHOWN = {*GIVEN_COLUMNS, "more"} - {"check"}
_INPUTS_COLUMN = 1
_MOST_CACHED_CELLS = 2000


class StepsSource(CellSource):
    """The step table of the live run. What has not been worked out yet is a question mark."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.table = table = session.make_step_table()
        self.run_id = session.snapshot.record.id
        self.titles = [column.title for column in table.columns]
        self.samples = [column_sample(table, column) for column in table.columns]
        kinds = [column.kind for column in table.columns]
        self.pinned = [kinds.index(kind) for kind in ("step", "unit") if kind in kinds]
        self._cells: dict[tuple[int, int], CellContent] = {}

    def update(self) -> None:
        """Bring the number of rows and the cells up to date with the session."""
        lesson_runner = self.session.lesson_runner
        self._cells.clear()
        self.rows = self.table.length(self._example_count())
        # A network's canvas shows its inputs, though only those of the current example.
        needs_inputs = (
            self.table.has_row_per_example
            or lesson_runner.table_question
            or lesson_runner.is_homework
        )
        self.optional = () if needs_inputs else (_INPUTS_COLUMN,)

    def heading(self, row: int) -> tuple[str, str] | None:
        _, place = self.table.locate(row)
        if place is not None:
            return None
        heading = self.table.row(row)
        return heading.title, heading.detail

    def cell(self, row: int, column: int) -> CellContent:
        if len(self._cells) > _MOST_CACHED_CELLS:
            self._cells.clear()
        if (row, column) not in self._cells:
            self._cells[row, column] = self._make_cell(row, column)
        return self._cells[row, column]

    def topmost_cell(self, row: int, column: int) -> CellContent:
        cell = self.cell(row, column)
        example, place = self.table.locate(row)
        if place and self.table.columns[column].kind in ("step", "inputs"):
            return self.cell(self.table.index(example), column)._replace(fill=cell.fill)
        return cell

    def editable(self, row: int, column: int) -> str | None:
        blanks = self._blanks(row, column)
        return "; ".join(self._answers(blanks)) if blanks else None

    def edit(self, row: int, column: int, text: str) -> None:
        lesson_runner = self.session.lesson_runner
        question, blanks = lesson_runner.table_question, self._blanks(row, column)
        if question and blanks:
            judgement = lesson_runner.answer(question, blanks, text)
            self.session.say(judgement.hint if judgement else "", bad=True)

    def next_cell(self, row: int, column: int, down: int, across: int) -> tuple[int, int] | None:
        """In homework, return the next blank. Other exercises move on once an answer is right."""
        if self.session.lesson_runner.is_homework and down + across > 0:
            return self.next_blank(cursor=(row, column))
        return None

    def picked(self, row: int, column: int) -> None:
        session, snapshot = self.session, self.session.snapshot
        example, place = self.table.locate(row)
        if not session.allows("step") or self._blanks(row, column):
            return
        if place is None:
            session.playback.go_to(Position(example))
            return
        quantity = self.table.row(row).cells[column].quantity
        if example != snapshot.example or snapshot.probe is not None:
            if example > snapshot.record.step:
                return
            session.playback.go_to(Position(example + 1), "picked")
        if session.snapshot.example == example:
            session.select(quantity)

    def active_place(self) -> int | None:
        """Return which of the example's rows holds the selected number, or the latest stage's."""
        focus, snapshot = self.session.focus, self.session.snapshot
        stage = snapshot.stage
        if snapshot.probe is not None:
            return None
        if focus:
            if focus.kind in ("loss", "input") or focus.layer < 0:
                return None
            return self.table.place_of(focus.layer, focus.unit, focus.kind in WEIGHT_KINDS)
        if not stage or stage.phase == "loss" or stage.layer < 0:
            return None
        return self.table.place_of(stage.layer, stage.unit, stage.phase == "update")

    def next_blank(self, cursor: tuple[int, int] = (0, 0)) -> tuple[int, int] | None:
        """Return the cell to fill in next. In homework it is the one after the cursor."""
        lesson_runner, table = self.session.lesson_runner, self.table
        if not lesson_runner.table_question or not lesson_runner.open_question:
            return None
        examples = lesson_runner.table_question.examples
        rows = range(table.index(examples.start), table.length(examples.stop))
        places = ((row, column) for row in rows for column in range(len(self.titles)))
        if lesson_runner.is_homework:
            found = (place for place in places if place > cursor and self._blanks(*place))
        else:
            blank = lesson_runner.open_question.blank
            found = (place for place in places if blank in self._blanks(*place))
        return next(found, None)

    def _example_count(self) -> int:
        """Return how many examples have rows. They usually go on to the end of the epoch."""
        snapshot, lesson_runner = self.session.snapshot, self.session.lesson_runner
        record, epoch_size = snapshot.record, self.table.compiled.training_count
        if lesson_runner.open_question:
            questions = [lesson_runner.open_question.question]
            end = (snapshot.example // epoch_size + 1) * epoch_size
            if lesson_runner.is_homework:
                # Homework cannot step on, so each example that its page asks about needs its rows.
                questions += lesson_runner.questions
                end = 0
            blanks = (blank for question in questions for blank in question.all_blanks)
            return max(end, *(blank.example + 1 for blank in blanks))
        if record.verdict:
            return record.step
        last_example = max(record.step - 1, snapshot.example, 0)
        return (last_example // epoch_size + 1) * epoch_size

    def _make_cell(self, row: int, column: int) -> CellContent:
        example, place = self.table.locate(row)
        if place is None:
            return CellContent()
        snapshot, focus, colours = self.session.snapshot, self.session.focus, theme.colours
        cell, kind = self.table.row(row).cells[column], self.table.columns[column].kind
        blanks = self._blanks(row, column)
        is_known = kind in _ALWAYS_SHOWN or self._is_known(example, row, column)
        # A new weight's caption is its name. Any other caption is the number in other units.
        has_caption = kind == "new" or (is_known and not blanks)
        caption = self.table.caption(example, cell) if has_caption else ""
        if blanks:
            return self._answer_cell(blanks)._replace(caption=caption)
        if cell.text and not is_known:
            cell = cell._replace(text="?", values=())

        is_current = example == snapshot.example and snapshot.probe is None
        is_active = is_current and (self.table.has_row_per_example or place == self.active_place())
        is_zero = kind in ("change", "miss") and not any(cell.values)
        is_faint = cell.text == "?" or example > snapshot.example or is_zero
        if is_current and focus and cell.quantity and cell.quantity[:4] == focus[:4]:
            ink = colours.accent
        elif kind == "check":
            ink = colours.good
        else:
            ink = colours.faint if is_faint else ""
        fill = theme.colour(colours.tint, 1 if is_active else 0.4) if is_current else None
        bold = is_active and not is_faint
        return CellContent(cell.text, cell.values, ink=ink, fill=fill, bold=bold, caption=caption)

    def _is_known(self, example: int, row: int, column: int) -> bool:
        snapshot, cell = self.session.snapshot, self.table.row(row).cells[column]
        if example == snapshot.position.step and snapshot.stage and cell.quantity:
            return snapshot.reached(self.table.formatter.stage(cell.quantity))
        return example < snapshot.known_examples

    def _blanks(self, row: int, column: int) -> list[Blank]:
        """Return the numbers that the student is to type into a cell."""
        lesson_runner = self.session.lesson_runner
        question = lesson_runner.table_question
        example, place = self.table.locate(row)
        if not question or example not in question.examples or place is None:
            return []
        if not lesson_runner.is_homework and example != self.session.snapshot.example:
            return []
        blanks = cell_blanks(question.table, row, column)
        return [blank for blank in blanks if blank in question.all_blanks]

    def _answers(self, blanks: list[Blank]) -> list[str]:
        """Return what the student has typed for these blanks, leaving out the empty ones."""
        lesson_runner = self.session.lesson_runner
        question, answers = lesson_runner.table_question, lesson_runner.answers
        texts = [question.given(answers, blank) for blank in blanks] if question else []
        return [text for text in texts if text]

    def _answer_cell(self, blanks: list[Blank]) -> CellContent:
        """Return a cell with the student's answer, marked right or wrong unless it is homework."""
        lesson_runner, colours = self.session.lesson_runner, theme.colours
        text = show_list(self._answers(blanks)).replace("-", "−")
        if lesson_runner.is_homework or not text or not lesson_runner.table_question:
            return CellContent(text or "…", ink=colours.accent, fill=theme.colour(colours.tint))
        sheet = lesson_runner.table_question.sheet(lesson_runner.answers)
        is_right = all(map(sheet.is_right, blanks))
        ink = colours.good if is_right else colours.negative
        return CellContent(
            text if is_right else f"✗ {text}", ink=ink, fill=theme.colour(ink, 0.12), bold=True
        )

"""The Steps pane: the whole run, a row at a time. Clicking a number goes to its moment."""

from functools import lru_cache

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from neurosim.lab.runs.stages import Position
from neurosim.language import show_list, tr
from neurosim.teaching.exercises.blanks import GIVEN, Blank, cell_blanks
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.step_table import MOST_LISTED, StepColumn, StepTable
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, TableSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme

# The columns that a phase fills in, if they lie to the right.
_PHASE_COLUMNS = {"backward": ("error", "delta"), "update": ("new",)}


class StepsSource(TableSource):
    def __init__(self, session: Session, table: StepTable) -> None:
        self.session, self.table = session, table
        self._row = lru_cache(maxsize=256)(table.row)
        self.titles = [column.title for column in table.columns]
        self.samples = [self._sample(column) for column in table.columns]
        kinds = [column.kind for column in table.columns]
        self.pinned = [kinds.index(kind) for kind in ("step", "unit") if kind in kinds]
        self.run_id = session.snapshot.record.id
        self._verdict = session.snapshot.record.verdict
        self._looks: dict[tuple[int, int], CellContent] = {}

    def update(self) -> None:
        """It ends with the epoch under way, whose rows wait as question marks."""
        run, count = self.session.snapshot.record, self.table.compiled.training_count
        self._looks.clear()
        end = (
            run.step
            if run.verdict
            else -(-max(run.step, self.session.snapshot.example + 1, 1) // count) * count
        )
        if (lesson_runner := self.session.lesson_runner).open_question:
            under_way = self.session.snapshot.example
            # Homework cannot step on, so each example that its page asks about needs its rows.
            asked = [q for q in lesson_runner.questions if lesson_runner.is_homework] + [
                lesson_runner.open_question[0]
            ]
            end = max(
                (under_way // count + 1) * count * (not lesson_runner.is_homework),
                *(blank.example + 1 for question in asked for blank in question.all_blanks),
            )
        self.rows = self.table.length(end)
        # A network's canvas shows its inputs, though only those of the example in hand.
        is_needed = (
            self.table.has_row_per_example
            or lesson_runner.table_question
            or lesson_runner.is_homework
        )
        self.spare = () if is_needed else (1,)
        if run.verdict != self._verdict:
            self._verdict = run.verdict
            self._row.cache_clear()

    def heading(self, row: int) -> tuple[str, str] | None:
        example, place = self.table.locate(row)
        if place is not None:
            return None
        title, detail = self._row(row)[1:]
        if self.session.snapshot.has_open_question:
            return title.partition(" · ")[0], detail * (example <= self.session.snapshot.example)
        return title, detail

    def cell(self, row: int, column: int) -> CellContent:
        if len(self._looks) > 2000:
            self._looks.clear()
        if (row, column) not in self._looks:
            self._looks[row, column] = self._look(row, column)
        return self._looks[row, column]

    def topmost_cell(self, row: int, column: int) -> CellContent:
        look, (example, place) = self.cell(row, column), self.table.locate(row)
        if place and self.table.columns[column].kind in ("step", "inputs"):
            return self.cell(self.table.index(example), column)._replace(fill=look.fill)
        return look

    def _look(self, row: int, column: int) -> CellContent:
        example, place = self.table.locate(row)
        if place is None:
            return CellContent()
        session, snapshot, colours = self.session, self.session.snapshot, theme.colours
        cell, kind = self._row(row).cells[column], self.table.columns[column].kind
        blanks = self._blanks(row, column)
        is_known = kind in (*GIVEN[:-1], "more") or self._is_known(example, row, column)
        is_told = kind == "new" or (is_known and not blanks)
        caption = self.table.caption(example, cell) if is_told else ""
        if blanks:
            return self._answer_look(blanks)._replace(caption=caption)
        current = example == snapshot.example and snapshot.probe is None
        if cell.text and not is_known:
            cell = cell._replace(text="?", values=())
        marked = current and (self.table.has_row_per_example or place == self.place_in_hand())
        quiet = (
            cell.text == "?"
            or example > snapshot.example
            or (kind in ("change", "miss") and not any(cell.values))
        )
        ink = colours.good if kind == "check" else colours.faint if quiet else ""
        fill = theme.colour(colours.tint, 1 if marked else 0.4) if current else None
        if current and session.focus and cell.quantity and cell.quantity[:4] == session.focus[:4]:
            ink = colours.accent
        return CellContent(cell.text, cell.values, ink, fill, marked and not quiet, caption=caption)

    def place_in_hand(self) -> int | None:
        """The row, within the example on screen, of the selected number or of the latest stage."""
        session = self.session
        focus = session.focus or session.snapshot.stage
        if (
            not focus
            or focus[0] in ("loss", "input")
            or focus[1] < 0
            or session.snapshot.probe is not None
        ):
            return None
        return self.table.place_of(focus[1], focus[2], focus[0] in (*WEIGHT_KINDS, "update"))

    def editable(self, row: int, column: int) -> str | None:
        blanks = self._blanks(row, column)
        return "; ".join(filter(None, self._answers(blanks))) if blanks else None

    def edit(self, row: int, column: int, text: str) -> None:
        session, question = self.session, self.session.lesson_runner.table_question
        if question and (blanks := self._blanks(row, column)):
            verdict = session.lesson_runner.answer(question, blanks, text)
            session.say(verdict.hint if verdict else "", True)

    def next_cell(self, row: int, column: int, down: int, across: int) -> tuple[int, int] | None:
        """An exercise moves on by itself, once an answer is right."""
        return (
            self.next_blank((row, column))
            if self.session.lesson_runner.is_homework and down + across > 0
            else None
        )

    def next_blank(self, cursor: tuple[int, int] = (0, 0)) -> tuple[int, int] | None:
        """The cell to fill in next. In homework it is the one after the cursor, filled or not."""
        lesson_runner, table = self.session.lesson_runner, self.table
        if not (question := lesson_runner.table_question) or not lesson_runner.open_question:
            return None
        examples = question.examples
        rows = range(table.index(examples.start), table.length(examples.stop))
        places = ((row, column) for row in rows for column in range(len(self.titles)))
        if lesson_runner.is_homework:
            return next((p for p in places if p > cursor and self._blanks(*p)), None)
        return next((p for p in places if lesson_runner.open_question[1] in self._blanks(*p)), None)

    def _blanks(self, row: int, column: int) -> list[Blank]:
        """The numbers that the student is to type into this cell."""
        lesson_runner, (example, place) = self.session.lesson_runner, self.table.locate(row)
        if (
            not (question := lesson_runner.table_question)
            or example not in question.examples
            or place is None
        ):
            return []
        is_open = lesson_runner.is_homework or example == self.session.snapshot.example
        blanks = cell_blanks(question.table, row, column) if is_open else []
        return [blank for blank in blanks if blank in question.all_blanks]

    def _answers(self, blanks: list[Blank]) -> list[str]:
        question, answers = (
            self.session.lesson_runner.table_question,
            self.session.lesson_runner.answers,
        )
        return [question.given(answers, blank) if question else "" for blank in blanks]

    def _answer_look(self, blanks: list[Blank]) -> CellContent:
        lesson_runner, colours = self.session.lesson_runner, theme.colours
        text = show_list(filter(None, self._answers(blanks))).replace("-", "−")
        if lesson_runner.is_homework or not text or not lesson_runner.table_question:
            return CellContent(text or "…", ink=colours.accent, fill=theme.colour(colours.tint))
        right = all(map(lesson_runner.table_question.sheet(lesson_runner.answers).is_right, blanks))
        ink = colours.good if right else colours.negative
        return CellContent(
            text if right else f"✗ {text}", ink=ink, fill=theme.colour(ink, 0.12), bold=True
        )

    def picked(self, row: int, column: int) -> None:
        session, (example, place) = self.session, self.table.locate(row)
        snapshot = session.snapshot
        if not session.allows("step") or self._blanks(row, column):
            return
        if place is None:
            session.playback.go_to(Position(example))
            return
        quantity = self._row(row).cells[column].quantity
        if example != snapshot.example or snapshot.probe is not None:
            if example > snapshot.record.step:
                return
            session.playback.go_to(Position(example + 1), "picked")
        if session.snapshot.example == example:
            session.select(quantity)

    def _is_known(self, example: int, row: int, column: int) -> bool:
        snapshot, cell = self.session.snapshot, self._row(row).cells[column]
        if example == snapshot.position.step and snapshot.stage and cell.quantity:
            return snapshot.reached(self.table.formatter.stage(cell.quantity))
        return example < (
            snapshot.position.step if snapshot.has_open_question else snapshot.record.step
        )

    def _sample(self, column: StepColumn) -> str:
        table, kind = self.table, column.kind
        formatter, architecture = table.formatter, table.compiled.architecture

        def number(kind: str) -> str:
            large = kind == "sum" and table.has_row_per_example and not theme.presenting
            return formatter.show(-88 if large else -8, table.least(kind))

        if kind == "inputs" and table.is_worded:
            return "n" * (
                18
                if table.compiled.encoder.vocabulary
                else min(2 * architecture.sequence_length, 18)
            )
        if kind == "inputs":
            # A network's inputs are on its canvas, and must not push its sums out of sight.
            count = min(architecture.sizes[0], MOST_LISTED + 1 if table.has_row_per_example else 2)
            each = number("input")[not (table.compiled.inputs[:200] < 0).any() :]
            return "\n" * table.scales_inputs + f"({show_list([each] * count)})"
        if kind == "unit":
            units = (
                *table.units[-30:],
                *((k, spec.units - 1) for k, spec in enumerate(architecture.specs)),
            )
            return max((table.line_name(*unit) for unit in units), key=len)[:16]
        if kind == "new" and not table.has_row_per_example:
            sources = (
                (k, min(column.source, spec.rows - 1)) for k, spec in enumerate(architecture.specs)
            )
            names = (
                str(formatter.symbol(Quantity("new", k, 0, source)))
                for k, source in sources
                if source >= 0
            )
            return f"{max(names, key=len)[:22]}\n{number(kind)}"
        words = {"step": str(table.compiled.training_count), "check": "OK", "more": "…"}
        is_scaled = table.scales_targets and kind in ("output", "target")
        return "\n" * is_scaled + (words.get(kind) or number(kind)[kind == "loss" :])


class StepsView(View):
    rest_seconds = 0.4

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableWidget(tr("Pause to see the steps."))
        self.table.setAccessibleName(tr("Steps"))
        self.predict = factory.tool(
            tr("Predict, then check"),
            self._practise,
            tr("Leave the next rows blank, to fill them in by hand"),
        )
        self.predict.setCheckable(True)
        self.show_me = factory.tool(
            tr("Show me"), lambda: session.lesson_runner.reveal(), tr("Fill in this number for me")
        )
        self.corner = factory.holding(
            factory.row(
                None, self.show_me, self.predict, copy_button(self.table, session.say), spacing=0
            )
        )
        self._answers: object = None
        self.setLayout(factory.column(self.table))
        self._source: StepsSource | None = None
        self._followed: object = None

    def refresh(self) -> None:
        session, source = self.session, self._source
        if session.playback.racing and session.is_heavy:
            # Each row would have to be replayed, and none could be read.
            self.table.present(TableSource())
            return
        snapshot, notation = session.snapshot, session.project.notation
        run_id = snapshot.record.id
        if not source or (source.run_id, source.table.formatter.notation) != (run_id, notation):
            source = self._source = StepsSource(session, session.make_step_table())
        source.update()
        self.table.present(source)
        if self._followed != (followed := (run_id, snapshot.position, session.focus)):
            self._followed = followed
            self._follow(source.table)
        lesson_runner = session.lesson_runner
        self.predict.setChecked(lesson_runner.is_practising)
        self.predict.setVisible(
            lesson_runner.is_practising or (not lesson_runner.page and session.allows("step"))
        )
        self.show_me.setVisible(
            bool(lesson_runner.table_question) and not lesson_runner.is_homework
        )
        if self._answers != (
            answers := (
                lesson_runner.table_question,
                lesson_runner.is_homework or dict(lesson_runner.answers),
            )
        ):
            self._answers = answers
            if place := source.next_blank():
                self.table.go_to(*place)
                if not isinstance(QApplication.focusWidget(), QLineEdit | QPlainTextEdit):
                    self.table.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._followed = None
        self._later.start()

    def _practise(self) -> None:
        self.session.attempt(lambda: self.session.lesson_runner.practise(self.predict.isChecked()))
        self.table.setFocus()

    def _follow(self, table: StepTable) -> None:
        """Keep the example on screen in sight; if its whole epoch fits, that."""
        snapshot, count, page = (
            self.session.snapshot,
            table.compiled.training_count,
            self.table.page,
        )
        example = max(snapshot.example, 0)
        first, rows = table.index(example), len(table.units)
        heading = table.index(example - example % count) - 1
        place = self._source.place_in_hand() if self._source else None
        if snapshot.example < 0:
            self.table.column_bar.setValue(0)
        elif snapshot.stage:
            kinds = [column.kind for column in table.columns]
            wanted = _PHASE_COLUMNS.get(snapshot.stage.phase, ())
            columns = [c for c, kind in enumerate(kinds) if kind in wanted] or [1]
            self.table.column_bar.reveal(columns[-1])
            self.table.column_bar.reveal(columns[0])
        if count * rows < page:
            self.table.reveal(heading, heading + count * rows)
        elif rows > page and place is not None:
            self.table.reveal(first + place, first + place)
        elif snapshot.example < 0:
            self.table.scroll_to(0)
        else:
            self.table.reveal(first, first + rows - 1)

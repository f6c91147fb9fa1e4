"""Running a lesson or an exercise: what is shown, what is locked, and where the run waits."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from msgspec.structs import replace

from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run_scores import scores_at
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Position, stages_at
from neurosim.language import InputError, show_full, tr
from neurosim.project.schema.document import FINDINGS, Project
from neurosim.project.schema.lesson import GoalTask, NumberTask, Page, TableTask, WrittenTask
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import Judgement, split_answers
from neurosim.teaching.lessons import lesson_pages, measures, scene_editing
from neurosim.teaching.lessons.questions import REACHED, Question, earliest, questions, shown
from neurosim.teaching.step_table import StepTable
from neurosim.ui.state.playback import Arrival, Playback
from neurosim.ui.state.viewpoint import Viewpoint

# While a sum is being asked for, these are the only panes: the others could give it away.
_DISCREET = frozenset({"lesson", "network", "steps", "weights", "cell", "position"})
# The regions tell which side of the line an example is on, and no more.
_NOT_IN_REGIONS = ("error", "slope", "delta", "gradient", "change", "new")
_ALL_EDITS = frozenset({"edit_weights", "edit_layers", "edit_data", "edit_inputs", "settings"})
_MOVES = frozenset({"train", "step", "export"})


class LessonHost(Protocol):
    """What a tutor needs of the session."""

    open_project: OpenProject
    snapshot: Snapshot
    playback: Playback
    hidden: frozenset[str]
    viewpoint: Viewpoint
    locked: frozenset[str]
    shown_panes: frozenset[str] | None

    @property
    def project(self) -> Project: ...
    def alter(
        self,
        change: Callable[[OpenProject], OpenProject],
        *,
        play_on: bool = True,
        is_ready_made: bool = False,
    ) -> None: ...
    def annotate(self, **values: Any) -> None: ...
    def place(self, position: Position, arrival: Arrival = ...) -> None: ...
    def forget_history(self) -> None: ...


class LessonRunner:
    def __init__(self, session: LessonHost) -> None:
        self._session = session
        # The teacher is writing the lesson, and nothing is hidden or locked.
        self.editing = False
        # The teacher has been writing it, and now sees it as a student will.
        self.previewing = False
        self.questions: list[Question] = []
        # The question that holds the run back, and the number that it waits for.
        self.open_question: tuple[Question, Blank] | None = None
        self.error = ""
        self._earliest = Position()
        self._tries: Counter[str] = Counter()
        # By the page that sets it: each scene as it was left.
        self._left: dict[int | None, OpenProject] = {}
        self._built: object = None
        self._judged: object = None
        # Predict-then-check on any project: its one question, and its answers, which are not saved.
        self._practice: Question | None = None
        self._practice_answers: dict[str, str] = {}

    @property
    def page(self) -> Page | None:
        return None if self.editing else lesson_pages.page_of(self._session.project)

    @property
    def is_homework(self) -> bool:
        lesson = self._session.project.lesson
        return lesson is not None and lesson.homework

    @property
    def needs_name(self) -> bool:
        return self.is_homework and not self._session.project.work.student

    @property
    def is_practising(self) -> bool:
        return self._practice is not None

    @property
    def answers(self) -> dict[str, str]:
        return (
            self._practice_answers if self._practice else dict(self._session.project.work.answers)
        )

    @property
    def table_question(self) -> Question | None:
        """The question whose blanks the Steps table shows."""
        return (
            self.open_question[0]
            if self.open_question and isinstance(self.open_question[0].task, TableTask)
            else None
        )

    def turn_to(self, page: int, afresh: bool = False) -> None:
        if not afresh:
            self._session.playback.halt()
            self.tick_goals()
        self._practice = None
        self.keep_scene()
        turn = partial(self._turned, page, afresh or self.editing)
        # A scene that the student comes back to may hold their edits.
        lesson = self._session.project.lesson
        is_new = afresh or not lesson or lesson_pages.scene_page(lesson, page) not in self._left
        self._session.alter(turn, play_on=False, is_ready_made=is_new)

    def keep_scene(self) -> None:
        """If a page is being written, let it open on the moment that is on screen."""
        if self.editing:
            self._session.alter(scene_editing.on_leaving, play_on=False)

    def has_page(self, ahead: int) -> bool:
        project = self._session.project
        count = len(project.lesson.pages) if project.lesson and self.page else 0
        return 0 <= (project.page or 0) + ahead < count and not self.needs_name

    def turn_by(self, pages: int) -> None:
        self.turn_to((self._session.project.page or 0) + pages)

    def start_over(self) -> None:
        """The page's scene as it was, and in a lesson none of the page's answers."""

        def afresh(open_project: OpenProject) -> OpenProject:
            project, answers = open_project.project, open_project.project.work.answers
            if not self.is_homework:
                own = {key for question in self.questions for key in question.keys}
                work = replace(project.work, answers=tuple(a for a in answers if a[0] not in own))
                open_project = open_project._replace(project=replace(project, work=work))
            return self._turned(project.page or 0, True, open_project)

        self._practice = None
        self._session.alter(afresh, play_on=False, is_ready_made=True)

    def set_student(self, name: str) -> None:
        if name := " ".join(name.split())[:80]:
            session = self._session
            session.annotate(work=replace(session.project.work, student=name))
            self.turn_to(0, afresh=True)
            session.forget_history()

    def set_editing(self, editing: bool) -> None:
        """Both the editor and the preview begin on the page's own scene."""
        session = self._session
        session.playback.halt()
        self.keep_scene()
        is_ready = editing and scene_editing.shows_start(session.open_project)
        self.editing, self.previewing, self._practice = editing, not editing, None
        if not is_ready:
            turn = partial(self._turned, session.project.page or 0, True)
            session.alter(turn, play_on=False, is_ready_made=True)
        self._left.clear()
        session.annotate()

    def practise(self, on: bool) -> None:
        """Leave the next rows of the Steps table for the user to fill in."""
        session, self._practice = self._session, None
        session.playback.halt()
        run, step = session.open_project.run, session.open_project.position.step
        if on and run.verdict and step >= run.step:
            raise InputError(tr("This run has ended. Reset it, and then predict its steps."))
        if on:
            self._practice_answers = {}
            self._practice = self._next_practice(step)
        session.annotate()

    def record_answers(self, answers: dict[str, str]) -> None:
        if self._practice:
            self._practice_answers |= answers
            self._session.annotate()
        else:
            work = self._session.project.work
            self._session.annotate(
                work=replace(work, answers=tuple((dict(work.answers) | answers).items()))
            )

    def answer(self, question: Question, blanks: list[Blank], text: str) -> Judgement | None:
        """Take the numbers typed for these blanks. Homework gets no verdict."""
        texts = split_answers(text, len(blanks)) if text.strip() else [""] * len(blanks)
        given = dict(zip(map(question.blank_key, blanks), texts, strict=True))
        sheet = question.sheet(self.answers | given)
        self.record_answers(given)
        if self.is_homework or not text.strip():
            return None
        self._tries.update(given.keys())
        verdicts = (sheet.judge(k, self._tries[question.blank_key(k)]) for k in blanks)
        return next((verdict for verdict in verdicts if not verdict.right), Judgement(True))

    def reveal(self) -> None:
        """Fill in the number that is being waited for."""
        if self.open_question and not self.is_homework:
            question, blank = self.open_question
            value = question.table.trace_view(blank.example).value(blank.quantity)
            self.record_answers({question.blank_key(blank): show_full(value)})

    def review(self) -> None:
        """Bring the session's restrictions up to date with its page and its answers."""
        session, page, lesson = self._session, self.page, self._session.project.lesson
        self.editing = self.editing and lesson is not None
        self._build(page)
        was_waiting = self.open_question
        if self._judged != (judged := (self.questions, self._practice, dict(self.answers))):
            self._judged, self.open_question = judged, self._first_open()
        locked = frozenset(page.locked if page else ())
        panes = frozenset(page.panes) | {"lesson"} if page and page.panes else None
        if self.needs_name:
            panes, locked = frozenset({"lesson"}), _ALL_EDITS | _MOVES
        elif self.open_question:
            safe = _DISCREET | ({"regions"} if self._regions_are_safe() else set())
            if page and self.table_question and not panes:
                # They would stand in front of the table that is to be filled in.
                safe -= {"cell", "position"}
            panes = (panes or safe) & safe | {"network", "steps"}
            locked |= _ALL_EDITS | _MOVES
            self._move_to(self._waiting_position())
            if self.open_question != was_waiting:
                asked = self.open_question[1].quantity
                session.viewpoint = session.viewpoint.following(
                    session.snapshot.architecture, asked
                )
        elif page and lesson and lesson.homework:
            if lesson.asks_numbers and not page.wants_simulator:
                is_written = all(isinstance(task, WrittenTask) for task in page.tasks)
                is_apart = is_written and not (page.scene or page.text)
                panes = frozenset({"lesson"} if is_apart else {"lesson", "network"})
                locked = _ALL_EDITS | _MOVES
            elif lesson.has_sums:
                # With the weights of another page typed in, this one would work out its sums.
                by_hand = page.has_goal or any(key.endswith("sliders") for key in page.controls)
                locked |= {"export"} if by_hand else {"export", "edit_weights"}
        elif was_waiting and was_waiting[0] in (*self.questions, self._practice):
            question, blank = was_waiting
            at = question.waiting_at(blank)
            whole = isinstance(question.task, TableTask) or at.stage + 1 >= len(
                stages_at(question.table.compiled, at.step)
            )
            self._move_to(Position(at.step + 1) if whole else Position(at.step, at.stage + 1))
        session.hidden = frozenset(page.hidden if page else ())
        session.locked, session.shown_panes = locked, panes

    def tick_goals(self, may_wait: bool = True) -> None:
        """Tick the goals that hold now. Before a page is left, slow scores must be waited for."""
        session = self._session
        snapshot = session.snapshot
        if may_wait:
            snapshot = dataclasses.replace(snapshot, score_source=scores_at)
        goals = [(q.key, q.task) for q in self.questions if isinstance(q.task, GoalTask)]
        answers = self.answers if goals and not self.open_question else None
        reached = {
            key: REACHED
            for key, goal in goals
            if answers is not None
            and key not in answers
            and measures.is_reached(goal, snapshot, session.project)
        }
        if reached:
            self.record_answers(reached)

    def _turned(self, page: int, afresh: bool, open_project: OpenProject) -> OpenProject:
        """A scene that the student comes back to is as they left it."""
        lesson, here = open_project.project.lesson, self.page
        assert lesson
        if here and not here.has_sums and not afresh:
            self._left[lesson_pages.scene_page(lesson, open_project.project.page or 0)] = (
                open_project
            )
        turned = lesson_pages.turned_to(open_project, page, afresh)
        left = self._left.pop(lesson_pages.scene_page(lesson, page), None)
        if (
            not left
            or afresh
            or turned.run is open_project.run
            or lesson.pages[page].has_sums
            or left.project.lesson != lesson
        ):
            return turned
        lasting = {
            key: getattr(open_project.project, key) for key in ("work", "test_opened", *FINDINGS)
        }
        project = replace(left.project, page=page, **lasting)
        return left._replace(
            project=project, kept=tuple(run for run in turned.kept if run is not left.run)
        )

    def _build(self, page: Page | None) -> None:
        session, project = self._session, self._session.project
        if self._practice and self._practice.table.run is not session.open_project.run:
            self._practice = None
        if self._built == (built := (page, project.page, project.work.student)):
            return
        self._built, self.error = built, ""
        run, step, self.questions = session.open_project.run, session.open_project.position.step, []
        if not (page and project.lesson):
            return
        try:
            if page.has_sums:
                run, step = lesson_pages.scene_run(project, project.page or 0)
                self._earliest = earliest(project.lesson, project.page or 0, shown(run, step))
            self.questions = questions(project.lesson, project.page or 0, shown(run, step))
            for question in self.questions:
                _ = question.all_blanks
        except InputError as error:
            self.questions, self.error = [], str(error)

    def _next_practice(self, step: int) -> Question:
        session = self._session
        table = StepTable(session.open_project.run, session.project.notation)
        question = Question("", TableTask(examples=1), lambda: (table, step))
        _ = question.all_blanks
        return question

    def _first_open(self) -> tuple[Question, Blank] | None:
        if self._practice:
            if blank := self._practice.open_blank(self.answers):
                return self._practice, blank
            run, step = self._practice.table.run, self._practice.first + 1
            run.advance(step)
            if run.verdict and step >= run.step:
                self._practice = None
                self._move_to(Position(run.step))
                return None
            self._practice = self._next_practice(step)
            return self._first_open()
        for question in sorted(
            self.questions, key=lambda q: self.is_homework and not isinstance(q.task, TableTask)
        ):
            if question.task.is_sums and (
                blank := question.all_blanks[0]
                if self.is_homework
                else question.open_blank(self.answers)
            ):
                return question, blank
        return None

    def _waiting_position(self) -> Position:
        """The earliest of the open numbers' places. Homework stays there, whatever is answered."""
        assert self.open_question
        question, blank = self.open_question
        if self.is_homework:
            return self._earliest
        others = [(q, q.open_blank(self.answers)) for q in self.questions if q.task.is_sums]
        return min(q.waiting_at(b) for q, b in [(question, blank), *others] if b)

    def _regions_are_safe(self) -> bool:
        tasks = [
            q.task
            for q in self.questions
            if q.task.is_sums and (self.is_homework or not q.is_done(self.answers))
        ]
        return bool(tasks) and all(
            isinstance(t, NumberTask) and t.of in _NOT_IN_REGIONS for t in tasks
        )

    def _move_to(self, position: Position) -> None:
        session = self._session
        run = session.open_project.run
        run.advance(position.step)
        position = position if position.step <= run.step else Position(run.step)
        if position != session.open_project.position or session.snapshot.probe is not None:
            session.place(position, "stepped")

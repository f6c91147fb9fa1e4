"""Runs a lesson or an exercise: turns its pages, takes its answers, and holds the run back."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run_scores import scores_at
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Position, stages_at
from neurosim.language import InputError, show_full, tr
from neurosim.project.schema.document import FINDINGS, Project
from neurosim.project.schema.lesson import GoalTask, Page, TableTask
from neurosim.project.schema.markbook import MOST_NAME_LETTERS
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import Judgement, split_answers
from neurosim.teaching.lessons import lesson_pages, measures, scene_editing
from neurosim.teaching.lessons.questions import (
    REACHED,
    Question,
    earliest_waiting_position,
    lazy_scene_table,
    page_questions,
)
from neurosim.teaching.step_table import StepTable
from neurosim.ui.state import restrictions
from neurosim.ui.state.playback import Arrival, Playback
from neurosim.ui.state.restrictions import Restrictions
from neurosim.ui.state.viewpoint import Viewpoint


class LessonHost(Protocol):
    """What the lesson runner needs of the session."""

    open_project: OpenProject
    snapshot: Snapshot
    playback: Playback
    viewpoint: Viewpoint
    hidden: frozenset[str]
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


class OpenQuestion(NamedTuple):
    """The question that holds the run back, and the number that it waits for."""

    question: Question
    blank: Blank


class LessonRunner:
    """The state of the lesson in a session. A page's scene is the project that it opens on.

    It also runs "Predict, then check", which is called practice here, and needs no lesson.
    """

    def __init__(self, session: LessonHost) -> None:
        self._session = session
        # The teacher is writing the lesson, and nothing is hidden or locked.
        self.editing = False
        # The teacher has been writing it, and now sees it as a student will.
        self.previewing = False
        self.questions: list[Question] = []
        self.open_question: OpenQuestion | None = None
        # Why the page's questions could not be made, if they could not.
        self.error = ""
        # Just before the first number that any page asks about this page's scene.
        self._earliest = Position()
        # By the key of a blank: how often it has been answered. Hints grow with that.
        self._tries: Counter[str] = Counter()
        # By the page that sets it: each scene as the student left it.
        self._left_scenes: dict[int | None, OpenProject] = {}
        # What `questions` were made for, and what `open_question` was found for.
        self._questions_for: object = None
        self._open_question_for: object = None
        # Practice has one question at a time, and its answers are not saved.
        self._practice: Question | None = None
        self._practice_answers: dict[str, str] = {}

    @property
    def page(self) -> Page | None:
        """The page that the student is on. There is none while the lesson is being written."""
        return None if self.editing else lesson_pages.current_page(self._session.project)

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
        """The texts that the student has given, by the key of their question or blank."""
        if self._practice:
            return self._practice_answers
        return dict(self._session.project.work.answers)

    @property
    def table_question(self) -> Question | None:
        """The open question, if its blanks are in the Steps table."""
        if self.open_question and isinstance(self.open_question.question.task, TableTask):
            return self.open_question.question
        return None

    def turn_to(self, page: int, afresh: bool = False) -> None:
        """Open a page. With `afresh`, its scene is not as the student left it but as it began."""
        if not afresh:
            self._session.playback.halt()
            self.tick_goals()
        self._practice = None
        self.keep_scene()
        lesson = self._session.project.lesson
        # A scene that the student comes back to may hold their edits.
        is_return = lesson and lesson_pages.scene_page(lesson, page) in self._left_scenes
        turn = partial(self._turned, page=page, afresh=afresh or self.editing)
        self._session.alter(turn, play_on=False, is_ready_made=afresh or not is_return)

    def keep_scene(self) -> None:
        """If a page is being written, let it open on the position that is on screen."""
        if self.editing:
            self._session.alter(scene_editing.on_leaving, play_on=False)

    def has_page(self, ahead: int) -> bool:
        """Return whether the student can turn this many pages on, or back if it is negative."""
        project = self._session.project
        count = len(project.lesson.pages) if project.lesson and self.page else 0
        return 0 <= (project.page or 0) + ahead < count and not self.needs_name

    def turn_by(self, pages: int) -> None:
        self.turn_to((self._session.project.page or 0) + pages)

    def start_over(self) -> None:
        """Put the page's scene back as it began and, except in homework, clear its answers."""

        def afresh(open_project: OpenProject) -> OpenProject:
            project = open_project.project
            if not self.is_homework:
                page_keys = {key for question in self.questions for key in question.keys}
                others = [(key, text) for key, text in project.work.answers if key not in page_keys]
                work = replace(project.work, answers=tuple(others))
                open_project = open_project._replace(project=replace(project, work=work))
            return self._turned(open_project, project.page or 0, afresh=True)

        self._practice = None
        self._session.alter(afresh, play_on=False, is_ready_made=True)

    def set_student(self, name: str) -> None:
        """Begin homework under this name, unless it is blank."""
        name = " ".join(name.split())[:MOST_NAME_LETTERS]
        if name:
            session = self._session
            session.annotate(work=replace(session.project.work, student=name))
            self.turn_to(0, afresh=True)
            session.forget_history()

    def set_editing(self, editing: bool) -> None:
        """Switch between writing the lesson and previewing it. Both begin on the page's scene."""
        session = self._session
        session.playback.halt()
        self.keep_scene()
        is_ready = editing and scene_editing.shows_start(session.open_project)
        self.editing = editing
        self.previewing = not editing
        self._practice = None
        if not is_ready:
            turn = partial(self._turned, page=session.project.page or 0, afresh=True)
            session.alter(turn, play_on=False, is_ready_made=True)
        self._left_scenes.clear()
        session.annotate()

    def practise(self, on: bool) -> None:
        """Begin or end leaving the next rows of the Steps table for the user to fill in."""
        session = self._session
        self._practice = None
        session.playback.halt()
        run, step = session.open_project.run, session.open_project.position.step
        if on and run.verdict and step >= run.step:
            raise InputError(tr("This run has ended. Reset it, and then predict its steps."))
        if on:
            self._practice_answers = {}
            self._practice = self._practice_question(step)
        session.annotate()

    def record_answers(self, answers: dict[str, str]) -> None:
        """Add these texts to `answers`, without judging them."""
        if self._practice:
            self._practice_answers |= answers
            self._session.annotate()
        else:
            work = self._session.project.work
            all_answers = dict(work.answers) | answers
            self._session.annotate(work=replace(work, answers=tuple(all_answers.items())))

    def answer(self, question: Question, blanks: list[Blank], text: str) -> Judgement | None:
        """Record the numbers typed for these blanks and, except in homework, judge them."""
        texts = split_answers(text, len(blanks)) if text.strip() else [""] * len(blanks)
        given = dict(zip(map(question.blank_key, blanks), texts, strict=True))
        sheet = question.sheet(self.answers | given)
        self.record_answers(given)
        if self.is_homework or not text.strip():
            return None
        self._tries.update(given.keys())
        for blank in blanks:
            judgement = sheet.judge(blank, self._tries[question.blank_key(blank)])
            if not judgement.right:
                return judgement
        return Judgement(True)

    def reveal(self) -> None:
        """Fill in the number that the open question waits for, except in homework."""
        if self.open_question and not self.is_homework:
            question, blank = self.open_question
            value = question.table.trace_view(blank.example).value(blank.quantity)
            self.record_answers({question.blank_key(blank): show_full(value)})

    def follow_session(self) -> None:
        """Bring the questions, the restrictions and the run up to date with page and answers."""
        session, page = self._session, self.page
        self.editing = self.editing and session.project.lesson is not None
        if self._practice and self._practice.table.run is not session.open_project.run:
            self._practice = None
        self._make_questions(page)
        was_open = self.open_question
        state = self.questions, self._practice, dict(self.answers)
        if state != self._open_question_for:
            self._open_question_for = state
            self.open_question = self._find_open_question()
        if self.open_question and not self.needs_name:
            self._move_to(self._waiting_position(self.open_question))
            if self.open_question != was_open:
                session.viewpoint = session.viewpoint.following(
                    session.snapshot.architecture, self.open_question.blank.quantity
                )
        elif was_open and not self.needs_name and not (page and self.is_homework):
            self._move_past(was_open)
        session.hidden = frozenset(page.hidden if page else ())
        session.shown_panes, session.locked = self._restrictions(page)

    def tick_goals(self, may_wait: bool = True) -> None:
        """Tick the goals that are met now. With `may_wait`, slow scores are measured first."""
        if self.open_question:
            return
        session, snapshot = self._session, self._session.snapshot
        if may_wait:
            snapshot = dataclasses.replace(snapshot, score_source=scores_at)
        reached = {
            question.key: REACHED
            for question in self.questions
            if isinstance(question.task, GoalTask)
            and question.key not in self.answers
            and measures.is_reached(question.task, snapshot, session.project)
        }
        if reached:
            self.record_answers(reached)

    def _restrictions(self, page: Page | None) -> Restrictions:
        lesson = self._session.project.lesson
        if self.needs_name:
            return restrictions.UNTIL_NAMED
        if self.open_question:
            open_tasks = [
                question.task
                for question in self.questions
                if question.task.asks_run_numbers
                and (self.is_homework or not question.is_done(self.answers))
            ]
            return restrictions.while_asking(page, open_tasks, in_table=bool(self.table_question))
        if page and lesson and lesson.homework:
            return restrictions.of_homework_page(lesson, page)
        return restrictions.of_page(page)

    def _turned(self, open_project: OpenProject, page: int, afresh: bool) -> OpenProject:
        """Return the open project on another page, with its scene as the student left it."""
        project, lesson = open_project.project, open_project.project.lesson
        assert lesson
        if self.page and not self.page.asks_run_numbers and not afresh:
            self._left_scenes[lesson_pages.scene_page(lesson, project.page or 0)] = open_project
        turned = lesson_pages.turn_to_page(open_project, page, afresh)
        left = self._left_scenes.pop(lesson_pages.scene_page(lesson, page), None)
        if (
            not left
            or afresh
            or turned.run is open_project.run
            or lesson.pages[page].asks_run_numbers
            or left.project.lesson != lesson
        ):
            return turned
        lasting = {key: getattr(project, key) for key in ("work", "test_opened", *FINDINGS)}
        return left._replace(
            project=replace(left.project, page=page, **lasting),
            kept=tuple(run for run in turned.kept if run is not left.run),
        )

    def _make_questions(self, page: Page | None) -> None:
        """Make the page's questions, unless they were made for this page and student already."""
        project, open_project = self._session.project, self._session.open_project
        state = page, project.page, project.work.student
        if state == self._questions_for:
            return
        self._questions_for = state
        self.questions = []
        self.error = ""
        if not (page and project.lesson):
            return
        number = project.page or 0
        try:
            if page.asks_run_numbers:
                scene = lazy_scene_table(*lesson_pages.scene_run(project, number))
                self._earliest = earliest_waiting_position(project.lesson, number, scene)
            else:
                scene = lazy_scene_table(open_project.run, open_project.position.step)
            self.questions = page_questions(project.lesson, number, scene)
            for question in self.questions:
                # This raises now if the network has no such number.
                _ = question.all_blanks
        except InputError as error:
            self.questions = []
            self.error = str(error)

    def _practice_question(self, step: int) -> Question:
        """Return the question that asks for all the numbers of the example after a step."""
        # The answers are checked against this table, so it must hide none of them.
        table = StepTable(self._session.open_project.run, self._session.project.notation)
        question = Question("", TableTask(examples=1), lambda: (table, step))
        # This raises now if the network is too large to be worked by hand.
        _ = question.all_blanks
        return question

    def _find_open_question(self) -> OpenQuestion | None:
        if self._practice:
            return self._go_on_practising()
        asking = [question for question in self.questions if question.task.asks_run_numbers]
        if self.is_homework:
            # Its answers are not judged, so they stay open. A table to fill in comes first.
            asking.sort(key=lambda question: not isinstance(question.task, TableTask))
            return OpenQuestion(asking[0], asking[0].all_blanks[0]) if asking else None
        for question in asking:
            if blank := question.open_blank(self.answers):
                return OpenQuestion(question, blank)
        return None

    def _go_on_practising(self) -> OpenQuestion | None:
        """Return the next blank, going on to another example if this one is done."""
        while self._practice:
            if blank := self._practice.open_blank(self.answers):
                return OpenQuestion(self._practice, blank)
            run, step = self._practice.table.run, self._practice.scene_step + 1
            run.advance(step)
            if run.verdict and step >= run.step:
                self._practice = None
                self._move_to(Position(run.step))
            else:
                self._practice = self._practice_question(step)
        return None

    def _waiting_position(self, open_question: OpenQuestion) -> Position:
        """Return the position just before the earliest number that is still asked for."""
        if self.is_homework:
            # It stays there whatever is answered, or moving on would show that an answer is right.
            return self._earliest
        positions = [open_question.question.waiting_at(open_question.blank)]
        for question in self.questions:
            if question.task.asks_run_numbers and (blank := question.open_blank(self.answers)):
                positions.append(question.waiting_at(blank))
        return min(positions)

    def _move_past(self, answered: OpenQuestion) -> None:
        """Step on to show the number that was just answered, if it was asked on this page."""
        question, blank = answered
        if question not in (*self.questions, self._practice):
            return
        step, stage = question.waiting_at(blank)
        is_last_stage = stage + 1 >= len(stages_at(question.table.compiled, step))
        if isinstance(question.task, TableTask) or is_last_stage:
            self._move_to(Position(step + 1))
        else:
            self._move_to(Position(step, stage + 1))

    def _move_to(self, position: Position) -> None:
        session, run = self._session, self._session.open_project.run
        run.advance(position.step)
        if position.step > run.step:
            position = Position(run.step)
        if position != session.open_project.position or session.snapshot.probe is not None:
            session.place(position, "stepped")

"""A presenter's two buttons. They go through what a page has to show, and then turn it."""

from neurosim.lab.runs.stages import FINE_GRAINS, Position, moved
from neurosim.project.schema.lesson import GoalTask
from neurosim.ui.state.session import Session

# A longer sequence has too many steps to click through.
_MOST_POSITIONS = 4


class Clicker:
    def __init__(self, session: Session) -> None:
        self._session = session
        # The page that it was last pressed on, where the run stood then, and whether it trained.
        self._page: object = None
        self._opening, self._has_trained = Position(), False

    def forward(self) -> None:
        session, lesson_runner, playback = (
            self._session,
            self._session.lesson_runner,
            self._session.playback,
        )
        self._notice_page()
        if playback.busy:
            playback.pause()
            self._has_trained = lesson_runner.has_page(1)
        elif lesson_runner.open_question and not lesson_runner.is_homework:
            lesson_runner.reveal()
        elif session.allows("step") and (not lesson_runner.page or self._has_steps_left()):
            playback.step()
        elif session.allows("train") and not self._has_trained and self._has_open_goal():
            self._has_trained = True
            playback.play()
        else:
            self._turn(1)

    def back(self) -> None:
        session = self._session
        self._notice_page()
        stepped = session.open_project.position > self._opening and not self._has_trained
        if session.allows("step") and (stepped or not session.lesson_runner.page):
            session.playback.step(None, False)
        else:
            self._turn(-1)

    def _notice_page(self) -> None:
        session = self._session
        if self._page != (page := (session.lesson_runner, session.project.page)):
            self._page, self._opening, self._has_trained = (
                page,
                session.open_project.position,
                False,
            )

    def _has_steps_left(self) -> bool:
        """A page's steps are one epoch of a few examples, or one example in its parts."""
        run, position = self._session.open_project.run, self._session.open_project.position
        is_fine = self._session.project.view.grain in FINE_GRAINS
        if run.compiled.architecture.sequence_length > _MOST_POSITIONS:
            return False
        end = moved(run.compiled, self._opening, "example" if is_fine else "epoch")
        has_ended = run.verdict and position.step >= run.result_step
        return (is_fine or run.compiled.is_pencil_sized) and position < end and not has_ended

    def _has_open_goal(self) -> bool:
        lesson_runner = self._session.lesson_runner
        goals = (
            question for question in lesson_runner.questions if isinstance(question.task, GoalTask)
        )
        return not all(goal.is_done(lesson_runner.answers) for goal in goals)

    def _turn(self, pages: int) -> None:
        if self._session.lesson_runner.has_page(pages):
            self._session.lesson_runner.turn_by(pages)

"""A presenter's two buttons. They go through what a page has to show, and then turn it."""

from neurosim.lab.stages import FINE_GRAINS, Position, moved
from neurosim.project.lesson import GoalTask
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
        session, tutor, playback = self._session, self._session.tutor, self._session.playback
        self._notice_page()
        if playback.busy:
            playback.pause()
            self._has_trained = tutor.has_page(1)
        elif tutor.waiting and not tutor.is_homework:
            tutor.reveal()
        elif session.allows("step") and (not tutor.page or self._has_steps_left()):
            playback.step()
        elif session.allows("train") and not self._has_trained and self._has_open_goal():
            self._has_trained = True
            playback.play()
        else:
            self._turn(1)

    def back(self) -> None:
        session = self._session
        self._notice_page()
        stepped = session.bench.position > self._opening and not self._has_trained
        if session.allows("step") and (stepped or not session.tutor.page):
            session.playback.step(None, False)
        else:
            self._turn(-1)

    def _notice_page(self) -> None:
        session = self._session
        if self._page != (page := (session.tutor, session.project.page)):
            self._page, self._opening, self._has_trained = page, session.bench.position, False

    def _has_steps_left(self) -> bool:
        """A page's steps are one epoch of a few examples, or one example in its parts."""
        run, position = self._session.bench.run, self._session.bench.position
        is_fine = self._session.project.view.grain in FINE_GRAINS
        if run.problem.shape.length > _MOST_POSITIONS:
            return False
        end = moved(run.problem, self._opening, "example" if is_fine else "epoch")
        has_ended = run.verdict and position.step >= run.result_step
        return (is_fine or run.problem.is_pencil_sized) and position < end and not has_ended

    def _has_open_goal(self) -> bool:
        tutor = self._session.tutor
        goals = (question for question in tutor.questions if isinstance(question.task, GoalTask))
        return not all(goal.is_done(tutor.answers) for goal in goals)

    def _turn(self, pages: int) -> None:
        if self._session.tutor.has_page(pages):
            self._session.tutor.turn_by(pages)

"""A presenter's two buttons. They go through what a page has to show, and then turn it."""

from neurosim.lab.runs.stages import FINE_GRAINS, Position, moved
from neurosim.project.schema.lesson import GoalTask
from neurosim.ui.state.session import Session

# A longer sequence has too many steps to click through.
_MOST_POSITIONS = 4


class Clicker:
    """Decides what the forward and back buttons of a presentation remote do next."""

    def __init__(self, session: Session) -> None:
        self._session = session
        # The page that it was last pressed on.
        self._page: object = None
        # Where the run stood at the first press on that page, and whether it has trained since.
        self._opening = Position()
        self._has_trained = False

    def forward(self) -> None:
        """Pause, reveal an answer, step, train or turn the page: the first of these that fits."""
        session = self._session
        lesson_runner, playback = session.lesson_runner, session.playback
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
        """Take back a step that was made on this page, or else turn to the page before."""
        session = self._session
        self._notice_page()
        has_stepped = session.snapshot.position > self._opening and not self._has_trained
        if session.allows("step") and (has_stepped or not session.lesson_runner.page):
            session.playback.step(forward=False)
        else:
            self._turn(-1)

    def _notice_page(self) -> None:
        session = self._session
        page = session.lesson_runner, session.project.page
        if page != self._page:
            self._page = page
            self._opening = session.snapshot.position
            self._has_trained = False

    def _has_steps_left(self) -> bool:
        """Return whether some are left of a page's steps: one short epoch, or one example's."""
        record, position = self._session.snapshot.record, self._session.snapshot.position
        is_fine = self._session.project.view.grain in FINE_GRAINS
        if record.compiled.architecture.sequence_length > _MOST_POSITIONS:
            return False
        end = moved(record.compiled, self._opening, "example" if is_fine else "epoch")
        has_ended = record.verdict and position.step >= record.result_step
        return (is_fine or record.compiled.is_pencil_sized) and position < end and not has_ended

    def _has_open_goal(self) -> bool:
        lesson_runner = self._session.lesson_runner
        return any(
            isinstance(question.task, GoalTask) and not question.is_done(lesson_runner.answers)
            for question in lesson_runner.questions
        )

    def _turn(self, pages: int) -> None:
        if self._session.lesson_runner.has_page(pages):
            self._session.lesson_runner.turn_by(pages)

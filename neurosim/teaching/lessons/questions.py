"""A page's tasks as one student has them: what each asks, what was answered, and the points."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial

from neurosim.lab.runs.run import Run
from neurosim.lab.runs.stages import Position
from neurosim.language import InputError, read_number
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import (
    AnswerTask,
    AnyTask,
    ChoiceTask,
    GoalTask,
    Lesson,
    NumberTask,
    Page,
    TableTask,
)
from neurosim.teaching.exercises import blanks
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import AnswerSheet, agrees
from neurosim.teaching.lessons.lesson_pages import (
    examples_of,
    pages_sharing_scene,
    scene_page,
    scene_run,
)
from neurosim.teaching.step_table import StepTable

REACHED = "reached"
# The table of a scene's run and the step that it opens on, made when first needed.
Shown = Callable[[], tuple[StepTable, int]]


class Question:
    """One task, with the run that its numbers come from and the answers given on its page."""

    def __init__(
        self,
        key: str,
        task: AnyTask,
        scene: Shown,
        kin: Sequence[str] = (),
        source: Page | None = None,
    ) -> None:
        """`kin` are the keys under which its scene's numbers are answered; `source` is its page."""
        self.key, self.task, self._scene, self._kin = key, task, scene, kin
        self.lesson_page = source or Page()

    @property
    def table(self) -> StepTable:
        return self._scene()[0]

    @property
    def scene_step(self) -> int:
        return self._scene()[1]

    @property
    def page(self) -> int:
        return int(self.key.partition(".")[0])

    @property
    def number(self) -> str:
        """The number that it was handed out with; or else its page and its place there, from 1."""
        place = int(self.key.partition(".")[2])
        if len(self.lesson_page.numbers) == len(self.lesson_page.tasks) > place:
            return self.lesson_page.numbers[place]
        return f"{self.page + 1}.{place + 1}"

    @property
    def examples(self) -> range:
        return examples_of(self.task, self.scene_step) if self.task.asks_run_numbers else range(0)

    def blanks(self, example: int) -> list[Blank]:
        if isinstance(self.task, NumberTask):
            return [blanks.task_blank(self.table, self.task)]
        assert isinstance(self.task, TableTask)
        return blanks.table_blanks(self.table, self.task, example)

    @cached_property
    def all_blanks(self) -> list[Blank]:
        return [blank for example in self.examples for blank in self.blanks(example)]

    def value(self, blank: Blank) -> float:
        return float(self.table.trace_view(blank.example).value(blank.quantity))

    def sheet(self, answers: Mapping[str, str]) -> AnswerSheet:
        """Its own numbers; and those of the scene's other tasks, on which they may rest."""
        starts = tuple(f"{key}:" for key in self._kin)
        others = {
            key.partition(":")[2]: text
            for key, text in answers.items()
            if text and key.startswith(starts)
        }
        own = {str(blank): self.given(answers, blank) for blank in self.all_blanks}
        return AnswerSheet(self.table, others | own)

    def blank_key(self, blank: Blank) -> str:
        return f"{self.key}:{blank}"

    def given(self, answers: Mapping[str, str], blank: Blank) -> str:
        if (key := self.blank_key(blank)) in answers:
            return answers[key]
        return next((answers[key] for key in self._keys(blank) if key in answers), "")

    @property
    def keys(self) -> list[str]:
        """All under which its answers may stand."""
        return [self.key, *(key for blank in self.all_blanks for key in self._keys(blank))]

    def _keys(self, blank: Blank) -> list[str]:
        """Format 1 kept a number under its scene, the first of the kin, whoever asked for it."""
        return [f"{key}:{blank}" for key in (self.key, *self._kin[:1])]

    def left_blank(self, answers: Mapping[str, str]) -> int:
        """How many of its answers have not been given."""
        if self.task.asks_run_numbers:
            return sum(not self.given(answers, blank).strip() for blank in self.all_blanks)
        return int(not answers.get(self.key, "").strip())

    def open_blank(self, answers: Mapping[str, str]) -> Blank | None:
        """The first number that is not right yet."""
        sheet = self.sheet(answers)
        return next((blank for blank in self.all_blanks if not sheet.is_right(blank)), None)

    def waiting_at(self, blank: Blank) -> Position:
        """Where the run waits, so that no view shows the answer."""
        if isinstance(self.task, TableTask) and not self.task.is_partial:
            return Position(blank.example, 1)
        return blanks.just_before(self.table, self.blanks(blank.example)[0])

    def is_done(self, answers: Mapping[str, str]) -> bool:
        answer = answers.get(self.key, "")
        if self.task.asks_run_numbers:
            return self.open_blank(answers) is None
        if isinstance(self.task, ChoiceTask) and self.task.right is not None:
            return answer == str(self.task.right)
        if isinstance(self.task, AnswerTask) and self.task.answer is not None:
            return _is_near(answer, self.task.answer, self.task.tolerance)
        return answer == REACHED if isinstance(self.task, GoalTask) else bool(answer.strip())


def has_key(task: AnyTask) -> bool:
    """Whether it can be marked without a teacher."""
    if isinstance(task, ChoiceTask):
        return task.right is not None
    if isinstance(task, AnswerTask):
        return task.answer is not None
    return task.asks_run_numbers or isinstance(task, GoalTask)


def _is_near(text: str, answer: float, tolerance: float) -> bool:
    try:
        return agrees(text, answer) or abs(read_number(text) - answer) <= tolerance * (1 + 1e-9)
    except InputError:
        return False


def lazy_scene_table(run: Run, step: int) -> Shown:
    return cache(lambda: (StepTable(run, run.compiled.project.notation), step))


def page_questions(lesson: Lesson, page: int, scene: Shown) -> list[Question]:
    first = scene_page(lesson, page) or 0
    pages = pages_sharing_scene(lesson, first)
    kin = [str(first), *(f"{p}.{n}" for p in pages for n in range(len(lesson.pages[p].tasks)))]
    own = lesson.pages[page]
    return [Question(f"{page}.{n}", task, scene, kin, own) for n, task in enumerate(own.tasks)]


def all_questions(project: Project) -> list[Question]:
    """Of every page, as this project's student has them."""
    lesson, scenes, found = project.lesson, dict[object, Shown](), []
    assert lesson

    def made(page: int) -> tuple[StepTable, int]:
        return lazy_scene_table(*scene_run(project, page))()

    for number, page in enumerate(lesson.pages):
        source = scene_page(lesson, number), page.asks_run_numbers
        found += page_questions(
            lesson, number, scenes.setdefault(source, cache(partial(made, number)))
        )
    return found


def earliest_waiting_position(lesson: Lesson, page: int, scene: Shown) -> Position:
    """Just before the first number that any page asks of this page's scene."""
    pages = pages_sharing_scene(lesson, scene_page(lesson, page) or 0)
    asked = (q for n in pages for q in page_questions(lesson, n, scene) if q.task.asks_run_numbers)
    return min(question.waiting_at(question.all_blanks[0]) for question in asked)


def tasks_done(project: Project) -> list[tuple[int, bool]]:
    """For each of a lesson's tasks: its page, and whether it is done."""
    answers = dict(project.work.answers)
    return [(question.page, question.is_done(answers)) for question in all_questions(project)]

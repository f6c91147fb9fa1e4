"""Questions: a lesson's tasks as one student has them, with that student's own numbers.

A *task* is what the lesson file holds. A `Question` joins it to the run of its scene, and so knows
which blanks it has and whether it has been answered correctly.

Answers are saved as text by key. The second task of the third page has the key "2.1". Each number
that a task asks for adds its blank to that key, as in "2.1:0.sum.0.0.0".
"""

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
from neurosim.teaching.exercises.blanks import Blank, just_before, table_blanks, task_blank
from neurosim.teaching.exercises.checking import AnswerSheet, agrees
from neurosim.teaching.lessons.lesson_pages import (
    examples_of,
    pages_sharing_scene,
    scene_page,
    scene_run,
)
from neurosim.teaching.migrations.format_1 import scene_answer_key
from neurosim.teaching.step_table import StepTable

# What is saved as the answer to a goal once it has been reached.
REACHED = "reached"
# Returns the step table of a scene's run, and the step that the scene opens on. It is a function
# so that no run is trained until a question needs its numbers.
LazySceneTable = Callable[[], tuple[StepTable, int]]


class Question:
    """One task, with the run that its numbers come from. Its methods are passed the answers."""

    def __init__(
        self,
        key: str,
        task: AnyTask,
        scene: LazySceneTable,
        lesson_page: Page | None = None,
        scene_task_keys: Sequence[str] = (),
        older_keys: Sequence[str] = (),
    ) -> None:
        """`scene_task_keys` are the keys of all the tasks that share its scene.

        `older_keys` are those under which an older file may have its numbers, in place of `key`.
        """
        self.key = key
        self.task = task
        self.lesson_page = lesson_page or Page()
        self._scene = scene
        self._scene_task_keys = scene_task_keys
        self._older_keys = older_keys

    @property
    def table(self) -> StepTable:
        """The step table of its scene's run."""
        return self._scene()[0]

    @property
    def scene_step(self) -> int:
        """How many examples the run has seen when the scene opens."""
        return self._scene()[1]

    @property
    def page(self) -> int:
        """The number of its page, from 0."""
        return int(self.key.partition(".")[0])

    @property
    def number(self) -> str:
        """What users see it called: its number when handed out, or else "page.task" from 1."""
        index = int(self.key.partition(".")[2])
        numbers = self.lesson_page.numbers
        if len(numbers) == len(self.lesson_page.tasks) and index < len(numbers):
            return numbers[index]
        return f"{self.page + 1}.{index + 1}"

    @property
    def examples(self) -> range:
        """The examples of the run whose numbers it asks for."""
        return examples_of(self.task, self.scene_step) if self.task.asks_run_numbers else range(0)

    def blanks(self, example: int) -> list[Blank]:
        """Return the numbers that it asks for in one of its examples, in the order of working."""
        if isinstance(self.task, NumberTask):
            return [task_blank(self.table, self.task)]
        assert isinstance(self.task, TableTask)
        return table_blanks(self.table, self.task, example)

    @cached_property
    def all_blanks(self) -> list[Blank]:
        return [blank for example in self.examples for blank in self.blanks(example)]

    def value(self, blank: Blank) -> float:
        """Return the right value of a blank."""
        return float(self.table.trace_view(blank.example).value(blank.quantity))

    def blank_key(self, blank: Blank) -> str:
        """Return the key under which the answer to one of its blanks is saved."""
        return f"{self.key}:{blank}"

    @property
    def keys(self) -> list[str]:
        """Every key under which one of its answers may be saved."""
        keys = [self.key]
        for blank in self.all_blanks:
            keys += [f"{key}:{blank}" for key in (self.key, *self._older_keys)]
        return keys

    def given(self, answers: Mapping[str, str], blank: Blank) -> str:
        """Return what the student typed into a blank, or "" if nothing."""
        for key in (self.key, *self._older_keys):
            text = answers.get(f"{key}:{blank}")
            if text is not None:
                return text
        return ""

    def sheet(self, answers: Mapping[str, str]) -> AnswerSheet:
        """Return a sheet of its answers, and of the scene's other numbers, on which they rest."""
        prefixes = tuple(f"{key}:" for key in (*self._scene_task_keys, *self._older_keys))
        scene_answers = {
            key.partition(":")[2]: text
            for key, text in answers.items()
            if text and key.startswith(prefixes)
        }
        own_answers = {str(blank): self.given(answers, blank) for blank in self.all_blanks}
        return AnswerSheet(self.table, scene_answers | own_answers)

    def left_blank(self, answers: Mapping[str, str]) -> int:
        """Return how many of its answers have not been given."""
        if self.task.asks_run_numbers:
            return sum(not self.given(answers, blank).strip() for blank in self.all_blanks)
        return 0 if answers.get(self.key, "").strip() else 1

    def open_blank(self, answers: Mapping[str, str]) -> Blank | None:
        """Return the first blank that has no right answer yet, or None."""
        sheet = self.sheet(answers)
        return next((blank for blank in self.all_blanks if not sheet.is_right(blank)), None)

    def waiting_at(self, blank: Blank) -> Position:
        """Return where the run waits while a blank is open, so that no view shows the answer."""
        if isinstance(self.task, TableTask) and not self.task.is_partial:
            return Position(blank.example, 1)
        return just_before(self.table, self.blanks(blank.example)[0])

    def is_done(self, answers: Mapping[str, str]) -> bool:
        """Return whether it is answered correctly; or, if it has no answer key, at all."""
        if self.task.asks_run_numbers:
            return self.open_blank(answers) is None
        answer = answers.get(self.key, "")
        if isinstance(self.task, ChoiceTask) and self.task.right is not None:
            return answer == str(self.task.right)
        if isinstance(self.task, AnswerTask) and self.task.answer is not None:
            return _is_near(answer, self.task.answer, self.task.tolerance)
        if isinstance(self.task, GoalTask):
            return answer == REACHED
        return bool(answer.strip())


def has_key(task: AnyTask) -> bool:
    """Return whether the program knows a task's right answer, and so can mark it."""
    if isinstance(task, ChoiceTask):
        return task.right is not None
    if isinstance(task, AnswerTask):
        return task.answer is not None
    return task.asks_run_numbers or isinstance(task, GoalTask)


def lazy_scene_table(run: Run, step: int) -> LazySceneTable:
    """Return a function that builds a run's step table when first called, and then reuses it."""
    return cache(lambda: (StepTable(run, run.compiled.project.notation), step))


def page_questions(lesson: Lesson, page: int, scene: LazySceneTable) -> list[Question]:
    """Return a question for each task of one page."""
    first_page = scene_page(lesson, page) or 0
    scene_task_keys = [
        f"{number}.{index}"
        for number in pages_sharing_scene(lesson, first_page)
        for index in range(len(lesson.pages[number].tasks))
    ]
    return [
        Question(
            f"{page}.{index}",
            task,
            scene,
            lesson_page=lesson.pages[page],
            scene_task_keys=scene_task_keys,
            older_keys=[scene_answer_key(first_page)],
        )
        for index, task in enumerate(lesson.pages[page].tasks)
    ]


def all_questions(project: Project) -> list[Question]:
    """Return the questions of every page, with the numbers of this project's student."""
    lesson = project.lesson
    assert lesson

    def build_table(page: int) -> tuple[StepTable, int]:
        run, step = scene_run(project, page)
        return lazy_scene_table(run, step)()

    questions = []
    tables: dict[tuple[int | None, bool], LazySceneTable] = {}
    for number, page in enumerate(lesson.pages):
        # Pages share their scene's run, but in homework only those that ask for numbers have the
        # student's own weights.
        run_key = (scene_page(lesson, number), page.asks_run_numbers)
        if run_key not in tables:
            tables[run_key] = cache(partial(build_table, number))
        questions += page_questions(lesson, number, tables[run_key])
    return questions


def earliest_waiting_position(lesson: Lesson, page: int, scene: LazySceneTable) -> Position:
    """Return the position just before the first number that any page asks of this page's scene."""
    return min(
        question.waiting_at(question.all_blanks[0])
        for number in pages_sharing_scene(lesson, scene_page(lesson, page) or 0)
        for question in page_questions(lesson, number, scene)
        if question.task.asks_run_numbers
    )


def tasks_done(project: Project) -> list[tuple[int, bool]]:
    """Return, for each of a lesson's tasks, the number of its page and whether it is done."""
    answers = dict(project.work.answers)
    return [(question.page, question.is_done(answers)) for question in all_questions(project)]


def _is_near(text: str, answer: float, tolerance: float) -> bool:
    try:
        return agrees(text, answer) or abs(read_number(text) - answer) <= tolerance * (1 + 1e-9)
    except InputError:
        return False

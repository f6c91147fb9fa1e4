"""Views read the snapshot and never the run, so a new one cannot give an answer away."""

import ast
from pathlib import Path

import numpy as np
import pytest

import neurosim.ui
from neurosim.lab.runs.stages import Position
from neurosim.ui.state.view import View
from tests.projects import document, neuron, project_of
from tests.slow import slow_except
from tests.ui import driving as d
from tests.ui.small_networks import NETWORKS

UI = Path(neurosim.ui.__file__).parent
# Commands and playback; saving and exporting; and the installer's check of the whole program.
MAY_TOUCH_THE_RUN = ("state/", "files/", "shell/check.py")
# They put the question to the student, so they must know which one is open.
ASK_QUESTIONS = ("lessons/", "tables/steps", "shell/layout/window_layout.py")
# They ask whether a question is open in order to choose what to lay out, and hide nothing.
CHOOSE_A_LAYOUT = {
    "canvas/drawing/maps.py",
    "canvas/drawing/strips.py",
    "explain/cell.py",
    "explain/position.py",
}


def trespasses(source, asks_questions=False):
    """Return each expression in some source code that goes round the snapshot."""
    nodes = list(ast.walk(ast.parse(source)))
    # A dialog's `run()` is another thing.
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    forbidden = {"session": {"open_project", "alter", "meter"}}
    if not asks_questions:
        forbidden["lesson_runner"] = {"open_question"}

    def is_forbidden(node):
        if node.attr in ("run", "_run"):
            return node not in called
        owner = ast.unparse(node.value).rpartition(".")[2].lstrip("_")
        return node.attr in forbidden.get(owner, ())

    return [ast.unparse(n) for n in nodes if isinstance(n, ast.Attribute) and is_forbidden(n)]


def test_no_view_goes_round_the_snapshot():
    found = {}
    for path in UI.rglob("*.py"):
        name = path.relative_to(UI).as_posix()
        if not name.startswith(MAY_TOUCH_THE_RUN):
            found[name] = trespasses(path.read_text("utf-8"), name.startswith(ASK_QUESTIONS))
    assert len(found) > 100
    assert {name: each for name, each in found.items() if each} == {}


def test_no_view_hides_an_answer_by_itself():
    asking = {
        path.relative_to(UI).as_posix()
        for path in UI.rglob("*.py")
        if "has_open_question" in path.read_text("utf-8")
    }
    # The session sets the flag, and the base of all views refreshes at once while it is set.
    assert asking == CHOOSE_A_LAYOUT | {"state/session.py", "state/view.py"}


@pytest.mark.parametrize(
    "source",
    [
        "self._session.open_project",
        "snapshot.record._run",
        "question.table.run",
        "session.alter(change)",
        "self.session.lesson_runner.open_question",
    ],
)
def test_going_round_the_snapshot_is_noticed(source):
    assert trespasses(source)


class CarelessView(View):
    """It knows nothing of lessons, and shows every number that it can find."""

    def __init__(self, session):
        super().__init__(session)
        self.numbers, self.refreshes = set(), 0

    def refresh(self):
        snapshot = self.session.snapshot
        record, trace = snapshot.record, snapshot.trace
        arrays = [snapshot.weights, snapshot.scores, record.curves, record.weights(record.step)]
        for each in (trace, snapshot.first_batch):
            arrays += [each.losses, *each.layers[0], *(each.update or ())]
        numbers = [np.ravel(array) for array in arrays if isinstance(array, np.ndarray)]
        self.numbers = {round(abs(float(number)), 9) for number in np.concatenate(numbers)}
        self.refreshes += 1


# The sum and the output are 0.3 · 2 + 0.1 = 0.7, so the delta is 0.7 − 1.5 = −0.8, and the loss
# 0.32. The weight changes by 0.05 · 0.8 · 2 = 0.08, to 0.38; and the bias by 0.04, to 0.14.
ONE_EXAMPLE = document([[2]], [1.5], neuron("identity", 0.3, 0.1), rate=0.05)
ANSWERS = {0.7, 0.8, 0.32, 0.08, 0.38, 0.04, 0.14}


def test_a_view_that_knows_nothing_of_lessons_cannot_show_an_answer(open_window, qtbot):
    session = open_window(project_of(ONE_EXAMPLE)).session
    qtbot.addWidget(view := CarelessView(session))
    view.show()
    session.playback.go_to(Position(1))
    assert view.numbers >= ANSWERS

    session.playback.go_to(Position(0))
    session.lesson_runner.practise(True)
    assert view.numbers >= {2, 0.3, 0.1}
    assert not view.numbers & ANSWERS

    session.lesson_runner.practise(False)
    assert view.numbers >= ANSWERS


def test_a_step_table_that_a_view_has_kept_holds_no_answer(open_window):
    session = open_window(project_of(ONE_EXAMPLE)).session
    table = session.make_step_table()

    def numbers():
        cells = [cell for row in table.rows(2) for cell in row.cells]
        return {round(abs(float(value)), 9) for cell in cells for value in cell.values}

    assert numbers() >= ANSWERS
    assert "0.38" in table.row(2).detail

    session.lesson_runner.practise(True)
    # The steps' number, the input and the target.
    assert {number for number in numbers() if not np.isnan(number)} == {1, 2, 1.5}
    assert "0.3" in table.row(0).detail
    assert table.row(2).detail == ""

    session.lesson_runner.practise(False)
    assert numbers() >= ANSWERS


def test_a_new_pane_is_not_offered_while_a_question_is_open(open_window):
    """It might work the answer out for itself, from the weights and the inputs."""
    session = open_window(project_of(ONE_EXAMPLE)).session
    assert session.offers("a_new_pane")
    session.lesson_runner.practise(True)
    assert not session.offers("a_new_pane")


def test_a_hidden_view_computes_nothing(open_window, qtbot):
    window = open_window(project_of(ONE_EXAMPLE))
    qtbot.addWidget(view := CarelessView(window.session))
    d.press(window, "F8")
    assert (window.session.snapshot.record.step, view.refreshes) == (1, 0)
    view.show()
    assert view.refreshes == 1


@pytest.mark.parametrize("name", slow_except(NETWORKS, "dense"))
def test_every_view_bears_the_hidden_numbers(open_window, name):
    """A change of theme refreshes even the views that are out of sight."""
    window = open_window(project_of(NETWORKS[name]))
    cards = window.window_layout.cards.values()
    views = [card.view(key) for card in cards for key in card.offered]
    d.press(window, "F8")
    window.session.reset()
    window.session.lesson_runner.practise(True)
    assert window.session.snapshot.has_open_question
    for view in views:
        view.refresh()


def test_no_diagnosis_quotes_the_loss_that_is_asked_for(open_window):
    # Each step multiplies the miss by 1 − 1 · (2² + 1) = −4, so after two it is 12.8.
    too_fast = document([[2]], [1.5], neuron("identity", 0.3, 0.1), rate=1)
    window = open_window(project_of(too_fast))
    session, bar = window.session, window.window_layout.diagnoses
    d.press(window, "F8", "F8")
    assert "81.92" in bar.evidence.text()

    session.lesson_runner.practise(True)
    d.settle()
    assert not bar.isVisible()
    assert session.diagnose() == []

    session.lesson_runner.practise(False)
    d.settle()
    assert bar.isVisible()

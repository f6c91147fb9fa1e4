"""Every score in the window is the report's: on all rows, and at the threshold."""

import re
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.export.documents import report
from neurosim.lab.runs import run_scores
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.stages import Position
from neurosim.language import show, show_count, show_percent
from neurosim.project.editing import edits
from neurosim.project.schema.lesson import Condition, GoalTask, Lesson, Page
from neurosim.ui.experiments.experiment_state import restart_with
from neurosim.ui.state import score_meter
from tests.lab.test_run_scores import by_hand, moons
from tests.ui import driving as d
from tests.ui.experiments.test_experiments import columns, rest

RELEASED = Path(__file__).parents[2] / "project" / "formats" / "2-threshold.neurosim"


@pytest.fixture
def slow(monkeypatch):
    """Treat every network as one that is too large to be measured at once."""
    monkeypatch.setattr(score_meter, "_AT_ONCE_SECONDS", 0)
    monkeypatch.setattr(score_meter, "_PLAYING_FAST_SECONDS", 0)


def shown(window, key):
    """A view, once all that it asked for has been measured."""
    view = d.pane(window, key)
    d.wait_until(lambda: window.session.meter.is_idle)
    view.refresh()
    return view


def legend(view):
    return " | ".join(key.text for key in view.legend.entries)


def expected(window, set, threshold=0.5):
    snapshot = window.session.snapshot
    return by_hand(snapshot.compiled, snapshot.weights, set, threshold)


def test_a_paused_run_shows_the_reports_score_everywhere(open_window, slow):
    window = open_window(moons(8000, epochs=2))
    d.train(window)
    session = window.session
    for step in (
        session.open_project.run.step,
        session.open_project.run.compiled.training_count + 1000,
    ):
        session.playback.go_to(Position(step))
        rest(window)
        loss, right = expected(window, TRAINING)
        assert show(loss) != show(
            session.open_project.run.curves.scores[step // 5600, TRAINING, LOSS]
        )
        assert f"training {show(loss)} · {show_percent(right)} right" in legend(
            shown(window, "loss")
        )
        assert f"training {show_percent(right)} |" in legend(shown(window, "accuracy"))
        errors = show_count(round((1 - right) * 5600))
        assert f": {errors} errors" in legend(shown(window, "mistakes"))
        held, _ = expected(window, VALIDATION)
        assert f"This run: {show(held, 3, 3)}" in legend(shown(window, "compare").overlay)
        scores = report.part_blocks(session.open_project, "scores")[1].html
        assert show(loss) in scores
    session.playback.go_to(Position(session.open_project.run.step))
    rest(window)
    loss, _ = expected(window, TRAINING)
    restart_with(session, lambda p: edits.setting(p, "training", rate=0.01))
    rest(window)
    losses = [show(each, 3, 3) for each in (loss, expected(window, TRAINING)[0])]
    assert columns(shown(window, "runs").table)["Training loss"] == losses


def test_a_slow_score_is_not_waited_for_and_is_marked_until_it_is_known(open_window, slow):
    window = open_window(moons(8000, epochs=2))
    d.train(window)
    session, view = window.session, shown(window, "loss")
    session.playback.go_to(Position(5600))
    view.refresh()
    assert not run_scores.is_measured(session.open_project.run, 5600)
    assert "training ≈" in legend(view)
    d.wait_until(lambda: "≈" not in legend(view))
    assert f"training {show(expected(window, TRAINING)[0])} " in legend(view)


def test_a_lessons_text_and_goal_wait_for_all_rows_but_a_turned_page_loses_no_goal(
    open_window, slow
):
    goal = GoalTask(when=(Condition("accuracy", at_least=0.8),))
    pages = Page(text="It gets {accuracy}.", tasks=(goal,)), Page(tasks=(goal,)), Page()
    window = open_window(replace(moons(8000, epochs=2), lesson=Lesson(pages), page=0))
    session, view = window.session, d.pane(window, "lesson")
    d.train(window)
    d.wait_until(lambda: "0.0" in session.lesson_runner.answers)
    assert f"It gets {show_percent(expected(window, TRAINING)[1])}." in view.text.text()
    session.playback.go_to(Position(0))
    session.lesson_runner.turn_to(1)
    session.playback.go_to(Position(5600))
    session.lesson_runner.turn_to(2)
    assert "1.0" in session.lesson_runner.answers


def test_curves_runs_and_races_follow_the_threshold_and_the_run_stays(open_window):
    window = open_window(edits.setting(moons(), "view", pace="flat_out"))
    d.train(window)
    restart_with(window.session, lambda p: edits.setting(p, "training", rate=0.3))
    rest(window)
    session, run = window.session, window.session.open_project.run
    d.pane(window, "confusion").threshold.slider.setValue(90)
    assert (session.open_project.run, session.open_project.position.step) == (run, run.step)
    _, right = expected(window, TRAINING, 0.9)
    assert right < expected(window, TRAINING)[1]
    view = shown(window, "accuracy")
    assert f"training {show_percent(right)}" in legend(view)
    assert "at the threshold 0.9" in legend(view)
    heights = [by_hand(run.compiled, run.weights(210 * k), 0, 0.9)[1] for k in range(7)]
    assert view.lines[0].getData()[1] == pytest.approx(100 * np.array(heights))
    assert f"{round(210 * (1 - right))} errors" in legend(shown(window, "mistakes"))
    (kept,) = session.open_project.kept
    _, earlier = by_hand(kept.compiled, kept.weights(kept.step), TRAINING, 0.9)
    table = columns(shown(window, "runs").table)
    assert table["Training accuracy"] == [show_percent(earlier), show_percent(right)]
    assert table["Threshold"] == ["0.9", "0.9"]
    compare = d.pane(window, "compare")
    d.pick(compare.metric_choice, "training accuracy")
    assert [curve.values[-1] for curve in compare.overlay.curves] == [earlier, right]
    race = d.pane(window, "race")
    d.type_in(race.values["rate"], "0.3")
    d.click(race.button)
    d.wait_until(lambda: race.finished)
    d.pick(race.metric_choice, "training accuracy")
    assert f"0.3 → {show_percent(right)} | at the threshold 0.9" in legend(race.overlay)
    d.pane(window, "confusion").threshold.slider.setValue(50)
    assert "at the threshold 0.9" in legend(d.pane(window, "race").overlay)


def test_a_released_file_opens_with_its_numbers_under_their_own_threshold(open_window):
    """It was saved with the threshold 0.9, which only its test score had used."""
    window = open_window()
    window.documents.open(str(RELEASED))
    race = d.pane(window, "race")
    d.pick(race.metric_choice, "validation accuracy")
    assert "0.01 → 75% | 0.1 → 86.7% | at the threshold 0.5" in legend(race.overlay)
    table = columns(d.pane(window, "tuning").table)
    assert (table["Accuracy"], table["Threshold"]) == (
        ["88.8% ± 5.3", "72.1% ± 6.8"],
        ["0.5", "0.5"],
    )
    assert "83.3% right at the threshold 0.9" in d.pane(window, "test_set").scores.text()
    run, view = window.session.open_project.run, shown(window, "accuracy")
    assert run.curves.scores[-1, :, ACCURACY] == pytest.approx([161 / 180, 52 / 60])
    epochs, heights = view.lines[1].getData()
    assert (epochs.tolist(), "at the threshold 0.9" in legend(view)) == ([*range(13)], True)
    wrong = re.search(r"wrong: (\d+) of 60", d.pane(window, "confusion").summary.text())
    assert heights[-1] == pytest.approx(100 * (1 - int(wrong[1]) / 60))
    assert not window.documents.is_at_risk

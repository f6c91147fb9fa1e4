import threading

import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import generate
from neurosim.data.options import Recipe
from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.editing import edits
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.ui.experiments.experiment_state import restart_with
from neurosim.ui.widgets.keyboard.mnemonics import unmarked
from tests.example_projects import network
from tests.ui.driving import (
    answer,
    cells,
    choose,
    click,
    click_cell,
    named,
    pane,
    pick,
    settle,
    train,
    type_in,
    wait_until,
)


def noisy():
    project = network("moons", [16, 16], "tanh", optimizer="adam", rate=0.01, epochs=300)
    data = replace(generate(Recipe("moons", 120, 0.5, 3)), split=(40, 60, 0))
    return edits.setting(replace(project, data=data), "view", pace="flat_out")


def brief(key="moons", epochs=20):
    project = edits.setting(EXAMPLES[key].project(), "training", epochs=epochs)
    return edits.setting(project, "view", pace="flat_out")


def rest(window):
    wait_until(lambda: not window.session.playback.busy)


def again(window, **training):
    restart_with(window.session, lambda p: edits.setting(p, "training", **training))
    rest(window)


def columns(table):
    titles = [title.replace("\n", " ") for title in table.source.titles]
    return dict(zip(titles, map(list, zip(*cells(table), strict=True)), strict=True))


def test_overfitting_is_diagnosed_cured_in_four_ways_and_compared(open_window):
    window = open_window(noisy())
    bar = window.window_layout.diagnoses
    assert not bar.isVisible()
    train(window)
    assert "overfitting" in bar.title.text()
    click(bar.remedy)
    rest(window)
    assert not bar.isVisible()
    again(window, patience=None, l1=0.01)
    again(window, l1=0.0, l2=0.03)
    restart_with(
        window.session, lambda p: edits.set_dropout(edits.setting(p, "training", l2=0.0), 0.5)
    )
    rest(window)
    table = columns(pane(window, "runs").table)
    assert list(table)[2:-5] == ["L1 penalty", "L2 penalty", "Dropout", "Early stopping (epochs)"]
    sick, *cures = map(float, table["Validation loss"])
    assert len(cures) == 4
    assert max(cures) < 0.6 * sick
    click_cell(pane(window, "runs").table, 1, 0)
    view = pane(window, "compare")
    assert [tile.entry.text for tile in view.thumbnails.tiles] == [
        "Run 1",
        "Run 3",
        "Run 4",
        "This run",
    ]
    assert view.overlay.curves[0].values[-1] == pytest.approx(sick, abs=0.001)


def test_a_run_is_named_saved_returned_to_and_removed(open_window, tmp_path):
    window = open_window(brief())
    session, view = window.session, pane(window, "runs")
    train(window)
    first = session.snapshot.weights
    again(window, rate=0.3)
    click_cell(view.table, 0, 2)
    click(view.rename)
    type_in(None, "<b>slow")
    project_file.save(session.open_project.saved(), path := str(tmp_path / "runs.neurosim"))
    assert [run.name for run in OpenProject.of(project_file.load(path)).kept] == ["<b>slow"]
    click(view.back)
    assert session.project.training.rate == 0.1
    np.testing.assert_array_equal(session.snapshot.weights, first)
    assert columns(view.table)["Learning rate"] == ["0.3", "0.1"]
    click_cell(view.table, 0, 2)
    click(view.remove)
    assert columns(view.table)["Name"] == ["<b>slow"]
    session.undo()
    assert len(cells(view.table)) == 2


def test_a_setting_changed_after_a_run_has_ended_is_not_credited_to_it(open_window):
    window = open_window(brief())
    train(window)
    window.session.edit(lambda p: edits.setting(p, "training", l2=0.5))
    click(named(window, "Reset"))
    train(window)
    assert columns(pane(window, "runs").table)["L2 penalty"] == ["0", "0.5"]


@pytest.mark.slow
@pytest.mark.parametrize("key", ["moons", "and", "wave", "iris", "two_tasks"])
def test_every_ready_made_race_on_offer_runs_and_is_drawn(open_window, key):
    view = pane(open_window(brief(key, 5)), "race")
    type_in(view.numbers["seeds"], "3")
    view.presets_button.menu().aboutToShow.emit()
    for title in [
        unmarked(action.text())
        for action in view.presets_button.menu().actions()
        if action.isEnabled()
    ]:
        choose(view.presets_button, title)
        wait_until(lambda: view.finished)
        view.grab()
        assert len(view.overlay.curves) == len(view.thumbnails.tiles) >= 2
        assert all((c.band[0] <= c.values).all() for c in view.overlay.curves)


def test_a_race_takes_decimal_commas_survives_a_new_theme_and_hands_over_a_lane(open_window):
    window = open_window(brief(), "it")
    view = pane(window, "race")
    type_in(view.values["rate"], "0,02; 0,3")
    click(view.button)
    window.set_theme("dark")
    view = pane(window, "race")
    wait_until(lambda: view.finished)
    choose(view.use_button, "0,3")
    rest(window)
    assert window.session.project.training.rate == 0.3
    np.testing.assert_allclose(window.session.snapshot.weights, view.thumbnails.tiles[1].weights)


def test_tuning_shows_a_heat_map_and_a_plot_and_the_best_is_used(open_window):
    window = open_window(brief("wave"))
    view = pane(window, "tuning")
    view.preset(["rate=0.0001,0.05,900", "width=2,8"], folds=3)
    assert (view.status.text(), view.finished) == ("6 combinations", False)
    click(view.button)
    wait_until(lambda: view.finished)
    table = columns(view.table)
    assert table["Loss"][-2:] == ["diverged"] * 2
    texts = [label.toPlainText() for label in view.plot.labels]
    assert (len(texts), f"★ {table['Loss'][0].split()[0]}" in texts) == (6, True)
    pick(view.plot.y_choice, "↑ Loss")
    assert view.plot.dots.getData()[0].tolist() == [0, 1]
    click(view.use_best_button)
    assert window.session.project.training.rate == 0.05
    assert window.session.snapshot.architecture.sizes[1] == int(table["Units in each layer"][0])
    window.session.open(OpenProject.of(brief("xor")))
    assert not view.finished
    said = []
    window.session.said.connect(lambda text, bad: said.append(text))
    type_in(view.numbers["folds"], "5")
    click(view.button)
    assert "at least 5 examples" in said[-1]


@pytest.mark.parametrize("key", ["race", "tuning"])
def test_long_work_is_cancelled_and_ends_with_the_window(open_window, key):
    window = open_window(brief(epochs=50_000))
    view = pane(window, key)

    def close():
        # What a race has found so far is work to save.
        asked = key == "race" and answer("Don't save")
        assert window.close()
        assert asked != []

    for stop in (lambda: click(view.button), close):
        click(view.button)
        wait_until(lambda: "left" in view.status.text())
        stop()
        assert not view.finished
        assert "experiment" not in [thread.name for thread in threading.enumerate()]


def test_each_look_at_the_test_set_is_counted_and_new_weights_are_sealed_again(open_window):
    project = edits.setting(project_for(DATA_SETS["iris"].load()), "training", epochs=30)
    window = open_window(project)
    view = pane(window, "test_set")
    for times in (1, 2):
        train(window)
        assert "sealed" in view.scores.text()
        click(view.button)
        assert "% right" in view.scores.text()
        assert window.session.project.test_opened == times


def test_the_histogram_shows_l1_gathering_the_weights_at_zero(open_window):
    window = open_window(noisy())
    view = pane(window, "histogram")
    assert view.counts.sum() == 2 * 16 + 16 * 16 + 16
    assert view.counts[20] < 60
    again(window, l1=0.01)
    assert view.counts[20] > 250


def test_a_lesson_can_hide_diagnoses_or_lock_their_remedy(open_window):
    window = open_window(edits.setting(brief("wave"), "training", rate=50.0))
    session, bar = window.session, window.window_layout.diagnoses
    train(window)
    assert (bar.found[0].kind, bar.remedy.isVisible()) == ("rate_too_high", True)
    session.locked = frozenset({"rate"})
    session.changed.emit()
    assert (bar.isVisible(), bar.remedy.isVisible()) == (True, False)
    session.hidden = frozenset({"diagnoses"})
    session.changed.emit()
    settle()
    assert not bar.isVisible()

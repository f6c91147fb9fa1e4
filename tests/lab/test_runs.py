import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from neurosim.lab.runs import history
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position, moved
from neurosim.language import InputError
from neurosim.project.editing import edits, structure_edits
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from tests.projects import (
    GATES,
    PAIRS,
    convolutions,
    document,
    graphs,
    networks,
    neuron,
    project_of,
    run_of,
    sequences,
)


def advanced(open_project, step):
    open_project.run.advance(step)
    return open_project._replace(position=Position(step))


def with_rate(rate):
    return lambda project: edits.setting(project, "training", rate=rate)


def reopened(open_project, path):
    project_file.save(open_project.saved(), path)
    return OpenProject.of(project_file.load(path))


@given(
    networks(dropout=True)
    | graphs(dropout=True)
    | convolutions(dropout=True)
    | sequences(dropout=True)
)
def test_single_steps_equal_one_long_run_bit_for_bit(doc):
    whole, single = run_of(doc, 6), run_of(doc)
    for step in range(1, whole.step + 1):
        single.advance(step)
    assert single.weights(single.step).tobytes() == whole.weights(whole.step).tobytes()
    np.testing.assert_array_equal(single.curves.scores, whole.curves.scores)


@given(
    networks(dropout=True) | graphs(dropout=True),
    st.integers(0, 40),
    st.sampled_from(["a.neurosim", "a.json"]),
)
def test_a_run_saved_and_resumed_half_way_is_the_same_run(tmp_path, doc, step, name):
    whole = run_of(doc)
    whole.advance(60)
    resumed = reopened(advanced(OpenProject.of(project_of(doc)), step), tmp_path / name)
    assert resumed.position == Position(step)
    resumed.run.advance(60)
    assert resumed.run.weights(60).tobytes() == whole.weights(60).tobytes()
    np.testing.assert_array_equal(resumed.run.curves.scores, whole.curves.scores)


@given(
    networks(dropout=True)
    | graphs(dropout=True)
    | convolutions(dropout=True)
    | sequences(dropout=True),
    st.randoms(),
)
def test_rewinding_gives_the_bits_that_were_seen_also_with_changes_and_after_saving(
    tmp_path, doc, random
):
    open_project, seen = OpenProject.of(project_of(doc)), {}
    for step in range(1, 50):
        open_project = advanced(open_project, step)
        assume(not open_project.run.verdict)
        if step == 15:
            open_project = open_project.edited(with_rate(0.03))
        if step == 30:
            open_project = advanced(open_project.with_weights({0: 0.25}), step)
        if step == 40:
            open_project = open_project.edited(
                lambda p: edits.toggle(p, len(p.network.layers) - 1, "cut", (0, 0))
            )
        seen[open_project.run.updates] = open_project.run.weights(step).tobytes()
    assert len(open_project.run.changes) == 3
    for run in (open_project.run, reopened(open_project, tmp_path / "a.neurosim").run):
        for updates in random.sample(list(seen), len(seen)):
            assert run.weights(run.compiled.step_at(updates)).tobytes() == seen[updates]


def test_an_exact_perceptron_stays_exact_through_a_file(tmp_path):
    doc = document(
        PAIRS, GATES["and"], neuron("step", 0.1, 1e-20, 0), rule="perceptron", rate=1 / 3
    )
    resumed = reopened(advanced(OpenProject.of(project_of(doc)), 5), tmp_path / "a.neurosim").run
    whole = run_of(doc, 100)
    resumed.advance(400)
    assert (resumed.step, resumed.verdict) == (whole.step, "converged")
    assert list(resumed.weights(resumed.step)) == list(whole.weights(whole.step))


def test_thinned_checkpoints_stay_within_their_memory_and_replay_the_same(monkeypatch):
    project = catalogue.EXAMPLES["moons"].project()
    roomy = advanced(OpenProject.of(project), 210 * 400).run
    monkeypatch.setattr(history, "MOST_BYTES", 3000)
    tight = advanced(OpenProject.of(project), 210 * 400).run
    assert len(tight.checkpoints.states) <= 5 < len(roomy.checkpoints.states)
    assert tight.weights(54_321).tobytes() == roomy.weights(54_321).tobytes()


def test_divergence_stops_at_the_last_weights_whose_loss_is_finite():
    run = run_of(document([[1]], [0], neuron("identity", 1, 0), rate=3, train_biases=False), 5000)
    assert [run.weights(step)[0] for step in (1, 2, 3)] == [-2, 4, -8]
    assert (run.verdict, run.step, run.weights(run.step)[0]) == ("diverged", 511, -(2.0**511))
    assert np.isfinite(run.curves.scores[:, 0, 0]).all()


def test_divergence_in_mid_epoch_is_found_to_the_update():
    doc = document([[1]] * 100, [0] * 100, neuron("identity", 1, 0), rate=3, train_biases=False)
    run = run_of(doc, 50)
    # The mean is taken from a sum of a hundred losses, which overflows a few updates sooner.
    assert (run.verdict, run.step) == ("diverged", math.floor((1024 - math.log2(50)) / 2))


def test_a_change_in_the_past_keeps_the_old_run_and_one_at_the_end_does_not():
    open_project = advanced(OpenProject.of(catalogue.EXAMPLES["xor"].project()), 400)
    assert open_project.edited(with_rate(0.2)).kept == ()
    branched = open_project._replace(position=Position(100)).edited(with_rate(0.2))
    assert (branched.run.step, [run.step for run in branched.kept]) == (100, [400])
    back = branched.returned_to(branched.kept[0])
    assert (back.run.step, back.project.training.rate) == (400, 0.5)


def test_adding_a_unit_keeps_the_weights_on_screen_and_those_of_the_start():
    open_project = advanced(OpenProject.of(catalogue.EXAMPLES["xor"].project()), 400)
    grown = open_project.edited(lambda p: structure_edits.resize_layer(p, 0, 5), carry=True)
    for old, new in [
        (open_project.run.weights(400), grown),
        (open_project.run.weights(0), grown.reset()),
    ]:
        (first, second), (into, out_of) = (
            open_project.run.compiled.architecture.matrices(old),
            new.run.compiled.architecture.matrices(new.run.weights(0)),
        )
        np.testing.assert_array_equal(into[:, :4], first)
        np.testing.assert_array_equal(np.delete(out_of, 4, axis=0), second)


def test_a_weight_whose_loss_overflows_is_refused():
    open_project = OpenProject.of(project_of(document([[1]], [0], neuron("identity", 1, 0))))
    for snapshot in (open_project, advanced(open_project, 3)):
        with pytest.raises(InputError, match="too large"):
            snapshot.with_weights({0: 1e300})


def test_a_cut_connection_counts_as_zero_and_comes_back_as_it_was():
    cut = lambda project: edits.toggle(project, 0, "cut", (1, 2))  # noqa: E731
    open_project = advanced(OpenProject.of(catalogue.EXAMPLES["xor"].project()), 40)
    place = open_project.run.compiled.architecture.index(0, 1, 2)
    before = open_project.run.weights(40)[place]
    open_project = advanced(open_project.edited(cut), 80)
    assert open_project.run.weights(80)[place] == 0
    assert open_project.edited(cut).run.weights(80)[place] == before


def test_a_perceptron_touched_in_mid_epoch_has_not_converged():
    doc = document(PAIRS, GATES["or"], neuron("step", 1, 1, -0.5), rule="perceptron")
    open_project = advanced(OpenProject.of(project_of(doc)), 2).with_weights({1: -0.25})
    open_project.run.advance(4)
    assert open_project.run.verdict is None


@pytest.mark.parametrize(
    ("grain", "count"), [("unit", 11), ("layer", 8), ("phase", 4), ("example", 1)]
)
def test_steps_forward_and_back_visit_the_same_positions(grain, count):
    compiled = OpenProject.of(catalogue.EXAMPLES["by_hand"].project()).run.compiled
    path = [Position()]
    while path[-1] != Position(1):
        path.append(moved(compiled, path[-1], grain))
    assert len(path) - 1 == count
    assert [moved(compiled, position, grain, forward=False) for position in path[1:]] == path[:-1]


def test_after_a_rewind_the_settings_are_those_in_force_there():
    open_project = advanced(OpenProject.of(catalogue.EXAMPLES["xor"].project()), 8).edited(
        with_rate(2)
    )
    open_project = advanced(open_project.edited(lambda p: edits.toggle(p, 0, "frozen", (0, 0))), 16)
    earlier = open_project.at(Position(4))
    assert (earlier.project.training.rate, earlier.project.network.layers[0].frozen) == (0.5, ())
    assert earlier.with_weights({0: 1}).run.training.rate == 0.5
    assert earlier.edited(with_rate(2)).run.settings_at(4).training.rate == 2
    assert earlier.at(Position(12)).project == open_project.project


def test_a_cut_before_the_first_update_changes_the_starts_own_score():
    doc = document([[1], [1]], [0, 0], neuron("identity", 2, 1), batch=2)
    open_project = advanced(OpenProject.of(project_of(doc)), 1).edited(
        lambda p: edits.toggle(p, len(p.network.layers) - 1, "cut", (0, 0))
    )
    assert (open_project.position, open_project.run.curves.scores[0, 0, 0]) == (Position(1), 0.5)


def test_the_moment_on_screen_needs_no_replay_however_far_training_goes_on():
    run = OpenProject.of(catalogue.EXAMPLES["moons"].project()).run
    run.advance(50_000)
    run.pin_checkpoints_for(50_000)
    shown = run.weights(50_000).tolist()
    for step in range(50_100, 51_000, 100):
        run.advance(step)
    run.weights(0)
    updates = run.compiled.updates_at(50_000)
    assert run.checkpoints.before(updates).updates == updates
    assert run.weights(50_000).tolist() == shown


def test_a_run_is_not_kept_twice_for_a_setting_that_it_never_learned_with():
    open_project = OpenProject.of(catalogue.EXAMPLES["xor"].project())
    open_project.run.advance(40)
    open_project = open_project.at(Position(20)).edited(
        lambda p: edits.setting(p, "training", rate=0.25)
    )
    assert [run.step for run in open_project.reset().kept] == [40]

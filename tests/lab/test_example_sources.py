"""An ordinary run trains, rewinds, traces and saves, wherever its examples come from."""

import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.data.rows import Numbers
from neurosim.engine.batches import TrainingSetup
from neurosim.engine.example_sources import AugmentedSource, ExampleSource
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.engine.trainer import Trainer
from neurosim.lab.runs import history
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.lab.runs.trace import trace_of
from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.files import project_file
from tests.projects import document, neuron, project_of

XS, YS = [0.5, -1.0, 0.25, 2.0, -0.75], [1.0, -2.0, 0.5, 3.0, 0.0]
WEIGHT, BIAS, RATE, SEED = 0.5, 0.25, 0.125, 3


class Walk(ExampleSource):
    """A walker whom the neuron's own output moves. Each place is an example, with a fixed rule."""

    examples_per_epoch = len(XS)
    target_size = 1
    generates_examples = True

    def initial_state(self):
        return np.array([0.3])

    def fill(self, inputs, targets, request):
        weight, bias = request.weights
        for example in range(len(inputs)):
            place = request.state[0]
            inputs[example] = place, 1
            targets[example] = 2 * place - 1
            request.state[0] = (place + weight * place + bias + 0.37) % 1


def add_noise(inputs, random, epoch, first):
    inputs[:, 0] += 0.1 * random.normal(RandomStream.AUGMENT, epoch, len(inputs), first)


SOURCES = {
    "walk": lambda compiled: Walk(),
    "noisy walk": lambda compiled: AugmentedSource(Walk(), add_noise),
    "noisy table": lambda compiled: AugmentedSource(compiled.training_table, add_noise),
}


@pytest.fixture(params=SOURCES)
def source(request, monkeypatch):
    """Every project draws its examples from this source."""
    monkeypatch.setattr(CompiledProject, "source", property(SOURCES[request.param]))
    return request.param


def opened(**training):
    layer = neuron("identity", WEIGHT, BIAS)
    written = document([[x] for x in XS], YS, layer, rate=RATE, seed=SEED, **training)
    return OpenProject.of(project_of(written))


def advanced(open_project, step):
    open_project.run.advance(step)
    return open_project.at(Position(step))


def by_hand(source, epochs, batch):
    """Return, for each update, its inputs, its targets and the weights after it."""
    weight, bias, place, updates = WEIGHT, BIAS, 0.3, []
    for epoch in range(epochs):
        noise = 0.1 * SeededRandom(SEED).normal(RandomStream.AUGMENT, epoch, len(XS))
        for first in range(0, len(XS), batch):
            xs, ys = [], []
            for row in range(first, min(first + batch, len(XS))):
                x, y = (place, 2 * place - 1) if "walk" in source else (XS[row], YS[row])
                place = (place + weight * place + bias + 0.37) % 1
                xs.append(x + noise[row] if "noisy" in source else x)
                ys.append(y)
            errors = weight * np.array(xs) + bias - ys
            weight -= RATE * np.mean(errors * xs)
            bias -= RATE * np.mean(errors)
            updates.append((xs, ys, [weight, bias]))
    return updates


@pytest.mark.parametrize("batch", [1, 2, 5])
def test_each_trace_has_the_examples_and_weights_of_a_plain_loop(source, batch):
    run = advanced(opened(batch=batch), 4 * len(XS)).run
    expected = by_hand(source, 4, batch)
    assert run.updates == len(expected)
    for update, (xs, ys, weights) in reversed(list(enumerate(expected))):
        trace = trace_of(run, update)
        np.testing.assert_allclose(trace.layers[0].input[0], xs, atol=1e-10)
        np.testing.assert_allclose(trace.target[0], ys, atol=1e-10)
        np.testing.assert_allclose(trace.update.after, weights, atol=1e-10)


def test_only_an_example_that_was_read_from_the_table_has_a_row(source):
    places = trace_of(advanced(opened(batch=2), 5).run, 1).places
    assert places is None if "walk" in source else places.tolist() == [2, 3]


def test_single_steps_give_the_bits_of_one_long_run(source):
    whole = advanced(opened(batch=2, optimizer="adam"), 60).run
    single = opened(batch=2, optimizer="adam").run
    for step in range(1, 61):
        single.advance(step)
    assert single.weights(60).tobytes() == whole.weights(60).tobytes()
    np.testing.assert_array_equal(single.curves.scores, whole.curves.scores)


@pytest.mark.parametrize("name", ["a.neurosim", "a.json"])
def test_rewinding_gives_the_bits_that_were_seen_also_with_changes_and_after_saving(
    source, tmp_path, monkeypatch, name
):
    monkeypatch.setattr(history, "MOST_BYTES", 1500)
    open_project, seen = opened(batch=2, optimizer="momentum"), {}
    for step in range(1, 80):
        open_project = advanced(open_project, step)
        if step == 15:
            open_project = open_project.edited(lambda p: edits.setting(p, "training", rate=0.03))
        if step == 30:
            open_project = open_project.with_weights({0: 0.25})
        if step == 60:
            open_project = open_project.edited(lambda p: edits.toggle(p, 0, "cut", (0, 0)))
        seen[open_project.run.updates] = open_project.run.weights(step).tobytes()
    project_file.save(open_project.saved(), tmp_path / name)
    for run in (open_project.run, OpenProject.of(project_file.load(tmp_path / name)).run):
        assert len(run.changes) == 3
        for updates in np.random.default_rng(0).permutation(list(seen)).tolist():
            assert run.weights(run.compiled.step_at(updates)).tobytes() == seen[updates]


@pytest.mark.parametrize("name", ["a.neurosim", "a.json"])
@pytest.mark.parametrize("step", [0, 7, 23, 25])
def test_a_saved_run_goes_on_as_if_it_had_never_stopped(source, tmp_path, step, name):
    whole = advanced(opened(batch=2, optimizer="adam"), 60).run
    project_file.save(advanced(opened(batch=2, optimizer="adam"), step).saved(), tmp_path / name)
    resumed = advanced(OpenProject.of(project_file.load(tmp_path / name)), 60).run
    assert resumed.weights(60).tobytes() == whole.weights(60).tobytes()
    np.testing.assert_array_equal(resumed.curves.scores, whole.curves.scores)


def test_each_network_of_a_stack_has_a_state_and_weights_of_its_own():
    compiled = opened(batch=2).run.compiled
    setup = TrainingSetup(Walk(), compiled.project.training)
    starts = np.array([compiled.start, -compiled.start])
    stack = Trainer(compiled.architecture, [setup, setup], starts)
    stack.advance(12)
    for start, stacked in zip(starts, stack.parameters, strict=True):
        alone = Trainer(compiled.architecture, [setup], start)
        alone.advance(12)
        np.testing.assert_allclose(stacked, alone.parameters, atol=1e-10)


def test_a_run_on_a_table_saves_no_state_for_its_source(tmp_path):
    project_file.save(advanced(opened(), 20).saved(), tmp_path / "a.json")
    assert "source_states" not in (tmp_path / "a.json").read_text("utf-8")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda states: None,
        lambda states: Numbers(states[1:]),
        lambda states: Numbers(np.hstack([states, states])),
        lambda states: Numbers(states * np.nan),
    ],
)
def test_a_saved_state_that_does_not_fit_its_source_is_refused(monkeypatch, spoil):
    monkeypatch.setattr(CompiledProject, "source", property(SOURCES["walk"]))
    saved = advanced(opened(), 20).saved()
    spoiled = replace(saved.run, source_states=spoil(saved.run.source_states.array))
    with pytest.raises(InputError, match="does not fit"):
        OpenProject.of(replace(saved, run=spoiled))

"""A layer with state that is not learned, and that acts differently in training and predicting."""

import numpy as np
import pytest

from neurosim.engine import split_batch
from neurosim.engine.evaluation import evaluate
from neurosim.engine.layers import Layer
from neurosim.engine.layers.norm import NormSpec
from neurosim.lab.experiments.stacks import Stack
from neurosim.lab.runs import saving
from neurosim.lab.runs.trace import prediction_trace, trace_of
from neurosim.project.files import project_file
from tests.engine.layers.every_kind import EVERY_KIND
from tests.projects import document, run_of

INPUTS = np.array([[1, 2, 0], [3, 6, 1], [5, 0, 2], [7, 4, 7]]) / 8
FIRST_MEAN = 0.5


class Centring(Layer):
    """Subtracts the batch's mean in training, and a running mean of those in predicting."""

    def forward(self):
        self.input = self.sources[0].output_with_bias
        values = self.input[..., :-1, :]
        mean = running_mean = self.context.state[..., None]
        if self.context.is_training:
            mean = values.mean(axis=-1, keepdims=True)
            running_mean += 0.25 * (mean - running_mean)
        self.sum[...] = values - mean

    def backward(self):
        """It is used only as a first layer here, so it has no error to send."""


@pytest.fixture(autouse=True)
def centring_in_place_of_norm(monkeypatch):
    """Borrow the name "norm", so that project files can hold the new kind."""
    state = property(lambda spec: np.full(spec.units, FIRST_MEAN))
    monkeypatch.setattr(NormSpec, "initial_state", state)
    monkeypatch.setattr(
        NormSpec, "build", lambda spec, context: Centring(spec.output_shape, context)
    )


def centred(inputs=INPUTS, output=None, **training):
    layers = [
        {"kind": "norm"},
        {"units": 2, "activation": "tanh"},
        {"activation": "identity"} | (output or {}),
    ]
    return document(inputs.tolist(), [0.1, 0.4, 0.2, 0.9], layers, batch=2, **training)


def running_mean(updates, inputs=INPUTS):
    mean = np.full(3, FIRST_MEAN)
    for update in range(updates):
        mean = 0.75 * mean + 0.25 * inputs.reshape(2, 2, 3)[update % 2].mean(axis=0)
    return pytest.approx(mean, abs=1e-12)


def state_of(run, updates):
    return run.compiled.architecture.states(run.weights(2 * updates))[0]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"optimizer": "adam", "l1": 0.1, "l2": 0.1, "clip": 0.01},
        {"optimizer": "momentum", "train_biases": False},
        {"output": {"cut": [[0, 0]]}},
    ],
)
def test_only_the_layer_changes_its_state_and_a_rewind_restores_it(settings):
    run = run_of(centred(**settings), epochs=10)
    for updates in (20, 3, 0, 11, 1):
        assert state_of(run, updates) == running_mean(updates)


def test_training_uses_the_batch_and_predicting_uses_the_state_without_changing_it():
    run = run_of(centred(), epochs=2)
    centred_batch = INPUTS[:2] - INPUTS[:2].mean(axis=0)
    np.testing.assert_allclose(trace_of(run, 2).layers[0].sum.T, centred_batch, atol=1e-12)
    assert INPUTS[3] - prediction_trace(run, 8, 3).layers[0].sum[:, 0] == running_mean(4)
    weights = run.weights(8)
    evaluate(run.compiled.architecture, weights, run.compiled.inputs)
    assert weights.tolist() == run.weights(8).tolist()


def test_the_curves_score_each_epoch_with_its_own_state():
    run = run_of(centred(), epochs=3)
    for epoch in range(4):
        _, hidden, last = run.compiled.architecture.matrices(run.weights(4 * epoch))
        outputs = np.tanh((INPUTS - state_of(run, 2 * epoch)) @ hidden[:-1] + hidden[-1])
        misses = (outputs @ last[:-1] + last[-1]).ravel() - [0.1, 0.4, 0.2, 0.9]
        assert run.curves.scores[epoch, 0, 0] == pytest.approx((misses**2).mean() / 2)


def test_a_fork_goes_on_from_the_state_of_its_moment():
    fork = run_of(centred(), epochs=5).fork(6)
    fork.advance(14)
    assert state_of(fork, 7) == running_mean(7)


def test_a_saved_run_keeps_its_state_and_goes_on_alike(tmp_path):
    run = run_of(centred(optimizer="adam"), epochs=3)
    project_file.save(saving.with_runs(run.compiled.project, run, run.step), tmp_path / "a.json")
    opened = saving.restore_runs(project_file.load(tmp_path / "a.json")).run
    assert opened.checkpoints.states[-1].values[0, -3:] == running_mean(6)
    run.advance(20)
    opened.advance(20)
    assert opened.weights(20).tolist() == run.weights(20).tolist()


def test_each_network_of_a_stack_has_its_own_state():
    tables = INPUTS, -INPUTS[::-1]
    compiled = [run_of(centred(inputs)).compiled for inputs in tables]
    stack = Stack(compiled)
    list(stack.train(4))
    for state, inputs in zip(
        compiled[0].architecture.states(stack.weights)[0], tables, strict=True
    ):
        assert state == running_mean(8, inputs)


def test_the_later_layers_alone_find_their_state():
    layers = [{"kind": "norm"}, {"units": 2, "activation": "tanh"}, {"kind": "norm"}]
    doc = document(INPUTS.tolist(), [0.1, 0.4, 0.2, 0.9], [*layers, {"activation": "identity"}])
    architecture = run_of(doc).compiled.architecture
    vector = np.concatenate([np.zeros(architecture.parameter_count), [1, 2, 3, 4, 5]])
    states = architecture.above(1).states(vector[architecture.offsets[2] :])
    assert [state.tolist() for state in states] == [[4, 5], []]


def test_a_batch_is_not_split_between_threads_that_would_share_the_state():
    doc = EVERY_KIND["convolution"]
    convolution, output = doc["network"]["layers"]
    plain = run_of(doc).compiled.architecture
    with_state = run_of(doc | {"network": {"layers": [convolution, {"kind": "norm"}, output]}})
    assert split_batch.should_split(plain, 10**6)
    assert not split_batch.should_split(with_state.compiled.architecture, 10**6)

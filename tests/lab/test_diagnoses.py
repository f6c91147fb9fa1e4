import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.data.builtin import DATA_SETS
from neurosim.data.generators import generate
from neurosim.data.table import Numbers, Recipe, Rows
from neurosim.lab.diagnoses import diagnose
from neurosim.lab.history import ACCURACY, LOSS
from neurosim.lab.run import Run
from neurosim.project import edits, examples
from neurosim.project.defaults import project_for
from neurosim.project.document import Change
from neurosim.project.examples import EXAMPLES, made, network
from neurosim.project.problem import Problem
from tests.projects import document, neuron, project_of


def trained(project):
    run = Run(Problem(project))
    run.advance(project.training.epochs * run.problem.count)
    return run


def found(run):
    step = run.result_step
    return {d.kind: d for d in diagnose(run, step, run.weights(step), run.training.epochs)}


def outcome(run):
    return run.curves.scores[run.result_step // run.problem.count]


def circles(activation="tanh", **training):
    return network("circles", [8], activation, **{"epochs": 100} | training)


def with_first_biases(project, value):
    return edits.layer_setting(project, 0, biases=Numbers(np.full(8, float(value))))


def in_thousands():
    project = circles()
    rows = Rows(project.data.rows.values * (1000, 1000, 1) + (5000, 0, 0))
    return edits.setting(project, "data", rows=rows)


def overfitted():
    project = network("moons", [32, 32], "relu", optimizer="adam", rate=0.01, epochs=300)
    return replace(project, data=generate(Recipe("moons", 80, 0.5)))


def stuck_xor():
    """The two hidden units of a small network can settle where no step helps."""
    small = network("xor", [2], "sigmoid", rate=0.5, batch=1, shuffle=False, epochs=2000)
    starts = (edits.new_start(small, seed) for seed in range(20))
    return next(p for p in starts if outcome(trained(p))[0, ACCURACY] == 0.75)


FAULTS = [
    ("rate_too_high", lambda: circles("relu", rate=30)),
    ("rate_too_high", lambda: circles(optimizer="adam", rate=5)),
    ("rate_too_low", lambda: circles(rate=0.0001)),
    ("cycling", lambda: examples.neuron(made("xor"), (0.1, -0.2, 0.3))),
    ("cycling", lambda: examples.neuron(made("xor"), (0.1, -0.2, 0.3), shuffle=True)),
    ("dead_units", lambda: with_first_biases(circles("relu"), -10)),
    ("saturated_units", lambda: with_first_biases(circles(), 20)),
    (
        "identical_units",
        lambda: edits.setting(circles("sigmoid", rate=0.5), "network", start="zeros"),
    ),
    ("linear_layers", lambda: circles("identity")),
    ("unscaled_inputs", in_thousands),
    ("guessing", lambda: circles(l2=5)),
    ("guessing", stuck_xor),
]


@pytest.mark.parametrize(("kind", "make"), FAULTS)
def test_a_fault_is_named_and_its_remedy_makes_the_network_learn(kind, make):
    project = make()
    sick = trained(project)
    cured = trained(found(sick)[kind].remedy.edit(project))
    assert found(cured) == {}
    assert outcome(cured)[0, ACCURACY] > 0.95
    assert outcome(cured)[0, LOSS] < outcome(sick)[0, LOSS]


def test_early_stopping_cures_overfitting():
    sick = trained(project := overfitted())
    assert list(found(sick)) == ["overfitting"]
    cured = trained(found(sick)["overfitting"].remedy.edit(project))
    assert found(cured) == {}
    assert outcome(cured)[1, LOSS] == sick.curves.scores[:, 1, LOSS].min()
    assert outcome(cured)[1, LOSS] < outcome(sick)[1, LOSS] / 2


@pytest.mark.parametrize("epochs", [10, 2000])
def test_a_run_that_explodes_or_overflows_has_too_high_a_rate(epochs):
    settings = {"rate": 3, "train_biases": False, "epochs": epochs}
    project = project_of(document([[1]], [0], neuron("identity", 1, 0), **settings))
    run = trained(project)
    assert (run.verdict == "diverged") == (epochs == 2000)
    assert list(found(run)) == ["rate_too_high"]
    assert outcome(trained(found(run)["rate_too_high"].remedy.edit(project)))[0, LOSS] < 0.1


def test_a_stuck_xor_is_called_stuck():
    assert "stuck" in found(trained(stuck_xor()))["guessing"].message


def test_a_slow_start_is_no_fault_while_epochs_remain():
    run = Run(Problem(circles(rate=0.0001, epochs=1000)))
    run.advance(50 * run.problem.count)
    assert found(run) == {}


@pytest.mark.parametrize("key", [key for key in EXAMPLES if key != "digits"])
def test_nothing_fires_on_a_healthy_example_over_20_seeds(key):
    project = EXAMPLES[key].project()
    # Its start is written out because a network so small often sticks from a random one.
    for seed in [0] if key == "by_hand" else range(20):
        run = Run(Problem(project if key == "by_hand" else edits.new_start(project, seed)))
        for epochs in (1, project.training.epochs // 4, project.training.epochs):
            run.advance(epochs * run.problem.count)
            assert found(run) == {}, (seed, epochs)


@pytest.mark.parametrize("key", DATA_SETS)
def test_nothing_fires_on_a_built_in_data_set_with_its_defaults(key):
    assert found(trained(project_for(DATA_SETS[key].load()))) == {}


def test_an_earlier_moment_is_judged_by_the_rate_that_it_had():
    run = trained(circles(rate=1e-5, epochs=20))
    step, run = run.step, run.fork(run.step)
    run.advance(2 * step)
    run = run.fork(2 * step, Change(0, replace(run.training, rate=0.5)))
    (diagnosis,) = diagnose(run, step, run.weights(step), 20)
    assert "In 20 epochs at the rate 0.00001," in diagnosis.evidence


def test_an_unscaled_input_is_given_its_whole_range():
    inputs = [[500 + k] for k in range(100)]
    inputs[1:3] = [[100], [900]]
    doc = document(inputs, [0, 1] * 50, neuron("step", 0, 0), rule="perceptron", epochs=1)
    assert "from 100 to 900" in found(trained(project_of(doc)))["unscaled_inputs"].evidence

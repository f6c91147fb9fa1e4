import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import generate
from neurosim.data.options import Recipe
from neurosim.data.rows import Numbers, Rows
from neurosim.data.table.data import TableData
from neurosim.lab.diagnoses.diagnosis import diagnose
from neurosim.lab.diagnoses.evidence import Evidence
from neurosim.lab.evaluation import baseline_models
from neurosim.lab.runs.history import ACCURACY, LOSS, Curves
from neurosim.lab.runs.run import Run
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.document import MidRunChange
from tests.example_projects import generated_data, network, perceptron
from tests.projects import document, neuron, project_of


def trained(project):
    run = Run(CompiledProject(project))
    run.advance(project.training.epochs * run.compiled.training_count)
    return run


def found(run):
    step = run.result_step
    return {d.kind: d for d in diagnose(run, step, run.weights(step), run.training.epochs)}


def outcome(run):
    return run.curves.scores[run.result_step // run.compiled.training_count]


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
    ("cycling", lambda: perceptron("xor", (0.1, -0.2), 0.3)),
    ("cycling", lambda: perceptron("xor", (0.1, -0.2), 0.3, shuffle=True)),
    ("dead_units", lambda: with_first_biases(circles("relu"), -10)),
    ("dead_units", lambda: with_first_biases(circles("relu", l2=0.001), -10)),
    ("saturated_units", lambda: with_first_biases(circles(), 20)),
    (
        "identical_units",
        lambda: edits.setting(circles("sigmoid", rate=0.5), "network", start="zeros"),
    ),
    ("linear_layers", lambda: circles("identity")),
    ("unscaled_inputs", in_thousands),
    ("underfitting", lambda: network("moons", [1], "tanh", epochs=200)),
    ("underfitting", lambda: network("moons", [], "tanh", epochs=200)),
    ("underfitting", lambda: network("spirals", [2], "tanh", optimizer="adam", rate=0.01)),
    ("underfitting", lambda: circles("relu", l2=0.3)),
    ("underfitting", lambda: network("moons", [5, 3], "tanh", epochs=3)),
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


@pytest.mark.parametrize(
    ("lowest", "last", "training", "fires"),
    [
        (0.125, 0.25, 0.0006, True),
        (0.04, 0.09, 0.0006, True),
        # A slight rise; a rise from next to nothing; and one with the training loss close behind.
        (0.2, 0.24, 0.0006, False),
        (0.002, 0.006, 0.0006, False),
        (0.125, 0.25, 0.1, False),
    ],
)
def test_a_validation_loss_that_doubles_over_a_tiny_training_loss_is_overfitting(
    lowest, last, training, fires
):
    run = trained(circles())
    scores = run.curves.scores.copy()
    scores[:, 0, LOSS] = np.interp(range(101), [0, 10, 50], [0.7, 0.12, training])
    scores[:, 1, LOSS] = np.interp(range(101), [0, 10, 20, 70], [0.7, lowest, lowest, last])
    run.curves = Curves(scores)
    assert list(found(run)) == ["overfitting"] * fires


def table(inputs, target, **more):
    columns = (*(f"x{n}" for n in range(inputs.shape[1])), "y")
    rows = Rows(np.column_stack([inputs, target]).astype(float))
    return project_for(
        TableData(columns, rows, targets=("y",), scale=True, split=(70, 30, 0), **more)
    )


@pytest.mark.parametrize(
    ("widths", "settings", "reason"),
    [
        ([1], {}, "more units"),
        ([32], {"epochs": 3}, "more epochs"),
        ([32], {"l2": 0.1}, "penalty"),
    ],
)
def test_underfitting_names_its_likely_reason(widths, settings, reason):
    project = edits.set_hidden(project_for(generated_data("spirals")), widths, "relu")
    evidence = found(trained(edits.setting(project, "training", **settings)))[
        "underfitting"
    ].evidence
    assert [r for r in ("more units", "more epochs", "penalty") if r in evidence] == [reason]


def test_a_number_held_back_by_its_penalty_is_cured_down_to_its_noise():
    chance = np.random.default_rng(0)
    inputs = chance.normal(size=(400, 20))
    project = table(inputs, inputs.sum(axis=1) + chance.normal(size=400))
    project = edits.setting(project, "training", l2=0.5)
    (diagnosis,) = found(trained(project)).values()
    assert "straight-line fit" in diagnosis.evidence
    cured = trained(diagnosis.remedy.edit(project))
    rmse = np.sqrt(2 * outcome(cured)[1, LOSS]) * cured.compiled.targets[0].spread
    assert found(cured) == {}
    assert rmse < 1.3


def test_a_pattern_too_fine_for_the_usual_network_gets_a_larger_one():
    inputs = np.random.default_rng(0).uniform(0, 5, (1400, 2))
    project = table(inputs, np.floor(inputs).sum(axis=1) % 2)
    cured = trained(found(trained(project))["underfitting"].remedy.edit(project))
    assert found(cured) == {}
    assert outcome(cured)[1, ACCURACY] > 0.9


@pytest.mark.parametrize("kind", ["class", "number", "copies"])
def test_noise_is_not_called_underfitting_over_20_seeds(kind):
    for seed in range(20):
        chance = np.random.default_rng(seed)
        inputs = chance.normal(size=(60 + 20 * seed, 1 + seed % 5))
        target = inputs[:, 0] * (seed % 2) + chance.normal(size=len(inputs))
        copies = 4 if kind == "copies" else 1
        target = target if kind == "number" else target > 0
        project = table(inputs.repeat(copies, axis=0), target.repeat(copies))
        # So small a network cannot learn the noise, and its training loss stays high.
        project = edits.setting(edits.set_hidden(project, [2], "tanh"), "training", epochs=200)
        assert "underfitting" not in found(trained(project)), seed


def test_units_that_a_penalty_has_shrunk_are_not_called_dead():
    run = trained(edits.setting(project_for(generated_data("circles")), "training", l2=1))
    silent = Evidence(run, run.step, run.weights(run.step), 1).network.layers[0].output <= 0
    assert silent.all(axis=1).mean() >= 0.5
    assert list(found(run)) == ["underfitting", "guessing"]


def test_an_exercise_for_the_pencil_is_not_called_underfitting():
    inputs, targets = [[1], [2], [3], [4], [5], [6]], [11, 12, 13, 14, 15, 16]
    project = project_of(document(inputs, targets, neuron("identity", 0, 0), rate=0.001, epochs=1))
    assert found(trained(project)) == {}


def test_the_rivals_answer_as_scikit_learn_does_with_each_row_left_out():
    chance = np.random.default_rng(0)
    inputs, wanted = chance.normal(5, 1, size=(40, 3)), chance.normal(size=(40, 2))
    asked = np.arange(25)
    ours = [
        *baseline_models.nearest(inputs, wanted, asked),
        *baseline_models.straight(inputs, wanted, asked),
    ]
    models = [*map(KNeighborsRegressor, (1, 3, 9)), LinearRegression()]
    for answers, model in zip(ours, models, strict=True):
        theirs = cross_val_predict(model, inputs, wanted, cv=LeaveOneOut())
        np.testing.assert_allclose(answers, theirs[asked])


def test_with_several_targets_the_commonest_answer_is_a_whole_row():
    rows = Rows(np.column_stack([np.eye(8), np.eye(8)]))
    columns = tuple(f"{side}{n}" for side in "xy" for n in range(8))
    run = Run(CompiledProject(project_for(TableData(columns, rows, targets=columns[8:]))))
    assert Evidence(run, 0, run.weights(0), 1).commonest_class_accuracy(0) == 1 / 8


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
    run = Run(CompiledProject(circles(rate=0.0001, epochs=1000)))
    run.advance(50 * run.compiled.training_count)
    assert found(run) == {}


@pytest.mark.slow
@pytest.mark.parametrize("key", [key for key in EXAMPLES if key != "digits"])
def test_nothing_fires_on_a_healthy_example_over_20_seeds(key):
    project = EXAMPLES[key].project()
    # Their starts are written out because a network so small often sticks from a random one.
    is_written = key in ("by_hand", "attention")
    for seed in [0] if is_written else range(20):
        run = Run(CompiledProject(project if is_written else edits.new_start(project, seed)))
        for epochs in (1, project.training.epochs // 4, project.training.epochs):
            run.advance(epochs * run.compiled.training_count)
            assert found(run) == {}, (seed, epochs)


@pytest.mark.slow
@pytest.mark.parametrize("key", DATA_SETS)
def test_nothing_fires_on_a_built_in_data_set_with_its_defaults(key):
    assert found(trained(project_for(DATA_SETS[key].load()))) == {}


def test_an_earlier_moment_is_judged_by_the_rate_that_it_had():
    run = trained(circles(rate=1e-5, epochs=20))
    step, run = run.step, run.fork(run.step)
    run.advance(2 * step)
    run = run.fork(2 * step, MidRunChange(0, replace(run.training, rate=0.5)))
    (diagnosis,) = diagnose(run, step, run.weights(step), 20)
    assert "In 20 epochs at the rate 0.00001," in diagnosis.evidence


def test_an_unscaled_input_is_given_its_whole_range():
    inputs = [[500 + k] for k in range(100)]
    inputs[1:3] = [[100], [900]]
    doc = document(inputs, [0, 1] * 50, neuron("step", 0, 0), rule="perceptron", epochs=1)
    assert "from 100 to 900" in found(trained(project_of(doc)))["unscaled_inputs"].evidence

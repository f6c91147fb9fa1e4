import json
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn import datasets
from sklearn.neural_network import MLPClassifier, MLPRegressor

from neurosim.cli import main
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.rows import Rows
from neurosim.data.split import VALIDATION
from neurosim.data.table.data import TableData
from neurosim.engine.settings import Training
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.scoring import score_set
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.examples.catalogue import built_in
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.network import LayerConfig, NetworkConfig

TABLES = Path(__file__).parent / "tables"


@pytest.fixture
def train(capsys):
    def train(name, *flags):
        assert main(["train", str(TABLES / name), "--json", "--language", "en", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    return train


def test_26_classes_are_learned_within_a_point_of_scikit_learns_93_per_cent(train):
    result = train("many-classes.csv")
    assert result["validation"]["accuracy"] >= 0.92
    assert result["diagnoses"] == []


def test_a_small_noisy_number_is_learned_as_well_as_scikit_learns_rmse_of_3_45(train):
    result = train("small-noisy-regression.csv")
    assert result["validation"]["rmse"] <= 3.45
    assert result["diagnoses"] == []


def test_too_little_for_26_classes_is_reported_as_underfitting(train):
    (found,) = train("many-classes.csv", "--hidden", "16", "--epochs", "30")["diagnoses"]
    assert (found["kind"], found["remedy"]) == (
        "underfitting",
        "Use the usual network and settings",
    )


def curve(rows):
    chance = np.random.default_rng(0)
    x = chance.uniform(-3, 3, (rows, 1))
    return x, np.sin(3 * x[:, 0]) + 0.2 * chance.normal(size=rows)


MADE = {
    "few rows": lambda: datasets.make_classification(80, 12, n_informative=4, random_state=0),
    "plane": lambda: datasets.make_moons(300, noise=0.25, random_state=0),
    "12 classes": lambda: datasets.make_classification(
        1200, 12, n_informative=8, n_classes=12, n_clusters_per_class=1, random_state=0
    ),
    "noisy number": lambda: datasets.make_regression(150, 20, noise=150, random_state=0),
    "bent number": lambda: datasets.make_friedman1(1000, noise=1, random_state=0),
    "curve": lambda: curve(2000),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kind", MADE)
def test_the_defaults_keep_up_with_scikit_learn_on_the_same_rows(kind):
    inputs, target = MADE[kind]()
    is_class = target.dtype.kind == "i"
    columns = (*(f"x{n}" for n in range(inputs.shape[1])), "y")
    rows = Rows(np.column_stack([inputs, target]))
    data = TableData(
        columns,
        rows,
        targets=("y",),
        categories=("y",) if is_class else (),
        scale=True,
        split=(60, 40, 0),
    )
    ours, theirs = [], []
    for seed in range(3):
        run = Run(compiled := CompiledProject(project_for(replace(data, seed=seed))))
        run.advance(run.training.epochs * compiled.training_count)
        scores = score_set(compiled, run.weights(run.step), VALIDATION)
        seen, unseen = np.split(compiled.examples.rows, [compiled.training_count])
        scaled = (inputs - inputs[seen].mean(axis=0)) / inputs[seen].std(axis=0)
        if is_class:
            model = MLPClassifier(random_state=seed).fit(scaled[seen], target[seen])
            ours.append(scores.accuracy)
            theirs.append(model.score(scaled[unseen], target[unseen]))
        else:
            standard = (target - target[seen].mean()) / target[seen].std()
            model = MLPRegressor(random_state=seed).fit(scaled[seen], standard[seen])
            misses = (model.predict(scaled[unseen]) - standard[unseen]) * target[seen].std()
            ours.append(scores.rmse)
            theirs.append(np.sqrt(np.mean(misses**2)))
    if is_class:
        assert np.mean(ours) >= np.mean(theirs) - 0.01
    else:
        assert np.mean(ours) <= np.mean(theirs) * 1.03


def test_a_classroom_table_gets_a_network_small_enough_to_look_at():
    assert CompiledProject(project_for(DATA_SETS["iris"].load())).architecture.sizes == (4, 16, 3)


# What homework was set with: ReLU units, the output, and Adam's rate, batch, epochs and L2.
RELEASED = {
    "iris": (6, "softmax", 0.01, 16, 100, 0.007),
    "penguins": (6, "softmax", 0.01, 16, 50, 0.007),
    "digits": (128, "softmax", 0.003, 64, 15, 0.0001),
    "two_tasks": (6, "auto", 0.01, 16, 160, 0.001),
    "wine": (32, "softmax", 0.003, 16, 300, 0.007),
    "breast-cancer": (32, "sigmoid", 0.003, 16, 90, 0.007),
    "auto-mpg": (16, "identity", 0.01, 16, 140, 0.001),
    "mnist": (64, "softmax", 0.001, 32, 20, 0.001),
    "fashion": (64, "softmax", 0.001, 32, 20, 0.001),
    "shapes": (64, "softmax", 0.001, 32, 30, 0.001),
    "shapes-biased": (64, "softmax", 0.001, 32, 30, 0.001),
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_scene_on_real_data_keeps_its_released_settings(name):
    units, output, rate, batch, epochs, l2 = RELEASED[name]
    project = built_in(name)
    assert project.network == NetworkConfig((LayerConfig("relu", units), LayerConfig(output)))
    assert project.training == Training(
        optimizer="adam", rate=rate, batch=batch, epochs=epochs, shuffle=True, l2=l2
    )

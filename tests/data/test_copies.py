"""A score is honest: no example is scored by a network that has learned a copy of it."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from neurosim.cli import main
from neurosim.data.editing import cells as editing
from neurosim.data.editing.roles import with_columns
from neurosim.data.importing import read_data
from neurosim.data.rows import Rows
from neurosim.data.split import split, stratified_sample
from neurosim.data.table.data import TableData
from neurosim.lab.experiments.folds import assign_folds
from neurosim.lab.experiments.tuning import Tuning
from neurosim.lab.runs.scoring import score_set
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.presets.defaults import project_for
from tests.projects import TABLES, document, run_of


def table(inputs, targets, **keys):
    names = [f"x{n}" for n in range(inputs.shape[1])]
    rows = Rows(np.column_stack([inputs, targets]).astype(float))
    return TableData((*names, "y"), rows, targets=("y",), split=(60, 20, 20), **keys)


def parts_of_each(groups, parts):
    return {len({*parts[groups == group]}) for group in groups}


@given(st.integers(0, 10**6), st.integers(8, 80), st.integers(3, 9), st.integers(1, 5))
def test_copies_share_a_set_and_a_fold(seed, count, width, most):
    chance = np.random.default_rng(seed)
    inputs = chance.normal(size=(count, width)).round(2)
    inputs[0, 0] = np.nan
    groups = chance.permutation(np.repeat(np.arange(count), chance.integers(1, most + 1, count)))
    data = table(inputs[groups], chance.normal(size=len(groups)), seed=seed)
    sets = split(data)
    assert parts_of_each(groups, sets) == {1}
    assert {*sets} == {0, 1, 2}
    rows, folds = assign_folds(CompiledProject(project_for(data)), 3)
    assert (parts_of_each(groups[rows], folds), {*folds}) == ({1}, {0, 1, 2})


def test_random_labels_three_times_over_score_about_chance(capsys):
    assert main(["train", str(TABLES / "duplicates.csv"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["validation"]["accuracy"] < 0.76
    tuning = Tuning(project_for(read_data(TABLES / "duplicates.csv").data), {})
    tuning.run()
    assert tuning.best.accuracy < 0.68


@pytest.mark.parametrize(
    "inputs",
    [
        np.random.default_rng(0).integers(0, 3, (300, 3)),
        np.eye(16)[np.arange(300) % 16],
        np.column_stack([np.arange(300) % 20 // 4, np.arange(300) % 20 % 3, np.arange(300) % 20]),
        np.array([0.1, 0.5, 1, 5, 10, 50])[np.arange(300) % 6, None],
    ],
)
def test_rows_that_must_repeat_are_dealt_one_by_one(inputs):
    sets = split(table(inputs, np.arange(300) % 2))
    assert np.bincount(sets).tolist() == [180, 60, 60]
    assert max(parts_of_each(np.unique(inputs, axis=0, return_inverse=True)[1], sets)) == 3


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("levels", "width", "count"), [(4, 4, 60), (2, 8, 60), (1000, 2, 12)])
def test_copies_of_a_few_of_the_possible_rows_are_still_copies(seed, levels, width, count):
    inputs = np.random.default_rng(seed).integers(0, levels, (count, width))
    groups = np.arange(10 * count) % count
    assert parts_of_each(groups, split(table(inputs[groups], groups % 2))) == {1}


def test_a_serial_number_among_the_inputs_hides_no_copy():
    groups = np.arange(90) % 30
    inputs = np.column_stack([np.arange(90), np.random.default_rng(0).normal(size=(30, 3))[groups]])
    assert parts_of_each(groups, split(table(inputs, groups % 2))) == {1}


def test_an_edit_cannot_put_a_copy_on_the_other_side():
    values = np.random.default_rng(0).normal(size=(40, 4))
    data = table(values[:, :3], values[:, 3])
    before = split(data)
    held, learned = before.tolist().index(2), before.tolist().index(0)
    assert split(editing.with_more_rows(data, values[held, None])).tolist() == [*before, 2]
    before[learned] = 2
    assert (split(editing.with_cells(data, learned, dict(enumerate(values[held])))) == before).all()


def test_rows_that_only_one_column_told_apart_come_together_without_it():
    groups = np.arange(90) % 30
    inputs = np.column_stack(
        [np.arange(90) / 7, np.random.default_rng(0).normal(size=(30, 3))[groups]]
    )
    data = editing.with_cells(table(inputs, groups % 2), 0, {0: -5})
    assert parts_of_each(groups, split(data)) != {1}
    assert parts_of_each(groups, split(with_columns(data, {"x0": "ignored"}, {}))) == {1}


def test_a_sample_of_the_rows_has_every_class():
    classes = np.append(np.arange(400) % 2, 2)
    data = replace(table(np.arange(401)[:, None], classes), categories=("y",))
    counts = np.bincount(classes[stratified_sample(data, np.arange(401), 200)])
    assert counts.tolist() == pytest.approx([100, 100, 1], abs=2)
    assert counts[2] == 1


def test_an_example_is_right_only_when_all_of_its_outputs_are():
    ones = np.eye(8).tolist()
    for weight, right in ((0, 0), (9, 1)):
        layer = {
            "activation": "sigmoid",
            "weights": (weight * np.eye(8)).tolist(),
            "biases": [-2.2] * 8,
        }
        run = run_of(document(ones, ones, [layer]))
        assert (
            score_set(run.compiled, run.weights(0), 0).accuracy
            == run.curves.scores[0, 0, 1]
            == right
        )

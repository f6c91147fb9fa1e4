import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from neurosim.data.importing import read_text
from neurosim.data.split import VALIDATION
from neurosim.lab.evaluation.metrics import ClassCounts, groups, importances, roc
from neurosim.lab.evaluation.predictions import predict
from neurosim.lab.evaluation.set_predictions import SetPredictions, outcomes
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Position
from neurosim.project.editing import edits
from neurosim.project.examples.catalogue import built_in
from neurosim.project.presets.defaults import project_for

metrics = pytest.importorskip("sklearn.metrics")


def trained(project, threshold=0.5):
    run = OpenProject.of(project).run
    run.advance(project.training.epochs * run.compiled.training_count)
    return Snapshot(run, Position(run.step), threshold=threshold)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=1))
def test_each_class_has_scikit_learns_scores(pairs):
    actual, predicted = np.array(pairs).T
    theirs = metrics.precision_recall_fscore_support(
        actual, predicted, labels=range(4), zero_division=np.nan
    )
    tallies = (ClassCounts.of(actual, predicted, kind) for kind in range(4))
    ours = np.array([(each.precision, each.recall, each.f1) for each in tallies], float)
    np.testing.assert_allclose(ours.T, theirs[:3])


@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from([0, 0.1, 0.35, 0.5, 0.9, 1]))))
def test_the_roc_curve_is_scikit_learns_even_with_ties(pairs):
    actual, chances = np.array([(0, 0.2), (1, 0.5), *pairs]).T
    ours = roc(SetPredictions(actual, actual, actual, actual, chances))
    theirs = metrics.roc_curve(actual, chances, drop_intermediate=False)
    np.testing.assert_allclose(ours[1:], theirs[:2])
    assert ours.thresholds[1:].tolist() == theirs[2][1:].tolist()
    assert ours.area == pytest.approx(metrics.roc_auc_score(actual, chances))


@pytest.mark.parametrize("output", ["sigmoid", "softmax"])
def test_a_threshold_decides_by_the_probability_and_leaves_the_run_alone(output):
    project = edits.set_activation(built_in("tumours"), 1, output)
    usual, lowered = (outcomes(trained(project, k), VALIDATION, 0) for k in (0.5, 0.2))
    assert np.array_equal(usual.chances, lowered.chances)
    assert np.array_equal(lowered.predicted, usual.chances >= 0.2)
    assert lowered.predicted.sum() > usual.predicted.sum()
    open_project = OpenProject.of(project)
    assert open_project.edited(lambda p: replace(p, threshold=0.2)).run is open_project.run


def test_other_data_goes_back_to_a_half():
    open_project = OpenProject.of(replace(built_in("tumours"), threshold=0.2))
    assert open_project.project.threshold == 0.2
    assert (
        open_project.edited(lambda p: edits.set_data(p, built_in("heart").data)).project.threshold
        == 0.5
    )


@pytest.mark.parametrize("column", [2, 3])
def test_groups_of_an_ignored_category_or_of_a_number_share_out_the_examples(column):
    snapshot = trained(built_in("heart"))
    found, data = outcomes(snapshot, VALIDATION, 0), snapshot.compiled.project.data
    each = [*groups(snapshot.compiled, found, column)]
    assert sum(group.learned for group in each) == snapshot.compiled.training_count
    assert sum(len(group.actual) for group in each) == len(found.rows)
    cells = data.rows.values[found.rows, column]
    last = cells == 1 if column == 3 else cells >= float(each[-1].name.split()[1])
    assert len(each) == (2 if column == 3 else 4)
    assert np.array_equal(each[-1].predicted, found.predicted[last])


@pytest.mark.parametrize(
    ("name", "scoring"), [("heart-told", "accuracy"), ("auto-mpg", "neg_root_mean_squared_error")]
)
def test_shuffling_each_input_harms_as_much_as_scikit_learn_finds(name, scoring):
    from sklearn.base import BaseEstimator
    from sklearn.inspection import permutation_importance

    snapshot = trained(built_in(name))
    found, compiled = outcomes(snapshot, VALIDATION, 0), snapshot.compiled

    class Ours(BaseEstimator):
        def fit(self):
            return self

        def predict(self, cells):
            ((_, outputs, classes),) = predict(compiled, snapshot.weights, cells)
            return outputs[0] if classes is None else classes

    cells = compiled.project.data.rows.values[found.rows]
    theirs = permutation_importance(
        Ours(), cells, found.actual, scoring=scoring, n_repeats=30, random_state=0
    )
    ours = importances(compiled, snapshot.weights, found, 0)
    assert len(ours) == len(compiled.project.data.inputs)
    for column, harm in ours.items():
        assert abs(harm - theirs.importances_mean[column]) <= 1.6 * theirs.importances_std[column]


def test_a_threshold_stays_with_its_own_problem():
    def table(no, yes):
        return read_text("x,class\n" + "".join(f"{k},{(no, yes)[k % 2]}\n" for k in range(40))).data

    open_project = OpenProject.of(replace(project_for(table("no", "yes")), threshold=0.1))
    (first := open_project.run).advance(first.compiled.training_count)
    open_project = open_project.at(Position(first.step))
    assert open_project.edited(lambda p: edits.setting(p, "data", seed=3)).project.threshold == 0.1
    open_project = open_project.edited(lambda p: replace(p, data=table("cat", "dog")))
    assert open_project.project.threshold == 0.5
    open_project = open_project.edited(lambda p: replace(p, threshold=0.9))
    assert open_project.returned_to(first).project.threshold == 0.5

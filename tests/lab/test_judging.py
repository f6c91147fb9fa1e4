import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from neurosim.data.reading import read_text
from neurosim.data.split import VALIDATION
from neurosim.lab.bench import Bench
from neurosim.lab.judging import Tally, groups, importances, roc
from neurosim.lab.moment import Moment
from neurosim.lab.outcomes import Outcomes, outcomes
from neurosim.lab.predictions import predict
from neurosim.lab.stages import Position
from neurosim.project import edits
from neurosim.project.defaults import project_for
from neurosim.project.examples import built_in

metrics = pytest.importorskip("sklearn.metrics")


def trained(project, threshold=0.5):
    run = Bench.of(project).run
    run.advance(project.training.epochs * run.problem.count)
    return Moment(run, Position(run.step), threshold=threshold)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=1))
def test_each_class_has_scikit_learns_scores(pairs):
    actual, predicted = np.array(pairs).T
    theirs = metrics.precision_recall_fscore_support(
        actual, predicted, labels=range(4), zero_division=np.nan
    )
    tallies = (Tally.of(actual, predicted, kind) for kind in range(4))
    ours = np.array([(each.precision, each.recall, each.f1) for each in tallies], float)
    np.testing.assert_allclose(ours.T, theirs[:3])


@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from([0, 0.1, 0.35, 0.5, 0.9, 1]))))
def test_the_roc_curve_is_scikit_learns_even_with_ties(pairs):
    actual, chances = np.array([(0, 0.2), (1, 0.5), *pairs]).T
    ours = roc(Outcomes(actual, actual, actual, actual, chances))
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
    bench = Bench.of(project)
    assert bench.edited(lambda p: replace(p, threshold=0.2)).run is bench.run


def test_other_data_goes_back_to_a_half():
    bench = Bench.of(replace(built_in("tumours"), threshold=0.2))
    assert bench.project.threshold == 0.2
    assert (
        bench.edited(lambda p: edits.set_data(p, built_in("heart").data)).project.threshold == 0.5
    )


@pytest.mark.parametrize("column", [2, 3])
def test_groups_of_an_ignored_category_or_of_a_number_share_out_the_examples(column):
    moment = trained(built_in("heart"))
    found, data = outcomes(moment, VALIDATION, 0), moment.problem.project.data
    each = [*groups(moment.problem, found, column)]
    assert sum(group.learned for group in each) == moment.problem.count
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

    moment = trained(built_in(name))
    found, problem = outcomes(moment, VALIDATION, 0), moment.problem

    class Ours(BaseEstimator):
        def fit(self):
            return self

        def predict(self, cells):
            ((_, outputs, classes),) = predict(problem, moment.weights, cells)
            return outputs[0] if classes is None else classes

    cells = problem.project.data.rows.values[found.rows]
    theirs = permutation_importance(
        Ours(), cells, found.actual, scoring=scoring, n_repeats=30, random_state=0
    )
    ours = importances(problem, moment.weights, found, 0)
    assert len(ours) == len(problem.project.data.inputs)
    for column, harm in ours.items():
        assert abs(harm - theirs.importances_mean[column]) <= 1.6 * theirs.importances_std[column]


def test_a_threshold_stays_with_its_own_problem():
    def table(no, yes):
        return read_text("x,class\n" + "".join(f"{k},{(no, yes)[k % 2]}\n" for k in range(40))).data

    bench = Bench.of(replace(project_for(table("no", "yes")), threshold=0.1))
    (first := bench.run).advance(first.problem.count)
    bench = bench.at(Position(first.step))
    assert bench.edited(lambda p: edits.setting(p, "data", seed=3)).project.threshold == 0.1
    bench = bench.edited(lambda p: replace(p, data=table("cat", "dog")))
    assert bench.project.threshold == 0.5
    bench = bench.edited(lambda p: replace(p, threshold=0.9))
    assert bench.returned_to(first).project.threshold == 0.5

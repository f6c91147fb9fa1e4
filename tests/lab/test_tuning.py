import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.rows import Numbers, Rows
from neurosim.data.split import TEST
from neurosim.data.table.data import TableData
from neurosim.lab.experiments import stacks
from neurosim.lab.experiments.preset_races import READY_MADE
from neurosim.lab.experiments.race import Race
from neurosim.lab.experiments.trials import candidates, read_trials, read_values
from neurosim.lab.experiments.tuning import Tuning
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.run import Run
from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits, input_output_edits
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.network import LayerConfig, NetworkConfig


def built_in(key, epochs=10):
    return edits.setting(project_for(DATA_SETS[key].load()), "training", epochs=epochs)


def example(key, epochs=15):
    return edits.setting(EXAMPLES[key].project(), "training", epochs=epochs)


def tuned(project, *texts, **options):
    (tuning := Tuning(project, read_trials(texts), **options)).run()
    return tuning


def raced(project, *texts, **options):
    (race := Race(project, read_trials(texts), **options)).run()
    return race


def losses(tuning):
    return {tuple(r.candidate.texts.values()): [f.loss for f in r.folds] for r in tuning.results}


def alone(project):
    run = Run(CompiledProject(project))
    run.advance(project.training.epochs * run.compiled.training_count)
    return run


def test_each_fold_scores_as_a_lone_run_on_inputs_scaled_from_its_own_training_rows():
    project = built_in("iris")
    tuning = tuned(project, "rate=0.01,0.03", "dropout=0,0.3", "epochs=3,6", folds=3)
    cells = project.data.rows.values[tuning.rows]
    for result in tuning.results:
        for fold, scores in enumerate(result.folds):
            held = tuning.fold_of == fold
            inputs = StandardScaler().fit(cells[~held, :4]).transform(cells[:, :4])
            rows = Rows(np.column_stack([inputs, cells[:, 4]])[~held], project.data.rows.words)
            data = replace(project.data, rows=rows, scale=False, split=(100, 0, 0))
            run = alone(replace(result.candidate.project, data=data))
            first, second = run.compiled.architecture.matrices(run.weights(run.step))
            hidden = np.maximum(inputs[held] @ first[:-1] + first[-1], 0)
            odds = np.exp(hidden @ second[:-1] + second[-1])
            expected = log_loss(cells[held, 4], odds / odds.sum(axis=1, keepdims=True))
            assert scores.loss == pytest.approx(expected, abs=1e-9)
        assert result.spread == pytest.approx(np.std([fold.loss for fold in result.folds]))
    assert [r.loss for r in tuning.results] == sorted(r.loss for r in tuning.results)


@pytest.mark.parametrize(("key", "optimizer"), [("penguins", "sgd"), ("digits", "adam")])
def test_results_do_not_depend_on_grouping_or_threads(key, optimizer, monkeypatch):
    project = edits.setting(built_in(key, 2), "training", optimizer=optimizer)
    texts = "rate=0.01,0.03", "l2=0,0.01", "dropout=0,0.2"
    together = losses(tuned(project, *texts, folds=3))
    monkeypatch.setattr(stacks, "_STACK_NUMBERS", 1)
    monkeypatch.setattr(stacks, "is_heavy", lambda compiled_projects: True)
    assert losses(tuned(project, *texts, folds=3)) == together


def test_test_rows_and_written_weights_take_no_part():
    project = built_in("penguins")
    sets = CompiledProject(project).examples.sets
    project = edits.setting(project, "data", sets=Numbers(sets))
    values = project.data.rows.values.copy()
    values[sets == TEST, :4] *= 1000
    values[sets == TEST, -1] = 0
    run = alone(project)
    other = edits.with_weights(project, run.weights(run.step))
    other = edits.setting(other, "data", rows=Rows(values, project.data.rows.words))
    assert losses(tuned(other, "rate=0.01")) == losses(tuned(project, "rate=0.01"))


def test_folds_share_each_class_evenly():
    project = built_in("iris")
    tuning = Tuning(project, {}, folds=5)
    classes = project.data.rows.values[tuning.rows, -1]
    counts = np.histogram2d(tuning.fold_of, classes, (5, 3))[0]
    assert counts.sum() == 120
    assert np.ptp(counts, axis=0).max() <= 1


def test_random_labels_score_at_chance():
    means = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        cells = np.column_stack([random.normal(size=(200, 20)), random.permutation(200) % 2])
        data = TableData((*"abcdefghijklmnopqrst", "y"), Rows(cells), targets=("y",), scale=True)
        project = edits.setting(
            project_for(data), "training", epochs=40, rate=0.01, patience=5, batch=16, l2=0.0
        )
        assert alone(project).curves.scores[-1, 0, ACCURACY] > 0.95
        means.append(np.mean([r.accuracy for r in tuned(project, "l2=0,0.001").results]))
    assert np.mean(means) == pytest.approx(0.5, abs=0.04)


def test_a_candidate_that_diverges_is_marked_last_and_harms_no_other():
    project = edits.setting(built_in("auto-mpg"), "training", optimizer="sgd")
    tuning = tuned(project, "rate=1000,0.01")
    assert [result.diverged for result in tuning.results] == [False, True]
    assert tuned(project, "rate=1e6", "optimizer=adam").best is None
    assert losses(tuning)["0.01",] == losses(tuned(project, "rate=0.01"))["0.01",]
    assert 1 < tuning.best.rmse < 6


def test_a_category_that_one_fold_lacks_is_no_obstacle():
    rows = [[i / 10, "rare" if i == 0 else "abc"[i % 3], i % 2] for i in range(30)]
    project = project_for(TableData(("x", "c", "y"), Rows.of(rows), targets=("y",), scale=True))
    assert tuned(project, "epochs=2").best


def test_a_random_sample_is_seeded_and_has_no_repeats():
    trials = read_trials(["rate=1,2,3,4,5", "width=1,2,3,4", "layers=0,1,2"])
    drawn = [[c.texts for c in candidates(built_in("iris"), trials, 99, 25)] for _ in range(2)]
    assert drawn[0] == drawn[1]
    assert len({str(texts) for texts in drawn[0]}) == 25


def test_settings_of_hidden_layers_leave_a_network_without_any_alone():
    trials = read_trials(["layers=0,2", "width=5", "activation=tanh", "dropout=0.5"])
    flat, deep = (
        CompiledProject(c.project).architecture for c in candidates(built_in("iris"), trials, 9)
    )
    assert (flat.sizes, flat.heads[0].activation) == ((4, 3), "softmax")
    assert (deep.sizes, deep.hidden_activations) == ((4, 5, 5, 3), {"tanh"})


@pytest.mark.parametrize("text", ["0.1,0.3", "0.1, 0.3", "0,1; 0,3", "0,1 0,3"])
def test_values_may_be_listed_in_either_language(text):
    assert [value.replace(",", ".") for value in read_values(text)] == ["0.1", "0.3"]


@pytest.mark.parametrize(
    ("key", "texts", "folds", "words"),
    [
        ("xor", ["rate=1"], 5, "at least 5 examples"),
        ("and", ["rate=1"], 2, "only one example"),
        ("moons", ["rate=1"], 1, "from 2 to"),
        ("moons", ["epochs=1000000", "hidden=512-512"], 5, "hours"),
        ("moons", ["speed=1"], 5, "cannot be tried"),
        ("moons", ["rate=1,fast"], 5, "rate=fast"),
        ("moons", ["rate=1", "rate=2"], 5, "twice"),
        ("moons", ["rate="], 5, "from 1 to"),
        ("moons", ["patience=5"], 5, "peek"),
        ("moons", [f"{n}={','.join(map(str, range(50)))}" for n in ("l1", "l2")], 5, "2,500"),
    ],
)
def test_what_cannot_work_is_refused_before_any_work(key, texts, folds, words):
    with pytest.raises(InputError, match=words):
        Tuning(example(key), read_trials(texts), folds)


EVERY_EXAMPLE = {"moons", "and", "wave", "six_reviews", "attention"}
# The examples that each ready-made race is offered for.
SUITS = {
    "Three rates": EVERY_EXAMPLE,
    "SGD, momentum and RMS-Prop": {"moons", "wave", "attention"},
    "Rosenblatt and ADALINE": {"moons", "and", "six_reviews"},
    "Wide and deep": {"moons", "and", "wave", "six_reviews"},
    "Dense and convolutional": {"digits"},
    "The four families": {"six_reviews", "attention"},
    "With and without pairs of words": {"six_reviews"},
    "With and without dropout": {"moons", "wave", "attention"},
    "With and without augmentation": {"moons", "and", "wave"},
}
READY_BY_TITLE = {ready.title: ready for ready in READY_MADE}


@pytest.mark.parametrize("title", READY_BY_TITLE)
def test_a_ready_made_race_is_offered_only_for_the_examples_that_it_suits(title):
    keys = EVERY_EXAMPLE | SUITS[title]
    offered = {key for key in keys if READY_BY_TITLE[title].trials(CompiledProject(example(key)))}
    assert offered == SUITS[title]


@pytest.mark.parametrize(
    ("title", "key"), [(title, key) for title, keys in SUITS.items() for key in sorted(keys)]
)
def test_each_runner_of_a_ready_made_race_learns_as_it_would_alone(title, key):
    project = built_in("digits", 1) if key == "digits" else example(key)
    texts = READY_BY_TITLE[title].trials(CompiledProject(project))
    lanes = raced(project, *texts, *(["epochs=1"] if key == "digits" else []), seeds=2).lanes
    assert len(lanes) >= 2
    assert any(not runner.verdict and runner.epoch for lane in lanes for runner in lane)
    for lane in lanes:
        for runner in lane:
            run = alone(runner.compiled.project)
            assert (runner.verdict == "diverged") == (run.verdict == "diverged")
            if not runner.verdict:
                weights = runner.weights.astype(float), run.weights(run.step).astype(float)
                np.testing.assert_allclose(*weights, rtol=1e-9, atol=1e-9)


def test_a_race_shares_its_start_and_gives_the_median_and_range_of_its_seeds():
    project = example("moons")
    race = raced(project, "optimizer=sgd@0.1,adam@0.02", seeds=3)
    assert race.curve(0, 0, LOSS)[1][:, 0].tolist() == race.curve(1, 0, LOSS)[1][:, 0].tolist()
    adam = edits.setting(project, "training", optimizer="adam", rate=0.02)
    ends = [alone(edits.new_start(adam, seed)).curves.scores[-1, 1, LOSS] for seed in (4, 5, 6)]
    assert race.standing(1, 1, LOSS) == pytest.approx(sorted(ends), abs=1e-9)


def test_a_runner_stops_early_where_a_run_does():
    race = raced(example("moons", 200), "patience=0,2")
    run, (runner,) = alone(race.candidates[1].project), race.lanes[1]
    assert (runner.verdict, runner.epoch) == ("stopped_early", run.best_epoch)
    assert race.lanes[0][0].epoch == 200


def test_a_runner_that_was_best_at_its_start_ends_with_its_cut_connections_at_zero():
    project = edits.toggle(example("moons"), 0, "cut", (0, 0))
    ((runner,), _) = raced(edits.setting(project, "training", rate=0.0), "patience=1,2").lanes
    assert (runner.verdict, runner.epoch) == ("stopped_early", 0)
    assert runner.weights[runner.compiled.architecture.index(0, 0, 0)] == 0


@pytest.mark.parametrize("autoencodes", [False, True])
def test_graphs_and_autoencoders_race_as_they_learn_alone_and_are_tuned(autoencodes):
    project = built_in("iris", 4)
    project = input_output_edits.autoencode(project) if autoencodes else project
    tanh = LayerConfig("tanh", 3)
    block = tanh, tanh, LayerConfig(kind="add", sources=(1, 2)), LayerConfig(kind="norm")
    project = replace(project, network=NetworkConfig((*block, LayerConfig("auto", sources=(0, 4)))))
    for lane in raced(project, "width=3,5", "dropout=0,0.2", seeds=2).lanes:
        for runner in lane:
            run = alone(runner.compiled.project)
            assert [spec.kind for spec in run.compiled.architecture.specs][2:4] == ["add", "norm"]
            np.testing.assert_allclose(runner.weights, run.weights(run.step), rtol=1e-9, atol=1e-9)
    found = losses(tuned(project, "rate=0.000001,0.03", folds=3))
    assert max(found[("0.03",)]) < min(found[("0.000001",)])


def test_each_number_of_epochs_that_is_tried_gets_a_whole_schedule():
    project = edits.setting(built_in("iris"), "training", epochs=50, warm_up=5, cool_down=45)
    tried = candidates(project, read_trials(["epochs=10,100"]), 9)
    assert [(c.project.training.warm_up, c.project.training.cool_down) for c in tried] == [
        (2, 8),
        (5, 95),
    ]

"""Every score is the one on all rows, at the threshold. Expected values come from plain NumPy."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import neurosim
from neurosim.cli import main
from neurosim.data.datasets.generators import generate
from neurosim.data.options import Recipe
from neurosim.data.rows import Numbers
from neurosim.data.split import TRAINING, VALIDATION
from neurosim.lab.diagnoses.diagnosis import diagnose
from neurosim.lab.experiments.race import Race
from neurosim.lab.experiments.tuning import Tuning
from neurosim.lab.runs import run_scores
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.run_scores import accuracy_curve, estimated_scores, scores_at
from neurosim.lab.runs.stages import Position
from neurosim.lab.score_texts import result_columns
from neurosim.language import show, show_percent
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.project.files import project_file
from neurosim.project.schema.document import SavedExperiment
from neurosim.project.schema.network import LayerConfig, NetworkConfig


def moons(count=300, threshold=0.5, units=6, **training):
    """A tanh layer and a sigmoid on unscaled inputs, which `by_hand` can work out."""
    project = EXAMPLES["moons"].project()
    data = replace(generate(Recipe("moons", count, 0.25)), split=(70, 30, 0), scale=False)
    network = NetworkConfig((LayerConfig("tanh", units), LayerConfig("sigmoid")))
    project = replace(project, data=data, network=network, threshold=threshold)
    return edits.setting(project, "training", **{"epochs": 6, "batch": 20} | training)


def by_hand(compiled, weights, set, threshold=0.5):
    """The log loss and the accuracy on all rows of a set."""
    cells = compiled.project.data.rows.values[compiled.examples.sets == set]
    first, second = compiled.architecture.matrices(np.array(weights, float))
    hidden = np.tanh(cells[:, :2] @ first[:-1] + first[-1])
    chances = 1 / (1 + np.exp(-(hidden @ second[:-1] + second[-1])[:, 0]))
    loss = -np.log(np.where(cells[:, 2] == 1, chances, 1 - chances)).mean()
    return loss, ((chances >= threshold) == cells[:, 2]).mean()


def trained(project):
    run = Run(CompiledProject(project))
    run.advance(project.training.epochs * run.compiled.training_count)
    return run


def reopened(project, run, path):
    project_file.save(OpenProject(project, run).at(Position(run.step)).saved(), path)
    return OpenProject.of(project_file.load(path))


@settings(max_examples=15)
@given(st.sampled_from([300, 8000]), st.floats(0.01, 0.99), st.floats(0, 1))
def test_the_scores_at_any_step_are_on_all_rows_and_at_the_threshold(count, threshold, share):
    run = trained(moons(count, epochs=2))
    step = round(share * run.step)
    scores = scores_at(run, step, threshold)
    for set in (TRAINING, VALIDATION):
        expected = by_hand(run.compiled, run.weights(step), set, threshold)
        assert scores.values[set, [LOSS, ACCURACY]] == pytest.approx(expected, abs=1e-9)
    assert not scores.is_estimate
    is_on_the_curves = count == 300 and step % run.compiled.training_count == 0
    assert estimated_scores(run, step, threshold).is_estimate != is_on_the_curves


@pytest.mark.parametrize("epochs", [6, 700])
def test_the_accuracy_curve_follows_the_threshold_also_after_a_change_and_saving(epochs, tmp_path):
    project = moons(60, epochs=epochs)
    first = trained(project)
    change = replace(first.settings_at(0), training=replace(project.training, rate=0.5))
    run = first.fork(3 * first.compiled.training_count, change)
    run.advance(first.step)
    shown, values = accuracy_curve(run, 0.8)
    assert (shown[0], shown[-1], len(shown)) == (0, epochs, 7 if epochs == 6 else 176)
    for epoch, accuracies in zip(shown.tolist(), values, strict=True):
        weights = run.weights(epoch * run.compiled.training_count)
        assert accuracies.tolist() == [by_hand(run.compiled, weights, k, 0.8)[1] for k in (0, 1)]
    again = reopened(project, run, tmp_path / "a.neurosim").run
    np.testing.assert_array_equal(accuracy_curve(again, 0.5)[1], run.curves.scores[..., ACCURACY])
    # What was recorded at 0.5 never passes for another threshold's.
    assert len(accuracy_curve(again, 0.8)[0]) == 0
    assert np.isnan(estimated_scores(again, again.step, 0.8).values[:, ACCURACY]).all()
    for _ in run_scores.replaying_probabilities(again):
        pass
    np.testing.assert_array_equal(accuracy_curve(again, 0.8)[1], values)


def test_two_softmax_outputs_take_the_threshold_in_the_same_way():
    project = moons()
    project = edits.setting(project, "data", categories=project.data.targets)
    run = trained(edits.layer_setting(project, 1, activation="softmax"))
    cells = project.data.rows.values[run.compiled.examples.sets == TRAINING]
    first, second = run.compiled.architecture.matrices(run.weights(run.step))
    odds = np.exp(np.tanh(cells[:, :2] @ first[:-1] + first[-1]) @ second[:-1] + second[-1])
    expected = ((odds[:, 1] / odds.sum(axis=1) >= 0.8) == cells[:, 2]).mean()
    assert scores_at(run, run.step, 0.8).values[TRAINING, ACCURACY] == expected
    assert accuracy_curve(run, 0.8)[1][-1, TRAINING] == expected


@pytest.mark.parametrize("count", [300, 8000])
def test_a_race_ends_on_the_scores_of_all_rows_at_the_threshold_and_keeps_them(count):
    race = Race(moons(count, threshold=0.9, epochs=2), {"rate": ["0.03", "0.3"]})
    race.start()
    race.wait()
    for each in (race, Race.of(race.outcome())):
        for lane, (runner,) in enumerate(each.lanes):
            for set in (TRAINING, VALIDATION):
                found = [each.standing(lane, set, score)[1] for score in (LOSS, ACCURACY)]
                assert found == pytest.approx(by_hand(runner.compiled, runner.weights, set, 0.9))
            assert not runner.is_estimate


@pytest.mark.parametrize("format", [2, 3])
def test_a_race_of_format_2_keeps_its_samples_scores_and_calls_them_estimates(format, tmp_path):
    (race := Race(moons(8000, epochs=1), {"rate": ["0.03"]})).run()
    states, *others = (outcome := race.outcome()).findings
    saved = replace(outcome, findings=(Numbers(states.array[:, :3].astype(int)), *others))
    path = tmp_path / "race.json"
    project_file.save(replace(race.project, race=SavedExperiment(outcomes=(saved,))), path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": format}))
    old = Race.of(project_file.load(path).race.outcomes[0])
    assert old.standing(0, TRAINING, LOSS)[1] == race.lanes[0][0].scores[-1, TRAINING, LOSS]
    assert old.lanes[0][0].is_estimate


def test_a_tuning_uses_the_threshold_and_always_says_which_it_was():
    project = moons(threshold=0.9)
    (tuning := Tuning(project, {"rule": ["backprop", "perceptron"]}, 2)).run()
    (result,) = (k for k in tuning.results if k.candidate.texts["rule"] == "backprop")
    rows = replace(project.data, sets=Numbers((tuning.fold_of == 0).astype(int)))
    run = trained(replace(result.candidate.project, data=rows))
    assert result.folds[0].accuracy == by_hand(run.compiled, run.weights(run.step), 1, 0.9)[1]
    again = Tuning.of(tuning.outcome())
    columns = result_columns(again, again.results, threshold=0.5)
    assert dict(zip(columns["Rule"], columns["Threshold"], strict=True)) == {
        "backprop": "0.9",
        "perceptron": "–",
    }
    (usual := Tuning(moons(), {"rate": ["0.1"]}, 2)).run()
    assert "Threshold" not in result_columns(usual, usual.results)
    assert result_columns(usual, usual.results, threshold=0.9)["Threshold"] == ["0.5"]


def test_train_and_tune_follow_the_threshold_as_commands_and_in_python(tmp_path, capsys):
    project_file.save(moons(), path := str(tmp_path / "moons.json"))
    run = trained(moons())
    _, right = by_hand(run.compiled, run.weights(run.step), TRAINING, 0.9)
    assert main(["train", path, "--threshold", "0.9"]) == 0
    printed = capsys.readouterr().out
    assert f"{show_percent(right)} right at the threshold 0.9" in printed
    assert "0.5" not in printed.replace("loss 0.5", "")

    def tuned(*flags):
        assert main(["tune", path, "--try", "rate=0.1", "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)["results"][0]

    usual, strict = tuned(), tuned("--threshold", "0.9")
    assert (strict["loss"], strict["accuracy"] < usual["accuracy"] - 0.1) == (usual["loss"], True)
    model = neurosim.open(path, threshold=0.9)
    assert model.train()["train"]["accuracy"] == right
    assert model.tune(rate=[0.1])["results"][0] == strict


def diagnosed(run, threshold=0.5):
    found = diagnose(run, run.step, run.weights(run.step), run.epochs, threshold)
    return {each.kind: each for each in found}


def test_a_diagnosis_quotes_the_losses_on_all_rows():
    run = trained(moons(8000, epochs=12, rate=1e-5, batch=200))
    start, now = (by_hand(run.compiled, run.weights(k), TRAINING)[0] for k in (0, run.step))
    assert show(start) != show(run.curves.scores[0, TRAINING, LOSS])
    assert f"from {show(start)} to {show(now)}." in diagnosed(run)["rate_too_low"].evidence


@pytest.mark.parametrize("threshold", [0.5, 0.55])
def test_underfitting_quotes_the_accuracy_of_the_run(threshold):
    run = trained(moons(3000, units=1, epochs=10))
    _, right = by_hand(run.compiled, run.weights(run.step), TRAINING, threshold)
    evidence = diagnosed(run, threshold)["underfitting"].evidence
    assert f"it gets {show_percent(right)} right" in evidence
    assert "examples gets ≈" in evidence


def test_a_threshold_that_spoils_a_good_network_is_named_as_the_cause():
    run = trained(moons(epochs=80, rate=0.1, optimizer="adam"))
    assert diagnosed(run) == {}
    assert diagnosed(run, 0.9) == {}
    ((kind, found),) = diagnosed(run, 1 - 1e-9).items()
    _, usual = by_hand(run.compiled, run.weights(run.step), TRAINING)
    assert (kind, found.remedy) == ("guessing", None)
    assert "training accuracy is 50%" in found.evidence
    assert f"At 0.5 it gets {show_percent(usual)}" in found.evidence

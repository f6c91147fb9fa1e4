import json
import os
import subprocess
import sys

import numpy as np
import pytest

from tests.projects import GATES, PAIRS, WORKED, WORKED_FOLDER, document, neuron, write


def matches(found, expected, tolerance):
    if isinstance(expected, dict):
        return all(matches(found[key], value, tolerance) for key, value in expected.items())
    if isinstance(expected, list):
        return all(matches(f, e, tolerance) for f, e in zip(found, expected, strict=True))
    return expected is None or abs(found - expected) <= tolerance


def flat(result):
    return [
        value
        for layer in result["layers"]
        for value in np.ravel([*layer["weights"], layer["biases"]])
    ]


@pytest.mark.parametrize("name", WORKED)
def test_worked_examples_give_their_published_numbers(run, name):
    expected = WORKED[name]
    records = run("steps", WORKED_FOLDER / f"{name}.json", "--epochs", expected["epochs"], "--json")
    assert len(records) == expected["records"]
    for number, record in expected["steps"].items():
        assert matches(records[int(number) - 1], record, expected["tolerance"]), number


def test_the_handouts_start_ends_elsewhere_when_a_tie_fires(run, tmp_path):
    path = write(
        tmp_path, document(PAIRS, GATES["and"], neuron("step", -0.1, 0.2, 0.1), rule="perceptron")
    )
    assert flat(run("train", path, "--json")) == [0.1, 0.1, -0.2]
    text = run("steps", path, "--language", "it")
    assert "output 1 se somma ≥ 0" in text
    assert text.count("OK") == 4


def test_nand_from_zero_ends_in_epoch_six_with_every_row_right(run, tmp_path):
    path = write(
        tmp_path, document(PAIRS, GATES["nand"], neuron("step", 0, 0, 0), rule="perceptron", rate=1)
    )
    result = run("train", path, "--json")
    assert (result["epochs"], flat(result), result["train"]["accuracy"]) == (6, [-2, -1, 2], 1)


def test_rows_written_by_hand_are_not_scaled(run, tmp_path):
    path = write(tmp_path, document([[1], [2], [3]], [3, 5, 7], neuron("identity", 0, 0), batch=3))
    assert flat(run("train", path, "--epochs", 1, "--json")) == pytest.approx([17 / 15, 0.5])
    result = run("train", path, "--epochs", 3000, "--json")
    assert flat(result) == pytest.approx([2, 1])
    assert (result["validation"], result["train"]["rmse"]) == (None, pytest.approx(0, abs=1e-9))


def test_adam_corrects_its_bias_the_right_way_round(run, tmp_path):
    doc = document([[1]], [0], neuron("identity", 1, 0), optimizer="adam", train_biases=False)
    records = run("steps", write(tmp_path, doc), "--epochs", 3, "--json")
    assert [flat(r)[0] for r in records] == pytest.approx([0.9, 0.800412, 0.701586], abs=1e-6)


@pytest.mark.parametrize("command", ["train", "steps"])
def test_divergence_exits_with_one_and_prints_finite_numbers(run, tmp_path, command):
    doc = document([[1]], [0], neuron("identity", 1, 0), rate=3, train_biases=False, epochs=2000)
    result = run(command, write(tmp_path, doc), "--json", status=1)
    assert flat(result if command == "train" else result[-1]) == [-(2.0**511), 0]


def test_a_saved_run_goes_on_where_it_stopped(run, tmp_path):
    layers = [{"activation": "tanh", "units": 3, "dropout": 0.2}, {"activation": "sigmoid"}]
    path = write(
        tmp_path, document(PAIRS, [0, 1, 1, 0], layers, optimizer="adam", shuffle=True, batch=3)
    )
    saved = tmp_path / "half.neurosim"
    run("train", path, "--epochs", 20, "--save", saved)
    assert flat(run("train", saved, "--epochs", 50, "--json")) == flat(
        run("train", path, "--epochs", 50, "--json")
    )
    assert run("train", saved, "--epochs", 5, "--json")["epochs"] == 20
    assert run("steps", saved, "--epochs", 2, "--json") == run(
        "steps", path, "--epochs", 2, "--json"
    )
    run("train", saved, "--epochs", 30, "--rate", "0,01", "--save", saved)
    assert run("steps", saved, "--epochs", 20, "--json") == run(
        "steps", path, "--epochs", 20, "--json"
    )


def test_iris_learns_with_no_flags(run, shared):
    assert (
        run("train", shared / "data-files" / "iris.data", "--json")["validation"]["accuracy"] >= 0.9
    )


def test_flags_shape_the_network_of_a_data_file(run, tmp_path):
    (tmp_path / "or.csv").write_text("0,0,0\n0,1,1\n1,0,1\n1,1,1\n")
    result = run(
        "train",
        tmp_path / "or.csv",
        "--hidden",
        "3-2",
        "--activation",
        "relu",
        "--epochs",
        1,
        "--json",
    )
    assert [np.shape(layer["weights"]) for layer in result["layers"]] == [(2, 3), (3, 2), (2, 1)]
    result = run("train", tmp_path / "or.csv", "--rule", "perceptron", "--json")
    assert (len(result["layers"]), result["train"]["accuracy"]) == (1, 1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--rate", "fast"], "--rate: “fast” is not a number"),
        (["--batch", "0"], "--batch: It must be ≥ 1"),
        (["--hidden", "8x8"], "--hidden"),
        (["--optimizer", "lion"], "sgd, momentum"),
        (["--split", "50,20,20"], "add up to 100"),
        (["--target", "z"], "no column “z”"),
        (["--speed", "3"], "--speed"),
    ],
)
def test_a_bad_flag_gets_one_message_that_names_it(run, tmp_path, flags, cause):
    path = write(tmp_path, document(PAIRS, GATES["or"], neuron("sigmoid", 0, 0, 0)))
    message = run("train", path, *flags, status=2)
    assert cause in message
    assert message.count("\n") == 1


def test_a_failed_save_exits_with_two(run, tmp_path):
    path = write(tmp_path, document(PAIRS, GATES["or"], neuron("sigmoid", 0, 0, 0)))
    assert "no such file or folder" in run(
        "train", path, "--save", tmp_path / "gone" / "a.neurosim", status=2
    )


def test_commands_follow_the_systems_language_and_need_no_qt(tmp_path):
    path = write(tmp_path, document(PAIRS, GATES["or"], neuron("step", 0, 0, 0), rule="perceptron"))
    environment = os.environ | {"LANGUAGE": "", "LC_ALL": "it_IT.ISO-8859-1"}
    command = [sys.executable, "-X", "importtime", "-m", "neurosim", "steps", path]
    done = subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", check=True
    )
    assert "Epoca 1 · pesi di partenza v₁ = 0,0" in done.stdout
    assert "PySide6" not in done.stderr


def test_a_flag_holds_for_the_whole_table_of_a_saved_run(run, tmp_path):
    path = write(tmp_path, document([[1], [2], [3]], [3, 5, 7], neuron("identity", 0, 0), batch=3))
    run("train", path, "--epochs", 1, "--save", saved := tmp_path / "saved")
    assert flat(run("steps", saved, "--rate", 0.01, "--json")[2]) == pytest.approx([17 / 150, 0.05])
    run("train", saved, "--epochs", 2, "--rate", 0.01, "--save", saved)
    heading = run("steps", saved).splitlines()[0]
    assert heading.startswith("η = 0.1;")
    assert heading.endswith("from epoch 2, step 1: η = 0.01")


def test_a_rate_edited_in_a_saved_file_counts_from_where_the_run_stopped(run, tmp_path):
    doc = document([[1]], [0], neuron("identity", 8, 0), rate=0.5, train_biases=False)
    run("train", write(tmp_path, doc), "--epochs", 1, "--save", saved := tmp_path / "saved.json")
    doc = json.loads(saved.read_text(encoding="utf-8"))
    doc["training"]["rate"] = 0.25
    assert flat(run("train", write(tmp_path, doc), "--epochs", 2, "--json")) == [3, 0]
    doc["network"]["layers"][0]["weights"] = [[16]]
    assert flat(run("train", write(tmp_path, doc), "--epochs", 2, "--json")) == [9, 0]


def test_saving_never_replaces_a_file_that_is_no_project(run, tmp_path):
    (path := tmp_path / "or.csv").write_text("0,0,0\n0,1,1\n1,0,1\n1,1,1\n")
    assert "--force" in run("train", path, "--save", path, status=2)
    assert path.read_text().startswith("0,0,0")
    assert "--rule" in run("train", path, "--rule", "adaline", "--hidden", 4, status=2)


def test_an_exact_perceptron_that_gains_a_penalty_starts_again_on_floats(run, tmp_path):
    path = write(
        tmp_path, document(PAIRS, [0, 1, 1, 0], neuron("step", 0.1, 0, 0), rule="perceptron")
    )
    run("train", path, "--save", saved := tmp_path / "a.neurosim")
    flags = "--l2", 0.01, "--epochs", 400, "--json"
    assert flat(run("train", saved, *flags, "--save", saved)) == flat(run("train", path, *flags))

import json

from neurosim.cli import main
from tests.projects import document, neuron, write


def table(folder):
    lines = [f"{i % 7},{i % 5},{'yes' if i % 7 > 3 else 'no'}" for i in range(70)]
    (folder / "t.csv").write_text("\n".join(["a,b,answer", *lines]))
    return str(folder / "t.csv")


def test_tune_lists_every_combination_best_first(tmp_path, capsys):
    tries = ["--try", "rate=0.0001,0.1", "--try", "hidden=4,8-8"]
    assert main(["tune", table(tmp_path), "--folds", "5", "--epochs", "20", *tries, "--json"]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    assert sorted(tuple(r["settings"].values()) for r in results) == [
        (rate, hidden) for rate in (0.0001, 0.1) for hidden in ("4", "8-8")
    ]
    assert (results[0]["settings"]["rate"], results[0]["accuracy"]) == (0.1, 1)
    assert [r["loss"] for r in results] == sorted(r["loss"] for r in results)


def test_tune_prints_a_table_and_marks_what_diverged(tmp_path, capsys):
    doc = document([[i] for i in range(10)], list(range(10)), neuron("identity", 0, 0))
    assert main(["tune", write(tmp_path, doc), "--try", "rate=9,0.01"]) == 0
    assert capsys.readouterr().out.splitlines()[2].split() == ["9", "diverged"]
    assert main(["tune", write(tmp_path, doc), "--try", "rate=9", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["results"][0]["loss"] is None


def test_tune_refuses_what_only_a_network_of_that_size_shows(tmp_path, capsys):
    tries = ["--try", "hidden=4000-4000", "--epochs", "1"]
    assert main(["tune", table(tmp_path), *tries]) == 2
    assert "at most" in capsys.readouterr().err


def test_train_reports_its_diagnoses(tmp_path, capsys):
    doc = document([[1]], [0], neuron("identity", 1, 0), rate=3, train_biases=False)
    main(["train", write(tmp_path, doc), "--json"])
    (found,) = json.loads(capsys.readouterr().out)["diagnoses"]
    assert found["kind"] == "rate_too_high"
    main(["train", write(tmp_path, doc)])
    assert f"{found['message']} Remedy: Set the rate to 0.1." in capsys.readouterr().out

import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris

import neurosim
from neurosim.cli import main
from neurosim.project.files import project_file
from tests.projects import TABLES

HOUSES = TABLES / "houses.csv"


def command(capsys, *arguments):
    status = main([*map(str, arguments), "--language", "en"])
    out, err = capsys.readouterr()
    return err.removeprefix("neurosim: ").strip() if status else json.loads(out)


def untimed(result):
    return {key: value for key, value in result.items() if key != "seconds"}


def flowers():
    iris = load_iris(as_frame=True)
    return iris.data.assign(species=pd.Categorical(iris.target_names[iris.target]))


def test_it_gives_what_the_commands_print(capsys):
    flags = [HOUSES, "--hidden", "4-3", "--rate", "0.03", "--warm-up", "1", "--json"]
    model = neurosim.open(HOUSES, hidden=(4, 3), rate=0.03, warm_up=1)
    assert model.steps(epochs=1) == command(capsys, "steps", *flags, "--epochs", "1")
    tried = command(
        capsys, "tune", *flags, "--folds", "2", "--try", "hidden=2,3-3", "--try", "l2=0,0.1"
    )
    assert untimed(model.tune(folds=2, hidden=[2, (3, 3)], l2="0,0.1")) == untimed(tried)
    model.train(epochs=3)
    result = model.train(epochs=7)
    assert untimed(result) == untimed(command(capsys, "train", *flags, "--epochs", "7"))
    assert [w.tolist() for w in model.weights] == [layer["weights"] for layer in result["layers"]]
    assert (model.steps(epochs=9)[-1]["epoch"], model.train()["epochs"]) == (9, 7)


@pytest.mark.parametrize(
    "flag", [{"rate": "fast"}, {"target": "nothing"}, {"hidden": "8-x"}, {"batch": 0}]
)
def test_it_refuses_in_the_commands_words(capsys, flag):
    ((name, value),) = flag.items()
    with pytest.raises(neurosim.InputError) as refusal:
        neurosim.open(HOUSES, **flag)
    assert str(refusal.value) == command(capsys, "train", HOUSES, f"--{name}", value).splitlines()[
        -1
    ].removeprefix("neurosim: ")


def test_a_data_frame_its_dicts_and_its_file_are_one_table(tmp_path):
    frame = flowers()
    frame.iloc[3, 0] = np.nan
    frame.to_csv(tmp_path / "iris.csv", index=False)
    sources = [
        (tmp_path / "iris.csv",),
        (frame,),
        (frame.to_dict("list"),),
        (frame.to_dict("records"),),
    ]
    sources += [(frame.convert_dtypes(),), (frame.iloc[:, :4], frame[["species"]])]
    first, *others = (untimed(neurosim.open(*each).train(epochs=5)) for each in sources)
    assert others == [first] * len(others)


def test_each_example_gets_a_dict_by_target_in_its_order():
    frame = flowers().rename(columns={"species": "=kind"})
    model = neurosim.open(frame)
    model.train()
    inputs = frame.iloc[[0, 60, 120], :4]
    wanted = [{"=kind": name} for name in ("setosa", "versicolor", "virginica")]
    assert (
        model.predict(inputs)
        == model.predict(inputs.to_numpy())
        == model.predict(inputs.iloc[:, ::-1])
        == wanted
    )
    rows = [dict.fromkeys(inputs), *inputs.to_dict("records")]
    assert model.predict(rows)[1:] == wanted
    chances = model.predict(inputs, probabilities=True)[0]
    assert (sum([*chances.values()][1:]), chances["P(=kind=setosa)"] > 0.9) == (
        pytest.approx(1),
        True,
    )


def test_an_unknown_category_has_no_answer_and_says_so(capsys):
    model = neurosim.open([{"town": "ab"[k % 2], "y": 3.5 * k} for k in range(9)])
    first, second = model.predict({"town": ["a", "z"]})
    assert (type(first["y"]), second) == (float, {"y": None})
    assert "no answer" in capsys.readouterr().err


def test_arrays_may_count_upwards_be_pictures_or_be_sequences():
    x = np.arange(60)
    line = neurosim.open(x, 2 * x + 1.5, hidden=0)
    line.train()
    assert line.predict([10])[0]["y"] == pytest.approx(21.5, abs=0.5)
    digits = load_digits()
    reader = neurosim.open(digits.images, digits.target)
    assert reader.train(epochs=8)["validation"]["accuracy"] > 0.85
    assert (reader.weights[0].ndim, reader.predict(digits.images[:1])) == (4, [{"y": 0}])
    rows = neurosim.open(digits.images[:200], digits.target[:200], model="lstm", width=5)
    assert rows.weights[0].shape == (8 + 5, 4 * 5)


@pytest.mark.parametrize(
    ("arguments", "flags", "cause"),
    [
        ((np.ones((5, 2)),), {}, "targets too"),
        ((np.ones((5, 2)), [1, 2]), {}, "a value for each example"),
        (([[1, 2], [3]], [1, 2]), {}, "row of numbers"),
        (([[1, np.inf]], [1]), {}, "infinite"),
        (({"a": [1, 2], "b": [1]},), {}, "a value for each example"),
        ((None,), {}, "targets too"),
        ((HOUSES, [1]), {}, "its own targets"),
        ((HOUSES,), {"lr": 1}, "no keyword “lr”"),
        ((HOUSES,), {"text": "bytes"}, "letters"),
    ],
)
def test_bad_input_names_its_cause(arguments, flags, cause):
    with pytest.raises(neurosim.InputError, match=cause):
        neurosim.open(*arguments, **flags)


def test_it_replaces_its_own_file_and_no_other(tmp_path):
    model, path = neurosim.open(HOUSES), tmp_path / "a.neurosim"
    model.save(path)
    model.train(epochs=2)
    model.tune(folds=2, rate=[0.1])
    model.save(path)
    again = neurosim.open(path)
    assert np.array_equal(again.weights[0], model.weights[0])
    again.train(epochs=3)
    again.save(path)
    with pytest.raises(neurosim.InputError, match="holds something else"):
        model.save(path)
    assert (
        project_file.load(path).training.epochs,
        len(project_file.load(path).tuning.outcomes),
    ) == (3, 1)


def test_a_notebook_gets_tables_and_figures_in_which_text_stays_text():
    model = neurosim.open([{"<b>x": k % 7, "z": k, "y": f"<i>{'ab'[k > 20]}"} for k in range(40)])
    results = [
        model.train(epochs=2),
        model,
        model.steps(1),
        model.predict({"<b>x": 1, "z": 2}),
        model.tune(2, l2=[0]),
    ]
    pages = [each._repr_html_() for each in results]
    assert [("<table" in page, "<svg" in page) for page in pages] == [(True, True)] * 2 + [
        (True, False)
    ] * 3
    assert not any(tag in page for page in pages for tag in ("<b>x", "<i>"))
    assert pickle.loads(pickle.dumps(results[0])) == results[0]


def test_it_loads_no_qt_and_gives_the_commands_bits(tmp_path, capsys):
    script = (
        "import json, sys, neurosim; m = neurosim.open(sys.argv[1], hidden='300-300'); r = "
        "m.train(3); "
        "m._repr_html_(); assert not [k for k in sys.modules if 'Qt' in k or 'PySide' in k]; "
        "print(json.dumps(r))"
    )
    environment = {k: v for k, v in os.environ.items() if not k.endswith("THREADS")}
    printed = subprocess.run(
        [sys.executable, "-c", script, HOUSES], capture_output=True, check=True, env=environment
    ).stdout
    wanted = command(capsys, "train", HOUSES, "--hidden", "300-300", "--epochs", "3", "--json")
    assert untimed(json.loads(printed)) == untimed(wanted)


def cloud(*shape):
    values = np.random.default_rng(0).normal(size=shape)
    return values, (values.reshape(len(values), -1)[:, 0] > 0) * 1


def test_true_and_false_are_the_same_in_a_frame_and_in_its_file(tmp_path):
    x, y = cloud(60, 2)
    frame = pd.DataFrame({"a": x[:, 0], "flag": x[:, 1] > 0, "y": y > 0})
    frame.to_csv(path := tmp_path / "flags.csv", index=False)
    for source in (frame, path):
        (model := neurosim.open(source)).train()
        assert model.predict(frame) == model.predict(path)
        assert model.predict(frame.iloc[0])[0]["y"] is bool(y[0])


def test_a_frames_category_of_numbers_is_one_hot():
    x, y = cloud(60, 1)
    frame = pd.DataFrame({"a": x[:, 0], "dose": pd.Categorical([10, 20, 35] * 20)})
    assert len(neurosim.open(frame, targets=y).weights[0]) == 4


def test_the_best_settings_are_keywords_and_a_threshold_is_heard():
    x, y = cloud(60, 2)
    best = neurosim.open(x, y).tune(warm_up=[1, 2], folds=2)["results"][0]
    (model := neurosim.open(x, y, **best["settings"])).train(3)
    for threshold in (0.3, 0.7):
        found = model.predict(x, True, threshold=threshold)
        assert [k["y"] for k in found] == [int([*k.values()][-1] >= threshold) for k in found]
    assert model.predict(x[0]) == model.predict(x[:1])


def test_fewer_epochs_than_the_run_has_are_said_and_not_saved(capsys):
    (model := neurosim.open(*cloud(60, 2))).train(20)
    assert (model.train(2)["epochs"], model.steps()[-1]["epoch"]) == (20, 20)
    assert "already has 20 epochs" in capsys.readouterr().err


def test_a_constant_unit_of_a_sequence_is_not_scaled_by_its_rounding():
    x, y = cloud(40, 5, 2)
    x[..., 1] = 0.1
    model = neurosim.open(x, y, model="lstm", width=4)
    one, other = (model.predict(np.add(x[:1], (0, nudge)), True)[0] for nudge in (0, 1e-9))
    assert one == pytest.approx(other, abs=1e-6)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: neurosim.open(*cloud(40, 3, 6, 6)).predict(np.ones((1, 6, 6, 3))), "3 × 6 × 6"),
        (lambda: neurosim.open(*cloud(9, 5, 2), model="lstm").predict(np.ones((1, 2, 5))), "5 × 2"),
        (lambda: neurosim.open(*cloud(9, 2)).predict([[1, 2]], hidden=3), "no keyword “hidden”"),
        (lambda: neurosim.open([[1], [2], [3]], [1.5, np.inf, 2]), "Row 2 holds an infinite"),
        (lambda: neurosim.open({"a": [[1, 2], [3]], "y": [0, 1, 1]}), "Every column needs"),
    ],
)
def test_arrays_that_would_mislead_are_refused(call, words):
    with pytest.raises(neurosim.InputError, match=words):
        call()


def test_a_report_gives_the_settings_that_the_weights_have_felt(tmp_path):
    (model := neurosim.open(*cloud(60, 2), rate=0.02)).train(5)
    model.train(6, rate=0.004)
    model.save(saved := tmp_path / "run.neurosim")
    page = tmp_path / "report.html"
    assert not main(["export", str(saved), str(page), "--author", "Ada", "--rate", "0.777"])
    text = page.read_text(encoding="utf-8")
    assert ("0.02 → 0.004" in text, "0.777" in text) == (True, False)


def test_true_is_one_and_a_lone_picture_is_one_example():
    x, y = cloud(60, 2)
    for flags in (x[:, 1] > 0, (x[:, 1] > 0) * 1):
        model = neurosim.open({"a": x[:, 0], "flag": flags}, y)
        given = {"a": 0.3, "flag": True}, {"a": 0.3, "flag": 1}, np.array([[0.3, True]])
        first, *others = (model.predict(each, True) for each in given)
        assert (first[0]["y"] in (0, 1), others) == (True, [first, first])
    pictures, y = cloud(20, 6, 6)
    model = neurosim.open(pictures, y)
    assert model.predict(pictures[0], True) == model.predict(pictures[:1], True)

import runpy
import subprocess
import sys

import numpy as np
import pytest

from neurosim.lab.evaluation.predictions import prediction_rows
from neurosim.lab.runs.stages import Position
from neurosim.ui.files.printing import EXPORTS
from tests.export.cases import AND, GRAPH, MAPS, XOR, bench_of, two_layers
from tests.projects import EDGE, GATES, PAIRS, SMOOTH, XOR_SKIP, document, neuron

INPUTS = [[1.5, "a", 2], [None, "b", 3], [7, None, -1], [4, "c", 0.5], [-2, "a", 3]]
MIXED = [[10, "yes", "p"], [30, "no", "q"], [25, "no", "r"], [5, "yes", "p"], [8, "no", "q"]]
FORMULAS = [
    "x1 * x3^2 - sin(x1) / 3 + -x3 + (+x1)",
    "(x1 > 2) + 2(x1 < x3) + 4(x1 <= 4) + 8(x3 >= 3) + (x3 = 0.1 * 30) + 3(x3 != 2)",
    "((x1 > 2) and x3) + ((x1 > 2) or 0) + ((x1 > 2) xor (x3 > 2)) + (not (x3 > 1))",
    "((x1 > 2) nand x3) + 2((x1 > 2) nor 0) + 4((x1 > 2) xnor (x3 > 2)) + ((x1 > 2) -> (x3 > 0))",
    "round(x1) + step(x3) + relu(x1) + sigmoid(x3) + max(x1, x3) + abs(x1) mod 2 + ln(x3 + 2)",
    "round(round(round(round(round(x1 * pi) / 2) + x3) * 1.5) - 0.5)",
]
HOSTILE = "x'''\"\"\"\nraise SystemExit(3)\n#{0}\\"


def auto(*hidden):
    return [*({"activation": name, "units": 3} for name in hidden), {"activation": "auto"}]


def hostile():
    doc = document([[0], [1], [2]], [HOSTILE, "b", HOSTILE], auto("tanh"))
    doc["data"] |= {"columns": [HOSTILE, HOSTILE * 2], "targets": [HOSTILE * 2]}
    return doc | {"title": HOSTILE}


CASES = {
    "and": (AND, 9),
    "tie on >": (
        document(
            PAIRS,
            GATES["and"],
            neuron("step", 0.1, 0.2, -0.3),
            {"step_at_zero": 0},
            rule="perceptron",
        ),
        0,
    ),
    "tie on ≥": (
        document(PAIRS, GATES["and"], neuron("step", -0.1, -0.2, 0.3), rule="perceptron"),
        0,
    ),
    "adaline": (document(PAIRS, GATES["or"], neuron("step", 0.3, 0.1, 0.2), rule="adaline"), 0),
    "dead zone": (
        document(
            PAIRS,
            [-1, -1, -1, 1],
            neuron("sign", 0.1, 0.5, -0.3),
            {"dead_zone": 0.2},
            rule="perceptron",
        ),
        0,
    ),
    "step for −1 and 1": (document(PAIRS, [-1, -1, -1, 1], neuron("step", 1, 1, -1.5)), 0),
    "hidden steps": (document(PAIRS, XOR, two_layers("step", "step")), 0),
    "mixed": (
        document(INPUTS, MIXED, auto("tanh"), data={"scale": True, "features": FORMULAS}),
        30,
    ),
    "every activation": (document(PAIRS, [1.5, 2, 7, 3], auto(*SMOOTH), data={"scale": True}), 3),
    "shared softmax": (
        document(PAIRS, [[1, 0], [0, 1], [0, 1], [1, 0]], [{"activation": "softmax"}]),
        3,
    ),
    "class codes": (
        document(PAIRS, [3, 5, 9, 5], auto("relu"), data={"categories": ["y", "x1"]}),
        50,
    ),
    "graph": (GRAPH, 5),
    "maps": (MAPS, 5),
    "edge": (EDGE, 2),
    "skip to a step": (XOR_SKIP, 0),
    "each output its own": (
        document(
            PAIRS, [[0.5, 2], [0.1, 3], [0.7, 1], [0.2, 5]], [{"activation": ["tanh", "relu"]}]
        ),
        2,
    ),
    "hostile names": (hostile(), 20),
}


@pytest.mark.parametrize("kind", [".py", "torch.py"])
@pytest.mark.parametrize("name", CASES)
def test_the_script_predicts_as_the_product_does(tmp_path, name, kind):
    if kind == "torch.py":
        pytest.importorskip("torch")
    doc, epochs = CASES[name]
    open_project = bench_of(doc)
    run, data = open_project.run, open_project.project.data
    run.advance(epochs * run.compiled.training_count)
    EXPORTS[kind].write(open_project._replace(position=Position(run.step)), tmp_path / "net.py")
    predict = runpy.run_path(str(tmp_path / "net.py"))["predict"]
    _, *expected = prediction_rows(run.compiled, run.weights(run.step), data.rows.values)
    for cells, answers in zip(data.rows.cells(), expected, strict=True):
        given = predict(dict(zip(data.columns, cells, strict=True)))
        assert list(given) == list(data.targets)
        for ours, theirs in zip(given.values(), answers, strict=False):
            assert (
                str(ours) == theirs if isinstance(theirs, str) else np.isclose(ours, theirs, 1e-10)
            )


def test_the_script_runs_alone_on_its_examples_or_on_a_file(tmp_path):
    doc = document(PAIRS, GATES["and"], neuron("step", 1, 1, -1.5), rule="perceptron")
    EXPORTS[".py"].write(bench_of(doc), tmp_path / "net.py")
    (tmp_path / "new.csv").write_text("x2;x1\n0,9;0,7\n0,2;1\n")
    for arguments, printed in (([], "y 0 0 0 1"), (["new.csv"], "y 1 0")):
        done = subprocess.run(
            [sys.executable, "net.py", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.stdout.split() == printed.split()

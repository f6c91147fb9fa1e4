"""This checkout's training beside an earlier commit's: the same bits, and how fast.

Usage: python -m benchmarks.against COMMIT
Each side is a process of its own, and they take turns. It fails if any weight differs.
"""

import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parent.parent
REPEATS = 15
# Sizes, hidden activation, rows, and the settings of training.
WORK = [
    ((2, 1), "step", 2000, {"rule": "perceptron", "epochs": 3}),
    ((2, 2, 1), "sigmoid", 200, {"epochs": 25}),
    ((2, 4, 2, 1), "tanh", 300, {"epochs": 12}),
    ((2, 4, 2, 1), "tanh", 250, {"batch": 10, "epochs": 120}),
    ((4, 8, 3), "relu", 150, {"batch": 10, "epochs": 150}),
    ((7, 16, 3), "relu", 200, {"batch": 64, "epochs": 250, "optimizer": "adam", "l2": 0.01}),
    ((2, 3, 1), "sigmoid", 12, {"batch": 12, "epochs": 2000}),
    ((2, 8, 8, 1), "relu", 300, {"batch": 10, "epochs": 100, "optimizer": "momentum"}),
    ((2, *[6] * 10, 1), "tanh", 300, {"batch": 10, "epochs": 30, "l1": 0.001}),
    ((64, 32, 10), "relu", 1500, {"batch": 32, "epochs": 20, "optimizer": "adam", "l2": 0.001}),
    (
        (784, 128, 10),
        "relu",
        1000,
        {"batch": 64, "epochs": 8, "optimizer": "rmsprop", "rate": 0.001},
    ),
]


def document(sizes, activation, count, training):
    inputs = np.random.default_rng(0).uniform(-1, 1, (count, sizes[0])).round(3)
    classes = np.digitize(
        inputs[:, 0] * inputs[:, 1], np.linspace(-0.4, 0.4, max(sizes[-1] - 1, 1))
    )
    columns = [*(f"x{k}" for k in range(sizes[0])), "y"]
    rows = np.column_stack([inputs, classes]).tolist()
    output = "step" if activation == "step" else "softmax" if sizes[-1] > 1 else "sigmoid"
    layers = [{"activation": activation, "units": units} for units in sizes[1:-1]]
    return {
        "format": 1,
        "data": {"columns": columns, "rows": rows, "targets": ["y"], "categories": ["y"]},
        "network": {"layers": [*layers, {"activation": output}]},
        "training": {"rate": 0.01, "shuffle": True} | training,
    }


def serve():
    """Train the work that each line of the input names, with whichever neurosim is on the path."""
    from neurosim.lab.run import Run
    from neurosim.project import files
    from neurosim.project.problem import Problem

    # Two cores of a shared machine are seldom equally quick.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    problems = [Problem(files.decode(json.dumps(document(*work)).encode())) for work in WORK]
    for line in sys.stdin:
        run = Run(problem := problems[int(line)])
        began = time.perf_counter()
        run.advance(problem.project.training.epochs * problem.count)
        seconds = time.perf_counter() - began
        bits = run.weights(run.step).tobytes() + run.curves.scores.tobytes()
        print(seconds, hashlib.sha256(bits).hexdigest(), flush=True)


def server(folder):
    variables = os.environ | {"PYTHONPATH": str(folder), "OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, __file__], env=variables, text=True, **pipes)


def timed(side, work):
    print(work, file=side.stdin, flush=True)
    seconds, bits = side.stdout.readline().split()
    return float(seconds), bits


def compare(commit):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    with tempfile.TemporaryDirectory() as folder:
        tarfile.TarFile(fileobj=io.BytesIO(archive.stdout)).extractall(folder, filter="data")
        with server(folder) as then, server(ROOT) as now:
            print("| Work | Same bits | Speed |\n|---|---|---|")
            agreed = []
            for work, (sizes, activation, _, training) in enumerate(WORK):
                rounds = [(timed(then, work), timed(now, work)) for _ in range(REPEATS)]
                agreed.append(all(old[1] == new[1] for old, new in rounds))
                speed = np.median([old[0] / new[0] for old, new in rounds])
                name = f"{'-'.join(map(str, sizes))} {activation}, batch {training.get('batch', 1)}"
                print(f"| {name} | {'yes' if agreed[-1] else 'NO'} | {speed:.0%} |", flush=True)
    return all(agreed)


if __name__ == "__main__":
    sys.exit(not compare(sys.argv[1]) if sys.argv[1:] else serve())

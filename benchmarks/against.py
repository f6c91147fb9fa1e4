"""Train every family of network here and at an earlier commit: the same bits, and how fast.

Usage: python -m benchmarks.against COMMIT [WORD]
With WORD, only the work whose name contains it is run. It fails if any weight differs.

Each side is a process of its own, and they take turns. Both use only project files and
`neurosim.open`, which stay the same however the code behind them is arranged.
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
REPEATS = 21


def table(inputs, classes, count):
    """Random points, whose class depends on the product of their first two inputs."""
    points = np.random.default_rng(0).uniform(-1, 1, (count, inputs)).round(3)
    edges = np.linspace(-0.4, 0.4, classes + 1)[1:-1]
    labels = np.digitize(points[:, 0] * points[:, 1], edges)
    return {
        "columns": [*(f"x{number}" for number in range(inputs)), "y"],
        "rows": np.column_stack([points, labels]).tolist(),
        "targets": ["y"],
        "categories": ["y"],
    }


def pictures(shape, count, **augmentation):
    return table(int(np.prod(shape)), 4, count) | {"image": shape, "augmentation": augmentation}


def autoencoded(inputs, count):
    data = table(inputs, 2, count)
    return data | {"targets": data["columns"][:-1], "ignored": ["y"], "autoencode": True}


def tokens(length, count):
    """Random letters, each with the next one as its target."""
    letters = list("abcdefghijklmnopqrst")
    texts = np.random.default_rng(0).choice(letters, (count, length + 1))
    inputs = [f"x{position}" for position in range(length)]
    targets = [f"y{position}" for position in range(length)]
    return {
        "columns": inputs + targets,
        "rows": np.hstack([texts[:, :-1], texts[:, 1:]]).tolist(),
        "targets": targets,
        "sequence": length,
        "tokens": letters,
    }


def sentences(count):
    random = np.random.default_rng(0)
    words = [
        first + second + third for first in "bcdfg" for second in "aeiou" for third in "lmnrst"
    ]
    rows = [[" ".join(random.choice(words, 12)), "ab"[row % 2]] for row in range(count)]
    return {
        "columns": ["text", "y"],
        "rows": rows,
        "targets": ["y"],
        "words": {"columns": ["text"]},
    }


def dense(activation, *sizes, **keys):
    return [{"activation": activation, "units": units} | keys for units in sizes]


def convolution(filters):
    return [
        {"kind": "convolution", "filters": filters, "size": 3, "activation": "relu"},
        {"kind": "pooling"},
    ]


def transformer(width, blocks):
    layers = [{"kind": "embedding", "units": width}, {"kind": "positions"}]
    for _ in range(blocks):
        start = len(layers)
        layers += [
            {"kind": "norm"},
            {"kind": "attention", "units": width, "heads": 2, "causal": True},
            {"kind": "add", "from": [start, start + 2]},
            *dense("relu", 2 * width),
            *dense("identity", width),
            {"kind": "add", "from": [start + 3, start + 5]},
        ]
    return layers


def project(data, hidden, output="auto", **training):
    return {
        "format": 2,
        "data": data,
        "network": {"layers": [*hidden, {"activation": output}]},
        "training": {"rate": 0.01, "shuffle": True} | training,
    }


def all_work():
    """Return the projects to train, by name. Each takes a fraction of a second."""
    adam = {"optimizer": "adam", "rate": 0.001, "batch": 32}
    skip = [*dense("tanh", 6, 6), {"kind": "add", "from": [1, 2]}, {"kind": "norm"}]
    series = table(16, 2, 300) | {"sequence": 8}
    summary = {"kind": "summary"}
    recurrent = {"kind": "recurrent", "units": 16, "activation": "tanh"}
    lstm = [{"kind": "embedding", "units": 16}, {"kind": "lstm", "units": 32}]
    augmented = pictures([8, 8], 600, shift=1, rotate=10, noise=0.1, flip=True)
    return {
        "perceptron": project(table(2, 2, 2000), [], "step", rule="perceptron", epochs=6),
        "perceptron, exact": project(table(2, 2, 100), [], "step", rule="perceptron", epochs=25),
        "ADALINE": project(table(2, 2, 500), [], "step", rule="adaline", epochs=10),
        "2-2-1, batch 1": project(table(2, 2, 200), dense("sigmoid", 2), epochs=40),
        "2-4-2-1, batch 10": project(table(2, 2, 250), dense("tanh", 4, 2), batch=10, epochs=200),
        "2-3-1, one batch": project(table(2, 2, 12), dense("sigmoid", 3), batch=12, epochs=3000),
        "ten layers, L1, momentum": project(
            table(2, 2, 300), dense("tanh", *[6] * 10), optimizer="momentum", l1=1e-3, batch=10
        ),
        "64-32-10, dropout, L2": project(
            table(64, 10, 1500), dense("relu", 32, dropout=0.2), **adam, l2=1e-3, epochs=25
        ),
        "784-128-10": project(
            table(784, 10, 1000), dense("relu", 128), optimizer="rmsprop", batch=64, epochs=8
        ),
        "skip and norm": project(table(2, 2, 300), skip, batch=10, clip=1, warm_up=5, epochs=60),
        "autoencoder": project(autoencoded(16, 400), dense("tanh", 8, 2, 8), **adam),
        "word counts": project(sentences(1000), dense("relu", 16), **adam, epochs=30),
        "convolution, augmented": project(augmented, convolution(8), **adam, epochs=40),
        "convolutions, in halves": project(
            pictures([3, 24, 24], 256), convolution(8) + convolution(16), **adam, epochs=4
        ),
        "recurrent": project(series, [recurrent, summary], **adam, epochs=50),
        "LSTM": project(tokens(16, 256), lstm, **adam, epochs=10),
        "transformer 1 × 16": project(tokens(16, 256), transformer(16, 1), **adam, epochs=12),
        "transformer 2 × 64": project(tokens(32, 128), transformer(64, 2), **adam, epochs=3),
    }


def serve():
    """Train each project file that the input names, with whichever neurosim is on the path."""
    import neurosim

    # Two cores of a shared machine are seldom equally quick.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    for line in sys.stdin:
        model = neurosim.open(line.strip())
        began = time.process_time()
        model.train()
        seconds = time.process_time() - began
        arrays = [array for array in model.weights + model.biases if array is not None]
        bits = b"".join(np.asarray(array, float).tobytes() for array in arrays)
        print(seconds, hashlib.sha256(bits).hexdigest(), flush=True)


def server(folder):
    variables = os.environ | {"PYTHONPATH": str(folder), "OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, __file__], env=variables, text=True, **pipes)


def timed(side, path):
    print(path, file=side.stdin, flush=True)
    seconds, bits = side.stdout.readline().split()
    return float(seconds), bits


def compare(commit, word=""):
    """Print a row for each piece of work, and return whether all gave the same bits."""
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    all_agree = True
    with tempfile.TemporaryDirectory() as folder:
        tarfile.TarFile(fileobj=io.BytesIO(archive.stdout)).extractall(folder, filter="data")
        path = Path(folder, "work.json")
        with server(folder) as then, server(ROOT) as now:
            print("| Work | Same bits | Speed |\n|---|---|---|")
            for name, document in all_work().items():
                if word not in name:
                    continue
                path.write_text(json.dumps(document))
                rounds = [(timed(then, path), timed(now, path)) for _ in range(REPEATS)]
                agree = all(old[1] == new[1] for old, new in rounds)
                speed = np.median([old[0] / new[0] for old, new in rounds])
                print(f"| {name} | {'yes' if agree else 'NO'} | {speed:.0%} |", flush=True)
                all_agree = all_agree and agree
    return all_agree


if __name__ == "__main__":
    if len(sys.argv) == 1:
        serve()
    else:
        sys.exit(not compare(*sys.argv[1:]))

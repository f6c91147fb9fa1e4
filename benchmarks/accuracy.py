"""The default network against scikit-learn's, on the built-in data sets and on made-up tables.

Both learn the same training rows, scaled, and are scored on the validation and test rows together.
For a number, scikit-learn gets the better of a raw and a standardised target.
Run: python -m benchmarks.accuracy [TABLE ...]. The exit status is 1 if a goal is missed.
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace
from sklearn import datasets
from sklearn.metrics import accuracy_score, root_mean_squared_error
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from neurosim.data.base import Data
from neurosim.data.datasets.builtin import DATA_SETS, TextDataSet
from neurosim.data.rows import Rows
from neurosim.data.table.data import TableData
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.predictions import predict
from neurosim.lab.runs.run import Run
from neurosim.project import target_coding
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.presets.defaults import project_for

# How far behind it may be: in accuracy, and as a share of scikit-learn's RMSE.
ACCURACY_MARGIN, RMSE_MARGIN = 0.01, 0.03
TABLE_SEED = 2024


def table(inputs: Array, target: Array) -> Data:
    """As a file of these numbers would be read. Whole targets are classes."""
    columns = (*(f"x{n + 1}" for n in range(inputs.shape[1])), "y")
    rows = Rows(np.column_stack([inputs, target]).astype(float))
    categories = ("y",) if target.dtype.kind == "i" else ()
    return TableData(
        columns, rows, targets=("y",), categories=categories, scale=True, split=(60, 20, 20)
    )


def made(generator: Callable[..., tuple[Array, Array]], **options: object) -> Callable[[], Data]:
    return lambda: table(*generator(random_state=TABLE_SEED, **options))


def clusters(
    rows: int, inputs: int, useful: int, classes: int, **rest: float
) -> Callable[[], Data]:
    sizes = {"n_samples": rows, "n_features": inputs, "n_informative": useful}
    return made(datasets.make_classification, n_classes=classes, **sizes, **rest)


def linear(rows: int, inputs: int, useful: int, noise: float) -> Callable[[], Data]:
    sizes = {"n_samples": rows, "n_features": inputs, "n_informative": useful}
    return made(datasets.make_regression, noise=noise, **sizes)


blobs = partial(made, datasets.make_blobs)
TABLES: dict[str, Callable[[], Data]] = {
    **{
        key: data_set.load
        for key, data_set in DATA_SETS.items()
        if not isinstance(data_set, TextDataSet)
    },
    "diabetes": lambda: table(*datasets.load_diabetes(return_X_y=True)),
    "2-classes-50": clusters(50, 5, 3, 2),
    "2-classes-noisy-400": clusters(400, 25, 4, 2, flip_y=0.2),
    "2-classes-20000": clusters(20_000, 12, 8, 2, flip_y=0.05),
    "3-classes-120": clusters(120, 8, 4, 3, class_sep=1.5),
    "5-classes-1000": clusters(1000, 14, 7, 5),
    "10-classes-4000": clusters(4000, 24, 12, 10, class_sep=1.5),
    "26-classes-2600": clusters(2600, 16, 12, 26, n_clusters_per_class=1, class_sep=2),
    "26-classes-20000": clusters(20_000, 16, 13, 26, class_sep=2),
    "15-blobs-600": blobs(n_samples=600, n_features=5, centers=15, cluster_std=2.5),
    "circles-250": made(datasets.make_circles, n_samples=250, noise=0.15, factor=0.5),
    "moons-1500": made(datasets.make_moons, n_samples=1500, noise=0.3),
    "shells-3000": made(datasets.make_gaussian_quantiles, n_samples=3000, n_features=7),
    "linear-50": linear(50, 4, 3, noise=40),
    "linear-150": linear(150, 15, 5, noise=100),
    "linear-1200": linear(1200, 10, 6, noise=80),
    "linear-20000": linear(20_000, 20, 8, noise=60),
    "friedman1-200": made(datasets.make_friedman1, n_samples=200, noise=2),
    "friedman1-4000": made(datasets.make_friedman1, n_samples=4000, noise=1),
    "friedman2-700": made(datasets.make_friedman2, n_samples=700, noise=125),
    "friedman3-10000": made(datasets.make_friedman3, n_samples=10_000, noise=0.1),
    "sparse-100": made(datasets.make_sparse_uncorrelated, n_samples=100),
}


def compare(data: Data, seed: int) -> tuple[float, ...]:
    """Our seconds and theirs; our accuracy or RMSE; and theirs, for each form of the target."""
    start = time.process_time()
    project = edits.new_start(project_for(replace(data, seed=seed)), seed)
    run = Run(compiled := CompiledProject(project))
    run.advance(project.training.epochs * compiled.training_count)
    seconds = time.process_time() - start
    seen, unseen = (
        data.rows.values[r] for r in np.split(compiled.examples.rows, [compiled.training_count])
    )
    (ours,) = predict(compiled, run.weights(run.result_step), unseen)
    scaler = StandardScaler().fit(compiled.encoder.inputs_before_scaling(seen))
    inputs, new = (
        scaler.transform(compiled.encoder.inputs_before_scaling(cells)) for cells in (seen, unseen)
    )
    targets, truth = seen[:, -1], unseen[:, -1]
    start = time.process_time()
    if ours.classes is not None:
        theirs = MLPClassifier(random_state=seed).fit(inputs, targets).predict(new)
        scores = (accuracy_score(truth, each) for each in (ours.classes, theirs))
        return seconds, time.process_time() - start, *scores
    mean, spread = targets.mean(), targets.std()
    model = MLPRegressor(random_state=seed)
    standard = model.fit(inputs, (targets - mean) / spread).predict(new) * spread + mean
    their_seconds = time.process_time() - start
    answers = ours.outputs[0], standard, model.fit(inputs, targets).predict(new)
    return seconds, their_seconds, *(root_mean_squared_error(truth, each) for each in answers)


def main() -> int:
    warnings.simplefilter("ignore")
    keys, missed = sys.argv[1:] or TABLES, 0
    print(f"{'':20}{'neurosim':>10}{'s':>6}{'scikit-learn':>14}{'s':>6}")
    for key in keys:
        data = TABLES[key]()
        # A score on few rows is rough, so a small table gets more seeds.
        seeds = range(20 if len(data.rows) < 1000 else 5 if len(data.rows) < 5000 else 3)
        with threadpool_limits(1):
            seconds, their_seconds, ours, *others = np.mean([compare(data, s) for s in seeds], 0)
        theirs = min(others)
        if target_coding.usual_output_activation(data) == "identity":
            form, short = ".4g", ours > theirs * (1 + RMSE_MARGIN)
        else:
            form, short = ".1%", ours < theirs - ACCURACY_MARGIN
        missed += short
        scores = f"{ours:10{form}}{seconds:6.2f}{theirs:14{form}}{their_seconds:6.2f}"
        print(f"{key:20}{scores}{'  missed' * int(short)}", flush=True)
    print(f"{len(keys) - missed} of {len(keys)} tables meet the goal.")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())

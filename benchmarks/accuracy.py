"""The default network against scikit-learn's on each built-in data set, over five seeds.

Both learn the same training rows, and are scored on the validation and test rows together.
Run: python -m benchmarks.accuracy [SET ...]. The exit status is 1 if a goal is missed.
"""

import sys
import warnings

import numpy as np
from msgspec.structs import replace
from sklearn.metrics import accuracy_score, r2_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from neurosim.data.builtin import DATA_SETS
from neurosim.data.table import Data
from neurosim.lab.predictions import predict
from neurosim.lab.run import Run
from neurosim.project import edits
from neurosim.project.defaults import project_for
from neurosim.project.problem import Problem

SEEDS = range(5)
FLOORS = {"penguins": 0.95, "digits": 0.95}
MARGIN = 0.02


def scores(data: Data, seed: int) -> tuple[float, float]:
    """Ours and theirs: the share right, or R² for a number."""
    project = edits.new_start(project_for(replace(data, seed=seed)), seed)
    run = Run(problem := Problem(project))
    run.advance(project.training.epochs * problem.count)
    seen, unseen = (data.rows.values[r] for r in np.split(problem.examples.rows, [problem.count]))
    (ours,) = predict(problem, run.weights(run.result_step), unseen)
    scaler = StandardScaler().fit(problem.encoder.unscaled(seen))
    inputs, new = (scaler.transform(problem.encoder.unscaled(cells)) for cells in (seen, unseen))
    targets, truth = seen[:, -1], unseen[:, -1]
    if ours.classes is None:
        mean, spread = targets.mean(), targets.std()
        model = MLPRegressor(random_state=seed).fit(inputs, (targets - mean) / spread)
        return r2_score(truth, ours.outputs[0]), r2_score(truth, model.predict(new) * spread + mean)
    theirs = MLPClassifier(random_state=seed).fit(inputs, targets).predict(new)
    return accuracy_score(truth, ours.classes), accuracy_score(truth, theirs)


def main() -> int:
    warnings.simplefilter("ignore")
    missed = False
    print(f"{'':15}{'neurosim':>10}{'scikit-learn':>14}")
    for key in sys.argv[1:] or DATA_SETS:
        data = DATA_SETS[key].load()
        ours, theirs = np.mean([scores(data, seed) for seed in SEEDS], axis=0)
        short = ours < max(theirs - MARGIN, FLOORS.get(key, 0))
        missed |= short
        print(f"{key:15}{ours:10.1%}{theirs:14.1%}{'  missed' * int(short)}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

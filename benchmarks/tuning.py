"""Cross-validating 5 folds × 12 settings, against scikit-learn's GridSearchCV on every core.

Both sides use the same rows, folds, network, optimizer, epochs and batch size, and scale inside
each fold. The peer's worker processes are started before its clock is.
"""

import time
import warnings
from typing import NamedTuple

from msgspec.structs import replace
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from benchmarks.timing import print_head, print_row
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.engine.settings import Training
from neurosim.lab.experiments.tuning import Tuning
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig

RATES, PENALTIES = (0.001, 0.003, 0.01, 0.03), (0.0, 0.0001, 0.001)
# For each data set: hidden units, batch size and epochs.
CASES = {"iris": (16, 16, 200), "digits": (32, 32, 30)}


class Row(NamedTuple):
    name: str
    seconds: float
    peer_seconds: float
    # The best mean accuracy of the twelve.
    accuracy: float
    peer_accuracy: float


def compare(key: str, units: int, batch: int, epochs: int) -> Row:
    data = replace(DATA_SETS[key].load(), split=(100, 0, 0))
    network = NetworkConfig((LayerConfig("relu", units), LayerConfig("softmax")))
    training = Training(optimizer="adam", batch=batch, epochs=epochs, shuffle=True)
    trials = {"rate": [*map(str, RATES)], "l2": [*map(str, PENALTIES)]}
    began = time.perf_counter()
    tuning = Tuning(Project(data, network, training=training), trials, folds=5)
    tuning.run()
    seconds = time.perf_counter() - began

    def search(epochs: int) -> GridSearchCV:
        peer = MLPClassifier(
            (units,), batch_size=batch, max_iter=epochs, n_iter_no_change=epochs, random_state=0
        )
        # scikit-learn divides its penalty by the batch size.
        grid = {
            "mlpclassifier__learning_rate_init": RATES,
            "mlpclassifier__alpha": [l2 * batch for l2 in PENALTIES],
        }
        steps = make_pipeline(MaxAbsScaler() if data.maps else StandardScaler(), peer)
        folds, cells = PredefinedSplit(tuning.fold_of), data.rows.values
        with warnings.catch_warnings(action="ignore"):
            searcher = GridSearchCV(steps, grid, cv=folds, n_jobs=-1, refit=False)
            return searcher.fit(cells[:, :-1], cells[:, -1])

    search(1)
    began = time.perf_counter()
    peer_accuracy = float(search(epochs).best_score_)
    peer_seconds = time.perf_counter() - began
    accuracy = max(result.accuracy or 0 for result in tuning.results)
    return Row(f"Tuning, {key}, 5 folds × 12", seconds, peer_seconds, accuracy, peer_accuracy)


def main() -> None:
    print_head("Work", "neurosim s (accuracy)", "GridSearchCV s (accuracy)", "Ratio")
    for key, case in CASES.items():
        row = compare(key, *case)
        ours = f"{row.seconds:.2f} ({row.accuracy:.3f})"
        peer = f"{row.peer_seconds:.1f} ({row.peer_accuracy:.3f})"
        print_row(row.name, ours, peer, f"{row.peer_seconds / row.seconds:.1f}×")

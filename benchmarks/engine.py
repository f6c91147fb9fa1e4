"""Training, beside scikit-learn and PyTorch: the same data, shape, rate, batch and epochs.

Ours is the path that users get, with checkpoints and each epoch's loss. Each peer is tried in
both precisions and with one and two threads, and its quickest form is the one that counts.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.datasets import load_digits, load_iris, make_moons
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from benchmarks.timing import medians, print_head, print_row, project_from
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.scoring import score_set
from neurosim.project.compiling.compiled_project import CompiledProject

RATE = 0.03


class Work(NamedTuple):
    x: Any
    y: Any
    hidden: tuple[int, ...]
    activation: Any
    batch: int
    epochs: int
    target: int

    @property
    def sizes(self) -> tuple[int, ...]:
        classes = int(self.y.max()) + 1
        return self.x.shape[1], *self.hidden, classes if classes > 2 else 1


def works() -> Iterator[Work]:
    moons = make_moons(250, noise=0.2, random_state=0)
    for (hidden, batch), activation in product(
        [((4, 2), 1), ((4, 2), 10), ((8, 8), 10)], ("tanh", "relu")
    ):
        yield Work(*moons, hidden, activation, batch, 15 * batch, 8)
    iris, digits, mnist = load_iris(), load_digits(), DATA_SETS["mnist"].load().rows.values
    yield Work(scale(iris.data), iris.target, (8,), "relu", 10, 200, 5)
    yield Work(digits.data / 16, digits.target, (32,), "relu", 32, 50, 5)
    pixels = mnist[:, :-1] / 255, mnist[:, -1].astype(int)
    yield Work(*pixels, (30,), "relu", 10, 6, 4)
    yield Work(*pixels, (128,), "relu", 64, 10, 2)


def ours(work: Work, compiled: CompiledProject) -> Any:
    with threadpool_limits(1):
        run = Run(compiled)
        run.advance(work.epochs * compiled.training_count)
    return lambda: score_set(compiled, run.weights(run.step), 0).loss


def scikit_learn(work: Work, x: Any, threads: int) -> Any:
    model = MLPClassifier(
        work.hidden,
        work.activation,
        solver="sgd",
        alpha=0,
        batch_size=work.batch,
        learning_rate_init=RATE,
        momentum=0,
        nesterovs_momentum=False,
        max_iter=work.epochs,
        n_iter_no_change=work.epochs,
        random_state=0,
    )
    with threadpool_limits(threads), warnings.catch_warnings(action="ignore"):
        model.fit(x, work.y)
    return lambda: log_loss(work.y, model.predict_proba(x))


def pytorch(work: Work, x: Any, threads: int) -> Any:
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    inputs, targets = torch.from_numpy(x), torch.from_numpy(work.y)
    kind = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[work.activation]
    parts = [part for pair in pairwise(work.sizes) for part in (torch.nn.Linear(*pair), kind())]
    model, loss = torch.nn.Sequential(*parts[:-1]).to(inputs.dtype), torch.nn.CrossEntropyLoss()
    if work.sizes[-1] == 1:
        loss, targets = torch.nn.BCEWithLogitsLoss(), targets.to(inputs.dtype)[:, None]
    optimizer = torch.optim.SGD(model.parameters(), RATE)
    for _ in range(work.epochs):
        for rows in torch.randperm(len(inputs)).split(work.batch):
            optimizer.zero_grad()
            loss(model(inputs[rows]), targets[rows]).backward()
            optimizer.step()
    return lambda: loss(model(inputs), targets).item()


def main(repeats: int = 5) -> None:
    print_head(
        "Work", "neurosim s (loss)", "scikit-learn s (loss)", "PyTorch s (loss)", "Ratio", "Target"
    )
    for work in works():
        settings = {"rate": RATE, "batch": work.batch}
        compiled = CompiledProject(
            project_from(work.x, work.y, work.hidden, work.activation, **settings)
        )
        forms = list(product((work.x.astype(np.float32), work.x.astype(np.float64)), (1, 2)))
        racers = {ours: partial(ours, work, compiled)}
        for peer in (scikit_learn, pytorch):
            brief = work._replace(epochs=max(work.epochs // 6, 1))
            trial = medians({i: partial(peer, brief, *form) for i, form in enumerate(forms)}, 2)
            racers[peer] = partial(peer, work, *forms[min(trial, key=trial.__getitem__)])
        losses = {name: racer()() for name, racer in racers.items()}
        times = medians(racers, repeats)
        name = (
            f"{'-'.join(map(str, work.sizes))} {work.activation}, batch "
            f"{work.batch}, {work.epochs} epochs"
        )
        ratio = min(times[scikit_learn], times[pytorch]) / times[ours]
        print_row(
            name,
            *(f"{times[k]:.3f} ({losses[k]:.3f})" for k in racers),
            f"{ratio:.1f}×",
            f"{work.target}×",
        )

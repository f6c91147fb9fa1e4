"""Convolutional networks beside PyTorch: the same pictures, layers, rate, batch and epochs.

PyTorch is tried with one and two threads and in both layouts, and its quickest form counts.
"""

from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from sklearn.datasets import load_digits

from benchmarks.engine import ours
from benchmarks.timing import medians, print_head, print_row, project_from
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.pictures.data import PictureData
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.network import LayerConfig, NetworkConfig

RATE, BATCH = 0.03, 32


class Work(NamedTuple):
    # By example, channel, row and column.
    x: Any
    y: Any
    filters: tuple[int, ...]
    size: int
    epochs: int
    target: float


def works() -> list[Work]:
    small, mnist = load_digits(), DATA_SETS["mnist"].load().rows.values[::2]
    digits = (mnist[:, :-1] / 255).reshape(-1, 1, 28, 28), mnist[:, -1].astype(int)
    # Tinted digits: a colour network's time does not depend on what its pictures show.
    tints = np.random.default_rng(0).uniform(0.3, 1, (len(mnist), 3, 1, 1))
    colour = np.pad(digits[0], ((0, 0), (0, 0), (2, 2), (2, 2))) * tints
    return [
        Work(small.images[:, None] / 16, small.target, (4,), 3, 10, 8),
        Work(*digits, (8,), 5, 4, 3),
        Work(*digits, (8, 16), 5, 3, 2),
        Work(colour, digits[1], (16, 32), 3, 2, 1.5),
    ]


def problem_of(work: Work) -> CompiledProject:
    project = project_from(
        work.x.reshape(len(work.x), -1), work.y, (), "relu", rate=RATE, batch=BATCH
    )
    blocks = (
        (
            LayerConfig("relu", kind="convolution").with_options(filters=filters, size=work.size),
            LayerConfig(kind="pooling"),
        )
        for filters in work.filters
    )
    network = NetworkConfig(
        (*(layer for block in blocks for layer in block), LayerConfig("softmax"))
    )
    return CompiledProject(
        replace(project, data=PictureData.of(project.data, work.x.shape[1:]), network=network)
    )


def pytorch(work: Work, threads: int, layout: Any) -> Any:
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    inputs, targets = torch.tensor(work.x, dtype=torch.float32), torch.from_numpy(work.y)
    inputs, parts = inputs.contiguous(memory_format=layout), []
    for channels, filters in zip((work.x.shape[1], *work.filters), work.filters, strict=False):
        parts += [
            torch.nn.Conv2d(channels, filters, work.size),
            torch.nn.ReLU(),
            torch.nn.MaxPool2d(2),
        ]
    maps = torch.nn.Sequential(*parts, torch.nn.Flatten())
    model = torch.nn.Sequential(maps, torch.nn.Linear(maps(inputs[:1]).shape[1], 10))
    model, loss = model.to(memory_format=layout), torch.nn.CrossEntropyLoss()
    optimizer = torch.optim.SGD(model.parameters(), RATE)
    for _ in range(work.epochs):
        for rows in torch.randperm(len(inputs)).split(BATCH):
            optimizer.zero_grad()
            loss(model(inputs[rows]), targets[rows]).backward()
            optimizer.step()
    return lambda: loss(model(inputs), targets).item()


def main(repeats: int = 5) -> None:
    print_head("Work", "neurosim s (loss)", "PyTorch s (loss)", "Ratio", "Target")
    for work in works():
        forms = product((1, 2), (torch.contiguous_format, torch.channels_last))
        trial = medians(
            {form: partial(pytorch, work._replace(epochs=1), *form) for form in forms}, 3
        )
        racers = [
            partial(ours, work, problem_of(work)),
            partial(pytorch, work, *min(trial, key=trial.get)),
        ]
        losses = [racer()() for racer in racers]
        times = medians(dict(enumerate(racers)), repeats)
        picture, filters = (
            " × ".join(map(str, work.x.shape[1:])),
            " then ".join(map(str, work.filters)),
        )
        name = f"{picture}, {filters} filters of {work.size} × {work.size}, {work.epochs} epochs"
        cells = (f"{times[k]:.3f} ({loss:.3f})" for k, loss in enumerate(losses))
        print_row(name, *cells, f"{times[1] / times[0]:.1f}×", f"{work.target}×")

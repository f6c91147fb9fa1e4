"""Recurrent networks and transformers beside PyTorch, as language models on the same letters.

PyTorch is tried with one and two threads, and with its fused and its plain Adam. Its quickest
form counts.
"""

from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from torch import nn

from benchmarks.engine import ours
from benchmarks.timing import medians, print_head, print_row
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.text.data import from_text
from neurosim.engine.settings import Training
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.presets import families
from neurosim.project.presets.defaults import hidden_layers
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig

RATE = 0.003
# A recurrent layer reads an embedding of this width.
EMBEDDING = 16


class Work(NamedTuple):
    model: families.ModelFamily
    units: int
    blocks: int
    positions: int
    batch: int
    epochs: int
    target: float


WORKS = (
    Work("recurrent", 32, 1, 16, 32, 6, 5),
    Work("recurrent", 128, 1, 32, 32, 3, 2.5),
    Work("lstm", 32, 1, 16, 32, 4, 2),
    Work("transformer", 16, 1, 16, 16, 3, 3),
    Work("transformer", 32, 2, 16, 32, 2, 2),
    Work("transformer", 64, 2, 32, 16, 2, 2),
)


def heads_of(work: Work) -> int:
    return max(work.units // 16, 2)


def problem_of(work: Work) -> CompiledProject:
    """Only whole rows, so that neither side has any padding."""
    body = DATA_SETS["stories"].load().body * 2
    whole = body[: 2560 * 32].strip().ljust(2560 * 32, ".")
    data = replace(from_text(whole).recut(work.positions), split=(100, 0, 0))
    size = families.SequenceSize((work.units,) * work.blocks, heads_of(work))
    layers = hidden_layers(data, work.model, size)
    if work.model != "transformer":
        layers[0] = replace(layers[0], units=EMBEDDING)
    training = Training(optimizer="adam", rate=RATE, batch=work.batch, shuffle=True)
    return CompiledProject(
        Project(data, NetworkConfig((*layers, LayerConfig("softmax"))), training=training)
    )


class Block(nn.Module):
    """Quicker here than nn.TransformerEncoderLayer."""

    def __init__(self, units: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.parts = nn.Sequential(nn.LayerNorm(units), nn.Linear(units, 3 * units))
        self.back = nn.Linear(units, units)
        self.dense = nn.Sequential(
            nn.LayerNorm(units), nn.Linear(units, 4 * units), nn.ReLU(), nn.Linear(4 * units, units)
        )

    def forward(self, x: Any) -> Any:
        q, k, v = self.parts(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.back(mixed.transpose(1, 2).flatten(2))
        return x + self.dense(x)


class Model(nn.Module):
    def __init__(self, work: Work, tokens: int) -> None:
        super().__init__()
        units, self.is_recurrent = work.units, work.model != "transformer"
        self.embedding = nn.Embedding(tokens, EMBEDDING if self.is_recurrent else units)
        if self.is_recurrent:
            kind = nn.RNN if work.model == "recurrent" else nn.LSTM
            self.middle = kind(EMBEDDING, units, batch_first=True)
        else:
            self.positions = nn.Parameter(torch.zeros(work.positions, units))
            blocks = (Block(units, heads_of(work)) for _ in range(work.blocks))
            self.middle = nn.Sequential(*blocks, nn.LayerNorm(units))
        self.output = nn.Linear(units, tokens)

    def forward(self, x: Any) -> Any:
        x = self.embedding(x)
        return self.output(
            self.middle(x)[0] if self.is_recurrent else self.middle(x + self.positions)
        )


def pytorch(work: Work, compiled: CompiledProject, threads: int, fused: bool) -> Any:
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    x, y = (
        torch.tensor(k[:, : work.positions].astype(np.int64))
        for k in (compiled.inputs, compiled.target_values)
    )
    model = Model(work, len(compiled.encoder.tokens))
    optimizer = torch.optim.Adam(model.parameters(), RATE, fused=fused)

    def loss(rows: Any) -> Any:
        return nn.functional.cross_entropy(model(x[rows]).flatten(0, 1), y[rows].flatten())

    for _ in range(work.epochs):
        for rows in torch.randperm(len(x)).split(work.batch):
            optimizer.zero_grad()
            loss(rows).backward()
            optimizer.step()
    return lambda: loss(slice(None)).item()


def main(repeats: int = 5) -> None:
    print_head("Work", "neurosim s (loss)", "PyTorch s (loss)", "Ratio", "Target")
    for work in WORKS:
        compiled, once = problem_of(work), work._replace(epochs=1)
        forms = product((1, 2), (True, False))
        trial = medians({form: partial(pytorch, once, compiled, *form) for form in forms}, 1)
        racers = [
            partial(ours, work, compiled),
            partial(pytorch, work, compiled, *min(trial, key=trial.get)),
        ]
        losses = [racer()() for racer in racers]
        times = medians(dict(enumerate(racers)), repeats)
        name = f"{work.model}, {work.blocks} × {work.units}, {work.positions} positions"
        cells = (f"{times[k]:.3f} ({loss:.3f})" for k, loss in enumerate(losses))
        print_row(name, *cells, f"{times[1] / times[0]:.1f}×", f"{work.target}×")

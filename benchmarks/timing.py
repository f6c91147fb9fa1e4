"""What the benchmarks share: interleaved repeats, tables, and projects made from arrays."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from neurosim.data.rows import Rows
from neurosim.data.table.data import TableData
from neurosim.engine.activations import ActivationName
from neurosim.engine.settings import Training
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig
from neurosim.project.target_coding import usual_output_activation


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(works: Mapping[Any, Callable[[], object]], repeats: int) -> dict[Any, float]:
    """Each takes its turn in every round, so that a busy moment costs them all alike."""
    rounds = [{name: seconds(work) for name, work in works.items()} for _ in range(repeats)]
    return {name: statistics.median(each[name] for each in rounds) for name in works}


def print_row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |",
        flush=True,
    )


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def project_from(
    x: Any, y: Any, hidden: Sequence[int], activation: ActivationName, **training: Any
) -> Project:
    """All rows train, shuffled and as they stand."""
    columns = (*(f"x{n}" for n in range(1, x.shape[1] + 1)), "y")
    data = TableData(
        columns, Rows(np.column_stack([x, y]).astype(x.dtype)), targets=("y",), categories=("y",)
    )
    layers = (
        *(LayerConfig(activation, units) for units in hidden),
        LayerConfig(usual_output_activation(data)),
    )
    return Project(data, NetworkConfig(layers), training=Training(shuffle=True, **training))

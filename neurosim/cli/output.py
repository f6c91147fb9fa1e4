"""What commands print: JSON, aligned tables and progress."""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from neurosim.engine.pencil import Array, floats
from neurosim.lab.run import Run
from neurosim.lab.verdicts import verdict_text
from neurosim.language import show_count, tr


def declare_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=tr("print JSON, at full precision"))


def tell(notes: Iterable[str]) -> None:
    """Notes go to standard error, apart from the result."""
    for note in notes:
        print(note, file=sys.stderr)


def as_json(value: object) -> str:
    """What is not finite becomes null."""
    return msgspec.json.encode(value).decode()


def listed(array: Array) -> Any:
    """An array for JSON, with no −0."""
    return (floats(np.asarray(array)) + 0.0).tolist()


def layer_weights(matrix: Array) -> dict[str, Any]:
    *weights, biases = listed(matrix)
    return {"weights": weights, "biases": biases}


def aligned(rows: Sequence[Sequence[str]], widths: Sequence[int] = ()) -> list[str]:
    widths = widths or [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]


def train(run: Run, epochs: int) -> float:
    """Train to this many epochs, with progress on a terminal. Returns the seconds spent."""
    problem, began = run.problem, time.perf_counter()
    stride = max(round(0.3 / run.seconds_per_update), 1)
    shown = False
    while run.epochs < epochs and not run.verdict:
        run.advance(min(problem.step_at(run.updates + stride), epochs * problem.count))
        if sys.stderr.isatty() and time.perf_counter() - began > 0.5:
            shown = True
            line = tr("Epoch {n} of {all}", n=show_count(run.epochs), all=show_count(epochs))
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
    if shown:
        print(file=sys.stderr)
    return time.perf_counter() - began


def exit_status(run: Run) -> int:
    """1, with the reason on standard error, if training diverged."""
    if run.verdict == "diverged":
        print(f"neurosim: {verdict_text(run)}", file=sys.stderr)
    return int(run.verdict == "diverged")

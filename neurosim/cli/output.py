"""What commands print: JSON, aligned tables and progress."""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import numpy as np

from neurosim.cli import DIVERGED
from neurosim.engine.layers import Plan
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


def layer_weights(plan: Plan, matrix: Array) -> dict[str, Any]:
    """As a project file has them."""
    if not plan.rows:
        return {}
    biases = {"biases": listed(matrix[-1])} if plan.has_bias else {}
    return {"weights": listed(plan.written(matrix[: plan.bias])), **biases}


def aligned(rows: Sequence[Sequence[str]], widths: Sequence[int] = ()) -> list[str]:
    widths = widths or [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """On a terminal, a line of progress that is written over, and wiped at the end."""

    def write(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{text:60}\r", end="", file=sys.stderr, flush=True)

    try:
        yield write
    finally:
        write("")


@contextmanager
def per_cent() -> Iterator[Callable[[float], None]]:
    with status_line() as write:
        yield lambda share: write(f"{share:4.0%}")


def train(run: Run, epochs: int) -> float:
    """Train to this many epochs, with progress on a terminal. Returns the seconds spent."""
    problem, began = run.problem, time.perf_counter()
    stride = max(round(0.3 / run.seconds_per_update), 1)
    with status_line() as write:
        while run.epochs < epochs and not run.verdict:
            run.advance(min(problem.step_at(run.updates + stride), epochs * problem.count))
            write(tr("Epoch {n} of {all}", n=show_count(run.epochs), all=show_count(epochs)))
    return time.perf_counter() - began


def exit_status(run: Run) -> int:
    """If training diverged, the reason goes to standard error."""
    if run.verdict != "diverged":
        return 0
    tell([f"neurosim: {verdict_text(run)}"])
    return DIVERGED

"""Notes and progress, which go to standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from neurosim.lab.runs.run import Run
from neurosim.language import show_count, tr

_SECONDS_BETWEEN_REPORTS = 0.3


def print_notes(notes: Iterable[str]) -> None:
    """Print notes on standard error, so that they stay apart from a command's result."""
    for note in notes:
        print(note, file=sys.stderr)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that writes over one line of a terminal. The line is wiped at the end."""

    def write(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{text:60}\r", end="", file=sys.stderr, flush=True)

    try:
        yield write
    finally:
        write("")


@contextmanager
def percent_progress() -> Iterator[Callable[[float], None]]:
    """Yield a function that shows a share from 0 to 1 as a percentage on the status line."""
    with status_line() as write:
        yield lambda share: write(f"{share:4.0%}")


def train(run: Run, epochs: int) -> float:
    """Train to this many epochs, with progress on a terminal, and return the seconds spent."""
    compiled = run.compiled
    began = time.perf_counter()
    last_step = epochs * compiled.training_count
    stride = max(round(_SECONDS_BETWEEN_REPORTS / run.seconds_per_update), 1)
    with status_line() as write:
        while run.epochs < epochs and not run.verdict:
            run.advance(min(compiled.step_at(run.updates + stride), last_step))
            write(tr("Epoch {n} of {all}", n=show_count(run.epochs), all=show_count(epochs)))
    return time.perf_counter() - began

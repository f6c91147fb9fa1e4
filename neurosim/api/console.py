"""Notes and progress, which go to standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from neurosim.lab.runs.run import Run
from neurosim.language import show_count, tr


def tell(notes: Iterable[str]) -> None:
    """Notes go to standard error, apart from the result."""
    for note in notes:
        print(note, file=sys.stderr)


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
    compiled, began = run.compiled, time.perf_counter()
    stride = max(round(0.3 / run.seconds_per_update), 1)
    with status_line() as write:
        while run.epochs < epochs and not run.verdict:
            run.advance(
                min(compiled.step_at(run.updates + stride), epochs * compiled.training_count)
            )
            write(tr("Epoch {n} of {all}", n=show_count(run.epochs), all=show_count(epochs)))
    return time.perf_counter() - began

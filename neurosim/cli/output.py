"""What several commands print in the same way: JSON, aligned tables, and a run's divergence."""

from argparse import ArgumentParser
from collections.abc import Sequence

import msgspec

from neurosim.api.console import print_notes
from neurosim.cli import DIVERGED
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.stop_reasons import verdict_text
from neurosim.language import tr


def declare_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=tr("print JSON, at full precision"))


def as_json(value: object) -> str:
    """Return a value as JSON, with null for any number that is not finite."""
    return msgspec.json.encode(value).decode()


def aligned(rows: Sequence[Sequence[str]], widths: Sequence[int] = ()) -> list[str]:
    """Return a line for each row, with the cells right-aligned in columns."""
    widths = widths or [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]


def exit_status(run: Run) -> int:
    """Return the exit status for a run. If it diverged, print the reason on standard error."""
    if run.verdict != "diverged":
        return 0
    print_notes([f"neurosim: {verdict_text(run)}"])
    return DIVERGED

"""The --force flag, without which a command does not replace a file that holds something else."""

from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager

from neurosim.language import tr
from neurosim.project.files import safe_writing


def declare_force(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--force", action="store_true", help=tr("replace a file that holds something else")
    )


def guarding(arguments: Namespace, *paths: str | None) -> AbstractContextManager[None]:
    """Return a context in which these files are not replaced, unless --force was given."""
    return safe_writing.sparing(() if arguments.force else filter(None, paths))

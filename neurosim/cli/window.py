"""`neurosim [FILE]`: open the window."""

import os
import sys
from argparse import ArgumentParser, Namespace

from neurosim.language import InputError, tr


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help=tr("a project, a data file, or a folder or zip of pictures"),
    )


def need_display() -> None:
    """Raise InputError if there is no display, since Qt would abort without one."""
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, names)):
        raise InputError(tr("There is no display on which to open the window."))


def run(arguments: Namespace) -> int:
    need_display()
    from neurosim.ui.shell.application import launch

    return launch(arguments.file, arguments.language)

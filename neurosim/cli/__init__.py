"""The `neurosim` command. Each subcommand is a module here, imported only when it is used."""

import argparse
import errno
import gc
import importlib
import io
import locale
import os
import stat
import sys
from collections.abc import Sequence
from typing import NoReturn, TextIO

from neurosim import __version__
from neurosim.language import EpochsError, InputError, tr, tr_noop, translation
from neurosim.project import site_settings

# Exit statuses.
DIVERGED = 1
BAD_INPUT = 2
_INTERRUPTED = 130

# Each module has `declare(parser)` for its arguments, and `run(arguments)` for the exit status.
COMMANDS = {
    "steps": tr_noop("print the step table from the start of the run"),
    "train": tr_noop("train, and print the scores"),
    "data": tr_noop("say how a data file is read"),
    "predict": tr_noop("print a saved project's predictions for a data file, as CSV"),
    "write": tr_noop("let a saved language model go on from a start"),
    "tune": tr_noop("compare settings by cross-validation"),
    "export": tr_noop("write the step table, a report or the trained network to a file"),
    "worksheet": tr_noop("print a different worksheet for each student, and the key"),
    "handout": tr_noop("hand a lesson out as projects, web pages and paper"),
    "mark": tr_noop("mark the hand-ins, and write the register"),
    "lessons": tr_noop("list the lessons"),
    "check": tr_noop("check that neurosim works on this computer"),
}


class Parser(argparse.ArgumentParser):
    """An argument parser that reports a mistake as bad input, rather than exiting."""

    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, and return its exit status."""
    # A second BLAS thread gains little, changes the last bits, and takes the window's core.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    # By default Python looks for garbage after every 700 objects: a tenth of a short command.
    gc.set_threshold(100_000)
    # neurosim.exe has no console, and Python then gives it no streams.
    sys.stdout = sys.stdout or _null_stream()
    sys.stderr = sys.stderr or _null_stream()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    status = 0
    try:
        try:
            status = _run(list(sys.argv[1:] if argv is None else argv))
        except InputError as error:
            status = BAD_INPUT
            flag = f" (--epochs {error.epochs})" if isinstance(error, EpochsError) else ""
            print(f"neurosim: {error}{flag}", file=sys.stderr)
        finally:
            # Left until Python ends, a closed pipe would be reported as a fault.
            sys.stdout.flush()
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        # The reader has gone, as after `| head`. Whatever is still buffered goes nowhere.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status


def _null_stream() -> TextIO:
    return open(os.devnull, "w", encoding="utf-8")


def _is_closed_pipe(error: OSError) -> bool:
    """Return whether an error means that the reader of our output has gone.

    Windows reports that as an invalid argument, as it does a file on a share that has dropped.
    """
    if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
        streams = (sys.stdout, sys.stderr)
        return any(stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode) for stream in streams)
    return isinstance(error, BrokenPipeError)


def _run(argv: list[str]) -> int:
    """Choose the language, and then parse the arguments and run the command that they name."""
    # argparse translates its own words with this function.
    vars(argparse)["_"] = tr
    translation.use(_system_language())
    common = Parser(add_help=False, allow_abbrev=False)
    common.add_argument("--language", choices=list(translation.LANGUAGES))
    chosen, argv = common.parse_known_args(argv)
    if chosen.language:
        translation.use(chosen.language)
    command = argv.pop(0) if argv and argv[0] in COMMANDS else None
    listed = "\n".join(f"  {name:10} {tr(text)}" for name, text in COMMANDS.items())
    parser = Parser(
        prog=f"neurosim {command or ''}".strip(),
        description=tr(COMMANDS[command]) if command else tr("open the window"),
        epilog=None if command else f"{tr('commands')}:\n{listed}",
        parents=[common],
        allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"neurosim {__version__}")
    module = importlib.import_module(f"neurosim.cli.{command or 'window'}")
    module.declare(parser)
    return int(module.run(parser.parse_args(argv, chosen)))


def _system_language() -> str:
    """Return the code of the lab's language if it sets one, or else of the user's own."""
    named = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return site_settings.language() or translation.nearest(
        next(filter(None, named), None) or locale.setlocale(locale.LC_CTYPE)
    )


# The words of argparse that users can meet. They are listed only so that they get translated.
_ARGPARSE = (
    tr_noop("usage: "),
    tr_noop("positional arguments"),
    tr_noop("options"),
    tr_noop("show this help message and exit"),
    tr_noop("show program's version number and exit"),
    tr_noop("the following arguments are required: %s"),
    tr_noop("unrecognized arguments: %s"),
    tr_noop("argument %(argument_name)s: %(message)s"),
    tr_noop("expected one argument"),
    tr_noop("invalid choice: %(value)r (choose from %(choices)s)"),
)

"""`neurosim check`: tell a technician whether this PC is fine."""

import os
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from neurosim import __version__
from neurosim.cli import saving
from neurosim.cli.window import need_display
from neurosim.language import InputError, tr, translation
from neurosim.language.file_errors import cannot_open
from neurosim.project import site_settings

FAILED = 1


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--screenshot", metavar="PNG", help=tr("save a picture of the window"))
    saving.declare_force(parser)


def run(arguments: Namespace) -> int:
    need_display()
    print(f"neurosim {__version__}", flush=True)
    passed = [_run_step(tr("The lab's settings"), _check_site_settings)]
    try:
        from neurosim.ui.shell.check import SelfCheck
    except Exception as error:
        print(tr("A library is missing or damaged: {cause}", cause=error))
        passed.append(False)
    else:
        with _scratch_home() as folder:
            self_check = SelfCheck(folder)
            try:
                for title, step in self_check.steps().items():
                    passed.append(_run_step(tr(title), step, self_check.watching))
                if arguments.screenshot and self_check.window:
                    with saving.guarding(arguments, arguments.screenshot):
                        self_check.photograph(arguments.screenshot)
            finally:
                self_check.close()
    if all(passed):
        print(tr("neurosim works on this computer."))
        return 0
    print(tr("neurosim is not ready on this computer. Fix the problems above, and check again."))
    return FAILED


def _run_step(
    title: str,
    step: Callable[[], str | None],
    watching: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> bool:
    """Run one step of the check, print how it went, and return whether it passed.

    `step` may return a remark to print. It runs inside the context `watching`.
    """
    try:
        with watching():
            remark = step()
    except Exception as error:
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        lines = [f"{tr('PROBLEM'):9}{title}", *str(cause).splitlines()]
        print(*lines, sep="\n" + " " * 11, flush=True)
        return False
    print(f"{'OK':9}{title}" + (f" ({remark})" if remark else ""), flush=True)
    return True


def _check_site_settings() -> str:
    """Return a summary of the lab's settings, or raise InputError with their mistakes."""
    settings = site_settings.read()
    if not settings.path:
        return tr("none; they would be in {path}", path=site_settings.place())
    mistakes = list(settings.mistakes)
    found = [settings.path]
    if settings.language:
        found.append(translation.LANGUAGES[settings.language].name)
    if settings.lessons:
        found.append(settings.lessons)
        try:
            os.listdir(settings.lessons)
        except OSError as error:
            mistakes.append(str(cannot_open(settings.lessons, error)))
    if mistakes:
        raise InputError("\n".join([settings.path, *mistakes]))
    return " · ".join(found)


@contextmanager
def _scratch_home() -> Iterator[str]:
    """Yield a temporary home, so that the user's preferences and recovered work stay untouched."""
    before = os.environ.get("NEUROSIM_HOME", "")
    with tempfile.TemporaryDirectory(prefix="neurosim-", ignore_cleanup_errors=True) as folder:
        os.environ["NEUROSIM_HOME"] = folder
        try:
            yield folder
        finally:
            os.environ["NEUROSIM_HOME"] = before

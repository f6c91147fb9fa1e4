"""`neurosim export`: write the step table, a report or the network to the file that OUT names.

The writer is looked up in `EXPORTS` by a use and the file's ending, as in "report.pdf". With no
use, ".py" is a NumPy script of the network and any other ending is the step table.
"""

import os
from argparse import ArgumentParser, Namespace

from msgspec.structs import replace

from neurosim.api import console, opening
from neurosim.cli import flags, output, saving
from neurosim.export.documents.report import PARTS
from neurosim.export.spreadsheets.plain_tables import unknown_suffix
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.language import tr
from neurosim.project.files import privacy, safe_writing
from neurosim.ui.files.printing import EXPORTS


def declare(parser: ArgumentParser) -> None:
    flags.declare_file(parser)
    parser.add_argument(
        "out", metavar="OUT", help=tr("the file to write: {all}", all=", ".join(_suffixes("")))
    )
    saving.declare_force(parser)
    kinds = parser.add_mutually_exclusive_group()
    for kind, text in (
        ("report", tr("write a report, as .pdf or .html")),
        ("torch", tr("write the .py script for PyTorch")),
        ("train", tr("write a PyTorch script that trains, as .py or .ipynb")),
        ("tikz", tr("write the network as a TikZ picture, in .tex")),
    ):
        kinds.add_argument(f"--{kind}", dest="use", action="store_const", const=kind, help=text)
    parser.add_argument("--author", metavar="TEXT", help=tr("the name on the report"))
    parser.add_argument("--words", metavar="TEXT", help=tr("the report's own words"))
    parser.add_argument(
        "--part", action="append", choices=PARTS, help=tr("put only these parts in the report")
    )


def run(arguments: Namespace) -> int:
    suffix = os.path.splitext(arguments.out)[1].lower()
    use = _use_of(arguments, suffix)
    if suffix not in _suffixes(use):
        raise unknown_suffix(arguments.out, _suffixes(use))
    is_step_table = suffix != ".py" and not use
    # A step table and a script that trains begin at the starting weights. The rest show the result.
    from_start = is_step_table or use == "train"
    with saving.guarding(arguments, arguments.out):
        safe_writing.check_writable(arguments.out)
        options = flags.open_options(arguments)
        open_project = opening.open_file(arguments.file, options, from_start=from_start)
        if not from_start:
            open_project = _at_its_result(open_project, arguments, use)
            open_project = _with_report(open_project, arguments)
        with console.percent_progress() as progress:
            EXPORTS[use + suffix].write(open_project, arguments.out, progress)
    console.print_notes(filter(None, [privacy.export_warning(open_project.project, use)]))
    live_run = open_project.run
    last_step = open_project.project.training.epochs * live_run.compiled.training_count
    # It is no failure if the run diverged only after what was exported.
    if use == "train" or (is_step_table and last_step < live_run.step):
        return 0
    return output.exit_status(live_run)


def _use_of(arguments: Namespace, suffix: str) -> str:
    """Return what the file is for, as a flag says or implies; or "" if its ending says it all."""
    if arguments.use:
        return str(arguments.use)
    if arguments.author or arguments.words or arguments.part:
        return "report"
    return "train" if suffix == ".ipynb" else ""


def _suffixes(use: str) -> list[str]:
    """Return the endings of the files that can be written for a use such as "report"."""
    return [key.removeprefix(use) for key in EXPORTS if key.startswith(f"{use}.")]


def _with_report(open_project: OpenProject, arguments: Namespace) -> OpenProject:
    """Return the project with the author, the words and the parts that the flags give."""
    report = open_project.project.report
    if arguments.author:
        report = replace(report, author=arguments.author)
    if arguments.words:
        report = replace(report, text=arguments.words)
    if arguments.part:
        left_out = tuple(part for part in PARTS if part not in arguments.part)
        report = replace(report, left_out=left_out)
    return open_project._replace(project=replace(open_project.project, report=report))


def _at_its_result(open_project: OpenProject, arguments: Namespace, use: str) -> OpenProject:
    """Return the project at the weights to export, training it first if need be.

    A saved project's weights stay as they are, unless --epochs or a report asks for more.
    """
    if opening.is_project(arguments.file) and arguments.epochs is None:
        if open_project.run.step:
            return open_project
        if use != "report":
            console.print_notes(
                [tr("The project has not been trained, so these are its starting weights.")]
            )
            return open_project
    console.train(open_project.run, open_project.project.training.epochs)
    return open_project.at(Position(open_project.run.result_step))

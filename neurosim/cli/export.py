"""`neurosim export`: the step table, a report or the network, in the file that OUT names."""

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
    is_table = suffix != ".py" and not use
    with saving.guarding(arguments, arguments.out):
        safe_writing.check_writable(arguments.out)
        open_project = opening.open_file(
            arguments.file, flags.open_options(arguments), from_start=is_table or use == "train"
        )
        if not (is_table or use == "train"):
            open_project = _with_report(_at_its_result(open_project, arguments, use), arguments)
        with console.percent_progress() as progress:
            EXPORTS[use + suffix].write(open_project, arguments.out, progress)
    console.print_notes(filter(None, [privacy.export_warning(open_project.project, use)]))
    live = open_project.run
    is_cut_short = (
        is_table and open_project.project.training.epochs * live.compiled.training_count < live.step
    )
    return 0 if is_cut_short or use == "train" else output.exit_status(live)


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
    given = {key: value for key in ("author", "words") if (value := getattr(arguments, key))}
    if arguments.part:
        given["left_out"] = tuple(key for key in PARTS if key not in arguments.part)
    project = replace(open_project.project, report=replace(open_project.project.report, **given))
    return open_project._replace(project=project)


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

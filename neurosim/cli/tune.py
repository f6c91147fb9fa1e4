"""`neurosim tune`: cross-validate combinations of settings, and list them best first."""

from argparse import ArgumentParser, Namespace

from neurosim.api import console, opening
from neurosim.api.tuning import findings, run_tuning
from neurosim.cli import DIVERGED, flags, output
from neurosim.lab.score_texts import progress_text, result_columns
from neurosim.language import tr
from neurosim.project.settings.catalogue import TRIAL_SETTINGS


def declare(parser: ArgumentParser) -> None:
    flags.declare_file(parser)
    parser.add_argument(
        "--try",
        dest="trials",
        action="append",
        default=[],
        metavar="NAME=A,B",
        help=tr("values to try for one of: {names}", names=", ".join(TRIAL_SETTINGS)),
    )
    parser.add_argument("--folds", default="5", metavar="N", help=tr("how many folds; 5 at first"))
    parser.add_argument(
        "--sample", default="0", metavar="N", help=tr("try only this many combinations, at random")
    )
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    project = opening.open_file(arguments.file, flags.open_options(arguments)).project
    tuning = run_tuning(project, arguments.trials, arguments.folds, arguments.sample)
    if arguments.json:
        print(output.as_json(findings(tuning)))
    else:
        columns = result_columns(tuning, tuning.results)
        print("\n".join(output.aligned([list(columns), *zip(*columns.values(), strict=True)])))
        print(progress_text(tuning))
    if tuning.best:
        return 0
    console.print_notes([f"neurosim: {tr('Every combination diverged. Try lower rates.')}"])
    return DIVERGED

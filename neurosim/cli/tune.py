"""`neurosim tune`: cross-validate combinations of settings, and list them best first."""

from argparse import ArgumentParser, Namespace
from typing import Any

from neurosim.cli import DIVERGED, opening, output
from neurosim.lab.score_texts import progress_text, result_columns
from neurosim.lab.trials import SETTINGS, read_trials
from neurosim.lab.tuning import Result, Tuning
from neurosim.language import read_whole, tr


def declare(parser: ArgumentParser) -> None:
    opening.declare_file(parser)
    parser.add_argument(
        "--try",
        dest="trials",
        action="append",
        default=[],
        metavar="NAME=A,B",
        help=tr("values to try for one of: {names}", names=", ".join(SETTINGS)),
    )
    parser.add_argument("--folds", default="5", metavar="N", help=tr("how many folds; 5 at first"))
    parser.add_argument(
        "--sample", default="0", metavar="N", help=tr("try only this many combinations, at random")
    )
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    with opening.blaming("try"):
        trials = read_trials(arguments.trials) if arguments.trials else {}
    with opening.blaming("folds"):
        folds = read_whole(arguments.folds)
    with opening.blaming("sample"):
        sample = read_whole(arguments.sample)
    project = opening.open_bench(arguments).project
    tuning = Tuning(project, trials, folds, sample)
    _follow(tuning)
    results = tuning.results
    if arguments.json:
        print(output.as_json({"seconds": tuning.seconds, "results": [*map(_record, results)]}))
    else:
        columns = result_columns(tuning, results)
        print("\n".join(output.aligned([list(columns), *zip(*columns.values(), strict=True)])))
        print(progress_text(tuning))
    if tuning.best:
        return 0
    output.tell([f"neurosim: {tr('Every combination diverged. Try lower rates.')}"])
    return DIVERGED


def _follow(tuning: Tuning) -> None:
    tuning.start()
    try:
        with output.status_line() as write:
            while tuning.running:
                write(progress_text(tuning))
                tuning.wait(0.5)
    except KeyboardInterrupt:
        tuning.cancel()
        raise
    if tuning.failure:
        raise tuning.failure


def _record(result: Result) -> dict[str, Any]:
    return {
        "settings": result.candidate.settings,
        "loss": result.loss,
        "accuracy": result.accuracy,
        "spread": result.spread,
        "accuracy_spread": result.accuracy_spread,
        **({} if result.rmse is None else {"rmse": result.rmse}),
        "diverged": result.diverged,
        "folds": [fold.loss for fold in result.folds],
    }

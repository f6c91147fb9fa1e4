"""A report to hand in, of the parts that its author chose. It never opens the test set."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from textwrap import shorten
from typing import NamedTuple

from neurosim.data import text
from neurosim.data.encoding import pretty
from neurosim.data.split import TEST, TRAINING, UNUSED, VALIDATION
from neurosim.engine.settings import Training
from neurosim.export import blocks, plots
from neurosim.export.blocks import Block, Sheet, facts, heading, paragraph
from neurosim.export.grids import Grid
from neurosim.export.listing import Progress, counted
from neurosim.export.maps import network_figure
from neurosim.lab import sealing
from neurosim.lab.bench import Bench
from neurosim.lab.job import is_alike
from neurosim.lab.judging import Tally
from neurosim.lab.moment import Moment
from neurosim.lab.outcomes import outcomes
from neurosim.lab.score_texts import result_columns
from neurosim.lab.scoring import Report, report
from neurosim.lab.stages import Position
from neurosim.lab.tuning import Tuning
from neurosim.lab.verdicts import verdict_text
from neurosim.language import later, show, show_count, show_percent, tr, trn
from neurosim.project.document import ReportPart
from neurosim.project.plans import shown_shape
from neurosim.project.problem import Problem
from neurosim.teaching.conventions import conventions_of, joined
from neurosim.teaching.quantities import Book
from neurosim.teaching.vocabulary import OPTIMIZER_NAMES, RULE_NAMES, SET_NAMES

_MOST_CLASSES, _MOST_TRIED, _MOST_CONVENTIONS = 30, 60, 1500
# The kept runs, by the columns' titles. The window's side has the names of the settings.
RunsTable = Callable[[Bench], Mapping[str, Sequence[str]]]


class Subject(NamedTuple):
    """What is reported: the moment that a bench shows."""

    bench: Bench
    runs: RunsTable = lambda _: {}

    @property
    def moment(self) -> Moment:
        bench = self.bench
        return Moment(bench.run, Position(bench.position.step), threshold=bench.project.threshold)


def report_sheet(subject: Subject, progress: Progress = None) -> Sheet:
    wanted = [key for key in PARTS if key not in subject.bench.project.report.left_out]
    parts = {wanted[k]: part_blocks(subject, wanted[k]) for k in counted(len(wanted), progress)}
    return assembled(subject.bench, parts, {})


def part_blocks(subject: Subject, key: ReportPart) -> list[Block]:
    """Nothing, if the project has no such part."""
    title, make = PARTS[key]
    made = [*make(subject)]
    return [heading(tr(title)), *made] if made else []


def assembled(
    bench: Bench, parts: Mapping[ReportPart, list[Block]], figures: Mapping[str, bytes]
) -> Sheet:
    """`figures` are PNG pictures of views, by their titles."""
    form, title = bench.project.report, bench.project.title or tr("Report")
    found = [heading(title, 1), *[paragraph(form.author, "faint")] * bool(form.author)]
    found += [paragraph(words) for words in form.words.split("\n\n") if words.strip()]
    found += [block for key in PARTS if key not in form.left_out for block in parts.get(key, ())]
    found += [heading(tr("Figures"))] * bool(figures)
    for number, (name, png) in enumerate(figures.items(), 1):
        found.append(blocks.figure(png, tr("Figure {n}. {title}", n=number, title=name)))
    return Sheet(found, form.author or title, 9.5)


def _of_data(subject: Subject) -> Iterator[Block]:
    yield facts(_data(subject.bench.run.problem))


def _of_network(subject: Subject) -> Iterator[Block]:
    bench = subject.bench
    book, step = Book(bench.deciding, bench.project.notation), bench.position.step
    yield Block(network_figure(book, bench.run.weights(step)).svg(1, tr("Network")), is_small=True)
    yield facts(_settings(bench))
    notes = joined(conventions_of(bench.run, book, step))
    yield paragraph(shorten(notes, _MOST_CONVENTIONS, placeholder=" …"), "faint")


def _of_scores(subject: Subject) -> Iterator[Block]:
    bench = subject.bench
    problem, step = bench.deciding, bench.position.step
    weights, cutoff = bench.run.weights(step), problem.shape.heads[0].cutoff
    sets = {tr(SET_NAMES[k]): report(problem, weights, k) for k in (TRAINING, VALIDATION)}
    title = tr("at the threshold {value}", value=show(cutoff)) if cutoff else ""
    yield from score_table(problem, title, {name: each for name, each in sets.items() if each})
    yield paragraph(verdict_text(bench.run) if step == bench.run.result_step else "", "faint")
    figures = plots.loss_figure(bench), plots.regions_figure(problem, weights)
    yield from (Block(figure, is_small=True) for figure in figures if figure)


def score_table(problem: Problem, title: str, sets: Mapping[str, Report]) -> Iterator[Block]:
    columns = {"": [*sets], tr("Loss"): [show(each.loss) for each in sets.values()]}
    if shares := [show_percent(s.accuracy) for s in sets.values() if s.accuracy is not None]:
        columns[tr("Accuracy")] = shares
    errors = [show(each.rmse) for each in sets.values() if each.rmse is not None]
    if errors and not all(target.levels for target in problem.targets):
        columns["RMSE"] = errors
    return _table(title, columns)


def _of_runs(subject: Subject) -> Iterator[Block]:
    yield from _table("", subject.runs(subject.bench)) if subject.bench.kept else ()


def _of_tuning(subject: Subject) -> Iterator[Block]:
    project = subject.bench.project
    if outcome := next(
        (k for k in project.tuning.outcomes if is_alike(k.data, project.data)), None
    ):
        yield from tuning_table(Tuning.of(outcome), _MOST_TRIED)


def tuning_table(tuning: Tuning, most: int) -> Iterator[Block]:
    results = tuning.results
    about = tr("Mean ± standard deviation over {n} folds, the best first.", n=tuning.folds)
    if len(shown := results[:most]) < len(tuning.candidates):
        about += " " + tr("{n} of {most}", n=len(shown), most=len(tuning.candidates)) + "."
    ranks = {"": [str(rank) for rank in range(1, len(shown) + 1)]}
    return _table(about, ranks | result_columns(tuning, shown))


def _of_confusion(subject: Subject) -> Iterator[Block]:
    moment = subject.moment
    set = VALIDATION if moment.problem.examples.counts[VALIDATION] else TRAINING
    for index, target in enumerate(
        () if moment.shape.answers_each_position else moment.problem.targets
    ):
        if not (target.levels and len(classes := target.classes) <= _MOST_CLASSES):
            continue
        found = outcomes(moment, set, index)
        counts = found.confusion(len(classes))
        titles = [*classes, *[tr("none")] * bool(counts[:, -1].any())]
        tallies = [Tally.of(found.actual, found.predicted, k) for k in range(len(classes))]
        rows = [
            [
                name,
                *map(show_count, row[: len(titles)].tolist()),
                *("–" if k is None else show_percent(k) for k in (tally.recall, tally.precision)),
            ]
            for name, row, tally in zip(classes, counts, tallies, strict=True)
        ]
        about = tr("A row for each actual class, and a column for each predicted one.")
        title = f"{target.name} – {tr(SET_NAMES[set])}. {about}"
        yield from blocks.tables(
            Grid(title, ["", *titles, tr("Recall"), tr("Precision")], rows), 18
        )


def _of_test(subject: Subject) -> Iterator[Block]:
    project, moment = subject.bench.project, subject.moment
    if not project.test_opened:
        if moment.problem.examples.counts[TEST]:
            yield paragraph(tr("It has not been opened."))
        return
    if scores := sealing.seen(project, moment):
        yield from score_table(moment.problem, "", {tr(SET_NAMES[TEST]): scores})
    times = trn("It was opened {n} time.", "It was opened {n} times.", project.test_opened)
    yield paragraph(
        times if scores else f"{times} {tr('These weights have not been scored on it.')}"
    )


def _table(title: str, columns: Mapping[str, Sequence[str]]) -> Iterator[Block]:
    if rows := [*zip(*columns.values(), strict=True)]:
        yield from blocks.tables(Grid(title, [*columns], rows), 9)


def _data(problem: Problem) -> dict[str, str]:
    data, counts = problem.project.data, problem.examples.counts[:UNUSED]
    inputs = [*map(pretty, data.inputs), *data.features]
    listed = shorten(f"{show_count(len(inputs))}: {', '.join(inputs)}", 200, placeholder=" …")
    listed = shown_shape(data.image) if data.image else listed
    sets = (f"{tr(name)}: {show_count(n)}" for name, n in zip(SET_NAMES, counts, strict=False) if n)
    return {
        tr("Inputs"): text.described(data) if data.text else listed,
        tr("Target"): ", ".join(target.name for target in problem.targets),
        tr("Examples"): f"{show_count(sum(counts))} ({joined(sets)})",
    }


def _settings(bench: Bench) -> dict[str, str]:
    """Those that the weights have felt, in their order."""
    run, problem, step = bench.run, bench.run.problem, bench.position.step
    changed = (c.training for c in run.changes if 0 < c.update < problem.updates_at(step))
    felt = [_described(problem, each, step) for each in (run.in_force(0).training, *changed)]
    stories = {key: [k for k, _ in groupby(each[key] for each in felt)] for key in felt[0]}
    return {
        key: shorten(" → ".join(k), 120, placeholder=f" … {k[-1]}") for key, k in stories.items()
    }


def _described(problem: Problem, training: Training, step: int) -> dict[str, str]:
    rule = [tr(RULE_NAMES[training.rule])]
    rule += [tr(OPTIMIZER_NAMES[training.optimizer])] if training.optimizer != "sgd" else []
    amounts = {"L1": training.l1, "L2": training.l2, "dropout": max(problem.member.dropout)}
    sizes = "-".join(map(str, problem.shape.sizes))
    if problem.shape.has_positions:
        sizes = trn("{n} layer", "{n} layers", problem.shape.depth)
    count = trn("{n} weight or bias", "{n} weights and biases", problem.shape.count)
    return {
        tr("Rule"): ", ".join(rule),
        tr("Network"): f"{sizes}, {count}",
        tr("Rate"): show(training.rate, 6),
        tr("Batch"): show_count(problem.batch)
        + (f", {tr('shuffled')}" if training.shuffle else ""),
        tr("Epochs"): show(step / problem.count, 2),
        tr("Seed"): str(training.seed),
        tr("Regularization"): joined(f"{k} {show(v, 6)}" for k, v in amounts.items() if v) or "—",
    }


# For `tr`: each part's title; and what makes it.
PARTS: dict[ReportPart, tuple[str, Callable[[Subject], Iterator[Block]]]] = {
    "data": (later("Data"), _of_data),
    "network": (later("Network and training"), _of_network),
    "scores": (later("Scores"), _of_scores),
    "runs": (later("The runs compared"), _of_runs),
    "tuning": (later("Tuning"), _of_tuning),
    "confusion": (later("Confusion matrix"), _of_confusion),
    "test": (later("Test set"), _of_test),
}

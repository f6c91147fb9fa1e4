"""A report to hand in, of the parts that its author chose. It never opens the test set."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from textwrap import shorten

from neurosim.data.base import Data
from neurosim.data.split import TEST, TRAINING, VALIDATION
from neurosim.export.figures import plots
from neurosim.export.figures.layer_shapes import network_figure
from neurosim.export.figures.vector_figure import SvgFigure
from neurosim.export.number_tables import NumberTable
from neurosim.export.paper import blocks
from neurosim.export.paper.blocks import Block, SvgBlock, facts, heading, paragraph
from neurosim.export.paper.sheet import Sheet
from neurosim.export.step_listing import Progress, counted
from neurosim.lab.evaluation import test_scores
from neurosim.lab.evaluation.metrics import ClassCounts
from neurosim.lab.evaluation.set_predictions import outcomes
from neurosim.lab.experiments.background_job import is_alike
from neurosim.lab.experiments.tuning import Tuning
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run_scores import USUAL_THRESHOLD, scores_at
from neurosim.lab.runs.scoring import SetScores
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Position
from neurosim.lab.runs.stop_reasons import verdict_text
from neurosim.lab.score_texts import result_columns, threshold_column, threshold_text
from neurosim.language import show, show_count, show_percent, tr, tr_noop, trn
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import ReportPart
from neurosim.teaching.notation.conventions import conventions_of, joined
from neurosim.teaching.notation.quantities import NotationFormatter
from neurosim.teaching.run_description.comparing import differences, named_runs
from neurosim.teaching.run_description.of_data import DATA_SETTINGS
from neurosim.teaching.run_description.of_training import TRAINING_SETTINGS
from neurosim.teaching.run_description.setting import OFF, DescribedSetting, stretches_of
from neurosim.teaching.vocabulary import SET_NAMES

_MOST_CLASSES, _MOST_TRIED, _MOST_CONVENTIONS = 30, 60, 1500
_MOST_LETTERS, _MOST_CHANGES = 40, 12


def _snapshot(open_project: OpenProject) -> Snapshot:
    position = Position(open_project.position.step)
    return Snapshot(open_project.run, position, threshold=open_project.project.threshold)


def report_sheet(open_project: OpenProject, progress: Progress = None) -> Sheet:
    wanted = [key for key in PARTS if key not in open_project.project.report.left_out]
    parts = {
        wanted[k]: part_blocks(open_project, wanted[k]) for k in counted(len(wanted), progress)
    }
    return assembled(open_project, parts, {})


def part_blocks(open_project: OpenProject, key: ReportPart) -> list[Block]:
    """Nothing, if the project has no such part."""
    title, make = PARTS[key]
    made = [*make(open_project)]
    return [heading(tr(title)), *made] if made else []


def assembled(
    open_project: OpenProject, parts: Mapping[ReportPart, list[Block]], figures: Mapping[str, bytes]
) -> Sheet:
    """`figures` are PNG pictures of views, by their titles."""
    form, title = open_project.project.report, open_project.project.title or tr("Report")
    found = [blocks.title(title), *[paragraph(form.author, "faint")] * bool(form.author)]
    found += [paragraph(words) for words in form.words.split("\n\n") if words.strip()]
    found += [block for key in PARTS if key not in form.left_out for block in parts.get(key, ())]
    found += [heading(tr("Figures"))] * bool(figures)
    for number, (name, png) in enumerate(figures.items(), 1):
        found.append(blocks.screenshot(png, tr("Figure {n}. {title}", n=number, title=name)))
    return Sheet(found, form.author or title, 9.5)


def _of_data(open_project: OpenProject) -> Iterator[Block]:
    yield facts(_described(open_project, DATA_SETTINGS))


def _of_network(open_project: OpenProject) -> Iterator[Block]:
    formatter, step = (
        NotationFormatter(open_project.deciding, open_project.project.notation),
        open_project.position.step,
    )
    figure = network_figure(formatter, open_project.run.weights(step), SvgFigure)
    yield SvgBlock(figure.svg(tr("Network")))
    epochs = show(step / open_project.run.compiled.training_count, 2)
    yield facts(_described(open_project, TRAINING_SETTINGS) | {tr("Epochs"): epochs})
    notes = joined(conventions_of(open_project.run, formatter, step))
    yield paragraph(shorten(notes, _MOST_CONVENTIONS, placeholder=" …"), "faint")


def _of_scores(open_project: OpenProject) -> Iterator[Block]:
    compiled, step = open_project.deciding, open_project.position.step
    weights, scores = open_project.run.weights(step), _snapshot(open_project).scores_at(step)
    sets = {tr(SET_NAMES[set]): scores.report(set) for set in (TRAINING, VALIDATION)}
    yield from score_table(compiled, {name: each for name, each in sets.items() if each})
    yield paragraph(
        verdict_text(open_project.run) if step == open_project.run.result_step else "", "faint"
    )
    figures = plots.loss_figure(open_project), plots.regions_figure(compiled, weights)
    yield from (SvgBlock(figure) for figure in figures if figure)


def score_table(compiled: CompiledProject, sets: Mapping[str, SetScores]) -> Iterator[Block]:
    columns = {"": [*sets], tr("Loss"): [show(each.loss) for each in sets.values()]}
    if shares := [show_percent(s.accuracy) for s in sets.values() if s.accuracy is not None]:
        columns[tr("Accuracy")] = shares
    errors = [show(each.rmse) for each in sets.values() if each.rmse is not None]
    if errors and not all(target.levels for target in compiled.targets):
        columns["RMSE"] = errors
    threshold = compiled.architecture.heads[0].cutoff
    return _table(threshold_text(threshold) if threshold else "", columns)


def _of_runs(open_project: OpenProject) -> Iterator[Block]:
    """The runs on the same data as the project's, each scored at its result."""
    own = _table_of(open_project.project.data)
    names = named_runs(open_project)
    runs = [run for run in names if _table_of(run.compiled.project.data) == own]
    if len(runs) < 2:
        return
    columns, threshold = {"": [names[run] for run in runs]}, open_project.project.threshold
    for title, texts in differences(runs):
        columns[title] = [shorten(text, _MOST_LETTERS, placeholder=" …") for text in texts]
    columns[tr("Epochs")] = [
        show_count(run.result_step // run.compiled.training_count) for run in runs
    ]
    scores = [scores_at(run, run.result_step, threshold) for run in runs]
    for set in (TRAINING, VALIDATION):
        reports = [each.report(set) for each in scores]
        losses = [show(each.loss) if each else "" for each in reports]
        shares = [
            "" if not each or each.accuracy is None else show_percent(each.accuracy)
            for each in reports
        ]
        for name, texts in ((tr("Loss"), losses), (tr("Accuracy"), shares)):
            if any(texts):
                columns[f"{name}\n{tr(SET_NAMES[set])}"] = texts
    columns |= threshold_column(
        [run.compiled.takes_threshold for run in runs], threshold, threshold
    )
    yield from _table("", columns)


def _table_of(data: Data) -> object:
    """Return what is the same for runs on one table or text, however it is cut, split or scaled."""
    if data.text:
        return data.text.body
    return data.source, data.columns[: 2 if data.series else None]


def _of_tuning(open_project: OpenProject) -> Iterator[Block]:
    project = open_project.project
    if outcome := next(
        (k for k in project.tuning.outcomes if is_alike(k.data, project.data)), None
    ):
        yield from tuning_table(Tuning.of(outcome), _MOST_TRIED, project.threshold)


def tuning_table(tuning: Tuning, most: int, threshold: float = USUAL_THRESHOLD) -> Iterator[Block]:
    results = tuning.results
    about = tr("Mean ± standard deviation over {n} folds, the best first.", n=tuning.folds)
    if len(shown := results[:most]) < len(tuning.candidates):
        about += " " + tr("{n} of {most}", n=len(shown), most=len(tuning.candidates)) + "."
    ranks = {"": [str(rank) for rank in range(1, len(shown) + 1)]}
    return _table(about, ranks | result_columns(tuning, shown, threshold))


def _of_confusion(open_project: OpenProject) -> Iterator[Block]:
    snapshot = _snapshot(open_project)
    set = VALIDATION if snapshot.compiled.examples.counts[VALIDATION] else TRAINING
    for index, target in enumerate(
        () if snapshot.architecture.answers_each_position else snapshot.compiled.targets
    ):
        if not (target.levels and len(classes := target.classes) <= _MOST_CLASSES):
            continue
        found = outcomes(snapshot, set, index)
        counts = found.confusion(len(classes))
        titles = [*classes, *[tr("none")] * bool(counts[:, -1].any())]
        tallies = [ClassCounts.of(found.actual, found.predicted, k) for k in range(len(classes))]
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
            NumberTable(title, ["", *titles, tr("Recall"), tr("Precision")], rows), 18
        )


def _of_test(open_project: OpenProject) -> Iterator[Block]:
    project, snapshot = open_project.project, _snapshot(open_project)
    if not project.test_opened:
        if snapshot.compiled.examples.counts[TEST]:
            yield paragraph(tr("It has not been opened."))
        return
    if scores := test_scores.saved_scores_for(project, snapshot):
        yield from score_table(snapshot.compiled, {tr(SET_NAMES[TEST]): scores})
    times = trn("It was opened {n} time.", "It was opened {n} times.", project.test_opened)
    yield paragraph(
        times if scores else f"{times} {tr('These weights have not been scored on it.')}"
    )


def _table(title: str, columns: Mapping[str, Sequence[str]]) -> Iterator[Block]:
    if rows := [*zip(*columns.values(), strict=True)]:
        yield from blocks.tables(NumberTable(title, [*columns], rows), 9)


def _described(open_project: OpenProject, settings: Sequence[DescribedSetting]) -> dict[str, str]:
    """Return the settings that have shaped the weights on screen, with their changes in mid-run."""
    stretches, lines = stretches_of(open_project.run, open_project.position.step), {}
    for setting in settings:
        history = setting.history(stretches)
        if any(setting.is_basic or text not in (OFF, "0") for _, text in history):
            (_, first), *changes = history
            texts = [tr("{value} in epoch {n}", value=text, n=show_count(n)) for n, text in changes]
            if len(texts) > _MOST_CHANGES:
                skipped = len(texts) - _MOST_CHANGES + 1
                texts[-1 - skipped : -1] = [tr("({n} more changes)", n=show_count(skipped))]
            lines[tr(setting.title)] = " → ".join([first, *texts])
    return lines


# For `tr`: each part's title; and what makes it.
PARTS: dict[ReportPart, tuple[str, Callable[[OpenProject], Iterator[Block]]]] = {
    "data": (tr_noop("Data"), _of_data),
    "network": (tr_noop("Network and training"), _of_network),
    "scores": (tr_noop("Scores"), _of_scores),
    "runs": (tr_noop("The runs compared"), _of_runs),
    "tuning": (tr_noop("Tuning"), _of_tuning),
    "confusion": (tr_noop("Confusion matrix"), _of_confusion),
    "test": (tr_noop("Test set"), _of_test),
}

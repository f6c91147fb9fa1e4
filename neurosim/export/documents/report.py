"""A report to hand in, of the parts that its author chose. It never opens the test set."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from textwrap import shorten

from neurosim.data.split import TEST, TRAINING, VALIDATION
from neurosim.export.figures import plots
from neurosim.export.figures.network_diagram import network_figure
from neurosim.export.figures.vector_figure import SvgFigure
from neurosim.export.number_tables import NumberTable
from neurosim.export.paper import blocks
from neurosim.export.paper.blocks import Block, SvgBlock, facts, heading, paragraph
from neurosim.export.paper.sheet import Sheet
from neurosim.export.progress import Progress, range_with_progress
from neurosim.lab.evaluation import test_scores
from neurosim.lab.evaluation.metrics import ClassCounts
from neurosim.lab.evaluation.set_predictions import SetPredictions, outcomes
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
from neurosim.teaching.run_description.setting import OFF, DescribedSetting, segments_of
from neurosim.teaching.vocabulary import SET_NAMES

_MOST_CLASSES = 30
_MOST_TRIED = 60
_MOST_CHANGES = 12
# These two count letters.
_MOST_CONVENTIONS = 1500
_MOST_LETTERS = 40


def _snapshot(open_project: OpenProject) -> Snapshot:
    """Return the run as it is at the start of the step on screen."""
    position = Position(open_project.position.step)
    return Snapshot(open_project.run, position, threshold=open_project.project.threshold)


def report_sheet(open_project: OpenProject, progress: Progress = None) -> Sheet:
    """Return the report of the step on screen, with the parts that the project has chosen."""
    keys = [key for key in PARTS if key not in open_project.project.report.left_out]
    parts = {}
    for index in range_with_progress(len(keys), progress):
        parts[keys[index]] = part_blocks(open_project, keys[index])
    return assembled(open_project, parts, {})


def part_blocks(open_project: OpenProject, key: ReportPart) -> list[Block]:
    """Return one part of the report under its heading, or nothing if the project lacks it."""
    title, make = PARTS[key]
    content = list(make(open_project))
    return [heading(tr(title)), *content] if content else []


def assembled(
    open_project: OpenProject, parts: Mapping[ReportPart, list[Block]], figures: Mapping[str, bytes]
) -> Sheet:
    """Put a report together from its parts, and from PNG pictures of views by their titles."""
    form = open_project.project.report
    title = open_project.project.title or tr("Report")
    content = [blocks.title(title)]
    if form.author:
        content.append(paragraph(form.author, "faint"))
    content += [paragraph(part) for part in form.text.split("\n\n") if part.strip()]
    for key in PARTS:
        if key not in form.left_out:
            content += parts.get(key, [])
    if figures:
        content.append(heading(tr("Figures")))
    for number, (name, png) in enumerate(figures.items(), 1):
        content.append(blocks.screenshot(png, tr("Figure {n}. {title}", n=number, title=name)))
    return Sheet(content, footer=form.author or title, font_size=9.5)


def _data_part(open_project: OpenProject) -> Iterator[Block]:
    yield facts(_described(open_project, DATA_SETTINGS))


def _network_part(open_project: OpenProject) -> Iterator[Block]:
    formatter = NotationFormatter(open_project.compiled_at_threshold, open_project.project.notation)
    step = open_project.position.step
    figure = network_figure(formatter, open_project.run.weights(step), SvgFigure)
    yield SvgBlock(figure.svg(tr("Network")))
    epochs = show(step / open_project.run.compiled.training_count, 2)
    yield facts(_described(open_project, TRAINING_SETTINGS) | {tr("Epochs"): epochs})
    notes = joined(conventions_of(open_project.run, formatter, step))
    yield paragraph(shorten(notes, _MOST_CONVENTIONS, placeholder=" …"), "faint")


def _scores_part(open_project: OpenProject) -> Iterator[Block]:
    compiled = open_project.compiled_at_threshold
    step = open_project.position.step
    weights = open_project.run.weights(step)
    scores = _snapshot(open_project).scores_at(step)
    sets = {
        tr(SET_NAMES[set_index]): scores.report(set_index) for set_index in (TRAINING, VALIDATION)
    }
    yield from score_table(compiled, {name: report for name, report in sets.items() if report})
    yield paragraph(
        verdict_text(open_project.run) if step == open_project.run.result_step else "", "faint"
    )
    figures = plots.loss_figure(open_project), plots.regions_figure(compiled, weights)
    yield from (SvgBlock(figure) for figure in figures if figure)


def score_table(compiled: CompiledProject, sets: Mapping[str, SetScores]) -> Iterator[Block]:
    """Yield a table with a row of scores for each named set of examples."""
    columns = {"": [*sets], tr("Loss"): [show(report.loss) for report in sets.values()]}
    if shares := [show_percent(s.accuracy) for s in sets.values() if s.accuracy is not None]:
        columns[tr("Accuracy")] = shares
    errors = [show(report.rmse) for report in sets.values() if report.rmse is not None]
    if errors and not all(target.is_class for target in compiled.targets):
        columns["RMSE"] = errors
    threshold = compiled.architecture.heads[0].cutoff
    return _table(threshold_text(threshold) if threshold else "", columns)


def _runs_part(open_project: OpenProject) -> Iterator[Block]:
    """Yield a table of the runs on the project's data, each scored at its result."""
    shown_table = open_project.project.data.source_key()
    names = named_runs(open_project)
    runs = [run for run in names if run.compiled.project.data.source_key() == shown_table]
    if len(runs) < 2:
        return
    columns = {"": [names[run] for run in runs]}
    threshold = open_project.project.threshold
    for title, texts in differences(runs):
        columns[title] = [shorten(text, _MOST_LETTERS, placeholder=" …") for text in texts]
    columns[tr("Epochs")] = [
        show_count(run.result_step // run.compiled.training_count) for run in runs
    ]
    scores = [scores_at(run, run.result_step, threshold) for run in runs]
    for set_index in (TRAINING, VALIDATION):
        reports = [run_scores.report(set_index) for run_scores in scores]
        losses = [show(report.loss) if report else "" for report in reports]
        shares = [
            show_percent(report.accuracy) if report and report.accuracy is not None else ""
            for report in reports
        ]
        for name, texts in ((tr("Loss"), losses), (tr("Accuracy"), shares)):
            if any(texts):
                columns[f"{name}\n{tr(SET_NAMES[set_index])}"] = texts
    columns |= threshold_column(
        [run.compiled.takes_threshold for run in runs], threshold, threshold
    )
    yield from _table("", columns)


def _tuning_part(open_project: OpenProject) -> Iterator[Block]:
    project = open_project.project
    for outcome in project.tuning.outcomes:
        if is_alike(outcome.data, project.data):
            yield from tuning_table(Tuning.of(outcome), _MOST_TRIED, project.threshold)
            return


def tuning_table(tuning: Tuning, most: int, threshold: float = USUAL_THRESHOLD) -> Iterator[Block]:
    """Yield a table of the best settings that a tuning tried, with at most `most` rows."""
    results = tuning.results
    about = tr("Mean ± standard deviation over {n} folds, the best first.", n=tuning.folds)
    if len(shown := results[:most]) < len(tuning.candidates):
        about += " " + tr("{n} of {most}", n=len(shown), most=len(tuning.candidates)) + "."
    ranks = {"": [str(rank) for rank in range(1, len(shown) + 1)]}
    return _table(about, ranks | result_columns(tuning, shown, threshold))


def _confusion_part(open_project: OpenProject) -> Iterator[Block]:
    snapshot = _snapshot(open_project)
    set_index = VALIDATION if snapshot.compiled.examples.counts[VALIDATION] else TRAINING
    if snapshot.architecture.answers_each_position:
        return
    for index, target in enumerate(snapshot.compiled.targets):
        if target.is_class and len(target.classes) <= _MOST_CLASSES:
            about = tr("A row for each actual class, and a column for each predicted one.")
            title = f"{target.name} – {tr(SET_NAMES[set_index])}. {about}"
            table = _confusion_table(title, outcomes(snapshot, set_index, index), target.classes)
            yield from blocks.tables(table, most_columns=18)


def _confusion_table(
    title: str, predictions: SetPredictions, classes: Sequence[str]
) -> NumberTable:
    counts = predictions.confusion(len(classes))
    # The last column counts the examples for which no class was predicted.
    titles = [*classes, tr("none")] if counts[:, -1].any() else list(classes)
    rows = []
    for index, name in enumerate(classes):
        row = [name, *map(show_count, counts[index, : len(titles)].tolist())]
        class_counts = ClassCounts.of(predictions.actual, predictions.predicted, index)
        for share in (class_counts.recall, class_counts.precision):
            row.append("–" if share is None else show_percent(share))
        rows.append(row)
    return NumberTable(title, ["", *titles, tr("Recall"), tr("Precision")], rows)


def _test_part(open_project: OpenProject) -> Iterator[Block]:
    """Yield how often the test set was opened, and any scores of these weights from then."""
    project = open_project.project
    snapshot = _snapshot(open_project)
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
    segments = segments_of(open_project.run, open_project.position.step)
    lines = {}
    for setting in settings:
        history = setting.history(segments)
        if any(setting.is_basic or text not in (OFF, "0") for _, text in history):
            (_, first), *changes = history
            texts = [tr("{value} in epoch {n}", value=text, n=show_count(n)) for n, text in changes]
            if len(texts) > _MOST_CHANGES:
                skipped = len(texts) - _MOST_CHANGES + 1
                texts[-1 - skipped : -1] = [tr("({n} more changes)", n=show_count(skipped))]
            lines[tr(setting.title)] = " → ".join([first, *texts])
    return lines


# Each part has a title, still to be translated, and a function that yields its blocks.
PARTS: dict[ReportPart, tuple[str, Callable[[OpenProject], Iterator[Block]]]] = {
    "data": (tr_noop("Data"), _data_part),
    "network": (tr_noop("Network and training"), _network_part),
    "scores": (tr_noop("Scores"), _scores_part),
    "runs": (tr_noop("The runs compared"), _runs_part),
    "tuning": (tr_noop("Tuning"), _tuning_part),
    "confusion": (tr_noop("Confusion matrix"), _confusion_part),
    "test": (tr_noop("Test set"), _test_part),
}

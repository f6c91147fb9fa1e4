"""A one-page report of an experiment. It never opens the test set."""

from itertools import groupby
from textwrap import shorten

import numpy as np

from neurosim.data import text
from neurosim.data.encoding import pretty
from neurosim.data.split import TRAINING, UNUSED, VALIDATION, sample
from neurosim.engine.pencil import Array, floats
from neurosim.engine.scores import answer, true_classes
from neurosim.export.drawing import FAINT, GREY, MARGIN, WIDTH, Page
from neurosim.export.figures import Axes, Frame, draw_legend, draw_mark, draw_network, ticks
from neurosim.export.listing import Progress
from neurosim.export.maps import draw_maps
from neurosim.export.tables import write_web_page
from neurosim.lab.bench import Bench
from neurosim.lab.history import LOSS
from neurosim.lab.scoring import is_sampled, report
from neurosim.lab.verdicts import verdict_text
from neurosim.language import show, show_count, show_percent, tr, trn
from neurosim.project.problem import Problem
from neurosim.project.writing import Path
from neurosim.teaching.conventions import conventions_of
from neurosim.teaching.quantities import Book
from neurosim.teaching.vocabulary import OPTIMIZER_NAMES, RULE_NAMES, SET_NAMES

_ROOM = WIDTH - 2 * MARGIN
_HALF = (_ROOM - 24) / 2
_RIGHT = MARGIN + _HALF + 24
_MOST_POINTS, _CURVE_POINTS, _SQUARES = 500, 400, 120
# They differ in lightness too, for a black and white printer.
_REGIONS = ("#fff6e5", "#b9d3ee", "#d5ecd0", "#e3b9c9", "#e6e0f5", "#d9cfa8", "#c4e6e6", "#cccccc")
_SHADES = ("#fafcff", "#e8f0f9", "#d6e4f3", "#c2d7ed", "#aec9e6", "#99bbdf", "#84add8", "#6f9ed0")


def write_report_html(bench: Bench, path: Path, progress: Progress = None) -> None:
    write_web_page(path, bench.project.title or tr("Report"), report_pages(bench, progress))


def report_pages(bench: Bench, progress: Progress = None) -> list[str]:
    """The run at the moment that the bench shows."""
    run, step, page = bench.run, bench.position.step, Page()
    problem, weights = bench.deciding, run.weights(step)
    book = Book(problem, bench.project.notation)
    page.text(MARGIN, MARGIN + 16, bench.project.title or tr("Report"), 18, bold=True, room=_ROOM)
    _facts(page, MARGIN, 80, tr("Data"), _data(problem))
    _facts(page, _RIGHT, 80, tr("Training"), _settings(bench))
    notes = " · ".join(conventions_of(run, book, step))
    page.paragraph(MARGIN, 194, notes[:260] + ("…" if len(notes) > 260 else ""), _ROOM, 8)
    _section(page, MARGIN, 242, tr("Network"), _ROOM)
    wide = min(_ROOM, 170 * problem.shape.depth + 64)
    if problem.shape.has_positions:
        draw_maps(page, Frame((WIDTH - wide) / 2, 254, wide, 180), book)
    else:
        draw_network(page, Frame((WIDTH - wide) / 2, 254, wide, 180), book, weights)
    if progress:
        progress(0.2)
    _scores(page, 456, problem, weights)
    page.paragraph(MARGIN, 510, verdict_text(run) if step == run.result_step else "", _ROOM, 8)
    if progress:
        progress(0.7)
    data = problem.project.data
    columns = [data.columns.index(name) for name in data.inputs]
    flat = len(columns) == 2 and not any(map(data.is_category, columns))
    flat &= not (data.sequence or data.sentences or data.series)
    _section(page, MARGIN, 554, tr("Loss"), _HALF if flat else _ROOM)
    _losses(page, Frame(MARGIN, 564, _HALF if flat else _ROOM, 228), bench)
    if flat:
        _section(page, _RIGHT, 554, tr("Regions"), _HALF)
        _regions(page, Frame(_RIGHT, 564, _HALF, 228), problem, weights, columns)
    return [page.svg()]


def _section(page: Page, x: float, y: float, title: str, width: float) -> None:
    page.text(x, y, title, 11, bold=True)
    page.lines([[(x, y + 5), (x + width, y + 5)]], 0.8)


def _facts(page: Page, x: float, y: float, title: str, facts: dict[str, str]) -> None:
    _section(page, x, y, title, _HALF)
    for number, (label, value) in enumerate(facts.items()):
        page.text(x, y + 20 + 14 * number, label, colour=GREY, room=84)
        page.text(x + 88, y + 20 + 14 * number, value, room=_HALF - 88)


def _data(problem: Problem) -> dict[str, str]:
    data, counts = problem.project.data, problem.examples.counts[:UNUSED]
    inputs = [*map(pretty, data.inputs), *data.features]
    listed = shorten(f"{show_count(len(inputs))}: {', '.join(inputs)}", 36, placeholder=" …")
    return {
        tr("Inputs"): text.described(data) if data.text else listed,
        tr("Target"): ", ".join(target.name for target in problem.targets),
        tr("Examples"): show_count(sum(counts)),
        **{f"– {tr(name)}": show_count(n) for name, n in zip(SET_NAMES, counts, strict=False) if n},
    }


def _settings(bench: Bench) -> dict[str, str]:
    problem, training = bench.run.problem, bench.run.in_force(bench.position.step).training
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
        tr("Epochs"): show(bench.position.step / problem.count, 2),
        tr("Seed"): str(training.seed),
        tr("Regularization"): " · ".join(f"{k} {show(v, 6)}" for k, v in amounts.items() if v)
        or "—",
    }


def _scores(page: Page, y: float, problem: Problem, weights: Array) -> None:
    title, cutoff = tr("Scores"), problem.shape.heads[0].cutoff
    title += f", {tr('at the threshold {value}', value=show(cutoff))}" if cutoff else ""
    _section(page, MARGIN, y, title, _ROOM)
    for set in (TRAINING, VALIDATION):
        if scores := report(problem, weights, set):
            texts = [f"{tr('loss')} {show(scores.loss)}"]
            if scores.accuracy is not None:
                texts.append(tr("{share} right", share=show_percent(scores.accuracy)))
            if scores.rmse is not None and not all(target.levels for target in problem.targets):
                texts.append(tr("typical error (RMSE) {error}", error=show(scores.rmse)))
            page.text(MARGIN, y + 23 + 17 * set, tr(SET_NAMES[set]), 10, colour=GREY)
            for k, score in enumerate(texts):
                page.text(MARGIN + 88 + 110 * k, y + 23 + 17 * set, score, 10)


def _losses(page: Page, frame: Frame, bench: Bench) -> None:
    problem = bench.run.problem
    losses = bench.run.curves.scores[:, :, LOSS]
    epochs = np.unique(np.linspace(0, len(losses) - 1, _CURVE_POINTS).round().astype(int))
    highest = losses[np.isfinite(losses)].max()
    axes = Axes(page, frame, ticks(0, len(losses) - 1, 5, True), ticks(0, highest, 5))
    name = tr("mean loss, on a sample") if is_sampled(problem) else tr("mean loss")
    axes.rule([tr("epoch"), name])
    for set in (TRAINING, VALIDATION):
        if problem.examples.counts[set]:
            axes.curve(epochs.tolist(), losses[epochs, set].tolist(), dashed=bool(set))
            x, y = axes.area.x + 110 * set, frame.y + frame.height + 9
            page.lines([[(x, y - 3), (x + 17, y - 3)]], 1.2, dashed=bool(set))
            page.text(x + 22, y, tr(SET_NAMES[set]), 8)


def _regions(
    page: Page, frame: Frame, problem: Problem, weights: Array, columns: list[int]
) -> None:
    """The first target's answer all over the plane, under the training examples."""
    data, head, target = problem.project.data, problem.shape.heads[0], problem.targets[0]
    shown = problem.examples.places[
        sample(data, problem.examples.rows[: problem.count], _MOST_POINTS)
    ]
    points = data.rows.values[problem.examples.rows[shown]][:, columns]
    points = np.where(np.isnan(points), problem.encoder.fill[columns], points)
    across, up = (ticks(v.min() - np.ptp(v) / 20, v.max() + np.ptp(v) / 20, 8) for v in points.T)
    axes = Axes(page, frame, across, up)
    middles = (np.arange(_SQUARES) + 0.5) / _SQUARES
    cells = np.tile(problem.encoder.fill, (_SQUARES**2, 1))
    cells[:, columns[0]] = np.tile(across[0] + middles * (across[-1] - across[0]), _SQUARES)
    cells[:, columns[1]] = np.repeat(up[-1] - middles * (up[-1] - up[0]), _SQUARES)
    inputs = problem.encoder.encode(cells)
    known = np.asarray(np.isfinite(inputs).all(axis=1))
    answers = answer(problem.shape, weights, np.where(known[:, None], inputs, 0))
    if head.levels:
        kinds, fills = answers.classes[0], _REGIONS
        marks = true_classes(head, problem.wanted[shown].T).astype(int)
        draw_legend(page, axes.area.x, frame.y + frame.height + 9, target.classes, axes.area.width)
    else:
        values = np.nan_to_num(target.decode(answers.outputs[head.first]))
        edges = np.linspace(values.min(), values.max(), len(_SHADES) + 1)
        kinds, fills, marks = np.digitize(values, edges[1:-1]), _SHADES, 0 * shown
        scale = tr(
            "from {low} (light) to {high} (dark)", low=show(edges[0], 2), high=show(edges[-1], 2)
        )
        page.text(axes.area.x, frame.y + frame.height + 9, f"{target.name}: {scale}", 8, room=210)
    wide, tall = axes.area.width / _SQUARES, axes.area.height / _SQUARES
    for line, row in enumerate(np.where(known, kinds, -1).reshape(_SQUARES, -1).tolist()):
        x = axes.area.x
        for kind, run in groupby(row):
            width = wide * len(list(run))
            # Each strip runs under the next, so that no seam shows between them.
            height = tall * min(2, _SQUARES - line)
            fill = FAINT if kind < 0 else fills[kind % len(fills)]
            page.box(x, axes.area.y + tall * line, width, height, fill)
            x += width
    axes.rule([pretty(data.columns[column]) for column in columns], 0)
    for point, mark in zip(floats(points).tolist(), marks.tolist(), strict=True):
        draw_mark(page, axes.at(*point), mark, 3.2 if len(points) < 30 else 1.8)

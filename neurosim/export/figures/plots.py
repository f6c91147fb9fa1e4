"""A run's loss and its regions, as figures for a report or a notebook."""

from itertools import groupby

import numpy as np

from neurosim.data.columns import pretty
from neurosim.data.split import TRAINING, VALIDATION, sample
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import answer, true_classes
from neurosim.export.figures.diagrams import Axes, draw_legend, draw_mark, ticks
from neurosim.export.figures.vector_figure import FigureFrame, SvgFigure
from neurosim.export.paper.page import LIGHT_GREY
from neurosim.lab.runs.history import LOSS
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.scoring import is_sampled
from neurosim.language import show, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.teaching.vocabulary import SET_NAMES

_MOST_POINTS, _CURVE_POINTS, _SQUARES = 500, 400, 120
# They differ in lightness too, for a black and white printer.
_REGIONS = ("#fff6e5", "#b9d3ee", "#d5ecd0", "#e3b9c9", "#e6e0f5", "#d9cfa8", "#c4e6e6", "#cccccc")
_SHADES = ("#fafcff", "#e8f0f9", "#d6e4f3", "#c2d7ed", "#aec9e6", "#99bbdf", "#84add8", "#6f9ed0")


_SIZE = 246, 225


def loss_figure(open_project: OpenProject) -> str:
    figure = SvgFigure(*_SIZE)
    _losses(figure, FigureFrame(0, 0, figure.width - 4, figure.height - 14), open_project)
    return figure.svg(tr("Loss"))


def regions_figure(compiled: CompiledProject, weights: Array) -> str:
    """Nothing, unless the inputs are two numbers."""
    data, figure = compiled.project.data, SvgFigure(*_SIZE)
    columns = [data.columns.index(name) for name in data.inputs]
    if len(columns) != 2 or any(map(data.is_category, columns)) or not data.has_separate_inputs:
        return ""
    _regions(
        figure, FigureFrame(0, 0, figure.width - 4, figure.height - 14), compiled, weights, columns
    )
    return figure.svg(tr("Regions"))


def _losses(figure: SvgFigure, frame: FigureFrame, open_project: OpenProject) -> None:
    compiled = open_project.run.compiled
    losses = open_project.run.curves.scores[:, :, LOSS]
    epochs = np.unique(np.linspace(0, len(losses) - 1, _CURVE_POINTS).round().astype(int))
    highest = losses[np.isfinite(losses)].max()
    axes = Axes(figure, frame, ticks(0, len(losses) - 1, 5, True), ticks(0, highest, 5))
    name = tr("mean loss, on a sample") if is_sampled(compiled) else tr("mean loss")
    axes.rule([tr("epoch"), name])
    for set in (TRAINING, VALIDATION):
        if compiled.examples.counts[set]:
            axes.curve(epochs.tolist(), losses[epochs, set].tolist(), dashed=bool(set))
            x, y = axes.area.x + 110 * set, frame.y + frame.height + 9
            figure.lines([[(x, y - 3), (x + 17, y - 3)]], 1.2, dashed=bool(set))
            figure.text(x + 22, y, tr(SET_NAMES[set]), 8)


def _regions(
    figure: SvgFigure,
    frame: FigureFrame,
    compiled: CompiledProject,
    weights: Array,
    columns: list[int],
) -> None:
    """The first target's answer all over the plane, under the training examples."""
    data, head, target = compiled.project.data, compiled.architecture.heads[0], compiled.targets[0]
    shown = compiled.examples.places[
        sample(data, compiled.examples.rows[: compiled.training_count], _MOST_POINTS)
    ]
    points = data.rows.values[compiled.examples.rows[shown]][:, columns]
    points = np.where(np.isnan(points), compiled.encoder.fill[columns], points)
    across, up = (ticks(v.min() - np.ptp(v) / 20, v.max() + np.ptp(v) / 20, 8) for v in points.T)
    axes = Axes(figure, frame, across, up)
    middles = (np.arange(_SQUARES) + 0.5) / _SQUARES
    cells = np.tile(compiled.encoder.fill, (_SQUARES**2, 1))
    cells[:, columns[0]] = np.tile(across[0] + middles * (across[-1] - across[0]), _SQUARES)
    cells[:, columns[1]] = np.repeat(up[-1] - middles * (up[-1] - up[0]), _SQUARES)
    inputs = compiled.encoder.encode(cells)
    known = np.asarray(np.isfinite(inputs).all(axis=1))
    answers = answer(compiled.architecture, weights, np.where(known[:, None], inputs, 0))
    if head.levels:
        kinds, fills = answers.classes[0], _REGIONS
        marks = true_classes(head, compiled.target_values[shown].T).astype(int)
        draw_legend(
            figure, axes.area.x, frame.y + frame.height + 9, target.classes, axes.area.width
        )
    else:
        values = np.nan_to_num(target.decode(answers.outputs[head.first]))
        edges = np.linspace(values.min(), values.max(), len(_SHADES) + 1)
        kinds, fills, marks = np.digitize(values, edges[1:-1]), _SHADES, 0 * shown
        scale = tr(
            "from {low} (light) to {high} (dark)", low=show(edges[0], 2), high=show(edges[-1], 2)
        )
        figure.text(
            axes.area.x, frame.y + frame.height + 9, f"{target.name}: {scale}", 8, max_width=210
        )
    wide, tall = axes.area.width / _SQUARES, axes.area.height / _SQUARES
    for line, row in enumerate(np.where(known, kinds, -1).reshape(_SQUARES, -1).tolist()):
        x = axes.area.x
        for kind, run in groupby(row):
            width = wide * len(list(run))
            # Each strip runs under the next, so that no seam shows between them.
            height = tall * min(2, _SQUARES - line)
            fill = LIGHT_GREY if kind < 0 else fills[kind % len(fills)]
            figure.fill_rectangle(x, axes.area.y + tall * line, width, height, fill)
            x += width
    axes.rule([pretty(data.columns[column]) for column in columns], 0)
    for point, mark in zip(floats(points).tolist(), marks.tolist(), strict=True):
        draw_mark(figure, axes.at(*point), mark, 3.2 if len(points) < 30 else 1.8)

"""A run's loss and its regions, as figures for a report or a notebook."""

from itertools import groupby

import numpy as np

from neurosim.data.columns import textbook_name
from neurosim.data.split import TRAINING, VALIDATION, stratified_sample
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import answer, true_classes
from neurosim.export.figures.axes import Axes, draw_legend, draw_mark, ticks
from neurosim.export.figures.vector_figure import FigureFrame, SvgFigure
from neurosim.export.paper.page import LIGHT_GREY
from neurosim.lab.runs.history import LOSS
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.scoring import is_sampled
from neurosim.language import show, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.teaching.vocabulary import SET_NAMES

_MOST_POINTS = 500
_CURVE_POINTS = 400
# The regions are worked out on a grid with this many squares along each side.
_SQUARES = 120
# The classes' colours differ in lightness too, for a black and white printer.
_REGIONS = ("#fff6e5", "#b9d3ee", "#d5ecd0", "#e3b9c9", "#e6e0f5", "#d9cfa8", "#c4e6e6", "#cccccc")
# These go from the lowest answer to the highest, for a target that is a number.
_SHADES = ("#fafcff", "#e8f0f9", "#d6e4f3", "#c2d7ed", "#aec9e6", "#99bbdf", "#84add8", "#6f9ed0")
# These are in points. The legend goes under the frame.
_SIZE = 246, 225
_FRAME = FigureFrame(0, 0, 242, 211)
_LEGEND_BASELINE = 220


def loss_figure(open_project: OpenProject) -> str:
    """Return an SVG of the mean loss by epoch, with the validation set's dashed."""
    compiled = open_project.run.compiled
    losses = open_project.run.curves.scores[:, :, LOSS]  # [epoch][set]
    epochs = np.unique(np.linspace(0, len(losses) - 1, _CURVE_POINTS).round().astype(int))
    highest = losses[np.isfinite(losses)].max()
    figure = SvgFigure(*_SIZE)
    axes = Axes(figure, _FRAME, ticks(0, len(losses) - 1, 5, whole=True), ticks(0, highest, 5))
    name = tr("mean loss, on a sample") if is_sampled(compiled) else tr("mean loss")
    axes.draw_grid([tr("epoch"), name])
    for set_index in (TRAINING, VALIDATION):
        if compiled.examples.counts[set_index]:
            dashed = set_index == VALIDATION
            axes.curve(epochs.tolist(), losses[epochs, set_index].tolist(), dashed)
            x = axes.area.x + 110 * set_index
            sample_line = [(x, _LEGEND_BASELINE - 3), (x + 17, _LEGEND_BASELINE - 3)]
            figure.lines([sample_line], 1.2, dashed=dashed)
            figure.text(x + 22, _LEGEND_BASELINE, tr(SET_NAMES[set_index]), 8)
    return figure.svg(tr("Loss"))


def regions_figure(compiled: CompiledProject, weights: Array) -> str:
    """Return an SVG of the first target's answer all over the plane, under training examples.

    Return "" unless the inputs are two numbers.
    """
    data = compiled.project.data
    columns = [data.columns.index(name) for name in data.inputs]
    if len(columns) != 2 or any(map(data.is_category, columns)) or not data.has_separate_inputs:
        return ""
    training_rows = compiled.examples.rows[: compiled.training_count]
    shown = compiled.examples.places[stratified_sample(data, training_rows, _MOST_POINTS)]
    points = data.rows.values[compiled.examples.rows[shown]][:, columns]
    points = np.where(np.isnan(points), compiled.encoder.fill[columns], points)

    figure = SvgFigure(*_SIZE)
    axes = Axes(figure, _FRAME, _ticks_around(points[:, 0]), _ticks_around(points[:, 1]))
    inputs = _plane_inputs(compiled, axes, columns)
    is_known = np.asarray(np.isfinite(inputs).all(axis=1))
    answers = answer(compiled.architecture, weights, np.where(is_known[:, None], inputs, 0))
    head = compiled.architecture.heads[0]
    target = compiled.targets[0]
    if head.is_class:
        draw_legend(figure, axes.area.x, _LEGEND_BASELINE, target.classes, axes.area.width)
        _fill_squares(figure, axes.area, np.where(is_known, answers.classes[0], -1), _REGIONS)
        marks = true_classes(head, compiled.target_values[shown].T).astype(int).tolist()
    else:
        values = np.nan_to_num(target.decode(answers.outputs[head.first]))
        edges = np.linspace(values.min(), values.max(), len(_SHADES) + 1)
        scale = tr(
            "from {low} (light) to {high} (dark)", low=show(edges[0], 2), high=show(edges[-1], 2)
        )
        figure.text(axes.area.x, _LEGEND_BASELINE, f"{target.name}: {scale}", 8, max_width=210)
        shades = np.digitize(values, edges[1:-1])
        _fill_squares(figure, axes.area, np.where(is_known, shades, -1), _SHADES)
        marks = [0] * len(points)
    axes.draw_grid([textbook_name(data.columns[column]) for column in columns], squares=0)
    for point, mark in zip(floats(points).tolist(), marks, strict=True):
        draw_mark(figure, axes.at(*point), mark, 3.2 if len(points) < 30 else 1.8)
    return figure.svg(tr("Regions"))


def _ticks_around(values: Array) -> list[float]:
    margin = np.ptp(values) / 20
    return ticks(values.min() - margin, values.max() + margin, 8)


def _plane_inputs(compiled: CompiledProject, axes: Axes, columns: list[int]) -> Array:
    """Return the network's inputs at the middle of each square, row by row from the top."""
    middles = (np.arange(_SQUARES) + 0.5) / _SQUARES
    xs = axes.x_ticks[0] + middles * (axes.x_ticks[-1] - axes.x_ticks[0])
    ys = axes.y_ticks[-1] - middles * (axes.y_ticks[-1] - axes.y_ticks[0])
    cells = np.tile(compiled.encoder.fill, (_SQUARES**2, 1))
    cells[:, columns[0]] = np.tile(xs, _SQUARES)
    cells[:, columns[1]] = np.repeat(ys, _SQUARES)
    return compiled.encoder.encode(cells)


def _fill_squares(
    figure: SvgFigure, area: FigureFrame, colour_indices: Array, colours: tuple[str, ...]
) -> None:
    """Fill the plane, with one rectangle for each run of one colour. An index of -1 is grey."""
    square_width = area.width / _SQUARES
    square_height = area.height / _SQUARES
    for row, indices in enumerate(colour_indices.reshape(_SQUARES, -1).tolist()):
        x = area.x
        # Each strip runs under the next, so that no seam shows between them.
        height = square_height * min(2, _SQUARES - row)
        for index, run in groupby(indices):
            width = square_width * len(list(run))
            colour = LIGHT_GREY if index < 0 else colours[index % len(colours)]
            figure.fill_rectangle(x, area.y + square_height * row, width, height, colour)
            x += width

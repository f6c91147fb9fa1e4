"""The pictures at the top of a worksheet: the examples, the network, and a grid to draw on."""

import numpy as np

from neurosim.engine.arithmetic import floats
from neurosim.engine.evaluation import true_classes
from neurosim.engine.network import threshold
from neurosim.export.figures.axes import Axes, draw_legend, draw_mark, ticks
from neurosim.export.figures.layer_shapes import draw_layer_shapes
from neurosim.export.figures.network_diagram import draw_network
from neurosim.export.figures.number_grids import draw_number_grids
from neurosim.export.figures.vector_figure import FigureFrame, SvgFigure
from neurosim.export.paper.page import TEXT_WIDTH
from neurosim.export.step_listing import StepListing
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.teaching.notation.quantities import NotationFormatter, Quantity

_HEIGHT = 165
# The grid reaches lower than the other pictures, since its axis has a name under it.
_GRID_FRAME = FigureFrame(TEXT_WIDTH - 176, 0, 182, _HEIGHT + 10)
_LOWEST_BASELINE = _GRID_FRAME.height - 3


def has_decision_line(compiled: CompiledProject) -> bool:
    """Tell whether the student draws a neuron's line on the grid, rather than the losses."""
    return compiled.is_perceptron_or_adaline and compiled.architecture.sizes == (2, 1)


def worksheet_figure(listing: StepListing, is_key: bool) -> str:
    """Return the pictures as one SVG. In the key, the grid has the answer drawn on it."""
    figure = SvgFigure(TEXT_WIDTH, _LOWEST_BASELINE)
    formatter = listing.formatter
    weights = listing.table.trace_view(0).trace.before
    if listing.compiled.architecture.has_maps_or_sequence:
        draw_number_grids(figure, FigureFrame(0, 0, 170, _HEIGHT), formatter, weights)
        draw_layer_shapes(figure, FigureFrame(170, 0, 172, _HEIGHT), formatter)
    elif listing.compiled.encoder.vocabulary and listing.table.has_row_per_example:
        _draw_examples(figure, FigureFrame(0, 0, 336, _HEIGHT), formatter)
    else:
        _draw_examples(figure, FigureFrame(0, 0, 96, _HEIGHT), formatter)
        draw_network(figure, FigureFrame(104, 0, 232, _HEIGHT), formatter, weights)
    if has_decision_line(listing.compiled):
        _draw_plane(figure, listing, is_key)
    else:
        _draw_losses(figure, listing, is_key)
    return figure.svg(tr("Network"))


def _draw_examples(figure: SvgFigure, frame: FigureFrame, formatter: NotationFormatter) -> None:
    """Draw the training examples as a truth table, which shrinks to fit its frame."""
    compiled = formatter.compiled
    input_names = compiled.encoder.names
    outputs = range(compiled.architecture.sizes[-1])
    target_names = [str(formatter.symbol(Quantity("target", unit=unit))) for unit in outputs]
    examples = compiled.training_table
    # Word counts become an array only when they are sliced. The last input is the bias's.
    inputs = examples.inputs[:][:, :-1]
    rows = [[*input_names, *target_names]]
    rows += [
        [formatter.show(value) for value in row] for row in np.hstack([inputs, examples.targets])
    ]

    cell_width = frame.width / len(rows[0])
    row_height = min(17, frame.height / len(rows))
    top = frame.y + max((frame.height - 22 - row_height * len(rows)) / 2, 0)
    for row, texts in enumerate(rows):
        for column, text in enumerate(texts):
            x = frame.x + cell_width * (column + 0.5)
            y = top + row_height * (row + 0.72)
            figure.text(x, y, text, 9, "middle", bold=row == 0, max_width=cell_width - 2)
    divide = frame.x + cell_width * len(input_names)
    under_names = [(frame.x, top + row_height), (frame.x + frame.width, top + row_height)]
    before_targets = [(divide, top), (divide, top + row_height * len(rows))]
    figure.lines([under_names, before_targets])


def _draw_plane(figure: SvgFigure, listing: StepListing, is_key: bool) -> None:
    """Draw the examples in the plane of their two inputs, and in the key the neuron's last line."""
    compiled = listing.compiled
    formatter = listing.formatter
    head = compiled.architecture.heads[0]
    points = floats(compiled.training_table.inputs)[:, :2]

    def ticks_around(column: int) -> list[float]:
        low = min(points[:, column].min(), 0)
        high = max(points[:, column].max(), 0)
        margin = (high - low) / 3 or 1
        return ticks(low - margin, high + margin)

    axes = Axes(figure, _GRID_FRAME, ticks_around(0), ticks_around(1))
    axes.draw_grid(compiled.encoder.names, squares=2)
    if is_key:
        first, second, bias = floats(listing.run.weights(listing.step)).tolist()
        axes.boundary(first, second, bias - threshold(head))
    classes = true_classes(head, compiled.training_table.targets.T)
    for point, class_index in zip(points, classes, strict=True):
        draw_mark(figure, axes.at(*point), int(class_index), 3.2)
    names = [f"{formatter.target} = {formatter.show(level)}" for level in head.no_yes_values or ()]
    draw_legend(figure, axes.area.x, _LOWEST_BASELINE, names, 120)


def _draw_losses(figure: SvgFigure, listing: StepListing, is_key: bool) -> None:
    """Draw axes for each example's loss, and in the key the losses themselves."""
    compiled = listing.compiled
    losses = []
    for example in range(listing.step):
        place_in_batch = example % compiled.training_count % compiled.batch
        losses.append(float(listing.table.trace_view(example).trace.loss(place_in_batch)))
    x_ticks = ticks(0, len(losses), 8, whole=True)
    axes = Axes(figure, _GRID_FRAME, x_ticks, ticks(0, max([*losses, 0.5]), 5))
    axes.draw_grid([tr("examples seen"), listing.formatter.loss], squares=2)
    if is_key:
        axes.curve(range(1, len(losses) + 1), losses)
        for seen, loss in enumerate(losses, 1):
            draw_mark(figure, axes.at(seen, loss), 1, 1.6)

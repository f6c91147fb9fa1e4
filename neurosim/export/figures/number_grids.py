"""The examples and the filters of a network small enough for a pencil, as grids of numbers."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.engine.layers.layer import INPUTS
from neurosim.export.figures.vector_figure import FigureFrame, VectorFigure
from neurosim.export.paper.page import WHITE
from neurosim.teaching.notation.quantities import NotationFormatter, Quantity

# A grid has a title, and an array of shape [rows][columns].
_Grid = tuple[str, Array]


def draw_number_grids(
    figure: VectorFigure, frame: FigureFrame, formatter: NotationFormatter, weights: Array
) -> None:
    """Draw each training sequence, or each training picture and each filter."""

    def show(value: float) -> str:
        token = formatter.compiled.encoder.token_of(value)
        return formatter.show(value) if token is None else token

    if formatter.architecture.sequence_length:
        grids = list(_sequences(formatter))
    else:
        grids = [*_pictures(formatter), *_filters(formatter, weights)]
    _draw_grids(figure, frame, grids, show)


def _sequences(formatter: NotationFormatter) -> Iterator[_Grid]:
    """Yield each example's inputs with a row for each position. The table has the targets."""
    shape = formatter.architecture.output_shape(INPUTS)
    for number, inputs in enumerate(floats(formatter.compiled.training_table.inputs), 1):
        length = int(inputs[-1])
        yield f"{number}. x", inputs[:-1].reshape(shape).T[:length]


def _pictures(formatter: NotationFormatter) -> Iterator[_Grid]:
    shape = formatter.architecture.specs[0].input_shapes[0]
    examples = formatter.compiled.training_table
    for index, inputs in enumerate(examples.inputs):
        targets = ", ".join(map(formatter.show, examples.targets[index]))
        for channel, pixels in enumerate(floats(inputs[:-1]).reshape(shape)):
            name = formatter.map_name(INPUTS, channel)
            yield f"{index + 1}. {name}  ({formatter.target} = {targets})", pixels


def _filters(formatter: NotationFormatter, weights: Array) -> Iterator[_Grid]:
    matrices = formatter.architecture.matrices(floats(weights))
    for layer, spec in formatter.architecture.specs_of_kind(ConvolutionSpec).items():
        filters = spec.to_file(matrices[layer][:-1])
        for column, channel in np.ndindex(filters.shape[:2]):
            # A filter is named like its first weight, without the cell in square brackets.
            name = formatter.symbol(Quantity("weight", layer, column, channel * spec.area))
            yield str(name).split("[")[0] + ")", filters[column, channel]


def _draw_grids(
    figure: VectorFigure, frame: FigureFrame, grids: list[_Grid], show: Callable[[float], str]
) -> None:
    """Draw grids in rows, with as many in a row as makes their cells largest."""
    rows, columns = np.max([values.shape for _, values in grids], axis=0).tolist()

    def cell_side(across: int) -> float:
        down = math.ceil(len(grids) / across)
        by_width = (frame.width / across - 8) / columns
        by_height = (frame.height / down - 14) / rows
        return float(min(by_width, by_height, 24))

    across = max(range(1, len(grids) + 1), key=cell_side)
    side = cell_side(across)
    grid_width = frame.width / across
    for index, (title, values) in enumerate(grids):
        left = frame.x + grid_width * (index % across)
        top = frame.y + (index // across) * (rows * side + 14) + 11
        figure.text(left, top - 3, title, 7.5, bold=True, max_width=grid_width - 4)
        for (row, column), value in np.ndenumerate(values):
            cell = FigureFrame(left + column * side, top + row * side, side, side)
            figure.box(cell, WHITE)
            text = show(value)
            size = min(8.5, 1.7 * side / max(len(text), 3))
            figure.text(cell.x + side / 2, cell.y + side / 2 + 0.35 * size, text, size, "middle")

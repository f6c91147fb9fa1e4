"""A network that reads pictures or sequences, on paper: each layer's shape, or grids of numbers."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.engine.layers.layer import INPUTS
from neurosim.export.figures.diagrams import draw_network
from neurosim.export.figures.vector_figure import FigureFrame, VectorFigure
from neurosim.export.paper.page import GREY, PALE_GREY, TEXT_WIDTH, WHITE
from neurosim.language import show_shape, tr
from neurosim.project.presets.families import blocks_of
from neurosim.teaching.notation.quantities import NotationFormatter, Quantity
from neurosim.teaching.vocabulary import activation_names, kind_words

AnyFigure = TypeVar("AnyFigure", bound=VectorFigure)
_MOST_STACKED, _WIDEST = 6, TEXT_WIDTH


def network_figure(
    formatter: NotationFormatter,
    weights: Array,
    kind: type[AnyFigure],
) -> AnyFigure:
    """Of any network, on a page of the size that it needs."""
    architecture = formatter.architecture
    if architecture.has_positions:
        figure = kind(min(75 * architecture.depth + 75, _WIDEST), 135)
        draw_maps(figure, FigureFrame(0, 0, figure.width, figure.height), formatter)
    else:
        rows = min(max(*architecture.sizes, 2), 4)
        figure = kind(min(90 * architecture.depth + 90, _WIDEST), 40 * rows + 34)
        draw_network(figure, FigureFrame(0, 2, figure.width, figure.height - 4), formatter, weights)
    return figure


def draw_maps(figure: VectorFigure, frame: FigureFrame, formatter: NotationFormatter) -> None:
    """Each layer's shape, with what it does under it."""
    specs, blocks = formatter.architecture.specs, blocks_of(formatter.compiled.project.network)
    layers = [k for k in range(len(specs)) if not any(k in block[:-1] for block in blocks)]
    given = [specs[0].input_shapes[0], *(specs[layer].output_shape for layer in layers)]
    # A sequence is drawn as one map, with a row a position.
    shapes = [(1, *shape[::-1]) if len(shape) == 2 else shape for shape in given]
    gap, middle = frame.width / len(shapes), frame.y + (frame.height - 34) / 2
    largest = min(gap - 8 - 2.5 * _MOST_STACKED, frame.height - 56)
    widest = max(max(shape[1:], default=1) for shape in shapes)
    figure.lines(
        [[(frame.x + gap / 2, middle), (frame.x + frame.width - gap / 2, middle)]], 0.5, GREY
    )
    for place, shape in enumerate(shapes):
        x, stacked = frame.x + gap * (place + 0.5), min(shape[0], _MOST_STACKED)
        sides = [max(largest * side / widest, 6) for side in shape[1:]] or [largest, 7]
        for back in np.arange(stacked if shape[1:] else 1) * 2.5:
            shift = back - 1.25 * (stacked - 1) * bool(shape[1:])
            _box(
                figure,
                x - sides[1] / 2 - shift,
                middle - sides[0] / 2 + shift,
                sides[1],
                sides[0],
                PALE_GREY,
            )
        layer, texts = [INPUTS, *layers][place], [show_shape(given[place])]
        if layer == INPUTS:
            texts.append(
                tr("sequence") if formatter.architecture.sequence_length else tr("picture")
            )
        elif any(layer in block for block in blocks):
            texts.append(tr("transformer block"))
        else:
            texts += kind_words(specs[layer])
            texts += (
                [activation_names(formatter.architecture, layer)]
                if specs[layer].has_activation
                else []
            )
        for line, text in enumerate(texts):
            y = frame.y + frame.height - 34 + min(9, 36 / len(texts)) * line
            figure.text(
                x, y, text, 7 if len(texts) < 6 else 6, "middle", not line, max_width=gap - 3
            )


def draw_grids(
    figure: VectorFigure, frame: FigureFrame, formatter: NotationFormatter, weights: Array
) -> None:
    """A pencil-sized network's examples and starting filters, laid out as they lie."""
    compiled, grids = formatter.compiled, []
    if formatter.architecture.sequence_length:
        is_worded = bool(compiled.encoder.tokens)
        show = (lambda value: formatter.token_name(int(value))) if is_worded else formatter.show
        _lay_out(figure, frame, [*_sequences(formatter)], show)
        return
    shape = formatter.architecture.specs[0].input_shapes[0]
    for number, (inputs, wanted) in enumerate(
        zip(compiled.training_table.inputs, compiled.training_table.targets, strict=True), 1
    ):
        aims = ", ".join(map(formatter.show, wanted))
        for channel, grid in enumerate(floats(inputs[:-1]).reshape(shape)):
            grids.append(
                (
                    f"{number}. {formatter.map_name(-1, channel)}  ({formatter.target} = {aims})",
                    grid,
                )
            )
    matrices = formatter.architecture.matrices(floats(weights))
    for layer, spec in formatter.architecture.specs_of_kind(ConvolutionSpec).items():
        filters = spec.to_file(matrices[layer][:-1])
        for column, channel in np.ndindex(filters.shape[:2]):
            name = formatter.symbol(Quantity("weight", layer, column, channel * spec.area))
            grids.append((str(name).split("[")[0] + ")", filters[column, channel]))
    _lay_out(figure, frame, grids, formatter.show)


def _sequences(formatter: NotationFormatter) -> Iterator[tuple[str, Array]]:
    """Each example's inputs, with a row a position. The table has its targets."""
    for number, inputs in enumerate(floats(formatter.compiled.training_table.inputs), 1):
        grid = inputs[:-1].reshape(formatter.architecture.output_shape(INPUTS)).T[: int(inputs[-1])]
        yield f"{number}. x", grid


def _lay_out(
    figure: VectorFigure,
    frame: FigureFrame,
    grids: list[tuple[str, Array]],
    show: Callable[[float], str],
) -> None:
    tall, wide = np.max([grid.shape for _, grid in grids], axis=0).tolist()

    def side(across: int) -> float:
        down = -(-len(grids) // across)
        return float(min((frame.width / across - 8) / wide, (frame.height / down - 14) / tall, 24))

    across = max(range(1, len(grids) + 1), key=side)
    cell, room = side(across), frame.width / across
    for number, (title, grid) in enumerate(grids):
        left, top = (
            frame.x + room * (number % across),
            frame.y + (number // across) * (tall * cell + 14) + 11,
        )
        figure.text(left, top - 3, title, 7.5, bold=True, max_width=room - 4)
        for (row, column), value in np.ndenumerate(grid):
            x, y = left + column * cell, top + row * cell
            _box(figure, x, y, cell, cell, WHITE)
            size = min(8.5, 1.7 * cell / max(len(text := show(value)), 3))
            figure.text(x + cell / 2, y + cell / 2 + 0.35 * size, text, size, "middle")


def _box(figure: VectorFigure, x: float, y: float, width: float, height: float, fill: str) -> None:
    figure.lines(
        [[(x, y), (x + width, y), (x + width, y + height), (x, y + height)]], 0.5, GREY, fill=fill
    )

"""A network that reads pictures or sequences, on paper: each layer's shape, or grids of numbers."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from neurosim.engine.layers.convolution import ConvolutionPlan
from neurosim.engine.layers.layer import INPUTS
from neurosim.engine.pencil import Array, floats
from neurosim.export.drawing import GREY, MARGIN, PALE, WHITE, WIDTH, Page
from neurosim.export.figures import Frame, draw_network
from neurosim.language import tr
from neurosim.project.families import blocks_of
from neurosim.project.plans import shown_shape
from neurosim.teaching.quantities import Book, Quantity
from neurosim.teaching.vocabulary import activation_names, kind_words

AnyPage = TypeVar("AnyPage", bound=Page)
_MOST_STACKED, _WIDEST = 6, WIDTH - 2 * MARGIN


def network_figure(book: Book, weights: Array, kind: type[AnyPage] = Page) -> AnyPage:  # type: ignore[assignment]
    """Of any network, on a page of the size that it needs."""
    shape = book.shape
    if shape.has_positions:
        page = kind(size=(min(75 * shape.depth + 75, _WIDEST), 135))
        draw_maps(page, Frame(0, 0, page.width, page.height), book)
    else:
        rows = min(max(*shape.sizes, 2), 4)
        page = kind(size=(min(90 * shape.depth + 90, _WIDEST), 40 * rows + 34))
        draw_network(page, Frame(0, 2, page.width, page.height - 4), book, weights)
    return page


def draw_maps(page: Page, frame: Frame, book: Book) -> None:
    """Each layer's shape, with what it does under it."""
    plans, blocks = book.shape.plans, blocks_of(book.problem.project.network)
    layers = [k for k in range(len(plans)) if not any(k in block[:-1] for block in blocks)]
    given = [plans[0].sees[0], *(plans[layer].gives for layer in layers)]
    # A sequence is drawn as one map, with a row a position.
    shapes = [(1, *shape[::-1]) if len(shape) == 2 else shape for shape in given]
    gap, middle = frame.width / len(shapes), frame.y + (frame.height - 34) / 2
    largest = min(gap - 8 - 2.5 * _MOST_STACKED, frame.height - 56)
    widest = max(max(shape[1:], default=1) for shape in shapes)
    page.lines(
        [[(frame.x + gap / 2, middle), (frame.x + frame.width - gap / 2, middle)]], 0.5, GREY
    )
    for place, shape in enumerate(shapes):
        x, stacked = frame.x + gap * (place + 0.5), min(shape[0], _MOST_STACKED)
        sides = [max(largest * side / widest, 6) for side in shape[1:]] or [largest, 7]
        for back in np.arange(stacked if shape[1:] else 1) * 2.5:
            shift = back - 1.25 * (stacked - 1) * bool(shape[1:])
            _box(
                page,
                x - sides[1] / 2 - shift,
                middle - sides[0] / 2 + shift,
                sides[1],
                sides[0],
                PALE,
            )
        layer, texts = [INPUTS, *layers][place], [shown_shape(given[place])]
        if layer == INPUTS:
            texts.append(tr("sequence") if book.shape.length else tr("picture"))
        elif any(layer in block for block in blocks):
            texts.append(tr("transformer block"))
        else:
            texts += kind_words(plans[layer])
            texts += [activation_names(book.shape, layer)] if plans[layer].has_activation else []
        for line, text in enumerate(texts):
            y = frame.y + frame.height - 34 + min(9, 36 / len(texts)) * line
            page.text(x, y, text, 7 if len(texts) < 6 else 6, "middle", not line, room=gap - 3)


def draw_grids(page: Page, frame: Frame, book: Book, weights: Array) -> None:
    """A pencil-sized network's examples and starting filters, laid out as they lie."""
    problem, grids = book.problem, []
    if book.shape.length:
        is_worded = bool(problem.encoder.tokens)
        show = (lambda value: book.token_name(int(value))) if is_worded else book.show
        _lay_out(page, frame, [*_sequences(book)], show)
        return
    shape = book.shape.plans[0].sees[0]
    for number, (inputs, wanted) in enumerate(
        zip(problem.member.inputs, problem.member.targets, strict=True), 1
    ):
        aims = ", ".join(map(book.show, wanted))
        for channel, grid in enumerate(floats(inputs[:-1]).reshape(shape)):
            grids.append(
                (f"{number}. {book.map_name(-1, channel)}  ({book.target} = {aims})", grid)
            )
    for layer, (plan, matrix) in enumerate(
        zip(book.shape.plans, book.shape.matrices(floats(weights)), strict=True)
    ):
        if isinstance(plan, ConvolutionPlan):
            for column, channel in np.ndindex(plan.written_shape[:2]):
                name = book.symbol(Quantity("weight", layer, column, channel * plan.area))
                grids.append(
                    (str(name).split("[")[0] + ")", plan.written(matrix[:-1])[column, channel])
                )
    _lay_out(page, frame, grids, book.show)


def _sequences(book: Book) -> Iterator[tuple[str, Array]]:
    """Each example's inputs, with a row a position. The table has its targets."""
    for number, inputs in enumerate(floats(book.problem.member.inputs), 1):
        grid = inputs[:-1].reshape(book.shape.gives(INPUTS)).T[: int(inputs[-1])]
        yield f"{number}. x", grid


def _lay_out(
    page: Page, frame: Frame, grids: list[tuple[str, Array]], show: Callable[[float], str]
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
        page.text(left, top - 3, title, 7.5, bold=True, room=room - 4)
        for (row, column), value in np.ndenumerate(grid):
            x, y = left + column * cell, top + row * cell
            _box(page, x, y, cell, cell, WHITE)
            size = min(8.5, 1.7 * cell / max(len(text := show(value)), 3))
            page.text(x + cell / 2, y + cell / 2 + 0.35 * size, text, size, "middle")


def _box(page: Page, x: float, y: float, width: float, height: float, fill: str) -> None:
    page.lines(
        [[(x, y), (x + width, y), (x + width, y + height), (x, y + height)]], 0.5, GREY, fill=fill
    )

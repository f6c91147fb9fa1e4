"""A network that reads pictures or sequences, drawn as the shape of each layer's output."""

from neurosim.engine.layers.layer import INPUTS
from neurosim.export.figures.vector_figure import FigureFrame, Point, VectorFigure
from neurosim.export.paper.page import GREY, PALE_GREY
from neurosim.language import show_shape, tr
from neurosim.project.presets.families import blocks_of
from neurosim.teaching.notation.quantities import NotationFormatter
from neurosim.teaching.vocabulary import activation_names, kind_words

_MOST_STACKED = 6
# These are in points.
_STACK_OFFSET = 2.5
_CAPTION_HEIGHT = 34


def draw_layer_shapes(
    figure: VectorFigure, frame: FigureFrame, formatter: NotationFormatter
) -> None:
    """Draw each layer's shape, with what it does under it. A transformer block counts as one."""
    specs = formatter.architecture.specs
    blocks = blocks_of(formatter.compiled.project.network)
    shapes = {INPUTS: specs[0].input_shapes[0]}
    for layer, spec in enumerate(specs):
        if not any(layer in block[:-1] for block in blocks):
            shapes[layer] = spec.output_shape

    gap = frame.width / len(shapes)
    middle = frame.y + (frame.height - _CAPTION_HEIGHT) / 2
    longest_side = min(gap - 8 - _STACK_OFFSET * _MOST_STACKED, frame.height - 56)
    most_cells = max(max(_as_maps(shape)[1:], default=1) for shape in shapes.values())
    spine = [(frame.x + gap / 2, middle), (frame.x + frame.width - gap / 2, middle)]
    figure.lines([spine], 0.5, GREY)
    for place, (layer, shape) in enumerate(shapes.items()):
        x = frame.x + gap * (place + 0.5)
        count, *sides = _as_maps(shape)
        if sides:
            height, width = (max(longest_side * side / most_cells, 6) for side in sides)
            _draw_stack(figure, (x, middle), width, height, min(count, _MOST_STACKED))
        else:
            # A vector is one narrow bar.
            _draw_stack(figure, (x, middle), 7, longest_side, 1)

        is_block = any(layer in block for block in blocks)
        words = [tr("transformer block")] if is_block else _describe(formatter, layer)
        lines = [show_shape(shape), *words]
        size = 7 if len(lines) < 6 else 6
        for line, text in enumerate(lines):
            y = frame.y + frame.height - _CAPTION_HEIGHT + min(9, 36 / len(lines)) * line
            figure.text(x, y, text, size, "middle", bold=line == 0, max_width=gap - 3)


def _as_maps(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Return a sequence's shape as that of one map with a row for each position."""
    return (1, *shape[::-1]) if len(shape) == 2 else shape


def _draw_stack(
    figure: VectorFigure, centre: Point, width: float, height: float, count: int
) -> None:
    x, y = centre
    for index in range(count):
        shift = _STACK_OFFSET * (index - (count - 1) / 2)
        box = FigureFrame(x - width / 2 - shift, y - height / 2 + shift, width, height)
        figure.box(box, PALE_GREY)


def _describe(formatter: NotationFormatter, layer: int) -> list[str]:
    """Return the lines that say what a layer does."""
    architecture = formatter.architecture
    if layer == INPUTS:
        return [tr("sequence") if architecture.sequence_length else tr("picture")]
    words = list(kind_words(architecture.specs[layer]))
    if architecture.specs[layer].has_activation:
        words.append(activation_names(architecture, layer))
    return words

"""The room that is kept beside a network, for the names of its inputs and for its answers."""

from typing import NamedTuple

from PySide6.QtGui import QFontMetrics

from neurosim.engine.layers import INPUTS
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.canvas.layout.map_tiles import is_small_map
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.widgets import theme

# Only the first names are measured, since there may be thousands.
_MOST_MEASURED = 40
# With more scaled inputs than this, an input's value may have to share a line with its name.
_MOST_STACKED_INPUTS = 4
_INPUT_VALUE_WIDTH = 45
_WIDEST_INPUT_NAME = 160
# A class's name stands on a bar, with a percentage.
_PERCENT_WIDTH = 76
_WIDEST_CLASS_BAR = 130
_NARROW_ANSWER = 64
_WIDE_ANSWER = 96


class Margins(NamedTuple):
    """The widths in pixels to the left of the first column and to the right of the last."""

    left: float
    right: float


def side_margins(compiled: CompiledProject, canvas_width: int) -> Margins:
    """Return the margins that this project's labels need."""
    metrics = QFontMetrics(theme.font(theme.LEAST_NUMBER if theme.presenting else 11))
    return Margins(
        left=_left_margin(compiled, metrics, canvas_width),
        right=_right_margin(compiled, metrics, canvas_width),
    )


def _left_margin(compiled: CompiledProject, metrics: QFontMetrics, canvas_width: int) -> int:
    architecture = compiled.architecture
    if kind_ui(compiled.project.data).has_input_names:
        names_width = _input_names_width(compiled, metrics)
        margin = min(names_width, theme.px(_WIDEST_INPUT_NAME), canvas_width // 4)
    else:
        margin = theme.px(20 if architecture.has_maps_or_sequence else 40)
    if architecture.shows_maps(INPUTS) and is_small_map(architecture.output_shape(INPUTS)):
        # A picture with a number in each cell reaches far to the left of its column's middle.
        columns = architecture.output_shape(INPUTS)[2]
        overhang = theme.px(21 * columns - 30)
        return max(margin, min(overhang, canvas_width // 8))
    return margin


def _input_names_width(compiled: CompiledProject, metrics: QFontMetrics) -> int:
    width = max(map(metrics.horizontalAdvance, compiled.encoder.names[:_MOST_MEASURED]))
    if not compiled.project.data.scale:
        return max(width, theme.px(30))
    if compiled.architecture.sizes[0] > _MOST_STACKED_INPUTS:
        width += theme.px(_INPUT_VALUE_WIDTH)
    return max(width, metrics.horizontalAdvance(tr("scaled →")))


def _right_margin(compiled: CompiledProject, metrics: QFontMetrics, canvas_width: int) -> int:
    head = compiled.architecture.heads[0]
    if head.is_class and head.units > 1:
        classes = compiled.targets[0].classes[:_MOST_MEASURED]
        wanted = max(map(metrics.horizontalAdvance, classes)) + theme.px(_PERCENT_WIDTH)
        available = max(canvas_width // 5, theme.px(_NARROW_ANSWER))
        return min(wanted, theme.px(_WIDEST_CLASS_BAR), available)
    if compiled.is_single_neuron:
        return theme.px(30)
    return theme.px(_NARROW_ANSWER if theme.presenting else _WIDE_ANSWER)

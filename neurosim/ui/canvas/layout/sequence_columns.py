"""The layout of an unrolled sequence, which is a table with a row for each position.

From left to right its columns are the inputs, what each layer makes of them, and the answer. A
layer may have several columns, or none.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.attention import PARTS, AttentionSpec
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.layers.lstm import GATES, MEMORY
from neurosim.project.presets.families import blocks_of
from neurosim.teaching.explain.position_tables import position_names
from neurosim.teaching.layers import EXPLAINERS
from neurosim.ui.canvas.layout.geometry import Geometry, LayerColumn
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

# Up to so many units, a layer's cells get room for their numbers.
MOST_NUMBERED = 4
# The cells of a column of kind "gates".
GATE_CELLS = (*GATES, MEMORY)

_CELL_WIDTH = 50
_TIGHT_CELL_WIDTH = 31
_GATE_WIDTH = 44
_TARGET_WIDTH = 62
_TIGHT_TARGET_WIDTH = 50
_STRIP_WIDTH = 92
_GUESS_WIDTH = 124
_ANSWER_WIDTH = 154
_WIDEST_TOKEN = 110
_WIDEST_GAP = 120
# The titles begin this far above the area.
TITLES_RISE = 6
_TITLES_HEIGHT = 30
# On a projector a title has no second line.
_PROJECTED_TITLES_HEIGHT = 16.5
CELL_HEADINGS_HEIGHT = 17
_HEAD_THUMBNAILS_HEIGHT = 40
_LARGEST_PITCH = 84
_TALLEST_CELL = 30


class SequenceColumn(NamedTuple):
    """One column of the table.

    In each row, a "strip" has a shaded cell for each of a layer's units, a "grid" has the attention
    that the position pays to each position, and "gates" has the gates of one LSTM unit.
    """

    kind: Literal["inputs", "strip", "grid", "gates", "answer"]
    layer: int
    # A strip may show inner values, such as the queries, in place of the outputs.
    inner: InnerValue | None = None
    # If a strip stands for a whole transformer block, this is the block's number, from 1.
    block: int = 0
    left: float = 0
    width: float = 0

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def centre_x(self) -> float:
        return self.left + self.width / 2


class SequenceLayout(Geometry):
    """Places the table's rows and columns. Its `gap` is the empty width between two columns."""

    def __init__(self, session: Session, area: QRectF, viewport: QRectF) -> None:
        # Geometry's own constructor is not called, because it would lay out columns of units.
        architecture = session.snapshot.architecture
        self.area = area
        self.viewport = viewport
        self.is_close_up = False
        self.output_x = area.right()
        self.links = []
        self.sheets = []
        self.position_names = position_names(session.trace_view, session.snapshot.column)

        titles_height = _PROJECTED_TITLES_HEIGHT if theme.presenting else _TITLES_HEIGHT
        headings_height = theme.px(titles_height + CELL_HEADINGS_HEIGHT)
        # The rows lie between `top` and `bottom`, with their middles `pitch` apart.
        self.top = area.top() - theme.px(TITLES_RISE) + headings_height
        self.bottom = area.bottom()
        if _shows_head_thumbnails(session):
            self.bottom -= theme.px(_HEAD_THUMBNAILS_HEIGHT)
        row_count = len(self.position_names)
        self.pitch = min((self.bottom - self.top) / row_count, theme.px(_LARGEST_PITCH))
        self.cell_height = self._cell_height(architecture)

        self.table_columns = self._place(session, self._columns_that_fit(session))
        self.columns = [self._layer_column(layer) for layer in range(INPUTS, architecture.depth)]

    def row_middle(self, position: float) -> float:
        return self.top + self.pitch * (position + 0.5)

    def box(self, column: SequenceColumn, position: float) -> QRectF:
        """Return the rectangle in which a column shows its values for one position."""
        top = self.row_middle(position) - self.cell_height / 2
        return QRectF(column.left, top, column.width, self.cell_height)

    def _cell_height(self, architecture: Architecture) -> float:
        if architecture.is_recurrent and self.pitch >= theme.px(20):
            # This leaves room for an arrow from each row to the next.
            height = self.pitch * 0.6
        else:
            height = max(self.pitch * 0.8, self.pitch - 3)
        return min(height, theme.px(_TALLEST_CELL))

    def _layer_column(self, layer: int) -> LayerColumn:
        """Return a one-unit column at the first table column of this layer, or of a later one."""
        column = next(column for column in self.table_columns if column.layer >= layer)
        return LayerColumn(column.centre_x, self.top, self.pitch, size=self.cell_height, units=1)

    def _columns_that_fit(self, session: Session) -> list[SequenceColumn]:
        """Return the columns, with queries, keys and values only if they fit or are asked for."""
        columns = list(_all_columns(session))
        cell_count = 0
        for column in columns:
            if column.kind == "grid":
                cell_count += len(self.position_names)
            else:
                cell_count += session.snapshot.architecture.output_shape(column.layer)[0]
        has_room_for_numbers = cell_count * theme.px(29) + theme.px(110) < self.area.width()
        if has_room_for_numbers or session.viewpoint.is_open:
            return columns
        return [column for column in columns if not column.inner]

    def _place(self, session: Session, columns: list[SequenceColumn]) -> list[SequenceColumn]:
        """Return the columns with their places filled in, and set `gap` to share what is left."""
        # On a projector the outputs give up decimals too, so that every cell can have two.
        is_tight = theme.presenting and any(column.inner for column in columns)
        usual_gap = 12 if len(columns) < 9 else 6
        least_gap = theme.px(4 if is_tight else usual_gap)
        gap_count = len(columns) - 1
        room = self.area.width() - theme.px(24)
        preferred = [self._preferred_width(session, column, is_tight) for column in columns]
        widths = _shrink_widths(preferred, room - least_gap * gap_count)
        self.gap = min((room - sum(widths)) / gap_count, theme.px(_WIDEST_GAP))
        left = self.area.center().x() - (sum(widths) + self.gap * gap_count) / 2
        placed = []
        for column, width in zip(columns, widths, strict=True):
            placed.append(column._replace(left=left, width=width))
            left += width + self.gap
        return placed

    def _preferred_width(self, session: Session, column: SequenceColumn, is_tight: bool) -> float:
        architecture = session.snapshot.architecture
        units = architecture.output_shape(column.layer)[0]
        cell_width = _TIGHT_CELL_WIDTH if is_tight else _CELL_WIDTH
        if column.kind == "inputs" and session.snapshot.compiled.encoder.tokens:
            longest = max(map(QFontMetrics(theme.font(13)).horizontalAdvance, self.position_names))
            return min(longest + theme.px(14), theme.px(_WIDEST_TOKEN))
        if column.kind == "grid":
            grid_cell = min(max(1.4 * self.pitch, theme.px(11)), theme.px(cell_width))
            return len(self.position_names) * grid_cell
        if column.kind == "gates":
            return theme.px(len(GATE_CELLS) * _GATE_WIDTH)
        if column.kind != "answer":
            return theme.px(cell_width * units if units <= MOST_NUMBERED else _STRIP_WIDTH)
        if not architecture.answers_each_position:
            return theme.px(_ANSWER_WIDTH)
        if units > MOST_NUMBERED:
            return theme.px(_GUESS_WIDTH)
        return theme.px(cell_width * units + (_TIGHT_TARGET_WIDTH if is_tight else _TARGET_WIDTH))


def _shows_head_thumbnails(session: Session) -> bool:
    layer = session.viewpoint.layer
    if layer is None or theme.presenting:
        return False
    return session.snapshot.architecture.specs_of_kind(AttentionSpec)[layer].heads > 1


def _shrink_widths(preferred: list[float], room: float) -> list[float]:
    """Return the columns' widths, made smaller if their sum would be more than `room`.

    The middle columns shrink first, all by one factor. The first and the last hold words, and so
    cannot shrink as far as shades can.
    """
    first, *middle, last = preferred
    ends = first + last
    middle_scale = min(max((room - ends) / (sum(preferred) - ends or 1), 0.05), 1)
    middle = [middle_scale * width for width in middle]
    excess = sum([first, *middle, last]) - room
    if excess <= 0 and middle_scale >= 0.6:
        return [first, *middle, last]
    ends_scale = min(room / (room + max(excess, 0.3 * ends)), 1)
    middle_scale = max((room - ends_scale * ends) / (sum(middle) or 1), 0)
    return [ends_scale * first, *(middle_scale * width for width in middle), ends_scale * last]


def _all_columns(session: Session) -> Iterator[SequenceColumn]:
    """Yield the table's columns from left to right, without their places."""
    architecture = session.snapshot.architecture
    viewpoint = session.viewpoint
    blocks = blocks_of(session.project.network)
    yield SequenceColumn("inputs", INPUTS)
    for layer, spec in enumerate(architecture.specs[:-1]):
        block = next((block for block in blocks if layer in block), None)
        if layer == viewpoint.layer:
            if block is None:
                yield from (SequenceColumn("strip", layer, inner=part) for part in PARTS)
            yield SequenceColumn("grid", layer)
        if MEMORY in spec.inner:
            yield SequenceColumn("gates", layer)
        if block is None:
            if not (blocks and _is_hidden_in_transformer(architecture, layer)):
                yield SequenceColumn("strip", layer)
        elif viewpoint.is_open and viewpoint.layer in block:
            yield SequenceColumn("strip", layer)
        elif layer == block[-1]:
            yield SequenceColumn("strip", layer, block=blocks.index(block) + 1)
    yield SequenceColumn("answer", architecture.depth - 1)


def _is_hidden_in_transformer(architecture: Architecture, layer: int) -> bool:
    """Return whether this is the last norm, or an embedding that is shown with its positions."""
    specs = architecture.specs
    is_joined_to_next = EXPLAINERS[specs[layer + 1].kind].joint_titles is not None
    return is_joined_to_next or specs[layer].kind == "norm"

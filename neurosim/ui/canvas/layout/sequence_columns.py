"""Where an unrolled sequence stands: a row for each position, which passes a line of stations."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics

from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.attention import PARTS, AttentionSpec
from neurosim.engine.layers.layer import InnerValue
from neurosim.project.presets.families import blocks_of
from neurosim.teaching.explain.position_tables import position_names
from neurosim.ui.canvas.layout.geometry import Geometry, LayerColumn
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

# Up to so many units, a layer's cells get room for their numbers.
MOST_NUMBERED = 4
_CELL, _STRIP, _ANSWER, _TARGET = 50, 92, 124, 62
_TITLES, _SUBHEADS, _HEADS = 30, 17, 40


class SequenceColumn(NamedTuple):
    kind: Literal["inputs", "strip", "grid", "gates", "answer"]
    layer: int
    # For a strip of inner values.
    inner: InnerValue | None = None
    # For a strip that stands for a whole block: which one, from 1.
    block: int = 0
    left: float = 0
    width: float = 0

    @property
    def right(self) -> float:
        return self.left + self.width


class SequenceLayout(Geometry):
    def __init__(self, session: Session, area: QRectF, sight: QRectF) -> None:
        architecture, seen = session.snapshot.architecture, session.viewpoint
        self.sight, self.area, self.is_close_up, self.output_x = sight, area, False, area.right()
        self.links, self.names = [], position_names(session.trace_view, session.snapshot.column)
        attention = architecture.specs_of_kind(AttentionSpec)
        heads = 0 if seen.layer is None else attention[seen.layer].heads
        has_heads = heads > 1 and not theme.presenting
        self.top = (
            area.top() - theme.px(6) + theme.px(_TITLES * (1 - 0.45 * theme.presenting) + _SUBHEADS)
        )
        self.foot = area.bottom() - theme.px(_HEADS) * has_heads
        self.pitch = min((self.foot - self.top) / len(self.names), theme.px(84))
        is_looped = architecture.is_recurrent and self.pitch >= theme.px(20)
        self.tall = min(
            self.pitch * 0.6 if is_looped else max(self.pitch * 0.8, self.pitch - 3), theme.px(30)
        )
        self.stations = self._spread(session, self._fitting(session))
        self.columns = []
        for layer in range(INPUTS, architecture.depth):
            own = next(k for k in self.stations if k.layer >= layer)
            self.columns.append(
                LayerColumn(own.left + own.width / 2, self.top, self.pitch, self.tall, 1)
            )

    def middle(self, position: float) -> float:
        return self.top + self.pitch * (position + 0.5)

    def box(self, station: SequenceColumn, position: float) -> QRectF:
        return QRectF(station.left, self.middle(position) - self.tall / 2, station.width, self.tall)

    def _fitting(self, session: Session) -> list[SequenceColumn]:
        """Queries, keys and values are drawn if all the numbers have room, or if asked for."""
        every, architecture = [*_stations(session)], session.snapshot.architecture
        cells = sum(
            len(self.names) if k.kind == "grid" else architecture.output_shape(k.layer)[0]
            for k in every
        )
        fits = cells * theme.px(29) + theme.px(110) < self.area.width()
        return [k for k in every if not k.inner or fits or session.viewpoint.is_open]

    def _spread(self, session: Session, stations: list[SequenceColumn]) -> list[SequenceColumn]:
        """Each gets the width that it wishes, or the same share of that. Gaps take what is left."""
        architecture, count = session.snapshot.architecture, len(self.names)
        measure = QFontMetrics(theme.font(13)).horizontalAdvance
        # On a projector the outputs give up decimals too, so that every cell can have two.
        is_tight = theme.presenting and any(station.inner for station in stations)
        cell, target = (31, 50) if is_tight else (_CELL, _TARGET)

        def wish(station: SequenceColumn) -> float:
            units = architecture.output_shape(station.layer)[0]
            if station.kind == "inputs" and session.snapshot.compiled.encoder.tokens:
                return min(max(map(measure, self.names)) + theme.px(14), theme.px(110))
            if station.kind == "grid":
                return count * min(max(1.4 * self.pitch, theme.px(11)), theme.px(cell))
            if station.kind == "gates":
                return theme.px(5 * 44)
            if station.kind == "answer" and (
                units > MOST_NUMBERED or not architecture.answers_each_position
            ):
                return theme.px(_ANSWER + 30 * (not architecture.answers_each_position))
            width = cell * units if units <= MOST_NUMBERED else _STRIP
            return theme.px(width + target * (station.kind == "answer"))

        wishes, room = [*map(wish, stations)], self.area.width() - theme.px(24)
        least = theme.px(4 if is_tight else 12 if len(stations) < 9 else 6) * (len(stations) - 1)
        # The tokens and the answers are words, and so cannot shrink as far as shades can.
        ends = wishes[0] + wishes[-1]
        share = min(max((room - least - ends) / (sum(wishes) - ends or 1), 0.05), 1)
        widths = [wishes[0], *(share * each for each in wishes[1:-1]), wishes[-1]]
        if (over := sum(widths) + least - room) > 0 or share < 0.6:
            squeeze = min((room - least) / (room - least + max(over, 0.3 * ends)), 1)
            spare = (room - least - squeeze * ends) / (sum(widths[1:-1]) or 1)
            widths = [
                squeeze * widths[0],
                *(max(spare, 0) * k for k in widths[1:-1]),
                squeeze * widths[-1],
            ]
        self.gap = min((room - sum(widths)) / (len(stations) - 1), theme.px(120))
        left = self.area.center().x() - (sum(widths) + self.gap * (len(stations) - 1)) / 2
        placed = []
        for station, width in zip(stations, widths, strict=True):
            placed.append(station._replace(left=left, width=width))
            left += width + self.gap
        return placed


def _stations(session: Session) -> Iterator[SequenceColumn]:
    architecture, seen = session.snapshot.architecture, session.viewpoint
    blocks = blocks_of(session.project.network)
    yield SequenceColumn("inputs", INPUTS)
    for layer, spec in enumerate(architecture.specs[:-1]):
        number, span = next(((n, k) for n, k in enumerate(blocks, 1) if layer in k), (0, range(0)))
        if layer == seen.layer:
            yield from (SequenceColumn("strip", layer, part) for part in (() if span else PARTS))
            yield SequenceColumn("grid", layer)
        if spec.kind == "lstm":
            yield SequenceColumn("gates", layer)
        if span and not (seen.is_open and seen.layer in span):
            if layer == span[-1]:
                yield SequenceColumn("strip", layer, block=number)
        # A transformer's embedding is seen with its positions added, and its last norm not at all.
        elif (
            span
            or not blocks
            or not (spec.kind == "norm" or architecture.specs[layer + 1].kind == "positions")
        ):
            yield SequenceColumn("strip", layer)
    yield SequenceColumn("answer", architecture.depth - 1)

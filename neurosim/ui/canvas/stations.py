"""Where an unrolled sequence stands: a row for each position, which passes a line of stations."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics

from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.attention import PARTS, AttentionPlan
from neurosim.engine.layers.layer import Inner
from neurosim.project.families import blocks_of
from neurosim.teaching.ledgers import position_names
from neurosim.ui.canvas.geometry import Column, Geometry
from neurosim.ui.kit import theme
from neurosim.ui.state.session import Session

# Up to so many units, a layer's cells get room for their numbers.
MOST_NUMBERED = 4
_CELL, _STRIP, _ANSWER, _TARGET = 50, 92, 124, 62
_TITLES, _SUBHEADS, _HEADS = 30, 17, 40


class Station(NamedTuple):
    kind: Literal["inputs", "strip", "grid", "gates", "answer"]
    layer: int
    # For a strip of inner values.
    inner: Inner | None = None
    # For a strip that stands for a whole block: which one, from 1.
    block: int = 0
    left: float = 0
    width: float = 0

    @property
    def right(self) -> float:
        return self.left + self.width


class Stations(Geometry):
    def __init__(self, session: Session, area: QRectF, sight: QRectF) -> None:
        shape, seen = session.moment.shape, session.viewpoint
        self.sight, self.area, self.is_close_up, self.output_x = sight, area, False, area.right()
        self.links, self.names = [], position_names(session.working, session.moment.column)
        plan = None if seen.layer is None else shape.plans[seen.layer]
        has_heads = isinstance(plan, AttentionPlan) and plan.heads > 1 and not theme.presenting
        self.top = (
            area.top() - theme.px(6) + theme.px(_TITLES * (1 - 0.45 * theme.presenting) + _SUBHEADS)
        )
        self.foot = area.bottom() - theme.px(_HEADS) * has_heads
        self.pitch = min((self.foot - self.top) / len(self.names), theme.px(84))
        is_looped = shape.is_recurrent and self.pitch >= theme.px(20)
        self.tall = min(
            self.pitch * 0.6 if is_looped else max(self.pitch * 0.8, self.pitch - 3), theme.px(30)
        )
        self.stations = self._spread(session, self._fitting(session))
        self.columns = []
        for layer in range(INPUTS, shape.depth):
            own = next(k for k in self.stations if k.layer >= layer)
            self.columns.append(
                Column(own.left + own.width / 2, self.top, self.pitch, self.tall, 1)
            )

    def middle(self, position: float) -> float:
        return self.top + self.pitch * (position + 0.5)

    def box(self, station: Station, position: float) -> QRectF:
        return QRectF(station.left, self.middle(position) - self.tall / 2, station.width, self.tall)

    def _fitting(self, session: Session) -> list[Station]:
        """Queries, keys and values are drawn if all the numbers have room, or if asked for."""
        every, shape = [*_stations(session)], session.moment.shape
        cells = sum(len(self.names) if k.kind == "grid" else shape.gives(k.layer)[0] for k in every)
        fits = cells * theme.px(29) + theme.px(110) < self.area.width()
        return [k for k in every if not k.inner or fits or session.viewpoint.is_open]

    def _spread(self, session: Session, stations: list[Station]) -> list[Station]:
        """Each gets the width that it wishes, or the same share of that. Gaps take what is left."""
        shape, count = session.moment.shape, len(self.names)
        measure = QFontMetrics(theme.font(13)).horizontalAdvance
        # On a projector the outputs give up decimals too, so that every cell can have two.
        is_tight = theme.presenting and any(station.inner for station in stations)
        cell, target = (31, 50) if is_tight else (_CELL, _TARGET)

        def wish(station: Station) -> float:
            units = shape.gives(station.layer)[0]
            if station.kind == "inputs" and session.moment.problem.encoder.tokens:
                return min(max(map(measure, self.names)) + theme.px(14), theme.px(110))
            if station.kind == "grid":
                return count * min(max(1.4 * self.pitch, theme.px(11)), theme.px(cell))
            if station.kind == "gates":
                return theme.px(5 * 44)
            if station.kind == "answer" and (
                units > MOST_NUMBERED or not shape.answers_each_position
            ):
                return theme.px(_ANSWER + 30 * (not shape.answers_each_position))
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


def _stations(session: Session) -> Iterator[Station]:
    shape, seen = session.moment.shape, session.viewpoint
    blocks = blocks_of(session.project.network)
    yield Station("inputs", INPUTS)
    for layer, plan in enumerate(shape.plans[:-1]):
        number, span = next(((n, k) for n, k in enumerate(blocks, 1) if layer in k), (0, range(0)))
        if layer == seen.layer:
            yield from (Station("strip", layer, part) for part in (() if span else PARTS))
            yield Station("grid", layer)
        if plan.kind == "lstm":
            yield Station("gates", layer)
        if span and not (seen.is_open and seen.layer in span):
            if layer == span[-1]:
                yield Station("strip", layer, block=number)
        # A transformer's embedding is seen with its positions added, and its last norm not at all.
        elif (
            span
            or not blocks
            or not (plan.kind == "norm" or shape.plans[layer + 1].kind == "positions")
        ):
            yield Station("strip", layer)
    yield Station("answer", shape.depth - 1)

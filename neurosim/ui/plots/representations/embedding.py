"""A map of the embeddings: each token where its row of weights puts it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QRegion, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from neurosim.data.preparation.sentences import lower_case
from neurosim.engine.arithmetic import Array
from neurosim.lab.input_plane import padded
from neurosim.lab.inspection import word_influence
from neurosim.lab.inspection.hidden_units import main_directions
from neurosim.language import InputError, show, show_percent, tr
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import TextField

_MOST_SHOWN, _FEW, _NEIGHBOURS = 250, 60, 6
# A word that is this much commoner in one of two classes takes that one's colour.
_LEANS = 0.25


class _Names(pg.GraphicsObject):
    """Tokens at their places, in the order given. One that would cover another is left as a dot.

    If they are few, it is written above or below instead.
    """

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[QPointF, str, str, bool]] = []
        self.written: list[str] = []

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        to_pixels, taken, self.written = painter.transform(), QRegion(), []
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        room = to_pixels.mapRect(self.boundingRect())
        shifts, dots = (0, 1, -1, 2, -2) if len(self.entries) <= _FEW else (0,), []
        for point, name, ink, is_strong in self.entries:
            centre = to_pixels.map(point)
            painter.setFont(theme.font(12.5, is_strong))
            box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(name) + 3, theme.px(13))
            box.moveCenter(centre)
            box.moveLeft(min(max(box.left(), room.left()), room.right() - box.width()))
            boxes = (box.translated(0, shift * (box.height() + 1)) for shift in shifts)
            boxes = (
                k for k in boxes if k == box or room.top() <= k.top() <= room.bottom() - k.height()
            )
            if free := next((k for k in boxes if not taken.intersects(k.toRect())), None):
                taken += free.toRect()
                painter.setPen(theme.colour(ink))
                painter.drawText(
                    free, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, name
                )
                self.written.append(name)
            else:
                dots.append((QRectF(centre.x() - 1.5, centre.y() - 1.5, 3, 3), ink))
        for dot, ink in dots:
            if not taken.intersects(dot.toRect()):
                painter.fillRect(dot, theme.colour(ink, 0.6))


class EmbeddingView(PlotView):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        self.search = factory.described(TextField(self._find), tr("Find a token"))
        self.search.setPlaceholderText(tr("Find a token"))
        self.search.setFixedWidth(theme.ui(130))
        self.listed = factory.label()
        super().__init__(session, self.search, self.listed)
        self.listed.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.listed.setIndent(theme.ui(8))
        self.spokes = self.add_line(theme.colours.accent, 1, alpha=0.35)
        self.names = self.add(_Names())
        self.enable_keyboard_pointer()
        self.start_afresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Words need the whole width, so the legend stays under them."""

    def start_afresh(self) -> None:
        self.chosen = ""
        self.tokens, self.points = np.zeros(0, int), np.zeros((0, 2))

    def refresh(self) -> None:
        snapshot, formatter, colours = self.session.snapshot, self.session.formatter, theme.colours
        rows, (counts, leanings) = (
            clip_for_drawing(word_influence.embedding_of(snapshot)),
            word_influence.usage(snapshot.compiled),
        )
        names = snapshot.compiled.encoder.tokens
        chosen = names.index(self.chosen) if self.chosen in names else None
        near = [] if chosen is None else word_influence.neighbours(rows, chosen, _NEIGHBOURS)
        firsts = [] if chosen is None else [chosen, *(token for token, _ in near)]
        common = np.argsort(-counts, kind="stable")[:_MOST_SHOWN]
        self.tokens = np.union1d(common, np.array(firsts, int))
        axes = self._project(rows, common)
        places = dict(zip(self.tokens.tolist(), self.points, strict=True))
        # Those far from the crowd have moved most, and get their names first.
        far = np.argsort(-np.hypot(*(self.points - np.median(self.points, axis=0)).T))
        order = dict.fromkeys([*firsts, *self.tokens[far].tolist()])
        self.names.entries = [
            (
                QPointF(*places[k]),
                formatter.token_name(k),
                self._ink(leanings, k, k in firsts),
                k in firsts,
            )
            for k in order
        ]
        self.names.update()
        spokes = [places[k] for token in firsts[1:] for k in (firsts[0], token)]
        self.spokes.setData(*np.reshape(spokes, (-1, 2)).T, connect="pairs")
        self.set_axes(padded(self.points[:, 0]), padded(self.points[:, 1], 0.12), *axes)
        listed = ", ".join(
            f"{formatter.token_name(k)} ({show(distance, 2)})" for k, distance in near
        )
        self.listed.setText(
            tr("Click a token to list its neighbours.")
            if chosen is None
            else tr(
                "Nearest to “{token}”: {others}", token=formatter.token_name(chosen), others=listed
            )
        )
        classes = [] if leanings is None else snapshot.compiled.targets[0].classes
        keys = [
            LegendEntry(tr("mostly in “{name}”", name=name), theme.class_colour(k), "s")
            for k, name in enumerate(classes)
        ]
        if len(common) < len(rows):
            keys.append(LegendEntry(tr("the {n} commonest tokens", n=len(common))))
        self.legend.present(keys or [LegendEntry(tr("each token's row of weights"), colours.faint)])

    def landmarks(self) -> Array:
        return self.points

    def clicked(self, x: float, y: float) -> None:
        distances = np.hypot(*((self.points - (x, y)) / self.pixel).T)
        token = self.session.snapshot.compiled.encoder.tokens[self.tokens[distances.argmin()]]
        self.chosen = token if distances.min() < theme.px(30) else ""
        self.search.present("")
        self.refresh()

    def _project(self, rows: Array, common: Array) -> tuple[str, str]:
        """Set `points`, and name the axes. Up to two units are shown as they are."""
        if rows.shape[1] <= 2:
            self.points = np.column_stack([rows[self.tokens], np.zeros(len(self.tokens))])[:, :2]
            layer = self.session.snapshot.architecture.readers(-1)[0]
            names = [self.session.formatter.row_name(layer, k) for k in range(rows.shape[1])]
            return names[0], names[-1] * (len(names) > 1)
        self.points, shares = main_directions(rows[self.tokens], self.points)
        one, other = (
            tr("direction {n}: {share} of the spread", n=k + 1, share=show_percent(s))
            for k, s in enumerate(shares)
        )
        return one, other

    def _ink(self, leanings: Array | None, token: int, is_near: bool) -> str:
        if leanings is not None and abs(leanings[token] - 0.5) >= _LEANS:
            return theme.class_colour(int(leanings[token] > 0.5))
        return (
            theme.colours.accent
            if is_near
            else theme.colours.ink
            if leanings is None
            else theme.colours.faint
        )

    def _find(self, text: str) -> None:
        tokens = self.session.snapshot.compiled.encoder.tokens
        token = next((k for k in (text, text.strip(), lower_case(text).strip()) if k in tokens), "")
        if text.strip() and not token:
            raise InputError(
                tr("The network has never met these tokens: {tokens}", tokens=text[:40])
            )
        self.chosen = token
        self.refresh()

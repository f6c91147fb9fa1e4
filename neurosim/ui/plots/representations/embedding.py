"""The token map: each token is written at the place that its embedding vector gives it.

Vectors of more than two numbers are projected on their first two principal components. The user
can click a token, or search for one, to see which others are nearest to it.
"""

from typing import NamedTuple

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
from neurosim.ui.plots.parts.plot_view import PlotView, as_xy, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import TextField

_MOST_TOKENS = 250
_NEIGHBOUR_COUNT = 6
# With no more labels than this, one that would cover another may be moved up or down.
_MOST_LABELS_TO_SHIFT = 60
# A token takes a class's colour if that class's share of its uses is this far above a half.
_LEAST_LEANING = 0.25
_CLICK_RADIUS = 30


class EmbeddingView(PlotView):
    """Plots the commonest tokens, with lines from the chosen token to its nearest neighbours."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        self.search = factory.with_name_and_tip(TextField(self._find), tr("Find a token"))
        self.search.setPlaceholderText(tr("Find a token"))
        self.search.setFixedWidth(theme.control_px(130))
        # This label lists the chosen token's neighbours.
        self.listed = factory.label()
        super().__init__(session, self.search, self.listed)
        self.listed.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.listed.setIndent(theme.control_px(8))
        self._neighbour_lines = self.add_line(theme.colours.accent, 1, alpha=0.35)
        self.labels = self.add(_TokenLabels())
        self.enable_keyboard_pointer()
        self.start_afresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Do nothing, so that the legend stays under the plot. Words need the whole width."""

    def start_afresh(self) -> None:
        # The text of the token that the user chose, or "".
        self.chosen = ""
        # The indices of the tokens that are plotted, and where each is, as [token, axis].
        self.tokens = np.zeros(0, int)
        self.points = np.zeros((0, 2))

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        vectors = clip_for_drawing(word_influence.embedding_of(snapshot))
        counts, second_class_shares = word_influence.usage(snapshot.compiled)
        vocabulary = snapshot.compiled.encoder.tokens

        # These are the chosen token and then its neighbours.
        highlighted = []
        if self.chosen in vocabulary:
            chosen = vocabulary.index(self.chosen)
            neighbours = word_influence.neighbours(vectors, chosen, _NEIGHBOUR_COUNT)
            highlighted = [chosen, *(token for token, _ in neighbours)]
            self.listed.setText(self._neighbours_text(chosen, neighbours))
        else:
            self.listed.setText(tr("Click a token to list its neighbours."))

        commonest = np.argsort(-counts, kind="stable")[:_MOST_TOKENS]
        self.tokens = np.union1d(commonest, np.array(highlighted, int))
        self.points, x_title, y_title = self._project(vectors[self.tokens])
        self._plot_tokens(highlighted, second_class_shares)
        self.set_axes(padded(self.points[:, 0]), padded(self.points[:, 1], 0.12), x_title, y_title)
        self._show_legend(
            has_classes=second_class_shares is not None, is_partial=len(commonest) < len(vectors)
        )

    def landmarks(self) -> Array:
        return self.points

    def clicked(self, x: float, y: float) -> None:
        distances = self.pixel_distances(self.points, x, y)
        nearest = self.session.snapshot.compiled.encoder.tokens[self.tokens[distances.argmin()]]
        self.chosen = nearest if distances.min() < theme.px(_CLICK_RADIUS) else ""
        self.search.present("")
        self.refresh()

    def _project(self, vectors: Array) -> tuple[Array, str, str]:
        """Return a point for each of these vectors, and the titles of the x and y axes."""
        size = vectors.shape[1]
        if size <= 2:
            layer = self.session.snapshot.architecture.readers(-1)[0]
            row_name = self.session.formatter.row_name
            return as_xy(vectors), row_name(layer, 0), row_name(layer, 1) if size == 2 else ""
        points, variance_shares = main_directions(vectors, like=self.points)
        x_title, y_title = (
            tr("direction {n}: {share} of the spread", n=number, share=show_percent(share))
            for number, share in enumerate(variance_shares, 1)
        )
        return points, x_title, y_title

    def _plot_tokens(self, highlighted: list[int], second_class_shares: Array | None) -> None:
        """Draw the labels, and a line from the first highlighted token to each of the others."""
        point_of = dict(zip(self.tokens.tolist(), self.points, strict=True))
        # Tokens far from the crowd have moved most in training, so they get their labels early.
        offsets = self.points - np.median(self.points, axis=0)
        farthest_first = self.tokens[np.argsort(-np.hypot(offsets[:, 0], offsets[:, 1]))]
        labels = []
        for token in dict.fromkeys([*highlighted, *farthest_first.tolist()]):
            is_highlighted = token in highlighted
            labels.append(
                _TokenLabel(
                    point=QPointF(*point_of[token]),
                    text=self.session.formatter.token_name(token),
                    colour=_token_colour(token, second_class_shares, is_highlighted),
                    is_bold=is_highlighted,
                )
            )
        self.labels.present(labels)

        pairs = [(point_of[highlighted[0]], point_of[token]) for token in highlighted[1:]]
        self._neighbour_lines.setData(*np.reshape(pairs, (-1, 2)).T, connect="pairs")

    def _neighbours_text(self, chosen: int, neighbours: list[tuple[int, float]]) -> str:
        name = self.session.formatter.token_name
        others = ", ".join(f"{name(token)} ({show(distance, 2)})" for token, distance in neighbours)
        return tr("Nearest to “{token}”: {others}", token=name(chosen), others=others)

    def _show_legend(self, has_classes: bool, is_partial: bool) -> None:
        entries = []
        if has_classes:
            for index, name in enumerate(self.session.snapshot.compiled.targets[0].classes):
                text = tr("mostly in “{name}”", name=name)
                entries.append(LegendEntry(text, theme.class_colour(index), "s"))
        if is_partial:
            entries.append(LegendEntry(tr("the {n} commonest tokens", n=_MOST_TOKENS)))
        if not entries:
            entries.append(LegendEntry(tr("each token's row of weights"), theme.colours.faint))
        self.legend.present(entries)

    def _find(self, text: str) -> None:
        """Choose the token that was typed into the search box. An empty text chooses none."""
        vocabulary = self.session.snapshot.compiled.encoder.tokens
        spellings = (text, text.strip(), lower_case(text).strip())
        token = next((spelling for spelling in spellings if spelling in vocabulary), "")
        if text.strip() and not token:
            raise InputError(
                tr("The network has never met these tokens: {tokens}", tokens=text[:40])
            )
        self.chosen = token
        self.refresh()


class _TokenLabel(NamedTuple):
    """A token's text, and where and how to write it."""

    point: QPointF
    text: str
    colour: str
    is_bold: bool


class _TokenLabels(pg.GraphicsObject):
    """Writes labels on the plot in the order given. One that finds no free room becomes a dot."""

    def __init__(self) -> None:
        super().__init__()
        self._labels: list[_TokenLabel] = []

    def present(self, labels: list[_TokenLabel]) -> None:
        """Show these labels in place of the old ones."""
        self._labels = labels
        self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        # The text is laid out in pixels, so that the axes' scales do not stretch it.
        to_pixels = painter.transform()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        bounds = to_pixels.mapRect(self.boundingRect())
        taken = QRegion()
        dots = []
        for point, text, colour, is_bold in self._labels:
            centre = to_pixels.map(point)
            painter.setFont(theme.font(12.5, is_bold))
            box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 3, theme.px(13))
            box.moveCenter(centre)
            box.moveLeft(min(max(box.left(), bounds.left()), bounds.right() - box.width()))
            if free_box := self._free_box(box, bounds, taken):
                taken += free_box.toRect()
                painter.setPen(theme.colour(colour))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
                painter.drawText(free_box, flags, text)
            else:
                dots.append((QRectF(centre.x() - 1.5, centre.y() - 1.5, 3, 3), colour))
        for dot, colour in dots:
            if not taken.intersects(dot.toRect()):
                painter.fillRect(dot, theme.colour(colour, 0.6))

    def _free_box(self, box: QRectF, bounds: QRectF, taken: QRegion) -> QRectF | None:
        """Return a label's box if it is free, or else a free one a line or two away, or None."""
        if not taken.intersects(box.toRect()):
            return box
        if len(self._labels) <= _MOST_LABELS_TO_SHIFT:
            for lines in (1, -1, 2, -2):
                shifted = box.translated(0, lines * (box.height() + 1))
                is_inside = bounds.top() <= shifted.top() <= bounds.bottom() - shifted.height()
                if is_inside and not taken.intersects(shifted.toRect()):
                    return shifted
        return None


def _token_colour(token: int, second_class_shares: Array | None, is_highlighted: bool) -> str:
    """Return the colour of the class that mostly uses a token, or else a neutral colour."""
    if second_class_shares is not None:
        share = second_class_shares[token]
        if abs(share - 0.5) >= _LEAST_LEANING:
            return theme.class_colour(1 if share > 0.5 else 0)
    if is_highlighted:
        return theme.colours.accent
    return theme.colours.ink if second_class_shares is None else theme.colours.faint

"""A network's answer for one new example: each target's value, and a bar for each class."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from neurosim.data.rows import Words
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.predictions import Prediction, predict, unlearned
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.language import InputError, show, tr
from neurosim.ui.data.share_bars import paint_share_bar, share_text
from neurosim.ui.widgets import theme

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
# The height of a heading, as a multiple of a bar's.
_HEADING_HEIGHT = 1.5


class AnswerLine(NamedTuple):
    """A heading with a target's answer; or, if it has a share and a colour, one class's bar."""

    text: str
    share: float | None = None
    colour: str = ""

    @property
    def is_heading(self) -> bool:
        return self.share is None

    @property
    def relative_height(self) -> float:
        return _HEADING_HEIGHT if self.is_heading else 1


class AnswerBars(QWidget):
    """Shows what the network predicts for one example, with any warnings under it."""

    def __init__(self, most_bars: int = 10) -> None:
        super().__init__()
        self._most_bars = most_bars
        self.lines: list[AnswerLine] = []
        self.notes: list[str] = []
        self.setAccessibleName(tr("Prediction"))
        self.setMinimumWidth(theme.control_px(110))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def present(self, snapshot: Snapshot, cells: Array | None, words: Words = ()) -> None:
        """Show the answer for an example's cells, which are `[column]`, or say that none has come.

        `words` are what the cells of each column of words stand for, if not the table's own.
        """
        self.lines = []
        self.notes = []
        has_given_weights = snapshot.compiled.project.network.layers[0].weights is not None
        if not (snapshot.position.step or has_given_weights):
            self.notes.append(tr("The network has not learned yet: press Train."))
        if cells is None:
            self.notes.append(tr("The network's answer will appear here."))
        else:
            self.notes += unlearned(snapshot.compiled, cells[None])
            try:
                self.lines = self._lines_for(snapshot, cells, words)
            except InputError:
                self.notes.append(tr("A feature has no value for this example."))
        self.setAccessibleDescription(" ".join(line.text for line in self.lines if line.is_heading))
        self.update()

    def _lines_for(self, snapshot: Snapshot, cells: Array, words: Words) -> list[AnswerLine]:
        compiled = snapshot.compiled
        answers_each_position = snapshot.architecture.answers_each_position
        most_bars = 0 if answers_each_position else self._most_bars
        lines = []
        for prediction in predict(compiled, snapshot.weights, cells[None], words):
            lines += _prediction_lines(prediction, most_bars)
        if not answers_each_position:
            return lines
        # A sequence's last input is its length. The positions after that are only padding.
        length = int(compiled.encoder.encode(cells[None], words=words)[0, -1])
        return lines[: length * len(compiled.targets)]

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.height() - theme.px(34) * len(self.notes)
        total_height = sum(line.relative_height for line in self.lines)
        bar_height = max(min(theme.px(26), room / max(total_height, 1)), theme.px(13))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(12.5))
            metrics = painter.fontMetrics()
            class_names = [line.text for line in self.lines if not line.is_heading]
            widest_name = max(map(metrics.horizontalAdvance, class_names), default=0)
            name_width = min(widest_name + 2, self.width() / 3)
            top = 0.0
            for line in self.lines:
                box = QRectF(0, top, self.width(), bar_height * line.relative_height)
                _paint_line(painter, box, line, name_width)
                top = box.bottom()
            painter.setPen(theme.colour(theme.colours.faint))
            painter.setFont(theme.font(12))
            box = QRectF(0, top + 4, self.width(), self.height())
            painter.drawText(box, Qt.TextFlag.TextWordWrap, "\n".join(self.notes))


def _paint_line(painter: QPainter, box: QRectF, line: AnswerLine, name_width: float) -> None:
    painter.setPen(theme.colour(theme.colours.ink))
    painter.setFont(theme.font(17, bold=True) if line.is_heading else theme.font(12.5))
    text_width = round(box.width() if line.is_heading else name_width)
    text = painter.fontMetrics().elidedText(line.text, Qt.TextElideMode.ElideRight, text_width)
    painter.drawText(box, _LEFT, text)
    if line.share is not None:
        painter.drawText(box, _RIGHT, share_text(line.share))
        inset = box.height() / 4
        track = box.adjusted(name_width + 8, inset, -theme.px(54), -inset)
        paint_share_bar(painter, track, line.share, line.colour)


def _prediction_lines(prediction: Prediction, most_bars: int) -> list[AnswerLine]:
    """Return one target's heading, and then a bar for each of its likeliest classes."""
    target = prediction.target
    if prediction.classes is None:
        value = float(prediction.outputs[0, 0])
        return [AnswerLine(f"{target.name}: {show(value, 1 if abs(value) >= 1000 else 4)}")]
    # Class −1 is no class at all, from a dead zone, and is written as 0.
    names = [*target.classes, "0"]
    lines = [AnswerLine(f"{target.name}: {names[prediction.classes[0]]}")]
    shares = prediction.probabilities
    if shares is not None:
        for index in np.sort(np.argsort(-shares[:, 0])[:most_bars]):
            share = float(shares[index, 0])
            lines.append(AnswerLine(names[index], share, theme.class_colour(index)))
    return lines

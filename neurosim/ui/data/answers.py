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
from neurosim.language import InputError, show, show_percent, tr
from neurosim.ui.widgets import theme

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class AnswerLine(NamedTuple):
    """A heading; or, with a share, a class's bar."""

    text: str
    share: float | None = None
    colour: str = ""


class AnswerBars(QWidget):
    def __init__(self, most_bars: int = 10) -> None:
        super().__init__()
        self._most_bars = most_bars
        self.lines: list[AnswerLine] = []
        self.notes: list[str] = []
        self.setAccessibleName(tr("Prediction"))
        self.setMinimumWidth(theme.ui(110))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def present(self, snapshot: Snapshot, cells: Array | None, words: Words = ()) -> None:
        self.lines, self.notes = [], []
        if (
            not snapshot.position.step
            and snapshot.compiled.project.network.layers[0].weights is None
        ):
            self.notes.append(tr("The network has not learned yet: press Train."))
        if cells is None:
            self.notes.append(tr("The network's answer will appear here."))
        else:
            self.notes += unlearned(snapshot.compiled, cells[None])
            try:
                for prediction in predict(snapshot.compiled, snapshot.weights, cells[None], words):
                    self.lines += _lines(
                        prediction,
                        self._most_bars * (not snapshot.architecture.answers_each_position),
                    )
                if snapshot.architecture.answers_each_position:
                    length = int(snapshot.compiled.encoder.encode(cells[None], words=words)[0, -1])
                    del self.lines[length * len(snapshot.compiled.targets) :]
            except InputError:
                self.notes.append(tr("A feature has no value for this example."))
        self.setAccessibleDescription(" ".join(line.text for line in self.lines if not line.colour))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width, top = theme.colours, self.width(), 0.0
        units = sum(1 if line.colour else 1.5 for line in self.lines)
        room = self.height() - theme.px(34) * len(self.notes)
        height = max(min(theme.px(26), room / max(units, 1)), theme.px(13))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(12.5))
            measure = painter.fontMetrics().horizontalAdvance
            names = min(max([0, *(measure(k.text) for k in self.lines if k.colour)]) + 2, width / 3)
            for text, share, colour in self.lines:
                box = QRectF(0, top, width, height * (1 if colour else 1.5))
                top = box.bottom()
                painter.setPen(theme.colour(colours.ink))
                painter.setFont(theme.font(12.5) if colour else theme.font(17, bold=True))
                fit = round(names if colour else width)
                elided = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, fit)
                painter.drawText(box, _LEFT, elided)
                if share is not None:
                    painter.drawText(
                        box, _RIGHT, ("< " if 0 < share < 0.0005 else "") + show_percent(share)
                    )
                    bar = box.adjusted(names + 8, height / 4, -theme.px(54), -height / 4)
                    painter.setPen(Qt.PenStyle.NoPen)
                    for fill, part in ((colours.tint, 1), (colour, share)):
                        painter.setBrush(theme.colour(fill))
                        painter.drawRoundedRect(
                            bar.adjusted(0, 0, (part - 1) * bar.width(), 0), 3, 3
                        )
            painter.setPen(theme.colour(colours.faint))
            painter.setFont(theme.font(12))
            box = QRectF(0, top + 4, width, self.height())
            painter.drawText(box, Qt.TextFlag.TextWordWrap, "\n".join(self.notes))


def _lines(prediction: Prediction, most_bars: int) -> list[AnswerLine]:
    target, outputs, classes = prediction
    if classes is None:
        value = float(outputs[0, 0])
        return [AnswerLine(f"{target.name}: {show(value, 1 if abs(value) >= 1000 else 4)}")]
    names = [*target.classes, "0"]
    lines = [AnswerLine(f"{target.name}: {names[classes[0]]}")]
    if (shares := prediction.probabilities) is not None:
        likeliest = np.sort(np.argsort(-shares[:, 0])[:most_bars])
        lines += [
            AnswerLine(names[i], float(shares[i, 0]), theme.class_colour(i)) for i in likeliest
        ]
    return lines

"""What all the drawings share: writing text and numbers, and highlighting units.

A number is "lit" while it is selected or under the pointer. A unit is "active" if the latest step
worked on it. A "pill" is a label in a rounded frame, and a "caption" is one without a frame.
Labels never overlap: each claims its room, and one that finds no room is left out. So a drawing
writes its most important labels first.

A `size` is a font's size in pixels, and a `colour` is one of `theme.colours`.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QRegion

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import INPUTS
from neurosim.lab.runs.stages import Stage, part_of
from neurosim.language import show, tr
from neurosim.language.numbers import DUST
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.ui.canvas.drawing.motion import motion_at
from neurosim.ui.canvas.layout.geometry import Geometry
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import shading, theme

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

# The sizes of type.
SMALL = 11
NORMAL = 12
MEDIUM = 13
LARGE = 15
# The strength of the shading in a cell that has a number written over it.
PALE = 0.3
# The least diameter of a unit that holds its number.
LEAST_NUMBERED_UNIT = 23

_ALL_DECIMALS = 10
# The (size, decimals) to try when a number does not fit in its unit, best first.
_SMALLER_FORMATS = ((11, 4), (11, 3), (11, 2), (9.5, 2), (8, 2))
# A step is often too small to show in two decimals, so a new weight keeps three for longer.
_SMALLER_NEW_FORMATS = ((11, 4), (11, 3), (9.5, 3), (11, 2), (9.5, 2), (8, 2))
# A generous guess at a letter's width as a share of the type's size, which saves measuring it.
_LETTER_WIDTH = 0.7
_INPUT_LINE_HEIGHT = 15


class ClickArea(NamedTuple):
    """A place that holds no number, and what a click on it does."""

    box: QRectF
    action: Callable[[], object]


class Drawing:
    """Paints one frame, and collects the places in it that can be clicked.

    `time` is how far the step's animation has got, from 0 to 1.
    """

    def __init__(
        self,
        painter: QPainter,
        session: Session,
        geometry: Geometry,
        hover: Quantity | None,
        time: float,
    ) -> None:
        self.painter = painter
        self.session = session
        self.geometry = geometry
        self.snapshot = session.snapshot
        self.architecture = session.snapshot.architecture
        self.trace_view = session.trace_view
        self.formatter = self.trace_view.formatter
        self.colours = theme.colours
        # Training is running too fast for anyone to read the details.
        self.is_playing_fast = session.playback.is_playing_fast
        self.lit = [q for q in (session.active_quantity, hover) if q]
        self.motion = motion_at(self.snapshot, time)
        self.least_size = theme.LEAST_NUMBER if theme.presenting else 0
        self.hit_regions: list[HitRegion] = []
        self.click_areas: list[ClickArea] = []
        self._occupied = QRegion()

    def draw(self) -> None:
        """Paint the whole network."""
        raise NotImplementedError

    # The numbers of the example on screen.

    def quantity(self, kind: Kind, layer: int = 0, unit: int = 0, source: int = 0) -> Quantity:
        return Quantity(kind, layer, unit, source, self.snapshot.column)

    def unit_quantity(self, layer: int, unit: int) -> Quantity:
        """Return the number that a unit shows: its output or, for `INPUTS`, the input."""
        if layer == INPUTS:
            return self.quantity("input", unit=unit)
        return self.quantity("output", layer, unit)

    def number_text(self, q: Quantity, digits: int | None = None) -> str:
        """Return a number with at most `digits` decimals, or "?" if it is not revealed yet."""
        if not self.session.is_revealed(q):
            return "?"
        value = self.trace_view.value(q)
        if digits is None:
            return self.formatter.show(value)
        # Inside a unit there is no room for an exponent.
        digits = min(digits, self.formatter.notation.digits)
        return "≈0" if DUST < abs(value) < 0.5 * 10**-digits else show(value, digits)

    def unscaled_text(self, q: Quantity) -> str | None:
        """Return a scaled number in the units of the user's data, or None if it is not scaled."""
        value = self.trace_view.unscaled(q)
        if value is None:
            return None
        return self.formatter.show_unscaled(value) if self.session.is_revealed(q) else "?"

    # Highlighting.

    @property
    def is_going_backward(self) -> bool:
        """Whether the latest step was a stage of the backward pass."""
        stage = self.snapshot.stage
        return stage is not None and stage.phase == "backward"

    def is_active(self, layer: int, unit: int) -> bool:
        """Return whether the latest step worked on this unit."""
        stage = self.snapshot.stage
        if not stage or stage.phase == "loss":
            return False
        if layer == INPUTS:
            return stage.layer == INPUTS
        grain = self.session.project.view.grain
        unit_stage = Stage(stage.phase, layer, unit, "sum" if stage.phase == "predict" else "")
        if grain in ("phase", "layer", "position"):
            part = part_of(self.architecture, stage, grain)
            is_in_step = part_of(self.architecture, unit_stage, grain) == part
        else:
            is_in_step = layer == stage.layer and unit == stage.unit
        return is_in_step and self.snapshot.reached(unit_stage)

    def is_lit(self, q: Quantity) -> bool:
        """Return whether this number, or another that shares its place in the picture, is lit."""
        if not self.lit:
            return False
        same_unit = [lit for lit in self.lit if lit.layer == q.layer and lit.unit == q.unit]
        if q.kind in WEIGHT_KINDS:
            return any(lit.kind in WEIGHT_KINDS and lit.source == q.source for lit in same_unit)
        kinds: tuple[str, ...] = (q.kind,)
        if q.kind == "delta":
            kinds = ("error", "slope", "delta")
        elif q.kind == "output" and not self.geometry.is_close_up:
            kinds = ("inner", "sum", "output", "passed")
        return any(lit.kind in kinds for lit in same_unit)

    def set_outline_pen(self, q: Quantity, layer: int, unit: int, is_winner: bool = False) -> None:
        """Set the pen for a unit's border, which is thick if it is lit, active or the winner."""
        if self.is_lit(q):
            pen = theme.pen(self.colours.accent, 3)
        elif self.is_active(layer, unit):
            pen = theme.pen(self.flow_colour(self.is_going_backward), 3)
        else:
            pen = theme.pen(self.colours.ink, 2.6 if is_winner else 1.3)
        self.painter.setPen(pen)

    def flow_colour(self, is_backward: bool) -> str:
        """Return the colour of the backward pass, or else that of the forward pass."""
        return self.colours.backward if is_backward else self.colours.accent

    # Room for labels.

    def occupy(self, box: QRectF) -> None:
        """Keep later labels out of a box."""
        self._occupied += box.toRect()

    def claim(self, box: QRectF) -> bool:
        """Occupy a box and return True, unless a label there would cover anything or be cut off."""
        area = self.geometry.area
        is_inside = area.left() <= box.left() and box.right() <= area.right()
        lowest = max(area.bottom(), self.geometry.viewport.bottom()) + 1
        if not is_inside or box.bottom() > lowest:
            return False
        if self._occupied.intersects(box.toRect().adjusted(1, 1, -1, -1)):
            return False
        self.occupy(box)
        return True

    def claim_text(self, line: QRectF, text: str, size: float, align: Qt.AlignmentFlag) -> bool:
        """Claim only the part of a line that a text fills, when it is aligned LEFT or RIGHT."""
        spare = max(line.width() - self.text_width(text, size), 0)
        if align == RIGHT:
            return self.claim(line.adjusted(spare, 0, 0, 0))
        return self.claim(line.adjusted(0, 0, -spare, 0))

    # Text and images.

    def line_height(self, size: float, leading: float = 0) -> int:
        """Return the height of type of this size, with `leading` pixels added."""
        return theme.px(max(size, self.least_size) + leading)

    def text_width(self, text: str, size: float, bold: bool = False) -> int:
        """Return a text's width in pixels. This also sets the painter's font."""
        self.painter.setFont(theme.font(max(size, self.least_size), bold))
        return self.painter.fontMetrics().horizontalAdvance(text) + 1

    def draw_text(
        self,
        box: QRectF,
        text: str,
        size: float,
        colour: str,
        bold: bool = False,
        align: Qt.AlignmentFlag = CENTRE,
    ) -> None:
        """Write a text in a box, without claiming it. One that is too long ends in "…"."""
        size = max(size, self.least_size)
        self.painter.setFont(theme.font(size, bold))
        self.painter.setPen(theme.colour(colour))
        if len(text) * size * _LETTER_WIDTH * theme.scale > box.width():
            metrics = self.painter.fontMetrics()
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, round(box.width()))
        self.painter.drawText(box, align, text)

    def draw_caption(
        self,
        centre: QPointF,
        text: str,
        size: float = SMALL,
        colour: str = "",
        background: QColor | None = None,
    ) -> QRectF | None:
        """Write a caption and return its box, or return None if there is no room."""
        box = QRectF(0, 0, self.text_width(text, size) + 4, self.line_height(size, leading=3))
        box.moveCenter(centre)
        if not self.claim(box):
            return None
        if background:
            self.painter.fillRect(box, background)
        self.draw_text(box, text, size, colour or self.colours.faint)
        return box

    def draw_pill(
        self, centres: Iterable[QPointF], lines: list[str], q: Quantity, colour: str = ""
    ) -> bool:
        """Draw a pill at the first of these centres that is free, and return whether one was.

        If there are two lines, the first is an old value, and is faint.
        """
        width = max(self.text_width(line, NORMAL) for line in lines) + theme.px(10)
        height = theme.px(19 if len(lines) == 1 else 29)
        for centre in centres:
            box = QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)
            if self.claim(box):
                break
        else:
            return False
        if self.is_lit(q):
            self.painter.setPen(theme.pen(self.colours.accent, 2))
            self.painter.setBrush(theme.colour(self.colours.tint))
        else:
            self.painter.setPen(theme.pen(colour or self.colours.line))
            self.painter.setBrush(theme.colour(self.colours.card))
        self.painter.drawRoundedRect(box, theme.px(9), theme.px(9))
        last_line = box
        if len(lines) > 1:
            self.draw_text(box.adjusted(0, 1, 0, -height / 2), lines[0], SMALL, self.colours.faint)
            last_line = box.adjusted(0, height / 2 - 3, 0, 0)
        self.draw_text(last_line, lines[-1], NORMAL, colour or self.colours.ink)
        self.hit_regions.append(HitRegion(box, q, " ".join(lines)))
        return True

    def draw_value(self, box: QRectF, q: Quantity, is_cell: bool = False) -> str:
        """Write a number in a unit, or in a grid's cell, with as many decimals as will fit.

        Return the text, or "" if it did not fit at all.
        """
        best_size, most_digits = (MEDIUM, 4) if is_cell else self._best_unit_format(box, q)
        if box.height() <= theme.px(20):
            best_size = min(best_size, NORMAL)
        smaller = _SMALLER_NEW_FORMATS if q.kind == "new" else _SMALLER_FORMATS
        bold = not is_cell
        for size, digits in ((best_size, most_digits), (SMALL, most_digits), *smaller):
            text = self.number_text(q, min(digits, most_digits))
            if self.text_width(text, size, bold) <= box.width() - 2:
                self.draw_text(box, text, size, self.colours.ink, bold)
                return text
        return ""

    def _best_unit_format(self, box: QRectF, q: Quantity) -> tuple[int, int]:
        """Return the largest size of type and the most decimals that suit a unit."""
        diameter = box.width() / theme.scale
        is_beside_weights = q.kind == "input" and self.geometry.weight_labels
        if diameter > 62 or self.geometry.is_close_up or is_beside_weights:
            return LARGE, _ALL_DECIMALS
        if diameter > 54:
            return MEDIUM, 4
        return SMALL, 3 if diameter > 44 else 2

    def shaded_image(self, shades: Array, colour: str, strength: float = 1) -> QImage:
        """Return an image of (rows, columns) of values from −1 to 1, in which 1 is `colour`."""
        return shading.image(shading.two_sided(shades, strength, self.colours.negative, colour))

    def draw_image(self, box: QRectF, image: QImage) -> None:
        """Stretch an image over a box, with sharp cells.

        Give it a whole image, because Qt's SVG writer cannot draw a part of one.
        """
        self.painter.save()
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        # In a PDF, an image is as faint as the brush.
        self.painter.setBrush(Qt.GlobalColor.black)
        self.painter.drawImage(box, image)
        self.painter.restore()

    # Units that are switched off or dropped.

    def cross_out(self, box: QRectF) -> None:
        """Cross a box with lines thin enough for a number in it to be read."""
        self.painter.setPen(theme.pen(self.colours.negative, 1.3, alpha=0.6))
        self.painter.drawLines([box.topLeft(), box.bottomRight(), box.topRight(), box.bottomLeft()])

    def cross_out_if_silent(self, box: QRectF, q: Quantity) -> None:
        """Mark a unit that passes on 0, because it is switched off or dropout has dropped it."""
        if q.kind not in ("input", "output"):
            return
        layer = layer_of(q)
        off = () if layer == INPUTS else self.session.project.network.layers[layer].off
        is_off = off and self.architecture.specs[layer].column_of(q.unit) in off
        if is_off or not self.trace_view.dropout_factor(layer, q.unit, q.example):
            self.cross_out(box)

    def dropout_factor_text(self, layer: int) -> str:
        """Return what dropout multiplies the outputs that it keeps by, such as "× 2", if any."""
        if layer == INPUTS or self.is_playing_fast or not self.trace_view.has_dropout(layer):
            return ""
        share = self.snapshot.compiled.project.network.layers[layer].dropout
        return f"× {self.formatter.show(1 / (1 - share))}"

    def draw_dropout_factor(self, box: QRectF, q: Quantity) -> None:
        """Write dropout's factor on the way out of a hidden unit that it has kept."""
        factor = self.dropout_factor_text(q.layer) if q.kind == "output" else ""
        if factor and self.trace_view.dropout_factor(q.layer, q.unit, q.example):
            centre = QPointF(box.right() + self.text_width(factor, SMALL) / 2 + 4, box.center().y())
            background = theme.colour(self.colours.card)
            self.draw_caption(centre, factor, colour=self.colours.ink, background=background)

    # The labels to the left of the inputs.

    def draw_input_label(self, box: QRectF, unit: int, pitch: float) -> None:
        """Write an input's name and, if it is scaled, its value in the user's data."""
        name = self.formatter.unit_name(INPUTS, unit)
        unscaled = self.unscaled_text(self.quantity("input", unit=unit))
        if unscaled is None:
            self.draw_left_of(box, name)
            return
        line_height = theme.px(_INPUT_LINE_HEIGHT)
        line_count = int(pitch // line_height)
        if line_count > 1:
            lines = [name, f"= {unscaled}", tr("scaled →")][:line_count]
        else:
            value_width = self.text_width(f" = {unscaled}", SMALL)
            room = box.left() - self.geometry.area.left() - value_width - theme.px(11)
            metrics = self.painter.fontMetrics()
            name = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, round(room))
            lines = [f"{name} = {unscaled}"]
        for index, line in enumerate(lines):
            down = line_height * (index - (len(lines) - 1) / 2)
            self.draw_left_of(box.translated(0, down), line, SMALL)

    def draw_left_of(self, box: QRectF, text: str, size: float | None = None) -> None:
        """Write a faint text between the picture's left edge and a box, if there is room."""
        if size is None:
            size = LARGE if len(text) < 6 and box.height() > theme.px(20) else SMALL
        line = QRectF(self.geometry.area.left() + 3, 0, 0, self.line_height(size, leading=2))
        line.setRight(box.left() - theme.px(6))
        line.moveTop(box.center().y() - line.height() / 2)
        if self.claim_text(line, text, size, RIGHT):
            self.draw_text(line, text, size, self.colours.faint, align=RIGHT)


def layer_of(q: Quantity) -> int:
    """Return the layer that a number belongs to, which is `INPUTS` for an input."""
    return INPUTS if q.kind == "input" else q.layer

"""The controls above each layer: its activation, its size, and adding or removing layers."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QMenu, QToolButton, QWidget

from neurosim.data.targets import OutputName
from neurosim.engine.activations import ActivationName
from neurosim.language import read_whole, tr
from neurosim.project import edits
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas.geometry import Geometry
from neurosim.ui.kit import theme, widgets
from neurosim.ui.kit.fields import Field
from neurosim.ui.state.session import Session


def resize(session: Session, layer: int, units: int) -> None:
    """Taking away a layer's last unit takes away the layer."""
    if units:
        session.edit(lambda project: edits.resize_layer(project, layer, units), carry=True)
    else:
        session.edit(lambda project: edits.remove_layer(project, layer), carry=True)


def insert_layer(session: Session, layer: int) -> None:
    session.attempt(
        lambda: session.edit(lambda project: edits.insert_layer(project, layer), carry=True)
    )


def set_activation(session: Session, layer: int, name: OutputName) -> None:
    session.attempt(
        lambda: session.edit(lambda project: edits.set_activation(project, layer, name), carry=True)
    )


def round_button(text: str, action: Callable[[], object], tip: str) -> QToolButton:
    button = widgets.tool(text, action, tip, "round")
    button.setFixedSize(theme.px(21), theme.px(21))
    return button


class LayerControls(QWidget):
    """One layer's activation and, if it is hidden, its number of units."""

    def __init__(self, session: Session, layer: int, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._session, self._layer = session, layer
        self.activation = widgets.menu_tool(
            tr("Activation"), self._fill, tr("This layer's activation")
        )
        self.fewer = round_button("−", partial(self._add, -1), tr("Remove a unit"))
        self.more = round_button("+", partial(self._add, 1), tr("Add a unit"))
        self.units = Field(lambda text: resize(session, layer, read_whole(text)))
        self.units.setObjectName("bare")
        self.units.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.units.setFixedWidth(theme.px(34))
        widgets.described(self.units, tr("Units"), tr("The number of units in this layer"))
        self._stepper = widgets.holding(
            widgets.row(None, self.fewer, self.units, self.more, None, spacing=0)
        )
        self._box = widgets.row(self._stepper, self.activation, spacing=0)
        self.setLayout(self._box)

    def present(self, stacked: bool, named: bool = True) -> None:
        session, layer = self._session, self._layer
        hidden = layer < session.moment.shape.depth - 1
        name = tr(ACTIVATION_NAMES[session.project.network.layers[layer].activation])
        title = session.book.layer_name(layer)
        widgets.relabel(
            self.activation, name if hidden or not named else f"{title} · {name}", tr("Activation")
        )
        for control in (self.activation, self.fewer, self.units, self.more):
            control.setAccessibleDescription(title)
        self._stepper.setVisible(hidden)
        self.units.present(str(session.moment.shape.sizes[layer + 1]))
        ways = QBoxLayout.Direction
        self._box.setDirection(ways.BottomToTop if stacked else ways.LeftToRight)
        self.setEnabled(session.allows("edit_layers"))

    def _add(self, count: int) -> None:
        units = self._session.moment.shape.sizes[self._layer + 1] + count
        self._session.attempt(partial(resize, self._session, self._layer, units))

    def _fill(self, menu: QMenu) -> None:
        session, layer = self._session, self._layer
        hidden = layer < session.moment.shape.depth - 1
        names: list[Any] = [
            *get_args(ActivationName),
            *["auto"] * (not hidden and len(session.project.data.targets) > 1),
        ]
        for name in names:
            chosen = name == session.project.network.layers[layer].activation
            widgets.entry(
                menu,
                tr(ACTIVATION_NAMES[name]),
                partial(set_activation, session, layer, name),
                chosen,
            )
        if hidden:
            menu.addSeparator()
            widgets.entry(
                menu,
                tr("Remove this layer"),
                lambda: session.attempt(partial(resize, session, layer, 0)),
            )


class Header:
    """Keeps those controls over their columns."""

    def __init__(self, canvas: QWidget, session: Session) -> None:
        self._canvas, self._session = canvas, session
        self.layers: list[LayerControls] = []
        self.inserters: list[QToolButton] = []
        self._input = widgets.label(tr("Input"), "faint", wrap=False)
        self._input.setParent(canvas)

    def height(self, gap: float) -> int:
        if "edit_layers" in self._session.hidden:
            return 0
        return theme.px(46 if self._is_stacked(gap) else 28)

    def place(self, geometry: Geometry) -> None:
        session, depth = self._session, self._session.moment.shape.depth
        while len(self.layers) < depth:
            layer = len(self.layers)
            button = widgets.tool(
                "+", partial(insert_layer, session, layer), tr("Add a hidden layer here"), "insert"
            )
            button.setFixedHeight(theme.px(21))
            button.setParent(self._canvas)
            self.inserters.append(button)
            self.layers.append(LayerControls(session, layer, self._canvas))
        offered = "edit_layers" not in session.hidden and geometry.gap >= theme.px(80)
        stacked, columns = self._is_stacked(geometry.gap), geometry.columns
        self._put(self._input, columns[0].x, theme.px(7), offered)
        for layer, (controls, inserter) in enumerate(zip(self.layers, self.inserters, strict=True)):
            if layer >= depth:
                controls.hide()
                inserter.hide()
                continue
            controls.present(stacked, geometry.gap > theme.px(110))
            x = columns[layer + 1].x
            self._put(
                controls,
                (x + geometry.output_x) / 2 if geometry.is_close_up else x,
                theme.px(3),
                offered,
            )
            # Stacked, it stands on the second line, where only the steppers are.
            before = (self.layers[layer - 1] if layer else self._input).geometry().right()
            room = geometry.gap - theme.px(80) if stacked else controls.x() - before
            inserter.setText("+ " + tr("layer") if room >= theme.px(70) else "+")
            inserter.setEnabled(controls.isEnabled())
            middle = x - geometry.gap / 2 if stacked else before + room / 2
            top = controls.y() + controls.activation.sizeHint().height() * stacked
            self._put(inserter, middle, top, offered and room >= theme.px(20))

    def _is_stacked(self, gap: float) -> bool:
        return gap < theme.px(215) and self._session.moment.shape.depth > 1

    @staticmethod
    def _put(widget: QWidget, x: float, top: int, shown: bool) -> None:
        widget.setVisible(shown)
        widget.resize(widget.sizeHint())
        widget.move(round(x - widget.width() / 2), top)

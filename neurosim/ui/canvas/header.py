"""The controls above each layer: its activation, its size, and adding or removing layers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QBoxLayout, QMenu, QToolButton, QWidget

from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.spec import form_of
from neurosim.language import read_whole, tr
from neurosim.project.compiling import layer_specs
from neurosim.project.editing import convolution_edits, input_output_edits, structure_edits
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.vocabulary import layer_title
from neurosim.ui.canvas.layout.geometry import Geometry
from neurosim.ui.canvas.menus import context_menus
from neurosim.ui.canvas.menus.form_menus import FORM_MENUS
from neurosim.ui.canvas.menus.menu_action import MenuAction, add_actions, apply_edit
from neurosim.ui.canvas.styles import style_of
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, mnemonics, theme
from neurosim.ui.widgets.fields import TextField


def resize(session: Session, layer: int, units: int) -> None:
    """Give a layer this many units or filters. A hidden layer that is left with none goes."""
    if layer in (INPUTS, session.snapshot.architecture.depth - 1):
        edit = partial(input_output_edits.resize_end, is_input=layer == INPUTS, count=units)
    elif units and layer in session.project.network.layers_with_option("filters"):
        edit = partial(convolution_edits.set_filters, index=layer, count=units)
    elif units:
        edit = partial(structure_edits.resize_layer, index=layer, units=units)
    else:
        edit = partial(structure_edits.remove_layer, index=layer)
    session.edit(edit, carry=True)


def insert_layer(session: Session, layer: int) -> None:
    """Add a layer before this one. After maps or a sequence, ask for its kind."""
    dense = MenuAction(
        tr("Add a dense layer after it"), partial(structure_edits.insert_layer, index=layer)
    )
    form = form_of(session.snapshot.architecture.output_shape(layer - 1))
    others = FORM_MENUS[form].insertions(session, layer - 1)
    if not others:
        apply_edit(session, dense.edit)
        return
    menu = QMenu(QApplication.activeWindow())
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    add_actions(session, menu, [*others, dense])
    mnemonics.give(menu)
    menu.popup(QCursor.pos())


def _is_resizable(session: Session, layer: int) -> bool:
    """Return whether a layer's size can be chosen.

    That of the inputs or the outputs can, while each unit is a column of a typed or made-up table.
    """
    architecture = session.snapshot.architecture
    project = session.project
    data = project.data
    layers = project.network.layers
    if INPUTS < layer < architecture.depth - 1:
        tied = layer_specs.tied(layers, layer)
        is_free = layer in project.network.layers_with_option("filters") and len(tied) == 1
        return is_free or (layers[layer].is_sized and INPUTS not in tied)
    columns = data.inputs if layer == INPUTS else data.targets
    is_own = kind_ui(data).can_add_columns(data)
    return is_own and len(columns) == architecture.sizes[layer + 1] and session.allows("edit_data")


def _menu_title(session: Session, layer: int) -> str:
    """Return a layer's details and its activation, or its short title if it has no details."""
    spec = session.snapshot.architecture.specs[layer]
    title = layer_title(session.project.network.layers[layer])
    details = EXPLAINERS[spec.kind].detail_words(spec)
    if not details:
        return title
    words = [*details, title] if spec.has_activation else details
    return ", ".join(words).replace(" × ", "×")


def round_button(text: str, action: Callable[[], object], tip: str) -> QToolButton:
    button = factory.tool(text, action, tip, "round")
    button.setFixedSize(theme.ui(21), theme.ui(21))
    return button


class LayerControls(QWidget):
    """One layer's menu, which bears its activation's name, and its size. Layer −1 is the inputs."""

    def __init__(self, session: Session, layer: int, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._session, self._layer = session, layer
        self.activation = factory.menu_tool(
            tr("Activation"),
            partial(context_menus.fill_layer, session, layer=layer),
            tr("Change or connect this layer"),
        )
        self.fewer = round_button("−", partial(self._add, -1), tr("Remove a unit"))
        self.more = round_button("+", partial(self._add, 1), tr("Add a unit"))
        self.units = TextField(lambda text: resize(session, layer, read_whole(text)))
        self.units.setObjectName("bare")
        self.units.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.units.setFixedWidth(theme.ui(34))
        factory.described(self.units, tr("Units"), tr("The number of units in this layer"))
        self._stepper = factory.holding(
            factory.row(None, self.fewer, self.units, self.more, None, spacing=0)
        )
        self._box = factory.row(self._stepper, self.activation, spacing=0)
        self.setLayout(self._box)

    def present(self, stacked: bool, named: bool = True, room: float = 0) -> None:
        """Show the layer's present state. `room` is the width that its menu may take."""
        session, layer = self._session, self._layer
        title = session.formatter.layer_name(layer)
        if layer == INPUTS:
            factory.relabel(self.activation, title if named else tr("Connect"))
        else:
            name = _menu_title(session, layer)
            is_titled = named and layer == session.snapshot.architecture.depth - 1
            metrics = self.activation.fontMetrics()
            arrow = self.activation.sizeHint().width() - metrics.horizontalAdvance(
                self.activation.text()
            )
            text = metrics.elidedText(
                name, Qt.TextElideMode.ElideRight, (round(room) or theme.ui(124)) - arrow
            )
            factory.relabel(
                self.activation, f"{title} · {text}" if is_titled else text, tr("Activation")
            )
        for control in (self.activation, self.fewer, self.units, self.more):
            control.setAccessibleDescription(title)
        self._stepper.setVisible(_is_resizable(session, layer))
        self.units.present(str(session.snapshot.architecture.output_shape(layer)[0]))
        ways = QBoxLayout.Direction
        self._box.setDirection(ways.BottomToTop if stacked else ways.LeftToRight)
        self.setEnabled(session.allows("edit_layers"))

    def _add(self, count: int) -> None:
        units = self._session.snapshot.architecture.output_shape(self._layer)[0] + count
        self._session.attempt(partial(resize, self._session, self._layer, units))


class Header:
    """Keeps each layer's controls, and the buttons between them, over the layers' columns."""

    def __init__(self, canvas: QWidget, session: Session) -> None:
        self._canvas, self._session = canvas, session
        self.layers: list[LayerControls] = []
        self.inserters: list[QToolButton] = []
        self.inputs = LayerControls(session, INPUTS, canvas)

    def height(self, gap: float) -> int:
        if (
            "edit_layers" in self._session.hidden
            or theme.presenting
            or not style_of(self._session).has_layer_controls
        ):
            return 0
        return theme.ui(46 if self._is_stacked(gap) else 28)

    def place(self, geometry: Geometry) -> None:
        session, architecture = self._session, self._session.snapshot.architecture
        depth = architecture.depth if style_of(session).has_layer_controls else 0
        while len(self.layers) < depth:
            layer = len(self.layers)
            button = factory.tool(
                "+", partial(insert_layer, session, layer), tr("Add a hidden layer here"), "insert"
            )
            button.setFixedHeight(theme.ui(21))
            button.setParent(self._canvas)
            self.inserters.append(button)
            self.layers.append(LayerControls(session, layer, self._canvas))
        offered = bool(self.height(geometry.gap)) and geometry.gap >= theme.ui(80)
        stacked, columns = self._is_stacked(geometry.gap), geometry.columns
        self.inputs.present(stacked)
        self._put(self.inputs, columns[0].x, theme.ui(3), offered)
        for layer, (controls, inserter) in enumerate(zip(self.layers, self.inserters, strict=True)):
            if layer >= depth:
                controls.hide()
                inserter.hide()
                continue
            controls.present(
                stacked,
                geometry.gap > theme.ui(130),
                min(geometry.gap - 4, theme.ui(190)),
            )
            x = columns[layer + 1].x
            self._put(
                controls,
                (x + geometry.output_x) / 2 if geometry.is_close_up else x,
                theme.ui(3),
                offered,
            )
            # Stacked, it stands on the second line, where only the steppers are.
            before, own = (
                (self.layers[layer - 1] if layer else self.inputs).geometry(),
                controls.geometry(),
            )
            apart = own.center().x() - before.center().x()
            room = apart - theme.ui(84) if stacked else own.left() - before.right()
            inserter.setText("+ " + tr("layer") if room >= theme.ui(70) else "+")
            inserter.setEnabled(controls.isEnabled())
            middle = own.center().x() - apart / 2 if stacked else own.left() - room / 2
            top = controls.y() + (controls.activation.sizeHint().height() if stacked else 0)
            self._put(inserter, middle, top, offered and room >= theme.ui(20))

    def _is_stacked(self, gap: float) -> bool:
        return gap < theme.ui(290 if self._session.snapshot.architecture.depth > 1 else 420)

    def _put(self, widget: QWidget, x: float, top: int, shown: bool) -> None:
        widget.setVisible(shown)
        widget.resize(widget.sizeHint())
        left, room = round(x - widget.width() / 2), self._canvas.width()
        # A column in sight keeps all of its controls in sight.
        widget.move(min(max(left, 0), room - widget.width()) if 0 < x < room else left, top)

"""The controls above each layer's column: its menu, its size, and the buttons that add a layer.

The settings pane uses `LayerControls` and `insert_layer` too.
"""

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
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import TextField
from neurosim.ui.widgets.keyboard import mnemonics

# The least gap between columns at which the controls are shown.
_LEAST_GAP = 80
# The least at which the output layer's menu has room for its name.
_TITLED_GAP = 130
# The least at which a layer's menu and its stepper stand on one line.
_ONE_LINE_GAP = 290
_ONE_LINE_GAP_OF_TWO_COLUMNS = 420
_ONE_LINE_HEIGHT = 28
_STACKED_HEIGHT = 46
_TOP = 3
_BUTTON_SIDE = 21
_STEPPER_WIDTH = 84
_USUAL_MENU_WIDTH = 124
_WIDEST_MENU = 190
# The room that the button between two layers needs to say "+", and to say "+ layer".
_SHORT_INSERTER = 20
_LONG_INSERTER = 70


def _set_size(session: Session, layer: int, units: int) -> None:
    """Give a layer this many units or filters. A hidden layer with none is removed."""
    if layer in (INPUTS, session.snapshot.architecture.depth - 1):
        edit = partial(input_output_edits.set_column_count, is_input=layer == INPUTS, count=units)
    elif units and layer in session.project.network.layers_with_option("filters"):
        edit = partial(convolution_edits.set_filters, index=layer, count=units)
    elif units:
        edit = partial(structure_edits.resize_layer, index=layer, units=units)
    else:
        edit = partial(structure_edits.remove_layer, index=layer)
    session.edit(edit, carry=True)


def insert_layer(session: Session, layer: int) -> None:
    """Add a layer between `layer - 1` and `layer`. After maps or a sequence, ask for its kind."""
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
    mnemonics.assign(menu)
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
        # These are the layers whose sizes must stay equal to this one's.
        tied = layer_specs.same_width_layers(layers, layer)
        has_free_filters = layer in project.network.layers_with_option("filters") and len(tied) == 1
        return has_free_filters or (layers[layer].is_sized and INPUTS not in tied)
    columns = data.inputs if layer == INPUTS else data.targets
    has_unit_per_column = len(columns) == architecture.sizes[layer + 1]
    can_add_columns = kind_ui(data).can_add_columns(data)
    return can_add_columns and has_unit_per_column and session.allows("edit_data")


def _menu_title(session: Session, layer: int) -> str:
    """Return a layer's details and its activation, or its short title if it has no details."""
    spec = session.snapshot.architecture.specs[layer]
    title = layer_title(session.project.network.layers[layer])
    details = EXPLAINERS[spec.kind].detail_words(spec)
    if not details:
        return title
    words = [*details, title] if spec.has_activation else details
    return ", ".join(words).replace(" × ", "×")


def _round_button(text: str, action: Callable[[], object], tip: str) -> QToolButton:
    button = factory.tool_button(text, action, tip, "round")
    button.setFixedSize(theme.control_px(_BUTTON_SIDE), theme.control_px(_BUTTON_SIDE))
    return button


class LayerControls(QWidget):
    """The menu of a layer or of `INPUTS`, labelled with its activation, and its size's stepper."""

    def __init__(self, session: Session, layer: int, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._session = session
        self._layer = layer
        self.layer_menu = factory.menu_tool(
            tr("Activation"),
            partial(context_menus.fill_layer, session, layer=layer),
            tr("Change or connect this layer"),
        )
        self.fewer = _round_button("−", partial(self._add_units, -1), tr("Remove a unit"))
        self.more = _round_button("+", partial(self._add_units, 1), tr("Add a unit"))
        self.units = TextField(lambda text: _set_size(session, layer, read_whole(text)))
        self.units.setObjectName("bare")
        self.units.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.units.setFixedWidth(theme.control_px(34))
        factory.with_name_and_tip(self.units, tr("Units"), tr("The number of units in this layer"))
        self._stepper = factory.container(
            factory.row(None, self.fewer, self.units, self.more, None, spacing=0)
        )
        self._box = factory.row(self._stepper, self.layer_menu, spacing=0)
        self.setLayout(self._box)

    def present(self, stacked: bool, named: bool = True, room: float = 0) -> None:
        """Show the layer's present state.

        `stacked` puts the stepper under the menu, `named` has the menus of the inputs and the
        outputs say which they are, and `room` is the width that the menu may take.
        """
        session = self._session
        layer = self._layer
        title = session.formatter.layer_name(layer)
        if layer == INPUTS:
            factory.relabel(self.layer_menu, title if named else tr("Connect"))
        else:
            text = self._shortened(_menu_title(session, layer), room)
            if named and layer == session.snapshot.architecture.depth - 1:
                text = f"{title} · {text}"
            factory.relabel(self.layer_menu, text, tr("Activation"))
        for control in (self.layer_menu, self.fewer, self.units, self.more):
            control.setAccessibleDescription(title)
        self._stepper.setVisible(_is_resizable(session, layer))
        self.units.present(str(session.snapshot.architecture.output_shape(layer)[0]))
        directions = QBoxLayout.Direction
        self._box.setDirection(directions.BottomToTop if stacked else directions.LeftToRight)
        self.setEnabled(session.allows("edit_layers"))

    def _shortened(self, text: str, room: float) -> str:
        """Return as much of a text as fits on the menu's button, beside its arrow."""
        metrics = self.layer_menu.fontMetrics()
        text_width = metrics.horizontalAdvance(self.layer_menu.text())
        arrow_width = self.layer_menu.sizeHint().width() - text_width
        width = round(room) or theme.control_px(_USUAL_MENU_WIDTH)
        return metrics.elidedText(text, Qt.TextElideMode.ElideRight, width - arrow_width)

    def _add_units(self, count: int) -> None:
        units = self._session.snapshot.architecture.output_shape(self._layer)[0] + count
        self._session.attempt(partial(_set_size, self._session, self._layer, units))


class CanvasHeader:
    """Keeps each layer's controls, and the buttons between them, over the layers' columns."""

    def __init__(self, canvas: QWidget, session: Session) -> None:
        self._canvas = canvas
        self._session = session
        self.inputs = LayerControls(session, INPUTS, canvas)
        # Widgets are kept for the deepest network so far, and the spare ones are hidden.
        self.layers: list[LayerControls] = []
        # Each of these buttons adds a layer before the one with the same index.
        self.inserters: list[QToolButton] = []

    def height(self, gap: float) -> int:
        """Return the height needed over columns that are `gap` apart.

        It is 0 if a lesson, a presentation or the kind of network has no use for the controls. If
        they are hidden only because the gap is narrow, their strip is kept.
        """
        is_hidden = "edit_layers" in self._session.hidden or theme.presenting
        if is_hidden or not style_of(self._session).has_layer_controls:
            return 0
        return theme.control_px(_STACKED_HEIGHT if self._is_stacked(gap) else _ONE_LINE_HEIGHT)

    def place(self, geometry: Geometry) -> None:
        """Bring every control up to date, and move it over its column."""
        session = self._session
        depth = session.snapshot.architecture.depth if style_of(session).has_layer_controls else 0
        while len(self.layers) < depth:
            self._add_widgets()
        for widget in (*self.layers[depth:], *self.inserters[depth:]):
            widget.hide()

        gap = geometry.gap
        is_shown = self.height(gap) > 0 and gap >= theme.control_px(_LEAST_GAP)
        stacked = self._is_stacked(gap)
        self.inputs.present(stacked)
        self._move(self.inputs, geometry.column(INPUTS).x, theme.control_px(_TOP), is_shown)
        for layer, controls in enumerate(self.layers[:depth]):
            menu_room = min(gap - 4, theme.control_px(_WIDEST_MENU))
            controls.present(stacked, named=gap > theme.control_px(_TITLED_GAP), room=menu_room)
            x = geometry.column(layer).x
            if geometry.is_close_up:
                x = (x + geometry.output_x) / 2
            self._move(controls, x, theme.control_px(_TOP), is_shown)
            self._place_inserter(layer, stacked, is_shown)

    def _add_widgets(self) -> None:
        """Make the controls and the inserter for one more layer."""
        layer = len(self.layers)
        insert = partial(insert_layer, self._session, layer)
        inserter = factory.tool_button("+", insert, tr("Add a hidden layer here"), "insert")
        inserter.setFixedHeight(theme.control_px(_BUTTON_SIDE))
        inserter.setParent(self._canvas)
        self.inserters.append(inserter)
        self.layers.append(LayerControls(self._session, layer, self._canvas))

    def _place_inserter(self, layer: int, stacked: bool, is_shown: bool) -> None:
        """Put a layer's inserter halfway between its controls and those before them."""
        controls = self.layers[layer]
        after = controls.geometry()
        before = (self.layers[layer - 1] if layer > 0 else self.inputs).geometry()
        top = controls.y()
        if stacked:
            # It stands on the second line, where only the steppers are.
            top += controls.layer_menu.sizeHint().height()
            distance = after.center().x() - before.center().x()
            room = distance - theme.control_px(_STEPPER_WIDTH)
            x = after.center().x() - distance / 2
        else:
            room = after.left() - before.right()
            x = after.left() - room / 2
        inserter = self.inserters[layer]
        inserter.setText("+ " + tr("layer") if room >= theme.control_px(_LONG_INSERTER) else "+")
        inserter.setEnabled(controls.isEnabled())
        self._move(inserter, x, top, is_shown and room >= theme.control_px(_SHORT_INSERTER))

    def _is_stacked(self, gap: float) -> bool:
        has_hidden_layers = self._session.snapshot.architecture.depth > 1
        return gap < theme.control_px(
            _ONE_LINE_GAP if has_hidden_layers else _ONE_LINE_GAP_OF_TWO_COLUMNS
        )

    def _move(self, widget: QWidget, centre_x: float, top: int, is_shown: bool) -> None:
        widget.setVisible(is_shown)
        widget.resize(widget.sizeHint())
        left = round(centre_x - widget.width() / 2)
        if 0 < centre_x < self._canvas.width():
            # A column that is on screen keeps all of its controls on screen.
            left = min(max(left, 0), self._canvas.width() - widget.width())
        widget.move(left, top)

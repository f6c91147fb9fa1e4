"""What can be done to a layer, a unit or a weight. Only what would work is on offer."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import get_args

from PySide6.QtWidgets import QMenu

from neurosim.engine.activations import ActivationName
from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.spec import form_of
from neurosim.language import tr
from neurosim.project.editing import edits, input_output_edits, structure_edits
from neurosim.project.presets.families import blocks_of
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas.menus.form_menus import FORM_MENUS
from neurosim.ui.canvas.menus.menu_action import MenuAction, add_actions, add_submenu
from neurosim.ui.state.commands import number_edits
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory


def connections(architecture: Architecture, source: int, layer: int) -> Iterator[MenuAction]:
    """Yield the new ways to join a layer, or the inputs, to a later one."""
    spec = architecture.specs[layer]
    is_as_wide = architecture.output_shape(source) == spec.output_shape
    has_room = not spec.max_sources and (is_as_wide or not spec.keeps_shape)
    if has_room and source not in spec.sources:
        skip = partial(structure_edits.toggle_source, index=layer, source=source)
        yield MenuAction(tr("Skip connection"), skip)
    is_summed = any(
        {source, layer} == set(other.sources) and not other.rows for other in architecture.specs
    )
    if is_as_wide and spec.rows and layer < architecture.depth - 1 and not is_summed:
        yield MenuAction(
            tr("Residual sum"),
            lambda project: structure_edits.append_layer(project, layer, "add", source),
        )


def fill_layer(session: Session, menu: QMenu, layer: int) -> None:
    """Fill the menu of a layer, or of the inputs."""
    architecture = session.snapshot.architecture
    if layer != INPUTS:
        FORM_MENUS[architecture.form].fill_settings(session, menu, layer)
    menu.addSeparator()
    later = range(layer + 1, architecture.depth)
    if any(action for reader in later for action in connections(architecture, layer, reader)):
        fill = partial(_fill_connections, session, layer)
        menu.addMenu(factory.live_menu(menu, fill, tr("Connect to")))
    if later:
        FORM_MENUS[form_of(architecture.output_shape(layer))].fill_additions(session, menu, layer)
    if layer != INPUTS:
        add_actions(session, menu, _structure_changes(session, layer))
    if layer in (INPUTS, architecture.depth - 1) and may_autoencode(session):
        menu.addSeparator()
        factory.entry(menu, tr("Make the inputs the targets"), partial(autoencode, session))


def may_autoencode(session: Session) -> bool:
    allowed = session.allows("edit_data") and session.allows("edit_layers")
    data = session.project.data
    return allowed and not data.autoencode and kind_ui(data).autoencoder_pane(data) is not None


def autoencode(session: Session) -> None:
    if session.attempt(partial(session.edit, input_output_edits.autoencode)):
        data = session.project.data
        if pane := kind_ui(data).autoencoder_pane(data):
            session.pane_wanted.emit(pane.key)


def fill_number(session: Session, menu: QMenu, q: Quantity, rename: Callable[[str], None]) -> None:
    """Fill the menu of the weight, the unit or the input that a number belongs to."""
    if q.kind == "loss":
        return
    architecture = session.snapshot.architecture
    layer = INPUTS if q.kind == "input" else q.layer
    is_filter = layer != INPUTS and architecture.specs[layer].kind == "convolution"
    if is_filter and session.allows("edit_weights"):
        fill = partial(number_edits.fill_filters, session, q=q)
        menu.addMenu(factory.live_menu(menu, fill, tr("Filters")))
    if not session.allows("edit_layers"):
        return
    if q.kind == "weight":
        add_actions(session, menu, _weight_changes(session, q))
    elif INPUTS < layer < architecture.depth - 1 and not architecture.specs[layer].outputs_maps:
        add_actions(session, menu, _hidden_unit_changes(session, q))
    elif (name := column_of(session, q)) and session.allows("edit_data"):
        factory.entry(menu, tr("Rename…"), partial(rename, name))
        text = tr("Remove this input") if layer == INPUTS else tr("Remove this output")
        remove = MenuAction(text, lambda project: input_output_edits.remove_column(project, name))
        add_actions(session, menu, [remove])
    if q.kind not in ("weight", "input") and (actions := list(_unit_activations(session, q))):
        add_submenu(session, menu, tr("This unit's activation"), actions)
    title = tr("The inputs") if layer == INPUTS else tr("The whole layer")
    menu.addMenu(factory.live_menu(menu, partial(fill_layer, session, layer=layer), title))


def _weight_changes(session: Session, q: Quantity) -> Iterator[MenuAction]:
    config = session.project.network.layers[q.layer]
    is_bias = q.source == session.snapshot.architecture.specs[q.layer].bias_row
    link = (-1 if is_bias else q.source, q.unit)
    toggle = partial(edits.toggle, index=q.layer, place=link)
    if config.learns:
        freeze = partial(toggle, switch="frozen")
        yield MenuAction(tr("Frozen: it does not learn"), freeze, link in config.frozen)
    yield MenuAction(tr("Cut: it counts as 0"), partial(toggle, switch="cut"), link in config.cut)


def _hidden_unit_changes(session: Session, q: Quantity) -> Iterator[MenuAction]:
    unit = session.snapshot.architecture.specs[q.layer].column_of(q.unit)
    is_off = unit in session.project.network.layers[q.layer].off
    switch_off = partial(edits.toggle, index=q.layer, switch="off", place=unit)
    yield MenuAction(tr("Switched off"), switch_off, is_off)
    remove = partial(structure_edits.remove_unit, index=q.layer, unit=unit)
    yield MenuAction(tr("Remove this unit"), remove)


def column_of(session: Session, q: Quantity) -> str:
    """Return the table's column behind an input or an output; "" for a formula or a pixel."""
    compiled, data = session.snapshot.compiled, session.project.data
    is_formula = q.kind == "input" and q.unit >= len(compiled.encoder.columns)
    if is_formula or not kind_ui(data).units_are_columns(data):
        return ""
    if q.kind == "input":
        return str(data.columns[compiled.encoder.columns[q.unit]])
    head, columns = compiled.architecture.head(q.unit), compiled.target_of(q.unit).columns
    return data.columns[columns[min(q.unit - head.first, len(columns) - 1)]]


def _unit_activations(session: Session, q: Quantity) -> Iterator[MenuAction]:
    architecture = session.snapshot.architecture
    spec, now = architecture.specs[q.layer], architecture.activation(q.layer, q.unit)
    is_shared = q.layer == architecture.depth - 1 and architecture.head(q.unit).units > 1
    is_shared = is_shared or session.snapshot.compiled.has_step_rule
    if spec.has_own_units and spec.columns > 1 and now != "softmax" and not is_shared:
        for name in get_args(ActivationName):
            edit = partial(
                structure_edits.set_unit_activation,
                index=q.layer,
                unit=spec.column_of(q.unit),
                name=name,
            )
            yield MenuAction(tr(ACTIVATION_NAMES[name]), edit, name == now)


def _fill_connections(session: Session, source: int, menu: QMenu) -> None:
    architecture = session.snapshot.architecture
    for layer in range(source + 1, architecture.depth):
        for text, edit, _ in connections(architecture, source, layer):
            action = MenuAction(f"{session.formatter.layer_name(layer)}: {text}", edit)
            add_actions(session, menu, [action])


def _structure_changes(session: Session, layer: int) -> Iterator[MenuAction]:
    """Yield the actions that disconnect, freeze, move, duplicate and remove a layer."""
    spec = session.snapshot.architecture.specs[layer]
    last = session.snapshot.architecture.depth - 1
    learns = session.project.network.layers[layer].learns
    for source in spec.sources if len(spec.sources) > spec.min_sources else ():
        text = tr("Disconnect from {layer}", layer=session.formatter.layer_name(source))
        yield MenuAction(text, partial(structure_edits.toggle_source, index=layer, source=source))
    if spec.rows:
        freeze = partial(edits.layer_setting, index=layer, learns=not learns)
        yield MenuAction(tr("Frozen: the layer does not learn"), freeze, not learns)
    is_in_block = any(layer in span for span in blocks_of(session.project.network))
    if layer == last or (is_in_block and not session.viewpoint.is_open):
        return
    if layer > 0:
        yield MenuAction(
            tr("Move it earlier"), partial(structure_edits.swap_layers, index=layer - 1)
        )
    if layer < last - 1:
        yield MenuAction(tr("Move it later"), partial(structure_edits.swap_layers, index=layer))
    yield MenuAction(
        tr("Duplicate this layer"), partial(structure_edits.duplicate_layer, index=layer)
    )
    yield MenuAction(tr("Remove this layer"), partial(structure_edits.remove_layer, index=layer))

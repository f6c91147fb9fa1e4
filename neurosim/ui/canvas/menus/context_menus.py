"""Filling the menus of a layer, a unit and a weight. Edits that would fail are left out."""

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
from neurosim.project.schema.document import Project
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas.menus.form_menus import FORM_MENUS
from neurosim.ui.canvas.menus.menu_action import MenuAction, add_actions, add_submenu
from neurosim.ui.state.commands import number_edits
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory


def connection_actions(architecture: Architecture, source: int, layer: int) -> list[MenuAction]:
    """Return the new ways to join a layer, or the inputs, to a later one."""
    spec = architecture.specs[layer]
    actions = []
    source_shape = architecture.output_shape(source)
    if spec.can_also_read(source_shape) and source not in spec.sources:
        skip = partial(structure_edits.toggle_source, index=layer, source=source)
        actions.append(MenuAction(tr("Skip connection"), skip))
    is_already_summed = any(
        {source, layer} == set(other.sources) and not other.rows for other in architecture.specs
    )
    is_hidden = layer < architecture.depth - 1
    if source_shape == spec.output_shape and spec.rows and is_hidden and not is_already_summed:

        def add_sum(project: Project) -> Project:
            return structure_edits.append_layer(project, layer, "add", source)

        actions.append(MenuAction(tr("Residual sum"), add_sum))
    return actions


def fill_layer(session: Session, menu: QMenu, layer: int) -> None:
    """Fill the menu of a layer, or of the inputs."""
    architecture = session.snapshot.architecture
    if layer != INPUTS:
        FORM_MENUS[architecture.form].fill_settings(session, menu, layer)
    menu.addSeparator()
    later = range(layer + 1, architecture.depth)
    if any(connection_actions(architecture, layer, reader) for reader in later):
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
    """Return whether the project can be turned into an autoencoder."""
    allowed = session.allows("edit_data") and session.allows("edit_layers")
    data = session.project.data
    return allowed and not data.autoencode and kind_ui(data).autoencoder_pane(data) is not None


def autoencode(session: Session) -> None:
    """Make the inputs the targets, and bring forward the pane that shows the result."""
    if session.attempt(partial(session.edit, input_output_edits.autoencode)):
        data = session.project.data
        if pane := kind_ui(data).autoencoder_pane(data):
            session.pane_wanted.emit(pane.key)


def fill_number(session: Session, menu: QMenu, q: Quantity, rename: Callable[[str], None]) -> None:
    """Fill the menu of the weight, the unit or the input that a number belongs to.

    The entry "Rename…" calls `rename` with the present name of the unit's column in the table.
    """
    if q.kind == "loss":
        return
    architecture = session.snapshot.architecture
    layer = INPUTS if q.kind == "input" else q.layer
    has_filters = layer in session.project.network.layers_with_option("filters")
    if has_filters and session.allows("edit_weights"):
        fill = partial(number_edits.fill_filters, session, q=q)
        menu.addMenu(factory.live_menu(menu, fill, tr("Filters")))
    if not session.allows("edit_layers"):
        return
    if q.kind == "weight":
        add_actions(session, menu, _weight_changes(session, q))
    elif INPUTS < layer < architecture.depth - 1 and not architecture.specs[layer].outputs_maps:
        add_actions(session, menu, _hidden_unit_changes(session, q))
    elif session.allows("edit_data"):
        _add_column_entries(session, menu, q, rename)
    if q.kind not in ("weight", "input"):
        activations = list(_unit_activations(session, q))
        if activations:
            add_submenu(session, menu, tr("This unit's activation"), activations)
    title = tr("The inputs") if layer == INPUTS else tr("The whole layer")
    menu.addMenu(factory.live_menu(menu, partial(fill_layer, session, layer=layer), title))


def _weight_changes(session: Session, q: Quantity) -> Iterator[MenuAction]:
    config = session.project.network.layers[q.layer]
    is_bias = q.source == session.snapshot.architecture.specs[q.layer].bias_row
    # The project calls the bias's row −1.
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
    yield MenuAction(tr("Switched off"), switch_off, checked=is_off)
    remove = partial(structure_edits.remove_unit, index=q.layer, unit=unit)
    yield MenuAction(tr("Remove this unit"), remove)


def _add_column_entries(
    session: Session, menu: QMenu, q: Quantity, rename: Callable[[str], None]
) -> None:
    """Add the entries that rename and remove the column behind an input or an output, if any."""
    name = _column_name(session, q)
    if not name:
        return
    factory.entry(menu, tr("Rename…"), partial(rename, name))
    text = tr("Remove this input") if q.kind == "input" else tr("Remove this output")
    remove = MenuAction(text, lambda project: input_output_edits.remove_column(project, name))
    add_actions(session, menu, [remove])


def _column_name(session: Session, q: Quantity) -> str:
    """Return the table's column behind an input or an output; "" for a formula or a pixel."""
    compiled = session.snapshot.compiled
    data = session.project.data
    is_formula = q.kind == "input" and q.unit >= len(compiled.encoder.columns)
    if is_formula or not kind_ui(data).units_are_columns(data):
        return ""
    if q.kind == "input":
        return str(data.columns[compiled.encoder.columns[q.unit]])
    head = compiled.architecture.head(q.unit)
    columns = compiled.target_of(q.unit).columns
    # The outputs for the classes of a category all come from one column.
    return data.columns[columns[min(q.unit - head.first, len(columns) - 1)]]


def _unit_activations(session: Session, q: Quantity) -> Iterator[MenuAction]:
    """Yield an action for each activation, if this unit may differ from the rest of its layer."""
    architecture = session.snapshot.architecture
    spec = architecture.specs[q.layer]
    if not spec.is_dense or spec.columns == 1 or session.snapshot.compiled.is_perceptron_or_adaline:
        return
    current = architecture.activation(q.layer, q.unit)
    shares_target = q.layer == architecture.depth - 1 and architecture.head(q.unit).units > 1
    if current == "softmax" or shares_target:
        return
    unit = spec.column_of(q.unit)
    for name in get_args(ActivationName):
        edit = partial(structure_edits.set_unit_activation, index=q.layer, unit=unit, name=name)
        yield MenuAction(tr(ACTIVATION_NAMES[name]), edit, checked=name == current)


def _fill_connections(session: Session, source: int, menu: QMenu) -> None:
    architecture = session.snapshot.architecture
    for layer in range(source + 1, architecture.depth):
        for text, edit, _ in connection_actions(architecture, source, layer):
            action = MenuAction(f"{session.formatter.layer_name(layer)}: {text}", edit)
            add_actions(session, menu, [action])


def _structure_changes(session: Session, layer: int) -> Iterator[MenuAction]:
    """Yield the actions that disconnect, freeze, move, duplicate and remove a layer."""
    spec = session.snapshot.architecture.specs[layer]
    last = session.snapshot.architecture.depth - 1
    learns = session.project.network.layers[layer].learns
    if len(spec.sources) > spec.min_sources:
        for source in spec.sources:
            text = tr("Disconnect from {layer}", layer=session.formatter.layer_name(source))
            disconnect = partial(structure_edits.toggle_source, index=layer, source=source)
            yield MenuAction(text, disconnect)
    if spec.rows:
        freeze = partial(edits.layer_setting, index=layer, learns=not learns)
        yield MenuAction(tr("Frozen: the layer does not learn"), freeze, checked=not learns)
    is_in_block = any(layer in block for block in blocks_of(session.project.network))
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

"""What can be done to a layer, a unit or a weight. Only what would work is on offer."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, get_args

from PySide6.QtWidgets import QMenu

from neurosim.engine.activations import ActivationName
from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.sliding_window import SlidingWindowSpec
from neurosim.language import tr
from neurosim.project.editing import edits, input_output_edits, structure_edits
from neurosim.project.presets.sequence_families import blocks_of
from neurosim.project.schema.network import Link
from neurosim.teaching.layers import TELLINGS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas.menus import convolution_menus, sequence_menus
from neurosim.ui.canvas.menus.menu_action import MenuAction
from neurosim.ui.state import number_edits
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory


def apply(session: Session, edit: edits.Edit) -> None:
    """Training goes on from the weights on screen."""
    session.attempt(partial(session.edit, edit, carry=True))


def add_offers(session: Session, menu: QMenu, *offers: MenuAction) -> None:
    for text, edit, checked in offers:
        if structure_edits.is_possible(session.project, edit):
            factory.entry(menu, text, partial(apply, session, edit), checked)


def _fill_offers(session: Session, offers: list[MenuAction], menu: QMenu) -> None:
    add_offers(session, menu, *offers)


def connections(architecture: Architecture, source: int, layer: int) -> Iterator[MenuAction]:
    """The new ways to join a layer, or the inputs, to a later one."""
    spec, is_as_wide = (
        architecture.specs[layer],
        architecture.output_shape(source) == architecture.output_shape(layer),
    )
    has_room = spec.has_own_units or (is_as_wide and not spec.max_sources)
    if has_room and source not in spec.sources:
        yield MenuAction(
            tr("Skip connection"), lambda p: structure_edits.toggle_source(p, layer, source)
        )
    summed = any({source, layer} == {*k.sources} and not k.rows for k in architecture.specs)
    if is_as_wide and spec.rows and layer < architecture.depth - 1 and not summed:
        yield MenuAction(
            tr("Residual sum"), lambda p: structure_edits.append_layer(p, layer, "add", source)
        )


def fill_layer(session: Session, menu: QMenu, layer: int) -> None:
    """Layer −1 is the inputs."""
    architecture, offer = session.snapshot.architecture, partial(add_offers, session, menu)
    spec = None if layer == INPUTS else architecture.specs[layer]
    if isinstance(spec, SlidingWindowSpec):
        for title, offers in convolution_menus.settings(spec, layer).items():
            menu.addMenu(factory.live_menu(menu, partial(_fill_offers, session, offers), title))
        if spec.has_activation:
            fill = partial(_fill_activations, session, layer=layer)
            menu.addMenu(factory.live_menu(menu, fill, tr("Activation")))
    elif spec and architecture.sequence_length:
        for title, offers in sequence_menus.settings(session.project, architecture, layer).items():
            menu.addMenu(factory.live_menu(menu, partial(_fill_offers, session, offers), title))
        if spec.has_activation:
            fill = partial(_fill_activations, session, layer=layer)
            menu.addMenu(factory.live_menu(menu, fill, tr("Activation")))
        offer(*sequence_menus.changes(session.project, architecture, layer))
    elif spec and spec.has_activation:
        _fill_activations(session, menu, layer)
    menu.addSeparator()
    later = range(layer + 1, architecture.depth)
    if any(offer for k in later for offer in connections(architecture, layer, k)):
        fill = partial(_fill_connections, session, layer)
        menu.addMenu(factory.live_menu(menu, fill, tr("Connect to")))
    if len(architecture.output_shape(layer)) == 3:
        offer(*convolution_menus.additions(layer))
    elif len(architecture.output_shape(layer)) == 2 and later:
        fill = partial(_fill_offers, session, [*sequence_menus.additions(layer, more=True)])
        menu.addMenu(factory.live_menu(menu, fill, tr("Add after it")))
    # One value alone would always be normalised to 0.
    elif (
        later and architecture.sizes[layer + 1] > 1 and not session.snapshot.compiled.has_step_rule
    ):
        kinds: dict[Any, str] = {
            kind: explainer.menu_text for kind, explainer in TELLINGS.items() if explainer.menu_text
        }
        for kind, text in kinds.items():
            offer(
                MenuAction(tr(text), partial(structure_edits.append_layer, index=layer, kind=kind))
            )
    if layer != INPUTS:
        offer(*_of_a_layer(session, layer))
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
    """For the weight, the unit or the input that a number belongs to."""
    is_filter = (
        q.kind not in ("input", "loss")
        and session.snapshot.architecture.specs[q.layer].kind == "convolution"
    )
    if is_filter and session.allows("edit_weights"):
        fill = partial(number_edits.fill_filters, session, q=q)
        menu.addMenu(factory.live_menu(menu, fill, tr("Filters")))
    if not session.allows("edit_layers"):
        return
    layer, offer = INPUTS if q.kind == "input" else q.layer, partial(add_offers, session, menu)
    if q.kind == "loss":
        return
    own, spec = (
        session.project.network.layers[q.layer],
        session.snapshot.architecture.specs[q.layer],
    )

    def switch(text: str, name: str, place: Link | int) -> MenuAction:
        return MenuAction(
            text, lambda p: edits.toggle(p, layer, name, place), place in getattr(own, name)
        )

    if q.kind == "weight":
        link = (-1 if q.source == spec.bias_row else q.source, q.unit)
        if own.learns:
            offer(switch(tr("Frozen: it does not learn"), "frozen", link))
        offer(switch(tr("Cut: it counts as 0"), "cut", link))
    elif INPUTS < layer < session.snapshot.architecture.depth - 1 and not spec.outputs_maps:
        unit = spec.column_of(q.unit)
        offer(switch(tr("Switched off"), "off", unit))
        offer(
            MenuAction(
                tr("Remove this unit"), lambda p: structure_edits.remove_unit(p, layer, unit)
            )
        )
    elif (name := column_of(session, q)) and session.allows("edit_data"):
        factory.entry(menu, tr("Rename…"), partial(rename, name))
        text = tr("Remove this input") if layer == INPUTS else tr("Remove this output")
        offer(MenuAction(text, lambda p: input_output_edits.remove_column(p, name)))
    if q.kind not in ("weight", "input") and (offers := [*_unit_activations(session, q)]):
        title = tr("This unit's activation")
        menu.addMenu(factory.live_menu(menu, partial(_fill_offers, session, offers), title))
    title = tr("The inputs") if layer == INPUTS else tr("The whole layer")
    menu.addMenu(factory.live_menu(menu, partial(fill_layer, session, layer=layer), title))


def column_of(session: Session, q: Quantity) -> str:
    """The table's column behind an input or an output; none for a formula or a pixel."""
    compiled, data = session.snapshot.compiled, session.project.data
    is_formula = q.kind == "input" and q.unit >= len(compiled.encoder.columns)
    if is_formula or not kind_ui(data).units_are_columns(data):
        return ""
    if q.kind == "input":
        return str(data.columns[compiled.encoder.columns[q.unit]])
    head, columns = compiled.architecture.head(q.unit), compiled.target_of(q.unit).columns
    return data.columns[columns[min(q.unit - head.first, len(columns) - 1)]]


def _fill_activations(session: Session, menu: QMenu, layer: int) -> None:
    names: list[Any] = [*get_args(ActivationName)]
    if layer == session.snapshot.architecture.depth - 1 and len(session.project.data.targets) > 1:
        names.append("auto")
    if session.snapshot.architecture.specs[layer].is_recurrent:
        names.remove("softmax")
    for name in names:
        edit = partial(edits.set_activation, index=layer, activation=name)
        chosen = name == session.project.network.layers[layer].activation
        factory.entry(menu, tr(ACTIVATION_NAMES[name]), partial(apply, session, edit), chosen)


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
            add_offers(
                session, menu, MenuAction(f"{session.formatter.layer_name(layer)}: {text}", edit)
            )


def _of_a_layer(session: Session, layer: int) -> Iterator[MenuAction]:
    specs, learns = (
        session.snapshot.architecture.specs,
        session.project.network.layers[layer].learns,
    )
    spec, last = specs[layer], len(specs) - 1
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

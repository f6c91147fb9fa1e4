"""What can be done to a layer, a unit or a weight. Only what would work is on offer."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, get_args

from PySide6.QtWidgets import QMenu

from neurosim.engine.activations import ActivationName
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.window import WindowPlan
from neurosim.engine.shape import Shape
from neurosim.language import tr
from neurosim.project import building, edits, ends
from neurosim.project.families import blocks_of
from neurosim.project.parts import Link
from neurosim.teaching.kinds import TELLINGS
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas import sequence_menus, window_menus
from neurosim.ui.canvas.offers import Offer
from neurosim.ui.kit import widgets
from neurosim.ui.state import number_edits
from neurosim.ui.state.session import Session


def apply(session: Session, edit: edits.Edit) -> None:
    """Training goes on from the weights on screen."""
    session.attempt(partial(session.edit, edit, carry=True))


def add_offers(session: Session, menu: QMenu, *offers: Offer) -> None:
    for text, edit, checked in offers:
        if building.is_possible(session.project, edit):
            widgets.entry(menu, text, partial(apply, session, edit), checked)


def _fill_offers(session: Session, offers: list[Offer], menu: QMenu) -> None:
    add_offers(session, menu, *offers)


def connections(shape: Shape, source: int, layer: int) -> Iterator[Offer]:
    """The new ways to join a layer, or the inputs, to a later one."""
    plan, is_as_wide = shape.plans[layer], shape.gives(source) == shape.gives(layer)
    has_room = plan.has_own_units or (is_as_wide and not plan.most_reads)
    if has_room and source not in plan.reads:
        yield Offer(tr("Skip connection"), lambda p: building.toggle_source(p, layer, source))
    summed = any({source, layer} == {*k.reads} and not k.rows for k in shape.plans)
    if is_as_wide and plan.rows and layer < shape.depth - 1 and not summed:
        yield Offer(tr("Residual sum"), lambda p: building.append_layer(p, layer, "add", source))


def fill_layer(session: Session, menu: QMenu, layer: int) -> None:
    """Layer −1 is the inputs."""
    shape, offer = session.moment.shape, partial(add_offers, session, menu)
    plan = None if layer == INPUTS else shape.plans[layer]
    if isinstance(plan, WindowPlan):
        for title, offers in window_menus.settings(plan, layer).items():
            menu.addMenu(widgets.live_menu(menu, partial(_fill_offers, session, offers), title))
        if plan.has_activation:
            fill = partial(_fill_activations, session, layer=layer)
            menu.addMenu(widgets.live_menu(menu, fill, tr("Activation")))
    elif plan and shape.length:
        for title, offers in sequence_menus.settings(session.project, shape, layer).items():
            menu.addMenu(widgets.live_menu(menu, partial(_fill_offers, session, offers), title))
        if plan.has_activation:
            fill = partial(_fill_activations, session, layer=layer)
            menu.addMenu(widgets.live_menu(menu, fill, tr("Activation")))
        offer(*sequence_menus.changes(session.project, shape, layer))
    elif plan and plan.has_activation:
        _fill_activations(session, menu, layer)
    menu.addSeparator()
    later = range(layer + 1, shape.depth)
    if any(offer for k in later for offer in connections(shape, layer, k)):
        fill = partial(_fill_connections, session, layer)
        menu.addMenu(widgets.live_menu(menu, fill, tr("Connect to")))
    if len(shape.gives(layer)) == 3:
        offer(*window_menus.additions(layer))
    elif len(shape.gives(layer)) == 2 and later:
        fill = partial(_fill_offers, session, [*sequence_menus.additions(layer, more=True)])
        menu.addMenu(widgets.live_menu(menu, fill, tr("Add after it")))
    # One value alone would always be normalised to 0.
    elif later and shape.sizes[layer + 1] > 1 and not session.moment.problem.has_step_rule:
        kinds: dict[Any, str] = {kind: told.offer for kind, told in TELLINGS.items() if told.offer}
        for kind, text in kinds.items():
            offer(Offer(tr(text), partial(building.append_layer, index=layer, kind=kind)))
    if layer != INPUTS:
        offer(*_of_a_layer(session, layer))
    if layer in (INPUTS, shape.depth - 1) and may_autoencode(session):
        menu.addSeparator()
        widgets.entry(menu, tr("Make the inputs the targets"), partial(autoencode, session))


def may_autoencode(session: Session) -> bool:
    allowed = session.allows("edit_data") and session.allows("edit_layers")
    data = session.project.data
    return allowed and not (data.autoencode or data.sequence or data.series or data.sentences)


def autoencode(session: Session) -> None:
    if session.attempt(partial(session.edit, ends.autoencode)):
        session.pane_wanted.emit(
            "rebuilt_pictures" if session.project.data.image else "reconstructions"
        )


def fill_number(session: Session, menu: QMenu, q: Quantity, rename: Callable[[str], None]) -> None:
    """For the weight, the unit or the input that a number belongs to."""
    is_filter = (
        q.kind not in ("input", "loss")
        and session.moment.shape.plans[q.layer].kind == "convolution"
    )
    if is_filter and session.allows("edit_weights"):
        fill = partial(number_edits.fill_filters, session, q=q)
        menu.addMenu(widgets.live_menu(menu, fill, tr("Filters")))
    if not session.allows("edit_layers"):
        return
    layer, offer = INPUTS if q.kind == "input" else q.layer, partial(add_offers, session, menu)
    if q.kind == "loss":
        return
    own, plan = session.project.network.layers[q.layer], session.moment.shape.plans[q.layer]

    def switch(text: str, name: str, place: Link | int) -> Offer:
        return Offer(
            text, lambda p: edits.toggle(p, layer, name, place), place in getattr(own, name)
        )

    if q.kind == "weight":
        link = (-1 if q.source == plan.bias else q.source, q.unit)
        if own.learns:
            offer(switch(tr("Frozen: it does not learn"), "frozen", link))
        offer(switch(tr("Cut: it counts as 0"), "cut", link))
    elif INPUTS < layer < session.moment.shape.depth - 1 and not plan.gives_maps:
        unit = plan.column_of(q.unit)
        offer(switch(tr("Switched off"), "off", unit))
        offer(Offer(tr("Remove this unit"), lambda p: building.remove_unit(p, layer, unit)))
    elif (name := column_of(session, q)) and session.allows("edit_data"):
        widgets.entry(menu, tr("Rename…"), partial(rename, name))
        text = tr("Remove this input") if layer == INPUTS else tr("Remove this output")
        offer(Offer(text, lambda p: ends.remove_column(p, name)))
    if q.kind not in ("weight", "input") and (offers := [*_unit_activations(session, q)]):
        title = tr("This unit's activation")
        menu.addMenu(widgets.live_menu(menu, partial(_fill_offers, session, offers), title))
    title = tr("The inputs") if layer == INPUTS else tr("The whole layer")
    menu.addMenu(widgets.live_menu(menu, partial(fill_layer, session, layer=layer), title))


def column_of(session: Session, q: Quantity) -> str:
    """The table's column behind an input or an output; none for a formula or a pixel."""
    problem, data = session.moment.problem, session.project.data
    if (
        data.image
        or data.sequence
        or data.series
        or (q.kind == "input" and q.unit >= len(problem.encoder.columns))
    ):
        return ""
    if q.kind == "input":
        return str(data.columns[problem.encoder.columns[q.unit]])
    head, columns = problem.shape.head(q.unit), problem.target_of(q.unit).columns
    return data.columns[columns[min(q.unit - head.first, len(columns) - 1)]]


def _fill_activations(session: Session, menu: QMenu, layer: int) -> None:
    names: list[Any] = [*get_args(ActivationName)]
    if layer == session.moment.shape.depth - 1 and len(session.project.data.targets) > 1:
        names.append("auto")
    if session.moment.shape.plans[layer].is_recurrent:
        names.remove("softmax")
    for name in names:
        edit = partial(edits.set_activation, index=layer, activation=name)
        chosen = name == session.project.network.layers[layer].activation
        widgets.entry(menu, tr(ACTIVATION_NAMES[name]), partial(apply, session, edit), chosen)


def _unit_activations(session: Session, q: Quantity) -> Iterator[Offer]:
    shape = session.moment.shape
    plan, now = shape.plans[q.layer], shape.activation(q.layer, q.unit)
    is_shared = q.layer == shape.depth - 1 and shape.head(q.unit).units > 1
    is_shared = is_shared or session.moment.problem.has_step_rule
    if plan.has_own_units and plan.columns > 1 and now != "softmax" and not is_shared:
        for name in get_args(ActivationName):
            edit = partial(
                building.set_unit_activation, index=q.layer, unit=plan.column_of(q.unit), name=name
            )
            yield Offer(tr(ACTIVATION_NAMES[name]), edit, name == now)


def _fill_connections(session: Session, source: int, menu: QMenu) -> None:
    shape = session.moment.shape
    for layer in range(source + 1, shape.depth):
        for text, edit, _ in connections(shape, source, layer):
            add_offers(session, menu, Offer(f"{session.book.layer_name(layer)}: {text}", edit))


def _of_a_layer(session: Session, layer: int) -> Iterator[Offer]:
    plans, learns = session.moment.shape.plans, session.project.network.layers[layer].learns
    plan, last = plans[layer], len(plans) - 1
    for source in plan.reads if len(plan.reads) > plan.least_reads else ():
        text = tr("Disconnect from {layer}", layer=session.book.layer_name(source))
        yield Offer(text, partial(building.toggle_source, index=layer, source=source))
    if plan.rows:
        freeze = partial(edits.layer_setting, index=layer, learns=not learns)
        yield Offer(tr("Frozen: the layer does not learn"), freeze, not learns)
    is_in_block = any(layer in span for span in blocks_of(session.project.network))
    if layer == last or (is_in_block and not session.viewpoint.is_open):
        return
    if layer > 0:
        yield Offer(tr("Move it earlier"), partial(building.swap_layers, index=layer - 1))
    if layer < last - 1:
        yield Offer(tr("Move it later"), partial(building.swap_layers, index=layer))
    yield Offer(tr("Duplicate this layer"), partial(building.duplicate_layer, index=layer))
    yield Offer(tr("Remove this layer"), partial(building.remove_layer, index=layer))

"""The parts of a layer's menu that set its options and add a layer after it.

The entries come from each kind's explainer. How they are arranged depends on the form of the
values, which is "vector", "maps" or "sequence". `FORM_MENUS` has an object for each form.
"""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from PySide6.QtWidgets import QMenu

from neurosim.engine.activations import ActivationName
from neurosim.engine.layers.options import LayerError
from neurosim.engine.layers.spec import Form, LayerSpec, form_of
from neurosim.language import tr
from neurosim.project.editing import edits, structure_edits
from neurosim.project.presets.families import blocks_of
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas.menus.menu_action import MenuAction, add_actions, add_submenu, apply_edit
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory

_UNIT_COUNTS = (1, 2, 3, 4, 8, 16, 32, 64, 128)


class FormMenus:
    """Puts the entries straight into the layer's menu, as suits maps."""

    def fill_settings(self, session: Session, menu: QMenu, layer: int) -> None:
        """Add the entries that change the layer's options and its activation."""
        has_submenus = _add_option_menus(session, menu, layer)
        if has_submenus:
            _add_activation_menu(session, menu, layer)
        elif session.snapshot.architecture.specs[layer].has_activation:
            _fill_activations(session, menu, layer)
        add_actions(session, menu, _option_changes(session, layer))

    def fill_additions(self, session: Session, menu: QMenu, layer: int) -> None:
        """Add the entries that put a new layer after a hidden one, or after the inputs."""
        add_actions(session, menu, _additions(session, layer).values())

    def insertions(self, session: Session, layer: int) -> list[MenuAction]:
        """Return what the button "+ layer" offers after this layer, besides a dense one."""
        return list(_additions(session, layer).values())


class VectorMenus(FormMenus):
    """Adds nothing after a single value, nor to a perceptron or an ADALINE."""

    def fill_additions(self, session: Session, menu: QMenu, layer: int) -> None:
        snapshot = session.snapshot
        # One value alone would always be normalised to 0.
        if (
            snapshot.architecture.sizes[layer + 1] > 1
            and not snapshot.compiled.is_perceptron_or_adaline
        ):
            super().fill_additions(session, menu, layer)

    def insertions(self, session: Session, layer: int) -> list[MenuAction]:
        return []


class SequenceMenus(FormMenus):
    """Also offers sizes and transformer blocks, since these layers have no other controls."""

    def fill_settings(self, session: Session, menu: QMenu, layer: int) -> None:
        architecture = session.snapshot.architecture
        if session.project.network.layers[layer].is_sized and layer < architecture.depth - 1:
            resize = partial(structure_edits.resize_layer, index=layer)
            units = architecture.output_shape(layer)[0]
            sizes = [
                MenuAction(str(count), partial(resize, units=count), checked=count == units)
                for count in _UNIT_COUNTS
            ]
            add_submenu(session, menu, tr("Units"), sizes)
        _add_option_menus(session, menu, layer)
        _add_activation_menu(session, menu, layer)
        add_actions(session, menu, _option_changes(session, layer))
        add_actions(session, menu, _block_changes(session, layer))

    def fill_additions(self, session: Session, menu: QMenu, layer: int) -> None:
        dense = partial(structure_edits.insert_layer, index=layer + 1)
        kinds = _additions(session, layer).values()
        actions = [_add_block_action(layer), *kinds, MenuAction(tr("A dense layer"), dense)]
        add_submenu(session, menu, tr("Add after it"), actions)

    def insertions(self, session: Session, layer: int) -> list[MenuAction]:
        """Return a transformer block, and the kinds of layer that could not follow a vector."""
        actions = [_add_block_action(layer)]
        for kind, action in _additions(session, layer).items():
            if "vector" not in EXPLAINERS[kind].add_entries:
                actions.append(action)
        return actions


FORM_MENUS: dict[Form, FormMenus] = {
    "vector": VectorMenus(),
    "maps": FormMenus(),
    "sequence": SequenceMenus(),
}


def _additions(session: Session, layer: int) -> dict[str, MenuAction]:
    """Return the action that adds each kind of layer which offers to follow this one."""
    form = form_of(session.snapshot.architecture.output_shape(layer))
    actions = {}
    for kind, explainer in EXPLAINERS.items():
        if text := explainer.add_entries.get(form):
            append = partial(structure_edits.append_layer, index=layer, kind=kind)
            actions[kind] = MenuAction(tr(text), append)
    return actions


def _add_block_action(layer: int) -> MenuAction:
    return MenuAction(tr("A transformer block"), partial(structure_edits.add_block, index=layer))


def _add_option_menus(session: Session, menu: QMenu, layer: int) -> bool:
    """Add the submenus of the layer's kind, and return whether it has any."""
    spec = session.snapshot.architecture.specs[layer]
    option_menus = EXPLAINERS[spec.kind].option_menus()
    for title, key, choices in option_menus:
        current = getattr(spec, key)
        actions = []
        for value, text in choices.items():
            # The spec holds a window's side once for the rows and once for the columns.
            is_chosen = current in (value, (value, value))
            actions.append(MenuAction(text, _option_edit(layer, key, value), is_chosen))
        add_submenu(session, menu, title, actions)
    return bool(option_menus)


def _option_changes(session: Session, layer: int) -> Iterator[MenuAction]:
    """Yield the actions that change the layer's kind, or turn one of its options on or off."""
    spec = session.snapshot.architecture.specs[layer]
    explainer = EXPLAINERS[spec.kind]
    if explainer.replacement:
        kind, text = explainer.replacement
        yield MenuAction(tr(text), partial(structure_edits.change_kind, index=layer, kind=kind))
    for key, text in explainer.option_switches.items():
        is_on = getattr(spec, key)
        yield MenuAction(tr(text), _option_edit(layer, key, not is_on), is_on)


def _option_edit(layer: int, key: str, value: object) -> edits.Edit:
    """Return the edit that gives one of a layer's options a value."""
    return lambda project: edits.set_options(project, layer, **{key: value})


def _block_changes(session: Session, layer: int) -> Iterator[MenuAction]:
    """Yield the actions for the transformer block that a layer is in, if any."""
    for span in blocks_of(session.project.network):
        if layer in span:
            add = partial(structure_edits.add_block, index=span[-1])
            yield MenuAction(tr("Add a transformer block after this one"), add)
            remove = partial(structure_edits.remove_block, span=span)
            yield MenuAction(tr("Remove this block"), remove)


def _add_activation_menu(session: Session, menu: QMenu, layer: int) -> None:
    if session.snapshot.architecture.specs[layer].has_activation:
        fill = partial(_fill_activations, session, layer=layer)
        menu.addMenu(factory.live_menu(menu, fill, tr("Activation")))


def _fill_activations(session: Session, menu: QMenu, layer: int) -> None:
    architecture = session.snapshot.architecture
    spec = architecture.specs[layer]
    names = [name for name in get_args(ActivationName) if _accepts_activation(spec, name)]
    if layer == architecture.depth - 1 and len(session.project.data.targets) > 1:
        # Each target then gets the activation that suits it.
        names.append("auto")
    for name in names:
        edit = partial(edits.set_activation, index=layer, activation=name)
        is_chosen = name == session.project.network.layers[layer].activation
        text = tr(ACTIVATION_NAMES[name])
        factory.entry(menu, text, partial(apply_edit, session, edit), is_chosen)


def _accepts_activation(spec: LayerSpec, activation: str) -> bool:
    try:
        spec.check_activation(activation)
    except LayerError:
        return False
    return True

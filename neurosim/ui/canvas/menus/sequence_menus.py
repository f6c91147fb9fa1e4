"""What can be done to a layer that reads a sequence, and adding one."""

from collections.abc import Iterator
from functools import partial

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers.attention import AttentionSpec
from neurosim.language import tr
from neurosim.project.editing import edits, structure_edits
from neurosim.project.presets.sequence_families import blocks_of
from neurosim.project.schema.document import Project
from neurosim.ui.canvas.menus.menu_action import MenuAction

_UNITS = (1, 2, 3, 4, 8, 16, 32, 64, 128)


def additions(layer: int, more: bool = False) -> Iterator[MenuAction]:
    """After a layer that gives a sequence. With `more`, also the kinds that any layer may have."""
    yield MenuAction(tr("A transformer block"), partial(structure_edits.add_block, index=layer))
    names: dict[str, str] = {
        "recurrent": tr("A recurrent layer"),
        "lstm": tr("An LSTM"),
        "attention": tr("An attention layer"),
    }
    for kind, text in names.items():
        yield MenuAction(text, partial(structure_edits.append_layer, index=layer, kind=kind))
    yield MenuAction(
        tr("Positions"), partial(structure_edits.append_layer, index=layer, kind="positions")
    )
    if more:
        yield MenuAction(
            tr("A normalisation"), partial(structure_edits.append_layer, index=layer, kind="norm")
        )
        yield MenuAction(
            tr("A dense layer"), partial(structure_edits.insert_layer, index=layer + 1)
        )


def settings(
    project: Project, architecture: Architecture, layer: int
) -> dict[str, list[MenuAction]]:
    """By the title of each submenu."""
    spec, own, menus = architecture.specs[layer], project.network.layers[layer], {}
    if own.is_sized and layer < architecture.depth - 1:
        resize = partial(structure_edits.resize_layer, index=layer)
        menus[tr("Units")] = [
            MenuAction(str(n), partial(resize, units=n), n == spec.output_shape[0]) for n in _UNITS
        ]
    if isinstance(spec, AttentionSpec):
        menus[tr("Heads")] = [
            MenuAction(str(n), _setting(layer, heads=n), n == spec.heads) for n in (1, 2, 4, 8)
        ]
    if own.kind == "summary":
        takes = {"last": tr("the last position"), "mean": tr("the mean of the positions")}
        menus[tr("It takes")] = [
            MenuAction(text, _setting(layer, take=take), take == spec.options["take"])
            for take, text in takes.items()
        ]
    return menus


def changes(project: Project, architecture: Architecture, layer: int) -> Iterator[MenuAction]:
    spec = architecture.specs[layer]
    if spec.is_recurrent:
        other = "lstm" if spec.kind == "recurrent" else "recurrent"
        text = tr("Make it an LSTM") if other == "lstm" else tr("Make it a plain recurrent layer")
        yield MenuAction(text, partial(structure_edits.change_kind, index=layer, kind=other))
    if isinstance(spec, AttentionSpec):
        yield MenuAction(
            tr("Causal: no position sees a later one"),
            _setting(layer, causal=not spec.causal),
            spec.causal,
        )
        yield MenuAction(
            tr("Scale the scores"), _setting(layer, scaled=not spec.scaled), spec.scaled
        )
    for span in blocks_of(project.network):
        if layer in span:
            yield MenuAction(
                tr("Add a transformer block after this one"),
                partial(structure_edits.add_block, index=span[-1]),
            )
            yield MenuAction(
                tr("Remove this block"), partial(structure_edits.remove_block, span=span)
            )


def _setting(layer: int, **values: object) -> edits.Edit:
    return lambda project: edits.layer_setting(project, layer, **values)

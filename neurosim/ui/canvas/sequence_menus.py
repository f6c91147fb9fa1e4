"""What can be done to a layer that reads a sequence, and adding one."""

from collections.abc import Iterator
from functools import partial

from neurosim.engine.layers import KindName
from neurosim.engine.layers.attention import AttentionPlan
from neurosim.engine.shape import Shape
from neurosim.language import tr
from neurosim.project import building, edits
from neurosim.project.document import Project
from neurosim.project.families import blocks_of
from neurosim.project.parts import Layer
from neurosim.project.problem import Problem
from neurosim.ui.canvas.offers import Offer

_UNITS = (1, 2, 3, 4, 8, 16, 32, 64, 128)


def additions(layer: int, more: bool = False) -> Iterator[Offer]:
    """After a layer that gives a sequence. With `more`, also the kinds that any layer may have."""
    yield Offer(tr("A transformer block"), partial(building.add_block, index=layer))
    names: dict[KindName, str] = {
        "recurrent": tr("A recurrent layer"),
        "lstm": tr("An LSTM"),
        "attention": tr("An attention layer"),
    }
    for kind, text in names.items():
        yield Offer(text, partial(_add_sized, index=layer, kind=kind))
    yield Offer(tr("Positions"), partial(building.append_layer, index=layer, kind="positions"))
    if more:
        yield Offer(tr("A normalisation"), partial(building.append_layer, index=layer, kind="norm"))
        yield Offer(tr("A dense layer"), partial(building.insert_layer, index=layer + 1))


def settings(project: Project, shape: Shape, layer: int) -> dict[str, list[Offer]]:
    """By the title of each submenu."""
    plan, own, menus = shape.plans[layer], project.network.layers[layer], {}
    if own.is_sized and layer < shape.depth - 1:
        resize = partial(building.resize_layer, index=layer)
        menus[tr("Units")] = [
            Offer(str(n), partial(resize, units=n), n == plan.gives[0]) for n in _UNITS
        ]
    if isinstance(plan, AttentionPlan):
        menus[tr("Heads")] = [
            Offer(str(n), _setting(layer, heads=n), n == plan.heads) for n in (1, 2, 4, 8)
        ]
    if own.kind == "summary":
        takes = {"last": tr("the last position"), "mean": tr("the mean of the positions")}
        menus[tr("It takes")] = [
            Offer(text, _setting(layer, take=take), take == (own.take or "last"))
            for take, text in takes.items()
        ]
    return menus


def changes(project: Project, shape: Shape, layer: int) -> Iterator[Offer]:
    plan = shape.plans[layer]
    if plan.is_recurrent:
        other = _sized("lstm" if plan.kind == "recurrent" else "recurrent", plan.gives[0], shape)
        text = (
            tr("Make it an LSTM") if other.kind == "lstm" else tr("Make it a plain recurrent layer")
        )
        yield Offer(text, partial(building.replace_layer, index=layer, layer=other))
    if isinstance(plan, AttentionPlan):
        yield Offer(
            tr("Causal: no position sees a later one"),
            _setting(layer, causal=not plan.causal),
            plan.causal,
        )
        yield Offer(tr("Scale the scores"), _setting(layer, scaled=not plan.scaled), plan.scaled)
    for span in blocks_of(project.network):
        if layer in span:
            yield Offer(
                tr("Add a transformer block after this one"),
                partial(building.add_block, index=span[-1]),
            )
            yield Offer(tr("Remove this block"), partial(building.remove_block, span=span))


def _setting(layer: int, **values: object) -> edits.Edit:
    return lambda project: edits.layer_setting(project, layer, **values)


def _sized(kind: KindName, units: int, shape: Shape) -> Layer:
    return Layer(
        "tanh" if kind == "recurrent" else None,
        units,
        kind=kind,
        causal=(kind == "attention" and shape.answers_each_position) or None,
        forget_bias=1 if kind == "lstm" else None,
    )


def _add_sized(project: Project, index: int, kind: KindName) -> Project:
    shape = Problem(project).shape
    return building.put_after(project, index, _sized(kind, max(shape.gives(index)[0], 2), shape))

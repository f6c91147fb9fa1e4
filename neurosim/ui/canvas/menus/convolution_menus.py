"""What can be done to a convolution or a pooling, and adding one."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from neurosim.engine.layers.pooling import PoolingSpec
from neurosim.engine.layers.sliding_window import SlidingWindowSpec
from neurosim.language import tr
from neurosim.project.editing import edits, structure_edits
from neurosim.teaching.vocabulary import TAKE_NAMES
from neurosim.ui.canvas.menus.menu_action import MenuAction


def additions(layer: int) -> Iterator[MenuAction]:
    """After a layer that gives maps."""
    append = partial(structure_edits.append_layer, index=layer)
    yield MenuAction(tr("Add a convolution after it"), partial(append, kind="convolution"))
    yield MenuAction(tr("Add a pooling after it"), partial(append, kind="pooling"))


def settings(spec: SlidingWindowSpec, layer: int) -> dict[str, list[MenuAction]]:
    """By the title of each submenu."""

    def choices(key: str, texts: dict[Any, str], now: object) -> list[MenuAction]:
        edit = partial(edits.set_options, index=layer)
        return [
            MenuAction(text, partial(edit, **{key: value}), now in (value, (value, value)))
            for value, text in texts.items()
        ]

    size, stride, padding = spec.window
    is_pooling = isinstance(spec, PoolingSpec)
    sizes = (2, 3, 4) if is_pooling else (1, 2, 3, 4, 5, 7)
    menus = {
        tr("Size"): choices("size", {side: f"{side} × {side}" for side in sizes}, size),
        tr("Stride"): choices("stride", {step: str(step) for step in (1, 2, 3, 4)}, stride),
    }
    if isinstance(spec, PoolingSpec):
        return {
            tr("Keeps"): choices("take", {k: tr(v) for k, v in TAKE_NAMES.items()}, spec.take)
        } | menus
    return menus | {tr("Padding"): choices("padding", {k: str(k) for k in range(4)}, padding)}

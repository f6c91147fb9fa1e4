"""What can be done to a convolution or a pooling, and adding one."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from neurosim.engine.layers.pooling import PoolingPlan
from neurosim.engine.layers.window import WindowPlan
from neurosim.language import tr
from neurosim.project import windows
from neurosim.teaching.vocabulary import TAKE_NAMES
from neurosim.ui.canvas.offers import Offer


def additions(layer: int) -> Iterator[Offer]:
    """After a layer that gives maps."""
    append = partial(windows.append_window, index=layer)
    yield Offer(tr("Add a convolution after it"), partial(append, kind="convolution"))
    yield Offer(tr("Add a pooling after it"), partial(append, kind="pooling"))


def settings(plan: WindowPlan, layer: int) -> dict[str, list[Offer]]:
    """By the title of each submenu."""

    def choices(key: str, texts: dict[Any, str], now: object) -> list[Offer]:
        edit = partial(windows.set_window, index=layer)
        return [
            Offer(text, partial(edit, **{key: value}), now in (value, (value, value)))
            for value, text in texts.items()
        ]

    size, stride, padding = plan.window
    is_pooling = isinstance(plan, PoolingPlan)
    sizes = (2, 3, 4) if is_pooling else (1, 2, 3, 4, 5, 7)
    menus = {
        tr("Size"): choices("size", {side: f"{side} × {side}" for side in sizes}, size),
        tr("Stride"): choices("stride", {step: str(step) for step in (1, 2, 3, 4)}, stride),
    }
    if isinstance(plan, PoolingPlan):
        return {
            tr("Keeps"): choices("take", {k: tr(v) for k, v in TAKE_NAMES.items()}, plan.take)
        } | menus
    return menus | {tr("Padding"): choices("padding", {k: str(k) for k in range(4)}, padding)}

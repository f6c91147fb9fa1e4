"""What can be done to a convolution or a pooling, and adding one."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from neurosim.engine.layers.pooling import PoolingPlan
from neurosim.engine.layers.window import WindowPlan
from neurosim.language import tr
from neurosim.project import windows
from neurosim.project.edits import Edit
from neurosim.teaching.vocabulary import TAKE_NAMES

# A text, an edit, and whether it is in force already.
Choice = tuple[str, Edit, bool | None]


def additions(layer: int) -> Iterator[Choice]:
    """After a layer that gives maps."""
    append = partial(windows.append_window, index=layer)
    yield tr("Add a convolution after it"), partial(append, kind="convolution"), None
    yield tr("Add a pooling after it"), partial(append, kind="pooling"), None


def settings(plan: WindowPlan, layer: int) -> dict[str, list[Choice]]:
    """By the title of each submenu."""

    def choices(key: str, texts: dict[Any, str], now: object) -> list[Choice]:
        edit = partial(windows.set_window, index=layer)
        return [
            (text, partial(edit, **{key: value}), now in (value, (value, value)))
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

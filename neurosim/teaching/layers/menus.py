"""What a kind of layer offers in its menu on the canvas."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from neurosim.language import show_full, tr


class OptionMenu(NamedTuple):
    """A submenu that sets one option of a layer."""

    title: str
    key: str
    # The text for each value on offer.
    choices: Mapping[object, str]


class Replacement(NamedTuple):
    """An entry that turns a layer into another kind. Its text is translated where it is shown."""

    kind: str
    text: str


def number_menu(title: str, key: str, numbers: Iterable[float]) -> OptionMenu:
    return OptionMenu(title, key, {number: show_full(number) for number in numbers})


def window_menus(sides: Iterable[int]) -> list[OptionMenu]:
    """Return the menus for the size of a square window, with these sides, and for its stride."""
    return [
        OptionMenu(tr("Size"), "size", {side: f"{side} × {side}" for side in sides}),
        number_menu(tr("Stride"), "stride", (1, 2, 3, 4)),
    ]

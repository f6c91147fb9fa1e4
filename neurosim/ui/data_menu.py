"""The Data menu."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from neurosim.language import tr

if TYPE_CHECKING:
    from neurosim.ui.menus import Menus
    from neurosim.ui.window import Window


def fill(menus: "Menus", menu: QMenu, window: "Window") -> None:
    menus.add(menu, tr("Open a data file…"), window.documents.open)

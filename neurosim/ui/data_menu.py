"""The Data menu. What it opens is imported on first use."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from neurosim.data.builtin import DATA_SETS
from neurosim.data.generators import GENERATORS, to_draw_on
from neurosim.language import tr
from neurosim.ui import data_edits

if TYPE_CHECKING:
    from neurosim.ui.menus import Menus
    from neurosim.ui.window import Window


def fill(menus: "Menus", menu: QMenu, window: "Window") -> None:
    session = window.session
    add = partial(menus.add, when=partial(session.allows, "edit_data"))
    add(menu, tr("Open a data file…"), window.documents.open)
    add(menu, tr("Paste a table"), partial(_paste, window), QKeySequence.StandardKey.Paste)
    real = menu.addMenu(tr("Real data sets"))
    for key, data_set in DATA_SETS.items():
        add(real, tr(data_set.title), partial(_pick, window, key))
    typed = menu.addMenu(tr("Data from a formula"))
    for key, generator in GENERATORS.items():
        if generator.formula:
            add(typed, tr(generator.title), partial(_pick, window, key))
    add(menu, tr("Draw your own points"), partial(_draw_points, window))
    add(menu, tr("Draw your own symbols…"), partial(_draw_symbols, window))
    menu.addSeparator()
    add(menu, tr("Inputs and targets…"), partial(data_edits.choose_columns, window, session))
    menus.add(menu, tr("Predict a file…"), partial(_predict, window))


def _pick(window: "Window", key: str) -> None:
    data_edits.pick_data(window.session, key)
    window.session.pane_wanted.emit("data_settings")


def _paste(window: "Window") -> None:
    from neurosim.ui.importing import paste_data

    paste_data(window, QApplication.clipboard().text())


def _predict(window: "Window") -> None:
    from neurosim.ui.importing import predict_file

    predict_file(window, window.session)


def _draw_points(window: "Window") -> None:
    from neurosim.ui.plots.regions import RegionsView

    data_edits.start_on(window.session, to_draw_on(), tr("My points"))
    if "regions" not in window.session.hidden:
        view = window.desk.view("regions")
        assert isinstance(view, RegionsView)
        view.brush.choose("draw")


def _draw_symbols(window: "Window") -> None:
    from neurosim.ui.pictures.symbols import SymbolsDialog

    SymbolsDialog(window, window.session).run()

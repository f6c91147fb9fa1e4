"""Drawing and labelling one's own symbols, as a new data set."""

from collections import Counter
from functools import partial

from PySide6.QtWidgets import QWidget

from neurosim.data.editing.cells import checked_class_name
from neurosim.data.pictures.data import symbol_data
from neurosim.data.pictures.drawing import DrawingStyle
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, show_count, tr
from neurosim.ui.data.dialogs.data_dialog import DataDialog
from neurosim.ui.kinds.pictures.pad import Pad, class_field
from neurosim.ui.state.commands.data_edits import start_on
from neurosim.ui.state.session import Session
from neurosim.ui.tables.gallery import Gallery, GalleryTile
from neurosim.ui.widgets import dialogs, factory, theme
from neurosim.ui.widgets.shading import inked


class SymbolsDialog(DataDialog):
    """A drawing pad beside a gallery of the drawings so far, with the newest first."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, tr("My symbols"), tr("Use this data"))
        self._session = session
        self._hand = DrawingStyle()
        # The drawings and the names of their classes, in the order in which they were made.
        self._pictures: list[Array] = []
        self._names: list[str] = []

        self.pad = Pad()
        self.name = class_field()
        clear = factory.button(tr("Clear the pad"), self.pad.clear)
        add = factory.button(tr("Add to the data"), partial(self.attempt, self._add))
        # Enter goes on collecting, wherever the focus is.
        add.setDefault(True)
        self.go.setDefault(False)
        self.go.setAutoDefault(False)
        left = factory.column(self.pad, factory.row(clear, self.name, add))

        self.gallery = Gallery(tr("Gallery"), tr("Your drawings will appear here."))
        self.counts = factory.label(style="faint")
        self.remove = factory.button(tr("Remove the drawing"), partial(self.attempt, self._remove))
        right = factory.column(self.gallery, factory.row(self.counts, self.remove))

        sides = factory.row(left, right, spacing=16)
        sides.setStretch(0, 1)
        sides.setStretch(1, 1)
        hint = tr(
            "Name a symbol, draw it and press Enter. "
            "Draw at least two symbols, about ten times each."
        )
        self.lay_out(factory.label(hint), sides)
        self.resize(theme.control_px(800), theme.control_px(480))
        self.name.setFocus()

    def present(self) -> None:
        pictures = self._pictures[::-1]
        names = self._names[::-1]

        def tile(index: int) -> GalleryTile:
            return GalleryTile(inked(pictures[index] / self._hand.ink), names[index])

        self.gallery.present(len(names), tile)
        counts = Counter(self._names).items()
        self.counts.setText(" · ".join(f"{name}: {show_count(count)}" for name, count in counts))
        self.remove.setEnabled(bool(names))

    def finish(self) -> None:
        if len(set(self._names)) < 2:
            raise InputError(tr("Draw at least two different symbols."))
        data = symbol_data(self._pictures, self._names, tr("symbol"))
        start_on(self._session, data, self.windowTitle())

    def reject(self) -> None:
        question = tr("Throw these drawings away?")
        if not self._names or dialogs.confirm(self, question, tr("Throw away")):
            super().reject()

    def _add(self) -> None:
        """Keep the drawing. A name that differs from an earlier one only by case is that one."""
        self.pad.check_not_blank()
        typed = checked_class_name(self.name.text())
        same_names = (name for name in self._names if name.casefold() == typed.casefold())
        self._names.append(next(same_names, typed))
        self._pictures.append(self._hand.drawn(self.pad.strokes, centred=True))
        self.pad.clear()

    def _remove(self) -> None:
        """Remove the selected drawing, or else the newest."""
        tile_index = max(self.gallery.currentIndex().row(), 0)
        index = len(self._names) - 1 - tile_index
        del self._names[index]
        del self._pictures[index]

"""What the window offers for a table, whose columns may also be the positions of a sequence."""

from neurosim.data.base import Data
from neurosim.ui.state.data_kinds import DataKindUi
from neurosim.ui.state.panes import IMPORTANCE, PREDICT, RECONSTRUCTIONS, WRITE, Pane


class TableUi(DataKindUi):
    """A new row is typed into a form. A table of tokens may also be continued like a text."""

    try_it_panes = (PREDICT, WRITE)
    other_panes = (RECONSTRUCTIONS, IMPORTANCE)

    def autoencoder_pane(self, data: Data) -> Pane | None:
        return None if data.sequence else RECONSTRUCTIONS

    def units_are_columns(self, data: Data) -> bool:
        return not data.sequence

    def can_add_columns(self, data: Data) -> bool:
        # Only a table that was typed or made up can grow, not one from a file or a data set.
        return not (data.source or data.read_as or data.sequence or data.words)

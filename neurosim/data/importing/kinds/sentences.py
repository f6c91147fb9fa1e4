"""Reading new sentences, which may come as a plain file with one on each line."""

from neurosim.data.choices import ImportChoices
from neurosim.data.importing.formats.cell_grid import CellGrid
from neurosim.data.importing.kinds.table import TableReader, whole_lines
from neurosim.data.preparation.spelling import fold


class SentenceReader(TableReader):
    """The reader of new examples for data with sentences."""

    def _adjusted(
        self, grid: CellGrid, choices: ImportChoices, names: set[str]
    ) -> tuple[CellGrid, ImportChoices]:
        """Take each line as one sentence, if the only input is sentences and no header names it."""
        if len(self.data.inputs) > 1 or grid.declared:
            return grid, choices
        if grid.separator == " ":
            grid = whole_lines(grid, None)
        if names.isdisjoint(map(fold, grid.row(0))):
            # These are sentences, a line each. Their commas and spaces separate no columns.
            choices = choices.but(header=bool(choices.header))
            if not grid.numeric[grid.codes].all(axis=0).any():
                grid = whole_lines(grid, None)
        return grid, choices

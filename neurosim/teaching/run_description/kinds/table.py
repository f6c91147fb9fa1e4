"""How the inputs of a table are described, and what was done about its empty cells."""

import numpy as np

from neurosim.data.columns import textbook_name
from neurosim.data.split import UNUSED
from neurosim.language import show_count, tr, trn
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.teaching.notation.conventions import joined
from neurosim.teaching.run_description.setting import (
    OFF,
    listed,
)


class TableDescriber:
    """The values of the lines that describe a table. Other kinds differ from it in parts."""

    def __init__(self, compiled: CompiledProject) -> None:
        self.compiled = compiled
        self.data = compiled.project.data

    def inputs(self) -> str:
        names = [textbook_name(name) for name in self.data.inputs]
        return f"{show_count(len(names))}: {listed(names)}"

    def rows_left_out(self, count: str) -> str:
        """Say why so many rows are in no set."""
        return tr("{n}, for having no target", n=count)

    def scaling(self) -> str:
        """Say what scaling does, when it is on."""
        if any(target.spread != 1 for target in self.compiled.targets):
            return tr("inputs and target to mean 0 and spread 1")
        return tr("inputs to mean 0 and spread 1")

    def tokens(self) -> str:
        return trn("{n} kind", "{n} kinds", len(self.data.token_names))

    def filled_values(self) -> str:
        """Count the empty cells that the network was given a value for, and say which value."""
        data = self.data
        in_formulas = {name for formula in self.compiled.encoder.formulas for name in formula.names}
        used = in_formulas.union(data.inputs).difference(data.sentences)
        gaps = self._empty_cells()
        numbers: list[str] = []
        categories: list[str] = []
        for column, name in enumerate(data.columns):
            if gaps[column] and name in used:
                entries = categories if data.is_category(column) else numbers
                entries.append(f"{textbook_name(name)} ({show_count(gaps[column])})")
        parts = []
        if numbers:
            parts.append(tr("{columns}, with the training rows' mean", columns=listed(numbers)))
        if categories:
            parts.append(tr("{columns}, with the commonest value", columns=listed(categories)))
        return joined(parts) or OFF

    def _empty_cells(self) -> list[int]:
        """Count each column's empty cells in the rows that are used, without any padding."""
        data, examples = self.data, self.compiled.examples
        is_empty = np.isnan(data.rows.values)
        is_empty[examples.sets == UNUSED] = False
        if data.sequence:
            lengths = self.compiled.inputs[examples.places, -1]
            width = max(len(data.inputs) // data.sequence, 1)
            for place, column in enumerate(data.column_indices(data.inputs)):
                is_empty[lengths <= place // width, column] = False
        counts: list[int] = is_empty.sum(axis=0).tolist()
        return counts

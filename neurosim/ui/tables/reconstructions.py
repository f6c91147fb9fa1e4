"""Each example beside what an autoencoder makes of it."""

from neurosim.data.split import TRAINING, VALIDATION, stratified_sample
from neurosim.engine.arithmetic import Array
from neurosim.lab.inspection.reconstruction import Rebuilt, reconstructed
from neurosim.language import show, show_count, tr
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, CellSource
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme

_MOST_SHOWN = 60


def shown_rows(session: Session) -> tuple[int, Array]:
    """Return a set and a sample of its rows: the validation set, if there is one."""
    examples = session.snapshot.compiled.examples
    set = VALIDATION if examples.counts[VALIDATION] else TRAINING
    return set, stratified_sample(examples.data, examples.rows[examples.span(set)], _MOST_SHOWN)


def rebuilt_cell(rebuilt: Rebuilt, example: int) -> CellContent:
    """Return the cell for one reconstructed value. A share is shaded darker the larger it is."""
    value = rebuilt.values[example]
    if rebuilt.words:
        return CellContent(rebuilt.words[int(value)], verbatim=True)
    fill = theme.colour(theme.colours.accent, 0.45 * value) if rebuilt.is_share else None
    return CellContent(show(round(value, 2), 2), (value,), fill=fill)


def _sample(rebuilt: Rebuilt) -> str:
    """Return a text as wide as any in a column, such as −98.88 for values of two digits."""
    if rebuilt.words:
        return max(rebuilt.words, key=len)
    digits = len(str(round(abs(rebuilt.values).max())))
    widest = 10**digits - 1.12
    return show(widest if rebuilt.is_share else -widest, 2)


class _ReconstructionsSource(CellSource):
    """A table with two rows for each example: its own values, and their reconstruction."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._data = session.project.data
        _, self._examples = shown_rows(session)
        self._rebuilt = reconstructed(session.snapshot, self._examples)
        self.rows = 2 * len(self._examples)
        names = [session.formatter.column_name(rebuilt.name) for rebuilt in self._rebuilt]
        self.titles = ["#", *names]
        self.samples = [show_count(len(self._data.rows)), *map(_sample, self._rebuilt)]
        self.pinned = (0,)

    def cell(self, row: int, column: int) -> CellContent:
        example, is_rebuilt = divmod(row, 2)
        if not column:
            text = "→" if is_rebuilt else show_count(self._examples[example] + 1)
            return CellContent(text, ink=theme.colours.faint)
        rebuilt = self._rebuilt[column - 1]
        if is_rebuilt:
            return rebuilt_cell(rebuilt, example)
        cell = self._data.rows.cell(self._examples[example], self._data.columns.index(rebuilt.name))
        if cell is None:
            return CellContent("—", bold=True)
        return CellContent(cell if isinstance(cell, str) else show(cell, 2), bold=True)

    def picked(self, row: int, column: int) -> None:
        self._session.probe(int(self._examples[row // 2]))


class ReconstructionTableView(View):
    """Shows the reconstructions of a sample of examples, in a table."""

    rest_seconds = 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableWidget()
        self.table.setAccessibleName(tr("Reconstructions"))
        hint = factory.label(tr("Each example, and under it its reconstruction."), "faint")
        self.setLayout(factory.column(self.table, factory.row(hint, margin=4), spacing=0))

    def refresh(self) -> None:
        self.table.present(_ReconstructionsSource(self.session))

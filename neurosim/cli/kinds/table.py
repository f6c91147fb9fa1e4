"""What `neurosim data` prints for a table."""

from collections.abc import Sequence

from neurosim.cli import output
from neurosim.data.base import Data
from neurosim.data.importing import ColumnSummary
from neurosim.language import show, tr, trn
from neurosim.teaching.vocabulary import KIND_NAMES, ROLE_NAMES


class TableReport:
    """Reports a table column by column. The reports of the other kinds of data extend it."""

    def __init__(self, data: Data) -> None:
        self.data = data

    def json_keys(self) -> dict[str, object]:
        """Return what --json prints besides the kind, the rows and the columns."""
        return {"tokens": self.data.tokens} if self.data.tokens else {}

    def lines(self, columns: Sequence[ColumnSummary], notes: Sequence[str]) -> list[str]:
        """Return what is printed without --json. The notes say how the file was read."""
        rows = [[tr("Column"), tr("Kind"), tr("Role"), tr("Missing"), tr("Mean")]]
        for name, kind, role, missing, mean in columns:
            mean_text = "" if mean is None else show(mean)
            rows.append([name, tr(KIND_NAMES[kind]), tr(ROLE_NAMES[role]), str(missing), mean_text])
        return [trn("{n} row", "{n} rows", len(self.data.rows)), *output.aligned(rows), *notes]

"""What `neurosim data` prints for a text."""

from collections.abc import Sequence

from neurosim.cli.kinds.table import TableReport
from neurosim.data.importing import ColumnSummary
from neurosim.data.text.data import TextData
from neurosim.data.tokens import token_name


class TextReport(TableReport):
    """A text is reported by its size and its vocabulary."""

    data: TextData

    def lines(self, columns: Sequence[ColumnSummary], notes: Sequence[str]) -> list[str]:
        vocabulary = " ".join(map(token_name, self.data.token_names))
        return [*(notes or [self.data.size_summary()]), vocabulary]

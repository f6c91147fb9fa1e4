"""What `neurosim data` prints for pictures."""

from collections import Counter
from collections.abc import Sequence

from neurosim.cli import output
from neurosim.cli.kinds.table import TableReport
from neurosim.data.importing import ColumnSummary
from neurosim.data.photos.rows import describe_pictures
from neurosim.data.pictures.data import PictureData
from neurosim.language import show_count, tr


class PictureReport(TableReport):
    """Photos are counted class by class. Pixels that came as a table are reported as one."""

    data: PictureData

    def json_keys(self) -> dict[str, object]:
        return {"image": self.data.image, "classes": self._classes()} if self.data.photos else {}

    def lines(self, columns: Sequence[ColumnSummary], notes: Sequence[str]) -> list[str]:
        if not self.data.photos:
            return super().lines(columns, notes)
        counts = [[name, show_count(count)] for name, count in self._classes().items()]
        table = output.aligned([[tr("Class"), tr("Pictures")], *counts])
        return [describe_pictures(len(self.data.rows), self.data.maps), *table, *notes]

    def _classes(self) -> dict[str, int]:
        """Count each class's photos. The classes are the last column, whatever the targets are."""
        rows = self.data.rows
        return Counter(str(rows.cell(row, -1)) for row in range(len(rows)))

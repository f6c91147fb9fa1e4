"""What `neurosim data` prints for a series."""

from neurosim.cli.kinds.table import TableReport
from neurosim.data.series.data import SeriesData


class SeriesReport(TableReport):
    """A series also says how far back it looks."""

    data: SeriesData

    def json_keys(self) -> dict[str, object]:
        return {"past": self.data.series.past}

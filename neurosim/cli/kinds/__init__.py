"""What `neurosim data` prints for each kind of data."""

from neurosim.cli.kinds.pictures import PictureReport
from neurosim.cli.kinds.series import SeriesReport
from neurosim.cli.kinds.table import TableReport
from neurosim.cli.kinds.text import TextReport
from neurosim.data.base import Data, DataKind

# Any other kind is reported as its table of columns.
_REPORTS: dict[DataKind, type[TableReport]] = {
    "pictures": PictureReport,
    "series": SeriesReport,
    "text": TextReport,
}


def report_for(data: Data) -> TableReport:
    """Return the report that suits this data's kind."""
    return _REPORTS.get(data.kind, TableReport)(data)

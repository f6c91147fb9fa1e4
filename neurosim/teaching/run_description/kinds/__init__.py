"""The parts of a run's description that differ between the kinds of data."""

from neurosim.data.base import DataKind
from neurosim.teaching.run_description.kinds.pictures import PictureDescriber
from neurosim.teaching.run_description.kinds.series import SeriesDescriber
from neurosim.teaching.run_description.kinds.table import TableDescriber
from neurosim.teaching.run_description.kinds.text import TextDescriber
from neurosim.teaching.run_description.setting import RunSegment

# Any other kind is described as its table of columns.
_DESCRIBERS: dict[DataKind, type[TableDescriber]] = {
    "pictures": PictureDescriber,
    "series": SeriesDescriber,
    "text": TextDescriber,
}


def describer(segment: RunSegment) -> TableDescriber:
    return _DESCRIBERS.get(segment.data.kind, TableDescriber)(segment.compiled)

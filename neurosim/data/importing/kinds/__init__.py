"""The readers of new examples for a trained network, by kind of data."""

from neurosim.data.base import Data, DataKind
from neurosim.data.importing.kinds.sentences import SentenceReader
from neurosim.data.importing.kinds.series import SeriesReader
from neurosim.data.importing.kinds.table import TableReader

# Any other kind is read as its table of columns.
_READERS: dict[DataKind, type[TableReader]] = {"sentences": SentenceReader, "series": SeriesReader}


def reader_for(data: Data) -> TableReader:
    """Return the reader of new examples for this data."""
    return _READERS.get(data.kind, TableReader)(data)

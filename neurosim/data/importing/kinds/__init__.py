"""How a file of new examples is read for each kind of data."""

from neurosim.data.base import Data, DataKind
from neurosim.data.importing.kinds.sentences import SentenceReader
from neurosim.data.importing.kinds.series import SeriesReader
from neurosim.data.importing.kinds.table import TableReader

# Any other kind is read as its table of columns.
_READERS: dict[DataKind, type[TableReader]] = {"sentences": SentenceReader, "series": SeriesReader}


def reader_for(data: Data) -> TableReader:
    return _READERS.get(data.kind, TableReader)(data)

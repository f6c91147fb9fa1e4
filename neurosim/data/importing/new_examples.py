"""Reading a file of new examples for a trained network, the way its own data was read."""

from neurosim.data.base import Data
from neurosim.data.choices import AUTOMATIC, ImportChoices
from neurosim.data.importing.formats.cell_grid import Progress
from neurosim.data.importing.formats.loading import Path, Source, load
from neurosim.data.importing.kinds import reader_for
from neurosim.data.importing.kinds.table import NewExamples


def read_examples(
    path: Path, data: Data, choices: ImportChoices = AUTOMATIC, progress: Progress | None = None
) -> NewExamples:
    """Load a file, and read its examples into the data's columns."""
    return match_examples(load(path, progress), data, choices)


def match_examples(source: Source, data: Data, choices: ImportChoices = AUTOMATIC) -> NewExamples:
    """Find the new examples among a file's cells, and read them into the data's columns."""
    reader = reader_for(data)
    return reader.read(reader.find(source, choices), choices)

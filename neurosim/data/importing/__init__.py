"""Reading data files as people really save them, with titles, totals, units and decimal commas.

A file goes from bytes to `Data` in four steps. `load` does the first, once. `interpret` does the
others, again each time the user changes an `ImportChoices`. `read_data` does all four.

  1. formats/  Bytes become a `CellGrid` of raw cells for each sheet.
  2. layout/   The header and the rows of examples are found among the cells: a `TableRegion`.
  3. columns/  Each column is read as numbers or as words: a `ColumnSurvey`.
  4. jobs/     The table becomes a series to forecast, or gets its inputs and targets: a `Data`.

A safe guess is reported in a note. An unsafe one raises `Ambiguous`, with questions for the user.

New examples for a trained network (`match_examples`, `read_examples`) go through steps 1 and 2.
Then kinds/ reads their columns by the rules of the project's own data, with no guessing.
"""

from neurosim.data.choices import (
    FLAGS,
    Ambiguous,
    ImportAnswer,
    ImportChoices,
    ImportQuestion,
    Kind,
    Role,
)
from neurosim.data.importing.columns.column_reader import ColumnSummary
from neurosim.data.importing.formats.cell_grid import CellGrid, Progress
from neurosim.data.importing.formats.loading import SUFFIXES, TEXT_SUFFIXES, Source, load, load_text
from neurosim.data.importing.interpretation import ImportedTable, interpret, read_data, read_text
from neurosim.data.importing.kinds.table import NewExamples
from neurosim.data.importing.new_examples import match_examples, read_examples
from neurosim.data.importing.student_names import read_student_names

__all__ = [
    "FLAGS",
    "SUFFIXES",
    "TEXT_SUFFIXES",
    "Ambiguous",
    "CellGrid",
    "ColumnSummary",
    "ImportAnswer",
    "ImportChoices",
    "ImportQuestion",
    "ImportedTable",
    "Kind",
    "NewExamples",
    "Progress",
    "Role",
    "Source",
    "interpret",
    "load",
    "load_text",
    "match_examples",
    "read_data",
    "read_examples",
    "read_student_names",
    "read_text",
]

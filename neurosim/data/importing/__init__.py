"""Data files as people save them: `load` takes the cells once, `interpret` makes them a table."""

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
from neurosim.data.importing.new_examples import match, read_examples
from neurosim.data.importing.student_names import names_in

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
    "match",
    "names_in",
    "read_data",
    "read_examples",
    "read_text",
]

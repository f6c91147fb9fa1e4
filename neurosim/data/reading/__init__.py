"""Data files as people save them: `load` takes the cells once, `interpret` makes them a table."""

from neurosim.data.choices import FLAGS, Ambiguous, Answer, Choices, Kind, Question, Role
from neurosim.data.reading.columns import Column
from neurosim.data.reading.grid import Grid, Progress
from neurosim.data.reading.matching import NewExamples, match, read_examples
from neurosim.data.reading.names import names_in
from neurosim.data.reading.reading import Reading, interpret, read_data, read_text
from neurosim.data.reading.source import SUFFIXES, TEXT_SUFFIXES, Source, load, load_text

__all__ = [
    "FLAGS",
    "SUFFIXES",
    "TEXT_SUFFIXES",
    "Ambiguous",
    "Answer",
    "Choices",
    "Column",
    "Grid",
    "Kind",
    "NewExamples",
    "Progress",
    "Question",
    "Reading",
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

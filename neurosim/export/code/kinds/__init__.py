"""The parts of exported scripts that differ between the kinds of data."""

from neurosim.data.base import DataKind
from neurosim.export.code.kinds.pictures import PictureScript
from neurosim.export.code.kinds.sentences import SentenceScript
from neurosim.export.code.kinds.series import SeriesScript
from neurosim.export.code.kinds.table import TableScript
from neurosim.export.code.kinds.text import TextScript
from neurosim.project.compiling.compiled_project import CompiledProject

_SCRIPTS: dict[DataKind, type[TableScript]] = {
    "table": TableScript,
    "pictures": PictureScript,
    "sentences": SentenceScript,
    "series": SeriesScript,
    "text": TextScript,
}


def script_parts(compiled: CompiledProject) -> TableScript:
    """Return the writer of the lines that depend on a project's kind of data."""
    return _SCRIPTS[compiled.project.data.kind](compiled)

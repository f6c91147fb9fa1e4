"""The scores that a network has to beat, for each kind of data."""

from neurosim.data.base import DataKind
from neurosim.lab.evaluation.kinds.series import SeriesEvaluation
from neurosim.lab.evaluation.kinds.table import TableEvaluation
from neurosim.lab.evaluation.kinds.text import TextEvaluation
from neurosim.project.compiling.compiled_project import CompiledProject

# Any other kind is treated as a table.
_EVALUATIONS: dict[DataKind, type[TableEvaluation]] = {
    "series": SeriesEvaluation,
    "text": TextEvaluation,
}


def evaluation_for(compiled: CompiledProject) -> TableEvaluation:
    return _EVALUATIONS.get(compiled.project.data.kind, TableEvaluation)(compiled)

"""What the window offers for a series in time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from neurosim.data.base import Data
from neurosim.language import tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.state.data_kinds import DataKindUi
from neurosim.ui.state.panes import Pane

if TYPE_CHECKING:
    # The readers of data files are slow to import, and are not needed at launch.
    from neurosim.data.importing import ColumnSummary


class SeriesUi(DataKindUi):
    """A series is tried by forecasting from a date. Its inputs are its own earlier values."""

    try_it_panes = (
        Pane(
            "series",
            tr_noop("Series"),
            "kinds.series.forecast:SeriesView",
            kept=("_start", "_length", "zoom"),
            before="network",
        ),
    )
    settings = ("past", "relative")
    has_derived_columns = True
    can_add_rows = False

    def can_add_columns(self, data: Data) -> bool:
        return not (data.source or data.read_as or data.sequence)

    def has_prediction(self, compiled: CompiledProject, row: int) -> bool:
        # The first rows have too few values before them.
        inputs = compiled.project.data.rows.values[row, compiled.encoder.columns]
        return not np.isnan(inputs).any()

    def previewed_columns(
        self, data: Data, columns: Sequence["ColumnSummary"]
    ) -> Sequence["ColumnSummary"]:
        from neurosim.data.editing.roles import columns_of

        date, value = columns_of(data)[:2]
        return date._replace(kind="date"), value._replace(role="target")

import pytest

from neurosim.teaching.layer_rows import rows_of
from tests.engine.layers.every_kind import EVERY_KIND
from tests.projects import EDGE, run_of


@pytest.mark.parametrize(
    ("doc", "layer", "rows", "rows_of_weights"),
    [
        (EVERY_KIND["dense"], 0, [0, 1, 2, 3], [0, 1, 2, 3]),
        (EDGE, 0, [*range(9)], [8]),
        (EDGE, 1, [0, 1, 2, 3], []),
        # Two units at each of three positions.
        (EVERY_KIND["recurrent"], 0, [0, 3, 1, 4, 2, 5, 6, 7], [6, 7]),
    ],
)
def test_each_column_of_weights_is_listed_once_after_its_uses(doc, layer, rows, rows_of_weights):
    spec = run_of(doc).compiled.architecture.specs[layer]
    assert list(rows_of(spec).numbers()) == rows
    assert [
        row for row in rows if rows_of(spec).weight_column_in(row) is not None
    ] == rows_of_weights
    for column, row in enumerate(rows_of_weights):
        assert (
            rows_of(spec).weight_column_in(row),
            rows_of(spec).row_of_weight_column(column),
        ) == (column, row)

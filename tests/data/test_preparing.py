import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.editing.cells import with_cells, with_class, with_more_rows, without_rows
from neurosim.data.examples import examples_of
from neurosim.data.options import Augmentation
from neurosim.data.rows import Rows
from neurosim.data.split import TEST, TRAINING, VALIDATION, split
from neurosim.data.table.data import TableData
from neurosim.lab.evaluation.predictions import unlearned
from neurosim.lab.runs.run import Run
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing.edits import set_rule
from neurosim.project.presets.defaults import project_for

PENGUINS = replace(
    DATA_SETS["penguins"].load(),
    targets=("species", "body mass"),
    features=("bill length²",),
    augmentation=Augmentation(noise=0.1),
)
SETS = split(PENGUINS)


def learned(data):
    run = Run(compiled := CompiledProject(project_for(data)))
    run.advance(2 * compiled.training_count)
    encoder, mass = compiled.encoder, compiled.targets[1]
    scaling = (encoder.mean, encoder.spread, encoder.fill, [mass.mean, mass.spread])
    return np.concatenate([run.weights(run.step), *scaling]).tobytes()


@settings(max_examples=20)
@given(
    st.sampled_from(np.flatnonzero(np.isin(SETS, (VALIDATION, TEST))).tolist()),
    st.floats(-1e6, 1e6),
    st.integers(0, 2),
)
def test_changing_a_validation_or_test_row_changes_no_weight_and_no_scaling(row, number, code):
    cells = {0: number, 1: np.nan, 3: number, 4: code, 6: code}
    assert learned(with_cells(PENGUINS, row, cells)) == learned(PENGUINS)


def test_changing_a_training_row_does():
    row = int(np.argmax(SETS == TRAINING))
    assert learned(with_cells(PENGUINS, row, {0: 50})) != learned(PENGUINS)


def test_scaling_is_that_of_the_training_rows():
    cells = PENGUINS.rows.values[SETS == TRAINING, :3]
    encoder = examples_of(PENGUINS).encoder
    assert encoder.mean[:3] == pytest.approx(np.nanmean(cells, axis=0))
    assert encoder.spread[:3] == pytest.approx(np.nanstd(cells, axis=0))


def test_adding_and_deleting_rows_moves_no_other_row():
    edited = with_more_rows(without_rows(PENGUINS, [0, 1]), PENGUINS.rows.values[:1])
    assert split(edited).tolist() == [*SETS[2:], TRAINING]


def test_a_category_that_no_training_row_has_is_pointed_out():
    data, code = with_class(PENGUINS, 4, "Anvers")
    data = with_cells(data, int(np.argmax(SETS == TEST)), {4: code})
    (note,) = unlearned(CompiledProject(project_for(data)), data.rows.values)
    assert "“Anvers” in “island”" in note


def test_pixels_stay_in_single_precision_until_a_cell_needs_more():
    digits = DATA_SETS["digits"].load()
    assert with_cells(digits, 0, {0: 3}).rows.values.dtype == np.float32
    assert with_cells(digits, 0, {0: 0.1}).rows.cell(0, 0) == 0.1


def test_tables_compare_by_every_cell_whatever_they_were_compared_with_before():
    digits = DATA_SETS["digits"].load()
    late, early = (with_cells(digits, row, {0: 3}) for row in (1700, 2))
    assert late != digits != early != late
    assert with_cells(late, 1700, {0: 0}).rows == digits.rows


def test_a_row_with_no_target_does_not_turn_classes_into_numbers():
    rows = Rows.of([[0.5, -1], [1.5, 1], [2.5, None], [3.5, 1]])
    project = project_for(TableData(("x", "y"), rows, targets=("y",)))
    assert project.network.layers[-1].activation == "tanh"
    assert set_rule(project, "perceptron").network.layers[-1].activation == "sign"

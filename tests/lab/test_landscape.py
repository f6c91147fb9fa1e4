import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurosim.lab.inspection.loss_landscape import Landscape, check_gradient
from neurosim.lab.runs.trace import trace_of
from tests.projects import document, graphs, neuron, run_of


@pytest.mark.parametrize("rows", [4, 1500])
def test_a_summed_cost_is_that_of_all_rows_though_it_is_measured_on_a_sample(rows):
    compiled = run_of(document([[1]] * rows, [3] * rows, neuron("identity", 1, 0))).compiled
    landscape = Landscape.of_training(compiled, 100, summed=True)
    assert landscape.costs(compiled.start, [0], np.array([[1], [2]])).tolist() == [
        2 * rows,
        rows / 2,
    ]
    assert landscape.gradient(compiled.start).tolist() == [-2 * rows] * 2


@given(graphs(), st.integers(0, 10**6))
def test_the_gradient_check_agrees_through_skips_sums_and_norms(doc, place):
    run = run_of(doc)
    check = check_gradient(
        trace_of(run, 0), place % run.compiled.architecture.parameter_count, 1e-7
    )
    assert check.measured == pytest.approx(check.backpropagated, rel=1e-3, abs=1e-5)

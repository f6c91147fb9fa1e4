import numpy as np
import pytest

from neurosim.lab.landscape import Landscape
from tests.projects import document, neuron, run_of


@pytest.mark.parametrize("rows", [4, 1500])
def test_a_summed_cost_is_that_of_all_rows_though_it_is_measured_on_a_sample(rows):
    problem = run_of(document([[1]] * rows, [3] * rows, neuron("identity", 1, 0))).problem
    landscape = Landscape.of_training(problem, 100, summed=True)
    assert landscape.costs(problem.start, [0], np.array([[1], [2]])).tolist() == [
        2 * rows,
        rows / 2,
    ]
    assert landscape.gradient(problem.start).tolist() == [-2 * rows] * 2

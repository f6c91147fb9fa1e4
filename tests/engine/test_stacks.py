import numpy as np
from hypothesis import given
from msgspec.structs import replace

from neurosim.engine.batches import Member
from neurosim.engine.learner import Learner
from tests.projects import convolutions, graphs, networks, run_of, sequences


@given(
    networks(dropout=True)
    | graphs(dropout=True)
    | convolutions(dropout=True)
    | sequences(dropout=True)
)
def test_a_stacked_network_learns_as_it_would_alone(doc):
    problem = run_of(doc).problem
    first = problem.member
    other = replace(first.training, rate=0.005, seed=7, l2=0.02, shuffle=True)
    members = [first, Member(first.inputs[::-1], first.targets[::-1], other)]
    starts = np.array([problem.start, -problem.start])
    stack = Learner(problem.shape, members, starts)
    stack.advance(30)
    for member, start, stacked in zip(members, starts, stack.parameters, strict=True):
        alone = Learner(problem.shape, [member], start)
        alone.advance(30)
        np.testing.assert_allclose(stacked, alone.parameters, rtol=0, atol=1e-9)

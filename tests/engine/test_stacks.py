import numpy as np
from hypothesis import given
from msgspec.structs import replace

from neurosim.engine.batches import TrainingSetup
from neurosim.engine.example_sources import TableSource
from neurosim.engine.trainer import Trainer
from tests.projects import convolutions, graphs, networks, run_of, sequences


@given(
    networks(dropout=True)
    | graphs(dropout=True)
    | convolutions(dropout=True)
    | sequences(dropout=True)
)
def test_a_stacked_network_learns_as_it_would_alone(doc):
    compiled = run_of(doc).compiled
    first = compiled.training_setup
    other = replace(first.training, rate=0.005, seed=7, l2=0.02, shuffle=True)
    table = compiled.training_table
    members = [first, TrainingSetup(TableSource(table.inputs[::-1], table.targets[::-1]), other)]
    starts = np.array([compiled.start, -compiled.start])
    stack = Trainer(compiled.architecture, members, starts)
    stack.advance(30)
    for member, start, stacked in zip(members, starts, stack.parameters, strict=True):
        alone = Trainer(compiled.architecture, [member], start)
        alone.advance(30)
        np.testing.assert_allclose(stacked, alone.parameters, rtol=0, atol=1e-9)

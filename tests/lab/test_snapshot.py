"""A snapshot stays as it was taken, and holds no answer while a question is open."""

import math

import numpy as np
import pytest

from neurosim.data.split import TRAINING
from neurosim.lab.runs.history import LOSS
from neurosim.lab.runs.run_record import RunRecord
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Position, stages_at
from neurosim.teaching.exercises.blanks import example_blanks, stage_number
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.step_table import StepTable
from tests.projects import document, neuron, run_of
from tests.ui.small_networks import NETWORKS

# From w = 0 and b = 0, y = x is learned at the rate 0.25 from x = 1. The loss is ½ (y − d)².
LINE = document([[1]], [1], neuron("identity", 0, 0), rate=0.25)


def test_a_record_stays_as_it_was_while_training_goes_on():
    run = run_of(LINE, epochs=1)
    snapshot = Snapshot(run, Position(1))
    run.advance(3)
    record = snapshot.record
    assert (record.step, record.epochs, record.is_up_to_date) == (1, 1, False)
    assert record.curves[:, TRAINING, LOSS].tolist() == [0.5, 0.125]
    assert snapshot.weights.tolist() == [0.25, 0.25]
    with pytest.raises(ValueError, match="read-only"):
        record.curves[0] = 0


def test_records_share_an_id_only_if_they_are_of_one_run():
    run = run_of(LINE)
    before = RunRecord.of(run)
    assert before == RunRecord.of(run)
    run.advance(1)
    assert before != RunRecord.of(run)
    assert before.id is RunRecord.of(run).id
    assert before.id is not RunRecord.of(run_of(LINE)).id


def test_an_open_question_hides_the_scores_and_the_weights_to_come():
    snapshot = Snapshot(run_of(LINE, epochs=3), Position(1, 1), has_open_question=True)
    record = snapshot.record
    assert snapshot.weights.tolist() == [0.25, 0.25]
    assert record.curves[0, TRAINING, LOSS] == snapshot.scores_at(0).values[TRAINING, LOSS] == 0.5
    assert snapshot.latest_update.update.change.tolist() == [0.25, 0.25]
    hidden = [
        snapshot.scores,
        record.curves[1:],
        record.weights(2),
        record.estimated_scores_at(1, 0.5).values,
    ]
    assert all(np.isnan(values).all() for values in hidden)
    assert max(state.updates for state in record.checkpoints(3)) <= 1


@pytest.mark.parametrize("name", NETWORKS)
def test_an_open_question_hides_each_number_until_its_own_stage(name):
    run = run_of(NETWORKS[name], epochs=1)
    table = StepTable(run, run.compiled.project.notation)
    for example in (0, 1):
        whole = table.trace_view(example)
        blanks = example_blanks(table, example)
        assert blanks
        for stage in range(1, len(stages_at(run.compiled, example))):
            snapshot = Snapshot(run, Position(example, stage), has_open_question=True)
            partial = TraceView(table.formatter, snapshot.trace)
            for blank in blanks:
                value = partial.value(blank.quantity)
                if stage_number(table, blank) <= stage:
                    assert value == whole.value(blank.quantity), (stage, blank)
                else:
                    assert math.isnan(value), (stage, blank)

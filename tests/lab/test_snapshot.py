"""A snapshot stays as it was taken, and holds no answer while a question is open."""

import math

import numpy as np
import pytest

from neurosim.data.split import TRAINING
from neurosim.lab.input_plane import Plane
from neurosim.lab.runs.history import LOSS
from neurosim.lab.runs.run_record import RunRecord
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Position, Stage, stages_at
from neurosim.lab.runs.trace import trace_of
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


def test_an_open_question_hides_another_run_and_the_responses_of_units():
    run, other = run_of(LINE), run_of(LINE, epochs=1)
    plane = Plane.of(run.compiled.examples)
    snapshot = Snapshot(run, Position(0, 1))
    assert snapshot.record_of(other).weights(1).tolist() == [0.25, 0.25]
    assert snapshot.unit_responses(plane, 2)

    snapshot = Snapshot(run, Position(0, 1), has_open_question=True)
    assert np.isnan(snapshot.record_of(other).weights(1)).all()
    assert np.isnan(snapshot.record_of(other).curves).all()
    assert snapshot.unit_responses(plane, 2) is None


def test_an_open_question_hides_all_of_the_first_example_before_its_first_stage():
    snapshot = Snapshot(run_of(LINE), Position(0, 0), has_open_question=True)
    for trace in (snapshot.trace, snapshot.first_batch):
        (layer,) = trace.layers
        assert layer.input[0, 0] == trace.target[0, 0] == 1
        assert np.isnan([layer.sum[0, 0], layer.output[0, 0], trace.loss(0)]).all()
        assert math.isnan(trace.miss(0, 0, 0))
    assert np.isnan(snapshot.first_batch.update.after).all()
    assert not snapshot.reached(Stage("loss"))


def test_an_open_question_between_two_examples_of_a_batch_hides_the_second():
    # Both examples meet w = 2 and b = 0, so their sums are 2 and 6.
    pair = document([[1], [3]], [1, 1], neuron("identity", 2, 0), batch=2)
    snapshot = Snapshot(run_of(pair, epochs=1), Position(1, 0), has_open_question=True)
    first_sum, second_sum = snapshot.trace.layers[0].sum[0]
    assert first_sum == 2
    assert math.isnan(second_sum)
    assert np.isnan(snapshot.trace.update.change).all()


def test_an_open_question_hides_a_probe_as_far_as_the_example_that_is_asked_about():
    # The stages are the inputs, the unit and the loss. After one step the sum is 0.25 + 0.25.
    run = run_of(LINE, epochs=1)
    at_inputs, at_unit, at_loss = (
        Snapshot(run, Position(1, stage), probe=0, has_open_question=True) for stage in (1, 2, 3)
    )
    assert math.isnan(at_inputs.trace.layers[0].sum[0, 0])
    assert at_unit.trace.layers[0].sum[0, 0] == 0.5
    assert math.isnan(at_unit.trace.loss(0))
    assert at_loss.trace.loss(0) == 0.125
    assert (at_unit.reached(Stage("loss")), at_loss.reached(Stage("loss"))) == (False, True)

    typed = Snapshot(run, Position(1, 1), probe=at_loss.cells, has_open_question=True)
    assert math.isnan(typed.trace.layers[0].sum[0, 0])


def test_an_open_question_hides_even_the_weights_of_a_later_batch():
    run = run_of(LINE, epochs=3)
    snapshot = Snapshot(run, Position(1, 1), has_open_question=True)
    earlier, asked, later = (snapshot.without_answers(trace_of(run, done)) for done in range(3))
    assert earlier.update.after.tolist() == asked.before.tolist() == [0.25, 0.25]
    assert np.isnan([*later.before, *later.update.after, later.loss(0)]).all()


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

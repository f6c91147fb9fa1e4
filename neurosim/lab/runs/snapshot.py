"""A run at one position: everything that the views show.

Views read a `Snapshot` and never the run, which another thread may be training. Each part is
computed when it is first asked for, so a view that is hidden costs nothing.

The snapshot also hides the answer to a lesson's open question, at any position. These are then NaN:

- in a batch's trace, the values of every stage that the user has not yet stepped to;
- in a prediction's trace, the values of those same stages, since it may be of the same example;
- in `record`, the scores of the present weights and of later ones, and the later weights;
- in `record_of` another run, all the scores, and all the weights but the starting ones.

There are no `unit_responses` either. The Steps table gets its traces through `without_answers`,
and the session gives no diagnoses. A view asks `has_open_question` only to choose its layout, or
to refresh without delay.

The inputs, the targets and the present weights stay, because the student works from them. A view
could work the answer out from them too, so `ui/state/restrictions.py` offers only the panes that
do not. Also not hidden are the run's length and verdict, and an update's rate and clip factor.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from neurosim.data.rows import Rows
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.network import Network
from neurosim.lab.runs import run_scores
from neurosim.lab.runs.partial_trace import partial_trace, unreached_trace
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.run_record import AccuracySource, RunRecord
from neurosim.lab.runs.run_scores import Scores, ScoreSource
from neurosim.lab.runs.stages import Position, Stage, stages_at
from neurosim.lab.runs.trace import Trace, prediction_trace, trace_of
from neurosim.project.compiling.compiled_project import CompiledProject

if TYPE_CHECKING:
    from neurosim.lab.input_plane import Plane

# An example that is tried without being learned: a row of the table, or cells that the user typed.
Probe = int | Array | Rows


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The weights, the scores and the current example's numbers at one position of a run.

    In the middle of an example, the current example is the one under way. Between two examples,
    it is the one just learned.
    """

    _run: Run
    position: Position
    probe: Probe | None = None
    # The user is stepping by less than an example, so at an example's end its last stage is shown.
    steps_by_stage: bool = False
    threshold: float = 0.5
    score_source: ScoreSource = run_scores.scores_at
    accuracy_source: AccuracySource = run_scores.accuracy_curve
    # The user is being asked to work out what comes after this position.
    has_open_question: bool = False

    def __post_init__(self) -> None:
        # The record cannot wait until it is asked for, because training may have gone on by then.
        _ = self.record

    @cached_property
    def record(self) -> RunRecord:
        """The whole run so far, which may reach beyond this position."""
        record = RunRecord.of(self._run, self.score_source, self.accuracy_source)
        return record.hiding_from(self.position.step) if self.has_open_question else record

    def record_of(self, run: Run) -> RunRecord:
        """Return the record of any run, such as one that was kept for comparison."""
        if run is self._run:
            return self.record
        record = RunRecord.of(run, self.score_source, self.accuracy_source)
        # An earlier run from the same start has been through the step that is being asked about.
        return record.hiding_from(0) if self.has_open_question else record

    @property
    def hidden_after(self) -> Position | None:
        """The position after which the numbers are hidden, or None if none are."""
        return self.position if self.has_open_question else None

    @property
    def known_examples(self) -> int:
        """How many of the run's examples have been learned, and have no number hidden."""
        return self.position.step if self.has_open_question else self.record.step

    @cached_property
    def compiled(self) -> CompiledProject:
        """The project as the run began, deciding at this snapshot's threshold."""
        return self.record.compiled.with_threshold(self.threshold)

    @property
    def architecture(self) -> Architecture:
        return self.compiled.architecture

    @property
    def example(self) -> int:
        """The current example's number in the whole run, from 0. Before the first, it is −1."""
        step, stage = self.position
        return step if stage else step - 1

    @cached_property
    def current_batch(self) -> Trace | None:
        """The trace of the batch in which the current example is learned."""
        if self.example < 0:
            return None
        return self._batch_trace(self.compiled.updates_at(self.example))

    @property
    def first_batch(self) -> Trace:
        """The trace of the run's first batch, even if that has not been learned yet."""
        return self._batch_trace(0)

    @cached_property
    def latest_update(self) -> Trace | None:
        """The trace of the last batch that moved the weights."""
        updates = self.compiled.updates_at(self.position.step)
        return self._batch_trace(updates - 1) if updates else None

    @cached_property
    def trace(self) -> Trace:
        """The numbers that the canvas shows: those of the probe, or else of the current batch.

        Before training begins, they are a prediction for the example that will come first.
        """
        example = self.probe
        if example is None and self.current_batch:
            return self.current_batch
        if example is None:
            example = int(self.record.example_order(0)[0])
        elif isinstance(example, int):
            example = int(self.compiled.examples.places[example])
        return self.without_answers(prediction_trace(self._run, self.position.step, example))

    @property
    def column(self) -> int:
        """The column of `trace` that holds the example on show."""
        return self._place_in_batch(self.example) if self.trace.has_update else 0

    @property
    def row(self) -> int | None:
        """The row of the data that holds the example on show, or None if it was typed."""
        places = self.trace.places
        return None if places is None else int(self.compiled.examples.rows[places[self.column]])

    @property
    def cells(self) -> Array:
        """The example on show, as a row of the data's own values."""
        return np.asarray(self.trace.cells[self.column])

    @cached_property
    def stage(self) -> Stage | None:
        """The stage that was revealed last, or None unless the user is stepping through stages."""
        if self.probe is not None or self.example < 0:
            return None
        if not self.position.stage and not self.steps_by_stage:
            return None
        stages = list(stages_at(self.compiled, self.example))
        return stages[self.position.stage - 1] if self.position.stage else stages[-1]

    def reached(self, stage: Stage) -> bool:
        """Return whether the numbers of a stage are known yet, for the example on show."""
        if not self.trace.has_update:
            if self.has_open_question and not self._has_stepped_to(stage):
                return False
            has_loss = self.trace.target is not None
            return stage.phase == "predict" or (stage.phase == "loss" and has_loss)
        is_finished = not self.position.stage
        if is_finished and self.architecture.sequence_length and stage.phase != "update":
            # A long sequence has tens of thousands of stages, which need not be listed for this.
            return True
        if is_finished:
            return self._stage_number(stage, self.example) is not None
        return self._has_stepped_to(stage)

    @cached_property
    def weights(self) -> Array:
        """The flat weights and biases. During an update they are the old ones, until it ends."""
        return self.record.weights(self.position.step)

    @cached_property
    def matrices(self) -> list[Array]:
        """Each layer's weights as floats, [input, column], with any biases in the last row."""
        return self.architecture.matrices(floats(self.weights))

    @property
    def connections(self) -> list[Array]:
        """Each layer's matrix without its row of biases."""
        layers = zip(self.matrices, self.architecture.specs, strict=True)
        return [matrix[: spec.bias_row] for matrix, spec in layers]

    @property
    def scores(self) -> Array:
        """The scores of the weights at this position, as [set, score]."""
        return self.scores_at(self.position.step).values

    def scores_at(self, step: int) -> Scores:
        """Return the scores at any step of the run, with this snapshot's threshold."""
        return self.record.scores_at(step, self.threshold)

    def unit_responses(self, plane: "Plane", side: int) -> Network | None:
        """Return a network that has predicted a grid over the plane, `side` points each way.

        Return None while a question is open, since a unit's response would hint at the answer.
        """
        if self.has_open_question:
            return None
        return plane.respond(self.architecture, self.weights, side)

    def without_answers(self, trace: Trace) -> Trace:
        """Return any trace of the run, with NaN for the numbers that an open question hides."""
        if not self.has_open_question:
            return trace
        step, stage = self.position
        reached = islice(stages_at(trace.compiled, step), stage)
        if not trace.update:
            return partial_trace(trace, column=0, reached=reached)
        # An update's number counts from 1.
        asked_update = trace.compiled.updates_at(step) + 1
        if trace.update.number < asked_update:
            return trace
        if trace.update.number > asked_update:
            return unreached_trace(trace)
        return partial_trace(trace, self._place_in_batch(step), reached)

    def _batch_trace(self, updates: int) -> Trace:
        return self.without_answers(trace_of(self._run, updates))

    def _place_in_batch(self, example: int) -> int:
        return example % self.compiled.training_count % self.compiled.batch

    def _stage_number(self, stage: Stage, example: int) -> int | None:
        """Return a stage's number within an example, or None if the example has no such stage."""
        stages = stages_at(self.compiled, example)
        return stages.get(stage) or stages.get(stage._replace(part=""))

    def _has_stepped_to(self, stage: Stage) -> bool:
        """Return whether a stage is done, in the example that is under way or comes next."""
        number = self._stage_number(stage, self.position.step)
        return number is not None and number <= self.position.stage

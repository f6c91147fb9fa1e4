"""A run at one position: everything that the views show.

Views read a `Snapshot` and never the run, which another thread may be training. Each part is
computed when it is first asked for, so a view that is hidden costs nothing.

This is also the one place where the answer to a lesson's open question is hidden. Every number
that the user has not yet stepped to is then NaN, so a view need know nothing about lessons.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from neurosim.data.rows import Rows
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.lab.runs import run_scores
from neurosim.lab.runs.partial_trace import partial_trace
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.run_record import AccuracySource, RunRecord
from neurosim.lab.runs.run_scores import Scores, ScoreSource
from neurosim.lab.runs.stages import Position, Stage, stages_at
from neurosim.lab.runs.trace import Trace, prediction_trace, trace_of
from neurosim.project.compiling.compiled_project import CompiledProject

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
        return prediction_trace(self._run, self.position.step, example)

    @property
    def column(self) -> int:
        """The column of `trace` that holds the example on show."""
        return self._place_in_batch if self.trace.has_update else 0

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
            has_loss = self.trace.target is not None
            return stage.phase == "predict" or (stage.phase == "loss" and has_loss)
        is_finished = not self.position.stage
        if is_finished and self.architecture.sequence_length and stage.phase != "update":
            # A long sequence has tens of thousands of stages, which need not be listed for this.
            return True
        stages = stages_at(self.compiled, self.example)
        number = stages.get(stage) or stages.get(stage._replace(part=""))
        return number is not None and (is_finished or number <= self.position.stage)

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

    @property
    def _place_in_batch(self) -> int:
        return self.example % self.compiled.training_count % self.compiled.batch

    def _batch_trace(self, updates: int) -> Trace:
        trace = trace_of(self._run, updates)
        step, stage = self.position
        if not (self.has_open_question and stage) or updates < self.compiled.updates_at(step):
            return trace
        reached = islice(stages_at(self.compiled, step), stage)
        return partial_trace(trace, self._place_in_batch, reached)

"""One moment of a run: all that the views show. Each part is computed when first asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neurosim.data.table import Rows
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.run_scores import Scores, ScoreSource, scores_at
from neurosim.lab.runs.stages import Position, Stage, stages_at
from neurosim.lab.runs.trace import Trace, prediction_trace, trace_of
from neurosim.project.compiling.compiled_project import CompiledProject

# An example that is only tried: a row of the table, or cells that the user typed.
Probe = int | Array | Rows


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Between two examples it shows the one just done; in mid-example, the one under way."""

    run: Run
    position: Position
    probe: Probe | None = None
    # It was reached in steps finer than an example, so an example's end is its last stage.
    fine: bool = False
    threshold: float = 0.5
    score_source: ScoreSource = scores_at

    @cached_property
    def compiled(self) -> CompiledProject:
        return self.run.compiled.deciding_at(self.threshold)

    @property
    def architecture(self) -> Architecture:
        return self.compiled.architecture

    @property
    def example(self) -> int:
        """The number, from 0, of the run's example that it is about; −1 before the first."""
        return self.position.step - (not self.position.stage)

    @cached_property
    def learning(self) -> Trace | None:
        """That example's batch."""
        if self.example < 0:
            return None
        return trace_of(self.run, self.compiled.updates_at(self.example))

    @cached_property
    def trace(self) -> Trace:
        """What the canvas shows: the example being learned, or a prediction."""
        example = self.probe
        if example is None and self.learning:
            return self.learning
        if example is None:
            example = int(self.run.reader.trainer.loader.order(0)[0])
        elif isinstance(example, int):
            example = int(self.compiled.examples.places[example])
        return prediction_trace(self.run, self.position.step, example)

    @property
    def column(self) -> int:
        """The example's column in `trace`."""
        return (
            self.example % self.compiled.training_count % self.compiled.batch
            if self.trace.update
            else 0
        )

    @property
    def row(self) -> int | None:
        """Its row in the table of data."""
        places = self.trace.places
        return None if places is None else int(self.compiled.examples.rows[places[self.column]])

    @property
    def cells(self) -> Array:
        return np.asarray(self.trace.cells[self.column])

    @cached_property
    def stage(self) -> Stage | None:
        """The stage that was revealed last, in mid-example."""
        if self.probe is not None or not (self.position.stage or (self.fine and self.example >= 0)):
            return None
        return list(stages_at(self.compiled, self.example))[self.position.stage - 1]

    def reached(self, stage: Stage) -> bool:
        """Whether a stage's numbers are known yet."""
        if not self.trace.update:
            return stage.phase == "predict" or (
                stage.phase == "loss" and self.trace.target is not None
            )
        if (
            self.architecture.sequence_length
            and not self.position.stage
            and stage.phase != "update"
        ):
            # A long sequence has tens of thousands of stages, which need not be listed for this.
            return True
        stages = stages_at(self.compiled, self.example)
        number = stages.get(stage) or stages.get(stage._replace(part=""))
        return number is not None and (not self.position.stage or number <= self.position.stage)

    @cached_property
    def weights(self) -> Array:
        """The weights now. In mid-update, a unit's new weights count only once all have theirs."""
        return self.run.weights(self.position.step)

    @cached_property
    def latest_update(self) -> Trace | None:
        """The last batch that moved the weights."""
        updates = self.compiled.updates_at(self.position.step)
        return trace_of(self.run, updates - 1) if updates else None

    @property
    def scores(self) -> Array:
        """The scores of the weights now, by set."""
        return self.scores_at(self.position.step).values

    def scores_at(self, step: int) -> Scores:
        """Return the scores at any step of the run, with this moment's threshold."""
        return self.score_source(self.run, step, self.threshold)

    @cached_property
    def matrices(self) -> list[Array]:
        return self.architecture.matrices(floats(self.weights))

    @property
    def connections(self) -> list[Array]:
        """The same without the biases."""
        return [
            k[: spec.bias_row]
            for k, spec in zip(self.matrices, self.architecture.specs, strict=True)
        ]

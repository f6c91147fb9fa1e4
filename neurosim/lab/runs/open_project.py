"""The work in hand: a project, its live run and the runs kept; and what each edit does to them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.table import Data
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.saving import opened, same_run, with_runs
from neurosim.lab.runs.stages import Position
from neurosim.project.compiling.compiled_project import CompiledProject, switches_of
from neurosim.project.editing import edits, titles
from neurosim.project.editing.edits import Edit
from neurosim.project.schema.document import FINDINGS, MidRunChange, Project

# Runs that were given a name are kept besides these.
MOST_KEPT = 12
_KEPT_BYTES = 4 * 2**20
_HELD_BYTES = 400 * 2**20
# Parts of a project on which no run depends.
_COSMETIC = (
    "title",
    "notation",
    "view",
    "threshold",
    "lesson",
    "page",
    "work",
    "test_opened",
    *FINDINGS,
)


def _subject(data: Data) -> object:
    """What is predicted, and from what."""
    classes = [data.rows.words[data.columns.index(name)] for name in data.targets[:1]]
    return data.columns, data.targets, classes, data.source, data.recipe and data.recipe.name


def _following(old: Project, new: Project) -> Project:
    """Without a title or a threshold that belonged to something else."""
    new = titles.kept_true(old, new)
    is_same = new.threshold == 0.5 or _subject(old.data) == _subject(new.data)
    return new if is_same else replace(new, threshold=0.5)


class OpenProject(NamedTuple):
    """The project holds the settings in force, and the start to which Reset returns."""

    project: Project
    run: Run
    position: Position = Position()
    kept: tuple[Run, ...] = ()

    @staticmethod
    def of(project: Project) -> "OpenProject":
        """A new project, or a saved one with its runs where they stopped."""
        project, run, shown, kept = opened(project)
        open_project = OpenProject(project, run, kept=kept).at(Position(shown))
        # A rate that was edited in the file is a change from this moment on.
        return open_project.edited(lambda _: project)

    def at(self, position: Position) -> "OpenProject":
        """At another moment of the run, with the settings that are in force there."""
        project, change = self.project, self.run.in_force(position.step)
        training = replace(change.training, epochs=project.training.epochs)
        if training != project.training:
            project = replace(project, training=training)
        if (change.frozen, change.cut) != switches_of(
            project.network, self.run.compiled.architecture
        ):
            project = edits.with_switches(project, change.frozen, change.cut)
        return self._replace(project=project, position=position)

    @property
    def deciding(self) -> CompiledProject:
        """The run's problem, with the project's threshold."""
        return self.run.compiled.deciding_at(self.project.threshold)

    def saved(self) -> Project:
        return with_runs(self.project, self.run, self.position.step, self.kept)

    def edited(self, edit: Edit, carry: bool = False) -> "OpenProject":
        """An edit that ends the run starts another: with `carry`, from the weights on screen."""
        project = _following(self.project, edit(self.project))
        if project == self.project:
            return self
        cosmetic = replace(self.project, **{key: getattr(project, key) for key in _COSMETIC})
        if project == edits.setting(cosmetic, "training", epochs=project.training.epochs):
            return self._replace(project=project)
        compiled = CompiledProject(project)
        if self.run.verdict == "diverged" and self.position.step == self.run.step:
            # Weights that have overflowed are no place to go on from.
            return self._begun(project, compiled)
        same_arithmetic = compiled.architecture.dtype == self.run.compiled.architecture.dtype
        if same_arithmetic and same_run(project, self.project) and self._starts_as(compiled):
            if compiled.updates_at(self.position.step):
                return self._forked(project, compiled.first_change)
            # Nothing has been learned yet, so it is the start itself that changes.
            open_project = self._begun(project, CompiledProject(edit(self.problem_now.project)))
            open_project.run.advance(self.position.step)
            return open_project._replace(position=self.position)
        if carry:
            compiled = CompiledProject(edit(self.project_on_screen()))
        return self._begun(project, compiled)

    def with_weights(self, values: dict[int, float]) -> "OpenProject":
        """After typing weights. Before any training, that alters the start itself."""
        compiled = self.run.compiled
        updates = compiled.updates_at(self.position.step)
        if not updates:
            start = edits.set_weights(self.problem_now.project, values)
            return self._begun(edits.set_weights(self.project, values), CompiledProject(start))
        switches = CompiledProject(self.project).switches
        change = MidRunChange(0, self.project.training, *switches, tuple(values.items()))
        # A batch that was under way has met the old weights, and starts again.
        rewound = self._replace(position=Position(compiled.step_at(updates)))
        return rewound._forked(self.project, change)

    def started_at(self, values: dict[int, float]) -> "OpenProject":
        """A new run from the weights on screen, with these ones altered."""
        project = edits.set_weights(self.project_on_screen(), values)
        return self._begun(project, CompiledProject(project))

    def restarted(self, edit: Edit) -> "OpenProject":
        """A new run from the start, even after an edit that the old one could have taken."""
        return self._replace(project=_following(self.project, edit(self.project))).reset()

    def reset(self) -> "OpenProject":
        return self._begun(self.project, CompiledProject(self.project))

    def returned_to(self, run: Run) -> "OpenProject":
        """With a kept run live again, and the project as that run had it."""
        start = run.compiled.project
        project = replace(
            self.project,
            data=start.data,
            network=start.network,
            training=run.training,
            conventions=start.conventions,
        )
        project = _following(self.project, project)
        others = tuple(other for other in self.keeping(self.run) if other is not run)
        return OpenProject(project, run, kept=others).at(Position(run.result_step))

    @property
    def is_carried(self) -> bool:
        """The run started from an earlier run's weights, rather than from the project's."""
        compiled = self.run.compiled
        if _written_weights(compiled.project) == _written_weights(self.project):
            return False
        return not np.array_equal(compiled.start, CompiledProject(self.project).start)

    @property
    def problem_now(self) -> CompiledProject:
        """The run's start, with the project's settings."""
        start = self.run.compiled.project
        if start == self.project:
            return self.run.compiled
        return CompiledProject(edits.with_weights(self.project, self.run.compiled.start))

    def keeping(self, run: Run) -> tuple[Run, ...]:
        """The kept runs with this one, if it has a whole epoch. A repeat replaces its twin."""
        if not run.epochs or any(_repeats(other, run) for other in self.kept):
            return self.kept
        run.checkpoints.thin(_KEPT_BYTES)
        kept = [*(other for other in self.kept if other.name or not _repeats(run, other)), run]
        unnamed = [other for other in kept if not other.name]
        dropped = unnamed[:-MOST_KEPT]
        while len(dropped) < len(unnamed) - 1 and are_too_large(unnamed[len(dropped) :]):
            dropped = unnamed[: len(dropped) + 1]
        return tuple(other for other in kept if other not in dropped)

    def project_on_screen(self) -> Project:
        self.run.weights(self.position.step)
        # Unlike the acting weights, these keep the values of the connections that are cut.
        return edits.with_weights(self.project, self.run.reader.trainer.parameters)

    def _starts_as(self, compiled: CompiledProject) -> bool:
        """Drawing a large network's weights takes long, and most edits cannot have changed them."""
        if _origin(compiled.project) == _origin(self.project):
            return True
        return compiled.start.tobytes() == CompiledProject(self.project).start.tobytes()

    def _begun(self, project: Project, compiled: CompiledProject) -> "OpenProject":
        return OpenProject(project, Run(compiled), Position(), self.keeping(self.run))

    def _forked(self, project: Project, change: MidRunChange) -> "OpenProject":
        step = self.position.step
        compiled = self.run.compiled
        in_the_past = compiled.updates_at(step) < self.run.updates
        run = self.run.fork(step, change)
        kept = self.keeping(self.run) if in_the_past else self.kept
        run.name = "" if in_the_past else self.run.name
        return OpenProject(project, run, self.position, kept)


def are_too_large(runs: Iterable[Run]) -> bool:
    """Whether these runs hold on to more tables and weights than an old PC has room for."""
    compiled_projects = [run.compiled for run in runs]
    arrays = [a for p in compiled_projects for a in (p.inputs, p.project.data.rows.values, p.start)]
    return sum({id(array): array.nbytes for array in arrays}.values()) > _HELD_BYTES


def _origin(project: Project) -> object:
    """All that its starting weights come from."""
    return project.network, project.data, project.training.seed, project.conventions


def _written_weights(project: Project) -> object:
    return [(layer.weights, layer.biases) for layer in project.network.layers]


def _repeats(longer: Run, shorter: Run) -> bool:
    one, other = longer.compiled, shorter.compiled
    # Settings changed after the last update have made no difference.
    felt = tuple(c for c in shorter.changes if c.update < shorter.updates or c.weights or c.cut)
    return (
        longer.step >= shorter.step
        and (not shorter.name or shorter is longer)
        and longer.changes in (shorter.changes, felt)
        and same_run(one.project, other.project)
        and replace(one.project.training, epochs=0) == replace(other.project.training, epochs=0)
        and one.switches == other.switches
        and one.start.tobytes() == other.start.tobytes()
    )

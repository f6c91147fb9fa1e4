"""A project that is open: its live run, the runs kept, and what each edit does to them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.saving import restore_runs, same_run, with_runs
from neurosim.lab.runs.stages import Position
from neurosim.project.compiling.compiled_project import CompiledProject, switches_of
from neurosim.project.editing import edits, titles
from neurosim.project.editing.edits import Edit
from neurosim.project.schema.document import FINDINGS, MidRunChange, Project

# Runs that were given a name are kept besides these.
MOST_KEPT = 12
# The memory for one kept run's checkpoints, and for the tables and weights of all kept runs.
_KEPT_CHECKPOINT_BYTES = 4 * 2**20
_MOST_HELD_BYTES = 400 * 2**20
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


class OpenProject(NamedTuple):
    """A project with its live run, a position in that run, and the earlier runs that are kept.

    The project holds the settings in force, and the start to which Reset returns. Each method
    returns a new `OpenProject`, so undo needs only a list of them.
    """

    project: Project
    run: Run
    position: Position = Position()
    kept: tuple[Run, ...] = ()

    @staticmethod
    def of(project: Project) -> "OpenProject":
        """Open a new project, or a saved one with its runs where they stopped."""
        restored = restore_runs(project)
        open_project = OpenProject(restored.project, restored.run, kept=restored.kept)
        open_project = open_project.at(Position(restored.shown_step))
        # A rate that was edited in the file is a change from this position on.
        return open_project.edited(lambda _: restored.project)

    def saved(self) -> Project:
        """Return the project with its runs inside it, ready to be written to a file."""
        return with_runs(self.project, self.run, self.position.step, self.kept)

    def at(self, position: Position) -> "OpenProject":
        """Move to another position of the run, and take the settings that are in force there."""
        project = self.project
        change = self.run.settings_at(position.step)
        training = replace(change.training, epochs=project.training.epochs)
        if training != project.training:
            project = replace(project, training=training)
        switches = switches_of(project.network, self.run.compiled.architecture)
        if (change.frozen, change.cut) != switches:
            project = edits.with_switches(project, change.frozen, change.cut)
        return self._replace(project=project, position=position)

    def edited(self, edit: Edit, carry: bool = False) -> "OpenProject":
        """Apply an edit. The run goes on if it can take the edit, and otherwise a new one starts.

        With `carry`, a new run starts from the weights on screen.
        """
        project = _without_stale_parts(self.project, edit(self.project))
        if project == self.project:
            return self
        if _is_cosmetic(self.project, project):
            return self._replace(project=project)
        compiled = CompiledProject(project)
        if self.run.verdict == "diverged" and self.position.step == self.run.step:
            # Weights that have overflowed are no place to go on from.
            return self._with_new_run(project, compiled)
        if self._can_go_on_as(compiled):
            if compiled.updates_at(self.position.step):
                return self._with_change(project, compiled.first_change)
            # Nothing has been learned yet, so it is the start itself that changes.
            start = CompiledProject(edit(self.compiled_with_run_start.project))
            open_project = self._with_new_run(project, start)
            open_project.run.advance(self.position.step)
            return open_project._replace(position=self.position)
        if carry:
            compiled = CompiledProject(edit(self.project_on_screen()))
        return self._with_new_run(project, compiled)

    def with_weights(self, values: dict[int, float]) -> "OpenProject":
        """Set some weights, given by their indices. Before any training, that alters the start."""
        compiled = self.run.compiled
        updates = compiled.updates_at(self.position.step)
        if not updates:
            start = edits.set_weights(self.compiled_with_run_start.project, values)
            project = edits.set_weights(self.project, values)
            return self._with_new_run(project, CompiledProject(start))
        frozen, cut = CompiledProject(self.project).switches
        change = MidRunChange(
            updates_done=updates,
            training=self.project.training,
            frozen=frozen,
            cut=cut,
            weights=tuple(values.items()),
        )
        # A batch that was under way has met the old weights, and starts again.
        rewound = self._replace(position=Position(compiled.step_at(updates)))
        return rewound._with_change(self.project, change)

    def started_at(self, values: dict[int, float]) -> "OpenProject":
        """Start a new run from the weights on screen, with these ones altered."""
        project = edits.set_weights(self.project_on_screen(), values)
        return self._with_new_run(project, CompiledProject(project))

    def restarted(self, edit: Edit) -> "OpenProject":
        """Apply an edit and start a new run, even if the old one could have taken the edit."""
        project = _without_stale_parts(self.project, edit(self.project))
        return self._replace(project=project).reset()

    def reset(self) -> "OpenProject":
        """Start a new run from the project's own starting weights."""
        return self._with_new_run(self.project, CompiledProject(self.project))

    def returned_to(self, run: Run) -> "OpenProject":
        """Make a kept run live again, with the project as that run had it."""
        start = run.compiled.project
        project = replace(
            self.project,
            data=start.data,
            network=start.network,
            training=run.training,
            conventions=start.conventions,
        )
        project = _without_stale_parts(self.project, project)
        others = tuple(other for other in self.kept_runs_with(self.run) if other is not run)
        return OpenProject(project, run, kept=others).at(Position(run.result_step))

    @property
    def compiled_at_threshold(self) -> CompiledProject:
        """The run's compiled project, which separates two classes at the project's threshold."""
        return self.run.compiled.with_threshold(self.project.threshold)

    @property
    def is_carried(self) -> bool:
        """Whether the run started from an earlier run's weights, and not from the project's."""
        compiled = self.run.compiled
        if _written_weights(compiled.project) == _written_weights(self.project):
            return False
        return not np.array_equal(compiled.start, CompiledProject(self.project).start)

    @property
    def compiled_with_run_start(self) -> CompiledProject:
        """The project with its present settings, compiled with the run's starting weights."""
        if self.run.compiled.project == self.project:
            return self.run.compiled
        return CompiledProject(edits.with_weights(self.project, self.run.compiled.start))

    def project_on_screen(self) -> Project:
        """Return the project with the weights at this position written into it."""
        # This takes the run's replayer to the position. Its parameters, unlike the weights that the
        # call returns, keep the values of the connections that are cut.
        self.run.weights(self.position.step)
        return edits.with_weights(self.project, self.run.viewing_replayer.trainer.parameters)

    def kept_runs_with(self, run: Run) -> tuple[Run, ...]:
        """Return the kept runs with this one added, if it has a whole epoch and is no repeat.

        An unnamed run is dropped if this one repeats it, or if it is the oldest of too many.
        """
        if not run.epochs or any(_repeats(other, run) for other in self.kept):
            return self.kept
        run.checkpoints.thin(_KEPT_CHECKPOINT_BYTES)
        kept = [other for other in self.kept if other.name or not _repeats(run, other)]
        kept.append(run)
        unnamed = [other for other in kept if not other.name][-MOST_KEPT:]
        while len(unnamed) > 1 and are_too_large(unnamed):
            del unnamed[0]
        return tuple(other for other in kept if other.name or other in unnamed)

    def _can_go_on_as(self, compiled: CompiledProject) -> bool:
        """Return whether an edited project differs only in what the run can take in mid-run."""
        if compiled.architecture.dtype != self.run.compiled.architecture.dtype:
            return False
        if not same_run(compiled.project, self.project):
            return False
        # Drawing a large network's weights takes long, and most edits cannot have changed them.
        if _origin_of_start(compiled.project) == _origin_of_start(self.project):
            return True
        return compiled.start.tobytes() == CompiledProject(self.project).start.tobytes()

    def _with_new_run(self, project: Project, start: CompiledProject) -> "OpenProject":
        return OpenProject(project, Run(start), Position(), self.kept_runs_with(self.run))

    def _with_change(self, project: Project, change: MidRunChange) -> "OpenProject":
        """Go on from this position with a change. If the run had gone further, it is kept."""
        step = self.position.step
        is_in_the_past = self.run.compiled.updates_at(step) < self.run.updates
        run = self.run.fork(step, change)
        if is_in_the_past:
            return OpenProject(project, run, self.position, self.kept_runs_with(self.run))
        run.name = self.run.name
        return OpenProject(project, run, self.position, self.kept)


def are_too_large(runs: Iterable[Run]) -> bool:
    """Return whether these runs hold more tables and weights than an old PC has room for."""
    # Runs may share an array, which then counts once.
    bytes_by_array = {}
    for run in runs:
        compiled = run.compiled
        for array in (compiled.inputs, compiled.project.data.rows.values, compiled.start):
            bytes_by_array[id(array)] = array.nbytes
    return sum(bytes_by_array.values()) > _MOST_HELD_BYTES


def _is_cosmetic(old: Project, new: Project) -> bool:
    """Return whether two projects differ only in what no run depends on, such as a title."""
    redecorated = replace(old, **{key: getattr(new, key) for key in _COSMETIC})
    return new == edits.setting(redecorated, "training", epochs=new.training.epochs)


def _without_stale_parts(old: Project, new: Project) -> Project:
    """Return the edited project without a title or a threshold that was meant for other data."""
    new = titles.without_outdated_title(old, new)
    if new.threshold == 0.5 or _prediction_task(old.data) == _prediction_task(new.data):
        return new
    return replace(new, threshold=0.5)


def _prediction_task(data: Data) -> object:
    """Return a key for what is predicted, and from what."""
    classes = [data.rows.words[data.columns.index(name)] for name in data.targets[:1]]
    recipe = data.recipe.name if data.recipe else None
    return data.columns, data.targets, classes, data.source, recipe


def _origin_of_start(project: Project) -> object:
    """Return everything that a project's starting weights depend on."""
    return project.network, project.data, project.training.seed, project.conventions


def _written_weights(project: Project) -> object:
    return [(layer.weights, layer.biases) for layer in project.network.layers]


def _repeats(longer: Run, shorter: Run) -> bool:
    """Return whether one run has done all that another has, so that the other need not be kept."""
    one = longer.compiled
    other = shorter.compiled
    # Settings changed after the last update have made no difference.
    effective_changes = tuple(
        change
        for change in shorter.changes
        if change.updates_done < shorter.updates or change.weights or change.cut
    )
    return (
        longer.step >= shorter.step
        and (not shorter.name or shorter is longer)
        and longer.changes in (shorter.changes, effective_changes)
        and same_run(one.project, other.project)
        and replace(one.project.training, epochs=0) == replace(other.project.training, epochs=0)
        and one.switches == other.switches
        and one.start.tobytes() == other.start.tobytes()
    )

"""The state that every view mirrors: the open project, a snapshot of its run, and the selection.

Views read `snapshot` and call the session's commands. Only `ui/state`, and the code that saves or
exports, may use `open_project`, which leads to the live run.
"""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt, Signal

from neurosim.data.rows import Rows
from neurosim.engine.layers import UnitAddress
from neurosim.lab.input_plane import Plane, has_plane
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run_record import RunRecord
from neurosim.lab.runs.snapshot import Probe, Snapshot
from neurosim.lab.runs.stages import FINE_GRAINS, Position
from neurosim.language import InputError
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project
from neurosim.teaching.lessons import scene_editing
from neurosim.teaching.lessons.kept_answers import keep_through_undo
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.run_description.changes import describe_changes
from neurosim.ui.state.lesson_runner import LessonRunner
from neurosim.ui.state.live_step_table import LiveStepTable
from neurosim.ui.state.playback import Arrival, Playback
from neurosim.ui.state.score_meter import ScoreMeter
from neurosim.ui.state.undo_stack import UndoStack
from neurosim.ui.state.unsaved import Fingerprint, NewData, SaveTracker
from neurosim.ui.state.viewpoint import Viewpoint

if TYPE_CHECKING:
    from neurosim.lab.diagnoses.diagnosis import Diagnosis

# Replaying a batch that takes longer than this uses up a good part of a frame.
_HEAVY_UPDATE_SECONDS = 5e-4


class Session(QObject):
    """One window's state. Each command changes it and then emits `changed`."""

    # Anything that a view shows may have changed.
    changed = Signal()
    # A message for the user, and whether it is bad news. An empty one takes the last away.
    said = Signal(str, bool)
    # A panel asks the window to bring a pane to the front, or for a data file.
    pane_wanted = Signal(str)
    data_wanted = Signal()
    # A pane that explains the selected number has come into sight, or has left it.
    explaining = Signal(bool)
    lesson_finished = Signal()
    # The project is about to be left for another.
    leaving = Signal()
    # Another project, or another page of a lesson, has come on screen.
    scene_changed = Signal()

    def __init__(self, open_project: OpenProject) -> None:
        super().__init__()
        # This is the first slot, so that it runs before any view reads the snapshot.
        self.changed.connect(self._catch_up)
        self.playback = Playback(self, self)
        self.playback.changed.connect(self.changed)
        self.meter = ScoreMeter(self.playback, self)
        self.meter.measured.connect(self.changed)
        # The keys of the controls that a lesson hides or locks, and of the only panes it shows.
        self.hidden: frozenset[str] = frozenset()
        self.locked: frozenset[str] = frozenset()
        self.shown_panes: frozenset[str] | None = None
        # Some pane in sight explains the selected number, so the canvas need not.
        self.is_explained = False
        self.explaining.connect(partial(setattr, self, "is_explained"))
        # A step is seen to travel through the network.
        self.animates = True
        self.changed.connect(self._tick_goals, Qt.ConnectionType.QueuedConnection)
        self._begin(open_project)

    def _begin(self, open_project: OpenProject) -> None:
        """Set up all that belongs to one project."""
        self.meter.forget()
        self.open_project = open_project
        self.lesson_runner = LessonRunner(self)
        # A sentence or a text that is being tried. It stays on the canvas through training.
        self.typed: Rows | None = None
        self.snapshot = self._take_snapshot(self._probe_after("jumped"))
        self.viewpoint = Viewpoint().within(open_project.run.compiled.architecture)
        # The selected number, which is explained and lit up in every view.
        self.focus: Quantity | None = None
        # Where the last two weights that were selected stand in the flat vector.
        self.plotted_indices = 0, 1
        # The hidden unit that was selected last.
        self.hidden_unit = UnitAddress(0, 0)
        self._plane: Plane | None = None
        self._undo_stack = UndoStack()
        # The row to try on the network once the edit under way has been made.
        self._next_probe: int | None = None
        self._step_when_shown = open_project.run.step
        self._review_lesson()
        self.save_tracker = SaveTracker(self)

    # What the views read, besides the snapshot.

    @property
    def project(self) -> Project:
        return self.open_project.project

    @property
    def formatter(self) -> NotationFormatter:
        return NotationFormatter(self.open_project.run.compiled, self.project.notation)

    @property
    def trace_view(self) -> TraceView:
        return TraceView(self.formatter, self.snapshot.trace)

    @property
    def is_heavy(self) -> bool:
        """Whether the network is so large that views should not replay it while it trains."""
        return self.open_project.run.seconds_per_update > _HEAVY_UPDATE_SECONDS

    @property
    def is_measuring(self) -> bool:
        """Whether some score that a view has asked for is still an estimate."""
        return not self.meter.is_idle

    @property
    def has_carried_weights(self) -> bool:
        """Whether the run started from an earlier run's weights, and not from the project's."""
        return self.open_project.is_carried

    @property
    def plane(self) -> Plane:
        """The plane through the space of inputs that plots and pictures share."""
        examples = self.open_project.run.compiled.examples
        if not self._plane or self._plane.examples is not examples:
            self._plane = self._plane.carried_to(examples) if self._plane else Plane.of(examples)
        return self._plane

    @property
    def active_quantity(self) -> Quantity | None:
        """The selected number, or else the one that a question waits for."""
        open_question = self.lesson_runner.open_question
        if self.focus or not open_question:
            return self.focus
        return open_question.blank.quantity._replace(example=self.snapshot.column)

    def plotted_weight(self, which: int = 0) -> Quantity:
        """Return the first (0) or the second (1) of the weights that plots are about."""
        layer, source, unit = self.snapshot.architecture.place(self.plotted_indices[which])
        return Quantity("weight", layer, unit, source, self.snapshot.column)

    def is_revealed(self, quantity: Quantity) -> bool:
        """Return whether the user has stepped as far as a number of the batch on screen."""
        if quantity.kind not in WEIGHT_KINDS and quantity.example < self.snapshot.column:
            return True
        # Making a formatter takes time, and only an inner value needs one.
        stage = self.formatter.stage(quantity) if quantity.kind == "inner" else quantity.stage
        return self.snapshot.reached(stage)

    def allows(self, key: str) -> bool:
        """Return whether the lesson, if any, lets the user do something, such as "train"."""
        return key not in self.locked and key not in self.hidden

    def offers(self, pane: str) -> bool:
        """Return whether the lesson, or the lack of one, lets a pane be seen."""
        if pane == "lesson":
            return self.lesson_runner.page is not None
        if pane == "lesson_editor":
            return self.lesson_runner.editing
        if pane in self.hidden:
            return False
        if self.shown_panes is not None:
            return pane in self.shown_panes
        # The real neuron is shown only by a page that lists it.
        return pane != "biology" or self.lesson_runner.editing

    def describe_changes(self) -> list[str]:
        """Return a line of text for each change that was made during the run."""
        return describe_changes(self.open_project.run, self.formatter)

    def diagnose(self) -> list["Diagnosis"]:
        """Return what is going wrong with the run, at the position on screen.

        While a question is open there is nothing, since a diagnosis may quote the answer.
        """
        # The window opens sooner without this import.
        from neurosim.lab.diagnoses.diagnosis import diagnose

        snapshot = self.snapshot
        if snapshot.has_open_question:
            return []
        return diagnose(
            self.open_project.run,
            snapshot.position.step,
            snapshot.weights,
            planned_epochs=self.project.training.epochs,
            threshold=snapshot.threshold,
            score_source=self.meter.scores,
        )

    def project_to_save(self) -> Project:
        """Return the project with its live and kept runs written into it."""
        return self.open_project.saved()

    def make_step_table(self) -> LiveStepTable:
        """Return a table of the run's steps, which hides whatever the latest snapshot hides."""
        return LiveStepTable(self.open_project.run, self.project.notation, lambda: self.snapshot)

    # Messages.

    def say(self, text: str, bad: bool = False) -> None:
        self.said.emit(text, bad)

    def attempt(self, action: Callable[[], object]) -> bool:
        """Call an action and return True; or, if it raises InputError, tell the user why."""
        try:
            action()
        except InputError as error:
            self.say(error.cause, bad=True)
            self.changed.emit()
            return False
        return True

    # Commands that change the project or its run.

    def open(self, open_project: OpenProject) -> None:
        """Start on another project, with nothing to undo."""
        self.playback.halt()
        self.leaving.emit()
        self._begin(open_project)
        self.scene_changed.emit()
        self.say("")
        self.changed.emit()

    def close(self) -> None:
        """Stop all work in the background, for good."""
        self.playback.close()
        self.meter.forget()

    def alter(
        self,
        change: Callable[[OpenProject], OpenProject],
        merge: object = None,
        play_on: bool = True,
        is_ready_made: bool = False,
    ) -> None:
        """Change the open project, as a step to undo. If that raises, nothing has changed.

        Quick changes with the same `merge` key are undone together. With `play_on`, training
        goes on afterwards. `is_ready_made` marks an example or a scene, which is no work to save.
        """
        was_playing = self.playback.playing
        self.playback.halt()
        try:
            before = self.open_project
            after = change(before)
            if self.lesson_runner.editing:
                after = scene_editing.after_edit(before, after)
            if is_ready_made and after.run is not before.run:
                self.save_tracker.note_ready_made(after)
            if after != before:
                self._undo_stack.push(before, merge)
                self._show(after)
        finally:
            if was_playing and play_on:
                self.playback.resume()
            self.changed.emit()

    def edit(self, edit: edits.Edit, carry: bool = False, merge: object = None) -> None:
        """Edit the project. With `carry`, a new run starts from the weights on screen."""
        self.alter(lambda open_project: open_project.edited(edit, carry), merge)

    def start_on(self, fresh: Project, is_ready_made: bool = False) -> None:
        """Take another project's data, network and training. A lesson and its answers stay."""
        edit = partial(edits.with_setup_of, fresh=fresh)
        self.alter(lambda open_project: open_project.edited(edit), is_ready_made=is_ready_made)

    def set_weights(self, values: dict[int, float], merge: object = None) -> None:
        """Set the weights at these indices of the flat vector, from this position on."""
        if self.snapshot.probe is None and self.snapshot.row is not None and not self.playback.busy:
            # The example on the canvas now shows what the new weights make of it.
            self._next_probe = self.snapshot.row
        try:
            self.alter(lambda open_project: open_project.with_weights(values), merge)
        finally:
            self._next_probe = None

    def start_from_weights(self, values: dict[int, float]) -> None:
        """Begin a new run from the weights on screen, with those at these indices replaced."""
        self.alter(lambda open_project: open_project.started_at(values))

    def restart(self, edit: edits.Edit) -> None:
        """Keep the live run, and begin a new one from the start with this edit."""
        self.alter(lambda open_project: open_project.restarted(edit), play_on=False)

    def reset(self) -> None:
        """Keep the live run, and go back to the same starting weights."""
        self.playback.halt()
        run = self.open_project.run
        if run.step or run.compiled.project != self.project:
            self.alter(OpenProject.reset)
        self.playback.go_to(Position())
        self.say("")

    def new_start(self) -> None:
        """Begin a new run from other random weights."""
        seed = self.project.training.seed + 1
        self.edit(lambda project: edits.new_start(project, seed))

    def set_view(self, **values: Any) -> None:
        """Set the pace or the size of a step. They are saved, but are no edits to undo."""
        self.annotate(view=replace(self.project.view, **values))

    def annotate(self, **values: Any) -> None:
        """Change a part of the project that undo leaves alone, such as a student's answers."""
        self.open_project = self.open_project._replace(project=replace(self.project, **values))
        self._review_lesson()
        self.changed.emit()

    @property
    def can_undo(self) -> bool:
        return self._undo_stack.can_undo

    @property
    def can_redo(self) -> bool:
        return self._undo_stack.can_redo

    def undo(self) -> None:
        if self.can_undo:
            self.playback.halt()
            self._restore(self._undo_stack.undo(self.open_project))

    def redo(self) -> None:
        if self.can_redo:
            self.playback.halt()
            self._restore(self._undo_stack.redo(self.open_project))

    def forget_history(self) -> None:
        """Leave nothing to undo or redo."""
        self._undo_stack.clear()
        self.changed.emit()

    def mark_saved(self, fingerprint: Fingerprint | None = None) -> None:
        self.save_tracker.mark_saved(fingerprint)

    def mark_unsaved(self) -> None:
        self.save_tracker.mark_unsaved()
        self.changed.emit()

    def mark_new_data(self, origin: NewData) -> None:
        self.save_tracker.mark_new_data(origin)
        self.changed.emit()

    # Commands that change only what is looked at.

    def place(self, position: Position, arrival: Arrival = "jumped") -> None:
        """Go to a position that the run has reached. The caller must emit `changed`.

        This is for playback and the lesson runner. Views call `playback.go_to`.
        """
        self.meter.forget()
        self.open_project.run.pin_checkpoints_for(position.step)
        self.open_project = self.open_project.at(position)
        steps_by_stage = arrival == "stepped" and self.project.view.grain in FINE_GRAINS
        self.snapshot = self._take_snapshot(self._probe_after(arrival), steps_by_stage)
        self.focus = None
        stage = self.snapshot.stage
        if stage and stage.phase in ("predict", "backward") and stage.layer >= 0:
            unit_sum = Quantity("sum", stage.layer, stage.unit)
            self.viewpoint = self.viewpoint.following(self.snapshot.architecture, unit_sum)

    def probe(self, example: Probe | None) -> None:
        """Try a row of the table, or typed cells, on the network as it is."""
        self.playback.halt()
        snapshot = self._take_snapshot(example)
        # If the example cannot be read, this raises before anything has changed.
        _ = snapshot.trace
        self.snapshot = snapshot
        self.focus = None
        self.typed = example if isinstance(example, Rows) else None
        if example is not None and has_plane(self.project.data) and self.plane.is_slice:
            # Otherwise its ring could lie in a region of another class than the one predicted.
            self._plane = self.plane.through(snapshot.cells)
        self.changed.emit()

    def select(self, quantity: Quantity | None) -> None:
        """Explain this number, and light it up everywhere. A weight is also the one plotted."""
        architecture = self.snapshot.architecture
        self.focus = quantity
        self.viewpoint = self.viewpoint.following(architecture, quantity)
        if quantity:
            kind, layer, unit, source, _ = quantity
            if kind == "output" and layer < architecture.depth - 1:
                self.hidden_unit = UnitAddress(layer, unit)
            elif kind == "weight" and architecture.specs[layer].outputs_maps:
                self.hidden_unit = UnitAddress(
                    layer, architecture.specs[layer].units_of_column(unit)[0]
                )
            if kind in WEIGHT_KINDS:
                index = architecture.index(layer, source, unit)
                if index != self.plotted_indices[0]:
                    self.plotted_indices = index, self.plotted_indices[0]
        self.changed.emit()

    def set_viewpoint(self, **changes: Any) -> None:
        """Change some fields of `viewpoint`, such as the attention head that is in sight."""
        self.viewpoint = self.viewpoint._replace(**changes).within(self.snapshot.architecture)
        if changes.keys() & {"layer", "head", "position"}:
            self.focus = None
        self.changed.emit()

    def plot_weight(self, which: int, index: int) -> None:
        """Make a weight the first (0) or the second (1) of those plotted, swapping if need be."""
        other = self.plotted_indices[1 - which]
        if other == index:
            other = self.plotted_indices[which]
        self.plotted_indices = (other, index) if which else (index, other)
        self.changed.emit()

    def set_plane(self, plane: Plane) -> None:
        self._plane = plane
        self.changed.emit()

    # Keeping the snapshot in step.

    def _take_snapshot(self, probe: Probe | None, steps_by_stage: bool = False) -> Snapshot:
        return Snapshot(
            self.open_project.run,
            self.open_project.position,
            probe,
            steps_by_stage=steps_by_stage,
            threshold=self.project.threshold,
            score_source=self.meter.scores,
            accuracy_source=self.meter.accuracy_curve,
            has_open_question=self.lesson_runner.open_question is not None,
        )

    def _catch_up(self) -> None:
        """Take the snapshot again if the run has gone on since, or a question has come or gone."""
        snapshot, is_open = self.snapshot, self.lesson_runner.open_question is not None
        if not snapshot.record.is_up_to_date or snapshot.has_open_question != is_open:
            self.snapshot = dataclasses.replace(snapshot, has_open_question=is_open)

    def _review_lesson(self) -> None:
        self.lesson_runner.follow_session()
        self._catch_up()

    def _tick_goals(self) -> None:
        if not (self.playback.is_playing_fast and self.is_heavy):
            self.lesson_runner.tick_goals(may_wait=False)

    def _probe_after(self, arrival: Arrival) -> Probe | None:
        """Return the example to try on arriving at a position, or None to show the last batch.

        After training, the canvas shows the network as it is now, trying the last example.
        """
        run = self.open_project.run
        compiled, (step, stage) = run.compiled, self.open_project.position
        epochs, seen = divmod(step, compiled.training_count)
        jumped_to_epoch = arrival == "jumped" and not seen and not stage
        if self.typed and (arrival == "trained" or jumped_to_epoch):
            return self.typed
        # The first epoch of a few examples is one that the user follows step by step.
        jumped_far = jumped_to_epoch and epochs > (1 if compiled.is_pencil_sized else 0)
        if not step or not (arrival == "trained" or jumped_far):
            return None
        # A neuron's canvas has room for its last change. A heavy run has no time to replay one.
        if compiled.is_single_neuron and not (self.playback.is_playing_fast and self.is_heavy):
            return None
        if self.playback.is_playing_fast:
            return int(compiled.examples.rows[0])
        epoch, last = divmod(step - 1, compiled.training_count)
        return int(compiled.examples.rows[RunRecord.of(run).example_order(epoch)[last]])

    def _restore(self, state: OpenProject) -> None:
        """Show a state from the undo stack, without losing answers or any training since."""
        current = self.open_project
        if current.run is not state.run and current.run.step > self._step_when_shown:
            state = state._replace(kept=state.kept_runs_with(current.run))
        self._show(state._replace(project=keep_through_undo(state.project, current.project)))
        self.changed.emit()

    def _show(self, open_project: OpenProject) -> None:
        """Put an altered open project on screen, keeping the probe and the selection that fit."""
        old, new = self.snapshot.compiled, open_project.run.compiled
        is_other_run = open_project.run is not self.open_project.run
        is_other_page = open_project.project.page != self.project.page
        has_moved = is_other_run or open_project.position != self.snapshot.position
        if is_other_run:
            self.open_project.run.free_buffers()
            self.meter.forget()
        probe = self.snapshot.probe if self._next_probe is None else self._next_probe
        if old.project.data != new.project.data or is_other_page:
            probe = None
            self.typed = None
        self.viewpoint = self.viewpoint.within(new.architecture)
        if is_other_page:
            self.scene_changed.emit()
        self.open_project = open_project
        if probe is None and has_moved:
            probe = self._probe_after("jumped")
        self.snapshot = self._take_snapshot(probe)
        self._step_when_shown = open_project.run.step
        if old.architecture.layout != new.architecture.layout:
            self.focus = None
            self.plotted_indices = 0, 1
            self.hidden_unit = UnitAddress(0, 0)
        elif self.focus:
            self.focus = self.focus._replace(example=self.snapshot.column)
        self._review_lesson()
        self.say("")

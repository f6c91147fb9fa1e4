"""The one state that every view mirrors: the bench, the moment on screen, and undo."""

import dataclasses
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt, Signal

from neurosim.data.rows import Rows
from neurosim.engine.layers import UnitAddress
from neurosim.lab.input_plane import Plane, has_plane
from neurosim.lab.runs.open_project import OpenProject, are_too_large
from neurosim.lab.runs.snapshot import Probe, Snapshot
from neurosim.lab.runs.stages import FINE_GRAINS, Position
from neurosim.language import InputError
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project
from neurosim.teaching.lessons import scene_editing
from neurosim.teaching.lessons.kept_answers import with_lasting
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.run_description.changes import describe_changes
from neurosim.teaching.step_table import StepTable
from neurosim.ui.state import unsaved
from neurosim.ui.state.lesson_runner import LessonRunner
from neurosim.ui.state.playback import Arrival, Playback
from neurosim.ui.state.score_meter import ScoreMeter
from neurosim.ui.state.unsaved import Fingerprint, NewData, ReadyMade
from neurosim.ui.state.viewpoint import Viewpoint

if TYPE_CHECKING:
    from neurosim.lab.diagnoses.diagnosis import Diagnosis

MOST_UNDO = 100
_MOST_READY_MADE = 40
# Edits of one thing that follow each other this closely, as in a drag, are undone together.
_MERGE_SECONDS = 1.0


class Session(QObject):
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

    open_project: OpenProject
    snapshot: Snapshot
    # The number being explained; and the places of the last two weights that were selected.
    focus: Quantity | None
    plotted_indices: tuple[int, int]
    # The hidden unit that was selected last.
    hidden_unit: UnitAddress
    viewpoint: Viewpoint
    lesson_runner: LessonRunner
    # A sentence or a text that is being tried. It stays on the canvas through training.
    typed: Rows | None
    _plane: Plane | None
    _saved: Fingerprint | None
    _new_data: NewData | None
    _ready_made: deque[ReadyMade]
    _merging: tuple[object, float]
    _next_probe: int | None

    def __init__(self, open_project: OpenProject) -> None:
        super().__init__()
        # This is the first slot, so that it runs before any view reads the snapshot.
        self.changed.connect(self._catch_up)
        self.playback = Playback(self, self)
        self.playback.changed.connect(self.changed)
        self.meter = ScoreMeter(self.playback, self)
        self.meter.measured.connect(self.changed)
        # Keys of the controls that a lesson hides or locks, and of its only panes, if it lists
        # them.
        self.hidden: frozenset[str] = frozenset()
        self.locked: frozenset[str] = frozenset()
        self.shown_panes: frozenset[str] | None = None
        self.is_explained = False
        self.explaining.connect(partial(setattr, self, "is_explained"))
        # A step is seen to travel through the network.
        self.animates = True
        self.changed.connect(self._tick_goals, Qt.ConnectionType.QueuedConnection)
        self._begin(open_project)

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
        """The network is so large that replaying one batch takes a good part of a frame."""
        return self.open_project.run.seconds_per_update > 5e-4

    @property
    def is_measuring(self) -> bool:
        """Whether some score that a view has asked for is still an estimate."""
        return not self.meter.is_idle

    @property
    def has_carried_weights(self) -> bool:
        """Whether the run started from an earlier run's weights, and not from the project's."""
        return self.open_project.is_carried

    def describe_changes(self) -> list[str]:
        """Return a line of text for each change that was made during the run."""
        return describe_changes(self.open_project.run, self.formatter)

    def diagnose(self) -> list["Diagnosis"]:
        """Return what is going wrong with the run, at the position on screen."""
        # The window opens sooner without this import.
        from neurosim.lab.diagnoses.diagnosis import diagnose

        snapshot = self.snapshot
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

    def make_step_table(self) -> StepTable:
        """Return a table of all the run's steps. Unlike the snapshot, it hides no answer."""
        return StepTable(self.open_project.run, self.project.notation)

    @property
    def is_unsaved(self) -> bool:
        """Saving would write something new, whether or not the user made it."""
        if not (saved := self._saved):
            return True
        now = self.fingerprint
        is_same_run = now.live == saved.live or not (now.live.step or saved.live.step)
        is_same_project = replace(now.project, view=saved.project.view) == saved.project
        return not (is_same_project and is_same_run and now.kept == saved.kept)

    @property
    def unsaved_work(self) -> list[str]:
        """What the user has made since the project was opened or saved, as texts for `tr`."""
        return unsaved.made_by_user(
            self.open_project, self._saved, self._ready_made, self._new_data
        )

    @property
    def is_edited(self) -> bool:
        """The data, the network or a setting is not as it came."""
        return any(unsaved.edited_parts(self.open_project, self._ready_made).values())

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.of(self.open_project)

    def mark_saved(self, fingerprint: Fingerprint | None = None) -> None:
        saved = self._saved = fingerprint or self.fingerprint
        self._new_data = None
        self._ready_made = deque([ReadyMade.of(saved.project, saved.live.run)], _MOST_READY_MADE)

    def mark_new_data(self, origin: NewData) -> None:
        """The project has just been begun on data that the user brought."""
        self._new_data = origin
        self.changed.emit()

    def mark_unsaved(self) -> None:
        self._saved = None
        self.changed.emit()

    @property
    def plane(self) -> Plane:
        """The plane that plots and pictures share."""
        examples = self.open_project.run.compiled.examples
        if not self._plane or self._plane.examples is not examples:
            self._plane = self._plane.carried_to(examples) if self._plane else Plane.of(examples)
        return self._plane

    def set_plane(self, plane: Plane) -> None:
        self._plane = plane
        self.changed.emit()

    def plotted_weight(self, which: int = 0) -> Quantity:
        layer, source, unit = self.snapshot.architecture.place(self.plotted_indices[which])
        return Quantity("weight", layer, unit, source, self.snapshot.column)

    def knows(self, quantity: Quantity) -> bool:
        """Whether a number of the batch on screen may be shown yet."""
        if quantity.kind not in WEIGHT_KINDS and quantity.example < self.snapshot.column:
            return True
        return self.snapshot.reached(
            self.formatter.stage(quantity) if quantity.kind == "inner" else quantity.stage
        )

    def allows(self, key: str) -> bool:
        return key not in self.locked and key not in self.hidden

    def offers(self, pane: str) -> bool:
        """Whether a lesson lets a pane be seen. Some belong to lessons alone."""
        own = {
            "lesson": self.lesson_runner.page is not None,
            "lesson_editor": self.lesson_runner.editing,
        }
        usual = pane != "biology" or self.lesson_runner.editing
        listed = usual if self.shown_panes is None else pane in self.shown_panes
        return own.get(pane, listed and pane not in self.hidden)

    @property
    def in_hand(self) -> Quantity | None:
        """The selected number, or else the one that a question waits for."""
        waiting = self.lesson_runner.open_question
        asked = waiting and waiting[1].quantity._replace(example=self.snapshot.column)
        return self.focus or asked

    def say(self, text: str, bad: bool = False) -> None:
        self.said.emit(text, bad)

    def attempt(self, action: Callable[[], object]) -> bool:
        """Do something that may be refused; if it is, say why."""
        try:
            action()
        except InputError as error:
            self.say(error.cause, True)
            self.changed.emit()
            return False
        return True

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
        """The one way to change the bench. If `change` raises InputError, nothing has changed.

        `is_ready_made` says that it brings an example or a scene, which is no work to save.
        """
        playing = self.playback.playing
        self.playback.halt()
        try:
            before, after = self.open_project, change(self.open_project)
            if self.lesson_runner.editing:
                after = scene_editing.after_edit(before, after)
            if is_ready_made and after.run is not before.run:
                self._ready_made.append(ReadyMade.of(after.project, after.run))
            if after != before:
                self._remember(before, merge)
                self._show(after)
        finally:
            if playing and play_on:
                self.playback.resume()
            self.changed.emit()

    def edit(self, edit: edits.Edit, carry: bool = False, merge: object = None) -> None:
        self.alter(lambda open_project: open_project.edited(edit, carry), merge)

    def start_on(self, fresh: Project, is_ready_made: bool = False) -> None:
        """Take another project's data, network and training. A lesson and its answers stay."""
        edit = partial(edits.started_on, fresh=fresh)
        self.alter(lambda open_project: open_project.edited(edit), is_ready_made=is_ready_made)

    def set_weights(self, values: dict[int, float], merge: object = None) -> None:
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
        self.playback.halt()
        open_project = self.open_project
        if open_project.run.step or open_project.run.compiled.project != open_project.project:
            self.alter(OpenProject.reset)
        self.playback.go_to(Position())
        self.say("")

    def new_start(self) -> None:
        seed = self.project.training.seed + 1
        self.edit(lambda project: edits.new_start(project, seed))

    def set_view(self, **values: Any) -> None:
        """The pace and the like: saved with the project, but no edit to undo."""
        self.annotate(view=replace(self.project.view, **values))

    def annotate(self, **values: Any) -> None:
        """Change a part of the project that undo leaves alone, such as a student's answers."""
        self.open_project = self.open_project._replace(project=replace(self.project, **values))
        self._review_lesson()
        self.changed.emit()

    def forget_history(self) -> None:
        self._undo.clear()
        self._redo.clear()
        self.changed.emit()

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def undo(self) -> None:
        self._travel(self._undo, self._redo)

    def redo(self) -> None:
        self._travel(self._redo, self._undo)

    def place(self, position: Position, arrival: Arrival = "jumped") -> None:
        """For playback alone: be at this position. The caller tells the views."""
        self.meter.forget()
        self.open_project.run.keep_in_reach(position.step)
        self.open_project = self.open_project.at(position)
        fine = arrival == "stepped" and self.project.view.grain in FINE_GRAINS
        self.snapshot = self._snapshot(self._tried(arrival), fine)
        self.focus = None
        if stage := self.snapshot.stage:
            own = stage.phase in ("predict", "backward") and stage.layer >= 0
            self.viewpoint = self.viewpoint.following(
                self.snapshot.architecture,
                Quantity("sum", stage.layer, stage.unit) if own else None,
            )

    def _snapshot(self, probe: Probe | None, fine: bool = False) -> Snapshot:
        return Snapshot(
            self.open_project.run,
            self.open_project.position,
            probe,
            steps_by_stage=fine,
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
        self.lesson_runner.review()
        self._catch_up()

    def _tried(self, arrival: Arrival) -> Probe | None:
        """After training, the canvas shows the network as it is now, trying the last example."""
        compiled, (step, stage) = self.open_project.run.compiled, self.open_project.position
        epochs, seen = divmod(step, compiled.training_count)
        is_far = arrival == "jumped" and epochs > compiled.is_pencil_sized and not (seen or stage)
        if self.typed and (arrival == "trained" or (arrival == "jumped" and not (seen or stage))):
            return self.typed
        # A neuron has room for its last change. A heavy run has no time to replay one.
        has_room = compiled.is_neuron and not (self.playback.racing and self.is_heavy)
        if not (arrival == "trained" or is_far) or not step or has_room:
            return None
        if self.playback.racing:
            return int(compiled.examples.rows[0])
        epoch, last = divmod(step - 1, compiled.training_count)
        return int(
            compiled.examples.rows[self.open_project.run.reader.trainer.loader.order(epoch)[last]]
        )

    def probe(self, example: Probe | None) -> None:
        """Try a row of the table, or typed cells, on the network as it is."""
        self.playback.halt()
        snapshot = self._snapshot(example)
        _ = snapshot.trace
        self.snapshot, self.focus = snapshot, None
        self.typed = example if isinstance(example, Rows) else None
        if example is not None and has_plane(self.project.data) and self.plane.is_slice:
            # Or its ring could lie in a region of another class than the one predicted.
            self._plane = self.plane.through(snapshot.cells)
        self.changed.emit()

    def select(self, quantity: Quantity | None) -> None:
        """Explain this number, and light it up everywhere. A weight is also the one plotted."""
        self.focus = quantity
        self.viewpoint = self.viewpoint.following(self.snapshot.architecture, quantity)
        if (
            quantity
            and quantity.kind == "output"
            and quantity.layer < self.snapshot.architecture.depth - 1
        ):
            self.hidden_unit = UnitAddress(*quantity[1:3])
        if (
            quantity
            and quantity.kind == "weight"
            and (spec := self.snapshot.architecture.specs[quantity.layer]).outputs_maps
        ):
            self.hidden_unit = UnitAddress(quantity.layer, spec.uses(quantity.unit)[0])
        if quantity and quantity.kind in WEIGHT_KINDS:
            index = self.snapshot.architecture.index(quantity.layer, quantity.source, quantity.unit)
            if index != self.plotted_indices[0]:
                self.plotted_indices = index, self.plotted_indices[0]
        self.changed.emit()

    def look(self, **changes: Any) -> None:
        """Another head, block or position of a sequence; or the same, folded or opened."""
        self.viewpoint = self.viewpoint._replace(**changes).within(self.snapshot.architecture)
        self.focus = None if changes.keys() & {"layer", "head", "position"} else self.focus
        self.changed.emit()

    def plot_weight(self, which: int, index: int) -> None:
        """Make a weight the first or the second of those plotted."""
        other = (
            self.plotted_indices[1 - which]
            if self.plotted_indices[1 - which] != index
            else self.plotted_indices[which]
        )
        self.plotted_indices = (other, index) if which else (index, other)
        self.changed.emit()

    def _begin(self, open_project: OpenProject) -> None:
        self.meter.forget()
        self.open_project, self.typed = open_project, None
        self.lesson_runner = LessonRunner(self)
        self.viewpoint = Viewpoint().within(open_project.run.compiled.architecture)
        self.snapshot = self._snapshot(self._tried("jumped"))
        self.focus, self.plotted_indices, self._plane = None, (0, 1), None
        self.hidden_unit = UnitAddress(0, 0)
        self._undo: deque[OpenProject] = deque(maxlen=MOST_UNDO)
        self._redo: deque[OpenProject] = deque()
        self._merging, self._next_probe = (None, 0), None
        self._step_when_shown = open_project.run.step
        self._review_lesson()
        self.mark_saved()

    def _remember(self, before: OpenProject, merge: object) -> None:
        now = time.perf_counter()
        if merge is None or merge != self._merging[0] or now > self._merging[1]:
            self._undo.append(before)
            while len(self._undo) > 1 and are_too_large(each.run for each in self._undo):
                self._undo.popleft()
        self._merging = merge, now + _MERGE_SECONDS
        self._redo.clear()

    def _tick_goals(self) -> None:
        if not (self.playback.racing and self.is_heavy):
            self.lesson_runner.tick_goals(may_wait=False)

    def _travel(self, source: deque[OpenProject], sink: deque[OpenProject]) -> None:
        if source:
            self.playback.halt()
            here, there = self.open_project, source.pop()
            sink.append(here)
            if here.run is not there.run and here.run.step > self._step_when_shown:
                there = there._replace(kept=there.keeping(here.run))
            self._merging = None, 0
            self._show(there._replace(project=with_lasting(there.project, here.project)))
            self.changed.emit()

    def _show(self, open_project: OpenProject) -> None:
        old, new = self.snapshot.compiled, open_project.run.compiled
        is_other_run = open_project.run is not self.open_project.run
        has_moved = is_other_run or open_project.position != self.snapshot.position
        if is_other_run:
            self.open_project.run.put_aside()
            self.meter.forget()
        probe = self.snapshot.probe if self._next_probe is None else self._next_probe
        if old.project.data != new.project.data or self.project.page != open_project.project.page:
            probe = self.typed = None
        self.viewpoint = self.viewpoint.within(new.architecture)
        if self.project.page != open_project.project.page:
            self.scene_changed.emit()
        self.open_project = open_project
        if probe is None and has_moved:
            probe = self._tried("jumped")
        self.snapshot = self._snapshot(probe)
        self._step_when_shown = open_project.run.step
        if old.architecture.layout != new.architecture.layout:
            self.focus, self.plotted_indices, self.hidden_unit = None, (0, 1), UnitAddress(0, 0)
        elif self.focus:
            self.focus = self.focus._replace(example=self.snapshot.column)
        self._review_lesson()
        self.say("")

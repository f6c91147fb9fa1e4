"""The one state that every view mirrors: the bench, the moment on screen, and undo."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt, Signal

from neurosim.data.table import Rows
from neurosim.engine.layers import Place
from neurosim.lab.bench import Bench, are_too_large
from neurosim.lab.moment import Moment, Probe
from neurosim.lab.plane import Plane, has_plane
from neurosim.lab.stages import FINE_GRAINS, Position
from neurosim.language import InputError
from neurosim.project import edits
from neurosim.project.document import Project
from neurosim.teaching import scenes
from neurosim.teaching.quantities import WEIGHT_KINDS, Book, Quantity
from neurosim.teaching.work import with_lasting
from neurosim.teaching.working import Working
from neurosim.ui.state import unsaved
from neurosim.ui.state.meter import Meter
from neurosim.ui.state.playback import Arrival, Playback
from neurosim.ui.state.tutor import Tutor
from neurosim.ui.state.unsaved import Fingerprint, NewData, ReadyMade
from neurosim.ui.state.viewpoint import Viewpoint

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

    bench: Bench
    moment: Moment
    # The number being explained; and the places of the last two weights that were selected.
    focus: Quantity | None
    chosen: tuple[int, int]
    # The hidden unit that was selected last.
    hidden_unit: Place
    viewpoint: Viewpoint
    tutor: Tutor
    # A sentence or a text that is being tried. It stays on the canvas through training.
    typed: Rows | None
    _plane: Plane | None
    _saved: Fingerprint | None
    _new_data: NewData | None
    _ready_made: deque[ReadyMade]
    _merging: tuple[object, float]
    _next_probe: int | None

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.playback = Playback(self, self)
        self.playback.changed.connect(self.changed)
        self.meter = Meter(self.playback, self)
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
        self._begin(bench)

    @property
    def project(self) -> Project:
        return self.bench.project

    @property
    def book(self) -> Book:
        return Book(self.bench.run.problem, self.project.notation)

    @property
    def working(self) -> Working:
        return Working(self.book, self.moment.trace)

    @property
    def is_heavy(self) -> bool:
        """The network is so large that replaying one batch takes a good part of a frame."""
        return self.bench.run.seconds_per_update > 5e-4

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
        return unsaved.made_by_user(self.bench, self._saved, self._ready_made, self._new_data)

    @property
    def is_edited(self) -> bool:
        """The data, the network or a setting is not as it came."""
        return any(unsaved.edited_parts(self.bench, self._ready_made).values())

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.of(self.bench)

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
        examples = self.bench.run.problem.examples
        if not self._plane or self._plane.examples is not examples:
            self._plane = self._plane.carried_to(examples) if self._plane else Plane.of(examples)
        return self._plane

    def set_plane(self, plane: Plane) -> None:
        self._plane = plane
        self.changed.emit()

    def chosen_weight(self, which: int = 0) -> Quantity:
        layer, source, unit = self.moment.shape.place(self.chosen[which])
        return Quantity("weight", layer, unit, source, self.moment.column)

    def knows(self, quantity: Quantity) -> bool:
        """Whether a number of the batch on screen may be shown yet."""
        if quantity.kind not in WEIGHT_KINDS and quantity.example < self.moment.column:
            return True
        return self.moment.reached(
            self.book.stage(quantity) if quantity.kind == "inner" else quantity.stage
        )

    def allows(self, key: str) -> bool:
        return key not in self.locked and key not in self.hidden

    def offers(self, pane: str) -> bool:
        """Whether a lesson lets a pane be seen. Some belong to lessons alone."""
        own = {"lesson": self.tutor.page is not None, "lesson_editor": self.tutor.editing}
        usual = pane != "biology" or self.tutor.editing
        listed = usual if self.shown_panes is None else pane in self.shown_panes
        return own.get(pane, listed and pane not in self.hidden)

    @property
    def in_hand(self) -> Quantity | None:
        """The selected number, or else the one that a question waits for."""
        waiting = self.tutor.waiting
        asked = waiting and waiting[1].quantity._replace(example=self.moment.column)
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

    def open(self, bench: Bench) -> None:
        """Start on another project, with nothing to undo."""
        self.playback.halt()
        self.leaving.emit()
        self._begin(bench)
        self.scene_changed.emit()
        self.say("")
        self.changed.emit()

    def alter(
        self,
        change: Callable[[Bench], Bench],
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
            before, after = self.bench, change(self.bench)
            if self.tutor.editing:
                after = scenes.after_edit(before, after)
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
        self.alter(lambda bench: bench.edited(edit, carry), merge)

    def start_on(self, fresh: Project, is_ready_made: bool = False) -> None:
        """Take another project's data, network and training. A lesson and its answers stay."""
        edit = partial(edits.started_on, fresh=fresh)
        self.alter(lambda bench: bench.edited(edit), is_ready_made=is_ready_made)

    def set_weights(self, values: dict[int, float], merge: object = None) -> None:
        if self.moment.probe is None and self.moment.row is not None and not self.playback.busy:
            # The example on the canvas now shows what the new weights make of it.
            self._next_probe = self.moment.row
        try:
            self.alter(lambda bench: bench.with_weights(values), merge)
        finally:
            self._next_probe = None

    def reset(self) -> None:
        self.playback.halt()
        bench = self.bench
        if bench.run.step or bench.run.problem.project != bench.project:
            self.alter(Bench.reset)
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
        self.bench = self.bench._replace(project=replace(self.project, **values))
        self.tutor.review()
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
        self.bench.run.keep_in_reach(position.step)
        self.bench = self.bench.at(position)
        fine = arrival == "stepped" and self.project.view.grain in FINE_GRAINS
        self.moment = self._moment(self._tried(arrival), fine)
        self.focus = None
        if stage := self.moment.stage:
            own = stage.phase in ("predict", "backward") and stage.layer >= 0
            self.viewpoint = self.viewpoint.following(
                self.moment.shape, Quantity("sum", stage.layer, stage.unit) if own else None
            )

    def _moment(self, probe: Probe | None, fine: bool = False) -> Moment:
        run, position = self.bench.run, self.bench.position
        return Moment(run, position, probe, fine, self.project.threshold, self.meter.scores)

    def _tried(self, arrival: Arrival) -> Probe | None:
        """After training, the canvas shows the network as it is now, trying the last example."""
        problem, (step, stage) = self.bench.run.problem, self.bench.position
        epochs, seen = divmod(step, problem.count)
        is_far = arrival == "jumped" and epochs > problem.is_pencil_sized and not (seen or stage)
        if self.typed and (arrival == "trained" or (arrival == "jumped" and not (seen or stage))):
            return self.typed
        # A neuron has room for its last change. A heavy run has no time to replay one.
        has_room = problem.is_neuron and not (self.playback.racing and self.is_heavy)
        if not (arrival == "trained" or is_far) or not step or has_room:
            return None
        if self.playback.racing:
            return int(problem.examples.rows[0])
        epoch, last = divmod(step - 1, problem.count)
        return int(problem.examples.rows[self.bench.run.reader.learner.dealer.order(epoch)[last]])

    def probe(self, example: Probe | None) -> None:
        """Try a row of the table, or typed cells, on the network as it is."""
        self.playback.halt()
        moment = self._moment(example)
        _ = moment.trace
        self.moment, self.focus = moment, None
        self.typed = example if isinstance(example, Rows) else None
        if example is not None and has_plane(self.project.data) and self.plane.is_slice:
            # Or its ring could lie in a region of another class than the one predicted.
            self._plane = self.plane.through(moment.cells)
        self.changed.emit()

    def select(self, quantity: Quantity | None) -> None:
        """Explain this number, and light it up everywhere. A weight is also the one plotted."""
        self.focus = quantity
        self.viewpoint = self.viewpoint.following(self.moment.shape, quantity)
        if quantity and quantity.kind == "output" and quantity.layer < self.moment.shape.depth - 1:
            self.hidden_unit = Place(*quantity[1:3])
        if (
            quantity
            and quantity.kind == "weight"
            and (plan := self.moment.shape.plans[quantity.layer]).gives_maps
        ):
            self.hidden_unit = Place(quantity.layer, plan.uses(quantity.unit)[0])
        if quantity and quantity.kind in WEIGHT_KINDS:
            index = self.moment.shape.index(quantity.layer, quantity.source, quantity.unit)
            if index != self.chosen[0]:
                self.chosen = index, self.chosen[0]
        self.changed.emit()

    def look(self, **changes: Any) -> None:
        """Another head, block or position of a sequence; or the same, folded or opened."""
        self.viewpoint = self.viewpoint._replace(**changes).within(self.moment.shape)
        self.focus = None if changes.keys() & {"layer", "head", "position"} else self.focus
        self.changed.emit()

    def choose(self, which: int, index: int) -> None:
        """Make a weight the first or the second of those plotted."""
        other = self.chosen[1 - which] if self.chosen[1 - which] != index else self.chosen[which]
        self.chosen = (other, index) if which else (index, other)
        self.changed.emit()

    def _begin(self, bench: Bench) -> None:
        self.meter.forget()
        self.bench, self.typed = bench, None
        self.viewpoint = Viewpoint().within(bench.run.problem.shape)
        self.moment = self._moment(self._tried("jumped"))
        self.focus, self.chosen, self._plane = None, (0, 1), None
        self.hidden_unit = Place(0, 0)
        self._undo: deque[Bench] = deque(maxlen=MOST_UNDO)
        self._redo: deque[Bench] = deque()
        self._merging, self._next_probe = (None, 0), None
        self._step_when_shown = bench.run.step
        self.tutor = Tutor(self)
        self.tutor.review()
        self.mark_saved()

    def _remember(self, before: Bench, merge: object) -> None:
        now = time.perf_counter()
        if merge is None or merge != self._merging[0] or now > self._merging[1]:
            self._undo.append(before)
            while len(self._undo) > 1 and are_too_large(each.run for each in self._undo):
                self._undo.popleft()
        self._merging = merge, now + _MERGE_SECONDS
        self._redo.clear()

    def _tick_goals(self) -> None:
        if not (self.playback.racing and self.is_heavy):
            self.tutor.tick_goals(may_wait=False)

    def _travel(self, source: deque[Bench], sink: deque[Bench]) -> None:
        if source:
            self.playback.halt()
            here, there = self.bench, source.pop()
            sink.append(here)
            if here.run is not there.run and here.run.step > self._step_when_shown:
                there = there._replace(kept=there.keeping(here.run))
            self._merging = None, 0
            self._show(there._replace(project=with_lasting(there.project, here.project)))
            self.changed.emit()

    def _show(self, bench: Bench) -> None:
        old, new = self.moment.problem, bench.run.problem
        if bench.run is not self.bench.run:
            self.bench.run.put_aside()
            self.meter.forget()
        probe = self.moment.probe if self._next_probe is None else self._next_probe
        if old.project.data != new.project.data or self.project.page != bench.project.page:
            probe = self.typed = None
        self.viewpoint = self.viewpoint.within(new.shape)
        if self.project.page != bench.project.page:
            self.scene_changed.emit()
        self.bench = bench
        if probe is None and (self.moment.position, self.moment.run) != (bench.position, bench.run):
            probe = self._tried("jumped")
        self.moment = self._moment(probe)
        self._step_when_shown = bench.run.step
        if old.shape.layout != new.shape.layout:
            self.focus, self.chosen, self.hidden_unit = None, (0, 1), Place(0, 0)
        elif self.focus:
            self.focus = self.focus._replace(example=self.moment.column)
        self.tutor.review()
        self.say("")

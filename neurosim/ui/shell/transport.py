"""The toolbar that controls the run, like a media player's: train, step, reset, timeline, pace."""

import math
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QMenu, QToolButton

from neurosim.lab.runs.stages import Position
from neurosim.language import InputError, read_whole, show_count, tr, tr_noop
from neurosim.project.schema.network import Grain, Pace
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import FloatingEditor, Slider

# A grain is the size of one step. Each has a name in the menu, and one on the button.
GRAINS: dict[Grain, tuple[str, str]] = {
    "unit": (tr_noop("One unit at a time"), tr_noop("Step: unit")),
    "position": (tr_noop("One position of a sequence"), tr_noop("Step: position")),
    "layer": (tr_noop("One layer at a time"), tr_noop("Step: layer")),
    "phase": (tr_noop("One phase at a time"), tr_noop("Step: phase")),
    "example": (tr_noop("One example at a time"), tr_noop("Step: example")),
    "batch": (tr_noop("One batch at a time"), tr_noop("Step: batch")),
    "epoch": (tr_noop("One epoch at a time"), tr_noop("Step: epoch")),
}
# A pace is the speed at which Train goes. Each has the same two names.
PACES: dict[Pace, tuple[str, str]] = {
    "slow": (tr_noop("Slow: one step a second"), tr_noop("Pace: slow")),
    "medium": (tr_noop("Medium: four steps a second"), tr_noop("Pace: medium")),
    "fast": (tr_noop("Fast: the whole run in a few seconds"), tr_noop("Pace: fast")),
    "flat_out": (tr_noop("Flat out: as fast as the computer can"), tr_noop("Pace: flat out")),
}
# The timeline has a notch for each example of a run up to this length. For a longer run, it has
# one for each epoch.
_MOST_EXAMPLE_NOTCHES = 400


class Transport(View):
    """The toolbar's buttons, its timeline, and the label that says where the run is."""

    is_prompt = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setObjectName("bar")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._examples_per_notch = 1
        playback = session.playback
        self.train = factory.button(
            tr("Train"), playback.toggle, tr("Train, or pause (F5)"), "primary"
        )
        self.train.setMinimumWidth(theme.control_px(112))
        self._icons = {
            name: theme.icon(name, theme.colours.on_accent) for name in ("play", "pause")
        }
        self.back = factory.button(
            tr("Back"), partial(playback.step, None, False), tr("Go one step back (F6)")
        )
        self.step = factory.tool_button(
            tr("Step"),
            playback.step,
            tr("Go one step forward (F7). The arrow sets the size of a step."),
            "",
        )
        self.step.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self.step.setMenu(factory.live_menu(self, partial(fill_grains, session)))
        self.epoch = factory.button(
            tr("Epoch"), partial(playback.step, "epoch"), tr("Go to the end of the epoch (F8)")
        )
        self.reset = factory.button(
            tr("Reset"), session.reset, tr("Go back to the same starting weights")
        )
        self.timeline = factory.with_name_and_tip(
            Slider(), tr("Timeline"), tr("Drag to see any moment of the run")
        )
        self.timeline.valueChanged.connect(
            lambda notch: playback.go_to(
                Position(min(notch * self._examples_per_notch, session.snapshot.record.step))
            )
        )
        self.place = factory.tool_button(
            "", self._ask_epoch, tr("Click to type the epoch to go to"), "fold"
        )
        self.pace = factory.menu_tool(
            tr("Pace"), partial(fill_paces, session), tr("How fast Train goes"), ""
        )
        parts = self.train, self.back, self.step, self.epoch, self.reset
        layout = factory.row(*parts, self.timeline, self.place, self.pace, margin=8)
        layout.insertSpacing(len(parts), theme.control_px(10))
        self.setLayout(layout)
        self._state: object = None
        self.rescale()

    def rescale(self) -> None:
        """Enlarge the position's label in a presentation. Only the teacher reads the buttons."""
        size = theme.px(9.5) if theme.presenting else theme.control_px(13)
        self.place.setStyleSheet(f"#fold {{ font-size: {size}px }}")
        self.place.setFixedWidth(round(size * 18.2))
        self._state = None
        super().rescale()

    def refresh(self) -> None:
        session = self.session
        record = session.snapshot.record
        position = session.snapshot.position
        view = session.project.view
        busy = session.playback.busy
        count = record.compiled.training_count
        if self._state != (state := (busy, view, session.locked, session.hidden)):
            self._state = state
            factory.relabel(self.train, " " + (tr("Pause") if busy else tr("Train")))
            self.train.setIcon(self._icons["pause" if busy else "play"])
            factory.relabel(self.step, tr(GRAINS[view.grain][1]))
            factory.relabel(self.pace, tr(PACES[view.pace][1]))
            self.setMaximumHeight(
                1 if session.hidden >= {"train", "step"} else theme.control_px(80)
            )
            for key, parts in {
                "train": (self.train, self.pace),
                "step": (self.step, self.epoch, self.back, self.reset, self.timeline, self.place),
            }.items():
                for part in parts:
                    part.setVisible(key not in session.hidden)
                    part.setEnabled(key not in session.locked)
            self.pace.setHidden(self.pace.isHidden() or theme.presenting)
        self.back.setEnabled(position > Position() and session.allows("step"))
        self._examples_per_notch = (
            1 if record.step <= _MOST_EXAMPLE_NOTCHES or record.epochs < 2 else count
        )
        with QSignalBlocker(self.timeline):
            notches = math.ceil(record.step / self._examples_per_notch)
            self.timeline.setRange(0, notches)
            self.timeline.setPageStep(max(notches // 10, 1))
            self.timeline.setValue(math.ceil(position.step / self._examples_per_notch))
        epoch, index_in_epoch = divmod(session.snapshot.example, count)
        if epoch < 0:
            text = tr("Start, from kept weights") if session.has_carried_weights else tr("Start")
        elif (
            index_in_epoch + 1 == count
            and not position.stage
            and not record.compiled.is_pencil_sized
        ) or (
            session.playback.is_playing_fast
            and record.seconds_per_update * record.compiled.updates_per_epoch < 0.1
        ):
            text = tr("Epoch {n}", n=show_count(epoch + 1))
        else:
            text = tr(
                "Epoch {epoch} · example {n} of {all}",
                epoch=show_count(epoch + 1),
                n=show_count(index_in_epoch + 1),
                all=show_count(count),
            )
        factory.relabel(self.place, text)

    def _ask_epoch(self) -> None:
        """Open a field over the position's label, in which to type an epoch to go to."""
        session = self.session

        def go(text: str) -> None:
            epoch = read_whole(text)
            record = session.snapshot.record
            if not 0 <= epoch <= record.epochs:
                raise InputError(
                    tr("This run has epochs from 0 to {n}.", n=show_count(record.epochs))
                )
            session.playback.go_to(Position(epoch * record.compiled.training_count))

        now = session.snapshot.position.step // session.snapshot.record.compiled.training_count
        FloatingEditor(self, str(now), go, self.place).open(self.place.geometry())


def fill_grains(session: Session, menu: QMenu) -> None:
    """Add an entry for each size of step that applies to the network."""
    for grain, (text, _) in GRAINS.items():
        if grain == "position" and not session.snapshot.architecture.sequence_length:
            continue
        factory.entry(
            menu,
            tr(text),
            partial(session.set_view, grain=grain),
            grain == session.project.view.grain,
        )


def fill_paces(session: Session, menu: QMenu) -> None:
    """Add an entry for each speed of training."""
    for pace, (text, _) in PACES.items():
        factory.entry(
            menu, tr(text), partial(session.set_view, pace=pace), pace == session.project.view.pace
        )

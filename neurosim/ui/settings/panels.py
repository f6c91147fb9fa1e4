"""The Network and Training panels."""

from functools import partial

from PySide6.QtWidgets import QLabel, QWidget

from neurosim.engine.layers import INPUTS
from neurosim.language import show, tr
from neurosim.project.presets.sequence_families import blocks_of
from neurosim.project.schema.document import Project
from neurosim.teaching.notation.conventions import in_force
from neurosim.ui.canvas.header import LayerControls, insert_layer
from neurosim.ui.settings.controls import CONTROLS
from neurosim.ui.settings.form import Fold, SettingsForm
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory

_BASIC = ("rule", "optimizer", "rate", "momentum", "decay", "batch", "loss", "epochs", "shuffle")
_OVERFITTING = ("patience", "l1", "l2", "dropout", "input_dropout")
_STEADYING = ("warm_up", "cool_down", "clip")
_TEXTBOOK: tuple[str, ...] = (
    "symbols",
    "threshold",
    "delta",
    "digits",
    "bipolar",
    "step_at_zero",
    "dead_zone",
)
_TEXTBOOK += ("perceptron_update", "batch_rule", "half", "flip_kernel")


class SettingsPanel(View):
    """A scrolling column that is brought up to date only when the project changes."""

    is_prompt = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._state: object = None

    def lay_out(self, *parts: factory.Part) -> None:
        self.setLayout(factory.column(factory.scrolling(factory.column(*parts, None, margin=11))))

    def refresh(self) -> None:
        session = self.session
        if self._state != (state := (id(session.project), session.hidden, session.locked)):
            # Holding the project keeps its id from being used again.
            self._state, self._project = state, session.project
            self.present()

    def present(self) -> None:
        raise NotImplementedError


class NetworkPanel(SettingsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._rows: list[tuple[QWidget, QLabel, LayerControls]] = []
        self._layers = factory.column(spacing=4)
        self.add = factory.button(
            tr("Add a hidden layer"),
            lambda: insert_layer(session, session.snapshot.architecture.depth - 1),
        )
        self.family = SettingsForm(session, ("model", "blocks", "width", "heads"))
        self.form = SettingsForm(session, ("start", "seed", "train_biases"))
        self.new_start = factory.button(
            tr("New random start"),
            partial(session.attempt, session.new_start),
            tr("Draw other starting weights, with the next seed"),
        )
        hint = tr(
            "On the network, click a weight or an input to type it, or scroll or "
            "drag it. Right-click to freeze or cut it. Solid lines are positive "
            "weights, dashed lines negative. Drag from the ring under a layer to a later one "
            "to connect them."
        )
        self.lay_out(
            self.family,
            self._layers,
            self.add,
            factory.label(),
            self.form,
            self.new_start,
            factory.label(hint, "faint"),
        )

    def present(self) -> None:
        session, depth = self.session, self.session.snapshot.architecture.depth
        in_blocks = {k for span in blocks_of(session.project.network) for k in span}
        while len(self._rows) <= depth:
            name, controls = (
                factory.label(wrap=False),
                LayerControls(session, len(self._rows) + INPUTS),
            )
            self._layers.addWidget(
                row := factory.holding(factory.row(name, None, controls, spacing=0))
            )
            self._rows.append((row, name, controls))
        for layer, (row, name, controls) in enumerate(self._rows, INPUTS):
            row.setVisible(layer < depth and layer not in in_blocks)
            if layer < depth:
                name.setText(session.formatter.layer_name(layer))
                controls.present(stacked=False, named=False)
        self.add.setEnabled(session.allows("edit_layers"))
        self.new_start.setEnabled(session.allows("edit_weights"))
        self.family.setVisible(self.family.refresh())
        self.form.refresh()


class TrainingPanel(SettingsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.forms = [
            SettingsForm(session, keys) for keys in (_BASIC, _OVERFITTING, _TEXTBOOK, _STEADYING)
        ]
        self.overfitting = Fold(tr("Against overfitting"), self.forms[1])
        self.textbook = Fold(tr("Textbook conventions"), self.forms[2])
        self.steadying = Fold(tr("Schedule and clipping"), self.forms[3])
        self.lay_out(self.forms[0], self.steadying, self.overfitting, self.textbook)

    def present(self) -> None:
        project = self.session.project
        _, overfitting, textbook, steadying = (form.refresh() for form in self.forms)
        self.overfitting.setVisible(overfitting)
        self.textbook.setVisible(textbook)
        self.steadying.setVisible(steadying)
        self.overfitting.summary.setText(
            _used(project, _OVERFITTING) or tr("No penalty, no dropout")
        )
        self.steadying.summary.setText(_used(project, _STEADYING) or tr("Not in use"))
        self.textbook.summary.setText(" · ".join(in_force(project)[1:]))


def _used(project: Project, keys: tuple[str, ...]) -> str:
    values = {tr(CONTROLS[key].label): CONTROLS[key].get(project) for key in keys}
    return " · ".join(f"{name} {show(value, 6)}" for name, value in values.items() if value)

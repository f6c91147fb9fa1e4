"""The Network and Training panels."""

from functools import partial

from PySide6.QtWidgets import QLabel, QWidget

from neurosim.engine.layers import INPUTS
from neurosim.language import show, tr
from neurosim.project.presets.families import blocks_of
from neurosim.project.schema.document import Project
from neurosim.project.settings.catalogue import CONTROLS, control_keys
from neurosim.teaching.notation.conventions import convention_notes
from neurosim.ui.canvas.header import LayerControls, insert_layer
from neurosim.ui.settings.form import Fold, SettingsForm
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory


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
        state = (id(session.project), session.hidden, session.locked)
        if state != self._state:
            self._state = state
            # Holding the project keeps its id from being used again.
            self._project = session.project
            self.present()

    def present(self) -> None:
        """Show the session's project in the panel's controls."""
        raise NotImplementedError


class NetworkPanel(SettingsPanel):
    """The network's family, a row of controls for each layer, and the starting weights."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._rows: list[tuple[QWidget, QLabel, LayerControls]] = []
        self._layers = factory.column(spacing=4)
        self.add = factory.button(
            tr("Add a hidden layer"),
            lambda: insert_layer(session, session.snapshot.architecture.depth - 1),
        )
        self.family = SettingsForm(session, control_keys("family"))
        self.form = SettingsForm(session, control_keys("start"))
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
        session = self.session
        depth = session.snapshot.architecture.depth
        in_blocks = {layer for block in blocks_of(session.project.network) for layer in block}
        while len(self._rows) <= depth:
            name = factory.label(wrap=False)
            controls = LayerControls(session, len(self._rows) + INPUTS)
            row = factory.container(factory.row(name, None, controls, spacing=0))
            self._layers.addWidget(row)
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
    """The main settings of training, and three folded sections with the rest."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form = SettingsForm(session, control_keys("training"))
        self._overfitting_form = SettingsForm(
            session, [*control_keys("early stopping"), *control_keys("regularisation")]
        )
        self._textbook_form = SettingsForm(
            session, [*control_keys("notation"), "bipolar", *control_keys("conventions")]
        )
        self._schedule_form = SettingsForm(session, control_keys("schedule"))
        self.overfitting = Fold(tr("Against overfitting"), self._overfitting_form)
        self.textbook = Fold(tr("Textbook conventions"), self._textbook_form)
        self.schedule = Fold(tr("Schedule and clipping"), self._schedule_form)
        self.lay_out(self.form, self.schedule, self.overfitting, self.textbook)

    def present(self) -> None:
        project = self.session.project
        self.form.refresh()
        self.overfitting.setVisible(self._overfitting_form.refresh())
        self.textbook.setVisible(self._textbook_form.refresh())
        self.schedule.setVisible(self._schedule_form.refresh())
        self.overfitting.summary.setText(
            _values_in_use(project, self._overfitting_form) or tr("No penalty, no dropout")
        )
        self.schedule.summary.setText(
            _values_in_use(project, self._schedule_form) or tr("Not in use")
        )
        self.textbook.summary.setText(" · ".join(convention_notes(project)[1:]))


def _values_in_use(project: Project, form: SettingsForm) -> str:
    """Return one line with the titles and values of the form's settings that are not off."""
    values = {tr(CONTROLS[key].title): CONTROLS[key].get(project) for key in form.fields}
    return " · ".join(f"{title} {show(value, 6)}" for title, value in values.items() if value)

"""The Data panel: which data, how it is made, and how it is split."""

from functools import partial

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import GENERATORS
from neurosim.lab.input_plane import has_plane
from neurosim.language import show, tr
from neurosim.project.settings.catalogue import CONTROLS
from neurosim.project.settings.data_setters import set_recipe_field
from neurosim.ui.data.augmentation import AugmentationPreview
from neurosim.ui.data.features import Features
from neurosim.ui.data.split_bar import SplitBar
from neurosim.ui.data.truth_table import TruthTable
from neurosim.ui.settings.form import Fold, SettingsForm
from neurosim.ui.settings.panels import SettingsPanel
from neurosim.ui.state.commands.data_edits import pick_data
from neurosim.ui.state.data_kinds import all_kinds, kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import Choice, TextField

# Keys of `CONTROLS`. A form shows only those that apply to the open project.
_GENERATOR_SETTINGS = ("count", "noise", "classes", "data_seed", "bipolar")
_SPLIT_SETTINGS = ("validation", "test", "scale")
_AUGMENTATION_SETTINGS = ("augment_shift", "augment_rotate", "augment_flip", "augment_noise")


class DataPanel(SettingsPanel):
    """The list of data sets, with the settings of the one in use."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The axes of the plot at the last refresh.
        self._axes: object = None

        self.choice = Choice(self._pick_data)
        factory.with_name_and_tip(self.choice, tr("Data set"), tr("The examples to learn from."))
        self.credit = factory.label(style="faint")
        tip = tr("A function of x, or for a truth table an expression such as: a and not b.")
        self.formula = factory.with_name_and_tip(TextField(self._set_formula), tr("Formula"), tip)
        self._formula_row = factory.container(
            factory.row(factory.label(tr("Formula")), self.formula)
        )
        kind_settings = [key for kind in all_kinds().values() for key in kind.settings]
        # Several kinds of data can be sequences, so the number of positions belongs to none.
        self.source_form = SettingsForm(session, [*_GENERATOR_SETTINGS, *kind_settings, "context"])
        self.truth_table = TruthTable(session)

        self.open = factory.button(tr("Open a data file…"), session.data_wanted.emit)
        tip = tr("Choose which columns the network sees, and which it predicts")
        self.columns = factory.button(tr("Inputs and targets…"), self._choose_columns, tip)
        self.split = SplitBar(session)
        self.split_form = SettingsForm(session, _SPLIT_SETTINGS)

        self.features = Features(session)
        self.augmentation_form = SettingsForm(session, _AUGMENTATION_SETTINGS)
        self.preview = AugmentationPreview(session)
        note = factory.label(tr("Only training rows are altered, anew in each epoch."), "faint")
        augmentation = factory.container(factory.column(self.augmentation_form, self.preview, note))
        self.folds = {
            "features": Fold(tr("Features"), self.features),
            "augmentation": Fold(tr("Augmentation"), augmentation),
        }
        self.lay_out(
            self.choice,
            self.credit,
            self._formula_row,
            self.source_form,
            self.truth_table,
            self.open,
            self.columns,
            self.split,
            self.split_form,
            *self.folds.values(),
        )

    def refresh(self) -> None:
        # The features on offer follow the plot's axes, which can change while the project does not.
        axes = self.session.plane.axes
        if axes != self._axes:
            self._axes = axes
            self._state = None
        super().refresh()

    def present(self) -> None:
        session = self.session
        data = session.project.data
        self._present_source()
        for control in (self.choice, self.formula, self.open, self.columns):
            control.setEnabled(session.allows("edit_data"))
        self.columns.setVisible(not kind_ui(data).has_derived_columns)
        self.source_form.refresh()
        has_split_settings = self.split_form.refresh()
        self.split.setVisible(has_split_settings)
        self.split.update()
        self.truth_table.refresh()

        can_augment = self.augmentation_form.refresh()
        self._present_fold("features", has_plane(data), " · ".join(data.features))
        self._present_fold("augmentation", can_augment, self._augmentation_summary())
        self.features.refresh()
        self.preview.update()

    def _present_source(self) -> None:
        """Show which data set or generator the data is from, with its credit or its formula."""
        data = self.session.project.data
        options = {key: tr(generator.title) for key, generator in GENERATORS.items()}
        options |= {key: tr(data_set.title) for key, data_set in DATA_SETS.items()}
        key = data.recipe.name if data.recipe else data.source
        if key not in options:
            key = ""
            options = {key: tr("Own data")} | options
        self.choice.present(options, key)
        self.credit.setVisible(key in DATA_SETS)
        if key in DATA_SETS:
            self.credit.setText(f"{tr(DATA_SETS[key].credit)} · {tr(DATA_SETS[key].licence)}")
        self._formula_row.setVisible(key in GENERATORS and bool(GENERATORS[key].formula))
        self.formula.present(data.recipe.formula if data.recipe else "")

    def _present_fold(self, key: str, applies: bool, summary: str) -> None:
        self.folds[key].setVisible(applies and key not in self.session.hidden)
        self.folds[key].summary.setText(summary or tr("Not in use"))

    def _augmentation_summary(self) -> str:
        """Return the name and the amount of each alteration that is switched on."""
        project = self.session.project
        parts = []
        for key in _AUGMENTATION_SETTINGS:
            setting = CONTROLS[key]
            if setting.applies(project) and (value := setting.get(project)):
                title = tr(setting.title)
                parts.append(title if value is True else f"{title} {show(value)}")
        return " · ".join(parts)

    def _choose_columns(self) -> None:
        from neurosim.ui.data.dialogs.columns_dialog import ColumnsDialog

        ColumnsDialog(self, self.session).run()

    def _pick_data(self, key: str) -> None:
        if key:
            self.session.attempt(partial(pick_data, self.session, key))

    def _set_formula(self, text: str) -> None:
        self.session.edit(partial(set_recipe_field, "formula", value=text.strip()))

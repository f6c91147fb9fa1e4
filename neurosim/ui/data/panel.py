"""The Data panel: which data, how it is made, and how it is split."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import GENERATORS
from neurosim.data.split import UNUSED
from neurosim.lab.input_plane import has_plane
from neurosim.language import show, show_count, tr
from neurosim.project.settings.catalogue import CONTROLS
from neurosim.project.settings.data_setters import set_recipe_field
from neurosim.teaching.vocabulary import SET_NAMES
from neurosim.ui.data.augmentation import AugmentationPreview
from neurosim.ui.data.features import Features
from neurosim.ui.data.truth_table import TruthTable
from neurosim.ui.settings.form import Fold, SettingsForm
from neurosim.ui.settings.panels import SettingsPanel
from neurosim.ui.state.commands.data_edits import pick_data
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice, TextField


class DataPanel(SettingsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.choice = Choice(self._pick)
        self.credit = factory.label(style="faint")
        self.formula = TextField(self._type)
        tip = tr("A function of x, or for a truth table an expression such as: a and not b.")
        factory.described(self.formula, tr("Formula"), tip)
        self._formula = factory.holding(factory.row(factory.label(tr("Formula")), self.formula))
        self.forms = [
            SettingsForm(
                session,
                (
                    "count",
                    "noise",
                    "classes",
                    "data_seed",
                    "bipolar",
                    "telltale",
                    "tokens",
                    "vocabulary",
                    "pairs",
                    "left_out",
                    "past",
                    "relative",
                    "context",
                ),
            ),
            SettingsForm(session, ("validation", "test", "scale")),
            SettingsForm(
                session, ("augment_shift", "augment_rotate", "augment_flip", "augment_noise")
            ),
        ]
        self.truth_table, self.split = TruthTable(session), SplitBar(session)
        self.open = factory.button(tr("Open a data file…"), session.data_wanted.emit)
        self.columns = factory.button(
            tr("Inputs and targets…"),
            self._choose_columns,
            tr("Choose which columns the network sees, and which it predicts"),
        )
        self.features, self.preview = Features(session), AugmentationPreview(session)
        note = factory.label(tr("Only training rows are altered, anew in each epoch."), "faint")
        augmentation = factory.holding(factory.column(self.forms[2], self.preview, note))
        self.folds = {
            "features": Fold(tr("Features"), self.features),
            "augmentation": Fold(tr("Augmentation"), augmentation),
        }
        self.lay_out(
            factory.described(self.choice, tr("Data set"), tr("The examples to learn from.")),
            *(self.credit, self._formula, self.forms[0], self.truth_table),
            *(self.open, self.columns, self.split, self.forms[1], *self.folds.values()),
        )
        self._axes: object = None

    def refresh(self) -> None:
        if self._axes != (axes := self.session.plane.axes):
            self._axes, self._state = axes, None
        super().refresh()

    def present(self) -> None:
        session, data = self.session, self.session.project.data
        options = {key: tr(generator.title) for key, generator in GENERATORS.items()}
        options |= {key: tr(data_set.title) for key, data_set in DATA_SETS.items()}
        name = data.recipe.name if data.recipe else data.source
        name = name if name in options else ""
        self.choice.present(options if name else {"": tr("Own data")} | options, name)
        self.credit.setVisible(name in DATA_SETS)
        if name in DATA_SETS:
            self.credit.setText(f"{tr(DATA_SETS[name].credit)} · {tr(DATA_SETS[name].licence)}")
        self._formula.setVisible(name in GENERATORS and bool(GENERATORS[name].formula))
        self.formula.present(data.recipe.formula if data.recipe else "")
        for control in (self.choice, self.formula, self.open, self.columns):
            control.setEnabled(session.allows("edit_data"))
        self.columns.setVisible(not kind_ui(data).has_derived_columns)
        self.forms[0].refresh()
        self.split.setVisible(self.forms[1].refresh())
        self.split.update()
        self.truth_table.refresh()
        self._present_folds()

    def _present_folds(self) -> None:
        session, data = self.session, self.session.project.data
        augments = self.forms[2].refresh()
        used = {
            tr(CONTROLS[key].title): CONTROLS[key].get(session.project)
            for key in self.forms[2].fields
            if CONTROLS[key].applies(session.project)
        }
        amounts = [name if v is True else f"{name} {show(v)}" for name, v in used.items() if v]
        for key, applies, parts in (
            ("features", has_plane(data), data.features),
            ("augmentation", augments, amounts),
        ):
            self.folds[key].setVisible(applies and key not in session.hidden)
            self.folds[key].summary.setText(" · ".join(parts) or tr("Not in use"))
        self.features.refresh()
        self.preview.update()

    def _choose_columns(self) -> None:
        from neurosim.ui.data.previews import ColumnsDialog

        ColumnsDialog(self, self.session).run()

    def _pick(self, name: str) -> None:
        if name:
            self.session.attempt(partial(pick_data, self.session, name))

    def _type(self, text: str) -> None:
        self.session.edit(partial(set_recipe_field, "formula", value=text.strip()))


class SplitBar(QWidget):
    """How many examples each set has."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setFixedHeight(theme.ui(36))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, counts = theme.colours, self._session.snapshot.compiled.examples.counts[:UNUSED]
        shades = (
            (colours.ink, colours.card),
            (colours.accent, colours.on_accent),
            (colours.tint, colours.ink),
        )
        # A small set is drawn a little too wide, so that its name fits.
        shares = [max(count / sum(counts), 0.4) if count else 0 for count in counts]
        outline, left = QPainterPath(), 0.0
        outline.addRoundedRect(QRectF(self.rect()), 6, 6)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(outline)
            painter.setFont(theme.ui_font(11))
            for name, count, share, (fill, ink) in zip(
                SET_NAMES, counts, shares, shades, strict=False
            ):
                box = QRectF(left, 0, self.width() * share / sum(shares), self.height())
                painter.fillRect(box, theme.colour(fill))
                painter.setPen(theme.colour(ink))
                painter.drawText(
                    box,
                    Qt.AlignmentFlag.AlignCenter,
                    f"{tr(name)}\n{show_count(count)}" if count else "",
                )
                left = box.right()

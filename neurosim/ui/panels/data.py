"""The Data panel: which data, how it is made, and how it is split."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.data.generators import GENERATORS, generate, recipe_for
from neurosim.data.split import UNUSED
from neurosim.language import show_count, tr
from neurosim.project import edits
from neurosim.teaching.vocabulary import SET_NAMES
from neurosim.ui import theme, widgets
from neurosim.ui.panels.form import Form, labelled
from neurosim.ui.panels.settings import SettingsPanel
from neurosim.ui.panels.truth_table import TruthTable
from neurosim.ui.session import Session


class DataPanel(SettingsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.choice = widgets.Choice(self._pick)
        self.forms = [
            Form(session, ("count", "noise", "classes", "data_seed", "bipolar")),
            Form(session, ("validation", "test", "scale")),
        ]
        self.truth_table, self.split = TruthTable(session), SplitBar(session)
        self.open = widgets.button(tr("Open a data file…"), session.data_wanted.emit)
        self.lay_out(
            labelled(tr("Data set"), self.choice, tr("The examples to learn from.")),
            *(
                self.forms[0],
                self.truth_table,
                self.open,
                widgets.label(),
                self.split,
                self.forms[1],
            ),
        )

    def present(self) -> None:
        recipe = self.session.project.data.recipe
        options = {name: tr(generator.title) for name, generator in GENERATORS.items()}
        name = recipe.name if recipe and recipe.name in options else ""
        self.choice.present(options if name else {"": tr("Own data")} | options, name)
        for control in (self.choice, self.open):
            control.setEnabled(self.session.allows("edit_data"))
        self.forms[0].refresh()
        self.split.setVisible(self.forms[1].refresh())
        self.split.update()
        self.truth_table.refresh()

    def _pick(self, name: str) -> None:
        if name:
            data = generate(recipe_for(name))
            self.session.attempt(
                partial(self.session.edit, lambda project: edits.set_data(project, data))
            )


class SplitBar(QWidget):
    """How many examples each set has."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setFixedHeight(theme.px(36))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, counts = theme.colours, self._session.moment.problem.examples.counts[:UNUSED]
        shades = (
            (colours.ink, colours.card),
            (colours.accent, colours.on_accent),
            (colours.line, colours.ink),
        )
        # A small set is drawn a little too wide, so that its name fits.
        shares = [max(count / sum(counts), 0.4) if count else 0 for count in counts]
        outline, left = QPainterPath(), 0.0
        outline.addRoundedRect(QRectF(self.rect()), 6, 6)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(outline)
            painter.setFont(theme.font(11))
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

"""The dialogs that show a table column by column: before it is opened, and in the open project."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from neurosim.data.editing.roles import columns_of, with_columns
from neurosim.data.importing import ImportChoices, Kind, Role, Source, interpret
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError, tr, trn
from neurosim.project.presets.defaults import project_for
from neurosim.ui.data.columns import ColumnsSource
from neurosim.ui.data.questions import HeaderChoice, settled, with_header
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.fields import Choice, TextField


class DataDialog(QDialog):
    """What is refused is said in the dialog, which stays open with all that was chosen."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle(title)
        self.trouble = factory.label(style="bad")
        self.go = factory.button(verb, self.accept, style="primary")
        self._foot = factory.row(self.trouble, dialogs.buttons(self, self.go))
        self._foot.setStretch(0, 1)

    def lay_out(self, *parts: factory.Part) -> None:
        self.setLayout(factory.column(*parts, self._foot, spacing=10, margin=14))
        self.go.setFocus()

    def accept(self) -> None:
        def close() -> None:
            self.finish()
            self.done(QDialog.DialogCode.Accepted)

        self.attempt(close)

    def finish(self) -> None:
        raise NotImplementedError

    def present(self) -> None:
        raise NotImplementedError

    def attempt(self, action: Callable[[], object]) -> None:
        self.trouble.clear()
        try:
            action()
        except InputError as error:
            self.trouble.setText(error.cause)
        except waiting.Cancelled:
            pass
        self.present()

    def run(self) -> bool:
        self.present()
        accepted = bool(self.exec())
        self.deleteLater()
        return accepted


class _TableDialog(DataDialog):
    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent, title, verb)
        self.table = TableWidget()
        self.table.setAccessibleName(tr("Columns"))
        self.hint = factory.label(tr("Click a column's role or kind to change it."), "faint")
        self.resize(parent.window().size().boundedTo(QSize(theme.ui(940), theme.ui(580))))


class ColumnsDialog(_TableDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, tr("Columns"), tr("Apply"))
        self._session, self._data = session, session.project.data
        self.lay_out(self.hint, self.table)

    def present(self) -> None:
        data = self._data
        self.table.present(ColumnsSource(self.table, data, columns_of(data), self._change, False))

    def finish(self) -> None:
        change_data(self, self._session, self._data)

    def _change(self, roles: Mapping[str, Role], kinds: Mapping[str, Kind]) -> None:
        self._data = with_columns(self._data, roles, kinds)
        self.trouble.clear()
        self.present()


class ImportDialog(_TableDialog):
    """Once it is accepted, `bench` is a new project on the table."""

    open_project: OpenProject

    def __init__(self, parent: QWidget, source: Source, name: str) -> None:
        # Reading comes first, so that a table that is refused leaves no dialog holding its cells.
        first = settled(parent, name, source, partial(interpret, source), ImportChoices())
        super().__init__(parent, tr("How “{name}” is read", name=name), tr("Use this data"))
        self._source, self._name = source, name
        self.reading, self._choices = first
        self.count = factory.label(style="heading", wrap=False)
        self.sheet = Choice(lambda sheet: self._choose(ImportChoices(sheet=sheet)))
        self.header = HeaderChoice(lambda line: self._choose(with_header(self._choices, line)))
        self._header = factory.holding(
            factory.row(factory.label(tr("Header"), wrap=False), self.header)
        )
        self.totals = QCheckBox(tr("Skip the totals"))
        self.totals.clicked.connect(lambda on: self._set(totals=on))
        self.decimal = Choice(lambda mark: self._set(decimal=mark))
        self.missing, self.keep = (
            TextField(partial(self._set_words, key)) for key in ("missing", "keep")
        )
        self.missing.setPlaceholderText(tr("such as {word}", word="999"))
        self.keep.setPlaceholderText(tr("such as {word}", word="NA"))
        self.notes = factory.label()
        notes = factory.scrolling(factory.column(self.notes, None, margin=8), tr("Notes"))
        box = factory.holding(factory.column(notes), "box")
        box.setFixedHeight(theme.ui(104))
        self._sheet = _named(tr("Sheet"), self.sheet, tr("The sheet that holds the examples."))
        tip = tr("Switch it off if the rows that look like sums or means are examples.")
        self.series = QCheckBox(tr("A series in time"))
        self.series.clicked.connect(self._set_series)
        factory.described(
            self.series, self.series.text(), tr("Predict each value from those before it.")
        )
        options = factory.row(
            _named(tr("Decimal mark"), self.decimal, tr("What 1.234 and 1,234 mean.")),
            None,
            _named(
                tr("Also missing"),
                self.missing,
                tr("More words or numbers that mean a missing value, separated by semicolons."),
            ),
            None,
            _named(
                tr("Keep as written"),
                self.keep,
                tr("Real categories, such as NA for Naples, separated by semicolons."),
            ),
        )
        totals = factory.described(self.totals, self.totals.text(), tip)
        top = factory.row(
            self.count, None, self.series, totals, self._sheet, self._header, spacing=16
        )
        self.lay_out(top, self.hint, self.table, options, box)

    def present(self) -> None:
        reading, choices = self.reading, self._choices
        rows = trn("{n} row", "{n} rows", len(reading.data.rows))
        self.count.setText(f"{rows} · {trn('{n} column', '{n} columns', len(reading.columns))}")
        self._sheet.setVisible(len(reading.sheets) > 1)
        self.sheet.present({name: name for name in reading.sheets}, reading.sheet)
        grid = self._source[reading.sheet]
        self.header.offer(grid, reading.header or 0)
        self._header.setVisible(not grid.declared)
        self.totals.setVisible(reading.has_totals or choices.totals is not None)
        self.totals.setChecked(reading.has_totals)
        marks = {None: tr("as the cells show"), ".": "1.5", ",": "1,5"}
        self.decimal.present(marks, choices.decimal)
        self.missing.present("; ".join(choices.missing))
        self.keep.present("; ".join(choices.keep))
        self.notes.setText("\n".join(reading.notes))
        data = reading.data
        self.series.setVisible(reading.is_about_time or choices.past is not None)
        self.series.setChecked(data.kind == "series")
        kind = kind_ui(data)
        self.hint.setVisible(not kind.has_derived_columns)
        columns = kind.previewed_columns(data, reading.columns)
        source = ColumnsSource(self.table, data, columns, self._change, True)
        self.table.present(source)

    def finish(self) -> None:
        def prepare(progress: waiting.Progress) -> OpenProject:
            open_project = OpenProject.of(project_for(self.reading.data, self._name))
            progress(1)
            return open_project

        self.open_project = waiting.wait_for(self, tr("Preparing the data…"), prepare)

    def _read(self, choices: ImportChoices) -> None:
        work = partial(interpret, self._source)
        self.reading, self._choices = settled(
            self, self._name, self._source, work, choices, insist=False
        )

    def _choose(self, choices: ImportChoices) -> None:
        self.attempt(partial(self._read, choices))

    def _set(self, **changes: Any) -> None:
        self._choose(self._choices.but(**changes))

    def _set_series(self, is_on: bool) -> None:
        """Ticking the box asks again which column, or which of several series, to forecast."""
        self._set(past=None if is_on else 0, targets=(), roles={}, where={})

    def _set_words(self, key: str, text: str) -> None:
        words = tuple(filter(None, map(str.strip, text.split(";"))))
        # Reading may open a dialog, which takes the focus and would commit the field again.
        getattr(self, key).setModified(False)
        self._set(**{key: words})

    def _change(self, roles: Mapping[str, Role], kinds: Mapping[str, Kind]) -> None:
        chosen = {**self._choices.roles, **roles}
        former = self.reading.data.targets
        if any(role == "target" and name not in former for name, role in roles.items()):
            # A former target gets its usual role, in case it only renames the new one.
            chosen = {k: role for k, role in chosen.items() if k not in former or role == "target"}
        self._set(roles=chosen, kinds={**self._choices.kinds, **kinds})


def _named(name: str, field: QWidget, tip: str) -> QWidget:
    field.setFixedWidth(theme.ui(150))
    label = factory.label(name, wrap=False)
    return factory.holding(factory.row(label, factory.described(field, name, tip)))

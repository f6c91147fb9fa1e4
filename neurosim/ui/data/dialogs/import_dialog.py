"""The dialog that shows how a table's file is read, before it is opened."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from neurosim.data.importing import ImportChoices, Kind, Role, Source, interpret
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr, trn
from neurosim.project.presets.defaults import project_for
from neurosim.ui.data.dialogs.columns import ColumnsSource
from neurosim.ui.data.dialogs.columns_dialog import TableDialog
from neurosim.ui.data.dialogs.questions import HeaderChoice, read_with_questions, with_header
from neurosim.ui.state.commands.data_edits import prepare_data
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice, TextField


class ImportDialog(TableDialog):
    """Previews a table, and reads it again whenever the user changes a choice.

    Once it is accepted, `open_project` is a new project on the table.
    """

    open_project: OpenProject

    def __init__(self, parent: QWidget, source: Source, name: str) -> None:
        # Reading comes first, so that a table that is refused leaves no dialog holding its cells.
        read = partial(interpret, source)
        reading, choices = read_with_questions(parent, name, source, read, ImportChoices())
        super().__init__(parent, tr("How “{name}” is read", name=name), tr("Use this data"))
        self._source = source
        self._name = name
        self.reading = reading
        self._choices = choices

        self.notes = factory.label()
        notes_area = factory.scrolling(factory.column(self.notes, None, margin=8), tr("Notes"))
        notes_box = factory.container(factory.column(notes_area), "box")
        notes_box.setFixedHeight(theme.control_px(104))
        self.lay_out(self._table_options(), self.hint, self.table, self._cell_options(), notes_box)

    def _table_options(self) -> factory.Part:
        """Make the row of choices about where the table is in the file, and what it is."""
        self.count = factory.label(style="heading", wrap=False)

        self.series = QCheckBox(tr("A series in time"))
        self.series.clicked.connect(self._set_series)
        tip = tr("Predict each value from those before it.")
        factory.with_name_and_tip(self.series, self.series.text(), tip)

        self.totals = QCheckBox(tr("Skip the totals"))
        self.totals.clicked.connect(lambda is_on: self._change_choices(totals=is_on))
        tip = tr("Switch it off if the rows that look like sums or means are examples.")
        factory.with_name_and_tip(self.totals, self.totals.text(), tip)

        self.sheet = Choice(lambda sheet: self._read_again(ImportChoices(sheet=sheet)))
        tip = tr("The sheet that holds the examples.")
        self._sheet_box = _labelled(tr("Sheet"), self.sheet, tip)

        self.header = HeaderChoice(lambda line: self._read_again(with_header(self._choices, line)))
        name = factory.label(tr("Header"), wrap=False)
        self._header_box = factory.container(factory.row(name, self.header))

        parts = self.series, self.totals, self._sheet_box, self._header_box
        return factory.row(self.count, None, *parts, spacing=16)

    def _cell_options(self) -> factory.Part:
        """Make the row of choices about how single cells are read."""
        self.decimal = Choice(lambda mark: self._change_choices(decimal=mark))
        decimal = _labelled(tr("Decimal mark"), self.decimal, tr("What 1.234 and 1,234 mean."))

        self.missing = self._word_list("missing", example="999")
        tip = tr("More words or numbers that mean a missing value, separated by semicolons.")
        missing = _labelled(tr("Also missing"), self.missing, tip)

        self.keep = self._word_list("keep", example="NA")
        tip = tr("Real categories, such as NA for Naples, separated by semicolons.")
        keep = _labelled(tr("Keep as written"), self.keep, tip)
        return factory.row(decimal, None, missing, None, keep)

    def _word_list(self, key: str, example: str) -> TextField:
        """Return a field for the words, between semicolons, of this key of `ImportChoices`."""

        def commit(text: str) -> None:
            words = tuple(word.strip() for word in text.split(";") if word.strip())
            # Reading may open a dialog, which takes the focus and would commit the field again.
            field.setModified(False)
            self._change_choices(**{key: words})

        field = TextField(commit)
        field.setPlaceholderText(tr("such as {word}", word=example))
        return field

    def present(self) -> None:
        self._present_table_options()
        marks = {None: tr("as the cells show"), ".": "1.5", ",": "1,5"}
        self.decimal.present(marks, self._choices.decimal)
        self.missing.present("; ".join(self._choices.missing))
        self.keep.present("; ".join(self._choices.keep))
        self.notes.setText("\n".join(self.reading.notes))

        data = self.reading.data
        kind = kind_ui(data)
        self.hint.setVisible(not kind.has_derived_columns)
        columns = kind.previewed_columns(data, self.reading.columns)
        source = ColumnsSource(self.table, data, columns, self._change_columns, has_file=True)
        self.table.present(source)

    def _present_table_options(self) -> None:
        reading = self.reading
        rows = trn("{n} row", "{n} rows", len(reading.data.rows))
        columns = trn("{n} column", "{n} columns", len(reading.columns))
        self.count.setText(f"{rows} · {columns}")
        self._sheet_box.setVisible(len(reading.sheets) > 1)
        self.sheet.present({name: name for name in reading.sheets}, reading.sheet)
        grid = self._source[reading.sheet]
        self.header.offer(grid, reading.header or 0)
        self._header_box.setVisible(not grid.declared)
        self.totals.setVisible(reading.has_totals or self._choices.totals is not None)
        self.totals.setChecked(reading.has_totals)
        self.series.setVisible(reading.is_about_time or self._choices.past is not None)
        self.series.setChecked(reading.data.kind == "series")

    def finish(self) -> None:
        self.open_project = prepare_data(
            self, lambda: OpenProject.of(project_for(self.reading.data, self._name))
        )

    def _read_again(self, choices: ImportChoices) -> None:
        """Read the file with these choices. If it is refused, the earlier ones stay."""

        def read() -> None:
            work = partial(interpret, self._source)
            self.reading, self._choices = read_with_questions(
                self, self._name, self._source, work, choices, offer_other_header=False
            )

        self.attempt(read)

    def _change_choices(self, **changes: Any) -> None:
        self._read_again(self._choices.but(**changes))

    def _set_series(self, is_on: bool) -> None:
        # Ticking the box asks again which column, or which of several series, to forecast.
        self._change_choices(past=None if is_on else 0, targets=(), roles={}, where={})

    def _change_columns(self, roles: Mapping[str, Role], kinds: Mapping[str, Kind]) -> None:
        all_roles = {**self._choices.roles, **roles}
        old_targets = self.reading.data.targets
        if any(role == "target" and name not in old_targets for name, role in roles.items()):
            # A former target gets its usual role, in case it only renames the new one.
            all_roles = {
                name: role
                for name, role in all_roles.items()
                if name not in old_targets or role == "target"
            }
        self._change_choices(roles=all_roles, kinds={**self._choices.kinds, **kinds})


def _labelled(name: str, field: QWidget, tip: str) -> QWidget:
    field.setFixedWidth(theme.control_px(150))
    label = factory.label(name, wrap=False)
    return factory.container(factory.row(label, factory.with_name_and_tip(field, name, tip)))

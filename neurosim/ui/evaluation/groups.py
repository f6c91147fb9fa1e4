"""The scores of each group of a column's values, with the groups' sizes."""

from itertools import islice

from neurosim.data.columns import pretty
from neurosim.data.targets import Target
from neurosim.lab.evaluation.metrics import (
    ClassCounts,
    GroupScores,
    grouping_columns,
    groups,
    score,
)
from neurosim.language import show, show_count, show_percent, tr
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import SetChoice
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, TableSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import flat_choice

_MOST_GROUPS, _MOST_COLUMNS = 50, 200
# A group is marked if it does so much worse than all together.
_WORSE = 0.1


class _Groups(TableSource):
    """The last row is of all the groups together."""

    pinned = (0,)

    def __init__(self, each: list[GroupScores], target: Target, judged: str) -> None:
        self._groups, self._is_class, self.rows = each, bool(target.levels), len(each)
        self.titles = [tr("Group"), tr("Training rows"), judged]
        self.titles.append(tr("Accuracy") if target.levels else tr("Typical error"))
        if len(target.classes) == 2:
            self.titles += [tr("“{name}” found", name=target.classes[1][:16]), tr("False alarms")]
        self.samples = [
            max((k.name for k in each), key=len)[:24],
            *["88,888"] * 2,
            *["88.8% (88 / 888)"] * 3,
        ][: len(self.titles)]

    def cell(self, row: int, column: int) -> CellContent:
        group, whole = self._groups[row], self._groups[-1]
        if column < 3:
            text = (group.name, show_count(group.learned), show_count(len(group.actual)))[column]
            return CellContent(text, bold=group is whole, verbatim=not column)
        (value, text), (usual, _) = self._score(group, column), self._score(whole, column)
        if value is None or usual is None:
            return CellContent("—", ink=theme.colours.faint)
        harm = (usual - value) * (-1 if column == 5 else 1)
        is_worse = harm > _WORSE if self._is_class else value > 1.5 * usual
        fill = theme.colour(theme.colours.negative, 0.2) if is_worse else None
        return CellContent(text, (value,), fill=fill, bold=group is whole)

    def _score(self, group: GroupScores, column: int) -> tuple[float | None, str]:
        if not len(group.actual):
            return None, ""
        if column == 3:
            value = score(group.actual, group.predicted, self._is_class)
            return value, show_percent(value) if self._is_class else show(value)
        tally = ClassCounts.of(group.actual, group.predicted, 1)
        share, part, rest = (
            (tally.recall, tally.found, tally.missed)
            if column == 4
            else (tally.alarm_rate, tally.false_alarms, tally.others)
        )
        return share, f"{show_percent(share or 0)} ({part} / {part + rest})"


class GroupsView(View):
    rest_seconds = 0.25

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = SetChoice(session, self.refresh, lambda k: k.levels or len(k.columns) == 1)
        self.column = flat_choice(
            self._choose, tr("Groups by"), tr("The column that makes the groups.")
        )
        self.picture = self.table = TableWidget()
        self.table.setAccessibleName(tr("Groups"))
        self.corner, self.note = (
            copy_button(self.table, session.say),
            factory.label(style="faint", wrap=False),
        )
        title = factory.label(tr("Groups by"), "faint", wrap=False)
        top = factory.row(title, self.column, self.scope, None, self.note, margin=4)
        self.setLayout(factory.column(top, self.table, spacing=0))
        self._wanted = ""

    def refresh(self) -> None:
        compiled, found = self.session.snapshot.compiled, self.scope.outcomes()
        data = compiled.project.data
        columns = {data.columns[k]: k for k in grouping_columns(data)[:_MOST_COLUMNS]}
        name = self._wanted if self._wanted in columns else next(iter(columns))
        self.column.present({each: pretty(each) for each in columns}, name)
        each = [*islice(groups(compiled, found, columns[name]), _MOST_GROUPS + 1)]
        is_cut = len(each) > _MOST_GROUPS
        self.note.setText(tr("only the first {n} groups", n=_MOST_GROUPS) if is_cut else "")
        whole = GroupScores(tr("All"), compiled.training_count, found.actual, found.predicted)
        self.table.present(
            _Groups([*each[:_MOST_GROUPS], whole], self.scope.target, tr("Judged on"))
        )

    def _choose(self, name: str) -> None:
        self._wanted = name
        self.refresh()

"""A table of the network's scores for each group of examples, such as men and women.

The user chooses the column whose values make the groups. A score that is much worse than that of
all the groups together is shaded, since the overall score would hide it.
"""

from itertools import islice

from neurosim.data.columns import textbook_name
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
from neurosim.ui.tables.source import CellContent, CellSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import flat_choice

_MOST_GROUPS = 50
_MOST_COLUMNS_LISTED = 200
# A group's score is shaded if it is a share that is worse by this much, or an error that is this
# many times as large.
_WORSE_BY_SHARE = 0.1
_WORSE_BY_FACTOR = 1.5
# These are the table's columns. The last two appear only for a target with two classes.
_NAME, _TRAINING_ROWS, _SCORED_ROWS, _SCORE, _RECALL, _FALSE_ALARMS = range(6)


class GroupsView(View):
    """Shows the table, under the lists that choose the grouping column, the set and the target."""

    rest_seconds = 0.25

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The name of the grouping column that the user chose.
        self._wanted = ""
        self.scope = SetChoice(
            session,
            changed=self.refresh,
            can_show=lambda target: target.is_class or len(target.columns) == 1,
        )
        self.column = flat_choice(
            self._choose_column, tr("Groups by"), tr("The column that makes the groups.")
        )
        self.table = TableWidget()
        self.table.setAccessibleName(tr("Groups"))
        self.picture = self.table
        self.corner = copy_button(self.table, session.say)
        self.note = factory.label(style="faint", wrap=False)
        title = factory.label(tr("Groups by"), "faint", wrap=False)
        top = factory.row(title, self.column, self.scope, None, self.note, margin=4)
        self.setLayout(factory.column(top, self.table, spacing=0))

    def refresh(self) -> None:
        compiled = self.session.snapshot.compiled
        predictions = self.scope.outcomes()
        column = self._refresh_column_choice()
        # One more is taken than can be shown, to learn whether there are too many.
        first_groups = list(islice(groups(compiled, predictions, column), _MOST_GROUPS + 1))
        has_too_many = len(first_groups) > _MOST_GROUPS
        self.note.setText(tr("only the first {n} groups", n=_MOST_GROUPS) if has_too_many else "")
        overall = GroupScores(
            tr("All"), compiled.training_count, predictions.actual, predictions.predicted
        )
        self.table.present(_GroupsSource(first_groups[:_MOST_GROUPS], overall, self.scope.target))

    def _refresh_column_choice(self) -> int:
        """List the columns that can make groups, and return the index of the chosen one."""
        data = self.session.snapshot.compiled.project.data
        columns = {
            data.columns[column]: column for column in grouping_columns(data)[:_MOST_COLUMNS_LISTED]
        }
        chosen = self._wanted if self._wanted in columns else next(iter(columns))
        self.column.present({name: textbook_name(name) for name in columns}, chosen)
        return columns[chosen]

    def _choose_column(self, name: str) -> None:
        self._wanted = name
        self.refresh()


class _GroupsSource(CellSource):
    """A row for each group, and a last row in bold for all of them together."""

    pinned = (_NAME,)

    def __init__(self, shown: list[GroupScores], overall: GroupScores, target: Target) -> None:
        self._groups = [*shown, overall]
        self._overall = overall
        self._has_classes = target.is_class
        self.rows = len(self._groups)

        score_titles = [tr("Accuracy") if self._has_classes else tr("Typical error")]
        if len(target.classes) == 2:
            score_titles += [tr("“{name}” found", name=target.classes[1][:16]), tr("False alarms")]
        self.titles = [tr("Group"), tr("Training rows"), tr("Judged on"), *score_titles]
        longest_name = max((group.name for group in self._groups), key=len)[:24]
        self.samples = [longest_name, "88,888", "88,888", *["88.8% (88 / 888)"] * len(score_titles)]

    def cell(self, row: int, column: int) -> CellContent:
        group = self._groups[row]
        is_overall = group is self._overall
        if column == _NAME:
            return CellContent(group.name, bold=is_overall, verbatim=True)
        if column == _TRAINING_ROWS:
            return CellContent(show_count(group.learned), bold=is_overall)
        if column == _SCORED_ROWS:
            return CellContent(show_count(len(group.actual)), bold=is_overall)

        value, text = self._score(group, column)
        overall_value, _ = self._score(self._overall, column)
        if value is None or overall_value is None:
            return CellContent("—", ink=theme.colours.faint)
        is_much_worse = self._is_much_worse(value, overall_value, column)
        fill = theme.colour(theme.colours.negative, 0.2) if is_much_worse else None
        return CellContent(text, (value,), fill=fill, bold=is_overall)

    def _score(self, group: GroupScores, column: int) -> tuple[float | None, str]:
        """Return a group's score for a column of the table, or None, and its text."""
        if not len(group.actual):
            return None, ""
        if column == _SCORE:
            value = score(group.actual, group.predicted, self._has_classes)
            return value, show_percent(value) if self._has_classes else show(value)
        counts = ClassCounts.of(group.actual, group.predicted, positive_class=1)
        if column == _RECALL:
            return counts.recall, _share_text(counts.recall, counts.found, counts.missed)
        return counts.alarm_rate, _share_text(counts.alarm_rate, counts.false_alarms, counts.others)

    def _is_much_worse(self, value: float, overall_value: float, column: int) -> bool:
        if not self._has_classes:
            return value > _WORSE_BY_FACTOR * overall_value
        if column == _FALSE_ALARMS:
            return value - overall_value > _WORSE_BY_SHARE
        return overall_value - value > _WORSE_BY_SHARE


def _share_text(share: float | None, part: int, rest: int) -> str:
    """Return a share with the counts behind it, such as "75% (3 / 4)"."""
    return f"{show_percent(share or 0)} ({part} / {part + rest})"

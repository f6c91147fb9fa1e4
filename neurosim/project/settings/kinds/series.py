"""The settings that say what a series' next value is predicted from."""

from operator import attrgetter

from neurosim.data.series.data import SeriesData
from neurosim.language import InputError, tr, tr_noop
from neurosim.project.schema.document import Project
from neurosim.project.settings.data_setters import with_new_inputs
from neurosim.project.settings.setting import Setting
from neurosim.project.settings.value_types import SWITCH, WHOLE_NUMBER


def set_past(project: Project, past: int) -> Project:
    """Predict each value of a series from this many before it. Other data accepts only 0."""
    data = project.data
    if not isinstance(data, SeriesData):
        if past == 0:
            return project
        raise InputError(tr("The data is no series."))
    if past == data.series.past:
        return project
    return with_new_inputs(project, data.with_past(past, data.series.relative))


def set_relative(project: Project, relative: bool) -> Project:
    """Choose whether the values of a series are measured from the latest one."""
    data = project.data
    assert isinstance(data, SeriesData)
    return with_new_inputs(project, data.with_past(data.series.past, relative))


def _has_series(project: Project) -> bool:
    return isinstance(project.data, SeriesData)


def _past(project: Project) -> int | None:
    return project.data.series.past if isinstance(project.data, SeriesData) else None


SETTINGS: tuple[Setting, ...] = (
    Setting(
        key="past",
        title=tr_noop("Values to look back at"),
        value_type=WHOLE_NUMBER,
        getter=_past,
        setter=set_past,
        applies=_has_series,
        help=tr_noop("predict a series' next value from the N before it"),
        tip=tr_noop("Each value is predicted from so many before it."),
        trial_values="1,3,12",
        can_try=_has_series,
    ),
    Setting(
        key="relative",
        title=tr_noop("Predict the change"),
        value_type=SWITCH,
        getter=attrgetter("data.series.relative"),
        setter=set_relative,
        applies=_has_series,
        tip=tr_noop("Measure each value from the latest. A series that only grows needs this."),
    ),
)

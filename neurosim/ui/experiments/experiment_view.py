"""The base class of the Race and Tuning panes: the form, the start button and the progress bar.

The form has a line for each setting to try, with a field for its values. A "candidate" is one
combination of those values. The form's contents and the job live in an `ExperimentState`.
"""

import re
from collections.abc import Iterable
from functools import partial
from typing import Generic

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QProgressBar, QWidget

from neurosim.lab.experiments.trials import Candidate, read_trials, read_values
from neurosim.lab.score_texts import progress_text
from neurosim.language import read_whole, show_count, tr, translation
from neurosim.project.settings.catalogue import TRIAL_SETTINGS
from neurosim.ui.experiments.experiment_state import (
    AnyJob,
    ExperimentState,
    restart_with,
    values_text,
)
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice, TextField

_PROGRESS_STEPS = 1000
# A lesson that locks the layers also forbids taking over a value of one of these settings.
_LAYER_SETTINGS = ("hidden", "layers", "width", "activation", "model", "filters")


class ExperimentView(View, Generic[AnyJob]):
    """Makes the shared controls. A subclass lays them out, makes the job and shows its results."""

    # The settings that this kind of experiment cannot try.
    excluded_settings: tuple[str, ...] = ()

    def __init__(
        self, session: Session, experiment: ExperimentState[AnyJob], start_label: str, tip: str
    ) -> None:
        super().__init__(session)
        self.experiment = experiment
        self._start_label = start_label
        # The field of each setting's values, and the field of each whole number, by name.
        self.values: dict[str, TextField] = {}
        self.numbers: dict[str, TextField] = {}
        self.form = factory.Slot()
        self.add_setting_button = factory.menu_tool(
            tr("Add a setting"),
            self._fill_settings_menu,
            tr("Try one more setting, in every combination"),
        )
        self.button = factory.button(
            start_label, partial(session.attempt, self._start_or_cancel), tip, "primary"
        )
        self.progress_bar = QProgressBar(textVisible=False, maximum=_PROGRESS_STEPS)
        self.progress_bar.setAccessibleName(tr("Progress"))
        self.status = factory.label(style="faint")
        experiment.changed.connect(self._on_progress)

    @property
    def finished(self) -> bool:
        """Whether the job on show ran to its end."""
        return self.experiment.finished

    def make_job(self) -> AnyJob:
        """Return a job, not yet started, for what the form holds."""
        raise NotImplementedError

    def preset(self, texts: Iterable[str], **numbers: int) -> None:
        """Fill in the form from texts such as "rate=0.03,0.1"."""
        self.experiment.preset(texts, **numbers)

    def start(self) -> None:
        """Start a job, unless a field that is still being typed in holds something wrong."""
        if all(field.commit() for field in (*self.values.values(), *self.numbers.values())):
            self.session.say("")
            self.experiment.start(self.make_job())

    def use(self, candidate: Candidate) -> None:
        """Give the project a candidate's settings, and train it from the start."""
        self.session.attempt(lambda: restart_with(self.session, candidate.applied))

    def may_use(self, candidate: Candidate) -> bool:
        """Return whether the lesson, if any, lets the user change a candidate's settings."""
        permissions = list(candidate.texts)
        if any(name in _LAYER_SETTINGS for name in candidate.texts):
            permissions.append("edit_layers")
        return all(map(self.session.allows, permissions))

    def number_field(self, name: str, label: str, tip: str) -> QWidget:
        """Return a labelled field for one of the form's whole numbers. Empty stands for 0."""

        def accept(text: str) -> None:
            self.experiment.fill_in(None, **{name: read_whole(text.strip() or "0")})
            self.refresh()

        field = factory.with_name_and_tip(TextField(accept), label, tip)
        field.setFixedWidth(theme.control_px(62))
        self.numbers[name] = field
        return factory.container(factory.row(factory.label(label, wrap=False), field))

    def showEvent(self, event: QShowEvent) -> None:
        # The experiment watches the window, so that its job ends when the window closes.
        self.window().installEventFilter(self.experiment)
        super().showEvent(event)

    def refresh(self) -> None:
        experiment = self.experiment
        job = experiment.job
        if list(self.values) != list(experiment.typed):
            self._rebuild_form()
        for name, field in self.values.items():
            field.present(experiment.typed[name])
        for name, field in self.numbers.items():
            number = experiment.numbers[name]
            field.present(show_count(number) if number else "")
        factory.relabel(self.button, tr("Cancel") if experiment.running else self._start_label)
        self.button.setEnabled(experiment.running or self.session.allows("train"))
        self.progress_bar.setVisible(experiment.running)
        self.progress_bar.setValue(round(_PROGRESS_STEPS * job.share) if job else 0)
        self.status.setText(progress_text(job) if job else "")

    def _on_progress(self) -> None:
        if self.isVisible():
            self.refresh()

    def _start_or_cancel(self) -> None:
        if self.experiment.running:
            self.experiment.stop()
        else:
            self.start()

    def _rebuild_form(self) -> None:
        self.values = {}
        lines = [self._make_line(name) for name in self.experiment.typed]
        self.form.fill(factory.container(factory.column(*lines, spacing=4)))

    def _make_line(self, name: str) -> QBoxLayout:
        """Return a setting's line: a list to swap it, its values, and a button to remove it."""
        choice = Choice(partial(self._replace_setting, name))
        choice.present(self._offered_settings(including=name), name)
        choice.setFixedWidth(theme.control_px(160))
        factory.with_name_and_tip(
            choice, tr("Setting to try"), tr("The setting whose values are compared")
        )

        tip = tr(
            "The values to try, such as {example}. After @, a value may give its own rate.",
            example=_default_values(name),
        )
        title = tr(TRIAL_SETTINGS[name].title_in_trials)
        self.values[name] = factory.with_name_and_tip(
            TextField(partial(self._set_values, name)), title, tip
        )

        remove = factory.tool_button(
            "×", partial(self._remove_setting, name), tr("Do not try this setting")
        )
        remove.setEnabled(len(self.experiment.typed) > 1)
        return factory.row(choice, self.values[name], remove, spacing=4)

    def _offered_settings(self, including: str = "") -> dict[str, str]:
        """Return the titles, by name, of the settings that could be added to the form."""
        project = self.session.project
        unavailable = {*self.excluded_settings, *self.experiment.typed}
        return {
            name: tr(setting.title_in_trials)
            for name, setting in TRIAL_SETTINGS.items()
            if name == including or (setting.can_try(project) and name not in unavailable)
        }

    def _fill_settings_menu(self, menu: QMenu) -> None:
        for name, title in self._offered_settings().items():
            factory.entry(menu, title, partial(self._add_setting, name))

    def _add_setting(self, name: str) -> None:
        self._set_lines(self.experiment.typed | {name: _default_values(name)})
        self.values[name].setFocus()

    def _remove_setting(self, removed: str) -> None:
        typed = self.experiment.typed
        self._set_lines({name: text for name, text in typed.items() if name != removed})
        self.add_setting_button.setFocus()

    def _replace_setting(self, old: str, new: str) -> None:
        """Put a setting, with its default values, on the line that another has."""
        if old == new:
            return
        lines = {}
        for name, text in self.experiment.typed.items():
            if name == old:
                lines[new] = _default_values(new)
            else:
                lines[name] = text
        self._set_lines(lines)
        self.values[new].setFocus()

    def _set_values(self, name: str, text: str) -> None:
        """Take the text that was typed as a setting's values, or raise `InputError`."""
        if translation.current().decimal_mark == "," and re.fullmatch(r"\s*0,[0-9]+\s*", text):
            # The semicolon makes "0,5" one number, instead of the two values 0 and 5.
            text += ";"
        # This is called only to check the text.
        read_trials([f"{name}={text}"])
        self._set_lines(self.experiment.typed | {name: text})

    def _set_lines(self, lines: dict[str, str]) -> None:
        self.experiment.fill_in(lines)
        self.refresh()


def _default_values(setting: str) -> str:
    """Return the usual values to try for a setting, as the user would type them."""
    return values_text(read_values(TRIAL_SETTINGS[setting].trial_values))

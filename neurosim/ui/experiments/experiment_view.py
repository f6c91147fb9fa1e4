"""What Race and Tuning share: the settings to try, and starting and following the work."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Generic

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QProgressBar, QWidget

from neurosim.lab.experiments.trials import Candidate, read_trials, read_values
from neurosim.lab.score_texts import progress_text
from neurosim.language import read_whole, show_count, tr, translation
from neurosim.project.settings.catalogue import TRIAL_SETTINGS
from neurosim.ui.experiments.experiment_state import AnyJob, ExperimentState, listed, restart_with
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice, TextField


class ExperimentView(View, Generic[AnyJob]):
    # Settings that cannot be tried here.
    left_out: tuple[str, ...] = ()

    def __init__(
        self, session: Session, experiment: ExperimentState[AnyJob], verb: str, tip: str
    ) -> None:
        super().__init__(session)
        self.experiment, self._verb = experiment, verb
        self.values: dict[str, TextField] = {}
        self.numbers: dict[str, TextField] = {}
        self.form = factory.Slot()
        self.more = factory.menu_tool(
            tr("Add a setting"), self._fill_more, tr("Try one more setting, in every combination")
        )
        self.button = factory.button(verb, partial(session.attempt, self._toggle), tip, "primary")
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName(tr("Progress"))
        self.status = factory.label(style="faint")
        experiment.changed.connect(self._on_progress)

    def preset(self, texts: Iterable[str], **numbers: int) -> None:
        self.experiment.preset(texts, **numbers)

    @property
    def finished(self) -> bool:
        return self.experiment.finished

    def make_job(self) -> AnyJob:
        raise NotImplementedError

    def start(self) -> None:
        # A value that is still being typed counts.
        if all(field.commit() for field in (*self.values.values(), *self.numbers.values())):
            self.session.say("")
            self.experiment.start(self.make_job())

    def use(self, candidate: Candidate) -> None:
        self.session.attempt(lambda: restart_with(self.session, candidate.applied))

    def may_use(self, candidate: Candidate) -> bool:
        reshapes = not candidate.texts.keys().isdisjoint(
            ("hidden", "layers", "width", "activation", "model", "filters")
        )
        return all(
            map(self.session.allows, [*candidate.texts, *(["edit_layers"] if reshapes else [])])
        )

    def number_field(self, key: str, name: str, tip: str) -> QWidget:
        def accept(text: str) -> None:
            self.experiment.fill_in(None, **{key: read_whole(text.strip() or "0")})
            self.refresh()

        field = self.numbers[key] = factory.described(TextField(accept), name, tip)
        field.setFixedWidth(theme.ui(62))
        return factory.holding(factory.row(factory.label(name, wrap=False), field))

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self.experiment)
        super().showEvent(event)

    def refresh(self) -> None:
        experiment, job = self.experiment, self.experiment.job
        if list(self.values) != list(experiment.typed):
            self._make_lines()
        for name, field in self.values.items():
            field.present(experiment.typed[name])
        for key, field in self.numbers.items():
            field.present(show_count(experiment.numbers[key]) if experiment.numbers[key] else "")
        factory.relabel(self.button, tr("Cancel") if experiment.running else self._verb)
        self.button.setEnabled(experiment.running or self.session.allows("train"))
        self.bar.setVisible(experiment.running)
        self.bar.setValue(round(1000 * job.share) if job else 0)
        self.status.setText(progress_text(job) if job else "")

    def _on_progress(self) -> None:
        if self.isVisible():
            self.refresh()

    def _toggle(self) -> None:
        if self.experiment.running:
            self.experiment.stop()
        else:
            self.start()

    def _offered(self, beside: str = "") -> dict[str, str]:
        project = self.session.project
        unavailable = {*self.left_out, *self.experiment.typed}
        return {
            name: tr(setting.title_in_trials)
            for name, setting in TRIAL_SETTINGS.items()
            if name == beside or (setting.can_try(project) and name not in unavailable)
        }

    def _fill_more(self, menu: QMenu) -> None:
        for name, title in self._offered().items():
            factory.entry(menu, title, partial(self._swap, "", name))

    def _swap(self, old: str, new: str) -> None:
        """Put one setting in another's place. An empty name adds one, or removes one."""
        if old != new:
            usual = listed(read_values(TRIAL_SETTINGS[new].trial_values)) if new else ""
            lines = {**self.experiment.typed, "": ""}.items()
            swapped = dict((new, usual) if name == old else (name, text) for name, text in lines)
            self.experiment.fill_in({name: text for name, text in swapped.items() if name})
            self.refresh()
            (self.values[new] if new else self.more).setFocus()

    def _accept(self, name: str, text: str) -> None:
        if translation.current().decimal_mark == "," and re.fullmatch(r"\s*0,[0-9]+\s*", text):
            text += ";"
        read_trials([f"{name}={text}"])
        self.experiment.fill_in(self.experiment.typed | {name: text})
        self.refresh()

    def _make_lines(self) -> None:
        self.values, lines = {}, []
        for name in self.experiment.typed:
            title = tr(TRIAL_SETTINGS[name].title_in_trials)
            choice = Choice(partial(self._swap, name))
            choice.present(self._offered(name), name)
            choice.setFixedWidth(theme.ui(160))
            factory.described(
                choice, tr("Setting to try"), tr("The setting whose values are compared")
            )
            tip = tr(
                "The values to try, such as {example}. After @, a value may give its own rate.",
                example=listed(read_values(TRIAL_SETTINGS[name].trial_values)),
            )
            field = factory.described(TextField(partial(self._accept, name)), title, tip)
            remove = factory.tool("×", partial(self._swap, name, ""), tr("Do not try this setting"))
            remove.setEnabled(len(self.experiment.typed) > 1)
            self.values[name] = field
            lines.append(factory.row(choice, field, remove, spacing=4))
        self.form.fill(factory.holding(factory.column(*lines, spacing=4)))

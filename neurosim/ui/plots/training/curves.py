"""Loss, accuracy and errors, epoch by epoch. A click goes to that epoch."""

import math
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.baseline_scores import baselines
from neurosim.lab.evaluation.kinds.table import Baseline
from neurosim.lab.runs.history import ACCURACY, HEADS, LOSS, MISTAKES
from neurosim.lab.runs.run_scores import Scores, uses_threshold
from neurosim.lab.runs.scoring import is_sampled, sample_sizes
from neurosim.lab.runs.stages import Position
from neurosim.lab.score_texts import marked, threshold_text
from neurosim.language import show, show_count, show_percent, tr, trn
from neurosim.teaching.vocabulary import SET_NAMES
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing, downsample
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import flat_choice


def epochs_shown(epochs: int, limit: int) -> float:
    """The end of the axis: a round number, so that it seldom moves while the curve grows."""
    power = 10 ** math.floor(math.log10(max(epochs, 5)))
    end: int = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= max(epochs, 5))
    return min(end, max(-(-epochs // max(limit, 1)), 1) * max(limit, 1))


class EpochsView(PlotView):
    """Anything against the epochs, with the moment on screen and the mid-run changes marked."""

    rest_seconds = 0.08

    def __init__(self, session: Session, *controls: factory.Part) -> None:
        super().__init__(session, *controls)
        self.x_axis.is_integer = True
        self.now = self.add(pg.InfiniteLine(pen=theme.pen(theme.colours.accent, 1.2)))
        self.changes = self.add(
            pg.ScatterPlotItem(
                symbol="t",
                size=theme.px(11),
                pen=None,
                brush=theme.colour(theme.colours.back),
                hoverable=True,
                tip=lambda x, y, data: factory.as_tip(data),
            )
        )
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.enable_keyboard_pointer()
        self._marked: object = None

    def frame_epochs(self, up: tuple[float, float], name: str) -> list[LegendEntry]:
        record, step = self.session.snapshot.record, self.session.snapshot.position.step
        count = record.compiled.training_count
        end = epochs_shown(-(-record.step // count), self.session.project.training.epochs)
        self.set_axes((-0.015 * end, 1.015 * end), up, tr("epoch"), name)
        self.now.setVisible(step > 0 and (step < record.step or not self.session.playback.racing))
        self.now.setPos(step / count)
        if self._marked != (record.id, up):
            self._marked = record.id, up
            places = [record.compiled.step_at(change.update) / count for change in record.changes]
            top = float(clip_for_drawing(up[1] - 0.04 * (up[1] - up[0])))
            self.changes.setData(places, [top] * len(places), data=self.session.describe_changes())
        return [LegendEntry(tr("a change"), theme.colours.back, "t")] if record.changes else []

    def scores_now(self) -> Scores:
        """Return the scores of the weights on screen. While training races, the curves' will do."""
        snapshot = self.session.snapshot
        if not self.session.playback.racing:
            return snapshot.scores_at(snapshot.position.step)
        scores = snapshot.record.estimated_scores_at(snapshot.position.step, snapshot.threshold)
        return scores._replace(is_estimate=is_sampled(snapshot.compiled))

    def threshold_keys(self) -> list[LegendEntry]:
        snapshot = self.session.snapshot
        is_used = uses_threshold(snapshot.compiled, snapshot.threshold)
        return [LegendEntry(threshold_text(snapshot.threshold))] if is_used else []

    def sample_keys(self, sets: Sequence[int] = (TRAINING, VALIDATION)) -> list[LegendEntry]:
        """Say which curves are drawn from a sample of their set."""
        compiled, keys = self.session.snapshot.compiled, []
        for set in sets:
            if (size := sample_sizes(compiled)[set]) < compiled.examples.counts[set]:
                name, rows = tr(SET_NAMES[set]), show_count(size)
                keys.append(LegendEntry(tr("{set} curve: a sample of {n}", set=name, n=rows)))
        return keys

    def clicked(self, x: float, y: float) -> None:
        record = self.session.snapshot.record
        if self.session.allows("step"):
            self.session.playback.go_to(
                Position(min(max(round(x), 0) * record.compiled.training_count, record.step))
            )


class ScoresView(EpochsView):
    """One score, for the training set and for the validation set."""

    def __init__(self, session: Session, *controls: factory.Part) -> None:
        super().__init__(session, *controls)
        self.lines = [
            self.add_line(theme.colours.ink, 1.8),
            self.add_line(theme.colours.accent, 1, dashed=True),
        ]
        self.start = self.add_dots(theme.colours.ink, 7)
        self.best = self.add_dots(theme.colours.good, 13, "star")

    def show_scores(self, epochs: Array, values: Array, texts: list[str]) -> list[LegendEntry]:
        """`values` has a row for each of `epochs`, and a column a set. Returns the legend."""
        record, keys = self.session.snapshot.record, []
        for set, line in enumerate(self.lines):
            line.setVisible(present := record.compiled.examples.counts[set] > 0)
            if present:
                places, heights = downsample(values[:, set])
                line.setData(epochs[places], heights)
                colour, mark = (
                    (theme.colours.accent, "dashed") if set else (theme.colours.ink, "line")
                )
                keys.append(LegendEntry(f"{tr(SET_NAMES[set])} {texts[set]}", colour, mark))
        self.start.setVisible(len(values) == 1)
        if len(values) == 1:
            self.start.setData(epochs, values[:, TRAINING])
        best = None if self.session.playback.racing or len(values) < 3 else record.best_epoch
        self.best.setVisible(bool(best))
        if best:
            self.best.setData([best], [np.interp(best, epochs, values[:, VALIDATION])])
            keys.append(
                LegendEntry(tr("best: epoch {n}", n=show_count(best)), theme.colours.good, "star")
            )
        return keys + self.threshold_keys() + self.sample_keys()


class LossView(ScoresView):
    def __init__(self, session: Session) -> None:
        self._loss_column = LOSS
        self.target = flat_choice(
            self._show_target, tr("Target"), tr("The loss of all targets together, or of one")
        )
        super().__init__(session, self.target, None)
        self.corner = self.log = factory.tool("log", self.refresh, tr("Use a logarithmic scale"))
        self.log.setCheckable(True)
        self.rivals = [self.add_line(theme.colours.faint, 1, dashed=True) for _ in range(2)]
        self.rival_names = [self.add(pg.TextItem(color=theme.colours.faint)) for _ in range(2)]
        self.rate = self.add_line(theme.colours.back, 1, alpha=0.4)

    def refresh(self) -> None:
        snapshot, formatter = self.session.snapshot, self.session.formatter
        compiled, scores = snapshot.compiled, snapshot.record.curves
        names = {LOSS: tr("all targets")} | {
            HEADS + i: t.name for i, t in enumerate(compiled.targets)
        }
        self._loss_column = self._loss_column if self._loss_column in names else LOSS
        self.target.setVisible(len(names) > 2)
        self.target.present(names, self._loss_column)
        if np.isnan(scores).all():
            # There is nothing to draw, or to scale the axes by.
            return
        # The handout's J adds the examples' costs up, where the loss is their mean.
        factor = (
            np.array(compiled.examples.counts[:2]) if formatter.has_handout_symbols else np.ones(2)
        )
        now = self.scores_now()
        with np.errstate(all="ignore"):
            values, losses = (
                scores[..., self._loss_column] * factor,
                now.values[:, self._loss_column] * factor,
            )
            rivals = (
                baselines(compiled)
                if self._loss_column == LOSS and not formatter.has_handout_symbols
                else []
            )
            low, high = (
                float(np.nanmin(values)),
                max([float(np.nanmax(values)), *(k.loss for k in rivals)]),
            )
            logarithmic = self.log.isChecked() or high > 1e4 * max(values[0, TRAINING], 1)
            if logarithmic:
                values = np.log10(np.clip(values, 1e-12, 1e308))
                up = math.floor(np.nanmin(values)), math.ceil(np.nanmax(values) + 0.01)
            else:
                up = -0.02 * high if low < 0.1 * high else 0, 1.08 * high or 1
                if rivals:
                    # The line to beat needs room above it for its name.
                    up = up[0], max(up[1], 1.25 * rivals[0].loss)
                # A text is never foreseen, so its loss stays far from 0.
                up = (0.75 * min(low, rivals[-1].loss), 1.2 * high) if rivals[1:] else up
        if logarithmic != self.y_axis.logarithmic:
            self.y_axis.logarithmic, self.y_axis.picture = logarithmic, None
            self.y_axis.update()
        texts = [formatter.show(value, 10 * self.session.playback.racing) for value in losses]
        if not np.isnan(now.values[TRAINING, ACCURACY]):
            rights = (
                tr("{share} right", share=show_percent(share)) for share in now.values[:, ACCURACY]
            )
            texts = [f"{text} · {right}" for text, right in zip(texts, rights, strict=True)]
        name = tr("cost J (sum)") if formatter.has_handout_symbols else tr("loss (mean)")
        texts = [marked(text, now.is_estimate) for text in texts]
        keys = self.show_scores(
            np.arange(len(values)), clip_for_drawing(values), texts
        ) + self.frame_epochs(up, name)
        self._show_rivals(rivals, logarithmic)
        self.legend.present(keys + self._show_rate(up))

    def _show_rivals(self, rivals: list[Baseline], logarithmic: bool) -> None:
        """Each line bears its name: the lower at the right, and the higher at the left."""
        across = self.view_box.viewRange()[0]
        for line, name, rival in zip_longest(self.rivals, self.rival_names, rivals[::-1]):
            line.setVisible(rival is not None)
            name.setVisible(rival is not None)
            if rival:
                height = math.log10(max(rival.loss, 1e-12)) if logarithmic else rival.loss
                line.setData(across, clip_for_drawing([height] * 2))
                name.setFont(theme.font(10.5))
                name.setText(f"{tr(rival.name)} {show(rival.loss, 2)}")
                is_lower = name is self.rival_names[0]
                name.setAnchor((1, 0.85) if is_lower else (0, 0.85))
                name.setPos(
                    across[1] if is_lower else 0.1 * across[1], float(clip_for_drawing(height))
                )

    def _show_rate(self, up: tuple[float, float]) -> list[LegendEntry]:
        """A schedule, on a scale of its own: the lowest third of the plot."""
        record, step = self.session.snapshot.record, self.session.snapshot.position.step
        epochs, count = (
            np.linspace(0, self.view_box.viewRange()[0][1] / 1.015, 120),
            record.compiled.training_count,
        )
        trainings = (
            [record.in_force(int(epoch * count)).training for epoch in epochs]
            if record.changes
            else [record.training] * len(epochs)
        )
        self.rate.setVisible(is_shown := any(training.has_schedule for training in trainings))
        if not is_shown:
            return []
        rates = np.array([k.rate_at(epoch) for k, epoch in zip(trainings, epochs, strict=True)])
        self.rate.setData(
            epochs,
            clip_for_drawing(up[0] + (up[1] - up[0]) * (0.02 + 0.3 * rates / (rates.max() or 1))),
        )
        now = record.in_force(step).training.rate_at(
            (record.compiled.updates_at(step) + 1) / record.compiled.per_epoch
        )
        return [
            LegendEntry(
                tr("rate {rate} (own scale)", rate=show(float(f"{now:.2g}"), 8)),
                theme.colours.back,
                "line",
            )
        ]

    def _show_target(self, column: int) -> None:
        self._loss_column = column
        self.refresh()


class AccuracyView(ScoresView):
    def refresh(self) -> None:
        snapshot = self.session.snapshot
        now = self.scores_now()
        texts = [
            "…" if np.isnan(share) else marked(show_percent(share), now.is_estimate)
            for share in now.values[:, ACCURACY]
        ]
        epochs, accuracies = snapshot.record.accuracy_curve(snapshot.threshold)
        keys = self.show_scores(epochs, 100 * accuracies, texts)
        self.legend.present(keys + self.frame_epochs((-3, 105), tr("right (%)")))


class ErrorsView(EpochsView):
    """A perceptron counts its errors as the epoch goes; a network, with the weights at its end."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.y_axis.is_integer = True
        self.line = self.add_line(theme.colours.ink, 1.2)
        self.dots = self.add_dots(theme.colours.ink, 9)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        compiled = snapshot.compiled
        if compiled.has_step_rule:
            errors = snapshot.record.curves[1:, TRAINING, MISTAKES]
            epochs, notes = np.arange(1, len(errors) + 1), []
        else:
            epochs, accuracies = snapshot.record.accuracy_curve(snapshot.threshold)
            errors = np.round((1 - accuracies[epochs > 0, TRAINING]) * compiled.training_count)
            epochs, notes = epochs[epochs > 0], self.threshold_keys() + self.sample_keys([TRAINING])
        places, values = downsample(errors)
        self.line.setData(epochs[places], values)
        self.dots.setVisible(len(errors) <= 60)
        self.dots.setData(epochs[places[:60]], values[:60])
        most = max(float(errors.max(initial=0)), min(compiled.training_count, 4))
        keys = self.frame_epochs((-0.08 * most, 1.1 * most), tr("errors"))
        self.legend.present(
            [LegendEntry(self._count_text(), theme.colours.ink, "o"), *notes, *keys]
        )

    def _count_text(self) -> str:
        snapshot = self.session.snapshot
        epoch, seen = divmod(snapshot.position.step, snapshot.compiled.training_count)
        if not epoch:
            return tr("Each epoch gets a point when it ends.")
        if snapshot.compiled.has_step_rule:
            count, is_estimate = int(snapshot.record.curves[epoch, TRAINING, MISTAKES]), False
        else:
            now = self.scores_now()
            if np.isnan(accuracy := now.values[TRAINING, ACCURACY]):
                return "…"
            count, is_estimate = (
                round((1 - accuracy) * snapshot.compiled.training_count),
                now.is_estimate,
            )
        errors = marked(trn("{n} error", "{n} errors", count), is_estimate)
        if seen and not (snapshot.compiled.has_step_rule or self.session.playback.racing):
            return tr("now: {errors}", errors=errors)
        return f"{tr('epoch {n}', n=show_count(epoch))}: {errors}"

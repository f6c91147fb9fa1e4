"""The learning curves of the current run: its loss, its accuracy and its errors, epoch by epoch."""

import math
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pyqtgraph as pg

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.baseline_scores import baselines
from neurosim.lab.evaluation.kinds.table import Baseline
from neurosim.lab.runs.history import ACCURACY, HEADS, LOSS, MISTAKES
from neurosim.lab.runs.run_scores import Scores, uses_threshold
from neurosim.lab.runs.scoring import is_sampled, sample_sizes
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.score_texts import marked, threshold_text
from neurosim.language import show, show_count, show_percent, tr, trn
from neurosim.teaching.vocabulary import SET_NAMES
from neurosim.ui.plots.parts.epochs import EPOCH_MARGIN, PERCENT_RANGE, EpochsView, loss_title
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import clip_for_drawing, downsample
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import flat_choice

# On a logarithmic scale, a smaller loss is drawn as this.
_LEAST_LOSS = 1e-12
_MOST_BASELINES = 2
_SCHEDULE_POINTS = 120
_MOST_ERROR_DOTS = 60


class ScoresView(EpochsView):
    """The base of the plots of one score, with a curve for training and one for validation."""

    def __init__(self, session: Session, *controls: factory.Part) -> None:
        super().__init__(session, *controls)
        # The curve of the training set, and that of the validation set.
        self.lines = [
            self.add_line(theme.colours.ink, 1.8),
            self.add_line(theme.colours.accent, 1, dashed=True),
        ]
        # Before the first epoch ends a curve has only one point, which a line would not show.
        self._first_dot = self.add_dots(theme.colours.ink, 7)
        self._best_epoch_star = self.add_dots(theme.colours.good, 13, "star")

    def show_scores(self, epochs: Array, values: Array, texts: list[str]) -> list[LegendEntry]:
        """Draw `values`, of shape [epoch, set], and return the legend's entries.

        `texts` has each set's current score, as the legend should write it.
        """
        snapshot = self.session.snapshot
        entries = []
        styles = [(theme.colours.ink, "line"), (theme.colours.accent, "dashed")]
        for set_index, line in enumerate(self.lines):
            has_examples = snapshot.record.compiled.examples.counts[set_index] > 0
            line.setVisible(has_examples)
            if has_examples:
                indices, heights = downsample(values[:, set_index])
                line.setData(epochs[indices], heights)
                colour, mark = styles[set_index]
                text = f"{tr(SET_NAMES[set_index])} {texts[set_index]}"
                entries.append(LegendEntry(text, colour, mark))

        self._first_dot.setVisible(len(values) == 1)
        if len(values) == 1:
            self._first_dot.setData(epochs, values[:, TRAINING])

        shows_best = len(values) >= 3 and not self.session.playback.is_playing_fast
        best_epoch = snapshot.record.best_epoch if shows_best else None
        self._best_epoch_star.setVisible(bool(best_epoch))
        if best_epoch:
            height = np.interp(best_epoch, epochs, values[:, VALIDATION])
            self._best_epoch_star.setData([best_epoch], [height])
            text = tr("best: epoch {n}", n=show_count(best_epoch))
            entries.append(LegendEntry(text, theme.colours.good, "star"))
        return entries + _notes(snapshot, (TRAINING, VALIDATION))


class LossView(ScoresView):
    """Plots the loss, with any baselines to beat and any schedule of the learning rate."""

    def __init__(self, session: Session) -> None:
        # Which column of the scores is plotted: the whole loss, or one target's.
        self._loss_column = LOSS
        self.target = flat_choice(
            self._choose_target, tr("Target"), tr("The loss of all targets together, or of one")
        )
        super().__init__(session, self.target, None)
        self.log = factory.tool_button("log", self.refresh, tr("Use a logarithmic scale"))
        self.log.setCheckable(True)
        self.corner = self.log
        faint = theme.colours.faint
        self._baseline_lines = [
            self.add_line(faint, 1, dashed=True) for _ in range(_MOST_BASELINES)
        ]
        self._baseline_labels = [self.add(pg.TextItem(color=faint)) for _ in range(_MOST_BASELINES)]
        self._rate_line = self.add_line(theme.colours.backward, 1, alpha=0.4)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        formatter = self.session.formatter
        self._refresh_target_choice()
        curves = snapshot.record.curves
        if np.isnan(curves).all():
            # There is nothing to draw, or to scale the axes by.
            return

        # The handout's J adds up the examples' costs, where the loss is their mean.
        is_summed = formatter.has_handout_symbols
        factors = np.array(snapshot.compiled.examples.counts[:2]) if is_summed else np.ones(2)
        has_baselines = self._loss_column == LOSS and not is_summed
        scores = _current_scores(self.session)
        with np.errstate(all="ignore"):
            losses = curves[..., self._loss_column] * factors
            current_losses = scores.values[:, self._loss_column] * factors
            to_beat = baselines(snapshot.compiled) if has_baselines else []
            highest = max([float(np.nanmax(losses)), *(baseline.loss for baseline in to_beat)])
            has_exploded = highest > 1e4 * max(losses[0, TRAINING], 1)
            is_logarithmic = self.log.isChecked() or has_exploded
            y_range: tuple[float, float]
            if is_logarithmic:
                heights = np.log10(np.clip(losses, _LEAST_LOSS, 1e308))
                y_range = math.floor(np.nanmin(heights)), math.ceil(np.nanmax(heights) + 0.01)
            else:
                heights = losses
                y_range = _linear_loss_range(float(np.nanmin(losses)), highest, to_beat)
        self.y_axis.set_logarithmic(is_logarithmic)

        texts = self._score_texts(current_losses, scores)
        entries = self.show_scores(np.arange(len(heights)), clip_for_drawing(heights), texts)
        entries += self.set_epoch_axes(y_range, loss_title(formatter))
        self._show_baselines(to_beat)
        entries += self._show_rate_schedule(y_range)
        self.legend.present(entries)

    def _refresh_target_choice(self) -> None:
        targets = self.session.snapshot.compiled.targets
        names = {LOSS: tr("all targets")}
        for index, target in enumerate(targets):
            names[HEADS + index] = target.name
        if self._loss_column not in names:
            self._loss_column = LOSS
        self.target.setVisible(len(targets) > 1)
        self.target.present(names, self._loss_column)

    def _score_texts(self, losses: Array, scores: Scores) -> list[str]:
        """Return each set's loss as a text, with its accuracy if the targets are classes."""
        # While training races, trailing zeros are kept so that the legend does not jitter.
        least_digits = 10 if self.session.playback.is_playing_fast else 0
        accuracies = scores.values[:, ACCURACY]
        texts = []
        for loss, accuracy in zip(losses, accuracies, strict=True):
            text = self.session.formatter.show(loss, least_digits)
            if not np.isnan(accuracies[TRAINING]):
                text += " · " + tr("{share} right", share=show_percent(accuracy))
            texts.append(marked(text, scores.is_estimate))
        return texts

    def _show_baselines(self, to_beat: list[Baseline]) -> None:
        """Draw a labelled level for each baseline. The last is labelled at the right."""
        x_range = self.view_box.viewRange()[0]
        items = zip_longest(self._baseline_lines, self._baseline_labels, reversed(to_beat))
        for line, label, baseline in items:
            line.setVisible(baseline is not None)
            label.setVisible(baseline is not None)
            if baseline is None:
                continue
            height = baseline.loss
            if self.y_axis.is_logarithmic:
                height = math.log10(max(height, _LEAST_LOSS))
            height = float(clip_for_drawing(height))
            line.setData(x_range, [height, height])
            label.setFont(theme.font(10.5))
            label.setText(f"{tr(baseline.name)} {show(baseline.loss, 2)}")
            if label is self._baseline_labels[0]:
                label.setAnchor((1, 0.85))
                label.setPos(x_range[1], height)
            else:
                label.setAnchor((0, 0.85))
                label.setPos(0.1 * x_range[1], height)

    def _show_rate_schedule(self, y_range: tuple[float, float]) -> list[LegendEntry]:
        """Draw the learning rate if it follows a schedule, and return the legend's entries.

        It has a scale of its own, which fills the lowest third of the plot.
        """
        record = self.session.snapshot.record
        compiled = record.compiled
        last_epoch = self.view_box.viewRange()[0][1] / (1 + EPOCH_MARGIN)
        epochs = np.linspace(0, last_epoch, _SCHEDULE_POINTS)
        if record.changes:
            steps = (int(epoch * compiled.training_count) for epoch in epochs)
            trainings = [record.settings_at(step).training for step in steps]
        else:
            trainings = [record.training] * len(epochs)
        has_schedule = any(training.has_schedule for training in trainings)
        self._rate_line.setVisible(has_schedule)
        if not has_schedule:
            return []

        rates = np.array(
            [training.rate_at(epoch) for training, epoch in zip(trainings, epochs, strict=True)]
        )
        bottom, top = y_range
        heights = bottom + (top - bottom) * (0.02 + 0.3 * rates / (rates.max() or 1))
        self._rate_line.setData(epochs, clip_for_drawing(heights))

        step = self.session.snapshot.position.step
        next_update = compiled.updates_at(step) + 1
        rate = record.settings_at(step).training.rate_at(next_update / compiled.updates_per_epoch)
        text = tr("rate {rate} (own scale)", rate=show(float(f"{rate:.2g}"), 8))
        return [LegendEntry(text, theme.colours.backward, "line")]

    def _choose_target(self, loss_column: int) -> None:
        self._loss_column = loss_column
        self.refresh()


class AccuracyView(ScoresView):
    """Plots the percentage of the examples that are given the right class."""

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        scores = _current_scores(self.session)
        texts = [
            "…" if np.isnan(accuracy) else marked(show_percent(accuracy), scores.is_estimate)
            for accuracy in scores.values[:, ACCURACY]
        ]
        epochs, accuracies = snapshot.record.accuracy_curve(snapshot.threshold)
        entries = self.show_scores(epochs, 100 * accuracies, texts)
        self.legend.present(entries + self.set_epoch_axes(PERCENT_RANGE, tr("right (%)")))


class ErrorsView(EpochsView):
    """Plots how many training examples were given the wrong class in each epoch.

    A perceptron counts its errors as the epoch goes. A network's are those of the weights that it
    has at the epoch's end.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.y_axis.is_integer = True
        self.line = self.add_line(theme.colours.ink, 1.2)
        self.dots = self.add_dots(theme.colours.ink, 9)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        compiled = snapshot.compiled
        if compiled.is_perceptron_or_adaline:
            errors = snapshot.record.curves[1:, TRAINING, MISTAKES]
            epochs = np.arange(1, len(errors) + 1)
            notes = []
        else:
            epochs, accuracies = snapshot.record.accuracy_curve(snapshot.threshold)
            errors = np.round((1 - accuracies[epochs > 0, TRAINING]) * compiled.training_count)
            epochs = epochs[epochs > 0]
            notes = _notes(snapshot, [TRAINING])

        indices, heights = downsample(errors)
        self.line.setData(epochs[indices], heights)
        self.dots.setVisible(len(errors) <= _MOST_ERROR_DOTS)
        self.dots.setData(epochs[indices[:_MOST_ERROR_DOTS]], heights[:_MOST_ERROR_DOTS])
        highest = max(float(errors.max(initial=0)), min(compiled.training_count, 4))
        entries = self.set_epoch_axes((-0.08 * highest, 1.1 * highest), tr("errors"))
        count_entry = LegendEntry(self._count_text(), theme.colours.ink, "o")
        self.legend.present([count_entry, *notes, *entries])

    def _count_text(self) -> str:
        """Return the legend's text for the position on screen, such as "epoch 3: 2 errors"."""
        snapshot = self.session.snapshot
        compiled = snapshot.compiled
        epoch, steps_into_epoch = divmod(snapshot.position.step, compiled.training_count)
        if not epoch:
            return tr("Each epoch gets a point when it ends.")
        if compiled.is_perceptron_or_adaline:
            count = int(snapshot.record.curves[epoch, TRAINING, MISTAKES])
            is_estimate = False
        else:
            scores = _current_scores(self.session)
            accuracy = scores.values[TRAINING, ACCURACY]
            if np.isnan(accuracy):
                return "…"
            count = round((1 - accuracy) * compiled.training_count)
            is_estimate = scores.is_estimate
        errors = marked(trn("{n} error", "{n} errors", count), is_estimate)
        if steps_into_epoch and not (
            compiled.is_perceptron_or_adaline or self.session.playback.is_playing_fast
        ):
            return tr("now: {errors}", errors=errors)
        return f"{tr('epoch {n}', n=show_count(epoch))}: {errors}"


def _current_scores(session: Session) -> Scores:
    """Return the scores of the weights on screen, or the curves' own while training races."""
    snapshot = session.snapshot
    if not session.playback.is_playing_fast:
        return snapshot.scores_at(snapshot.position.step)
    scores = snapshot.record.estimated_scores_at(snapshot.position.step, snapshot.threshold)
    return scores._replace(is_estimate=is_sampled(snapshot.compiled))


def _notes(snapshot: Snapshot, plotted_sets: Sequence[int]) -> list[LegendEntry]:
    """Return the legend's notes of an unusual threshold, and of curves scored on a sample."""
    compiled = snapshot.compiled
    notes = []
    if uses_threshold(compiled, snapshot.threshold):
        notes.append(LegendEntry(threshold_text(snapshot.threshold)))
    for set_index in plotted_sets:
        size = sample_sizes(compiled)[set_index]
        if size < compiled.examples.counts[set_index]:
            name = tr(SET_NAMES[set_index])
            text = tr("{set} curve: a sample of {n}", set=name, n=show_count(size))
            notes.append(LegendEntry(text))
    return notes


def _linear_loss_range(
    lowest: float, highest: float, to_beat: list[Baseline]
) -> tuple[float, float]:
    """Return the range of the y axis for losses from `lowest` to `highest`, with baselines."""
    if len(to_beat) > 1:
        # Only a text has two baselines. It is never fully predictable, so its loss stays above 0.
        return 0.75 * min(lowest, to_beat[-1].loss), 1.2 * highest
    bottom = -0.02 * highest if lowest < 0.1 * highest else 0
    top = 1.08 * highest or 1
    if to_beat:
        # The baseline needs room above it for its label.
        top = max(top, 1.25 * to_beat[0].loss)
    return bottom, top

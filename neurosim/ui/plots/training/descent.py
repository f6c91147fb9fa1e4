"""Gradient descent as a picture: the cost against one weight, and as a contour map over two.

The cost is computed for many values of the plotted weights, while all other weights keep their
current values. Over it goes the "track": the values that the plotted weights took in training.
"""

import math
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array, floats
from neurosim.lab.input_plane import padded
from neurosim.lab.inspection.loss_landscape import Landscape, path
from neurosim.lab.runs.run_record import RunRecord
from neurosim.language import show, show_count, tr
from neurosim.project.compiling.compiled_project import CompiledProject, switches_of
from neurosim.project.editing import edits
from neurosim.project.settings.training import OPTIMIZER_NAMES
from neurosim.ui.plots.parts.epochs import loss_title
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import BackgroundImage, PlotView, clip_for_drawing
from neurosim.ui.state.commands import kept_runs
from neurosim.ui.state.session import Session
from neurosim.ui.state.weight_choice import WeightChoice
from neurosim.ui.widgets import factory, shading, theme

_MOST_WEIGHTS_TO_FREEZE = 500
_MOST_STEP_DOTS = 80
_RULE_NAMES = {"perceptron": "Rosenblatt", "adaline": "ADALINE"}
_MAP_PIXELS = 320
_CONTOUR_BANDS = 12


class _Descent(NamedTuple):
    """What both views draw from."""

    landscape: Landscape
    # The plotted weights after each update, as [update, weight].
    track: Array
    # The range of each plotted weight's axis. It holds the track and the lowest cost nearby.
    ranges: list[tuple[float, float]]


class DescentView(PlotView):
    """The base of both views. A click starts a new run from the weights at that point."""

    rest_seconds = 0.1

    def __init__(self, session: Session, weight_count: int) -> None:
        self.choices = [WeightChoice(session, axis) for axis in range(weight_count)]
        self.freeze_button = factory.tool_button(
            tr("Freeze the others"),
            self._toggle_frozen,
            tr("Let only what is plotted learn, so that the landscape stays still"),
        )
        self.freeze_button.setCheckable(True)
        super().__init__(session, *self.choices, None, self.freeze_button)
        self.plot.setToolTip(factory.as_tip(tr("Click to start from there")))
        self.trail = self.add_line(theme.colours.negative, 1.2)
        self._step_dots = self.add_dots(theme.colours.negative, 7)
        self._current_dot = self.add_dots(theme.colours.backward, 13)
        for item in (self.trail, self._step_dots, self._current_dot):
            item.setZValue(4)
        self.enable_keyboard_pointer()
        # The axes keep their ranges until the track leaves them, or something else is plotted.
        self._weight_ranges: list[tuple[float, float]] = []
        self._ranges_chosen_for: object = None

    @property
    def indices(self) -> tuple[int, ...]:
        """The place of each plotted weight in the flat array of weights."""
        return self.session.plotted_indices[: len(self.choices)]

    @property
    def signs(self) -> Array:
        """For each plotted weight 1, or −1 if it is a bias that is shown as a threshold."""
        weights = (self.session.plotted_weight(axis) for axis in range(len(self.choices)))
        return np.array([self.session.formatter.sign(weight) for weight in weights])

    def weight_name(self, axis: int) -> str:
        return str(self.session.formatter.symbol(self.session.plotted_weight(axis)))

    def refresh_controls(self) -> None:
        """Refresh the lists of weights and the button that freezes all other weights."""
        architecture = self.session.snapshot.architecture
        for choice in self.choices:
            choice.refresh()
        weight_count = architecture.parameter_count
        can_freeze = len(self.indices) < weight_count <= _MOST_WEIGHTS_TO_FREEZE
        self.freeze_button.setVisible(can_freeze and self.session.allows("edit_layers"))
        frozen, _ = switches_of(self.session.project.network, architecture)
        self.freeze_button.setChecked(len(frozen) == weight_count - len(self.indices))

    def measure_descent(self, point_count: int) -> _Descent:
        """Return the landscape, the track and the ranges, for a picture of so many points."""
        snapshot = self.session.snapshot
        is_summed = self.session.formatter.has_handout_symbols
        landscape = Landscape.of_training(snapshot.compiled, point_count, is_summed)
        track = _track(snapshot.record, snapshot.position.step, self.indices) * self.signs

        plotted = snapshot.compiled, self.indices, self.session.project.notation
        ranges_still_fit = plotted == self._ranges_chosen_for and all(
            low < values.min() and values.max() < high
            for values, (low, high) in zip(track.T, self._weight_ranges, strict=True)
        )
        if not ranges_still_fit:
            self._weight_ranges = [
                self._range_for(landscape, axis, values) for axis, values in enumerate(track.T)
            ]
            self._ranges_chosen_for = plotted
        return _Descent(landscape, track, self._weight_ranges)

    def costs(self, landscape: Landscape, values: Array) -> Array:
        """Return the cost for each row of `values`, which has a column for each plotted weight."""
        weights = self.session.snapshot.weights
        return clip_for_drawing(landscape.costs(weights, list(self.indices), values * self.signs))

    def show_track(self, points: Array, landscape: Landscape) -> list[LegendEntry]:
        """Draw the track through these points. Return its legend entry, followed by any note."""
        self.trail.setData(*points.T)
        self._step_dots.setData(pos=points[:-1] if len(points) <= _MOST_STEP_DOTS else points[:1])
        self._current_dot.setData(pos=points[-1:])
        entries = [LegendEntry(tr("steps taken"), theme.colours.negative, "line")]
        if landscape.count < self.session.snapshot.compiled.training_count:
            entries.append(
                LegendEntry(tr("on a sample of {n} rows", n=show_count(landscape.count)))
            )
        return entries

    def clicked(self, x: float, y: float) -> None:
        if not self.session.allows("edit_weights"):
            return
        signs = self.signs.tolist()
        coordinates = (x, y)
        weights = {}
        for axis, (low, high) in enumerate(self._weight_ranges):
            decimals = 1 - math.floor(math.log10(high - low))
            # Adding 0.0 turns −0.0 into 0.0.
            weights[self.indices[axis]] = round(coordinates[axis] * signs[axis], decimals) + 0.0
        self.session.start_from_weights(weights)

    def _range_for(self, landscape: Landscape, axis: int, values: Array) -> tuple[float, float]:
        """Return a range that holds one weight's `values`, centred on the lowest cost nearby."""
        current = values[-1]
        tried = current + np.linspace(-3, 3, 25)
        costs = landscape.costs(
            self.session.snapshot.weights, [self.indices[axis]], tried[:, None] * self.signs[axis]
        )
        # Where the cost is flat, the value nearest to the current one wins.
        costs = costs + 1e-9 * abs(tried - current)
        centre = tried[np.nan_to_num(costs, nan=np.inf).argmin()]
        half_width = max(1.3 * float(abs(values - centre).max()), 1)
        return centre - half_width, centre + half_width

    def _toggle_frozen(self) -> None:
        """Freeze every weight that is not plotted, or else thaw them all."""
        session = self.session
        snapshot = session.snapshot
        frozen = []
        if self.freeze_button.isChecked():
            every_index = range(snapshot.architecture.parameter_count)
            frozen = [index for index in every_index if index not in self.indices]
        cut = sorted(snapshot.trace.cut)
        session.attempt(
            lambda: session.edit(lambda project: edits.with_switches(project, frozen, cut))
        )


class CostView(DescentView):
    """Plots the cost against one weight, with the tangent at its current value."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, weight_count=1)
        self._other_rule_curve = self.add_line(theme.colours.faint, 1, dashed=True)
        self.curve = self.add_line(theme.colours.ink)
        self.tangent = self.add_line(theme.colours.backward, 2)

    def refresh(self) -> None:
        self.refresh_controls()
        point_count = 300 if self.session.snapshot.architecture.flops < 2000 else 40
        landscape, track, (x_range,) = self.measure_descent(point_count)
        weights = np.linspace(*x_range, point_count)
        costs = self.costs(landscape, weights[:, None])
        self.curve.setData(weights, costs)
        y_title = loss_title(self.session.formatter)
        self.set_axes(x_range, padded(np.nan_to_num(costs)), self.weight_name(0), y_title)

        track_points = np.column_stack([track, self.costs(landscape, track)])
        self.legend.present(
            [
                *self._show_other_rule(weights),
                self._show_tangent(landscape, track_points[-1], x_range),
                *self.show_track(track_points, landscape),
            ]
        )

    def _show_other_rule(self, weights: Array) -> list[LegendEntry]:
        """Draw ADALINE's cost beside a perceptron's, or the reverse. Return legend entries."""
        snapshot = self.session.snapshot
        self._other_rule_curve.setVisible(snapshot.compiled.is_perceptron_or_adaline)
        if not snapshot.compiled.is_perceptron_or_adaline:
            return []
        rule = snapshot.record.training.rule
        (other_rule,) = _RULE_NAMES.keys() - {rule}
        is_summed = self.session.formatter.has_handout_symbols
        landscape = Landscape.of_training(snapshot.compiled, len(weights), is_summed, other_rule)
        self._other_rule_curve.setData(weights, self.costs(landscape, weights[:, None]))
        return [
            LegendEntry(_RULE_NAMES[rule], theme.colours.ink, "line"),
            LegendEntry(_RULE_NAMES[other_rule], theme.colours.faint, "dashed"),
        ]

    def _show_tangent(
        self, landscape: Landscape, point: Array, x_range: tuple[float, float]
    ) -> LegendEntry:
        """Draw the tangent at a point of the curve, and return its legend entry."""
        weight, cost = point
        index = self.indices[0]
        sign = self.signs[0]
        all_weights = floats(self.session.snapshot.weights).astype(float)
        all_weights[index] = weight * sign
        slope = float(clip_for_drawing(landscape.gradient(all_weights)[index] * sign))
        offsets = (x_range[1] - x_range[0]) / 7 * np.array([-1, 1])
        self.tangent.setData(weight + offsets, cost + slope * offsets)
        text = tr("slope {value}", value=self.session.formatter.show(slope))
        return LegendEntry(text, theme.colours.backward, "line")


class CostMapView(DescentView):
    """Maps the cost over two weights, with the tracks of kept runs that had the same start."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, weight_count=2)
        self._map = self.add(BackgroundImage())
        self._other_colours = theme.colours.ink, theme.class_colour(0), theme.colours.good
        # These lines are the tracks of the kept runs.
        self.others = [self.add_line(colour, 1.6) for colour in self._other_colours]
        self._cached_track = lru_cache(maxsize=len(self.others))(_track)

    def refresh(self) -> None:
        self.refresh_controls()
        side = self._grid_side()
        # Claiming eight times as many points makes the landscape use fewer examples.
        landscape, track, (x_range, y_range) = self.measure_descent(side**2 * 8)
        xs, ys = np.meshgrid(np.linspace(*x_range, side), np.linspace(*y_range, side))
        grid = np.column_stack([xs.ravel(), ys.ravel()])
        costs = np.nan_to_num(self.costs(landscape, grid)).reshape(side, side)
        self._map.present(shading.image(_contour_shades(costs)), x_range, y_range)
        self.set_axes(x_range, y_range, self.weight_name(0), self.weight_name(1))

        lowest = tr("lowest {value}", value=self.session.formatter.show(costs.min()))
        highest = tr("highest {value}", value=self.session.formatter.show(costs.max()))
        colour_entries = [
            LegendEntry(lowest, theme.colours.accent, "s"),
            LegendEntry(highest, theme.colours.faint, "s", hollow=True),
        ]
        track_entry, *notes = self.show_track(track, landscape)
        other_entries = self._show_kept_runs()
        if other_entries:
            track_entry = track_entry._replace(text=_run_name(self.session.snapshot.record))
        self.legend.present([*colour_entries, track_entry, *other_entries, *notes])

    def _grid_side(self) -> int:
        """Return how many values of each weight there is time to try."""
        flops = self.session.snapshot.architecture.flops
        if flops < 300 and not self.session.playback.is_playing_fast:
            return 48
        return 24 if flops < 20_000 else 8

    def _show_kept_runs(self) -> list[LegendEntry]:
        """Draw the tracks of the latest comparable runs, and return the legend's entries."""
        current = self.session.snapshot.record.compiled
        kept = kept_runs.kept_records(self.session)
        runs = [run for run in kept if _has_same_start(run.compiled, current)][-len(self.others) :]
        for line, run in zip_longest(self.others, runs):
            if run is None:
                line.setData([], [])
            else:
                track = self._cached_track(run, run.step, self.indices) * self.signs
                line.setData(*track.T)
        return [
            LegendEntry(_run_name(run), colour, "line")
            for run, colour in zip(runs, self._other_colours, strict=False)
        ]


def _track(record: RunRecord, step: int, indices: tuple[int, ...]) -> Array:
    """Return the values that some weights took up to a step, as [update, weight].

    If they fly very far away the track stops there, since the first leaps are what shows why.
    """
    _, track = path(record, step, indices)
    is_near = abs(track).max(axis=1) < 1e3 * (abs(track[0]).max() + 1)
    length = len(track) if is_near.all() else int(is_near.argmin())
    return track[: max(length, 1)]


def _has_same_start(one: CompiledProject, other: CompiledProject) -> bool:
    """Return whether two runs have the same data, network and first weights."""
    return (
        one.project.data == other.project.data
        and one.architecture.heads == other.architecture.heads
        and one.architecture.layout == other.architecture.layout
        and np.array_equal(one.start, other.start)
    )


def _run_name(record: RunRecord) -> str:
    """Return the name that the user gave a run, or else its optimizer and its learning rate."""
    training = record.training
    return record.name or f"{tr(OPTIMIZER_NAMES[training.optimizer])} @ {show(training.rate, 6)}"


def _contour_shades(costs: Array) -> Array:
    """Return a contour map of a square grid of costs, as pixels. A lower cost is darker."""
    # Multiplying by this matrix on both sides enlarges the grid by linear interpolation.
    places = np.linspace(0, len(costs) - 1, _MAP_PIXELS)
    interpolation = np.maximum(1 - abs(places[:, None] - np.arange(len(costs))), 0)
    enlarged = np.maximum(interpolation @ (costs - costs.min()) @ interpolation.T, 0)
    # The square root spaces a bowl's bands evenly.
    heights = np.sqrt(enlarged / (np.ptp(costs) or 1))
    bands = np.minimum((heights * _CONTOUR_BANDS).astype(int), _CONTOUR_BANDS - 1)

    differs_in_next_row = np.diff(bands, axis=0, append=bands[-1:]) != 0
    differs_in_next_column = np.diff(bands, axis=1, append=bands[:, -1:]) != 0
    darkness = (1 - bands / (_CONTOUR_BANDS - 1)) * 0.7
    darkness[differs_in_next_row | differs_in_next_column] += 0.3
    return shading.two_sided(darkness, 0.7, high=theme.colours.accent)

"""Gradient descent made visible: the cost against one weight, and as a map over two."""

import math
from functools import lru_cache
from itertools import zip_longest

import numpy as np

from neurosim.engine.arithmetic import Array, floats
from neurosim.lab.input_plane import padded
from neurosim.lab.inspection.loss_landscape import Landscape, path
from neurosim.lab.runs.run_record import RunRecord
from neurosim.language import show, show_count, tr
from neurosim.project.compiling.compiled_project import switches_of
from neurosim.project.editing import edits
from neurosim.project.settings.training import OPTIMIZER_NAMES
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import Picture, PlotView, clip_for_drawing
from neurosim.ui.state.commands import kept_runs
from neurosim.ui.state.session import Session
from neurosim.ui.state.weight_choice import WeightChoice
from neurosim.ui.widgets import factory, shading, theme

_MOST_FROZEN = 500


def _track(record: RunRecord, step: int, indices: tuple[int, ...]) -> Array:
    """Once it has flown very far, the first leaps are the ones that show why."""
    track = path(record, step, indices)[1]
    is_near = abs(track).max(axis=1) < 1e3 * (abs(track[0]).max() + 1)
    return track[: max(int(np.cumprod(is_near).sum()), 1)]


def _run_name(record: RunRecord) -> str:
    return (
        record.name
        or f"{tr(OPTIMIZER_NAMES[record.training.optimizer])} @ {show(record.training.rate, 6)}"
    )


class DescentView(PlotView):
    """A click starts a new run from that place."""

    rest_seconds = 0.1

    def __init__(self, session: Session, weights: int) -> None:
        self.choices = [WeightChoice(session, which) for which in range(weights)]
        self.alone = factory.tool(
            tr("Freeze the others"),
            self._freeze,
            tr("Let only what is plotted learn, so that the landscape stays still"),
        )
        self.alone.setCheckable(True)
        super().__init__(session, *self.choices, None, self.alone)
        self.plot.setToolTip(factory.as_tip(tr("Click to start from there")))
        self.trail = self.add_line(theme.colours.negative, 1.2)
        self.steps = self.add_dots(theme.colours.negative, 7)
        self.here = self.add_dots(theme.colours.back, 13)
        for item in (self.trail, self.steps, self.here):
            item.setZValue(4)
        self.enable_keyboard_pointer()
        self._spans: tuple[object, list[tuple[float, float]]] = None, []

    @property
    def indices(self) -> tuple[int, ...]:
        return self.session.plotted_indices[: len(self.choices)]

    @property
    def signs(self) -> Array:
        """A threshold is plotted as minus the bias."""
        return np.array(
            [
                self.session.formatter.sign(self.session.plotted_weight(i))
                for i in range(len(self.choices))
            ]
        )

    def survey(self, points: int) -> tuple[Landscape, Array, list[tuple[float, float]]]:
        """The landscape, the path, and each weight's span, which holds the path and the valley."""
        session, snapshot = self.session, self.session.snapshot
        for choice in self.choices:
            choice.refresh()
        count = snapshot.architecture.parameter_count
        self.alone.setVisible(
            len(self.indices) < count <= _MOST_FROZEN and session.allows("edit_layers")
        )
        self.alone.setChecked(
            len(switches_of(session.project.network, snapshot.architecture)[0])
            == count - len(self.indices)
        )
        landscape = Landscape.of_training(
            snapshot.compiled, points, session.formatter.has_handout_symbols
        )
        track = _track(snapshot.record, snapshot.position.step, self.indices) * self.signs
        key, spans = (snapshot.compiled, self.indices, session.project.notation), self._spans[1]
        inside = key == self._spans[0] and all(
            low < v.min() and v.max() < high for v, (low, high) in zip(track.T, spans, strict=True)
        )
        if not inside:
            spans = [self._span(landscape, axis, values) for axis, values in enumerate(track.T)]
            self._spans = key, spans
        return landscape, track, spans

    def costs(self, landscape: Landscape, points: Array) -> Array:
        return clip_for_drawing(
            landscape.costs(self.session.snapshot.weights, list(self.indices), points * self.signs)
        )

    def show_path(self, points: Array, landscape: Landscape) -> list[LegendEntry]:
        self.trail.setData(*points.T)
        self.steps.setData(pos=points[:-1] if len(points) <= 80 else points[:1])
        self.here.setData(pos=points[-1:])
        keys = [LegendEntry(tr("steps taken"), theme.colours.negative, "line")]
        if landscape.count < self.session.snapshot.compiled.training_count:
            keys.append(LegendEntry(tr("on a sample of {n} rows", n=show_count(landscape.count))))
        return keys

    def name(self, which: int) -> str:
        return str(self.session.formatter.symbol(self.session.plotted_weight(which)))

    def clicked(self, x: float, y: float) -> None:
        if self.session.allows("edit_weights"):
            digits = [2 - math.floor(math.log10(high - low)) for low, high in self._spans[1]]
            places = zip(self.indices, (x, y), digits, self.signs.tolist(), strict=False)
            values = {index: round(value * sign, d - 1) + 0.0 for index, value, d, sign in places}
            self.session.start_from_weights(values)

    def _span(self, landscape: Landscape, axis: int, values: Array) -> tuple[float, float]:
        tried = values[-1] + np.linspace(-3, 3, 25)
        costs = landscape.costs(
            self.session.snapshot.weights, [self.indices[axis]], tried[:, None] * self.signs[axis]
        )
        valley = tried[np.nan_to_num(costs + 1e-9 * abs(tried - values[-1]), nan=np.inf).argmin()]
        reach = max(1.3 * float(abs(values - valley).max()), 1)
        return valley - reach, valley + reach

    def _freeze(self) -> None:
        snapshot = self.session.snapshot
        frozen = [
            i
            for i in range(snapshot.architecture.parameter_count)
            if i not in self.indices and self.alone.isChecked()
        ]
        self.session.attempt(
            lambda: self.session.edit(
                lambda p: edits.with_switches(p, frozen, sorted(snapshot.trace.cut))
            )
        )


class CostView(DescentView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, 1)
        self.other = self.add_line(theme.colours.faint, 1, dashed=True)
        self.curve = self.add_line(theme.colours.ink)
        self.tangent = self.add_line(theme.colours.back, 2)

    def refresh(self) -> None:
        snapshot, formatter = self.session.snapshot, self.session.formatter
        points = 300 if snapshot.architecture.flops < 2000 else 40
        landscape, track, (span,) = self.survey(points)
        weights = np.linspace(*span, points)
        costs, heights = self.costs(landscape, weights[:, None]), self.costs(landscape, track)
        self.curve.setData(weights, costs)
        keys = []
        self.other.setVisible(snapshot.compiled.has_step_rule)
        if snapshot.compiled.has_step_rule:
            own = snapshot.record.training.rule
            (rule,) = {"perceptron", "adaline"} - {own}
            other = Landscape.of_training(
                snapshot.compiled, points, formatter.has_handout_symbols, rule
            )
            self.other.setData(weights, self.costs(other, weights[:, None]))
            names = {"perceptron": "Rosenblatt", "adaline": "ADALINE"}
            keys = [
                LegendEntry(names[own], theme.colours.ink, "line"),
                LegendEntry(names[rule], theme.colours.faint, "dashed"),
            ]
        at = floats(snapshot.weights).astype(float)
        at[self.indices[0]] = track[-1, 0] * self.signs[0]
        slope = float(clip_for_drawing(landscape.gradient(at)[self.indices[0]] * self.signs[0]))
        reach = (span[1] - span[0]) / 7 * np.array([-1, 1])
        self.tangent.setData(track[-1, 0] + reach, heights[-1] + slope * reach)
        self.set_axes(
            span,
            padded(np.nan_to_num(costs)),
            self.name(0),
            tr("cost J (sum)") if formatter.has_handout_symbols else tr("loss (mean)"),
        )
        tangent = LegendEntry(
            tr("slope {value}", value=formatter.show(slope)), theme.colours.back, "line"
        )
        self.legend.present(
            [*keys, tangent, *self.show_path(np.column_stack([track, heights]), landscape)]
        )


class CostMapView(DescentView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, 2)
        self.map = self.add(Picture())
        self._inks = theme.colours.ink, theme.class_colour(0), theme.colours.good
        self.others = [self.add_line(ink, 1.6) for ink in self._inks]
        self._tracks = lru_cache(maxsize=len(self._inks))(_track)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        side = (
            48
            if snapshot.architecture.flops < 300 and not self.session.playback.racing
            else 24
            if snapshot.architecture.flops < 20_000
            else 8
        )
        landscape, track, spans = self.survey(side**2 * 8)
        grid = np.column_stack(
            [axis.ravel() for axis in np.meshgrid(*(np.linspace(*span, side) for span in spans))]
        )
        costs = np.nan_to_num(self.costs(landscape, grid)).reshape(side, side)
        self.map.present(shading.image(_contours(costs)), *spans)
        self.set_axes(spans[0], spans[1], self.name(0), self.name(1))
        low, high = map(self.session.formatter.show, (costs.min(), costs.max()))
        ends = [
            LegendEntry(tr("lowest {value}", value=low), theme.colours.accent, "s"),
            LegendEntry(tr("highest {value}", value=high), theme.colours.faint, "s", True),
        ]
        own, *notes = self.show_path(track, landscape)
        if others := self._show_others():
            own = own._replace(text=_run_name(snapshot.record))
        self.legend.present([*ends, own, *others, *notes])

    def _show_others(self) -> list[LegendEntry]:
        """The latest kept runs that set out from the same place on the same examples."""
        live = self.session.snapshot.record.compiled
        runs = [
            run
            for run in kept_runs.kept_records(self.session)
            if run.compiled.project.data == live.project.data
            and run.compiled.architecture.heads == live.architecture.heads
            and run.compiled.architecture.layout == live.architecture.layout
            and np.array_equal(run.compiled.start, live.start)
        ][-len(self.others) :]
        for line, run in zip_longest(self.others, runs):
            track = (
                self._tracks(run, run.step, self.indices) * self.signs if run else np.zeros((0, 2))
            )
            line.setData(*track.T)
        return [
            LegendEntry(_run_name(run), ink, "line")
            for run, ink in zip(runs, self._inks, strict=False)
        ]


def _contours(costs: Array, pixels: int = 320, bands: int = 12) -> Array:
    """The costs enlarged and cut into bands with a line between each two. Deeper is darker."""
    places = np.linspace(0, len(costs) - 1, pixels)
    spread = np.maximum(1 - abs(places[:, None] - np.arange(len(costs))), 0)
    # The square root spaces a bowl's bands evenly.
    heights = np.sqrt(
        np.maximum(spread @ (costs - costs.min()) @ spread.T, 0) / (np.ptp(costs) or 1)
    )
    band = np.minimum((heights * bands).astype(int), bands - 1)
    edge = (np.diff(band, axis=0, append=band[-1:]) != 0) | (
        np.diff(band, axis=1, append=band[:, -1:]) != 0
    )
    return shading.two_sided(
        (1 - band / (bands - 1)) * 0.7 + 0.3 * edge, 0.7, high=theme.colours.accent
    )

"""A plot of an activation function and its derivative, with the current example's units on it."""

from functools import cache

import numpy as np

from neurosim.engine.arithmetic import Array, floats
from neurosim.language import tr
from neurosim.teaching.notation.activations import ACTIVATION_NOTATIONS
from neurosim.teaching.notation.formulas import number
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme
from neurosim.ui.widgets.fields import flat_choice

_SUM_RANGE = (-5, 5)
_SUMS = np.linspace(*_SUM_RANGE, 201)
_MOST_UNITS_PER_LAYER = 64


class SlopesView(PlotView):
    """Plots an activation's output and slope against a unit's sum.

    It shows the activation of the network's first unit, unless the user chooses another.
    """

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        self.choice = flat_choice(self._choose, tr("Activation"), tr("The activation to plot."))
        super().__init__(session, self.choice, None)
        axes_through_origin = self.add_line(theme.colours.line, 1)
        axes_through_origin.setData([-5, 5, np.nan, 0, 0], [0, 0, np.nan, -2, 3])
        self.output = self.add_line(theme.colours.ink, 2.5)
        self.slope = self.add_line(theme.colours.backward, 2)
        self._unit_dots = self.add_dots(theme.colours.accent, 9)
        # The activation that the user chose, and the one that the network's first unit had then.
        # The choice holds until the network's changes.
        self._wanted = ("", "")

    def refresh(self) -> None:
        activation = self._refresh_choice()
        outputs, slopes = _outputs_and_slopes(activation)
        self.output.setData(_SUMS, outputs)
        self.slope.setData(_SUMS, slopes)
        sums = self._unit_sums(activation)
        self._unit_dots.setData(sums, np.interp(sums, _SUMS, outputs))
        y_range = max(outputs.min(), -1.5) - 0.15, min(outputs.max(), 2.5) + 0.15
        self.set_axes(_SUM_RANGE, y_range, tr("sum"), "")

        slope_text = tr("slope, at most {value}", value=self.session.formatter.show(slopes.max()))
        entries = [
            LegendEntry(tr("output"), theme.colours.ink, "line"),
            LegendEntry(slope_text, theme.colours.backward, "line"),
        ]
        if len(sums):
            entries.append(LegendEntry(tr("this example's units"), theme.colours.accent, "o"))
        self.legend.present(entries)

    def _refresh_choice(self) -> str:
        """List the activations that have formulas, and return the key of the one to plot."""
        names = {
            key: tr(ACTIVATION_NAMES[key])
            for key, writing in ACTIVATION_NOTATIONS.items()
            if writing.output and writing.slope
        }
        in_network = self.session.snapshot.architecture.activation(0, 0)
        wanted, in_network_when_chosen = self._wanted
        if wanted and in_network_when_chosen == in_network:
            activation = wanted
        else:
            activation = in_network if in_network in names else "sigmoid"
        self.choice.present(names, activation)
        return activation

    def _unit_sums(self, activation: str) -> Array:
        """Return the sums of the units that have this activation, clipped to the axis.

        A unit is left out until the user has stepped as far as its output.
        """
        snapshot = self.session.snapshot
        trace_view = self.session.trace_view
        sums = []
        for layer, spec in enumerate(snapshot.architecture.specs):
            if not spec.has_activation:
                continue
            for unit in range(min(spec.units, _MOST_UNITS_PER_LAYER)):
                unit_sum = Quantity("sum", layer, unit, example=snapshot.column)
                has_activation = trace_view.activation(unit_sum) == activation
                if has_activation and self.session.is_revealed(unit_sum.with_kind("output")):
                    sums.append(trace_view.value(unit_sum))
        return np.nan_to_num(floats(np.array(sums))).astype(float).clip(*_SUM_RANGE)

    def _choose(self, activation: str) -> None:
        self._wanted = activation, self.session.snapshot.architecture.activation(0, 0)
        self.refresh()


@cache
def _outputs_and_slopes(activation: str) -> tuple[Array, Array]:
    """Return an activation's values at `_SUMS`, from the formulas that the explanations show."""
    output = ACTIVATION_NOTATIONS[activation].output
    slope = ACTIVATION_NOTATIONS[activation].slope
    assert output
    assert slope

    def no_operands(q: Quantity) -> float:
        raise AssertionError(f"These formulas hold only constants, and not {q}.")

    outputs = [output(number(z)).evaluate(no_operands) for z in _SUMS.tolist()]
    slopes = [
        slope(number(z), number(y)).evaluate(no_operands)
        for z, y in zip(_SUMS, outputs, strict=True)
    ]
    return np.array(outputs), np.array(slopes)

"""An activation beside its slope, with the sums of the example in hand."""

from functools import cache

import numpy as np

from neurosim.engine.arithmetic import Array, floats
from neurosim.language import tr
from neurosim.teaching.notation.activations import WRITINGS
from neurosim.teaching.notation.formulas import number
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme
from neurosim.ui.widgets.fields import flat_choice

_SUMS = np.linspace(-5, 5, 201)
_MOST_UNITS = 64


@cache
def curves(name: str) -> tuple[Array, Array]:
    """The outputs and the slopes, from the formulas that the explanations show."""
    output, slope = WRITINGS[name].output, WRITINGS[name].slope
    assert output
    assert slope
    outputs = [output(number(z)).work(float) for z in _SUMS.tolist()]  # type: ignore[arg-type]
    slopes = [slope(number(z), number(h)).work(float) for z, h in zip(_SUMS, outputs, strict=True)]  # type: ignore[arg-type]
    return np.array(outputs), np.array(slopes)


class SlopesView(PlotView):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        self.choice = flat_choice(self._choose, tr("Activation"), tr("The activation to plot."))
        super().__init__(session, self.choice, None)
        self.add_line(theme.colours.line, 1).setData([-5, 5, np.nan, 0, 0], [0, 0, np.nan, -2, 3])
        self.output = self.add_line(theme.colours.ink, 2.5)
        self.slope = self.add_line(theme.colours.back, 2)
        self.units = self.add_dots(theme.colours.accent, 9)
        self._wanted = ("", "")

    def refresh(self) -> None:
        snapshot, trace_view = self.session.snapshot, self.session.trace_view
        names = {
            k: tr(ACTIVATION_NAMES[k]) for k, each in WRITINGS.items() if each.output and each.slope
        }
        first, (wanted, since) = snapshot.architecture.activation(0, 0), self._wanted
        name = wanted if wanted and since == first else first if first in names else "sigmoid"
        self.choice.present(names, name)
        outputs, slopes = curves(name)
        self.output.setData(_SUMS, outputs)
        self.slope.setData(_SUMS, slopes)
        units = (
            Quantity("sum", layer, unit, 0, snapshot.column)
            for layer, spec in enumerate(snapshot.architecture.specs)
            for unit in range(min(spec.units, _MOST_UNITS) * spec.has_activation)
        )
        own = (
            q
            for q in units
            if trace_view.activation(q) == name and self.session.is_revealed(q.like("output"))
        )
        sums = (
            np.nan_to_num(floats(np.array([*map(trace_view.value, own)]))).astype(float).clip(-5, 5)
        )
        self.units.setData(sums, np.interp(sums, _SUMS, outputs))
        self.set_axes(
            (-5, 5),
            (max(outputs.min(), -1.5) - 0.15, min(outputs.max(), 2.5) + 0.15),
            tr("sum"),
            "",
        )
        steepest = tr("slope, at most {value}", value=self.session.formatter.show(slopes.max()))
        keys = [
            LegendEntry(tr("output"), theme.colours.ink, "line"),
            LegendEntry(steepest, theme.colours.back, "line"),
        ]
        self.legend.present(
            keys
            + [LegendEntry(tr("this example's units"), theme.colours.accent, "o")] * bool(len(sums))
        )

    def _choose(self, name: str) -> None:
        """It holds until the network's own first activation changes."""
        self._wanted = name, self.session.snapshot.architecture.activation(0, 0)
        self.refresh()

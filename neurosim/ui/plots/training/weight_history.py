"""A plot of how one weight has changed over the run."""

from neurosim.lab.input_plane import padded
from neurosim.lab.inspection.loss_landscape import path
from neurosim.ui.plots.parts.epochs import EpochsView
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.state.weight_choice import WeightChoice
from neurosim.ui.widgets import theme


class WeightHistoryView(EpochsView):
    """Plots the chosen weight against the epochs, with a dot at the position on screen."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        self.choice = WeightChoice(session)
        super().__init__(session, self.choice, None)
        self.line = self.add_line(theme.colours.ink, 1.8)
        self._current_dot = self.add_dots(theme.colours.accent, 9)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        formatter = self.session.formatter
        self.choice.refresh()
        weight = self.session.plotted_weight()
        index = self.session.plotted_indices[0]
        # This is −1 for a bias that is shown as a threshold.
        sign = formatter.sign(weight)
        steps_per_epoch = snapshot.compiled.training_count

        last_step = max(snapshot.record.step, snapshot.position.step)
        steps, values = path(snapshot.record, last_step, [index])
        heights = clip_for_drawing(values[:, 0] * sign)
        self.line.setData(steps / steps_per_epoch, heights)

        current_value = snapshot.weights[index] * sign
        current_epoch = snapshot.position.step / steps_per_epoch
        self._current_dot.setData([current_epoch], clip_for_drawing([float(current_value)]))

        name = str(formatter.symbol(weight))
        entry = LegendEntry(f"{name} = {formatter.show(current_value)}", theme.colours.ink, "line")
        self.legend.present([entry, *self.set_epoch_axes(padded(heights), name)])

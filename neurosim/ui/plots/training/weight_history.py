"""Looking inside a run: one weight's history, and the size of the gradient in each layer."""

from neurosim.lab.input_plane import padded
from neurosim.lab.inspection.loss_landscape import path
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import clip_for_drawing
from neurosim.ui.plots.training.curves import EpochsView
from neurosim.ui.state.session import Session
from neurosim.ui.state.weight_choice import WeightChoice
from neurosim.ui.widgets import theme


class WeightHistoryView(EpochsView):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        self.choice = WeightChoice(session)
        super().__init__(session, self.choice, None)
        self.line = self.add_line(theme.colours.ink, 1.8)
        self.here = self.add_dots(theme.colours.accent, 9)

    def refresh(self) -> None:
        session, snapshot, formatter = self.session, self.session.snapshot, self.session.formatter
        self.choice.refresh()
        q, count = session.plotted_weight(), snapshot.compiled.training_count
        value = snapshot.weights[session.plotted_indices[0]] * formatter.sign(q)
        steps, values = path(
            snapshot.record,
            max(snapshot.record.step, snapshot.position.step),
            session.plotted_indices[:1],
        )
        heights, name = clip_for_drawing(values[:, 0] * formatter.sign(q)), str(formatter.symbol(q))
        self.line.setData(steps / count, heights)
        self.here.setData([snapshot.position.step / count], clip_for_drawing([float(value)]))
        key = LegendEntry(f"{name} = {formatter.show(value)}", theme.colours.ink, "line")
        self.legend.present([key, *self.frame_epochs(padded(heights), name)])

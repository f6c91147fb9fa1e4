"""The gallery of examples, with the mistakes first; and the first layer's weights as pictures."""

from neurosim.engine.arithmetic import Array
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.language import show, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.plots.parts.legend import Legend, LegendEntry
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import SetChoice
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Gallery, GalleryTile
from neurosim.ui.widgets import factory, shading, theme


class GalleryView(View):
    """Shows the pictures of one set, each with its class and the network's answer."""

    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = SetChoice(session, self.refresh, can_show=lambda target: True)
        self.summary = factory.label(style="faint", wrap=False)
        self.gallery = Gallery(tr("Gallery"))
        self.picture = self.gallery
        hint = factory.label(
            tr("Mistakes come first: what it is → what the network says."), "faint"
        )
        heading = factory.row(self.scope, None, self.summary)
        self.setLayout(factory.column(heading, self.gallery, hint, spacing=2, margin=6))

    def refresh(self) -> None:
        predictions = self.scope.outcomes()
        self.summary.setText(self.scope.summary(predictions))
        order = predictions.worst_first()
        self.gallery.show_examples(self.session, self.scope.target_index, predictions, order)


class WeightPicturesView(View):
    """Shows the weights of each unit or filter of the first layer, laid out as its pixels are."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.gallery = Gallery(tr("Weights as pictures"))
        self.gallery.picked = lambda unit: session.select(Quantity("weight", layer=0, unit=unit))
        self.picture = self.gallery
        self.legend = Legend()
        self.setLayout(factory.column(self.gallery, self.legend, spacing=2, margin=6))

    def refresh(self) -> None:
        formatter = self.session.formatter
        grids = _weight_grids(self.session.snapshot)

        def tile(unit: int) -> GalleryTile:
            largest = float(abs(grids[unit]).max())
            tip = tr("The strongest colour is a weight of ±{size}.", size=show(largest))
            image = shading.filters(grids[unit, None], 1)
            return GalleryTile(image, formatter.weight_column_name(0, unit), tip=tip)

        self.gallery.present(len(grids), tile)
        is_in_colour = grids.shape[1] == 3
        if is_in_colour:
            entries = [LegendEntry(tr("The colours that raise the sum. Grey is 0."))]
        else:
            entries = [
                LegendEntry(tr("ink here raises the sum"), theme.colours.ink, "s"),
                LegendEntry(tr("ink here lowers it"), theme.colours.negative, "s"),
            ]
        self.legend.present(entries)


def _weight_grids(snapshot: Snapshot) -> Array:
    """Return the first layer's weights, without its biases, as `[unit, channel, row, column]`."""
    spec = snapshot.architecture.specs[0]
    weights = snapshot.matrices[0][:-1]
    return spec.weights_as_maps(weights, snapshot.compiled.project.data.maps or ())

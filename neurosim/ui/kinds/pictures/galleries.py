"""The gallery of examples, mistakes first; and the first layer's weights as pictures."""

from neurosim.language import show, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.plots.parts.legend import Key, Legend
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import Scope
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Gallery, GalleryTile
from neurosim.ui.widgets import factory, shading, theme


class GalleryView(View):
    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = Scope(session, self.refresh, lambda target: True)
        self.summary = factory.label(style="faint", wrap=False)
        self.picture = self.gallery = Gallery(tr("Gallery"))
        hint = factory.label(
            tr("Mistakes come first: what it is → what the network says."), "faint"
        )
        top = factory.row(self.scope, None, self.summary)
        self.setLayout(factory.column(top, self.gallery, hint, spacing=2, margin=6))

    def refresh(self) -> None:
        found = self.scope.outcomes()
        self.summary.setText(self.scope.summary(found))
        self.gallery.show_examples(self.session, self.scope.index, found, found.worst_first())


class WeightPicturesView(View):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.picture = self.gallery = Gallery(tr("Weights as pictures"))
        self.legend = Legend()
        self.setLayout(factory.column(self.gallery, self.legend, spacing=2, margin=6))

    def refresh(self) -> None:
        snapshot, formatter = self.session.snapshot, self.session.formatter
        spec, data = snapshot.architecture.specs[0], snapshot.compiled.project.data
        weights = snapshot.matrices[0][:-1]
        grids = (
            spec.to_file(weights) if spec.outputs_maps else weights.T.reshape(-1, *data.maps or ())
        )

        def tile(column: int) -> GalleryTile:
            tip = tr(
                "The strongest colour is a weight of ±{size}.",
                size=show(float(abs(grids[column]).max())),
            )
            return GalleryTile(
                shading.filters(grids[column, None], 1), formatter.holder_name(0, column), tip=tip
            )

        self.gallery.picked = lambda column: self.session.select(Quantity("weight", 0, column))
        self.gallery.present(len(grids), tile)
        keys = [
            Key(tr("ink here raises the sum"), theme.colours.ink, "s"),
            Key(tr("ink here lowers it"), theme.colours.negative, "s"),
        ]
        self.legend.present(
            [Key(tr("The colours that raise the sum. Grey is 0."))] if grids.shape[1] == 3 else keys
        )

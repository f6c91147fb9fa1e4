"""The gallery of examples, mistakes first; and the first layer's weights as pictures."""

from neurosim.language import show, tr
from neurosim.ui.kit import shading, theme, widgets
from neurosim.ui.plots.legend import Key, Legend
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import Scope
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Gallery, Tile


class GalleryView(View):
    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = Scope(session, self.refresh, lambda target: True)
        self.summary = widgets.label(style="faint", wrap=False)
        self.picture = self.gallery = Gallery(tr("Gallery"))
        hint = widgets.label(
            tr("Mistakes come first: what it is → what the network says."), "faint"
        )
        top = widgets.row(self.scope, None, self.summary)
        self.setLayout(widgets.column(top, self.gallery, hint, spacing=2, margin=6))

    def refresh(self) -> None:
        found = self.scope.outcomes()
        self.summary.setText(self.scope.summary(found))
        self.gallery.show_examples(self.session, self.scope.index, found, found.worst_first())


class WeightPicturesView(View):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.picture = self.gallery = Gallery(tr("Weights as pictures"))
        self.setLayout(widgets.column(self.gallery, legend := Legend(), spacing=2, margin=6))
        legend.present(
            [
                Key(tr("ink here raises the sum"), theme.class_colour(1), "s"),
                Key(tr("ink here lowers it"), theme.class_colour(0), "s"),
            ]
        )

    def refresh(self) -> None:
        moment, book = self.session.moment, self.session.book
        weights, image = moment.matrices[0][:-1], moment.problem.project.data.image or ()

        def tile(unit: int) -> Tile:
            largest = float(abs(weights[:, unit]).max())
            shades = shading.two_sided(weights[:, unit].reshape(image) / (largest or 1), 1)
            tip = tr("The strongest colour is a weight of ±{size}.", size=show(largest))
            return Tile(shading.image(shades), book.unit_name(0, unit), tip=tip)

        self.gallery.present(weights.shape[1], tile)

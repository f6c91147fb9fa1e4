"""The Layers pane: the network as matrices, and the chain rule down to the plotted weight."""

from PySide6.QtCore import QEvent, QObject

from neurosim.language import tr
from neurosim.teaching.explain.explanation import linked_quantity
from neurosim.ui.explain.explanation import with_explanation
from neurosim.ui.explain.matrix_page import MatrixPage
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.state.weight_choice import WeightChoice
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.rich_text import RichTextView

# The text is set as large as its room allows.
_SIZES = (2.2, 1.8, 1.5, 1.25, 1)


class LayerView(View):
    """Shows the forward pass; or the chain rule, on request or during the backward pass."""

    rest_seconds = 0.25

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.page = RichTextView(tr("Layers"))
        self.page.document().setDocumentMargin(10)
        self.page.followed.connect(lambda link: session.select(linked_quantity(link)))
        self.page.installEventFilter(self)
        with_explanation(self, self.page)
        self.backward = factory.tool_button(
            tr("Chain rule for"), self.refresh, tr("Show the chain rule's product for one weight")
        )
        self.backward.setCheckable(True)
        self.weight = WeightChoice(session)
        self.corner = factory.container(factory.row(self.backward, self.weight, spacing=0))

    def refresh(self) -> None:
        session = self.session
        self.weight.refresh()
        stage = session.snapshot.stage
        is_going_back = stage is not None and stage.phase in ("backward", "update")
        shows_chain_rule = is_going_back or self.backward.isChecked()

        def written(size: float) -> str:
            page = MatrixPage(session, size)
            return page.chain_rule() if shows_chain_rule else page.forward_pass()

        self.page.present(written(_SIZES[-1]))
        # A long page is slow to set, and is not tried at sizes at which it cannot fit.
        has_room = self.page.document().size().height() < self.page.maximumViewportSize().height()
        if has_room and not session.playback.is_playing_fast:
            self.page.fill(written, _SIZES)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.refresh_soon()
        return False

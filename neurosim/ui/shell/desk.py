"""The cards on the desk: their arrangement, and letting one of them fill the window."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from neurosim.ui.experiments.diagnoses import DiagnosesBar
from neurosim.ui.kit import theme, widgets
from neurosim.ui.kit.notice import Notice
from neurosim.ui.shell.card import Card
from neurosim.ui.state.panes import PANES
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View


class Desk(QWidget):
    def __init__(self, session: Session, presenting: bool = False) -> None:
        super().__init__()
        self.setObjectName("desk")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._session = session
        self._is_set_out, self._presenting = False, presenting
        self._layout: object = (None, False, False)
        session.changed.connect(self.review)
        self.cards = {
            name: Card(session, panes, name != "settings") for name, panes in PANES.items()
        }
        self.enlarged: Card | None = None
        settings, network, tables, space, progress = self.cards.values()
        self.middle = _split(Qt.Orientation.Vertical, {network: 464, tables: 206})
        self.right = _split(Qt.Orientation.Vertical, {space: 415, progress: 255})
        self.diagnoses = DiagnosesBar(session)
        self.views = _split(Qt.Orientation.Horizontal, {self.middle: 690, self.right: 362})
        layout = widgets.column(self.views, self.diagnoses)
        layout.setStretch(0, 1)
        self._work = widgets.holding(layout)
        self.across = _split(Qt.Orientation.Horizontal, {settings: theme.px(282), self._work: 1060})
        self.across.setStretchFactor(0, 0)
        self.setLayout(widgets.row(self.across, margin=8))
        self.notice = Notice(self, network)
        for card in self.cards.values():
            card.enlarged.connect(partial(self.enlarge, card))
        session.pane_wanted.connect(self.bring_forward)
        session.said.connect(self.notice.tell)
        self.review()

    def set_out(self) -> None:
        """Make the views. Under the start screen none is needed, nor the time to import them."""
        self._is_set_out = True
        self.review()

    def review(self) -> None:
        """The cards go first, so that no view is refreshed for a project that it does not fit."""
        for card in self.cards.values():
            card.review()
            if self._is_set_out and not card.views:
                card.front()
        self._arrange()
        if (
            layout := (
                self._session.tutor.page,
                self._session.tutor.editing,
                bool(self._session.tutor.table_question),
            )
        ) != self._layout:
            self._layout = layout
            self._suit_page()

    def bring_forward(self, key: str) -> Card:
        card = next(card for card in self.cards.values() if key in card.panes)
        card.open(key)
        return card

    def view(self, key: str) -> View:
        """Bring a pane to the front, and return its view."""
        card = self.bring_forward(key)
        card.front()
        return card.views[key]

    @property
    def card_in_hand(self) -> Card:
        """The one that has the focus, or else the network's."""
        focused = self.window().focusWidget()
        holding = (card for card in self.cards.values() if focused and card.isAncestorOf(focused))
        return next(holding, self.enlarged or self.cards["network"])

    def enter(self, card: Card) -> None:
        if self.enlarged not in (None, card):
            self.enlarge(None)
        card.enter()

    def enlarge(self, card: Card | None) -> None:
        self.enlarged = None if self.enlarged else card
        for each in self.cards.values():
            each.show_enlarged(each is self.enlarged)
        self._arrange()

    def stretch(self, across: int, down: int) -> None:
        """Move an edge of the card in hand, as dragging it would."""
        part: QWidget | None = self.card_in_hand
        wanted = Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical
        while part and part.isVisible() and isinstance(splitter := part.parentWidget(), QSplitter):
            if splitter.orientation() == wanted:
                sizes = splitter.sizes()
                shown = [i for i, size in enumerate(sizes) if size]
                # The last part has only the edge before it.
                place = min(shown.index(splitter.indexOf(part)), len(shown) - 2)
                sizes[shown[place]] += (amount := theme.px(40) * (across or down))
                sizes[shown[place + 1]] -= amount
                splitter.setSizes([max(size, 1) for size in sizes])
            part = splitter

    def _suit_page(self) -> None:
        """A lesson's text needs a wider card, and a table to fill in needs half of the height."""
        tutor = self._session.tutor
        wide = (tutor.page or tutor.editing) and not self._presenting
        side = theme.px(340 if wide else 250 if self._presenting else 282)
        rest = max(self.window().width(), 1000) - 32 - side
        # With no table under the network, the plots can have more of the width.
        spare = not self.cards["tables"].offered and self.cards["network"].current == "network"
        right = round(rest * (0.41 if spare else 0.29 if self._presenting else 0.33))
        self.across.setSizes([side, rest + 8])
        self.views.setSizes([rest - right, right])
        tall = tutor.table_question or (tutor.page and {"runs", "compare"} <= {*tutor.page.panes})
        self.middle.setSizes([360, 310] if tall else [464, 206])
        self.right.setSizes([380, 290] if tutor.page else [415, 255])
        compare = tutor.page and tutor.page.compare
        if compare and (experiment := getattr(self.cards["network"].front(), "experiment", None)):
            self._session.attempt(partial(experiment.suit_page, compare))

    def _arrange(self) -> None:
        """A card with nothing to offer gives up its room."""
        if self.enlarged and not self.enlarged.offered:
            self.enlarge(None)
        for card in self.cards.values():
            # On most projectors, large type leaves no room for the settings.
            spare = (
                self._presenting
                and card.current.endswith("_settings")
                and self.screen().size().width() < 1700
            )
            card.setHidden(spare or not card.offered or self.enlarged not in (None, card))
        _, *others = self.cards.values()
        for splitter, cards in ((self.middle, others[:2]), (self.right, others[2:])):
            splitter.setHidden(all(card.isHidden() for card in cards))
        self._work.setHidden(self.middle.isHidden() and self.right.isHidden())


def _split(orientation: Qt.Orientation, shares: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=8, childrenCollapsible=False)
    for index, widget in enumerate(shares):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, 1)
    splitter.setSizes(list(shares.values()))
    return splitter

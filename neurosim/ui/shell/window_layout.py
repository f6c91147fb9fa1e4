"""The cards on the desk: their arrangement, and letting one of them fill the window."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from neurosim.engine.layers.spec import Form
from neurosim.teaching.lessons.lesson_pages import worded
from neurosim.teaching.notation.markup import inline
from neurosim.ui.experiments.diagnoses import DiagnosesBar
from neurosim.ui.shell import slide_layout
from neurosim.ui.shell.card import Card
from neurosim.ui.shell.slide_layout import WALLS, SlideLayout
from neurosim.ui.state.cards import PANES
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.notice import Notice

Edges = tuple[tuple[int, ...], ...]
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_FREE_PLAY = None, False, False, False, False
# The width that a neuron's drawing and the handout's table need, and the least for a plot.
_WORKING_WIDTH, _PLOT_WIDTH = 475, 170


class _UsualSizes(NamedTuple):
    """How the cards share the window until the user moves their edges."""

    # The plots' share of the width; and that share when no table is under the network.
    plots: float
    wide_plots: float
    # The heights of the upper and the lower card, in proportion.
    network_and_tables: tuple[int, int] = (432, 238)
    plots_in_lesson: tuple[int, int] = (380, 290)


_USUAL_SIZES: dict[Form, _UsualSizes] = {
    "vector": _UsualSizes(plots=0.33, wide_plots=0.41),
    "maps": _UsualSizes(plots=0.27, wide_plots=0.27),
    "sequence": _UsualSizes(
        plots=0.3, wide_plots=0.3, network_and_tables=(385, 285), plots_in_lesson=(415, 255)
    ),
}


class WindowLayout(QWidget):
    # One card has come to fill the window, or has gone back.
    rearranged = Signal()

    def __init__(self, session: Session, edges: Edges = ()) -> None:
        """`edges` are the sizes of its splitters outside lessons."""
        super().__init__()
        self.setObjectName("window")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._session = session
        self._is_set_out = self._presenting = False
        # The wall that is shown, and the one that the teacher picked.
        self.wall: SlideLayout | None = None
        self.picked: SlideLayout | None = None
        # What the cards are laid out for; and, for each such state, the sizes that it was left in.
        self._layout: object = None
        self._left: dict[object, Edges] = {_FREE_PLAY: edges}
        session.changed.connect(self.review)
        self.cards = {
            name: Card(session, panes, name != "settings") for name, panes in PANES.items()
        }
        self.enlarged: Card | None = None
        settings, network, tables, space, progress = self.cards.values()
        self.middle = _split(_DOWN, {network: 464, tables: 206})
        self.right = _split(_DOWN, {space: 415, progress: 255})
        self.diagnoses = DiagnosesBar(session)
        self.views = _split(_ACROSS, {self.middle: 690, self.right: 362})
        self.question = factory.label()
        self.question.setTextFormat(Qt.TextFormat.RichText)
        layout = factory.column(self.question, self.views, self.diagnoses)
        layout.setStretch(1, 1)
        self._work = factory.holding(layout)
        self.across = _split(_ACROSS, {settings: theme.ui(282), self._work: 1060})
        self.across.setStretchFactor(0, 0)
        self._splitters = self.across, self.views, self.middle, self.right
        self._has_own_edges = False
        for splitter in self._splitters:
            splitter.splitterMoved.connect(self._own_edges)
        self.setLayout(factory.row(self.across, margin=8))
        self.notice = Notice(self, network)
        for card in self.cards.values():
            card.enlarged.connect(partial(self.enlarge, card))
        session.pane_wanted.connect(self.bring_forward)
        session.said.connect(self.notice.show_message)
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
        lesson_runner = self._session.lesson_runner
        is_new = self._layout != (
            layout := (
                lesson_runner.page,
                lesson_runner.editing,
                bool(lesson_runner.table_question),
                self._session.snapshot.architecture.has_positions,
                self._session.snapshot.architecture.sequence_length > 0,
            )
        )
        if is_new:
            self._left = {_FREE_PLAY: self.edges}
            self._layout = layout
        self._arrange()
        if is_new:
            self.suit_room()
            self._fill_experiment()
            self._announce()

    @property
    def offered(self) -> list[str]:
        """The cards that have a view."""
        return [name for name, card in self.cards.items() if card.offered]

    @property
    def edges(self) -> Edges:
        self._note_edges()
        return self._left[_FREE_PLAY]

    def present(self, presenting: bool, wall: SlideLayout | None = None) -> None:
        """With no wall picked, each page gets the one that suits it."""
        self._note_edges()
        self._presenting, self.picked = presenting, wall
        if wall and self.enlarged:
            self.enlarge(None)
        self._arrange()
        self.suit_room()

    def suit_room(self) -> None:
        """A lesson's text needs a wider card, and a table to fill in needs half of the height."""
        self._has_own_edges = False
        if self.wall:
            self._suit_wall(self.wall.cards(self.offered))
            return
        # Two plots that have the desk to themselves stand side by side.
        are_alone = not (self.cards["network"].offered or self.cards["tables"].offered)
        for splitter, way in ((self.views, _ACROSS), (self.right, _ACROSS if are_alone else _DOWN)):
            splitter.setOrientation(way)
        lesson_runner, width = self._session.lesson_runner, max(self.window().width(), 1000)
        side = theme.ui(340 if lesson_runner.editing else 282)
        side = min(theme.px(340), width // 3) if lesson_runner.page and not self.enlarged else side
        rest = width - 32 - side
        # With no table under the network, the plots can have more of the width.
        spare = not self.cards["tables"].offered and self.cards["network"].current == "network"
        usual_sizes = _USUAL_SIZES[self._session.snapshot.architecture.form]
        right = round(rest * (usual_sizes.wide_plots if spare else usual_sizes.plots))
        tall = lesson_runner.table_question or (
            lesson_runner.page and {"runs", "compare"} <= {*lesson_runner.page.panes}
        )
        usual = (
            (side, rest + 8),
            (rest - right, right),
            (360, 310) if tall else usual_sizes.network_and_tables,
            usual_sizes.plots_in_lesson if lesson_runner.page else (415, 255),
        )
        left = self._left.get(self._layout) or usual
        for splitter, sizes, own in zip(self._splitters, usual, left, strict=False):
            splitter.setSizes(list(own if len(own) == 2 and all(own) else sizes))

    def bring_forward(self, key: str) -> Card:
        card = next(card for card in self.cards.values() if key in card.panes)
        card.open(key)
        self._bring_to_wall(card)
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
        self._bring_to_wall(card)
        card.enter()

    def enlarge(self, card: Card | None) -> None:
        self.enlarged = None if self.enlarged else card
        for each in self.cards.values():
            each.show_enlarged(each is self.enlarged)
        self._arrange()
        self.rearranged.emit()

    def stretch(self, across: int, down: int) -> None:
        """Move an edge of the card in hand, as dragging it would."""
        part: QWidget | None = self.card_in_hand
        wanted = _ACROSS if across else _DOWN
        while part and part.isVisible() and isinstance(splitter := part.parentWidget(), QSplitter):
            if splitter.orientation() == wanted:
                sizes = splitter.sizes()
                shown = [i for i, size in enumerate(sizes) if size]
                # The last part has only the edge before it.
                place = min(shown.index(splitter.indexOf(part)), len(shown) - 2)
                sizes[shown[place]] += (amount := theme.ui(40) * (across or down))
                sizes[shown[place + 1]] -= amount
                splitter.setSizes([max(size, 1) for size in sizes])
                self._own_edges()
            part = splitter

    def _bring_to_wall(self, card: Card) -> None:
        (name,) = (name for name, each in self.cards.items() if each is card)
        if self.wall and name not in self.wall.cards(self.offered):
            ways = (self.wall._replace(beside=(name,)),) if name in self.wall.beside else WALLS
            self.present(True, next((w for w in ways if name in w.cards(self.offered)), self.wall))

    def _own_edges(self) -> None:
        self._has_own_edges = not (self.wall or self.enlarged)
        self._note_edges()

    def _note_edges(self) -> None:
        """Only sizes that the user chose are kept."""
        if self._has_own_edges and not (self.wall or self.enlarged):
            self._left[self._layout] = tuple(tuple(each.sizes()) for each in self._splitters)

    def _suit_wall(self, cards: list[str]) -> None:
        """A table or a drawing gets the width it needs. A plot has the rest, or goes below."""
        width, height = self.window().width() - 24, self.window().height()
        favours_canvas = kind_ui(self._session.project.data).slides_favour_canvas
        is_wide = cards[0] == "tables" and not self._session.snapshot.compiled.is_neuron
        needed = round(0.66 * width) if favours_canvas and not is_wide else theme.px(_WORKING_WIDTH)
        is_stacked = is_wide or width - needed < theme.px(_PLOT_WIDTH) - 20
        self.views.setOrientation(_DOWN if is_stacked else _ACROSS)
        self.right.setOrientation(_ACROSS)
        self.views.setSizes([height // 2] * 2 if is_stacked else [needed, width - needed])
        self.across.setSizes([round(0.55 * width), round(0.45 * width)])
        self.middle.setSizes([height // 2] * 2)
        self.right.setSizes([width // 2] * 2)

    def _announce(self) -> None:
        """On a wall without the lesson, the class must still see that the page has turned."""
        lesson_runner, number = self._session.lesson_runner, (self._session.project.page or 0) + 1
        if self.wall and lesson_runner.page and self.cards["settings"].isHidden():
            QTimer.singleShot(
                0,
                self,
                partial(
                    self.notice.show_message, f"{number}. {worded(lesson_runner.page.title)}", False
                ),
            )

    def _fill_experiment(self) -> None:
        page = self._session.lesson_runner.page
        compare = page and page.compare
        if compare and (experiment := getattr(self.cards["network"].front(), "experiment", None)):
            self._session.attempt(partial(experiment.suit_page, compare))

    def _arrange(self) -> None:
        """A card with nothing to offer gives up its room."""
        if self.enlarged and not self.enlarged.offered:
            self.enlarge(None)
        shown, before = self.offered, self.wall
        self.wall = None
        if self._presenting and shown:
            fits = self.picked and self.picked.cards(shown)
            self.wall = (
                self.picked if self.picked and fits else slide_layout.best(self._session, shown)
            )
            shown = self.wall.cards(shown)
        for name, card in self.cards.items():
            card.setHidden(card is not self.enlarged if self.enlarged else name not in shown)
        if self.wall and before and self.wall is not before:
            self._suit_wall(shown)
        _, *others = self.cards.values()
        for splitter, cards in ((self.middle, others[:2]), (self.right, others[2:])):
            splitter.setHidden(all(card.isHidden() for card in cards))
        self._work.setHidden(self.middle.isHidden() and self.right.isHidden())
        self._pose()

    def _pose(self) -> None:
        """On a wall without the lesson, the class must still see what the clicker will answer."""
        lesson_runner = self._session.lesson_runner
        is_wanted = self.wall and lesson_runner.page and self.cards["settings"].isHidden()
        ask = (
            worded(lesson_runner.open_question.question.task.ask)
            if is_wanted and lesson_runner.open_question
            else ""
        )
        style = f"font-size: {theme.px(13)}px"
        self.question.setText(f'<div style="{style}">{inline(ask[:300])}</div>' if ask else "")
        self.question.setHidden(not ask)


def _split(orientation: Qt.Orientation, shares: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=8, childrenCollapsible=False)
    for index, widget in enumerate(shares):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, 1)
    splitter.setSizes(list(shares.values()))
    return splitter

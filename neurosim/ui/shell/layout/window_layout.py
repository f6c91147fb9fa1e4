"""The arrangement of the five cards in the window.

The settings are on the left, the network over the tables in the middle, and two cards of plots
("space" over "progress") on the right. One card can be enlarged to fill the window, and a
presentation shows only those of a SlideLayout.
"""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from neurosim.engine.layers.spec import Form
from neurosim.teaching.lessons.lesson_pages import localized
from neurosim.teaching.notation.markup import inline
from neurosim.ui.experiments.diagnoses import DiagnosesBar
from neurosim.ui.shell.layout import slide_layout
from neurosim.ui.shell.layout.card import Card
from neurosim.ui.shell.layout.slide_layout import SLIDE_LAYOUTS, SlideLayout
from neurosim.ui.state.cards import PANES
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.notice import Notice

# The sizes within each of the four splitters.
# The sizes within each of the four splitters.
SplitterSizes = tuple[tuple[int, ...], ...]
_HORIZONTAL = Qt.Orientation.Horizontal
_VERTICAL = Qt.Orientation.Vertical
# The situation (see `follow_session`) with no lesson and a network of plain vectors.
_FREE_PLAY = None, False, False, False, False
# The width that a neuron's drawing and the handout's table need, and the least for a plot.
_NEURON_WIDTH = 475
_PLOT_WIDTH = 170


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
    """Holds the cards in splitters, and decides which of them show and how large they are."""

    # One card has come to fill the window, or has gone back.
    rearranged = Signal()

    def __init__(self, session: Session, splitter_sizes: SplitterSizes = ()) -> None:
        """`splitter_sizes` are those that the user has chosen outside lessons."""
        super().__init__()
        self.setObjectName("window")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._session = session
        self._makes_views = False
        self._presenting = False
        # The layout that a presentation shows, and the one that the teacher picked.
        self.slide: SlideLayout | None = None
        self.picked_slide_layout: SlideLayout | None = None
        # What the cards are laid out for; and, for each situation, the sizes that it was left in.
        self._situation: object = None
        self._saved_splitter_sizes: dict[object, SplitterSizes] = {_FREE_PLAY: splitter_sizes}
        session.changed.connect(self.follow_session)
        self.cards = {
            name: Card(session, panes, name != "settings") for name, panes in PANES.items()
        }
        self.enlarged: Card | None = None
        settings, network, tables, space, progress = self.cards.values()
        self.middle = _splitter(_VERTICAL, {network: 464, tables: 206})
        self.right = _splitter(_VERTICAL, {space: 415, progress: 255})
        self.diagnoses = DiagnosesBar(session)
        self.views = _splitter(_HORIZONTAL, {self.middle: 690, self.right: 362})
        self.question = factory.label()
        self.question.setTextFormat(Qt.TextFormat.RichText)
        layout = factory.column(self.question, self.views, self.diagnoses)
        layout.setStretch(1, 1)
        self._work = factory.container(layout)
        self.across = _splitter(_HORIZONTAL, {settings: theme.control_px(282), self._work: 1060})
        self.across.setStretchFactor(0, 0)
        self._splitters = self.across, self.views, self.middle, self.right
        self._user_moved_edges = False
        for splitter in self._splitters:
            splitter.splitterMoved.connect(self._on_edge_moved)
        self.setLayout(factory.row(self.across, margin=8))
        self.notice = Notice(self, network)
        for card in self.cards.values():
            card.enlarge_clicked.connect(partial(self.enlarge, card))
        session.pane_wanted.connect(self.bring_forward)
        session.said.connect(self.notice.show_message)
        self.follow_session()

    def make_views(self) -> None:
        """Make the views. Under the start screen none is needed, nor the time to import them."""
        self._makes_views = True
        self.follow_session()

    def follow_session(self) -> None:
        """Arrange the cards for the session as it is now.

        The cards go first, so that no view is refreshed for a project that it does not fit.
        """
        for card in self.cards.values():
            card.follow_session()
            if self._makes_views and not card.views:
                card.front()
        lesson_runner = self._session.lesson_runner
        situation = (
            lesson_runner.page,
            lesson_runner.editing,
            bool(lesson_runner.table_question),
            self._session.snapshot.architecture.has_maps_or_sequence,
            self._session.snapshot.architecture.sequence_length > 0,
        )
        is_new = self._situation != situation
        if is_new:
            self._saved_splitter_sizes = {_FREE_PLAY: self.splitter_sizes}
            self._situation = situation
        self._arrange()
        if is_new:
            self.fit_splitters()
            self._fill_experiment()
            self._announce_page()

    @property
    def offered(self) -> list[str]:
        """The names of the cards that have a pane to show."""
        return [name for name, card in self.cards.items() if card.offered]

    @property
    def splitter_sizes(self) -> SplitterSizes:
        """The splitters' sizes that the user has chosen outside lessons, to be remembered."""
        self._remember_splitter_sizes()
        return self._saved_splitter_sizes[_FREE_PLAY]

    def present(self, presenting: bool, slide: SlideLayout | None = None) -> None:
        """Start or end a presentation. With no `slide`, each page gets one that suits it."""
        self._remember_splitter_sizes()
        self._presenting = presenting
        self.picked_slide_layout = slide
        if slide and self.enlarged:
            self.enlarge(None)
        self._arrange()
        self.fit_splitters()

    def fit_splitters(self) -> None:
        """Give the splitters the sizes that the user chose in this situation, or the usual ones.

        A lesson's text needs a wider card, and a table to fill in needs half of the height.
        """
        self._user_moved_edges = False
        if self.slide:
            self._fit_slide(self.slide.cards(self.offered))
            return
        # Two plots that have the window to themselves stand side by side.
        are_alone = not (self.cards["network"].offered or self.cards["tables"].offered)
        for splitter, orientation in (
            (self.views, _HORIZONTAL),
            (self.right, _HORIZONTAL if are_alone else _VERTICAL),
        ):
            splitter.setOrientation(orientation)
        lesson_runner = self._session.lesson_runner
        width = max(self.window().width(), 1000)
        settings_width = theme.control_px(340 if lesson_runner.editing else 282)
        settings_width = (
            min(theme.px(340), width // 3)
            if lesson_runner.page and not self.enlarged
            else settings_width
        )
        rest = width - 32 - settings_width
        # With no table under the network, the plots can have more of the width.
        has_no_table = (
            not self.cards["tables"].offered and self.cards["network"].current == "network"
        )
        usual_sizes = _USUAL_SIZES[self._session.snapshot.architecture.form]
        right = round(rest * (usual_sizes.wide_plots if has_no_table else usual_sizes.plots))
        needs_tall_table = lesson_runner.table_question or (
            lesson_runner.page and {"runs", "compare"} <= {*lesson_runner.page.panes}
        )
        usual = (
            (settings_width, rest + 8),
            (rest - right, right),
            (360, 310) if needs_tall_table else usual_sizes.network_and_tables,
            usual_sizes.plots_in_lesson if lesson_runner.page else (415, 255),
        )
        saved = self._saved_splitter_sizes.get(self._situation) or usual
        for splitter, sizes, saved_sizes in zip(self._splitters, usual, saved, strict=False):
            splitter.setSizes(
                list(saved_sizes if len(saved_sizes) == 2 and all(saved_sizes) else sizes)
            )

    def bring_forward(self, key: str) -> Card:
        """Select a pane's tab, and return its card."""
        card = next(card for card in self.cards.values() if key in card.panes)
        card.open(key)
        self._bring_to_slide(card)
        return card

    def view(self, key: str) -> View:
        """Bring a pane to the front, and return its view."""
        card = self.bring_forward(key)
        card.front()
        return card.views[key]

    @property
    def focused_card(self) -> Card:
        """The card that has the keyboard's focus, or else the enlarged one or the network's."""
        focused = self.window().focusWidget()
        holding = (card for card in self.cards.values() if focused and card.isAncestorOf(focused))
        return next(holding, self.enlarged or self.cards["network"])

    def enter(self, card: Card) -> None:
        """Make a card visible, and give it the keyboard's focus."""
        if self.enlarged not in (None, card):
            self.enlarge(None)
        self._bring_to_slide(card)
        card.enter()

    def enlarge(self, card: Card | None) -> None:
        """Let a card fill the window. If one does already, go back to all the cards."""
        self.enlarged = None if self.enlarged else card
        for each in self.cards.values():
            each.show_enlarged(each is self.enlarged)
        self._arrange()
        self.rearranged.emit()

    def move_edge(self, across: int, down: int) -> None:
        """Move an edge of the focused card one step right or down (1), or left or up (−1)."""
        part: QWidget | None = self.focused_card
        wanted = _HORIZONTAL if across else _VERTICAL
        while part and part.isVisible() and isinstance(splitter := part.parentWidget(), QSplitter):
            if splitter.orientation() == wanted:
                sizes = splitter.sizes()
                shown = [i for i, size in enumerate(sizes) if size]
                # The last part has only the edge before it.
                place = min(shown.index(splitter.indexOf(part)), len(shown) - 2)
                sizes[shown[place]] += (amount := theme.control_px(40) * (across or down))
                sizes[shown[place + 1]] -= amount
                splitter.setSizes([max(size, 1) for size in sizes])
                self._on_edge_moved()
            part = splitter

    def _bring_to_slide(self, card: Card) -> None:
        """In a presentation, switch to a layout that includes this card."""
        (name,) = (name for name, each in self.cards.items() if each is card)
        if self.slide and name not in self.slide.cards(self.offered):
            candidates = (
                (self.slide._replace(beside=(name,)),)
                if name in self.slide.beside
                else SLIDE_LAYOUTS
            )
            self.present(
                True,
                next(
                    (layout for layout in candidates if name in layout.cards(self.offered)),
                    self.slide,
                ),
            )

    def _on_edge_moved(self) -> None:
        self._user_moved_edges = not (self.slide or self.enlarged)
        self._remember_splitter_sizes()

    def _remember_splitter_sizes(self) -> None:
        """Save the splitters' sizes for this situation, if the user chose them."""
        if self._user_moved_edges and not (self.slide or self.enlarged):
            self._saved_splitter_sizes[self._situation] = tuple(
                tuple(each.sizes()) for each in self._splitters
            )

    def _fit_slide(self, cards: list[str]) -> None:
        """Size a presentation's cards. A plot gets the width that is left, or goes below."""
        width = self.window().width() - 24
        height = self.window().height()
        favours_canvas = kind_ui(self._session.project.data).slides_favour_canvas
        is_wide = cards[0] == "tables" and not self._session.snapshot.compiled.is_single_neuron
        needed = round(0.66 * width) if favours_canvas and not is_wide else theme.px(_NEURON_WIDTH)
        is_stacked = is_wide or width - needed < theme.px(_PLOT_WIDTH) - 20
        self.views.setOrientation(_VERTICAL if is_stacked else _HORIZONTAL)
        self.right.setOrientation(_HORIZONTAL)
        self.views.setSizes([height // 2] * 2 if is_stacked else [needed, width - needed])
        self.across.setSizes([round(0.55 * width), round(0.45 * width)])
        self.middle.setSizes([height // 2] * 2)
        self.right.setSizes([width // 2] * 2)

    def _announce_page(self) -> None:
        """Show the new page's title as a notice, if a presentation hides the lesson."""
        lesson_runner = self._session.lesson_runner
        number = (self._session.project.page or 0) + 1
        if self.slide and lesson_runner.page and self.cards["settings"].isHidden():
            QTimer.singleShot(
                0,
                self,
                partial(
                    self.notice.show_message,
                    f"{number}. {localized(lesson_runner.page.title)}",
                    False,
                ),
            )

    def _fill_experiment(self) -> None:
        """Fill the form of the race or the tuning with what the lesson's page compares."""
        page = self._session.lesson_runner.page
        compare = page and page.compare
        if compare and (experiment := getattr(self.cards["network"].front(), "experiment", None)):
            self._session.attempt(partial(experiment.suit_page, compare))

    def _arrange(self) -> None:
        """Show the cards that belong on screen, and hide the others and any empty splitter."""
        if self.enlarged and not self.enlarged.offered:
            self.enlarge(None)
        shown = self.offered
        before = self.slide
        self.slide = None
        if self._presenting and shown:
            fits = self.picked_slide_layout and self.picked_slide_layout.cards(shown)
            self.slide = (
                self.picked_slide_layout
                if self.picked_slide_layout and fits
                else slide_layout.best(self._session, shown)
            )
            shown = self.slide.cards(shown)
        for name, card in self.cards.items():
            card.setHidden(card is not self.enlarged if self.enlarged else name not in shown)
        if self.slide and before and self.slide is not before:
            self._fit_slide(shown)
        _, *others = self.cards.values()
        for splitter, cards in ((self.middle, others[:2]), (self.right, others[2:])):
            splitter.setHidden(all(card.isHidden() for card in cards))
        self._work.setHidden(self.middle.isHidden() and self.right.isHidden())
        self._show_open_question()

    def _show_open_question(self) -> None:
        """Write the open question above the cards, if a presentation hides the lesson."""
        lesson_runner = self._session.lesson_runner
        is_wanted = self.slide and lesson_runner.page and self.cards["settings"].isHidden()
        ask = (
            localized(lesson_runner.open_question.question.task.ask)
            if is_wanted and lesson_runner.open_question
            else ""
        )
        style = f"font-size: {theme.px(13)}px"
        self.question.setText(f'<div style="{style}">{inline(ask[:300])}</div>' if ask else "")
        self.question.setHidden(not ask)


def _splitter(orientation: Qt.Orientation, shares: dict[QWidget, int]) -> QSplitter:
    """Return a splitter of these widgets, with sizes in these proportions."""
    splitter = QSplitter(orientation, handleWidth=8, childrenCollapsible=False)
    for index, widget in enumerate(shares):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, 1)
    splitter.setSizes(list(shares.values()))
    return splitter

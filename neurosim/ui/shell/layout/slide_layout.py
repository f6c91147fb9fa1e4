"""Which cards a presentation shows. There is room for only one or two, since the type is large."""

from collections.abc import Collection
from typing import NamedTuple

from neurosim.lab.input_plane import has_plane
from neurosim.language import tr_noop
from neurosim.ui.state.cards import PANES
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session


class SlideLayout(NamedTuple):
    """A choice of cards for a presentation, by their names in `PANES`."""

    title: str
    # It needs the first card. Beside that stands the first of the others that has a view.
    card: str
    beside: tuple[str, ...] = ()

    def cards(self, offered: Collection[str]) -> list[str]:
        """Return the cards to show among those offered, or none if the first is not offered."""
        second = [name for name in self.beside if name in offered][:1]
        return [self.card, *second] if self.card in offered else []


_LESSON_AND_PLOT = SlideLayout(
    tr_noop("Lesson or settings, with plot"), "settings", ("space", "progress")
)
_NETWORK_ALONE = SlideLayout(tr_noop("Network with formula"), "network")
_TABLE_AND_PLOT = SlideLayout(tr_noop("Table with plot"), "tables", ("space", "progress"))
_NETWORK_AND_PLOT = SlideLayout(tr_noop("Network with plot"), "network", ("space", "progress"))
_NETWORK_AND_TABLE = SlideLayout(tr_noop("Network with table"), "network", ("tables",))
_TWO_PLOTS = SlideLayout(tr_noop("Two plots"), "space", ("progress",))
# The keys 1 to 6 pick them in this order.
SLIDE_LAYOUTS = (
    _LESSON_AND_PLOT,
    _NETWORK_ALONE,
    _TABLE_AND_PLOT,
    _NETWORK_AND_PLOT,
    _NETWORK_AND_TABLE,
    _TWO_PLOTS,
)


def best(session: Session, offered: Collection[str]) -> SlideLayout:
    """Return the layout of the offered cards that best shows the lesson's page or project."""
    compiled = session.snapshot.compiled
    first_card = _first_card_of_page(session)
    data = compiled.project.data
    if session.lesson_runner.table_question or (
        compiled.is_perceptron_or_adaline and "tables" in offered
    ):
        wanted = _TABLE_AND_PLOT
    elif kind_ui(data).slides_favour_canvas or not (has_plane(data) or compiled.is_pencil_sized):
        wanted = _NETWORK_AND_PLOT
    elif first_card in ("space", "progress") or (not first_card and not compiled.is_pencil_sized):
        wanted = _TWO_PLOTS
    else:
        wanted = _NETWORK_ALONE
    # The lesson's text is the last resort.
    return next(
        layout for layout in (wanted, *SLIDE_LAYOUTS[1:], _LESSON_AND_PLOT) if layout.cards(offered)
    )


def _first_card_of_page(session: Session) -> str:
    """Return the name of the card with the first pane that the lesson's page lists, or ""."""
    page = session.lesson_runner.page
    for key in page.panes if page else ():
        for name, panes in PANES.items():
            if any(pane.key == key for pane in panes):
                return name
    return ""

"""What a presentation puts on the wall: one or two cards, since the type is large."""

from collections.abc import Collection
from typing import NamedTuple

from neurosim.lab.input_plane import has_plane
from neurosim.language import tr_noop
from neurosim.ui.state.cards import PANES
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session


class SlideLayout(NamedTuple):
    title: str
    # It needs the first card. Beside that stands the first of the others that has a view.
    card: str
    beside: tuple[str, ...] = ()

    def cards(self, offered: Collection[str]) -> list[str]:
        second = [name for name in self.beside if name in offered][:1]
        return [self.card, *second] if self.card in offered else []


WALLS = WORDS, FORMULA, TABLE, PICTURE, WORKING, PLOTS = (
    SlideLayout(tr_noop("Lesson or settings, with plot"), "settings", ("space", "progress")),
    SlideLayout(tr_noop("Network with formula"), "network"),
    SlideLayout(tr_noop("Table with plot"), "tables", ("space", "progress")),
    SlideLayout(tr_noop("Network with plot"), "network", ("space", "progress")),
    SlideLayout(tr_noop("Network with table"), "network", ("tables",)),
    SlideLayout(tr_noop("Two plots"), "space", ("progress",)),
)


def best(session: Session, offered: Collection[str]) -> SlideLayout:
    """The wall that shows what a page or a project is about."""
    page, compiled = session.lesson_runner.page, session.snapshot.compiled
    listed = (name for key in (page.panes if page else ()) for name in PANES if _has(name, key))
    first = next(listed, "")
    data = compiled.project.data
    if session.lesson_runner.table_question or (compiled.has_step_rule and "tables" in offered):
        wanted = TABLE
    elif kind_ui(data).slides_favour_canvas or not (has_plane(data) or compiled.is_pencil_sized):
        wanted = PICTURE
    elif first in ("space", "progress") or (not first and not compiled.is_pencil_sized):
        wanted = PLOTS
    else:
        wanted = FORMULA
    return next(wall for wall in (wanted, *WALLS[1:], WORDS) if wall.cards(offered))


def _has(card: str, key: str) -> bool:
    return any(pane.key == key for pane in PANES[card])

"""The window's five cards, and the panes of each in the order of their tabs."""

from neurosim.language import tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.state.data_kinds import all_kinds, kind_ui
from neurosim.ui.state.panes import COMMON_PANES, Pane

CARD_TITLES = {
    "settings": tr_noop("Left panel"),
    "network": tr_noop("Centre panel"),
    "tables": tr_noop("Bottom panel"),
    "space": tr_noop("Top right panel"),
    "progress": tr_noop("Bottom right panel"),
}


def _panes_by_card() -> dict[str, list[Pane]]:
    """Return the common panes, with each kind's own put in front of the tabs that they name."""
    cards = {card: list(panes) for card, panes in COMMON_PANES.items()}
    own_panes = {pane.key: pane for kind in all_kinds().values() for pane in kind.panes}
    for pane in own_panes.values():
        panes, index = _find(cards, pane.before)
        panes.insert(index, pane)
    return cards


def _find(cards: dict[str, list[Pane]], key: str) -> tuple[list[Pane], int]:
    """Return the list that holds the pane with this key, and the pane's index in it."""
    for panes in cards.values():
        for index, pane in enumerate(panes):
            if pane.key == key:
                return panes, index
    raise KeyError(key)


# Every pane of every kind of data, by card.
PANES = _panes_by_card()


def suits(pane: Pane, compiled: CompiledProject) -> bool:
    """Return whether a pane has something to show for a project's data and network."""
    is_common = any(pane in panes for panes in COMMON_PANES.values())
    if not is_common and pane not in kind_ui(compiled.project.data).panes:
        return False
    return compiled.architecture.form in pane.forms and bool(pane.applies(compiled))

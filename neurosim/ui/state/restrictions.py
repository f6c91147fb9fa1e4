"""Which panes a lesson lets the student see, and which actions it locks."""

from collections.abc import Sequence
from typing import NamedTuple

from neurosim.project.schema.lesson import AnyTask, Lesson, NumberTask, Page, WrittenTask

# The only panes on offer while a number is asked for. The snapshot hides the answer itself, but
# any other pane might work it out, or hint at it, from the weights and the inputs.
_SAFE_PANES = frozenset({"lesson", "network", "steps", "weights", "cell", "position"})
# The decision regions tell which side of the line an example is on, and none of these numbers.
_NOT_IN_REGIONS = ("error", "slope", "delta", "gradient", "change", "new")
_EDITS = frozenset({"edit_weights", "edit_layers", "edit_data", "edit_inputs", "settings"})
_ALL_ACTIONS = _EDITS | {"train", "step", "export"}


class Restrictions(NamedTuple):
    """The keys of the only panes on offer, or None for all; and those of the locked actions."""

    panes: frozenset[str] | None = None
    locked: frozenset[str] = frozenset()


# Homework shows nothing until the student has given a name, since the numbers depend on it.
UNTIL_NAMED = Restrictions(frozenset({"lesson"}), _ALL_ACTIONS)


def of_page(page: Page | None) -> Restrictions:
    """Return the restrictions that the teacher chose for a page."""
    if page is None:
        return Restrictions()
    panes = frozenset(page.panes) | {"lesson"} if page.panes else None
    return Restrictions(panes, frozenset(page.locked))


def while_asking(page: Page | None, open_tasks: Sequence[AnyTask], in_table: bool) -> Restrictions:
    """Return the restrictions while a number is asked for, perhaps in the Steps table.

    `open_tasks` are the page's tasks whose numbers must not be given away.
    """
    chosen = of_page(page)
    safe = _SAFE_PANES
    if open_tasks and all(
        isinstance(task, NumberTask) and task.of in _NOT_IN_REGIONS for task in open_tasks
    ):
        safe |= {"regions"}
    if page and in_table and not chosen.panes:
        # They would stand in front of the table that is to be filled in.
        safe -= {"cell", "position"}
    panes = chosen.panes & safe if chosen.panes else safe
    return Restrictions(panes | {"network", "steps"}, chosen.locked | _ALL_ACTIONS)


def of_homework_page(lesson: Lesson, page: Page) -> Restrictions:
    """Return the restrictions of a page that asks for no number, in homework where others may."""
    chosen = of_page(page)
    if lesson.asks_numbers and not page.wants_simulator:
        is_written = all(isinstance(task, WrittenTask) for task in page.tasks)
        needs_no_network = is_written and not (page.scene or page.text)
        panes = {"lesson"} if needs_no_network else {"lesson", "network"}
        return Restrictions(frozenset(panes), _ALL_ACTIONS)
    if lesson.asks_run_numbers:
        # With the weights of another page typed in, this one would work out that page's sums.
        needs_weights = page.has_goal or any(key.endswith("sliders") for key in page.controls)
        locked = {"export"} if needs_weights else {"export", "edit_weights"}
        return chosen._replace(locked=chosen.locked | locked)
    return chosen

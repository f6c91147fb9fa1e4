"""Changing the open project's data from the window."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace
from PySide6.QtWidgets import QApplication, QWidget

from neurosim.data.base import Data
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import GENERATORS, generate, recipe_for
from neurosim.data.targets import target_kind
from neurosim.lab.input_plane import has_plane
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr
from neurosim.project import target_coding
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import convolution_edits, edits
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.document import Project
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, waiting

Result = TypeVar("Result")

# A table with more cells takes long enough to encode that the window must not wait for it.
_MOST_CELLS_WITHOUT_WAITING = 2_000_000


def prepare_data(parent: QWidget, work: Callable[[], Result]) -> Result:
    """Return the result of slow work on data, done on another thread behind a progress dialog.

    The work cannot be interrupted. If the user cancels it, Cancelled is raised when it ends.
    """

    def work_then_check(progress: waiting.Progress) -> Result:
        result = work()
        progress(1)
        return result

    return waiting.wait_for(parent, tr("Preparing the data…"), work_then_check)


def change_data(
    parent: QWidget, session: Session, data: Data, carry: bool = False, stroke: object = None
) -> None:
    """Give the open project this data. Its network changes only if it no longer fits.

    With `carry`, training goes on from the present weights. Edits that have the same `stroke`,
    such as the points of one drag, are undone together and keep none of their short runs.
    """
    project = session.project
    if _needs_other_network(project.data, data):
        start_on(session, data.without_sequence(), project.title)
        return
    outputs_fit = _target_kinds(project.data) == _target_kinds(data) or edits.can_reach_targets(
        project, data
    )

    def edit(project: Project) -> Project:
        return edits.set_rows(project, data) if outputs_fit else edits.set_data(project, data)

    def change(open_project: OpenProject) -> OpenProject:
        edited = open_project.edited(edit, carry)
        return edited._replace(kept=open_project.kept) if stroke else edited

    if data.rows.values.size > _MOST_CELLS_WITHOUT_WAITING:
        try:
            # The encoding is cached, so the edit below finds it ready.
            prepare_data(parent, lambda: CompiledProject(edit(project)))
        except waiting.Cancelled:
            return
    session.alter(change, stroke)


def start_on(session: Session, data: Data, title: str, is_ready_made: bool = False) -> None:
    """Switch to other data and a network that suits it, as one edit that can be undone."""
    if fresh := with_layers_offered(session, project_for(data, title)):
        session.start_on(fresh, is_ready_made)


def with_layers_offered(session: Session, fresh: Project) -> Project | None:
    """Return a new project, with the open one's trained layers if they fit and the user wants them.

    Return None if the user cancels the question.
    """
    has_trained_filters = (
        session.open_project.position.step and session.project.network.map_layer_count
    )
    if not (has_trained_filters and convolution_edits.can_transfer_layers(session.project, fresh)):
        return fresh
    session.playback.pause()
    question = tr(
        "This network has been trained on pictures of the same size. Its layers can be kept, "
        "frozen, so that only a new output layer has to learn."
    )
    answers = tr("Start afresh"), tr("Keep the trained layers")
    answer = dialogs.ask(QApplication.activeWindow(), question, answers)
    if answer is None:
        return None
    if answer == 0:
        return fresh
    return convolution_edits.with_transferred_layers(
        session.open_project.project_on_screen(), fresh
    )


def pick_data(session: Session, key: str) -> None:
    """Switch to the data set or the generator with this key.

    From one table of made-up points to another, the network stays.
    """
    if key in DATA_SETS:
        start_on(session, DATA_SETS[key].load(), tr(DATA_SETS[key].title), is_ready_made=True)
        return
    old = session.project.data
    data = generate(recipe_for(key))
    title = tr(GENERATORS[key].title)
    if old.source or not has_plane(old) or GENERATORS[key].family == "sequence":
        start_on(session, data, title, is_ready_made=True)
        return

    def edit(project: Project) -> Project:
        return replace(edits.set_data(project, data), title=title)

    session.alter(
        lambda open_project: open_project.edited(edit),
        is_ready_made=not session.save_tracker.is_edited,
    )


def _needs_other_network(old: Data, new: Data) -> bool:
    """Return whether a network that reads sentences word by word is being given other columns."""
    reads_word_by_word = bool(old.sequence and old.sentences)
    return reads_word_by_word and (new.sentences, new.inputs) != (old.sentences, old.inputs)


def _target_kinds(data: Data) -> dict[str, str]:
    """Return the kind of each target, by its name."""
    if target_coding.is_truth_table(data):
        # Even if its targets are all 1 for the moment, it has a yes or no to learn.
        return dict.fromkeys(data.targets, "yes_no")
    return {name: target_kind(data, data.columns.index(name)) for name in data.targets}

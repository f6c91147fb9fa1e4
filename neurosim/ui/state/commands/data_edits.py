"""Changing the open project's data from the window."""

from msgspec.structs import replace
from PySide6.QtWidgets import QApplication, QWidget

from neurosim.data.base import Data
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import GENERATORS, generate, recipe_for
from neurosim.data.targets import kind_of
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

# A table with more cells takes long enough to encode that the window must not wait for it.
_LARGE = 2_000_000


def change_data(
    parent: QWidget, session: Session, data: Data, carry: bool = False, stroke: object = None
) -> None:
    """The network changes only if it no longer fits. With `carry`, its weights go on.

    The edits of one `stroke` are undone together, and keep none of their short runs.
    """
    old = session.project.data
    if (
        (data.sentences, data.inputs) != (old.sentences, old.inputs)
        and old.sequence
        and old.sentences
    ):
        # Other columns need another kind of network.
        start_on(session, data.without_sequence(), session.project.title)
        return
    same = _kinds(session.project.data) == _kinds(data) or edits.can_give(session.project, data)

    def edit(project: Project) -> Project:
        return (edits.set_rows if same else edits.set_data)(project, data)

    def change(open_project: OpenProject) -> OpenProject:
        edited = open_project.edited(edit, carry)
        return edited._replace(kept=open_project.kept) if stroke else edited

    if data.rows.values.size > _LARGE:
        project = session.project

        def encode(progress: waiting.Progress) -> None:
            CompiledProject(edit(project))
            progress(1)

        try:
            waiting.wait_for(parent, tr("Preparing the data…"), encode)
        except waiting.Cancelled:
            return
    session.alter(change, stroke)


def start_on(session: Session, data: Data, title: str, is_ready_made: bool = False) -> None:
    """Other data with a network that suits it, as one edit that can be undone."""
    if fresh := with_layers_offered(session, project_for(data, title)):
        session.start_on(fresh, is_ready_made)


def with_layers_offered(session: Session, fresh: Project) -> Project | None:
    """New pictures may keep the layers that have been trained on the old. None if cancelled."""
    is_trained = session.open_project.position.step and session.project.network.windows
    if not (is_trained and convolution_edits.may_lend(session.project, fresh)):
        return fresh
    session.playback.pause()
    question = tr(
        "This network has been trained on pictures of the same size. Its layers can be kept, "
        "frozen, so that only a new output layer has to learn."
    )
    answers = tr("Start afresh"), tr("Keep the trained layers")
    if (answer := dialogs.ask(QApplication.activeWindow(), question, answers)) is None:
        return None
    return (
        convolution_edits.lent(session.open_project.project_on_screen(), fresh) if answer else fresh
    )


def pick_data(session: Session, key: str) -> None:
    """A real data set or a generator. From one generator to another, the network stays."""
    if key in DATA_SETS:
        start_on(session, DATA_SETS[key].load(), tr(DATA_SETS[key].title), is_ready_made=True)
    elif (
        session.project.data.source
        or not has_plane(session.project.data)
        or GENERATORS[key].family == "sequence"
    ):
        start_on(session, generate(recipe_for(key)), tr(GENERATORS[key].title), is_ready_made=True)
    else:
        data, title = generate(recipe_for(key)), tr(GENERATORS[key].title)

        def edit(project: Project) -> Project:
            return replace(edits.set_data(project, data), title=title)

        session.alter(
            lambda open_project: open_project.edited(edit),
            is_ready_made=not session.save_tracker.is_edited,
        )


def _kinds(data: Data) -> dict[str, str]:
    """A truth table whose targets are all 1 for the moment still has a yes or no to learn."""
    if target_coding.is_truth_table(data):
        return dict.fromkeys(data.targets, "yes_no")
    return {name: kind_of(data, data.columns.index(name)) for name in data.targets}

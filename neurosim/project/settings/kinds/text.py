"""The setting that says how a text is cut into tokens."""

from operator import attrgetter

from neurosim.data.text.data import TextData
from neurosim.data.text.tokenizing import TokenUnit
from neurosim.language import InputError, tr, tr_noop
from neurosim.project.editing import edits
from neurosim.project.presets.defaults import project_for
from neurosim.project.presets.families import model_of
from neurosim.project.schema.document import Project
from neurosim.project.settings.setting import Setting
from neurosim.project.settings.value_types import ChoiceType


def set_tokens(project: Project, by: TokenUnit | None, is_list: bool | None = None) -> Project:
    """Cut a text into other tokens, and start again with the default network of its family.

    An argument that is None stays as the project has it.
    """
    if not isinstance(project.data, TextData):
        raise InputError(tr("This project has no text."))
    text = project.data.text
    if by is None:
        by = text.by
    if is_list is None:
        is_list = text.is_list
    if (by, is_list) == (text.by, text.is_list):
        return project
    data = project.data.recut(by=by, is_list=is_list)
    return edits.with_setup_of(project, project_for(data, project.title, model_of(project)))


SETTINGS: tuple[Setting, ...] = (
    Setting(
        key="tokens",
        title=tr_noop("Tokens"),
        value_type=ChoiceType({"letters": tr_noop("letters"), "words": tr_noop("words")}),
        getter=attrgetter("data.text.by"),
        setter=set_tokens,
        applies=lambda project: isinstance(project.data, TextData),
        tip=tr_noop("The pieces into which the text is cut. Changing them starts again."),
    ),
)

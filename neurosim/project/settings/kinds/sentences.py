"""The settings that say how sentences are read as words."""

from functools import partial

from msgspec.structs import replace

from neurosim.data.options import Wording
from neurosim.data.preparation.sentences import words_of
from neurosim.language import InputError, tr, tr_noop
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.document import Project
from neurosim.project.settings.data_setters import with_new_inputs
from neurosim.project.settings.setting import Setting
from neurosim.project.settings.value_types import SWITCH, WHOLE_NUMBER, TextType


def set_wording_field(name: str, project: Project, value: object) -> Project:
    """Change one field of the way in which sentences are read as words."""
    if not project.data.words:
        raise InputError(tr("The data has no column of sentences."))
    wording = replace(project.data.words, **{name: checked(Wording, name, value)})
    return with_new_inputs(project, replace(project.data, words=wording))


def _has_sentences(project: Project) -> bool:
    return bool(project.data.sentences)


def _left_out_words(project: Project) -> str:
    wording = project.data.words
    return " ".join(wording.left_out) if wording else ""


SETTINGS: tuple[Setting, ...] = (
    Setting(
        key="vocabulary",
        title=tr_noop("Vocabulary"),
        value_type=WHOLE_NUMBER,
        getter=lambda project: project.data.words and project.data.words.size,
        setter=partial(set_wording_field, "size"),
        applies=_has_sentences,
        help=tr_noop("count only the N commonest words"),
        tip=tr_noop("Only so many of the training rows' commonest words are used."),
        trial_values="30,300,3000",
        can_try=_has_sentences,
    ),
    Setting(
        key="pairs",
        title=tr_noop("Count pairs of words too"),
        value_type=SWITCH,
        getter=lambda project: project.data.words and project.data.words.pairs,
        setter=partial(set_wording_field, "pairs"),
        applies=lambda project: _has_sentences(project) and not project.data.sequence,
        help=tr_noop("count pairs of words too"),
        tip=tr_noop("Two words side by side, such as “not good”, get a weight of their own."),
        trial_values="off,on",
        trial_title=tr_noop("Pairs of words"),
        can_try=_has_sentences,
    ),
    Setting(
        key="left_out",
        title=tr_noop("Leave out"),
        value_type=TextType("WORDS"),
        getter=_left_out_words,
        setter=lambda project, text: set_wording_field("left_out", project, words_of(text)),
        applies=_has_sentences,
        help=tr_noop("words that are not counted"),
        flag_name="leave-out",
        tip=tr_noop("Words that are skipped, with spaces between them."),
    ),
)

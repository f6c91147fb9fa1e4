"""Changing the class of a project's data when an edit of its columns makes it another kind.

For example, a table becomes `SentenceData` once one of its inputs is read as sentences.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.checks import BadKey
from neurosim.data.options import Wording
from neurosim.data.pictures.data import PictureData, fits_image
from neurosim.data.sentences.data import SentenceData, only_words_message
from neurosim.data.table.data import SequenceData, TableData
from neurosim.language import InputError, tr


def in_fitting_kind(data: Data) -> Data:
    """Return data whose columns have changed their roles as the kind that it has become.

    A table with an input of sentences becomes sentences, and the other way round. Pictures stay
    pictures, and raise BadKey if their inputs are no longer their pixels.
    """
    if data.tokens and data.sentences:
        raise BadKey("data.sequence", only_words_message())
    match data:
        case PictureData() if data.only_labels_need_checking():
            return data
        case PictureData():
            if not fits_image(data, data.image):
                # A fault in the roles themselves is reported first.
                data.check()
            return PictureData.of(data, data.image)
        case TableData() | SequenceData() if data.sentences:
            return SentenceData.of(data)
        case SentenceData() if not data.sentences:
            return SequenceData.of(data, data.sequence) if data.sequence else TableData.of(data)
    return data


def without_lost_pictures(data: Data) -> Data:
    """Return pictures whose inputs no longer make a picture as a plain table."""
    if isinstance(data, PictureData) and not fits_image(data, data.image):
        return TableData.of(data)
    return data


def with_sentences(data: Data, kinds: Mapping[str, str]) -> Data:
    """Read the columns of the kind "words" as sentences, and no longer those of other kinds."""
    all_kinds = dict.fromkeys(data.sentence_columns, "words") | dict(kinds)
    columns = tuple(name for name, kind in all_kinds.items() if kind == "words")
    for name in columns:
        if not data.rows.words[data.columns.index(name)]:
            raise InputError(tr("Column “{column}” holds no words.", column=name))
    return with_sentence_columns(data, columns)


def with_sentence_columns(data: Data, columns: tuple[str, ...]) -> Data:
    """Return the data, as the kind that it becomes, with just these columns read as sentences."""
    wording = replace(data.words or Wording(columns), columns=columns) if columns else None
    return in_fitting_kind(replace(data, words=wording))

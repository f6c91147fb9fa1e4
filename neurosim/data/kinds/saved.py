"""Data as a project file holds it: one flat set of keys for all the kinds."""

from typing import Annotated

from msgspec import Meta

from neurosim.data.base import Data
from neurosim.data.checks import BadKey, no_sequence_error
from neurosim.data.options import (
    ALL_FOR_TRAINING,
    MOST_VOCABULARY,
    NO_AUGMENTATION,
    Augmentation,
    Length,
    ReadAs,
    Recipe,
    Share,
    Wording,
)
from neurosim.data.pictures.data import PictureData
from neurosim.data.rows import MOST_COLUMNS, Numbers, Rows
from neurosim.data.sentences.data import SentenceData, only_words_message
from neurosim.data.series.data import Series, SeriesData, other_inputs_error
from neurosim.data.table.data import SequenceData, TableData
from neurosim.data.text.data import PlainText, TextData, incomplete_text_error
from neurosim.engine.settings import Record, Seed
from neurosim.language import InputError, show_count, tr

_MOST_SIDE = 100
Side = Annotated[int, Meta(ge=1, le=_MOST_SIDE)]
TokenList = Annotated[tuple[str | int, ...], Meta(min_length=1, max_length=MOST_VOCABULARY)]


class SavedData(Record, frozen=True):
    """The keys of `data` in a file, in the order in which they are written, with their limits.

    Each is a field of the same name in `NamedColumns` or in a kind, where it is explained.
    """

    columns: tuple[str, ...]
    rows: Rows
    targets: tuple[str, ...]
    ignored: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    scale: bool = False
    split: tuple[Share, Share, Share] = ALL_FOR_TRAINING
    seed: Seed = 0
    sets: Numbers | None = None
    features: tuple[str, ...] = ()
    image: Annotated[tuple[Side, ...], Meta(min_length=2, max_length=3)] | None = None
    augmentation: Augmentation = NO_AUGMENTATION
    recipe: Recipe | None = None
    source: str = ""
    read_as: ReadAs | None = None
    autoencode: bool = False
    photos: bool = False
    sequence: Length | None = None
    tokens: TokenList | None = None
    words: Wording | None = None
    series: Series | None = None
    text: PlainText | None = None
    by_time: bool = False
    sets_added: bool = False


def checked_for_saving(data: Data) -> Data:
    """Return the data as it is, or raise InputError if a file that held it could not be opened.

    Only pictures can be so large, since they need a column for each pixel only in a file.
    """
    if data.column_count > MOST_COLUMNS or max(data.maps or (0,)) > _MOST_SIDE:
        raise InputError(
            tr(
                "These pictures are too large to save. A project file holds at most {side} pixels "
                "a side, and {columns} values for each picture and its labels.",
                side=_MOST_SIDE,
                columns=show_count(MOST_COLUMNS),
            )
        )
    return data


def to_saved(data: Data) -> SavedData:
    """Return the keys that data is saved under. Those of other kinds keep their defaults."""
    keys = [key for key in SavedData.__struct_fields__ if hasattr(data, key)]
    return SavedData(**{key: getattr(data, key) for key in keys})


def from_saved(saved: SavedData) -> Data:
    """Return the kind of data that a file's keys describe, or raise BadKey if they mix kinds."""
    table = TableData(**{key: getattr(saved, key) for key in TableData.__struct_fields__})
    if saved.image:
        # The pixels cannot be picked out of a table whose columns are at fault.
        table.check()
        pictures = PictureData.of(table, saved.image)
        _refuse_mixed_kinds(saved, table)
        return pictures
    _refuse_mixed_kinds(saved, table)
    cells = {"columns": saved.columns, "rows": saved.rows, "sequence": saved.sequence}
    if saved.series:
        return table.recast(SeriesData, **cells, series=saved.series)
    if saved.text:
        return table.recast(TextData, **cells, text=saved.text, tokens=saved.tokens)
    if table.sentences:
        return table.recast(SentenceData, **cells)
    if saved.sequence:
        return table.recast(SequenceData, **cells, tokens=saved.tokens)
    return table


def _refuse_mixed_kinds(saved: SavedData, table: TableData) -> None:
    """Raise BadKey if the keys belong to different kinds, or if a kind lacks one that it needs."""
    if saved.text and not saved.tokens:
        fault = incomplete_text_error()
    elif saved.tokens and not saved.sequence:
        fault = BadKey("data.sequence", tr("This key is missing."))
    elif saved.sequence and saved.image:
        fault = no_sequence_error()
    elif saved.series and (saved.image or saved.tokens):
        fault = other_inputs_error()
    elif saved.tokens and table.sentences:
        fault = BadKey("data.sequence", only_words_message())
    else:
        return
    # A fault in the columns themselves is reported first, since it may be the cause.
    table.check()
    raise fault

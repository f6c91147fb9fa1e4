"""Reading a table, a plain text or a folder of photos with the caller's options.

The readers are imported only when they are used, so that the commands start quickly.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from neurosim.api import console
from neurosim.api.options import OpenOptions, errors_of_flag
from neurosim.data.base import Data
from neurosim.data.choices import AUTOMATIC, ImportChoices
from neurosim.language import InputError, read_whole, tr

if TYPE_CHECKING:
    from neurosim.data.importing import ColumnSummary


class DataFile(NamedTuple):
    """The data that was read from a file or a folder."""

    data: Data
    # What the user should know about how it was read.
    notes: Sequence[str]
    # A table's columns as they were found in the file.
    columns: "Sequence[ColumnSummary] | None" = None


def read_data_file(path: str, options: OpenOptions) -> DataFile:
    """Read photos, a text or a table, whichever the path holds."""
    from neurosim.data.photos.listing import holds_photos

    if holds_photos(path):
        return _read_photos(path, options)
    check_no_photo_options(options)
    if _is_text(path, options):
        return _read_text(path, options)
    return _read_table(path, options)


def check_no_photo_options(options: OpenOptions) -> None:
    """Raise InputError if any option is given that only a folder of photos can take."""
    photos = options.photos
    if photos.pixels or photos.is_colour is not None or photos.classes_like:
        raise InputError(
            tr("--pixels, --colour and --classes-like are for a folder or a zip of pictures.")
        )


def _read_table(path: str, options: OpenOptions) -> DataFile:
    from neurosim.data.importing import read_data

    if options.text.is_list is not None:
        raise InputError(tr("--list goes with --text."))
    table = read_data(path, options.choices)
    return DataFile(table.data, table.notes, table.columns)


def _is_text(path: str, options: OpenOptions) -> bool:
    """Return whether a file is a text to learn: by --text, or as prose with no column chosen."""
    from neurosim.data.importing.formats.loading import is_plain_text

    if options.text.tokens:
        return True
    return options.choices == AUTOMATIC and is_plain_text(path)


def _read_text(path: str, options: OpenOptions) -> DataFile:
    from neurosim.data.importing.formats.loading import load_plain
    from neurosim.data.text.data import from_text
    from neurosim.data.text.prose import main_text

    if options.choices != AUTOMATIC:
        raise InputError(tr("A text has no columns to choose."))
    body, notes = main_text(load_plain(path))
    data = from_text(body, options.text.tokens or "letters", options.text.is_list)
    return DataFile(data, [*notes, data.size_summary()])


def _read_photos(path: str, options: OpenOptions) -> DataFile:
    from neurosim.data.photos import rows

    if options.choices not in (AUTOMATIC, ImportChoices(targets=(rows.TARGET,))):
        raise InputError(tr("Pictures have no columns to choose: their folders are the classes."))
    photos = options.photos
    with errors_of_flag("pixels"):
        side = rows.checked_side(read_whole(photos.pixels) if photos.pixels else rows.USUAL_SIDE)
    photo_format = rows.PhotoFormat(side, photos.is_colour)
    with console.percent_progress() as progress:
        data, notes = rows.read_photos(path, photo_format, progress, photos.classes_like)
    return DataFile(data, notes)

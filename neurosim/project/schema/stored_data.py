"""Converting the data in a project between its two forms, when a file is read or written.

The program works with a subclass of `Data` for each kind. The file has `SavedData`, which is one
flat set of keys for all the kinds. Runs, experiments and lessons can hold data too.
"""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.kinds.saved import SavedData, checked_for_saving, from_saved, to_saved

Document = TypeVar("Document", bound=Struct)
Held = TypeVar("Held")

# The type of a field that holds data. The program sees one of the kinds there. msgspec, which reads
# the annotations as the program runs, must see the flat keys of the file.
if TYPE_CHECKING:
    StoredData = Data
else:
    StoredData = SavedData


def after_decoding(document: Document) -> Document:
    """Return a decoded document with each `SavedData` made into a `Data`, or raise BadKey."""
    return with_each_replaced(document, SavedData, from_saved)


def check_fits_file(document: Struct) -> None:
    """Raise InputError if a document holds data that is too large for a file."""
    with_each_replaced(document, Data, checked_for_saving)


def for_encoding(document: Document) -> Document:
    """Return a document with each `Data` made into a `SavedData`. Use it only for encoding."""
    return with_each_replaced(document, Data, to_saved)


def with_each_replaced(
    document: Document, held_class: type[Held], change: Callable[[Held], object]
) -> Document:
    """Return the document with `change` applied to each instance of a class, at any depth."""

    def changed(value: object) -> object:
        if isinstance(value, held_class):
            return change(value)
        if isinstance(value, Struct):
            return with_each_replaced(value, held_class, change)
        if isinstance(value, tuple) and value and isinstance(value[0], Struct):
            items = tuple(map(changed, value))
            return value if all(map(operator.is_, items, value)) else items
        return value

    changes = {}
    for name in document.__struct_fields__:
        before = getattr(document, name)
        after = changed(before)
        if after is not before:
            changes[name] = after
    # A part is not copied needlessly: a file leaves out a default, but would write a copy of it.
    return replace(document, **changes) if changes else document

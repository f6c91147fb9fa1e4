"""Where a project holds data, and how that changes its form on the way to and from a file."""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.kinds.saved import SavedData, from_saved, to_saved

Document = TypeVar("Document", bound=Struct)
Held = TypeVar("Held")

# The type of a field that holds data. The program sees one of the kinds there. msgspec, which reads
# the annotations as the program runs, must see the flat keys of the file.
if TYPE_CHECKING:
    StoredData = Data
else:
    StoredData = SavedData


def after_decoding(document: Document) -> Document:
    """Turn the flat data in what msgspec has decoded into kinds. This may raise BadKey."""
    return with_each_replaced(document, SavedData, from_saved)


def for_encoding(document: Document) -> Document:
    """Return a project, or a part of one, with its data flat. It is fit only to be encoded."""
    return with_each_replaced(document, Data, to_saved)


def with_each_replaced(
    document: Document, held_class: type[Held], change: Callable[[Held], object]
) -> Document:
    """Apply `change` to each instance of a class, however deep in a document it is."""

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

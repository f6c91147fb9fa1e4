"""The keys that a layer has in the project file because some kind declares them as options.

The file writes a layer's options beside its other keys, and a layer with no "kind" is dense. So it
is read into one struct that has room for the options of every kind, and that struct is put together
here from the kinds' own declarations. Compiling then refuses a key that the layer's kind lacks.
"""

from collections.abc import Iterable
from types import NoneType
from typing import TYPE_CHECKING, Literal, Union, get_args, get_origin

from msgspec import defstruct

from neurosim.engine.layers import LAYER_SPECS, LayerSpec
from neurosim.engine.settings import Record


def merged_option_types(specs: Iterable[type[LayerSpec]]) -> dict[str, object]:
    """Return the type that the file accepts for each option of any of these kinds.

    Kinds may share a key if they give it the same type, or if each gives it a choice of words.
    """
    merged: dict[str, object] = {}
    for spec in specs:
        for key, declared in spec.option_types().items():
            optional = _or_none(declared)
            earlier = merged.setdefault(key, optional)
            if earlier == optional:
                continue
            if not (_words_of(earlier) and _words_of(optional)):
                raise TypeError(f"{spec.__name__}: another kind gives “{key}” another type")
            merged[key] = _or_none(Literal[*_words_of(earlier), *_words_of(optional)])
    return merged


def _or_none(value_type: object) -> object:
    """Return the type with None allowed, which stands for a key that the file leaves out."""
    return Union[value_type, None]  # noqa: UP007


def _words_of(optional_type: object) -> tuple[object, ...]:
    """Return the choices of a `Literal[...] | None`, and nothing for any other type."""
    members = [member for member in get_args(optional_type) if member is not NoneType]
    is_choice = len(members) == 1 and get_origin(members[0]) is Literal
    return get_args(members[0]) if is_choice else ()


OPTION_TYPES = merged_option_types(LAYER_SPECS.values())

if TYPE_CHECKING:
    # A type checker cannot follow types that are made as the program starts.
    KindName = str
    OptionKeys = Record
else:
    KindName = Literal[*LAYER_SPECS]
    # Being keyword-only puts these after a layer's other keys, in the struct and in the file.
    OptionKeys = defstruct(
        "OptionKeys",
        [(key, value_type, None) for key, value_type in OPTION_TYPES.items()],
        bases=(Record,),
        kw_only=True,
        module=__name__,
    )

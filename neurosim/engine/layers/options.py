"""How a kind of layer declares its options, and what a project hands it to make a spec from."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

from neurosim.engine.activations import ActivationName
from neurosim.engine.settings import Conventions
from neurosim.language import InputError

_OPTION_MARK = "option"
_Value = TypeVar("_Value")

# A field of a spec that is typed `Option[...]` becomes a key of that kind of layer in the project
# file. The spec must be a frozen dataclass, and the field needs a default. Limits go in its type:
# `Option[Annotated[int, Meta(ge=1)]]`.
Option = Annotated[_Value, _OPTION_MARK]
# Values of options, by their keys in the file. Each has the type that its kind declared.
OptionValues = Mapping[str, Any]


def option_type(annotation: object) -> object | None:
    """Return the type inside `Option[...]`, or None if the annotation is not an option's."""
    if get_origin(annotation) is not Annotated:
        return None
    value_type, *notes = get_args(annotation)
    if _OPTION_MARK not in notes:
        return None
    limits = [note for note in notes if note != _OPTION_MARK]
    declared: object = Annotated[value_type, *limits] if limits else value_type
    return declared


class LayerError(InputError):
    """One key of a layer has a value that cannot be used. The project adds which layer it is."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


class LayerRequest(NamedTuple):
    """What a project says about one layer, with the shapes of the layers that it reads."""

    sources: tuple[int, ...]
    input_shapes: tuple[tuple[int, ...], ...]
    activation: str | tuple[str, ...]
    # Only the options that the file gives.
    options: OptionValues
    # The chosen number of units, for a kind that has one.
    units: int
    # None if the file gives no weights.
    weights_shape: tuple[int, ...] | None
    # How many different tokens the network's inputs have; None if they are not tokens.
    token_count: int | None
    conventions: Conventions


class LayerPlace(NamedTuple):
    """Where in a network the user is adding a layer."""

    input_shape: tuple[int, ...]
    is_first: bool
    answers_each_position: bool


class NewLayer(NamedTuple):
    """The keys that a layer starts with when the user adds it."""

    activation: ActivationName | None = None
    units: int | None = None
    options: OptionValues = MappingProxyType({})

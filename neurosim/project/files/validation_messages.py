"""The validator's messages, in the user's language."""

import re
from typing import Any

from msgspec import Struct, ValidationError, convert, inspect, structs

from neurosim.language import InputError, tr, tr_noop
from neurosim.project.compiling.layer_specs import layer_number
from neurosim.project.schema.document import Project

_TYPES = {
    "int": tr_noop("a whole number"),
    "float": tr_noop("a number"),
    "str": tr_noop("text in quotes"),
    "bytes": tr_noop("text in quotes"),
    "bool": tr_noop("true or false"),
    "array": tr_noop("a list in [ ]"),
    "object": tr_noop("keys in { }"),
}
_SIGNS = {">=": "≥", "<=": "≤", ">": ">", "<": "<"}


def checked(section: type[Struct], key: str, value: object) -> Any:
    """A value for one key of a part of the project, held to the same limits as in a file."""
    kind = next(field.type for field in structs.fields(section) if field.name == key)
    try:
        return convert(value, kind, strict=False)
    except ValidationError as error:
        raise InputError(_explained(str(error), key)[1]) from error


def validation_message(message: str) -> str:
    """Turn "Expected `int` - at `$.training.batch`" into a sentence that starts with the key."""
    cause, *places = message.split(" - at `$")
    key = "".join(place.rstrip("`") for place in reversed(places)).lstrip(".")
    key, cause = _explained(cause, key)
    if match := re.match(r"network\.layers\[(\d+)", key):
        cause += layer_number(int(match[1]))
    return f"{key}: {cause}" if key else tr("This is not a neurosim project.")


def _explained(cause: str, key: str) -> tuple[str, str]:
    if match := re.match(r"Object (contains unknown|missing required) field `(.*)`", cause, re.S):
        key = f"{key}.{match[2][:60]}".lstrip(".")
        unknown = match[1].startswith("contains")
        cause = tr("There is no such key.") if unknown else tr("This key is missing.")
    elif cause.startswith("Invalid value") and key.endswith(".kind"):
        cause = tr("There is no such kind of task.")
    elif cause.startswith("Invalid enum value"):
        cause = tr("It must be one of: {values}.", values=", ".join(_choices(key)))
    elif match := re.match(r"Expected `\w+`( of length)? ([<>]=?)? ?(-?[0-9][^\s,]*)", cause):
        limit = f"{_SIGNS.get(match[2], '=')} {match[3].removesuffix('.0')}"
        text = (
            tr_noop("Its length must be {limit}.") if match[1] else tr_noop("It must be {limit}.")
        )
        cause = tr(text, limit=limit)
    elif match := re.match(r"Expected `([^`]*)`", cause):
        kinds = (tr(_TYPES[name]) for name in match[1].split(" | ") if name in _TYPES)
        cause = tr("It must be {limit}.", limit=" / ".join(kinds))
    return key, cause


def _choices(key: str) -> list[str]:
    """What may stand at a key such as network.layers[0].activation."""
    kind: Any = inspect.type_info(Project)
    for name in re.findall(r"[a-z_]\w*", key):
        kind = next(field.type for field in kind.fields if field.encode_name == name)
        while not isinstance(kind, inspect.StructType | inspect.LiteralType):
            kind = _member(kind, key) if isinstance(kind, inspect.UnionType) else kind.item_type
    return [str(value) for value in kind.values]


def _member(union: inspect.UnionType, key: str) -> Any:
    """Where a name or a list of names may stand, the one that the key is about."""
    wanted = inspect.VarTupleType if key.endswith("]") else inspect.LiteralType
    return next((each for each in union.types if isinstance(each, wanted)), union.types[0])

"""Turning msgspec's validation errors into sentences in the user's language."""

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
    """Return a value converted to the type of one field of a record, such as `Training.rate`.

    Raise InputError if it breaks the limits that a file would be held to.
    """
    field_type = next(field.type for field in structs.fields(section) if field.name == key)
    try:
        return convert(value, field_type, strict=False)
    except ValidationError as error:
        _, sentence = _explained(str(error), key)
        raise InputError(sentence) from error


def validation_message(message: str) -> str:
    """Turn "Expected `int` - at `$.training.batch`" into a sentence that starts with the key."""
    cause, *places = message.split(" - at `$")
    key = "".join(place.rstrip("`") for place in reversed(places)).lstrip(".")
    key, cause = _explained(cause, key)
    if match := re.match(r"network\.layers\[(\d+)", key):
        cause += layer_number(int(match[1]))
    return f"{key}: {cause}" if key else tr("This is not a neurosim project.")


def _explained(cause: str, key: str) -> tuple[str, str]:
    """Return the key at fault, and our sentence for msgspec's `cause`, if we have one."""
    if match := re.match(r"Object (contains unknown|missing required) field `(.*)`", cause, re.S):
        fault, field_name = match.groups()
        key = f"{key}.{field_name[:60]}".lstrip(".")
        if fault == "contains unknown":
            return key, tr("There is no such key.")
        return key, tr("This key is missing.")
    if cause.startswith("Invalid value") and key.endswith(".kind"):
        return key, tr("There is no such kind of task.")
    if cause.startswith("Invalid enum value"):
        return key, tr("It must be one of: {values}.", values=", ".join(_choices(key)))
    # For example, "Expected `int` >= 1" or "Expected `array` of length <= 12".
    if match := re.match(r"Expected `\w+`( of length)? ([<>]=?)? ?(-?[0-9][^\s,]*)", cause):
        of_length, sign, number = match.groups()
        limit = f"{_SIGNS.get(sign, '=')} {number.removesuffix('.0')}"
        if of_length:
            return key, tr("Its length must be {limit}.", limit=limit)
        return key, tr("It must be {limit}.", limit=limit)
    # For example, "Expected `int | null`, got `str`".
    if match := re.match(r"Expected `([^`]*)`", cause):
        type_names = (tr(_TYPES[name]) for name in match[1].split(" | ") if name in _TYPES)
        return key, tr("It must be {limit}.", limit=" / ".join(type_names))
    return key, cause


def _choices(key: str) -> list[str]:
    """Return the words that the schema allows at a key such as network.layers[0].activation."""
    node: Any = inspect.type_info(Project)
    for name in re.findall(r"[a-z_]\w*", key):
        node = next(field.type for field in node.fields if field.encode_name == name)
        # Go into unions and lists, as far as the next record or choice of words.
        while not isinstance(node, inspect.StructType | inspect.LiteralType):
            node = _member(node, key) if isinstance(node, inspect.UnionType) else node.item_type
    return [str(value) for value in node.values]


def _member(union: inspect.UnionType, key: str) -> Any:
    """Return the member of a union that a key is about: the list, if the key ends in an index."""
    wanted = inspect.VarTupleType if key.endswith("]") else inspect.LiteralType
    return next((member for member in union.types if isinstance(member, wanted)), union.types[0])

"""The types of a setting's value, and how each is read from the text of a flag."""

from collections.abc import Collection, Mapping
from typing import Any

from msgspec import Struct

from neurosim.language import InputError, read_number, read_whole, tr


class NumberType(Struct, frozen=True):
    """A number. Its range is that of the project's field that holds it."""

    is_whole: bool = False
    # An optional number may be None, which is 0 in a flag and an empty box in the window.
    is_optional: bool = False

    @property
    def placeholder(self) -> str:
        return "N" if self.is_whole else "X"

    def parse(self, text: str) -> float | None:
        number = read_whole(text) if self.is_whole else read_number(text)
        if self.is_optional and number == 0:
            return None
        return number

    def as_flag_value(self, value: float | None) -> float | None:
        if self.is_optional and value is None:
            return 0
        return value


class SwitchType(Struct, frozen=True):
    """True or False, which a flag writes as "on" or "off"."""

    @property
    def placeholder(self) -> str:
        return "off|on"

    def parse(self, text: str) -> bool:
        return read_choice(text, ("off", "on")) == "on"

    def as_flag_value(self, value: bool) -> str:
        return "on" if value else "off"


class ChoiceType(Struct, frozen=True):
    """One of a few values, each with an untranslated title."""

    titles: Mapping[Any, str]

    @property
    def placeholder(self) -> str:
        return "|".join(self.titles)

    def parse(self, text: str) -> str:
        return read_choice(text, self.titles)

    def as_flag_value(self, value: str) -> str:
        return value


class TextType(Struct, frozen=True):
    """A text that the setting's own setter makes sense of, such as "8-8"."""

    placeholder: str

    def parse(self, text: str) -> str:
        return text

    def as_flag_value(self, value: str) -> str:
        return value


# Each type has the `placeholder` that stands for its value in a command's help. `parse` reads a
# flag's text, and `as_flag_value` gives a value back in the form that a flag would take.
ValueType = NumberType | SwitchType | ChoiceType | TextType

NUMBER = NumberType()
WHOLE_NUMBER = NumberType(is_whole=True)
OPTIONAL_NUMBER = NumberType(is_optional=True)
SWITCH = SwitchType()


def read_choice(text: str, names: Collection[str]) -> str:
    """Return the one of `names` that the text spells, in capitals or not."""
    if text.lower() not in names:
        raise InputError(tr("It must be one of: {values}.", values=", ".join(names)))
    return text.lower()

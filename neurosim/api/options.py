"""What a caller asks for when opening data or a project.

The commands build these options from their flags, and the Python interface from its keywords.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import get_args

from msgspec import Struct

from neurosim.data.choices import AUTOMATIC, FLAGS, PAST, ImportChoices
from neurosim.data.text.tokenizing import TokenUnit
from neurosim.language import InputError

TOKEN_KINDS: tuple[TokenUnit, ...] = get_args(TokenUnit)


class TextOptions(Struct, frozen=True, kw_only=True):
    """How plain text is cut into tokens. None leaves a choice open."""

    tokens: TokenUnit | None = None
    is_list: bool | None = None


class PhotoOptions(Struct, frozen=True, kw_only=True):
    """How a folder of photos is read. None leaves a choice open."""

    # The side of the pictures, as it was typed.
    pixels: str | None = None
    is_colour: bool | None = None
    # One of the classes, if the photos can be sorted in several ways.
    classes_like: str | None = None


class OpenOptions(Struct, frozen=True, kw_only=True):
    """How to read the data, and what to change in the project that is opened or made."""

    # The text of each setting's value, by the name of its flag, as in {"warm-up": "2"}.
    settings: Mapping[str, str] = {}
    title: str | None = None
    choices: ImportChoices = AUTOMATIC
    text: TextOptions = TextOptions()
    photos: PhotoOptions = PhotoOptions()


def read_import_choices(
    texts_by_flag: Mapping[str, Sequence[str]], past: str | None = None
) -> ImportChoices:
    """Return the choices that the flags for reading a table stand for.

    Each flag, such as "target", may have several texts. `past` is the text of --past, which is
    both a setting and a choice about how a table is read.
    """
    choices = ImportChoices()
    for flag in FLAGS:
        for text in texts_by_flag.get(flag.name.removeprefix("--"), ()):
            choices = flag.apply(choices, text)
    if past is None:
        return choices
    with errors_of_flag("past"):
        return PAST.apply(choices, past)


def read_yes_or_no(text: str | None) -> bool | None:
    """Return True for "yes" and False for "no", or None if nothing was given."""
    return None if text is None else text == "yes"


@contextmanager
def errors_of_flag(flag: str) -> Iterator[None]:
    """Put the flag's name before the message of any InputError that is raised in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"--{flag}: {error}") from error

"""Python's keywords, turned into the texts of flags so that both are read and refused alike."""

from collections.abc import Collection, Iterable, Mapping
from typing import TypeGuard, TypeVar

from neurosim.api.options import (
    TOKEN_KINDS,
    OpenOptions,
    PhotoOptions,
    TextOptions,
    read_import_choices,
    read_yes_or_no,
)
from neurosim.data.choices import FLAGS
from neurosim.language import InputError, tr
from neurosim.project.settings.catalogue import FLAG_SETTINGS

_Name = TypeVar("_Name", bound=str)

# These tables give each keyword's placeholder in the commands' help, such as "8-8" or "yes|no".
# It shows how a Python value must be written as text.
_READING_KEYWORDS = {flag.name.removeprefix("--"): flag.value for flag in FLAGS}
_PLACEHOLDERS = {
    **_READING_KEYWORDS,
    **{
        flag.replace("-", "_"): setting.value_type.placeholder
        for flag, setting in FLAG_SETTINGS.items()
    },
    "title": "TEXT",
    "text": "letters|words",
    "list": "yes|no",
    "pixels": "N",
    "colour": "yes|no",
    "classes_like": "NAME",
}
PREDICTING_KEYWORDS = (*_READING_KEYWORDS, "threshold")


def options_from(keywords: Mapping[str, object]) -> OpenOptions:
    """Return the options that some keywords stand for. A keyword that is None is left out."""
    values = {name.replace("-", "_"): value for name, value in keywords.items()}
    check_known(values, _PLACEHOLDERS)
    reading: dict[str, list[str]] = {}
    texts: dict[str, str] = {}
    for name, value in values.items():
        if value is None:
            continue
        if name in _READING_KEYWORDS:
            reading[name] = _repeated_texts(name, value)
        else:
            texts[name.replace("_", "-")] = as_text(name, value)

    def choice(name: str, allowed: Collection[_Name]) -> _Name | None:
        return checked_choice(name, texts[name], allowed) if name in texts else None

    return OpenOptions(
        settings={flag: text for flag, text in texts.items() if flag in FLAG_SETTINGS},
        title=texts.get("title"),
        text=TextOptions(
            tokens=choice("text", TOKEN_KINDS),
            is_list=read_yes_or_no(choice("list", ("yes", "no"))),
        ),
        photos=PhotoOptions(
            pixels=texts.get("pixels"),
            is_colour=read_yes_or_no(choice("colour", ("yes", "no"))),
            classes_like=texts.get("classes-like"),
        ),
        choices=read_import_choices(reading, texts.get("past")),
    )


def _repeated_texts(name: str, value: object) -> list[str]:
    """Return a text for each time that a flag would be given. A dict gives COLUMN=VALUE."""
    if isinstance(value, Mapping):
        return [f"{column}={item}" for column, item in value.items()]
    return [as_text(name, item) for item in as_list(value)]


def as_text(keyword: str, value: object) -> str:
    """Return a value as its flag would be typed: True is "on" or "yes", and (8, 8) is "8-8"."""
    placeholder = _PLACEHOLDERS.get(keyword, "")
    if isinstance(value, bool):
        if "yes" in placeholder:
            return "yes" if value else "no"
        return "on" if value else "off"
    items = map(str, as_list(value))
    if "-" in placeholder:
        return "-".join(items) or "0"
    return ",".join(items)


def check_known(names: Iterable[str], known: Collection[str]) -> None:
    """Raise InputError for the first keyword that is not among the known ones."""
    for name in names:
        if name not in known:
            text = tr(
                "There is no keyword “{name}”. These exist: {all}.",
                name=name,
                all=", ".join(sorted(known)),
            )
            raise InputError(text)


def checked_choice(name: str, text: str, allowed: Collection[_Name]) -> _Name:
    """Return the allowed word that a keyword's text is, or raise InputError."""
    for word in allowed:
        if word == text:
            return word
    raise InputError(
        tr(
            "{flag} takes {allowed}, not “{text}”.",
            flag=f"--{name}",
            allowed="|".join(allowed),
            text=text,
        )
    )


def is_collection(value: object) -> TypeGuard[Iterable[object]]:
    """Return whether a value holds several items. A string counts as one."""
    return isinstance(value, Iterable) and not isinstance(value, str)


def as_list(value: object) -> list[object]:
    """Return a collection's items, or a list of just this value."""
    return list(value) if is_collection(value) else [value]

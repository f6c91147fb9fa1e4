"""Keywords as the flags that they stand for, so that both are read and refused alike."""

from argparse import Namespace
from collections.abc import Collection, Iterable, Mapping
from typing import TypeGuard

from neurosim.data.choices import FLAGS
from neurosim.language import InputError, tr
from neurosim.project.settings.catalogue import FLAG_SETTINGS

_REPEATED = {flag.name[2:]: flag.value for flag in FLAGS}
FOR_PREDICTING = (*_REPEATED, "threshold")
_CHOICES = {"text": "letters|words", "list": "yes|no", "colour": "yes|no"}
# Each flag, and how its value is written.
_SINGLE = {
    name.replace("-", "_"): each.value_type.placeholder for name, each in FLAG_SETTINGS.items()
}
_SINGLE |= _CHOICES | {"title": "", "pixels": "", "classes_like": ""}


def flags_of(keywords: Mapping[str, object], file: str = "") -> Namespace:
    flags = Namespace(file=file, **dict.fromkeys(_REPEATED | _SINGLE))
    named = {name.replace("-", "_"): value for name, value in keywords.items()}
    check_known(named, _REPEATED | _SINGLE)
    for name, value in named.items():
        if value is None:
            continue
        if name in _SINGLE:
            setattr(flags, name, text := as_text(name, value))
            if name in _CHOICES:
                check_choice(name, text, _CHOICES[name].split("|"))
        elif isinstance(value, Mapping):
            setattr(flags, name, [f"{column}={each}" for column, each in value.items()])
        else:
            setattr(flags, name, [as_text(name, each) for each in several(value)])
    return flags


def check_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            text = tr(
                "There is no keyword “{name}”. These exist: {all}.",
                name=name,
                all=", ".join(sorted(known)),
            )
            raise InputError(text)


def check_choice(name: str, text: str, allowed: Collection[str]) -> None:
    if text not in allowed:
        words = {"flag": f"--{name}", "allowed": "|".join(allowed), "text": text}
        raise InputError(tr("{flag} takes {allowed}, not “{text}”.", **words))


def is_several(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str)


def several(value: object) -> list[object]:
    return [*value] if is_several(value) else [value]


def as_text(name: str, value: object) -> str:
    """True is "on" or "yes", and (8, 8) is "8-8"."""
    written = (_REPEATED | _SINGLE).get(name, "")
    if isinstance(value, bool):
        return (("no", "yes") if "yes" in written else ("off", "on"))[value]
    return ("-" if "-" in written else ",").join(map(str, several(value))) or "0" * ("-" in written)

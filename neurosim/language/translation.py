"""The language in force, the catalogue that translates all that users read, and their errors."""

import gettext
import os
from typing import NamedTuple

from neurosim import RESOURCES


class Language(NamedTuple):
    """A language, with the marks that it writes in numbers and between the items of a list."""

    code: str
    name: str
    decimal_mark: str
    group_mark: str
    list_mark: str


LANGUAGES = {
    "en": Language("en", "English", ".", ",", ", "),
    "it": Language("it", "Italiano", ",", ".", "; "),
}

_language = LANGUAGES["en"]
_catalogue = gettext.NullTranslations()


class InputError(Exception):
    """An error in what the user gave. The message is translated, and names the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        # What is shown beside a control. `BadKey` shortens it, to leave out the name of the key.
        self.cause = message


class EpochsError(InputError):
    """An error that another number of epochs would avoid.

    The window offers that number, and a command names it with its flag.
    """

    def __init__(self, message: str, epochs: int) -> None:
        super().__init__(message)
        self.epochs = epochs


def use(code: str) -> None:
    """Switch to the language with this code, such as "it"."""
    global _language, _catalogue
    _language = LANGUAGES[code]
    _catalogue = gettext.NullTranslations()
    if code != "en":
        with open(os.path.join(RESOURCES, "translations", f"{code}.mo"), "rb") as file:
            _catalogue = gettext.GNUTranslations(file)


def current() -> Language:
    """Return the language in force."""
    return _language


def nearest(locale_name: str) -> str:
    """Return our language's code for a system's locale, such as it_CH.UTF-8 or Italian_Italy."""
    code = locale_name[:2].lower()
    return code if code in LANGUAGES else "en"


def tr(text: str, /, **values: object) -> str:
    """Translate, then put the values into their {places}."""
    translated = _catalogue.gettext(text)
    return translated.format(**values) if values else translated


def trn(one: str, many: str, count: int, /, **values: object) -> str:
    """Translate a phrase about a count, which stands at {n}."""
    shown = f"{count:,}".replace(",", _language.group_mark)
    return _catalogue.ngettext(one, many, count).format(n=shown, **values)


def tr_noop(text: str) -> str:
    """Put a text in the catalogue now, for `tr` to translate when it is shown."""
    return text

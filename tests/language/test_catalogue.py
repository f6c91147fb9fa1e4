import re
from string import Formatter

import pytest

from neurosim.language import translation, trn
from scripts import translations

PATH = translations.FOLDER / "it.po"


@pytest.fixture(scope="module")
def catalogue():
    return translations.updated(PATH)


def pairs(catalogue):
    for message in catalogue:
        if message.pluralizable:
            yield from zip(message.id, message.string, strict=True)
        elif message.id:
            yield message.id, message.string


def test_every_message_of_the_source_is_in_the_compiled_catalogue(catalogue):
    assert translations.untranslated(catalogue) == []
    translation.use("it")
    assert [
        m.id for m in catalogue if m.id and not m.pluralizable and translation.tr(m.id) != m.string
    ] == []


def test_a_translation_has_the_places_of_its_message(catalogue):
    def places(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name and name != "n"} | set(
            re.findall(r"%\(?\w+", text)
        )

    assert [
        english for english, italian in pairs(catalogue) if places(english) != places(italian)
    ] == []


def test_two_messages_do_not_share_a_singular():
    firsts = [text if isinstance(text, str) else text[0] for text in set(translations.messages())]
    assert sorted(text for text in set(firsts) if firsts.count(text) > 1) == []


def test_italian_plurals():
    translation.use("it")
    assert [trn("{n} row", "{n} rows", n) for n in (0, 1, 1500)] == [
        "0 righe",
        "1 riga",
        "1.500 righe",
    ]


def test_italian_has_one_kind_of_apostrophe_and_of_quotes(catalogue):
    assert [italian for _, italian in pairs(catalogue) if re.search(r"\w'|“", italian)] == []

"""Whatever is done to a table, it is read and can be trained on, or gets a clear error."""

import re
import zipfile
from contextlib import suppress
from functools import partial

import pytest

from neurosim.data.importing import (
    Ambiguous,
    ImportChoices,
    interpret,
    load,
    load_text,
    match_examples,
    read_text,
)
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError, translation
from neurosim.project.presets.defaults import project_for
from tests.data.test_reading import BODY, CLEAN, SPELLINGS
from tests.data.test_reading_files import CELLS, NAMES, workbook

TEXTS = ["", BODY, BODY * 9, "0 0 0\n0 1 1\n1 0 1\n1 1 0\n", *SPELLINGS.values()]
PIECES = [
    *",,;;\t\t  \n\n\n\r|\"'#012-%ac{}()\\?€²٣İ\0\x1a\x85\u2028\ufeff",
    *("1.234", "1,5", "1e99", "1e-320", "1e999", "9" * 40, "NA", "nan", "inf", "5 kg", "1/2/2024"),
    *("Total", "# ", "class", "id", "cD#", "sep=;\n", "---", "@data\n", "@attribute z {}\n"),
]
CHOICES = [
    *[ImportChoices()] * 6,
    ImportChoices(header=True),
    ImportChoices(header=False),
    ImportChoices(targets=("1", "2"), decimal=","),
    ImportChoices(kinds={"1": "category", "2": "number"}),
    ImportChoices(kinds={"3": "number"}, missing=("3", "no"), keep=("NA",)),
    ImportChoices(roles={"1": "input", "3": "ignored"}),
]
KNOWN = read_text(CLEAN).data


def mistyped(text, chance):
    for _ in range(chance.choice((1, 1, 2, 3, 8, 30))):
        at = chance.randint(0, len(text))
        copied = text[chance.randint(0, len(text)) :][: chance.randrange(30)]
        piece = chance.choice(PIECES) if chance.random() < 0.8 else copied
        text = text[:at] + piece + text[at + chance.choice((0, 0, 1, 2, 9, 200)) :]
    return text


def damaged(raw, chance):
    at = chance.randrange(len(raw) + 1)
    return raw[:at] + chance.randbytes(chance.randrange(4)) + raw[at + chance.randrange(4) :]


def answered(read, choices, chance):
    """Answer every question. None may come back once it is answered."""
    asked = set()
    while True:
        try:
            return read(choices)
        except Ambiguous as question:
            assert str(question) not in asked  # noqa: PT017
            asked.add(str(question))
            for each in question.questions:
                choices = choices.answered(chance.choice(each.answers))


def is_usable(loader, given, chance):
    translation.use(chance.choice(("en", "it")))
    choices = chance.choice(CHOICES)
    with suppress(InputError):
        source = loader(given)
        with suppress(InputError):
            rows = answered(partial(match_examples, source, KNOWN), choices, chance).rows
            assert rows.words == KNOWN.rows.words
        data = answered(partial(interpret, source), choices, chance).data
        assert len(set(data.columns)) == len(data.rows.cells()[0])
        assert data.targets
        OpenProject.of(project_for(data)).run.advance(1)
        return True
    return False


def test_any_pasted_text(fuzz):
    results = {is_usable(load_text, mistyped(c.choice(TEXTS), c), c) for c in fuzz}
    assert results == {True, False}


def test_any_bytes_of_a_text_file(fuzz, tmp_path):
    path, results = tmp_path / "t.csv", set()
    for chance in fuzz:
        encoding = chance.choice(("utf-8", "utf-8-sig", "utf-16", "cp1252"))
        raw = mistyped(chance.choice(TEXTS), chance).encode(encoding, "replace")
        path.write_bytes(damaged(raw, chance))
        results.add(is_usable(load, path, chance))
    assert results == {True, False}


def xlsx_parts(folder):
    with zipfile.ZipFile(workbook(folder / "t.xlsx", Dati=[NAMES, *CELLS])) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def ods_parts(folder):
    def cell(value):
        held = f'"float" office:value="{value}"' if isinstance(value, int | float) else '"string"'
        return (
            f'<table:table-cell table:number-columns-repeated="1" office:value-type={held}>'
            f'<text:p>{value or ""}<text:s text:c="1"/></text:p></table:table-cell>'
        )

    row = '<table:table-row table:number-rows-repeated="1">{}</table:table-row>'
    rows = "".join(row.format("".join(map(cell, cells))) for cells in [NAMES, *CELLS])
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest></manifest:manifest>",
        "content.xml": "<office:document-content><office:body><office:spreadsheet>"
        f'<table:table table:name="Dati">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>",
    }


VALUES = ["", "0", "-1", "2", "70", "1e308", "NaN", "inf", "4000000000", "A0", "ZZZZ9", "C999999"]
VALUES += ["b", "d", "e", "s", "str", "date", "time", "boolean", "hidden", "&", "A1:XFD1048576"]


@pytest.mark.slow
@pytest.mark.parametrize("parts_of", [xlsx_parts, ods_parts])
def test_any_altered_workbook(fuzz, tmp_path, parts_of):
    whole, path, results = parts_of(tmp_path), tmp_path / "book", set()
    read = [name for name in whole if re.search("sheet|shared|styles|workbook|content", name)]
    for chance in fuzz:
        name = chance.choice(read)
        xml = whole[name]
        # A value is replaced, or a tag is lost.
        start, end = chance.choice(
            [m.span() for m in re.finditer(r'(?<==")[^"]*|(?<=>)[^<]+|</[^>]*>', xml)]
        )
        with zipfile.ZipFile(path, "w") as archive:
            for part in (whole | {name: xml[:start] + chance.choice(VALUES) + xml[end:]}).items():
                archive.writestr(*part)
        if chance.random() < 0.2:
            path.write_bytes(damaged(path.read_bytes(), chance))
        results.add(is_usable(load, path, chance))
    assert results == {True, False}

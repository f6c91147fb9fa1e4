"""Real files: encodings, workbooks, large tables, limits, and examples to predict."""

import json
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
import xlsxwriter

from neurosim.data.importing import (
    Ambiguous,
    ImportChoices,
    load_text,
    match_examples,
    read_data,
    read_examples,
    read_text,
)
from neurosim.language import InputError

NAMES = ("città", "età", "quota", "prezzo", "esito")
CELLS = [
    ["Forlì", 21, 0.125, 1250.5, "sì"],
    ["Cantù", 34, 0.5, -3, "no"],
    ["Forlì", None, 0.07, 15400.25, "no"],
    ["Cantù", 29, 1, 980, "sì"],
]
TEXT = "\r\n".join(";".join(str(c or "") for c in row) for row in [NAMES, *CELLS])


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.set_column(3, 3, 15, book.add_format({"num_format": "0.0%"}))
            sheet.set_column(4, 4, 15, book.add_format({"num_format": "#,##0.00 [$€-410]"}))
            for number, row in enumerate(rows, 2):
                sheet.write_row(number, 1, row)
    return path


def table(path, **choices):
    data = read_data(path, ImportChoices(**choices)).data
    return data.columns, data.rows.cells()


def test_real_files_read_as_their_sources_describe_them(shared):
    folder = shared / "data-files"
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items():
        reading = read_data(folder / name)
        assert len(reading.data.rows) == expected["rows"], name
        for column, facts in zip(reading.columns, expected["columns"], strict=True):
            assert {key: getattr(column, key) for key in facts} == pytest.approx(facts), name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accents_survive_each_encoding(tmp_path, encoding):
    (path := tmp_path / "t.csv").write_bytes(TEXT.encode(encoding))
    assert table(path) == (NAMES, CELLS)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize(("locale", "separator"), [("it_IT", 59), ("it_IT", 44), ("en_US", 44)])
def test_libreoffice_saves_the_same_table_in_every_format(tmp_path, locale, separator):
    source = workbook(tmp_path / "t.xlsx", Dati=[["Indagine"], [], NAMES, *CELLS])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    csv = f"csv:Text - txt - csv (StarCalc):{separator},34,76,1,,0,false,true,true"
    for target in [csv, *["ods", "xls", "xlsx"] * (separator == 59)]:
        command = [shutil.which("soffice"), profile, "--headless", "--convert-to", target]
        environment = {"LC_ALL": f"{locale}.UTF-8", "PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}
        subprocess.run(
            [*command, "--outdir", tmp_path / "out", source], env=environment, check=True
        )
        assert table(tmp_path / "out" / f"t.{target.split(':')[0]}") == (NAMES, CELLS)
    assert ("12,5%" if locale == "it_IT" else "12.5%") in (tmp_path / "out/t.csv").read_text(
        "utf-8"
    )


def test_the_sheet_with_the_table_is_found_and_two_tables_are_asked_about(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Testo=[["Leggi"], ["Autore", "Ada"]], Dati=[NAMES, *CELLS])
    assert table(path) == (NAMES, CELLS)
    path = workbook(tmp_path / "b.xlsx", Uno=[NAMES, *CELLS[:2]], Due=[NAMES, *CELLS])
    with pytest.raises(Ambiguous, match="--sheet Due"):
        read_data(path)
    assert table(path, sheet="due") == table(path, sheet="2") == (NAMES, CELLS)


def test_a_stray_cell_far_below_the_table_is_named_by_its_row(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Dati=[NAMES, *CELLS, *[[]] * 5000, ["Fonte: noi"]])
    assert table(path) == (NAMES, CELLS)
    assert "5008 (“Fonte: noi”)" in read_data(path).notes[0]


def test_a_small_workbook_that_spans_a_giant_sheet_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            '<table:table><table:table-row table:number-rows-repeated="1000000">'
            '<table:table-cell table:number-columns-repeated="1000" office:value="1"/>',
        )
    for name in ("t.xlsx", "t.ods"):
        with pytest.raises(InputError, match="too large"):
            read_data(tmp_path / name)


def test_a_folder_or_an_absent_file_is_refused(tmp_path):
    for path, cause in [(tmp_path, "not a file"), (tmp_path / "none", "no such file")]:
        with pytest.raises(InputError, match=cause):
            read_data(path)


@pytest.fixture(scope="module")
def pixels():
    return np.random.default_rng(0).integers(0, 256, (3000, 65))


def lines(values, separator=","):
    return [separator.join(map(str, row)) for row in values.tolist()]


@pytest.mark.parametrize(("separator", "mark", "divisor"), [",.1", ",.7", ";,7", " .7"])
def test_a_large_table_of_numbers_is_read_exactly(pixels, separator, mark, divisor):
    values = pixels if divisor == "1" else pixels / 7 - 9
    text = "\n".join(lines(values, separator)).replace(".", mark)
    np.testing.assert_array_equal(read_text(text).data.rows.values, values)


def test_a_fault_deep_in_a_large_table_is_still_found(pixels):
    rows = lines(pixels)
    assert read_text("\n".join([*rows, "-300" + ",0.5" * 64])).data.rows.cell(3000, 0) == -300
    assert read_text("\n".join([*rows, ",1" * 64])).columns[0].missing == 1
    with pytest.raises(Ambiguous, match="Row 2901, column “x1”: “l2”"):
        read_text("\n".join([*rows[:2900], "l2" + ",1" * 64, *rows[2900:]]))


def test_the_end_of_a_large_table_is_read_by_the_same_rules_as_its_start():
    with pytest.raises(Ambiguous, match="Row 2, column “a”: “15%”"):
        read_text("a;y\n15%;1\n" + "7;100000\n" * 70_000)
    text = "a;y\n" + "1.234;0.5\n" * 70_000 + "999;1\n"
    notes = read_text(text, ImportChoices(missing=("999",))).notes
    assert "“999” was taken as a missing value in: a." in notes
    cells = read_text(text, ImportChoices(decimal=",")).data.rows.values
    assert cells[[0, -2, -1]].tolist() == [[1234, 0.5], [1234, 0.5], [999, 1]]
    assert read_text("a,y\n" + "100,100000\n" * 70_000 + "007,1\n" * 30_000).data.rows.words[0] == (
        "007",
        "100",
    )
    with pytest.raises(Ambiguous, match="--totals yes"):
        read_text("a,y\n" + "100,100000\n200,5\n" * 40_000 + "12000000,4000200000\n")


def test_progress_rises_to_the_end_and_can_cancel(tmp_path, pixels):
    (path := tmp_path / "t.csv").write_text("\n".join(lines(pixels)))
    shares = []
    read_data(path, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def cancel(share):
        if share > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        read_data(path, progress=cancel)


def test_too_many_columns_are_refused():
    with pytest.raises(InputError, match="10,000 columns"):
        read_text(("1," * 10_001 + "1\n") * 2)


@pytest.fixture
def examples(tmp_path):
    project = "id,town,doors,mass,sold\n1,NA,2,1.5,yes\n2,Forlì,4,2,no\n3,NA,4,3,no\n"
    data = read_text(project, ImportChoices(keep=("NA",), kinds={"doors": "category"})).data

    def read(text):
        (tmp_path / "new.csv").write_text(text, "utf-8")
        return read_examples(tmp_path / "new.csv", data)[0].cells()

    return read


@pytest.mark.parametrize(
    "text",
    [
        "MASS;note;Doors;town\n2,5;a;4;FORLI\n;b;2;NA\n",
        "town,doors,mass,sold\nForlì,4,2.5,maybe\nNA,2,?,\n",
        "Forlì,4,2.5\nNA,2,\n",
    ],
)
def test_new_examples_are_laid_out_in_the_projects_columns(examples, text):
    assert examples(text) == [[None, "Forlì", 4, 2.5, None], [None, "NA", 2, None, None]]


@pytest.mark.parametrize("name", ["B", "2"])
def test_a_mistyped_new_example_can_be_taken_as_missing_under_the_projects_name(name):
    data, source = read_text("a,b,y\n1,2,3\n4,5,6\n").data, load_text("1,2\n3,4\n5,6O\n")
    with pytest.raises(Ambiguous, match="--kind b=number"):
        match_examples(source, data)
    rows = match_examples(source, data, ImportChoices(kinds={name: "number"})).rows
    assert rows.cells()[2] == [5, None, None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("town,doors\nNA,2\n", "lacks: mass"),
        ("town,doors,mass\nNA,2,heavy\n", "Row 2, column “mass”: “heavy”"),
        ("1,2\n3,4\n", "no header and 2 columns"),
    ],
)
def test_new_examples_that_do_not_fit_say_why(examples, text, cause):
    with pytest.raises(InputError, match=cause):
        examples(text)

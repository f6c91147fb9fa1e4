"""Tables with totals, titles, merged cells, marks and forms' answers, as people save them."""

import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurosim.data.importing import (
    Ambiguous,
    ImportChoices,
    load,
    load_text,
    read_data,
    read_student_names,
    read_text,
)
from tests.data.test_reading_files import workbook
from tests.projects import TABLES

MARKS = "name;hours;mark\nAda;2;5\nBo;4;6\nCy;6;7\nDi;8;9\nEd;3;5\nFay;7;8\nGus;1;4\nHal;9;8\n"


def means(reading):
    return [round(c.mean, 4) for c in reading.columns if c.mean is not None]


def column(text, index=0, **choices):
    return [row[index] for row in read_text(text, ImportChoices(**choices)).data.rows.cells()]


def one_column(*cells):
    return "a;y\n" + "".join(f"{cell};{n / 4}\n" for n, cell in enumerate(cells))


def flags(text):
    with pytest.raises(Ambiguous) as raised:
        read_text(text)
    return [str(question.answers[0]).split("  ")[0] for question in raised.value.questions]


@pytest.mark.parametrize(
    ("name", "rows", "expected"),
    [
        ("open-quote.tsv", 12, [3.1667, 0.5]),
        ("named-total.csv", 6, [90, 226.6667]),
        ("mean-sd-max-rows.xlsx", 8, [5, 6.5]),
        ("merged-down.xlsx", 8, [5, 6.5]),
        ("forms-labelled-scale.csv", 10, [3.3, 3.2]),
        ("second-block-title.csv", 8, [5, 26.5]),
        ("notes-above-and-below.xlsx", 8, [5, 6.5]),
        ("weka-single-quotes.csv", 8, [5]),
        ("two-row-header.xlsx", 8, [6.5, 7, 5, 6]),
    ],
)
def test_a_table_has_its_examples_and_nothing_else(name, rows, expected):
    reading = read_data(TABLES / name)
    assert (len(reading.data.rows), means(reading)) == (rows, expected)
    assert not any(column.missing for column in reading.columns)


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("symbols.csv", "m²|€"),
        ("hash-in-first-name.csv", "# of siblings|age|pet"),
        ("weka-single-quotes.csv", "study hours|town|passed"),
        (
            "two-row-header.xlsx",
            "Pupil|Written Term 1|Written Term 2|Oral Term 1|Oral Term 2|Result",
        ),
    ],
)
def test_columns_keep_their_names(name, columns):
    assert "|".join(read_data(TABLES / name).data.columns) == columns


def test_words_keep_their_spelling():
    assert read_data(TABLES / "weka-single-quotes.csv").data.rows.words[1] == (
        "Newtown, east",
        "Oldham",
    )
    assert read_data(TABLES / "leading-zeros.csv").data.rows.words[1] == ("001", "002", "010")
    assert column(one_column("1.1", "1.10", "1.1"), kinds={"a": "category"}) == [
        "1.1",
        "1.10",
        "1.1",
    ]
    assert column(one_column("07", "07", "12"), kinds={"a": "number"}) == [7, 7, 12]
    assert column(one_column("08", "45", "27", "71", "06")) == [8, 45, 27, 71, 6]
    assert column(one_column(*"456789", "10", "07")) == [4, 5, 6, 7, 8, 9, 10, 7]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("suffix", ["ods", "xls", "csv"])
def test_merged_cells_mean_the_same_in_every_format(tmp_path, suffix):
    names = ("merged-down", "two-row-header")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", tmp_path]
    subprocess.run([*command, *(TABLES / f"{name}.xlsx" for name in names)], check=True)
    # A CSV file has lost its merges, so there the user says that they were.
    choices = ImportChoices(merged=True if suffix == "csv" else None)
    down, two = (read_data(tmp_path / f"{name}.{suffix}", choices).data for name in names)
    assert [row[0] for row in down.rows.cells()] == ["3A"] * 4 + ["3B"] * 4
    assert two.columns[1:] == (
        "Written Term 1",
        "Written Term 2",
        "Oral Term 1",
        "Oral Term 2",
        "Result",
    )


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (";Written;;Oral;;\nPupil;I;II;I;II;Result", "Written I|Written II|Oral I|Oral II|Result"),
        (
            "Pupil;Boys;;Girls;;All\n;2023;2024;2023;2024;",
            "Boys 2023|Boys 2024|Girls 2023|Girls 2024|All",
        ),
        ("Pupil;Written;;Oral;;Sum\n;1;2;1;2;", "Written 1|Written 2|Oral 1|Oral 2|Sum"),
        ("Pupil;Age;Height;Mark;;Sum\n;;;oral;written;", "Age|Height|Mark oral|Mark written|Sum"),
    ],
)
def test_a_header_in_two_rows_is_joined(header, names):
    data = read_text(header + "\nAda;1;2;3;4;5\nBo;2;3;5;4;9\nCy;7;1;1;2;6\n").data
    assert ("|".join(data.columns[1:]), len(data.rows)) == (names, 3)


@pytest.mark.parametrize(
    "foot",
    [
        "Whole class;40;52",
        ";40;52",
        "Mean;5;6,5\nSEM;1,04;0,63\nQ1;2,75;5",
        "N;8;8\nClass average;5;7",
        "Median;5;6,5",
        "Min;1;4\nMax;9;9",
        "Everyone;40;52\nShare;43%;57%",
        "North;20;27\nSouth;20;25\nItaly;40;52",
        "Durchschnitt;5;6,5",
        "Max;9;9\nMin;1;4\nClasse;5,0;6,50",
        "Somma;40;52\nTipico;5;6,5\nScarto;2,74;1,66\nQuanti;8;8\n\nFonte: registro",
    ],
)
def test_sums_and_means_are_skipped_whatever_they_are_called(foot):
    reading = read_text(MARKS + foot)
    assert (len(reading.data.rows), means(reading)) == (8, [5, 6.5])


def test_a_totals_label_may_stand_anywhere_and_a_gap_above_it_raises_a_question():
    text = (
        "a;zone;b;unit\n1;N;10;EUR\n2;S;30;EUR\n4;E;20;EUR\n5;W;5;EUR\n8;C;5;EUR\n20;All;70;EUR\n"
    )
    assert column(text) == [1, 2, 4, 5, 8]
    assert flags(text.replace(";30;", ";;")) == ["--totals yes"]


def test_subtotals_and_a_total_on_top_are_skipped():
    blocks = MARKS.replace("Ed;", "Totale 3A;20;27\nEd;") + "Totale 3B;20;25\nScuola;40;52\n"
    below = MARKS.replace("Ed;", "North;20;27\nEd;") + "South;20;25\n"
    above = MARKS.replace("Ed;", "South;20;25\nEd;").replace("Ada", "North;20;27\nAda")
    tops = (MARKS.replace("Ada", f"{top}\nAda") for top in ("Scuola;40;52", "EU average;5;6,5"))
    for text in (blocks, below, below + "Italy;40;52", above, *tops):
        assert means(read_text(text)) == [5, 6.5]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (MARKS + "Max;9;9", 9),
        (MARKS + "Ivo;5;7", 9),
        (MARKS + "Media;2;9", 9),
        (MARKS + "Total;3;5", 9),
        (MARKS + "Ivo;5;6\nMedia;5;6,44", 9),
        ("a,b,y\n0,0,no\n0,1,no\n1,0,no\n1,1,yes\n", 4),
        ("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,2\n", 4),
        ("a,b,sum\n1,2,3\n2,1,3\n3,3,6\n", 3),
        ("kind,a,b\nx,1,2\ny,2,1\nx,3,3\n", 3),
    ],
)
def test_an_example_that_resembles_a_total_stays(text, rows):
    assert len(read_text(text).data.rows) == rows


def test_among_numbers_alone_a_total_is_asked_about():
    text = "".join(line.partition(";")[2] + "\n" for line in MARKS.splitlines()) + "40;52"
    assert flags(text) == ["--totals yes"]
    assert [len(column(text, totals=answer)) for answer in (True, False)] == [8, 9]
    assert len(column(MARKS + "All;40;52", totals=False)) == 9


@given(
    st.integers(0, 10**6), st.integers(3, 40), st.integers(2, 5), st.sampled_from([np.sum, np.mean])
)
def test_any_tables_summary_is_found_and_no_row_of_it_is_taken_for_one(seed, rows, width, summary):
    values = np.random.default_rng(seed).uniform(1, 900, (rows, width)).round(1)
    lines = [["who", *"abcde"[:width]], *([f"P{n}", *row] for n, row in enumerate(values))]
    for more in ([], [["Z", *summary(values, axis=0).round(2)]]):
        text = "\n".join(",".join(map(str, line)) for line in lines + more)
        assert np.array_equal(read_text(text).data.rows.values[:, 1:], values)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("6+", "7-", "6½", "8", "5/6", "7−−", "6 1/2"), [6.25, 6.75, 6.5, 8, 5.5, 6.5, 6.5]),
        (("7 / 10", "9/10", "6,5 / 10"), [7, 9, 6.5]),
        (("1 (never)", "3", "Always (5)", "2"), [1, 3, 5, 2]),
    ],
)
def test_marks_scores_and_labelled_steps_are_numbers_with_a_note(cells, expected):
    assert column(one_column(*cells)) == expected
    assert "these are read as numbers" in read_text(one_column(*cells)).notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ("0", "1", "2", "3+"),
        ("A+", "0+", "0-", "B-"),
        ("120/80", "130/85"),
        ("1/2", "3/4", "1"),
        ("1/2", "2/2"),
        ("3+", "6+", "8+"),
    ],
)
def test_what_only_looks_like_marks_stays_categories(cells):
    assert column(one_column(*cells * 3)) == [*cells * 3]


def test_each_option_of_a_form_is_an_input():
    data = read_data(TABLES / "forms-checkboxes.csv").data
    assert [name.split(": ")[1] for name in data.inputs[:6]] == [
        "Bike",
        "Golf",
        "Judo",
        "Run",
        "Ski",
        "Swim",
    ]
    assert data.rows.cells()[2][1:] == [1, 1, 1, 0, 0, 0, 4, "No"]
    ignoring = read_data(
        TABLES / "forms-checkboxes.csv", ImportChoices(roles={"2": "ignored"})
    ).data
    assert ignoring.inputs == ("Hours a week",)


def test_a_sentinel_is_asked_about_once_and_either_answer_settles_it():
    text = (TABLES / "sentinel.csv").read_text()
    assert flags(text) == ["--missing=-200"]
    assert column(text, missing=("-200",))[2:5] == [914, None, 928]
    assert column(text, keep=("-200",))[3] == -200


def test_a_sentinel_that_is_a_real_price_is_missing_only_among_ages():
    rows = [(999 if n % 9 == 0 else 20 + n, 990 + 3 * n) for n in range(20)]
    text = "age,price\n" + "".join(f"{age},{price}\n" for age, price in rows)
    assert flags(text) == ["--missing age=999"]
    cells = read_text(text, ImportChoices(missing=("age=999",))).data.rows.cells()
    assert (cells[0], cells[3]) == ([None, 990], [23, 999])


def test_two_sentinels_are_both_asked_about_and_a_price_of_99_is_not():
    usual = [f"{n},5" for n in range(17, 27)]
    assert flags(one_column(*usual, "-999", "-998")) == ["--missing=-999", "--missing=-998"]
    assert flags(one_column(*usual, "-999,25", "-999,25")) == ["--missing=-999.25"]
    assert column(one_column(*usual, "99"))[-1] == 99


def test_what_looks_merged_is_asked_about_and_never_filled_on_a_guess():
    years = one_column("2020", "", "", "2021", "")
    assert flags(years) == ["--merged yes"]
    assert column(years, merged=True) == [2020] * 3 + [2021] * 2
    assert column(years, merged=False) == [2020, None, None, 2021, None]
    assert column(one_column("nuts", "", "", "milk", "", "egg")).count(None) == 3


def test_everything_in_doubt_is_asked_at_once():
    rows = [f"1.{n}00;{n};{n};{n + 20};{n % 3}" for n in range(10)]
    rows[2], rows[5] = "1.200;boh;boh;-999;1", "1.500;5;5;-999;x1"
    assert flags("a;b;c;d;e\n" + "\n".join(rows)) == [
        "--decimal point",
        "--kind b=number --kind c=number",
        "--kind e=number",
        "--missing=-999",
    ]
    assert flags("1.5,12OO,3\n2,30,4\n3,45,5\n4,50,six\n") == ["--header yes", "--kind 3=number"]


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("Fid", [3, 4, 7, 8, 12, 13], "ignored"),
        ("", [4, 0, 5, 2, 1, 3], "ignored"),
        ("", [0, 1, 2, 0, 1, 2], "ignored"),
        ("plot", [n for n in range(1, 30) if n % 7], "ignored"),
        ("age", [11, 14, 15, 19, 23, 30], "input"),
        ("Paid", [10, 12, 15, 17, 20, 21], "input"),
        ("", [1950, 1951, 1952, 1953, 1954, 1955], "input"),
        ("Roll No", [4412, 1093, 7781, 2230, 5120, 6004], "ignored"),
    ],
)
def test_a_first_column_that_only_numbers_the_rows_is_ignored(name, cells, role):
    text = f"{name},a,y\n" + "".join(f"{cell},{n % 4}.5,{n / 3}\n" for n, cell in enumerate(cells))
    assert read_text(text).columns[0].role == role


def test_the_headers_row_can_be_chosen():
    text = "a;b\n1;2\nlow;high\n3;4\n5;6\n"
    data = read_text(text, ImportChoices(header=True, header_row=3)).data
    assert (data.columns, data.rows.cells()) == (("low", "high"), [[3, 4], [5, 6]])


@pytest.mark.parametrize("separator", "\t;")
@pytest.mark.parametrize("closer", ["fine", '"fine', 'a 5"'])
def test_a_quotation_mark_left_open_swallows_no_row(separator, closer):
    text = f'say;n;y\nok;1;0\n"so so;2;1\nbad;3;0\n{closer};4;1\ngood;5;0\n'
    assert column(text.replace(";", separator), 1) == [1, 2, 3, 4, 5]


def test_a_cell_of_several_lines_is_still_one_cell():
    assert column('say,n\n"Well, yes\nand no, too",1\nok,2\n') == ["Well, yes and no, too", "ok"]


def test_the_weight_of_an_arff_row_is_passed_over_with_a_note():
    head = "@relation r\n@attribute a real\n@attribute c {x,y}\n@data\n"
    reading = read_text(head + "1.5,x,{5}\n2,y\n{0 3, 1 y}, {0.5}\n")
    assert reading.data.rows.cells() == [[1.5, "x"], [2, "y"], [3, "y"]]
    assert "weights are not used" in reading.notes[0]


CLASS = ["De Luca Anna Maria", "Rossi Niccolò", "Wu Na"]


@pytest.mark.parametrize(
    "text",
    [
        "De Luca Anna Maria\nRossi Niccolò\n\nWu Na\n",
        "Cognome e nome\nDe Luca Anna Maria\nRossi Niccolò\nWu Na\n",
        "Cognome;Nome\nDe Luca;Anna Maria\nRossi;Niccolò\nWu;Na\n",
        "Classe 3B\nDe Luca Anna Maria\nRossi Niccolò\nWu Na\n",
        "Student,Surname,Forename\n11,De Luca,Anna Maria\n12,Rossi,Niccolò\n13,Wu,Na\n",
        "De Luca\tAnna Maria\nRossi\tNiccolò\nWu\tNa\n",
        "Classe 3B,,,\nN.,SURNAME,First name,Born\n1,De Luca,Anna Maria,2010\n"
        "2,Rossi,Niccolò,2011\n3,Wu,Na,2010\n",
    ],
)
def test_a_class_list_is_read_as_any_table_is(text):
    assert read_student_names(load_text(text)) == CLASS


def test_a_class_list_may_be_a_workbook_or_have_commas(tmp_path):
    rows = [["Cognome", "Nome"], ["De Luca", "Anna Maria"], ["Rossi", "Niccolò"], ["Wu", "Na"]]
    assert read_student_names(load(workbook(tmp_path / "a.xlsx", Classe=rows))) == CLASS
    assert read_student_names(load_text("Rossi, Ada\nWu, Na\n")) == ["Rossi, Ada", "Wu, Na"]
    assert read_student_names(load_text("Ada")) == ["Ada"]

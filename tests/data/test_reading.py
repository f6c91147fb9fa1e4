"""How cells, columns and the lines around a table are read."""

import os
import subprocess

import pytest

from neurosim.data.choices import ImportAnswer
from neurosim.data.importing import FLAGS, Ambiguous, ImportChoices, read_text
from neurosim.language import InputError

NAMES = ("width", "mass", "ripe")
CELLS = [[1.5, 1200, "no"], [-2.25, 30, "yes"], [3, 4.5, "no"], [0.5, 7, "yes"]]
BODY = "1.5,1200,no\n-2.25,30,yes\n3,4.5,no\n0.5,7,yes\n"
CLEAN = "width,mass,ripe\n" + BODY
ITALIAN = CLEAN.replace(",", ";").replace(".", ",")

SPELLINGS = {
    "semicolons": ITALIAN,
    "thousands": ITALIAN.replace("1200", "1.200"),
    "spaced thousands": ITALIAN.replace("1200", "1\u202f200,00 €"),
    "quoted thousands": CLEAN.replace("1200", '"$1,200"'),
    "quoted commas": 'width,mass,ripe\n"1,5",1200,no\n"−2,25",30,yes\n3,"4,5",no\n"0,5",7,yes',
    "both marks": ITALIAN.replace("0,5", "0.5"),
    "tabs": ITALIAN.replace(";", "\t"),
    "doubled tabs": CLEAN.replace(",", "\t").replace("3\t", "3\t\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": ITALIAN.replace(";", " "),
    "spaces and a tab": CLEAN.replace(",n", "\tn").replace(",y", "\ty").replace(",", "  "),
    "commas and tabs": CLEAN.replace(",", ",\t"),
    "Markdown": CLEAN.replace("ripe\n", "ripe\n---,---,:--\n").replace(",", " | "),
    "fenced": f"```csv\n{CLEAN}```\n",
    "no units": CLEAN.replace("ripe\n", "ripe\n-,-,\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "bars": CLEAN.replace(",", "|"),
    "stated separator": "sep=;\n" + ITALIAN,
    "old Mac": CLEAN.replace("\n", "\r"),
    "title": "Fruit of class 3A\n\n" + CLEAN,
    "title with a comma": "Fruit, 2024\nWeighed by hand, twice, with care, at noon\n" + CLEAN,
    "title over spaces": "Fruit of class 3A in May\n" + CLEAN.replace(",", " "),
    "padded title": "Fruit;;\nYear;2024;\n;;\n" + ITALIAN,
    "groups over the header": "Measures;;Outcome\n" + ITALIAN,
    "units": CLEAN.replace("ripe\n", "ripe\ncm,g,\n"),
    "comments": "# by hand\n" + CLEAN.replace("3,", "# again\n3,"),
    "header in a comment": "# " + CLEAN.replace(",", " "),
    "header again": CLEAN.replace("3,", "width,mass,ripe\n3,"),
    "empty columns": "".join(f";{line};;\n;;;;;\n" for line in ITALIAN.splitlines()),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "footnote": CLEAN + "\nSource: our class, 2024\n",
    "totals": CLEAN + "Total,1241.5,\n",
    "ARFF": "% Fruit\n@relation f\n@attribute 'width' real\n@ATTRIBUTE mass numeric\n"
    "@attribute ripe {no,yes}\n@data\n" + BODY.replace("3,4.5,no", "{0 3, 1 4.5}\n% x"),
    "Orange": ("width,mass,ripe\nc,continuous,no yes\n,,class\n" + BODY).replace(",", "\t"),
    "Orange without roles": ("width,mass,ripe\nc,c,d\n,,\n" + BODY).replace(",", "\t"),
    "Orange in one line": "C#width,C#mass,cD#ripe\n" + BODY,
}


def column(reading, name):
    return [row[reading.data.columns.index(name)] for row in reading.data.rows.cells()]


def roles(text, **choices):
    return [column.role for column in read_text(text, ImportChoices(**choices)).columns]


def question(text):
    with pytest.raises(Ambiguous) as raised:
        read_text(text)
    (only,) = raised.value.questions
    return only


def settled(text, answer):
    return read_text(text, ImportChoices().answered(answer))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_one_table_reads_the_same_however_it_is_typed(spelling):
    data = read_text(SPELLINGS[spelling]).data
    assert (data.columns, data.rows.cells(), data.targets) == (NAMES, CELLS, ("ripe",))


def test_skipped_lines_are_named():
    notes = read_text("Fruit\n" + CLEAN + "Total,1241.5,\n").notes
    assert "2 lines are not examples and were skipped: 1 (“Fruit”), 7 (“Total”)." in notes


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ("x1", "x2", "y"), 4),
        ("Fruit\n" + BODY, ("x1", "x2", "y"), 4),
        ("1.5,,\n" + BODY, ("x1", "x2", "y"), 5),
        ("0,1,2\n1,2,3\n2,3,5\n", ("x1", "x2", "y"), 3),
        ("0 0 0\n0 1 1\n1 0 1\n1 1 0\n", ("x1", "x2", "y"), 4),
        ("sun,no\nrain,yes\nsun,yes\nrain,no\n", ("x1", "y"), 4),
        ("sky,play\nrain,yes\nsun,yes\nrain,no\n", ("sky", "play"), 3),
        ("Town,2019,2020\nPisa,3,4\nLodi,5,6\n", ("Town", "2019", "2020"), 2),
        ("a,a,,a_2\n1,2,3,4\n5,6,7,8\n", ("a", "a_3", "x3", "a_2"), 2),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n', ("x1", "a", "b"), 2),
        ("Hours of study, class 3A\nhours,mark\n2,5\n4,7\n", ("hours", "mark"), 2),
        ("name,mark\nAnna,7\nBruno,8\nCarla,\n", ("name", "mark"), 3),
        ("name,a,b\nAnna,7,1\nBruno,8,2\nCarla,,\n", ("name", "a", "b"), 3),
        ("peso\n-12,5\n3,25\n", ("peso",), 2),
        ("Our own measures in May\n1 2\n3 4\n", ("x1", "y"), 2),
        ("genres,mark\na|b,1\nb|c,2\na|b,3\n", ("genres", "mark"), 3),
        ("x y\n1 2\n3 4\n", ("x", "y"), 2),
    ],
)
def test_the_header_is_told_from_the_examples(text, names, rows):
    data = read_text(text).data
    assert (data.columns, len(data.rows)) == (names, rows)


def test_a_first_row_that_could_be_either_is_asked_about():
    error = question("1.5,12OO,3\n2,30,4\n3,45,5\n")
    assert "Line 1" in error.text
    assert "--header no" in str(error.answers[1])
    assert [ImportChoices().answered(answer).header for answer in error.answers] == [True, False]


def test_a_mark_that_nothing_proves_is_asked_about_and_each_answer_settles_it():
    text = "a;b\n1.234;1\n2.500;0\n"
    error = question(text)
    assert "Row 2, column “a”: “1.234”" in error.text
    assert "--decimal comma" in str(error.answers[1])
    readings = [column(settled(text, answer), "a") for answer in error.answers]
    assert readings == [[1.234, 2.5], [1234, 2500]]


def test_a_mistyped_cell_is_pointed_out_and_can_be_taken_as_missing():
    text = CLEAN.replace("30", "3O")
    error = question(text)
    assert "Row 3, column “mass”: “3O”" in error.text
    assert "--kind mass=number" in str(error.answers[0])
    reading = settled(text, error.answers[0])
    assert column(reading, "mass") == [1200, None, 4.5, 7]
    assert any("“3O”" in note for note in reading.notes)
    assert [settled(text, answer) for answer in error.answers]


@pytest.mark.parametrize(
    "cells", [("5%", "7%", "9"), ("1.7 m", "1.8 m", "165 cm"), ("15", "17", "16-")]
)
def test_a_cell_unlike_its_column_is_never_read_silently(cells):
    assert "Row 4" in question("a;y\n" + "".join(f"{cell};1\n" for cell in cells)).text


def test_a_column_of_mixed_units_can_be_read_as_categories():
    reading = read_text("a;y\n1 l;1\n33 cl;0\n1 l;1\n", ImportChoices(kinds={"a": "category"}))
    assert column(reading, "a") == ["1 l", "33 cl", "1 l"]


def test_the_categories_that_an_arff_file_lists_stay_as_written():
    text = "@relation r\n@attribute n real\n@attribute c {NA, a, A} % c\n@data\n"
    reading = read_text(text + "1,NA\n2,a\n3,A\n4,?\n{0 5}")
    assert column(reading, "c") == ["NA", "a", "A", None, "NA"]


def test_a_comment_after_an_arff_row_is_dropped_whatever_it_holds():
    text = "@relation r\n@attribute n real\n@attribute c {x, '5 % off'}\n@data\n"
    reading = read_text(text + "1,x % one, two\n2,'5 % off',{0.5} % it's, c\n3,x")
    assert column(reading, "n") == [1, 2, 3]
    assert column(reading, "c") == ["x", "5 % off", "x"]


@pytest.mark.skipif(os.name == "nt", reason="it needs a Unix shell")
@pytest.mark.parametrize("name", ["sale price", "cost $US", 'size 5"', "a`b` \\", "it's"])
def test_a_suggested_flag_can_be_pasted_into_a_shell(name):
    typed = ImportAnswer("", "--target", name).typed
    printed = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {typed}"], text=True)
    assert printed.splitlines() == ["--target", name]


def test_per_cent_is_a_share_as_in_a_spreadsheet():
    assert column(read_text("a;y\n12,3%;1\n7 %;0\n"), "a") == [0.123, 0.07]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n1,5,2\n3,4\n", "Line 3 has 3 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n7,5,8,5\n", "Line 2 has 4 cells"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", "Line 3 has 2 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "Line 2: a quotation mark"),
        ("a,b,y\nl,O,no\n2,4,no\n3,6,yes\n4,7,no\n", "Row 2, column “a”"),
        ("a,b\n", "no examples"),
        ("@attribute a real\n@attribute b real\n@data\n{0 1,2}\n", "Line 4 should be like"),
        ('{"format": 1}', "No table"),
        ("<!doctype html><p>1,2", "No table"),
        ("Dear all,\nthe test is on Monday.\nBring a pencil and a ruler.\nBye\n", "No table"),
    ],
)
def test_a_broken_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(text)


def test_na_is_missing_unless_it_is_kept_as_naples():
    text = "province,mass,y\nNA,NA,1\nMI,2,0\nNA,3,1\nMI,4,?\n"
    reading = read_text(text)
    assert column(reading, "province") == [None, "MI", None, "MI"]
    assert "“NA” was taken as a missing value in: province, mass." in reading.notes
    assert "1 row has no target, and is left out of training." in reading.notes
    kept = read_text(text, ImportChoices(keep=("NA",), missing=("4",)))
    assert column(kept, "province") == ["NA", "MI", "NA", "MI"]
    assert column(kept, "mass") == [None, 2, 3, None]


def test_spellings_of_a_word_are_one_category_unless_kept():
    text = "x,y\n1,Sì\n2,sì\n3,SI\n4,no\n5,si'\n6,sì\n"
    assert read_text(text).data.rows.words[1] == ("no", "sì")
    assert read_text(text, ImportChoices(keep=("SI",))).data.rows.words[1] == ("SI", "no", "sì")


def test_identifiers_names_and_dates_are_ignored_but_a_lone_x_is_not():
    rows = "".join(f"{n},Pupil {n},2024-01-0{n % 2 + 1},{n * n % 7},{n / 3}\n" for n in range(1, 9))
    assert roles("n,name,day,a,b\n" + rows) == [*["ignored"] * 3, "input", "target"]
    assert roles("n,name,day,a,b\n" + rows, roles={"N": "input"})[0] == "input"
    assert roles("n,b\n" + "".join(f"{n},{n / 3}\n" for n in range(1, 9))) == ["input", "target"]


def test_targets_are_chosen_by_name_or_number():
    assert roles(CLEAN, targets=("WIDTH", "2")) == ["target", "target", "input"]
    with pytest.raises(InputError, match=r"no column “size”\. The columns are width, mass, ripe"):
        roles(CLEAN, targets=("size",))


@pytest.mark.parametrize(("cells", "coded"), [("0001", 1), ("123123", 1), ("123456", 0)])
def test_a_target_of_few_recurring_whole_numbers_is_a_category(cells, coded):
    text = "x,y\n" + "".join(f"{n / 2},{cell}\n" for n, cell in enumerate(cells))
    assert read_text(text).data.categories == ("y",) * coded
    assert read_text(text, ImportChoices(kinds={"y": "number"})).data.categories == ()


def test_truth_tables_train_whole_and_unscaled_and_larger_tables_are_split():
    parity = read_text("".join(f"{','.join(f'{n:06b}')},{n.bit_count() % 2}\n" for n in range(64)))
    assert (parity.data.split, parity.data.scale) == ((100, 0, 0), False)
    assert (read_text(CLEAN).data.split, read_text(CLEAN).data.scale) == ((100, 0, 0), True)
    assert read_text(BODY * 20).data.split == (60, 20, 20)


def test_a_constant_column_is_pointed_out():
    assert any("nothing to learn: a" in note for note in read_text("a,y\n5,1\n5,2\n").notes)


def test_flags_build_choices():
    flags = {flag.name: flag for flag in FLAGS}
    choices = ImportChoices()
    for name, value in [("--kind", "a=b=number"), ("--header", "no"), ("--decimal", "comma")]:
        choices = flags[name].apply(choices, value)
    assert choices == ImportChoices(kinds={"a=b": "number"}, header=False, decimal=",")
    with pytest.raises(InputError, match="--header takes yes"):
        flags["--header"].apply(choices, "maybe")


def test_a_class_with_a_single_row_is_named():
    body = "".join(f"{k % 7},{'yes' if k % 2 else 'no'}\n" for k in range(40))
    note = "Only one row has the class “yes.”: is it misspelt?"
    assert note in read_text("x,y\n" + body + "3,yes.\n").notes
    assert note not in read_text("x,y\n" + body + "3,yes.\n4,yes.\n").notes

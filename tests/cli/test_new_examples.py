"""A new example is read as the training file was: by `predict`, by a field and by a script."""

import csv
import runpy
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurosim.data.editing.cells import cell_text, read_cell
from neurosim.data.importing import ImportChoices, load, load_text, match_examples, read_text
from neurosim.export.code.script import write_script
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError, translation
from neurosim.project.presets.defaults import project_for
from tests.data.test_reading_files import workbook
from tests.projects import TABLES

# Numbers in six styles, a category with a rare spelling, and a sentinel.
MIXED = "share;km;length;cost;mark;score;ratio;zone;y\n" + "".join(
    f"{n},5%;{n + 1}.250;{n * 3} cm;€ {n},20;{('6+', '7', '8', '5½')[n % 4]};{n % 11} / 10;"
    f"{'-1' if n == 7 else f'0,{n}'};{('Centre', 'Forlì', 'NA')[n % 3]};{n % 7},5\n"
    for n in range(40)
)
DATA = read_text(MIXED, ImportChoices(missing=("-1",))).data
USUAL = dict(zip(DATA.columns, MIXED.splitlines()[1].split(";"), strict=True))


@pytest.fixture
def trained(run, tmp_path, monkeypatch):
    """Trains on a table. Gives the command's answers for a text, then the script's."""
    monkeypatch.chdir(tmp_path)

    def train(name, *flags):
        run("train", TABLES / name, "--save", "net.neurosim", *flags)
        run("export", "net.neurosim", "net.py")

        def answers(text, status=0):
            (tmp_path / "new.csv").write_text(text, "utf-8")
            ours = run("predict", "net.neurosim", "new.csv", status=status)
            done = subprocess.run([sys.executable, "net.py", "new.csv"], capture_output=True)
            assert bool(done.returncode) == bool(status)
            assert b"Traceback" not in done.stderr
            if status:
                return ours
            pair = ours, done.stdout.decode()
            ours, theirs = ([row[0] for row in csv.reader(t.splitlines())][1:] for t in pair)
            for one, other in zip(ours, theirs, strict=True):
                assert one == other or float(one) == pytest.approx(float(other), 1e-5, 1e-5)
            return ours

        return answers

    return train


@pytest.mark.parametrize(
    "name",
    [
        "thousands",
        "houses",
        "centimetres",
        "leading-zeros",
        "forms-checkboxes",
        "forms-labelled-scale",
    ],
)
def test_a_script_answers_for_the_training_file_as_the_command_does(trained, name):
    text = (TABLES / f"{name}.csv").read_text("utf-8")
    answers = trained(f"{name}.csv", "--epochs", 5)(text)
    assert len(answers) == len(text.splitlines()) - 1
    assert name != "leading-zeros" or {*answers} <= {"001", "002", "010"}


def test_another_unit_is_refused(trained):
    answers = trained("centimetres.csv")
    assert "“1 m” is not in cm" in answers("length\n1 m\n", status=2)
    assert [*map(float, answers("length\n50 cm\n50\n"))] == pytest.approx([100, 100], abs=4)


def test_a_missing_word_is_remembered(trained):
    empty, *others = trained("minus-one.csv", "--missing=-1")("temp,x\n,1\n-1,1\n-1.0,1\nNA,1\n")
    assert others == [empty] * 3


def test_the_decimal_mark_is_remembered(trained):
    answers = trained("thousands.csv")
    assert len({*answers("km\n25.371\n25371\n")}) == 1
    assert "--decimal" in answers("km,other\n25.371,0.5\n", status=2)


def test_spellings_agree_and_an_unseen_category_marks_its_row(trained):
    rows = "".join(f'100,"50,000",{zone},yes\n' for zone in ("Centre", " centre", "NA", "", "Moon"))
    centre, lower, absent, empty, unseen = trained("houses.csv")("Area,income,zone,garden\n" + rows)
    assert (lower, absent, unseen) == (centre, empty, "")


def test_an_option_that_the_form_never_had_marks_its_row(trained):
    text = "Which sports do you do?,Hours a week\nswim; Run,3\nChess;Ski,3\nGolf,3\n"
    assert trained("forms-checkboxes.csv")(text) == ["Yes", "", "No"]


def test_rows_with_no_class_are_left_out_and_a_form_is_learned(run):
    assert run("train", TABLES / "empty-class.csv", "--json")["train"]["accuracy"] > 0.9
    assert run("train", TABLES / "forms-checkboxes.csv", "--json")["validation"]["accuracy"] > 0.9


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("share", "10%", 0.1),
        ("share", "10", 0.1),
        ("km", "25.371", 25371),
        ("km", "25,371", 25.371),
        ("ratio", "1.125", 1.125),
        ("ratio", "1/2", 0.5),
        ("ratio", "−1", np.nan),
        ("length", "12 cm", 12),
        ("cost", "3 euro", 3),
        ("mark", "9-", 8.75),
        ("score", "7/10", 7),
        ("zone", "FORLI", 1),
    ],
)
def test_a_field_reads_as_the_file_did(name, text, value):
    np.testing.assert_equal(read_cell(DATA, DATA.columns.index(name), text), value)


@pytest.mark.parametrize(("name", "text"), [("length", "1 m"), ("cost", "$3"), ("km", "5%")])
def test_a_field_refuses_another_unit(name, text):
    with pytest.raises(InputError, match=r"is not in|has a unit"):
        read_cell(DATA, DATA.columns.index(name), text)


@given(st.integers(0, 6), st.integers(0, 10**7), st.integers(0, 4), st.sampled_from(["en", "it"]))
def test_an_editors_text_reads_back_as_its_number(column, digits, places, language):
    translation.use(language)
    value = digits / 10**places
    assert read_cell(DATA, column, cell_text(DATA, column, value)) == pytest.approx(value, 1e-14)


@pytest.mark.parametrize(
    ("text", "cells"),
    [("km\n25 000\n40 500\n", [25000, 40500]), ("km,who\n1,Ada\n3,Bo\n2,Media\n", [1, 3, 2])],
)
def test_every_line_of_new_examples_is_one_example(text, cells):
    data = read_text("km;y\n12 000;1\n30 000;2\n").data
    assert match_examples(load_text(text), data).rows.values[:, 0].tolist() == cells


def test_a_workbook_holds_per_cent_as_a_share(tmp_path):
    data = read_text("share;y\n13,6%;1\n20%;2\n").data
    assert (
        match_examples(load(workbook(tmp_path / "a.xlsx", A=[["share"], [0.1]])), data).rows.cell(
            0, 0
        )
        == 0.1
    )
    for source in (
        load(workbook(tmp_path / "b.xlsx", A=[["share"], [10]])),
        load_text("share\n10"),
    ):
        with pytest.raises(InputError, match="needs a % sign"):
            match_examples(source, data)


def test_the_three_ways_of_reading_a_cell_agree_or_refuse(tmp_path, fuzz):
    write_script(OpenProject.of(project_for(DATA)), tmp_path / "net.py")
    script, compared = runpy.run_path(str(tmp_path / "net.py")), 0
    starts = ["", "", "", "-", "€ ", "$", "−"]
    middles = [
        "1",
        "12",
        "1.250",
        "1,250",
        "0,5",
        "2.5",
        "1.234,5",
        "1 000",
        "1e2",
        "6",
        "NA",
        "?",
        "",
    ]
    ends = ["", "", "", "%", " cm", " m", "+", "½", "/10", " euro", " - good"]
    for chance in fuzz:
        text = "".join(map(chance.choice, (starts, middles, ends)))
        for column, name in enumerate(DATA.inputs[:-1]):
            row, values = USUAL | {name: text}, []
            with suppress(InputError):
                source = load_text("\n".join(map(";".join, (row, row.values()))))
                values.append(match_examples(source, DATA).rows.values[0, column])
            with suppress(InputError):
                values.append(read_cell(DATA, column, text))
            with suppress(ValueError):
                examples = script["CsvExamples"]([*row], [[cell] for cell in row.values()], ";")
                values.append(examples.read(script["COLUMNS"])[0][0, column])
            assert values == pytest.approx(values[:1] * len(values), nan_ok=True), (name, text)
            compared += len(values) == 3
    assert compared > 100

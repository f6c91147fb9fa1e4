import csv

import pytest

from neurosim.cli import main
from neurosim.data.importing import read_text
from neurosim.lab.evaluation.predictions import predict
from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.presets.defaults import project_for

TABLE = "size,colour,price,kind\n" + "".join(
    f"{n / 4},{('red', 'blue', 'green')[n % 3]},{100 + 5 * n},{'big' if n >= 30 else 'small'}\n"
    for n in range(60)
)


@pytest.fixture
def answers(tmp_path, monkeypatch, capsys):
    """Trains on a file, deletes it, and gives the saved project's answers for a text."""
    monkeypatch.chdir(tmp_path)

    def run(text, *flags):
        (path := tmp_path / "table.csv").write_text(TABLE)
        assert main(["train", "table.csv", "--save", "net.neurosim", *flags]) == 0
        path.unlink()
        (tmp_path / "new.csv").write_text(text)
        capsys.readouterr()
        status = main(["predict", "net.neurosim", "new.csv", "--language", "en"])
        out, notes = capsys.readouterr()
        return status, list(csv.DictReader(out.splitlines())), notes

    return run


def test_a_reopened_project_predicts_the_same_without_its_file(answers):
    _, rows, _ = answers(TABLE)
    project = project_for(read_text(TABLE).data)
    run = OpenProject.of(project).run
    run.advance(project.training.epochs * run.compiled.training_count)
    (live,) = predict(run.compiled, run.weights(run.step), project.data.rows.values)
    assert [float(row["P(kind=small)"]) for row in rows] == live.outputs[0].tolist()


def test_columns_are_matched_by_name_and_answers_are_in_the_tables_units(answers):
    flags = ("--target", "price", "--target", "kind")
    _, rows, notes = answers("note;Colour;SIZE\na;red;2,5\nb;;12,5\n", *flags)
    assert [row["kind"] for row in rows] == ["small", "big"]
    assert [float(row["price"]) for row in rows] == pytest.approx([150, 350], abs=10)
    assert "1 missing input is filled in" in notes


def test_an_absent_column_is_named(answers):
    status, rows, message = answers("size,price\n1,3\n")
    assert (status, rows) == (2, [])
    assert "colour" in message


def test_an_unseen_category_marks_its_own_row_and_no_other(answers):
    status, rows, notes = answers("size,colour,price\n1,red,120\n2,pink,140\n14,BLUE,380\n")
    assert (status, [row["kind"] for row in rows]) == (0, ["small", "", "big"])
    first, why, last = (row["Why there is no answer"] for row in rows)
    assert (first, last, rows[1]["P(kind=big)"]) == ("", "", "")
    assert why == "The network has never seen “pink” in “colour”. It knows blue, green, red."
    assert "1 row has no answer" in notes

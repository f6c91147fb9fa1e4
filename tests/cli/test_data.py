import json
import sys

import pytest

from neurosim.cli import main

TABLE = "Misure\n\nid;peso;colore;esito\n1;1,5;rosso;sì\n2;?;blu;no\n3;4,5;rosso;SI\n4;3;blu;no\n"


@pytest.fixture
def data(tmp_path, capsys):
    def run(text, *flags):
        (path := tmp_path / "table.csv").write_text(text, "cp1252")
        return main(["data", str(path), "--language", "en", *flags]), *capsys.readouterr()

    return run


def test_it_says_how_each_column_is_read(data):
    status, out, notes = data(TABLE, "--json")
    assert status == 0
    assert "The target is esito." in notes
    assert json.loads(out) == {
        "kind": "table",
        "rows": 4,
        "columns": [
            {"name": "id", "kind": "number", "role": "ignored", "missing": 0, "mean": 2.5},
            {"name": "peso", "kind": "number", "role": "input", "missing": 1, "mean": 3},
            {"name": "colore", "kind": "category", "role": "input", "missing": 0},
            {"name": "esito", "kind": "category", "role": "target", "missing": 0},
        ],
    }


def test_a_mistyped_cell_is_named_with_the_flag_that_settles_it(data):
    status, out, message = data(TABLE.replace("4,5", "4,5o"))
    assert (status, out) == (2, "")
    assert all(part in message for part in ("6", "4,5o", "--kind peso=number"))
    status, out, _ = data(TABLE.replace("4,5", "4,5o"), "--kind", "peso=number", "--json")
    assert json.loads(out)["columns"][1]["missing"] == 2


def test_what_is_no_table_is_refused_in_one_line(data):
    status, out, message = data("<html><body>1,2</body></html>")
    assert (status, out, message.count("\n")) == (2, "", 1)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always text")
def test_a_file_whose_name_is_not_utf8_can_be_trained_on_and_saved(tmp_path):
    (path := tmp_path / "et\udce0.csv").write_text(TABLE, "utf-8")
    assert main(["train", str(path), "--epochs", "1", "--save", str(tmp_path / "a.json")]) == 0
    assert json.loads((tmp_path / "a.json").read_bytes())["title"] == "et?"

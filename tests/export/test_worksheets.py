import re
from concurrent.futures import CancelledError
from fractions import Fraction

import pytest

from neurosim.export.homework.worksheet_page import Worksheet
from neurosim.export.homework.worksheets import worksheet_paths
from neurosim.export.paper.web_page import blocks_html
from neurosim.language import InputError, translation
from neurosim.ui.files.printing import write_worksheets
from tests.export.cases import (
    AND,
    ATTENTION,
    BACKPROP,
    GRAPH,
    LINE,
    RECURRENCE,
    XOR,
    pencil,
    trained,
    two_layers,
)
from tests.export.test_files import pdf_text
from tests.projects import PAIRS, document, neuron, project_of, run_of

pytestmark = pytest.mark.usefixtures("qapp")

NUMBER = r"-?\d+(?:\.\d+)?"


def printed(folder, doc, count=1, seed=0, epochs=None, **more):
    write_worksheets(project_of(doc), count, seed, epochs, folder, **more)
    texts = map(pdf_text, worksheet_paths(folder))
    return [text.replace("−", "-").split("\f")[:-1] for text in texts]


def table_of(page):
    """The numbers of each row that has a step and a pair of inputs."""
    rows = re.findall(r"^ *\d+ +(\(.*)$", page, re.M)
    return [[Fraction(number) for number in re.findall(NUMBER, row)] for row in rows]


@pytest.mark.parametrize("doc", [AND, LINE])
def test_thirty_sheets_differ_and_their_keys_agree_with_fractions(tmp_path, doc):
    sheets, keys = printed(tmp_path, doc, 30)
    assert len(sheets) == len(keys) == 30
    compiled_projects = set()
    for sheet, key in zip(sheets, keys, strict=True):
        start = re.search(rf"weights v₁ = ({NUMBER}), v₂ = ({NUMBER}), b = ({NUMBER})", sheet)
        given = table_of(sheet)
        assert {len(row) for row in given} == {3}
        assert sorted(given[:4]) == doc["data"]["rows"]
        table = pencil(given[:4], start.groups(), 0.1, doc["conventions"].get("step_at_zero", 1))
        assert [[*row[2:4], *row[5:]] for row in table_of(key)] == table
        assert len(table) == len(given) <= 16
        assert key.count(" OK\n") == 4
        compiled_projects.add((start.groups(), str(given)))
    assert len(compiled_projects) == 30


def test_a_networks_key_agrees_with_fractions(tmp_path):
    doc = document(PAIRS, XOR, two_layers("relu", "identity")) | {"notation": {"digits": 4}}
    (sheet,), (key,) = printed(tmp_path, doc, epochs=1)

    def unit_rows(page):
        rows = re.findall(r"(?:h₁|h₂|ŷ) +(.*)$", page.partition("Starting weights")[2], re.M)
        return [[*map(Fraction, re.findall(NUMBER, row))] for row in rows]

    *hidden, top = unit_rows(sheet)[:3]
    rate, rows = Fraction(1, 10), unit_rows(key)[3:]
    for step, (pair, target) in enumerate(zip(PAIRS, XOR, strict=True)):
        x = [*pair, 1]
        h = [*(max(sum(map(Fraction.__mul__, w, x)), 0) for w in hidden), 1]
        delta = sum(map(Fraction.__mul__, top, h)) - target
        hidden = [
            [w[k] - rate * delta * top[j] * (h[j] > 0) * x[k] for k in range(3)]
            for j, w in enumerate(hidden)
        ]
        top = [w - rate * delta * value for w, value in zip(top, h, strict=True)]
        for row, weights in zip(rows[3 * step :], [*hidden, top], strict=False):
            assert row[-3:] == pytest.approx(weights, abs=0.000051)


def test_the_rule_for_a_change_is_given_though_the_first_weight_is_frozen(tmp_path):
    layers = [neuron("step", 0.2, 0.1, 0)[0] | {"frozen": [[0, 0]]}]
    sheets, _ = printed(tmp_path, AND | {"network": {"layers": layers}}, epochs=6)
    assert "Δv₂ = m·(y′ - y)·x₂" in sheets[0]


def test_the_same_seed_gives_the_same_sheets(tmp_path):
    first, again, other = (printed(tmp_path, AND, 2, seed) for seed in (5, 5, 6))
    assert first == again
    assert list(map(table_of, first[1])) != list(map(table_of, other[1]))


@pytest.mark.parametrize(
    "doc", [AND, trained(AND, rule="adaline"), trained(BACKPROP, optimizer="adam", batch=2)]
)
def test_an_italian_sheet_has_no_english_and_no_decimal_point(tmp_path, doc):
    translation.use("it")
    sheets, keys = printed(tmp_path, doc)
    assert {file.name for file in tmp_path.iterdir()} == {"schede.pdf", "soluzioni.pdf"}
    assert not re.search(
        r"(?i)\b(the|give|if|and|sum|epoch|sheet|weights|error)\b|\d\.\d", "".join(sheets + keys)
    )


def test_a_perceptron_that_cannot_learn_gets_sheets_of_one_length_and_a_note(tmp_path):
    doc = document(PAIRS, XOR, neuron("step", 0, 0, 0), rule="perceptron")
    (note,) = write_worksheets(project_of(doc), 1, 0, 3, tmp_path)
    assert "no sheet converges" in note
    assert [len(table_of(key)) for key in printed(tmp_path, doc, 3, epochs=3)[1]] == [12] * 3


def test_cancelling_leaves_the_old_sheets_with_their_key(tmp_path):
    def progress(share):
        if share > 0.8:
            raise CancelledError

    printed(tmp_path, AND)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(CancelledError):
        write_worksheets(project_of(AND), 4, 1, None, tmp_path, progress)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("doc", "count", "epochs", "cause"),
    [
        (AND, 0, None, "students"),
        (AND, 1, 1, "2 epochs or more"),
        (BACKPROP, 1, 100, "from 1 to 11 epochs"),
        (BACKPROP | {"network": {"layers": two_layers(), "input_dropout": 0.5}}, 1, 1, "Dropout"),
        (document(PAIRS * 4, XOR * 4, two_layers()), 1, 1, "small project"),
    ],
)
def test_what_cannot_be_worked_by_hand_is_refused(tmp_path, doc, count, epochs, cause):
    with pytest.raises(InputError, match=cause):
        write_worksheets(project_of(doc), count, 0, epochs, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_sheet_gives_the_formulas_of_each_kind_of_layer():
    sheet = Worksheet(run_of(GRAPH), 1, 0)
    assert {"sum(h₇) = h₁ + h₄", "μ₄ = (h₇ + h₈ + h₉) / 3", "h₂ = max(0, sum(h₂))"} <= {
        *sheet.formulas
    }
    assert "Normalised" in "".join(blocks_html(sheet.sheet(is_key=True).blocks))


def test_a_recurrent_key_agrees_with_fractions(tmp_path):
    _, (key,) = printed(tmp_path, RECURRENCE, epochs=1)
    start = re.search(rf"h₁ +({NUMBER}) +({NUMBER})", key.partition("Starting weights")[2])
    (w, u), held = map(Fraction, start.groups()), 0
    for position, x in enumerate((2, 0, 0, 1), 1):
        held = w * x + u * held
        shown = re.search(rf"h₁\[{position}\] +({NUMBER})", key.partition("Epoch 1")[2])[1]
        assert float(shown) == pytest.approx(float(held), abs=5e-5)


def test_a_sheet_of_attention_has_whole_weights_and_its_wide_table_in_three_parts(tmp_path):
    sheet, key = ("\n".join(pages) for pages in printed(tmp_path, ATTENTION, epochs=1))
    start = sheet.partition("Starting weights")[2].partition("Epoch 1")[0]
    weights = re.findall(rf"(?<= ){NUMBER}", start)
    assert len(weights) >= 8 + 12 + 8
    assert {*weights} <= {"-1", "0", "1", "2", "3"}
    assert key.count("Epoch 1") == 3
    assert "from the, cat, eats, fish" in " ".join(sheet.split())

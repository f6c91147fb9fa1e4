import re
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from neurosim.api.records import records
from neurosim.export.spreadsheets.step_workbook import write_workbook
from neurosim.lab.runs.stages import Position
from neurosim.language import InputError, translation
from neurosim.project.editing import edits
from tests.export.cases import (
    AND,
    BACKPROP,
    GRAPH,
    LINE,
    MAPS,
    SEQUENCES,
    SIX_REVIEWS,
    XOR,
    bench_of,
    pencil,
    trained,
    two_layers,
)
from tests.projects import EDGE, GATES, PAIRS, document, neuron, run_of

SIGNS = [-1, -1, -1, 1]
CLASSES = [{"activation": "tanh", "units": 3}, {"activation": "auto"}]
MIXED = [[10, "yes", "p"], [30, "no", "q"], [25, "no", "r"], [5, "yes", "p"]]
ONE = neuron("sign", 0.1, 0.2, -0.3)
DROPPING = [{"activation": "tanh", "units": 4, "dropout": 0.5}, {"activation": "sigmoid"}]
SWITCHED = [two_layers()[0] | {"frozen": [[0, 0]], "cut": [[1, 1]]}, two_layers()[1]]
KINK = [
    {"activation": "relu", "weights": [[0.1, 0.3], [0.2, 0.1]], "biases": [-0.3, 0.1]},
    two_layers(output="identity")[1],
]
OTHER_BOOK = {"notation": {"threshold": True, "delta": "error", "symbols": "handout"}}
DOCUMENTS = {
    "and": AND,
    "line": LINE,
    "backprop": BACKPROP,
    "tie": document(
        PAIRS, GATES["and"], neuron("step", 0.1, 0.2, -0.3), {"step_at_zero": 0}, rule="perceptron"
    ),
    "by target": document(
        PAIRS, SIGNS, ONE, {"perceptron_update": "target", "dead_zone": 0.2}, rule="perceptron"
    ),
    "in batches": document(
        PAIRS,
        SIGNS,
        ONE,
        {"perceptron_update": "target", "batch": "sum"},
        rule="perceptron",
        batch=3,
        epochs=9,
    ),
    "two units": document(
        PAIRS,
        [[0, 0], [0, 1], [0, 1], [1, 1]],
        [{"activation": "step", "units": 2}],
        rule="perceptron",
    ),
    "threshold": AND | OTHER_BOOK,
    "adaline": document(
        PAIRS,
        GATES["or"],
        neuron("step", 0.1, -0.1, 0.5),
        {"half": False},
        rule="adaline",
        epochs=3,
    ),
    "kink": document(PAIRS[::-1], XOR, KINK, epochs=2),
    "momentum": trained(BACKPROP, optimizer="momentum", loss="squared", l2=0.1) | OTHER_BOOK,
    "rmsprop": document(
        PAIRS,
        XOR,
        two_layers("leaky_relu", "tanh"),
        optimizer="rmsprop",
        l1=0.01,
        batch=3,
        epochs=3,
    ),
    "adam": document(
        [[1, "a"], [None, "b"], [7, "c"], [4, "a"]],
        MIXED,
        CLASSES,
        data={"scale": True},
        optimizer="adam",
        batch=2,
        shuffle=True,
        epochs=3,
    ),
    "softmax": document(
        PAIRS, XOR, two_layers("softmax", "identity"), train_biases=False, epochs=2
    ),
    "dropout": document(PAIRS, XOR, DROPPING, network={"input_dropout": 0.2}, epochs=2),
    "switches": document(PAIRS, XOR, SWITCHED, l2=0.1, epochs=2),
    "graph": GRAPH,
    "edge": EDGE,
    "maps": MAPS,
    **SEQUENCES,
    "six reviews": SIX_REVIEWS,
    "block in batches": trained(SEQUENCES["block"], batch=2, optimizer="momentum", cool_down=2),
    "clipped": trained(SEQUENCES["gated"], batch=3, clip=0.05, warm_up=1),
    "maps in batches": trained(MAPS, batch=2, optimizer="adam", l2=0.1),
    "graph in batches": trained(GRAPH, batch=3, optimizer="momentum", l2=0.1) | OTHER_BOOK,
    "saturated": document([[1]], [0], neuron("sigmoid", -900, 0), epochs=2),
    "sure": document(PAIRS, GATES["and"], neuron("sigmoid", 16, 16, -24), epochs=2),
}
DOCUMENTS = {
    name: trained(doc, epochs=doc["training"].get("epochs", 15)) for name, doc in DOCUMENTS.items()
}
NEW_RATE = 0.03


def rows_of(path):
    return (
        CalamineWorkbook.from_path(str(path))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )


def column(path, title):
    """The numbers under a title, in the rows that have a sum."""
    header, *rows = rows_of(path)[3:]
    return [row[header.index(title)] for row in rows if row[header.index("Sum")] != ""]


def retyped(source, path, **cells):
    """The workbook with other numbers in some cells, and no cached value to fall back on."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            text = re.sub(r"</f><v>[^<]*</v>", "</f>", old.read(name).decode())
            for cell, value in cells.items():
                text = re.sub(rf'(<c r="{cell}"[^>]*><v>)[^<]*', rf"\g<1>{value}", text)
            new.writestr(name, text)


def changed_in_mid_run():
    open_project = bench_of(BACKPROP)
    open_project.run.advance(3)
    open_project = open_project._replace(position=Position(3))
    open_project = open_project.edited(lambda project: edits.setting(project, "training", rate=0.2))
    open_project.run.advance(6)
    open_project = open_project._replace(position=Position(6)).with_weights({0: 2.5})
    open_project.run.advance(9)
    return open_project._replace(position=Position(9)).edited(
        lambda p: edits.with_switches(p, [1], [2])
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each workbook as written; and, in `done`, as LibreOffice works it out."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is absent")
    folder = tmp_path_factory.mktemp("workbooks")
    (folder / "bare").mkdir()
    benches = {name: bench_of(doc) for name, doc in DOCUMENTS.items()}
    for name, open_project in (benches | {"changed": changed_in_mid_run()}).items():
        write_workbook(open_project, path := folder / f"{name}.xlsx")
        retyped(path, folder / "bare" / path.name)
        retyped(path, folder / "bare" / f"{name} rate.xlsx", B3=NEW_RATE)
    retyped(folder / "and.xlsx", folder / "bare" / "and start.xlsx", K5=0.4)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "done"]
    subprocess.run(
        ["soffice", profile, *convert, *(folder / "bare").iterdir()],
        check=True,
        capture_output=True,
    )
    return folder


@pytest.mark.parametrize("name", [*DOCUMENTS, "changed"])
@pytest.mark.slow
def test_each_formula_gives_the_value_that_the_engine_cached(folder, name):
    cached, worked = (rows_of(f / f"{name}.xlsx") for f in (folder, folder / "done"))
    assert len(worked) > 6
    for ours, theirs in zip(cached, worked + [[""] * len(cached[0])] * len(cached), strict=False):
        assert theirs == [
            cell if isinstance(cell, str) else pytest.approx(cell, rel=1e-9, abs=1e-11)
            for cell in ours
        ]


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.slow
def test_another_rate_in_the_sheet_gives_the_engines_run_at_that_rate(folder, name):
    doc = trained(DOCUMENTS[name], rate=NEW_RATE)
    run = run_of(doc, doc["training"]["epochs"])
    sums = [z for r in records(run, run.step) for k in r["layers"] for z in np.ravel(k["sums"])]
    # The records have zeros for padding, where the sheet has nothing.
    ours = [z for z in column(folder / "done" / f"{name} rate.xlsx", "Sum") if abs(z) > 1e-11]
    assert ours == pytest.approx([z for z in sums if abs(z) > 1e-11], abs=1e-9)


@pytest.mark.parametrize(
    ("name", "doc", "start", "rate"),
    [
        ("and", AND, (-0.1, 0.2, 0.1), 0.1),
        ("and rate", AND, (-0.1, 0.2, 0.1), NEW_RATE),
        ("and start", AND, (0.4, 0.2, 0.1), 0.1),
        ("line", LINE, (0.1, -0.1, 0.1), 0.1),
        ("line rate", LINE, (0.1, -0.1, 0.1), NEW_RATE),
        ("tie", DOCUMENTS["tie"], (0.1, 0.2, -0.3), 0.1),
    ],
)
def test_a_perceptrons_sheet_is_the_pencils_however_many_epochs_it_takes(
    folder, name, doc, start, rate
):
    table = pencil(doc["data"]["rows"], start, rate, doc["conventions"].get("step_at_zero", 1))
    path = folder / "done" / f"{name}.xlsx"
    titles = ("Sum", "Output y", "Error", "Δv₁", "Δv₂", "Δb", "New v₁", "v₂", "b")
    for title, expected in zip(titles, zip(*table, strict=True), strict=True):
        assert column(path, title) == pytest.approx([*map(float, expected)], abs=1e-12)
    assert column(path, "Check") == [""] * (len(table) - 4) + ["OK"] * 4
    assert "The last epoch has no errors." in rows_of(path)[2]


@pytest.mark.slow
def test_a_rate_changed_in_mid_run_has_a_cell_of_its_own(folder):
    assert rows_of(folder / "changed.xlsx")[2][:4] == ["Rate η", 0.5, "Then", 0.2]
    assert "from epoch 1, step 4: η = 0.2" in rows_of(folder / "changed.xlsx")[1][0]


@pytest.mark.parametrize("language", ["en", "it"])
def test_the_rate_is_a_cell_named_rate(tmp_path, language):
    translation.use(language)
    write_workbook(bench_of(AND), tmp_path / "and.xlsx")
    names = zipfile.ZipFile(tmp_path / "and.xlsx").read("xl/workbook.xml").decode()
    assert re.search(r'<definedName name="rate">[^<]*!\$B\$3<', names)


def test_a_layer_too_wide_for_a_formula_is_refused(tmp_path):
    doc = document(PAIRS, XOR, [{"activation": "tanh", "units": 200}, {"activation": "sigmoid"}])
    with pytest.raises(InputError, match="CSV"):
        write_workbook(bench_of(doc), tmp_path / "wide.xlsx")

import io
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.data.editing import cells as editing
from neurosim.data.rows import Rows
from neurosim.data.table.data import TableData
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.language import InputError
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from tests.projects import GATES, PAIRS, document, neuron, reopened, write


def sound():
    return document(PAIRS, GATES["and"], neuron("sigmoid", 0.1, 0.2, 0.3))


def trained(key="xor", step=40):
    open_project = OpenProject.of(catalogue.EXAMPLES[key].project())
    open_project.run.advance(step)
    return open_project._replace(position=Position(step)).edited(
        lambda p: edits.setting(p, "training", rate=0.2)
    )


def put(doc, key, value):
    *path, last = [int(part) if part.isdigit() else part for part in key.split(".")]
    for part in path:
        doc = doc[part]
    doc[last] = value


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("colour", "red", "colour: There is no such key."),
        ("training.speed", 1, "training.speed: There is no such key."),
        ("training.rate", "0,1", "training.rate: It must be a number."),
        ("training.rate", float("nan"), "training.rate: It must be a number."),
        ("training.rate", -1, "training.rate: It must be ≥ 0."),
        ("training.batch", 1.5, "training.batch: It must be a whole number."),
        (
            "training.optimizer",
            "lion",
            "training.optimizer: It must be one of: adam, momentum, rmsprop, sgd.",
        ),
        ("training.rule", "perceptron", "training.rule: A perceptron or an ADALINE is a single"),
        ("conventions.step_at_zero", 2, "conventions.step_at_zero: It must be one of: 0, 1."),
        ("network.layers", [], "network.layers: Its length must be ≥ 1."),
        ("network.layers.0.activation", "swish", "network.layers[0].activation: It must be one of"),
        (
            "network.layers.0.weights",
            [[1]],
            "network.layers[0].weights: It needs a row for each input (2)",
        ),
        (
            "network.layers.0.weights",
            [[1], [1, 2]],
            "network.layers[0].weights: It must hold numbers only",
        ),
        (
            "network.layers.0.weights",
            [["a"], [True]],
            "network.layers[0].weights: It must hold numbers only",
        ),
        (
            "network.layers.0.weights",
            [[None], [1]],
            "network.layers[0].weights: It must hold numbers only",
        ),
        ("network.layers.0.weights", 3, "network.layers[0].weights:"),
        (
            "network.layers.0.biases",
            [1, 2],
            "network.layers[0].biases: It needs a number for each unit (1)",
        ),
        ("network.layers.0.units", 10**9, "network.layers[0].units: It must be ≤ 4096."),
        ("network.layers.0.dropout", 0.5, "network.layers[0].dropout: The output layer"),
        ("data.targets", ["z"], "data.targets: There is no column “z”."),
        ("data.rows.1", [1, 1], "data.rows: row 2 is not as long as the first row."),
        ("data.rows.1.0", "one", "data.rows: column 1 mixes numbers and words."),
        ("data.rows.1.2", 7, "training.loss: Log loss needs targets from 0 to 1"),
        ("data.rows", [], "data.rows:"),
        ("data.split", [60, 40], "data.split: Its length must be = 3."),
        ("training.epochs", 10**7, "training.epochs: It must be ≤ 1000000."),
        (
            "network.layers",
            [{"activation": "tanh", "weights": 3}, {"activation": "sigmoid"}],
            "network.layers[0].weights: It needs a row for each input (2)",
        ),
        ("lesson", {"pages": [{"tasks": [{"kind": "quiz"}]}]}, "no such kind of task"),
        (
            "lesson",
            {"pages": [{"tasks": [{"kind": "number", "of": "bias"}]}]},
            "tasks[0].of: It must be one of: change, delta",
        ),
        ("format", 4, "the project has format 4. A newer neurosim"),
    ],
)
def test_a_broken_project_gets_a_message_that_names_the_key(tmp_path, key, value, message):
    doc = sound()
    put(doc, key, value)
    with pytest.raises(InputError) as refusal:
        reopened(write(tmp_path, doc))
    assert message in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_project_opens_in_any_encoding_that_json_allows(tmp_path, encoding):
    text = json.dumps(sound() | {"title": "Velocità è un’età"}, ensure_ascii=False, indent=1)
    (tmp_path / "a.JSON").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    if encoding == "cp1252":
        with pytest.raises(InputError, match="must be saved as UTF-8"):
            reopened(tmp_path / "a.JSON")
    else:
        assert reopened(tmp_path / "a.JSON").project.title == "Velocità è un’età"


def test_a_saved_run_with_an_impossible_count_is_refused(tmp_path):
    open_project = OpenProject.of(catalogue.EXAMPLES["xor"].project())
    open_project.run.advance(8)
    project_file.save(open_project.saved(), path := tmp_path / "a.json")
    doc = json.loads(path.read_text("utf-8"))
    doc["run"]["marks"][-1][1] = 1e300
    with pytest.raises(InputError, match="the saved run does not fit"):
        reopened(write(tmp_path, doc))


def test_a_slip_in_the_json_is_pointed_out(tmp_path):
    (tmp_path / "a.json").write_text('{\n  "format": 1,\n  "title": "x" "data": {}\n}')
    with pytest.raises(InputError, match="line 3, column 16"):
        reopened(tmp_path / "a.json")


@pytest.mark.parametrize("name", ["a.neurosim", "a.json"])
@pytest.mark.parametrize("count", [6, 12_000])
def test_classes_keep_their_order_and_gaps_stay_gaps(tmp_path, name, count):
    values = np.column_stack([np.linspace(0, 1, count), np.arange(count) % 2 * 2])
    values[1, 0] = np.nan
    project = project_for(
        TableData(("x", "y"), Rows(values, [(), ("zebra", "unused", "ant")]), targets=("y",))
    )
    project_file.save(project, tmp_path / name)
    assert project_file.load(tmp_path / name) == project


@pytest.mark.parametrize("name", ["a.neurosim", "a.json"])
@pytest.mark.parametrize("key", catalogue.EXAMPLES)
def test_an_example_with_a_row_added_reopens_with_the_same_sets_and_learns_the_same(
    tmp_path, key, name
):
    project = catalogue.EXAMPLES[key].project()
    data = editing.without_rows(project.data, range(60, len(project.data.rows)))
    data = editing.with_more_rows(data, data.rows.values[:1])
    open_project = OpenProject.of(replace(project, data=data))
    project_file.save(open_project.saved(), tmp_path / name)
    runs = open_project.run, reopened(tmp_path / name).run
    for run in runs:
        run.advance(70)
    assert np.array_equal(*(run.compiled.examples.sets for run in runs))
    assert np.array_equal(*(run.weights(run.step) for run in runs))


@pytest.mark.parametrize("name", ["a.neurosim", "a.json"])
def test_half_of_a_character_does_not_stop_a_save(tmp_path, name):
    project_file.save(replace(trained().saved(), title="et\udce0"), tmp_path / name)
    assert reopened(tmp_path / name).project.title == "et?"


def test_a_table_is_stored_once_however_many_runs_have_used_it(tmp_path):
    chance = np.random.default_rng(0)
    notes = sorted(chance.bytes(100).hex() for _ in range(3000))
    values = np.column_stack([np.arange(3000), chance.normal(size=(3000, 2))])
    data = TableData(
        ("note", "x", "y"), Rows(values, [notes, (), ()]), targets=("y",), ignored=("note",)
    )
    open_project = OpenProject.of(project_for(data))
    for share in range(10, 60, 10):
        open_project = open_project.edited(
            lambda p, s=share: edits.set_split(p, split=(100 - s, s, 0))
        )
        open_project.run.advance(open_project.run.compiled.training_count)
        project_file.save(open_project.saved(), path := tmp_path / "a.neurosim")
    again = reopened(path)
    assert [run.compiled.project.data.rows for run in again.kept] == [data.rows] * 4
    with zipfile.ZipFile(path) as archive:
        whole = b"".join(map(archive.read, archive.namelist()))
    assert (whole.count(notes[7].encode()), whole.count(values[7].tobytes())) == (1, 1)


def test_what_outgrows_the_limits_of_opening_is_saved_so_that_it_opens(tmp_path, monkeypatch):
    monkeypatch.setattr(project_file, "MOST_JSON_BYTES", 100_000)
    monkeypatch.setattr(project_file, "MOST_BYTES", 200_000)
    words = [f"{n:0>300}" for n in range(2000)]
    values = np.column_stack([np.arange(2000), np.arange(2000) % 7, np.arange(2000) % 2])
    data = TableData(
        ("note", "x", "y"), Rows(values * 1.0, [words, (), ()]), targets=("y",), ignored=("note",)
    )
    project_file.save(project := project_for(data), tmp_path / "a.neurosim")
    assert project_file.load(tmp_path / "a.neurosim") == project
    with pytest.raises(InputError, match=r"too large.*\.neurosim file can hold it"):
        project_file.check_savable(project, tmp_path / "a.json")


def test_the_zip_holds_a_readable_document(tmp_path):
    project_file.save(trained().saved(), tmp_path / "a.neurosim")
    doc = json.loads(zipfile.ZipFile(tmp_path / "a.neurosim").read("project.json"))
    assert (doc["format"], doc["data"]["rows"][1], doc["training"]["rate"]) == (3, [0, 1, 1], 0.2)


def test_editing_a_saved_project_by_hand_keeps_its_old_run_aside(tmp_path):
    saved = trained().saved()
    project_file.save(
        replace(saved, training=replace(saved.training, batch=2)), tmp_path / "a.json"
    )
    open_project = reopened(tmp_path / "a.json")
    assert (open_project.run.step, [run.step for run in open_project.kept]) == (0, [40])


@pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on a process's file size")
@pytest.mark.parametrize("ending", ["ignore", "die"])
def test_a_full_disk_or_a_kill_in_mid_save_leaves_the_old_file_whole(tmp_path, ending):
    path = tmp_path / "a.neurosim"
    project_file.save(trained().saved(), path)
    old = path.read_bytes()
    script = (
        "import resource, signal, sys; from neurosim.cli import main;"
        f"signal.signal(signal.SIGXFSZ, signal.{'SIG_IGN' if ending == 'ignore' else 'SIG_DFL'});"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300));"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        "sys.exit(main(['train', sys.argv[1], '--epochs', '50', '--save', sys.argv[1]]))"
    )
    done = subprocess.run(
        [sys.executable, "-B", "-c", script, path], capture_output=True, text=True, check=False
    )
    assert path.read_bytes() == old
    if ending == "ignore":
        assert (done.returncode, os.listdir(tmp_path)) == (2, ["a.neurosim"])
    else:
        assert done.returncode < 0


def test_a_zip_that_would_fill_the_memory_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.neurosim", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("project.json", b" " * (project_file.MOST_JSON_BYTES + 1))
    with pytest.raises(InputError, match="too large"):
        reopened(tmp_path / "a.neurosim")


def test_an_array_that_holds_python_objects_is_not_loaded(tmp_path):
    doc, array = sound(), io.BytesIO()
    put(doc, "network.layers.0.weights", {"array": "w.npy"})
    np.save(array, np.array([[0.5], [0.5]], object))
    with zipfile.ZipFile(tmp_path / "a.neurosim", "w") as archive:
        archive.writestr("project.json", json.dumps(doc))
        archive.writestr("w.npy", array.getvalue())
    with pytest.raises(InputError, match="weights: The project file is damaged"):
        reopened(tmp_path / "a.neurosim")

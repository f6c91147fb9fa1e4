"""Projects of every family, saved by 0.2.0 (commit 2fa39a6), and what that release made of them.

The files are never saved again. Each has a kept run, a live run of two epochs and a test score.
"""

import hashlib
import json
from pathlib import Path

import pytest

import neurosim
from neurosim.api.tuning import findings
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.examples import examples_of
from neurosim.lab.evaluation import test_scores
from neurosim.lab.evaluation.predictions import prediction_rows
from neurosim.lab.experiments.race import Race
from neurosim.lab.experiments.tuning import Tuning
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.language import translation
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import Markbook
from neurosim.teaching.homework.hand_ins import read_hand_ins
from neurosim.teaching.homework.marker import Marker

FOLDER = Path(__file__).parent / "formats" / "2-everything"
RECORDED = json.loads((FOLDER / "recorded.json").read_text("utf-8"))


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def sets_of(data):
    return "".join(map(str, examples_of(data).sets.tolist()))


@pytest.fixture(params=["as released", "saved again"])
def released(request, tmp_path):
    """Gives the path of a released file, or of a copy that today's version has saved."""

    def path_of(name):
        path = FOLDER / f"{name}.neurosim"
        if request.param == "as released":
            return path
        project_file.save(project_file.load(path), tmp_path / path.name)
        return tmp_path / path.name

    return path_of


@pytest.mark.parametrize("name", RECORDED["projects"])
def test_a_project_keeps_its_rows_its_split_and_its_scores_and_goes_on_the_same(released, name):
    recorded, model = RECORDED["projects"][name], neurosim.open(released(name))
    open_project, data = model.open_project, model.open_project.project.data
    assert digest(json.dumps([data.columns, data.rows.cells()])) == recorded["cells"]
    assert (open_project.run.epochs, len(open_project.kept)) == (2, recorded["kept runs"])
    for run in (open_project.run, *open_project.kept):
        assert sets_of(run.compiled.project.data) == recorded["sets"]

    snapshot = Snapshot(
        open_project.run, open_project.position, threshold=open_project.project.threshold
    )
    assert (
        test_scores.saved_scores_for(open_project.project, snapshot).loss == recorded["test loss"]
    )

    cells = data.rows.values[examples_of(data).rows[:3]]
    _, *answers = prediction_rows(open_project.compiled_at_threshold, snapshot.weights, cells)
    for answer, expected in zip(answers, recorded["answers"], strict=True):
        close = [k if isinstance(k, str | None) else pytest.approx(k, rel=1e-5) for k in expected]
        assert list(answer[:3]) == close

    losses = [model.train(epochs)["train"]["loss"] for epochs in (2, 3)]
    assert losses == pytest.approx(recorded["losses"], rel=1e-5)


@pytest.mark.parametrize("name", ["table", "counts", "mornings"])
def test_a_project_keeps_its_race_and_its_tuning(released, name):
    recorded, project = RECORDED["projects"][name], project_file.load(released(name))
    (race,), (tuning,) = project.race.outcomes, project.tuning.outcomes
    assert race.data == tuning.data == project.data
    runners = [runner for lane in Race.of(race).lanes for runner in lane]
    assert [runner.scores[runner.points - 1, 0, 0] for runner in runners] == recorded["race"]
    results = findings(Tuning.of(tuning))["results"]
    assert [result["loss"] for result in results] == recorded["tuning"]


def test_a_teachers_lesson_keeps_the_split_of_each_scene(released):
    pages = project_file.load(released("own-lesson")).lesson.pages
    assert [sets_of(page.scene.data) for page in pages[:4]] == RECORDED["lesson"]["sets"]


@pytest.mark.parametrize("suffix", [".json", ".neurosim"])
def test_a_teachers_lesson_still_knows_its_hand_ins(released, suffix):
    """The student has answered a choice of 2 points and a number of 1 point, both rightly."""
    hand_ins = read_hand_ins([str(FOLDER / f"own-lesson-hand-in{suffix}")])
    marker = Marker(project_file.load(released("own-lesson")))
    (register,) = marker.registers(Markbook(hand_ins=tuple(hand_ins)))
    assert [(entry.name, entry.total) for entry in register.entries] == [("Niccolò Rossi", 3)]


@pytest.mark.parametrize("name", RECORDED["data sets"])
def test_a_data_set_that_ships_keeps_its_split(name):
    """A saved lesson names such a set by its key, and does not hold its rows."""
    key, language = name.split()
    translation.use(language)
    assert digest(sets_of(DATA_SETS[key].load())) == RECORDED["data sets"][name]


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("table", "4bab6795d9dfdf5010a699c896d38f91"),
        ("counts", "de46afe45fc6c88a99d34a15827e4622"),
        ("pixels", "b39a133a28c1be42af14054aae9e22ce"),
        ("transformer", "72ddc70e1e8592a7100f69f6034263e3"),
        ("lstm", "f113bea0a8b45a977d41bb716880b526"),
    ],
)
def test_a_test_score_keeps_the_digest_under_which_format_3_saves_it(name, saved):
    run = neurosim.open(FOLDER / f"{name}.neurosim").open_project.run
    assert test_scores.measure(run.compiled, run.weights(run.step)).digest == saved

"""Files saved by each release. They are never saved again: a new format adds its own."""

import json
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import neurosim
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.project.files import project_file
from neurosim.project.schema.markbook import Markbook, StudentWork
from neurosim.teaching.homework.hand_ins import read_hand_ins
from neurosim.teaching.homework.marker import Marker

FOLDER = Path(__file__).parent / "formats"


def test_format_1_keeps_a_lesson_its_answers_and_an_exact_run():
    open_project = OpenProject.of(project_file.load(FOLDER / "1-lesson.neurosim"))
    project, run = open_project.project, open_project.run
    assert (project.page, project.lesson.title.it) == (1, "Il percettrone impara la porta AND")
    assert (project.work.student, project.work.answers) == ("Niccolò", (("1.0", "0,1"),))
    assert open_project.position.step == 2
    # The last row of the handout's table.
    assert [str(w) for w in run.weights(run.step)] == ["1/10", "1/10", "-1/10"]


def test_format_1_keeps_changes_in_mid_run_and_the_runs_put_aside():
    path = FOLDER / "1-runs.neurosim"
    open_project = OpenProject.of(project_file.load(path))
    assert (
        open_project.position.step,
        open_project.run.step,
        open_project.project.training.rate,
    ) == (630, 840, 0.005)
    assert [(run.name, run.step) for run in open_project.kept] == [("prima prova", 630)]
    with zipfile.ZipFile(path) as archive:
        name = json.loads(archive.read("project.json"))["run"]["checkpoints"]["array"]
        last = np.load(archive.open(name))[-1, 0]
    assert open_project.run.weights(840).tolist() == last.tolist()
    # The same seed must still give the same start and the same order of examples.
    again = Run(open_project.run.compiled, open_project.run.changes)
    again.advance(840)
    np.testing.assert_allclose(again.weights(840), last, atol=1e-9)


def test_format_1_keeps_a_split_that_parts_copies_and_goes_on_as_it_would_have():
    open_project = OpenProject.of(project_file.load(FOLDER / "1-copies.neurosim"))
    released = json.loads((FOLDER / "1-copies.json").read_text("utf-8"))
    assert (open_project.run.step, len(open_project.kept)) == (3 * 108, 1)
    assert open_project.run.compiled.examples.sets.tolist() == released["sets"]
    assert open_project.kept[0].compiled.examples.sets.tolist() == released["kept sets"]
    open_project.run.advance(5 * 108)
    np.testing.assert_allclose(open_project.run.weights(5 * 108), released["weights"], atol=1e-9)


def test_format_1_has_the_accuracy_of_several_outputs_measured_again():
    """It was saved with 87.5% at first, for outputs that were all near 0."""
    run = OpenProject.of(project_file.load(FOLDER / "1-outputs.neurosim")).run
    for epoch, scores in enumerate(run.curves.scores):
        weights = run.weights(8 * epoch).reshape(9, 8)
        right = ((weights[:8] + weights[8] >= 0) == np.eye(8)).all(axis=1)
        assert scores[0, 1] == right.mean()
    assert run.curves.scores[[0, -1], 0, 1].tolist() == [0, 1]


@pytest.mark.parametrize("name", ["1-hand-in.neurosim", "2-hand-in.neurosim", "2-hand-in.json"])
def test_homework_is_marked_against_the_numbers_that_it_showed(name):
    """Each has the whole table right, and no written answer."""
    markbook = Markbook(hand_ins=tuple(read_hand_ins([str(FOLDER / name)])))
    (register,) = Marker(project_file.load(FOLDER / f"{name[0]}-original.neurosim")).registers(
        markbook
    )
    assert [(e.name, e.total, e.mark) for e in register.entries] == [("Niccolò Rossi", 4, 80)]


@pytest.mark.parametrize("name", ["photos", "words", "series", "text", "skip"])
def test_format_2_keeps_each_kind_of_network_and_goes_on_as_it_would_have(name):
    """Each was saved after two epochs."""
    released = json.loads((FOLDER / "2-networks.json").read_text("utf-8"))[name]
    compiled = (model := neurosim.open(FOLDER / f"2-{name}.neurosim")).open_project.run.compiled
    assert model.open_project.run.epochs == 2
    assert [spec.kind for spec in compiled.architecture.specs] == released["layers"]
    assert compiled.examples.counts == released["sets"]
    losses = [model.train(epochs)["train"]["loss"] for epochs in (2, 3)]
    assert losses == pytest.approx(released["losses"], rel=1e-6)


def test_format_2_keeps_a_tuning_and_a_report():
    project = project_file.load(FOLDER / "2-skip.neurosim")
    assert (project.report.author, project.report.views) == ("Niccolò", ("loss",))
    assert (project.tuning.outcomes[0].data, len(project.tuning.outcomes)) == (project.data, 1)


def test_a_name_whose_accents_were_taken_apart_keeps_its_numbers(tmp_path):
    text = unicodedata.normalize("NFD", (FOLDER / "2-hand-in.json").read_text("utf-8"))
    (tmp_path / "a.json").write_text(text, "utf-8")
    markbook = Markbook(hand_ins=tuple(read_hand_ins([str(tmp_path)])))
    (register,) = Marker(project_file.load(FOLDER / "2-original.neurosim")).registers(markbook)
    assert [entry.total for entry in register.entries] == [4]


def test_a_project_that_nobody_has_answered_gets_no_mark(tmp_path):
    project = project_file.load(FOLDER / "2-hand-in.neurosim")
    project_file.save(
        replace(project, work=replace(project.work, answers=())), tmp_path / "a.neurosim"
    )
    markbook = Markbook((StudentWork("Niccolò Rossi"),), tuple(read_hand_ins([str(tmp_path)])))
    ((entry,),) = (
        k.entries
        for k in Marker(project_file.load(FOLDER / "2-original.neurosim")).registers(markbook)
    )
    assert (entry.name, entry.mark) == ("Niccolò Rossi", None)
    assert "No question is answered" in entry.notes[0]

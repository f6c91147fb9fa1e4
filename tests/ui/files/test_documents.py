import numpy as np

from neurosim.data.split import VALIDATION
from neurosim.lab.runs.scoring import score_set
from neurosim.project.files import project_file
from tests.projects import GATES, PAIRS, document, neuron, write
from tests.ui.driving import answer, choose, named, pane, press, train, type_in


def test_a_saved_run_reopens_where_it_stopped_from_the_recent_files(open_window, tmp_path):
    window = open_window("moons")
    press(window, "F8", "F8", "F7")
    snapshot = window.session.snapshot
    answer(tmp_path / "rate 0.1")
    press(window, "Ctrl+S")
    assert window.windowTitle() == "rate 0.1.neurosim – neurosim"
    other = open_window("and")
    choose(other.menus, "File", "Open recent", "rate 0.1.neurosim")
    assert other.session.snapshot.position == snapshot.position
    np.testing.assert_array_equal(other.session.snapshot.weights, snapshot.weights)


def test_unsaved_work_is_not_dropped_without_a_question(open_window, tmp_path):
    window = open_window("and")
    pane(window, "training_settings")
    type_in(named(window, "Learning rate"), "0.3")
    for drop in (window.close, window.documents.new, lambda: window.documents.open_example("xor")):
        said = answer("Cancel")
        drop()
        assert said[0] == "Do you want to save the settings that you changed?"
        assert (window.isVisible(), window.session.project.training.rate) == (True, 0.3)
    answer("Save", tmp_path / "kept.neurosim", "Create")
    choose(window.menus, "File", "New project…")
    assert project_file.load(tmp_path / "kept.neurosim").training.rate == 0.3
    assert window.session.project.training.rate == 0.5


def test_a_broken_project_names_its_key_and_the_open_one_stays(open_window, tmp_path):
    window = open_window("xor")
    project = window.session.project
    said = answer(
        write(tmp_path, document(PAIRS, GATES["or"], neuron("step", 0, 0, 0), speed=3)), "OK"
    )
    press(window, "Ctrl+O")
    assert said[1] == "training.speed: There is no such key."
    assert window.session.project is project


def test_a_vanished_drive_leaves_the_work_open_and_offers_another_place(open_window, tmp_path):
    window = open_window("xor")
    (stick := tmp_path / "stick").mkdir()
    answer(stick / "a.neurosim")
    press(window, "Ctrl+S", "F8")
    stick.rename(tmp_path / "pulled out")
    said = answer("OK", tmp_path / "b.neurosim")
    choose(window.menus, "File", "Save")
    assert "no such file or folder" in said[0]
    assert project_file.load(tmp_path / "b.neurosim").run.step == 4


def test_one_window_does_not_silently_overwrite_anothers_save(open_window, tmp_path):
    first, second = open_window("xor"), open_window("and")
    answer(path := tmp_path / "a.neurosim")
    choose(first.menus, "File", "Save")
    second.documents.open(str(path))
    first.session.playback.step("epoch")
    choose(first.menus, "File", "Save")
    said = answer("Cancel")
    choose(second.menus, "File", "Save")
    assert "changed by someone else" in said[0]
    assert project_file.load(path).run.step == 4


def test_iris_opens_and_learns_at_one_press(open_window, shared):
    window = open_window()
    answer(shared / "data-files" / "iris.data", lambda preview: preview.accept())
    press(window, "Ctrl+O")
    train(window)
    snapshot = window.session.snapshot
    assert score_set(snapshot.compiled, snapshot.weights, VALIDATION).accuracy >= 0.9

import pytest

import neurosim
from tests.data.test_photo_classes import write


def test_the_flag_that_the_message_names_chooses_the_classes(run, tmp_path):
    write(tmp_path, "train/cat/{}.jpg train/dog/{}.jpg test/{}.jpg")
    assert "add --classes-like cat" in run("data", tmp_path, status=2)
    printed = run("data", tmp_path, "--classes-like", "cat", "--json")
    assert printed["classes"] == {"cat": 4, "dog": 4}
    with pytest.raises(neurosim.InputError, match="more than one way"):
        neurosim.open(tmp_path)
    data = neurosim.open(tmp_path, classes_like="test").open_project.project.data
    assert data.rows.words[-1] == ("test", "train")

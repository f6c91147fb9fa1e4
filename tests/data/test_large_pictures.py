"""Pictures are checked, split, encoded, learned and predicted without a column for each pixel."""

import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.api.model import Model
from neurosim.data.examples import EncodedExamples
from neurosim.data.photos.rows import photo_cells
from neurosim.data.pictures.data import PictureData, labelled_pictures
from neurosim.data.table.data import TableData
from neurosim.lab.evaluation.predictions import prediction_rows
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.network import LayerConfig, NetworkConfig


def red_and_blue(count, height, width):
    """Return dark noisy photos, in turn reddish and bluish, and their classes."""
    photos = np.random.default_rng(0).integers(0, 60, (count, height, width, 3), np.uint8)
    photos[0::2, :, :, 0] += 150
    photos[1::2, :, :, 2] += 150
    return photos, ["red", "blue"] * (count // 2)


def as_from_a_file(data):
    return PictureData.of(TableData.of(data), data.image)


def has_column_view(data):
    return not {"columns", "rows"}.isdisjoint(vars(data.pictures))


def test_large_pictures_get_a_usual_project():
    data = labelled_pictures(np.zeros((4, 224, 224, 3), "u1"), list("abab"), "c")
    assert project_for(data).network.layers[0].kind == "convolution"
    assert not has_column_view(data)


@pytest.mark.parametrize("are_photos", [True, False])
def test_a_convolutional_network_learns_large_photos_without_columns(are_photos):
    photos, names = red_and_blue(18, 224, 224)
    data = replace(labelled_pictures(photos[:16], names[:16], "colour"), photos=are_photos)
    convolution = LayerConfig("tanh", kind="convolution").with_options(filters=2, size=4, stride=4)
    pooling = LayerConfig(kind="pooling")
    network = NetworkConfig((convolution, pooling, pooling, LayerConfig("sigmoid")))
    model = Model(OpenProject.of(replace(project_for(data), network=network)))

    scores = model.train(epochs=10)
    compiled = model.open_project.run.compiled
    weights = model.open_project.run.weights(model.open_project.position.step)
    _, *answers = prediction_rows(compiled, weights, photo_cells(compiled.encoder, photos[16:]))

    assert scores["validation"]["accuracy"] == 1
    assert [answer[0] for answer in answers] == ["red", "blue"]
    assert not has_column_view(data)


def test_an_array_of_pictures_is_predicted_without_columns():
    photos, names = red_and_blue(18, 9, 7)
    data = labelled_pictures(photos[:16], names[:16], "colour")
    model = Model(OpenProject.of(project_for(data)))
    model.train(epochs=30)
    answers = model.predict(np.moveaxis(photos[16:], -1, 1))
    assert [answer["colour"] for answer in answers] == ["red", "blue"]
    assert not has_column_view(data)


def test_pixels_are_split_and_encoded_as_their_table_is():
    photos, names = red_and_blue(40, 5, 4)
    photos[30] = photos[2]
    with_gap = photos.astype(np.float32)
    with_gap[3, 0, 0, 0] = np.nan
    for pictures in (photos, with_gap):
        data = labelled_pictures(pictures, names, "colour")
        direct = EncodedExamples(data)
        inputs = direct.inputs("float32")
        assert data.originals()[30] == 2
        assert not has_column_view(data)
        by_table = EncodedExamples(as_from_a_file(data))
        assert np.array_equal(direct.sets, by_table.sets)
        assert np.array_equal(inputs, by_table.inputs("float32"))
        assert direct.encoder.names[20] == "green0"


@pytest.mark.parametrize(
    ("target", "fields", "message"),
    [
        ("c", {"ignored": ("red0",)}, "one input column for each pixel"),
        ("c", {"categories": ("red0",)}, "one input column for each pixel"),
        ("c", {"image": (3, 4, 5)}, "one input column for each pixel"),
        ("c", {"targets": ("d",)}, "no column “d”"),
        ("c", {"split": (50, 0, 0)}, "add up to 100"),
        ("red0", {}, "“red0” stands twice"),
    ],
)
def test_faults_in_pictures_are_still_found(target, fields, message):
    data = labelled_pictures(*red_and_blue(4, 4, 4), target)
    with pytest.raises(InputError, match=message):
        replace(data, **fields).check()


def test_pictures_from_a_table_keep_its_limit_on_columns():
    data = as_from_a_file(labelled_pictures(*red_and_blue(4, 60, 60), "c"))
    with pytest.raises(InputError, match="at most 10,000 columns"):
        project_for(data)


@pytest.mark.parametrize("name", ["large.neurosim", "large.json"])
@pytest.mark.parametrize("size", [(224, 224), (100, 100), (4, 101)])
def test_pictures_too_large_for_a_file_are_not_saved(tmp_path, name, size):
    project = project_for(labelled_pictures(np.zeros((4, *size), "u1"), list("abab"), "c"))
    for attempt in (project_file.check_savable, project_file.save):
        with pytest.raises(InputError, match=r"too large to save.*labels\.$"):
            attempt(project, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_largest_pictures_that_are_saved_open_again(tmp_path):
    project = project_for(labelled_pictures(*red_and_blue(4, 33, 100), "c"))
    project_file.save(project, tmp_path / "wide.neurosim")
    opened = project_file.load(tmp_path / "wide.neurosim")
    opened.data.check()
    assert opened == project

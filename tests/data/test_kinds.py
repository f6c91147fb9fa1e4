"""Each kind of data is a class of its own, which the flat keys of a file stand for."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.editing.cells import with_cells
from neurosim.data.editing.roles import with_columns
from neurosim.data.kinds.saved import SavedData, from_saved, to_saved
from neurosim.data.pictures.data import PictureData, labelled_pictures
from neurosim.data.rows import Rows
from neurosim.data.sentences.data import SentenceData
from neurosim.data.series.data import SeriesData
from neurosim.data.split import TRAINING, VALIDATION, split
from neurosim.data.table.data import SequenceData, TableData
from neurosim.data.text.data import TextData
from neurosim.language import InputError
from neurosim.project.files import project_file

# The label stands among the pixels, where no picture that neurosim makes has it.
WRITTEN = {"columns": [*"abycd"], "rows": [[1, 2, 0, 3, 4], [5, 6, 1, 7, 8]], "targets": ["y"]}
NOTES = {
    "columns": ["note", "x", "y"],
    "rows": [["so good", 1, 1], ["so bad", 2, 0]],
    "targets": ["y"],
    "words": {"columns": ["note"]},
}


def opened(data):
    document = {"data": data, "network": {"layers": [{"activation": "sigmoid"}]}}
    return project_file.decode(json.dumps(document).encode())


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("iris", TableData),
        ("digits", PictureData),
        ("reviews", SentenceData),
        ("sunspots", SeriesData),
        ("names", TextData),
    ],
)
def test_each_kind_comes_back_from_its_saved_keys(key, expected):
    data = DATA_SETS[key].load()
    assert type(data) is expected
    assert from_saved(to_saved(data)) == data


def test_every_field_of_every_kind_has_a_saved_key():
    kinds = (TableData, SequenceData, PictureData, SentenceData, SeriesData, TextData)
    fields = {name for kind in kinds for name in kind.__struct_fields__}
    # The pictures are saved as columns and rows.
    assert fields - {"pictures"} == set(SavedData.__struct_fields__)
    assert all(issubclass(kind, Data) for kind in kinds)


@pytest.mark.parametrize(
    "data", [WRITTEN, WRITTEN | {"image": [2, 2]}, WRITTEN | {"sequence": 2}, NOTES]
)
def test_a_saved_file_has_just_the_keys_that_were_written(data, tmp_path):
    project_file.save(opened(data), tmp_path / "a.json")
    saved = json.loads((tmp_path / "a.json").read_text())
    assert saved.keys() == {"format", "data", "network"}
    assert saved["data"] == data


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"image": [3, 3]}, "data.image: A picture needs one input column for each pixel."),
        ({"image": [2, 2], "targets": ["z"]}, "data.targets: There is no column “z”."),
        ({"image": [2, 2], "sequence": 4}, "data.sequence: A sequence takes no picture"),
        ({"image": [2, 2], "series": {"past": 4}}, "data.series: A series' inputs are"),
        ({"tokens": [1, 2]}, "data.sequence: This key is missing."),
        ({"text": {"body": [["abc"]]}}, "data.text: It needs “tokens”"),
        (NOTES | {"sequence": 2, "tokens": ["so"]}, "data.sequence: A network that reads word by"),
    ],
)
def test_a_file_that_mixes_kinds_is_refused_under_the_key_at_fault(keys, message):
    with pytest.raises(InputError, match=f"^{message}"):
        opened(WRITTEN | keys)


def test_one_kind_cannot_be_given_the_fields_of_another():
    with pytest.raises(TypeError):
        replace(opened(WRITTEN | {"image": [2, 2]}).data, sequence=4)
    with pytest.raises(TypeError):
        TableData(("x", "y"), Rows.of([[1, 2]]), targets=("y",), tokens=("a",))


def test_pictures_take_their_pixels_from_around_the_label_and_follow_an_edit():
    data = opened(WRITTEN | {"image": [2, 2]}).data
    assert data.pictures.pixels.tolist() == [[[[1, 2], [3, 4]]], [[[5, 6], [7, 8]]]]
    edited = with_cells(data, 1, {3: 70})
    assert edited.pictures.pixels[1].tolist() == [[[5, 6], [70, 8]]]
    assert edited != data


def test_pictures_are_shown_as_a_column_a_pixel_colour_by_colour():
    data = labelled_pictures(np.arange(12, dtype=np.uint8).reshape(2, 1, 2, 3), ["b", "a"], "y")
    assert data.columns == ("red0", "red1", "green0", "green1", "blue0", "blue1", "y")
    assert data.rows.cells() == [[0, 3, 1, 4, 2, 5, "b"], [6, 9, 7, 10, 8, 11, "a"]]
    assert from_saved(to_saved(data)) == data


def test_large_photos_are_held_and_split_without_a_column_for_each_pixel():
    blocks = np.random.default_rng(0).integers(0, 256, (16, 8, 8, 3), np.uint8)
    photos = blocks.repeat(28, axis=1).repeat(28, axis=2)
    data = replace(labelled_pictures(photos, ["cat", "dog"] * 8, "class"), photos=True)
    assert np.bincount(split(data))[[TRAINING, VALIDATION]].tolist() == [12, 4]
    assert data.pictures.pixels.nbytes == 16 * 3 * 224 * 224
    assert not {"columns", "rows"} & vars(data.pictures).keys()


def test_a_change_of_roles_changes_the_kind():
    sentences = opened(NOTES).data
    table = with_columns(sentences, {"note": "ignored"}, {})
    assert (type(sentences), type(table)) == (SentenceData, TableData)
    assert with_columns(table, {"note": "input"}, {}) == sentences
    pictures = opened(WRITTEN | {"image": [2, 2]}).data
    assert type(with_columns(pictures, {"a": "ignored"}, {})) is TableData


def test_a_column_of_tokens_cannot_become_sentences():
    with pytest.raises(InputError, match="reads word by word"):
        with_columns(DATA_SETS["names"].load(), {}, {"x1": "words"})

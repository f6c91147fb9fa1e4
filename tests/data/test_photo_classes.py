"""Which class each photo gets, from its folders, its zip or its name."""

import io
import random
import shutil
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import neurosim
from neurosim.data.photos import listing
from neurosim.data.photos.rows import PhotoFormat, read_photos
from neurosim.data.photos.sorting import sortings_of
from neurosim.language import InputError
from neurosim.language.name_order import natural_key
from neurosim.project.files import project_file
from tests.photos import BROUGHT, fruit, save, scene


def read(path, classes_like=None):
    return read_photos(path, PhotoFormat(8), lambda share: None, classes_like)


def counts(data):
    return dict(
        zip(data.rows.words[-1], np.bincount(data.rows.values[:, -1].astype(int)), strict=True)
    )


def paths(layout):
    """From "a/{}.jpg:3 b/{}.jpg", three of the first and four of the second."""
    found = []
    for pattern, _, count in (each.partition(":") for each in layout.split()):
        names = (pattern.replace("~", " ").format(n) for n in range(int(count or 4)))
        found += [tuple(name.split("/")) for name in names]
    return found


def plausible(layout):
    return [",".join(each.names) for each in sortings_of(paths(layout)) if each.is_plausible]


def write(folder, layout):
    for seed, parts in enumerate(paths(layout)):
        save(scene(seed, size=(16, 16)), folder.joinpath(*parts))
    return folder


def packed(members):
    with zipfile.ZipFile(raw := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return raw.getvalue()


@pytest.mark.parametrize(
    ("name", "each"),
    [
        ("training-set.zip", 8),
        ("addestramento.zip", 8),
        ("train-test-and-loose.zip", 8),
        ("class-in-file-name.zip", 4),
        ("a-zip-a-class.zip", 5),
        ("teachable-machine.tm", 5),
    ],
)
def test_the_classes_are_round_and_square_packed_or_unpacked(name, each, tmp_path):
    data, notes = read(BROUGHT / name)
    assert counts(data) == {"round": each, "square": each}
    assert not any("Skipped" in note for note in notes)
    assert any("2 pictures are in no class" in note for note in notes) == ("loose" in name)
    shutil.unpack_archive(BROUGHT / name, tmp_path, "zip")
    assert read(tmp_path) == (data, notes)
    assert neurosim.open(BROUGHT / name, pixels=8).open_project.project.data.rows == data.rows


@pytest.mark.parametrize(
    "layout",
    [
        "cat/{}.jpg dog/{}.jpg cover.jpg:1",
        "all/pets/cat/{}.jpg all/pets/dog/{}.jpg",
        "cat/images/{}.jpg dog/images/{}.jpg",
        "cat/siamese/{}.jpg cat/persian/{}.jpg dog/pug/{}.jpg dog/husky/{}.jpg",
        "cat/{}.jpg dog/{}.jpg:9 dog/old/{}.jpg dog/new/{}.jpg",
        "cat/IMG_{}.jpg cat/DSC{}.jpg dog/IMG_{}.jpg:40 dog/DSC{}.jpg:40",
        "cat/images~({}).jpg cat/download~({}).jpg dog/images~({}).jpg:30 dog/download~({}).jpg",
        "cat/plain_{}.jpg cat/mirror_{}.jpg dog/plain_{}.jpg dog/mirror_{}.jpg",
        "A/cat/{}.jpg A/dog/{}.jpg B/CAT/{}.jpg B/dog/old/{}.jpg",
        "A/cat/{}.jpg A/dog/{}.jpg B/cat/{}.jpg B/dog/{}.jpg C/cat/{}.jpg",
        "A/A/cat/{}.jpg A/A/dog/{}.jpg B/B/cat/{}.jpg B/B/dog/{}.jpg new/new/{}.jpg",
        "A/cat/{}.jpg:80 A/dog/{}.jpg:8 B/cat/{}.jpg:20 B/dog/{}.jpg:2",
        "cat/train/{}.jpg cat/test/{}.jpg dog/train/{}.jpg dog/test/{}.jpg",
        "train/cat.{}.jpg train/dog.{}.jpg test/cat.{}.jpg test/dog.{}.jpg",
        "cat.{}.jpg dog.{}.jpg",
        "train/cat_{}.png:10 train/dog_{}.png:10 cover.jpg:1",
        "cat{}.jpg dog{}.jpg",
        "cat.jpg:1 cat~({}).jpg dog.jpg:1 Dog~-~{}.jpg",
        "{}_cat.jpg {}_dog.jpg",
        "cat_2026-01-0{}_1200.jpg dog_2026-01-0{}_1200.jpg",
        "cat-!-{}.jpg dog-!-{}.jpg:1",
    ],
)
def test_the_only_plausible_classes_are_cat_and_dog(layout):
    assert plausible(layout) == ["cat,dog"]


@pytest.mark.parametrize(
    ("layout", "classes"),
    [
        ("Class~1-!-{}.jpg Class~2-!-{}.jpg Photo-!-{}.jpg", ["Class 1,Class 2,Photo"]),
        (
            "train/cats/{}.jpg train/dogs/{}.jpg test/cat/{}.jpg test/dog/{}.jpg",
            ["test,train", "cat,cats,dog,dogs"],
        ),
        ("10_{}.png 2_{}.png 1_{}.png", ["1,2,10"]),
        ("great_dane_{}.jpg pug_{}.jpg", ["great_dane,pug"]),
        ("IMG_{}.jpg DSC_{}.jpg Screenshot~{}.png", []),
        ("20260101_{}.jpg 20260102_{}.jpg", []),
        ("{}.jpg", []),
        ("cat/{}.jpg", []),
        ("rose.jpg:1 tulip.jpg:1 daisy.jpg:1", []),
    ],
)
def test_a_name_is_a_class_only_if_someone_chose_it_for_several_files(layout, classes):
    assert plausible(layout) == classes


@pytest.mark.parametrize(
    "layout",
    [
        "train/cat/{}.jpg train/dog/{}.jpg test/{}.jpg",
        "cat/train/{}.jpg:8 cat/test/{}.jpg:2 dog/train/{}.jpg:8 dog/test/{}.jpg:2",
        "train/cat.{}.jpg train/dog.{}.jpg test/{}.jpg",
        "train/cat.{}.jpg:8 train/dog.{}.jpg:8 test/cat.{}.jpg:2 test/dog.{}.jpg:2",
        " ".join(
            f"{a}/{b}/{c}/{{}}.jpg" for a in "12" for b in ("train", "test") for c in ("cat", "dog")
        ),
    ],
)
def test_with_two_plausible_readings_the_message_gives_the_flag_for_each(layout, tmp_path):
    assert sorted(plausible(layout)) == ["cat,dog", "test,train"]
    with pytest.raises(InputError) as refused:
        read(write(tmp_path, layout))
    assert "For the classes cat, dog, add --classes-like cat." in str(refused.value)
    assert "For the classes test, train, add --classes-like test." in str(refused.value)
    assert read(tmp_path, "Dog")[0].rows.words[-1] == ("cat", "dog")
    assert read(tmp_path, "train")[0].rows.words[-1] == ("test", "train")
    with pytest.raises(InputError, match="“fish” does not pick out"):
        read(tmp_path, "fish")


def test_folders_that_were_taken_for_sets_can_be_made_the_classes(tmp_path):
    write(tmp_path, "big~cat/in/{}.jpg big~cat/out/{}.jpg dog/in/{}.jpg dog/out/{}.jpg")
    data, notes = read(tmp_path)
    assert counts(data) == {"in": 8, "out": 8}
    assert "subfolders of big cat, dog" in notes[0]
    assert notes[1].endswith('--classes-like "big cat".')
    assert counts(read(tmp_path, "big cat")[0]) == {"big cat": 8, "dog": 8}


NAMES = st.text("abcdèж_ 123", min_size=1, max_size=6).map(lambda name: " ".join(name.split()))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(NAMES.filter(bool), min_size=8, max_size=8, unique=True), st.randoms())
def test_sets_are_recognised_whatever_they_are_called(names, chance):
    around, sets, classes = (
        names[:1],
        names[1 : chance.randint(3, 4)],
        names[chance.randint(4, 6) :],
    )
    photos = [
        (*around, each, name, f"{n}.jpg")
        for each, size in zip(sets, chance.sample(range(1, 9), len(sets)), strict=True)
        for name in classes
        for n in range(size)
    ]
    chance.shuffle(photos)
    (sorting,) = (each for each in sortings_of(photos) if each.is_plausible)
    assert sorting.classes == [parts[2] for parts in photos]


def test_classes_sort_by_their_numbers_and_keep_their_photos_when_saved(tmp_path):
    names = ["1", "2", "10", "class 9", "Class 10", "zebra"]
    assert sorted(random.Random(0).sample(names, 6), key=natural_key) == names
    write(tmp_path / "in", "1/{}.png:1 2/{}.png:2 10/{}.png:10")
    model = neurosim.open(tmp_path / "in", pixels=4)
    for name in ("a.neurosim", "a.json"):
        model.save(tmp_path / name)
        assert [*counts(project_file.load(tmp_path / name).data).items()] == [
            ("1", 1),
            ("2", 2),
            ("10", 10),
        ]


def test_zips_inside_a_folder_are_folders_unless_unpacked_already_or_unreadable(tmp_path):
    clean, _ = read(folder := fruit(tmp_path / "fruit", 3))
    shutil.make_archive(str(folder / "apples"), "zip", folder / "apples")
    shutil.make_archive(str(folder / "plums-samples (1)"), "zip", folder / "plums")
    shutil.rmtree(folder / "plums")
    (folder / "cut.zip").write_bytes(b"PK\x03\x04 and no more")
    (folder / "notes.zip").write_bytes(packed({"a.txt": "a"}))
    for path in (folder, shutil.make_archive(str(folder), "zip", folder)):
        data, notes = read(path)
        assert data == clean
        assert [note.split("”")[0][9:] for note in notes] == ["apples.zip", "cut.zip", "notes.zip"]


def test_the_limits_count_what_is_in_the_inner_zips_too(tmp_path, monkeypatch):
    inner = packed({f"{n}.png": bytes(10_000) for n in range(4)})
    (path := tmp_path / "a.zip").write_bytes(packed({"a.zip": inner, "b.zip": inner}))
    for limit, value, cause in (
        ("MOST_FILES", 7, "too many files"),
        ("MOST_UNPACKED_BYTES", 60_000, "would grow"),
        ("MOST_INNER_ZIPS", 1, "too many zips"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(listing, limit, value)
            with pytest.raises(InputError, match=cause):
                read(path)


def test_damaged_inner_zips_give_messages_only(tmp_path, fuzz):
    with zipfile.ZipFile(BROUGHT / "a-zip-a-class.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    outcomes = set()
    for chance in list(fuzz)[::4]:
        raw = bytearray(members["round-samples.zip"])
        for _ in range(chance.randint(1, 6)):
            raw[chance.randrange(-300, 60)] = chance.randrange(256)
        (path := tmp_path / "a.zip").write_bytes(packed(members | {"round-samples.zip": raw}))
        try:
            outcomes.add(counts(read(path)[0])["square"])
        except InputError:
            outcomes.add("refused")
    assert outcomes == {5, "refused"}

import io
import os
import shutil
import struct
import time
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from neurosim.data.examples import examples_of
from neurosim.data.options import Augmentation
from neurosim.data.photos import listing
from neurosim.data.photos.album import read_album
from neurosim.data.photos.rows import PhotoFormat, photo_cells, read_photos
from neurosim.data.pictures.data import labelled_pictures
from neurosim.data.pictures.layouts import pictures_of
from neurosim.data.split import split
from neurosim.engine.seeded_random import SeededRandom
from neurosim.language import InputError
from tests.photos import BLUE, GREEN, HEIC, RED, WHITE, fruit, quarters, save, scene

Turn = Image.Transpose
UPRIGHT = pytest.approx(np.array([RED, GREEN, BLUE, WHITE]), abs=12)


def quiet(share):
    pass


def read(path, *look):
    return read_photos(path, PhotoFormat(*look), quiet)


def only(path, aspect=1):
    album = read_album([path], quiet, aspect)
    assert album.skipped == []
    return album.photos[0].pixels


def corners(picture):
    return picture[[4, 4, -5, -5], [4, -5, 4, -5]].astype(int)


def zipped(folder):
    return shutil.make_archive(str(folder), "zip", folder.parent, folder.name)


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    head = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT" + zlib.compress(bytes(1000)))


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.JPG", "RGB", {}),
        ("a.jpeg", "RGB", {"progressive": True}),
        ("a.jpg", "CMYK", {}),
        ("a.Png", "P", {}),
        ("a.png", "RGBA", {}),
        ("a.webp", "RGB", {}),
        ("a.BMP", "RGB", {}),
        ("a.gif", "P", {}),
        ("a.jpg", "RGB", {"format": "PNG"}),
        ("no extension", "RGB", {"format": "JPEG"}),
    ],
)
@pytest.mark.parametrize("size", [(40, 40), (1203, 901)])
def test_each_kind_of_file_gives_the_same_colours(tmp_path, name, mode, options, size):
    image = quarters(size).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert corners(only(save(image, tmp_path / name, **options))) == UPRIGHT


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
@pytest.mark.parametrize(
    ("tag", "stored"),
    # How the EXIF standard says that an upright picture is stored under each tag.
    [
        *((2, Turn.FLIP_LEFT_RIGHT), (3, Turn.ROTATE_180), (4, Turn.FLIP_TOP_BOTTOM)),
        *((5, Turn.TRANSPOSE), (6, Turn.ROTATE_90), (7, Turn.TRANSVERSE), (8, Turn.ROTATE_270)),
    ],
)
def test_a_photo_is_turned_as_its_tag_says(tmp_path, suffix, tag, stored):
    exif = Image.Exif()
    exif[0x0112] = tag
    path = save(quarters((300, 150)).transpose(stored), tmp_path / f"a.{suffix}", exif=exif)
    assert corners(only(path)) == UPRIGHT
    assert only(path, aspect=2).shape == (48, 96, 3)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_damaged_tags_do_not_cost_the_photo(tmp_path):
    path = save(quarters(), tmp_path / "a.jpg", exif=b"Exif\0\0II*\0\xff\xff\xff\x7f rubbish")
    assert corners(only(path)) == UPRIGHT


def test_what_is_transparent_is_white_and_sixteen_bits_keep_their_greys(tmp_path):
    clear = Image.fromarray(np.array([[(0, 0, 0, 0), (0, 0, 0, 128)]] * 2, np.uint8))
    for mode in ("RGBA", "LA"):
        picture = only(save(clear.convert(mode), tmp_path / "a.png"))
        assert picture[0].tolist() == [[255] * 3, [127] * 3]
    keyed = save(quarters().quantize(4), tmp_path / "b.png", transparency=bytes(4))
    assert (only(keyed) == 255).all()
    deep = Image.fromarray(np.array([[0, 0x4000], [0x8000, 0xFFFF]], np.uint16))
    assert only(save(deep, tmp_path / "c.png"))[..., 0].tolist() == [[0, 64], [128, 255]]


def test_the_middle_square_is_kept(tmp_path):
    wide = Image.new("RGB", (360, 120))
    wide.paste(quarters(), (120, 0))
    assert corners(only(save(wide, tmp_path / "a.png"))) == UPRIGHT
    assert only(save(Image.new("RGB", (5000, 1)), tmp_path / "b.png")).shape == (1, 1, 3)


def test_columns_go_channel_by_channel_and_one_channel_holds_ink(tmp_path):
    save(quarters(), tmp_path / "a" / "1.png")
    save(Image.new("L", (9, 9), 200), tmp_path / "b" / "1.png")
    data, _ = read(tmp_path)
    assert (data.image, data.targets) == ((3, 32, 32), ("class",))
    assert data.rows.values[0, [0, 1024, 2048]].tolist() == list(RED)
    assert corners(pictures_of(examples_of(data), np.array([0]))[0] * 255) == UPRIGHT
    grey, _ = read(tmp_path, 8, False)
    assert pictures_of(examples_of(grey), np.array([1])) == pytest.approx(
        np.full((1, 8, 8), 55 / 255)
    )
    save(Image.new("RGB", (9, 9), (90, 90, 90)), tmp_path / "a" / "1.png")
    assert read(tmp_path)[0].image == (32, 32)


def test_litter_is_passed_over_and_bad_files_are_named_in_a_folder_and_its_zip(tmp_path):
    folder = fruit(tmp_path / "fruit")
    clean, _ = read(folder)
    whole = (folder / "apples/00.jpg").read_bytes()
    for name, content in {
        ".DS_Store": b"x",
        "apples/Thumbs.db": b"x",
        "apples/._00.jpg": b"x",
        "__MACOSX/apples/00.jpg": whole,
        "apples/cut.jpg": whole[: len(whole) * 3 // 4],
        "apples/empty.png": b"",
        "plums/IMG_1.HEIC": HEIC,
        "plums/notes.txt": b"plums",
        "cover.jpg": whole,
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for path in (folder, zipped(folder)):
        data, notes = read(path)
        assert data == clean
        told = (
            "cut.jpg”: it is damaged",
            "empty.png",
            "HEIC”: it is damaged",
            "notes.txt",
            "cover",
        )
        assert all(text in note for text, note in zip(told, notes, strict=True))


def test_classes_are_found_inside_folders_of_sets_and_in_any_case(tmp_path):
    for n, name in enumerate(("train/cat", "train/dog/old", "test/Cat", "test/dog")):
        save(scene(n), tmp_path / "pets" / name / "1.jpg")
    data, _ = read(tmp_path)
    assert [data.rows.cell(row, -1) for row in range(4)] == ["Cat", "Cat", "dog", "dog"]


@pytest.mark.skipif(os.name == "nt", reason="links need rights there")
def test_a_link_back_to_the_folder_and_a_pipe_do_not_hold_up_the_reading(tmp_path):
    (fruit(tmp_path, 2) / "apples/back").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "plums/pipe.jpg")
    assert len(read(tmp_path)[0].rows) == 4


def test_a_macs_and_an_old_windows_zip_keep_their_accents(tmp_path):
    raw = io.BytesIO()
    with zipfile.ZipFile(raw, "w") as archive:
        for name in ("caffXXX/1.png", "tY\\1.png"):
            archive.write(save(quarters(), tmp_path / "a.png"), name)
    names = raw.getvalue().replace(b"caffXXX", b"caffe\xcc\x80").replace(b"tY\\", b"t\x8a\\")
    (tmp_path / "a.zip").write_bytes(names)
    assert read(tmp_path / "a.zip")[0].rows.words[-1] == ("caffè", "tè")


@pytest.mark.slow
def test_copies_stay_in_one_set_though_resized_or_saved_again(shared, tmp_path):
    folder = shutil.copytree(shared / "real-inputs/clothes", tmp_path / "clothes")
    assert len(set(read(folder)[0].originals())) == 240
    for path in [*folder.glob("*/*.jpg")]:
        with Image.open(path) as image:
            image.save(f"{path} again.jpg", quality=50)
            image.resize((image.width * 3 // 5, image.height * 3 // 5)).save(f"{path} small.webp")
            image.resize((image.width * 4, image.height * 4)).save(f"{path} large.jpg")
    for look in ((), (16, False), (56, True)):
        data, _ = read(folder, *look)
        assert (data.originals().reshape(-1, 4) == np.arange(0, 960, 4)[:, None]).all()
        sets = split(data).reshape(-1, 4)
        assert (sets == sets[:, :1]).all()
        assert sets.mean() == pytest.approx(0.25, abs=0.01)


def test_sketches_on_white_are_no_copies_of_each_other(tmp_path):
    for n in range(20):
        sketch = Image.new("L", (64, 64), 255)
        sketch.paste(0, (10 + 2 * n, 20, 11 + 2 * n, 40))
        save(sketch, tmp_path / str(n % 2) / f"{n}.png")
    assert read(tmp_path)[0].originals().tolist() == [*range(20)]


def test_files_past_a_limit_are_skipped_quickly_and_in_little_memory(tmp_path):
    fruit(tmp_path, 1)
    (tmp_path / "apples/bomb.png").write_bytes(png_header(60_000, 60_000))
    for name, size in (("huge.jpg", 101_000_000), ("zeros.jpg", 90_000_000)):
        (tmp_path / "apples" / name).write_bytes((tmp_path / "apples/00.jpg").read_bytes()[:20])
        os.truncate(tmp_path / "apples" / name, size)
    began = time.perf_counter()
    tracemalloc.start()
    data, notes = read(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(data.rows), peak < 30e6, time.perf_counter() - began < 10) == (2, True, True)
    told = ("over 25 megapixels", "larger than 100 MB", "damaged")
    assert all(text in note for text, note in zip(told, notes, strict=True))


def test_zips_past_a_limit_are_refused_before_anything_is_unpacked(tmp_path):
    def refusal(count, method=zipfile.ZIP_DEFLATED, size=1, name="a"):
        with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as archive:
            for n in range(count):
                archive.writestr(f"{name}/{n}.png", b"x")
                archive.filelist[-1].file_size = size
        with pytest.raises(InputError) as refused:
            read(tmp_path / "a.zip")
        return str(refused.value)

    assert "the limit is 10,000" in refusal(10_001)
    assert "too many files" in refusal(400, name="a" * 30_000)
    assert "over 1,000 MB" in refusal(20, size=90_000_000)
    assert "Unpack it first" in refusal(1, zipfile.ZIP_BZIP2)


def test_a_folder_of_too_many_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MOST_FILES", 5)
    with pytest.raises(InputError, match="too many files"):
        read(fruit(tmp_path, 3))


def test_damaged_files_and_zips_give_messages_only(tmp_path, fuzz):
    kinds = ("jpg", "png", "webp", "bmp", "gif")
    paths = [save(scene(0, size=(20, 20)), tmp_path / "all" / k / f"a.{k}") for k in kinds]
    paths.append(tmp_path / zipped(tmp_path / "all"))
    for chance in fuzz:
        raw = bytearray((path := chance.choice(paths)).read_bytes())
        for _ in range(chance.randint(1, 6)):
            raw[chance.randrange(-150, 150)] = chance.randrange(256)
        (damaged := tmp_path / f"damaged{path.suffix}").write_bytes(raw)
        try:
            read_album([damaged], quiet)
        except InputError:
            assert path.suffix == ".zip"


def test_a_digit_is_ink_on_nothing_whatever_its_paper():
    encoder = examples_of(labelled_pictures(np.eye(8)[None] * 16, ["1"], "digit")).encoder
    for paper, pen in ((180, 40), (0, 255)):
        photo = np.dstack([np.where(np.eye(8), pen, paper).astype(np.uint8)] * 3)
        assert photo_cells(encoder, [photo])[0, :-1] == pytest.approx(np.eye(8).ravel() * 16)


def altered(data, first=0, **settings):
    examples = examples_of(replace(data, augmentation=Augmentation(**settings)))
    inputs = examples.inputs("float32")[first:, :-1].copy()
    examples.encoder.augmenter()(inputs, SeededRandom(1), 2, first)
    return inputs.reshape(-1, *data.maps)


def test_flips_mirror_half_of_the_pictures_and_replay_from_any_row():
    pictures = np.random.default_rng(0).integers(0, 256, (400, 5, 6, 3))
    data = replace(labelled_pictures(pictures, ["a"] * 400, "class"), split=(100, 0, 0))
    before, after = np.moveaxis(pictures, 3, 1) / 255, altered(data, flip=True)
    same, mirrored = (np.isclose(after, b).all(axis=(1, 2, 3)) for b in (before, before[..., ::-1]))
    assert (same ^ mirrored).all()
    assert mirrored.mean() == pytest.approx(0.5, abs=0.08)
    assert (altered(data, 150, flip=True) == after[150:]).all()
    others = {"shift": 1, "rotate": 10, "noise": 0.1}
    assert (altered(data, flip=True, **others)[same] == altered(data, **others)[same]).all()


def test_the_channels_move_together_and_no_black_edge_comes_into_sight():
    red = np.random.default_rng(0).integers(100, 256, (20, 8, 8))
    data = labelled_pictures(
        np.stack([red, red / 2, np.full_like(red, 255)], -1), ["a"] * 20, "class"
    )
    moved = altered(replace(data, split=(100, 0, 0)), shift=3, rotate=40)
    assert abs(moved[:, 0] - red / 255).mean() > 0.05
    assert moved[:, 1] == pytest.approx(moved[:, 0] / 2, abs=1e-6)
    assert moved[:, 2] == pytest.approx(1, abs=1e-6)

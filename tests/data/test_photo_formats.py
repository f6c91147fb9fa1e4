"""HEIC, white ink, 12 bits and blank pictures."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw

import neurosim
from neurosim.data.photos import decoding
from neurosim.data.photos.album import read_album
from neurosim.language import InputError
from tests.data.test_photos import UPRIGHT, corners, only, quiet, read
from tests.photos import BROUGHT, fruit, save


@pytest.mark.parametrize("name", ["upright", "turned-tiles", "ten-bits"])
def test_a_heic_photo_is_upright_whatever_its_name(name, tmp_path):
    assert corners(only(BROUGHT / f"{name}.heic")) == UPRIGHT
    (tmp_path / "a.JPG").write_bytes((BROUGHT / f"{name}.heic").read_bytes())
    assert corners(only(tmp_path / "a.JPG")) == UPRIGHT


def test_a_heic_photo_that_is_cut_short_or_too_large_is_named(tmp_path, monkeypatch):
    whole = (BROUGHT / "turned-tiles.heic").read_bytes()
    for length in range(12, len(whole) // 2, 97):
        (tmp_path / "a.heic").write_bytes(whole[:length])
        assert "damaged" in read_album([tmp_path / "a.heic"], quiet).skipped[0][1]
    monkeypatch.setattr(decoding, "MOST_HEIC_PIXELS", 128 * 128 - 1)
    assert "megapixels" in read_album([BROUGHT / "upright.heic"], quiet).skipped[0][1]


def test_the_heic_library_is_loaded_only_for_heic(tmp_path):
    code = "import sys, neurosim; neurosim.open(sys.argv[1]); sys.exit('pi_heif' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, fruit(tmp_path, 2)], check=True)


def test_the_heic_library_cannot_encode_and_so_holds_no_x265():
    import pi_heif

    assert set(pi_heif.libheif_info()["encoders"]) <= {"mask"}


@pytest.mark.parametrize("name", ["white-ink.zip", "twelve-bits.zip"])
def test_they_are_learned(name):
    model = neurosim.open(BROUGHT / name)
    assert np.ptp(model.open_project.project.data.rows.values[:, :-1], axis=1).min() > 200
    result = model.train()
    assert result["train"]["accuracy"] >= 0.9
    assert result["validation"]


def drawing(ink, paper, size=64):
    picture = Image.new("RGBA", (size, size), paper)
    ImageDraw.Draw(picture).ellipse((8, 8, size - 20, size - 12), outline=ink, width=4)
    return picture


@pytest.mark.parametrize("size", [64, 700])
@pytest.mark.parametrize(
    ("ink", "paper", "mode", "suffix"),
    [
        ((255, 255, 255), (0, 0, 0, 0), "RGBA", "png"),
        ((245, 245, 240), (255, 255, 255, 0), "RGBA", "png"),
        ((255, 255, 255), (0, 0, 0, 0), "LA", "png"),
        ((255, 255, 255), (0, 0, 0, 0), "RGBA", "gif"),
        ((255, 255, 255), (0, 0, 0, 0), "RGBA", "webp"),
    ],
)
def test_white_ink_on_nothing_reads_as_black_ink_on_white(tmp_path, size, ink, paper, mode, suffix):
    clean = only(save(drawing("black", "white", size), tmp_path / "clean.png"))
    path = save(drawing(ink, paper, size).convert(mode), tmp_path / f"a.{suffix}", lossless=True)
    # Shrinking overshoots beside a line, where white paper cannot get any whiter.
    assert abs(only(path).astype(int) - clean).max() <= 3


def test_a_white_thing_with_marks_and_coloured_ink_keep_their_colours(tmp_path):
    shirt = Image.new("RGBA", (64, 64))
    shirt.paste("white", (8, 8, 56, 56))
    shirt.paste((180, 180, 180), (30, 30, 34, 34))
    assert only(save(shirt, tmp_path / "a.png"))[[0, 12, 32], 32, 0].tolist() == [255, 255, 180]
    assert only(save(drawing("yellow", 0), tmp_path / "b.png"))[9, 26].tolist() == [255, 255, 0]


@pytest.mark.parametrize("bits", [8, 12, 16])
def test_a_grey_png_of_sixteen_bits_may_use_fewer(tmp_path, bits):
    levels = np.array([[0, 64], [128, 255]], np.uint16)
    path = save(Image.fromarray(levels << (bits - 8)), tmp_path / "a.png")
    assert only(path)[..., 0].tolist() == levels.tolist()


@pytest.mark.parametrize("full", [4095, 65535])
def test_a_colour_png_of_sixteen_bits_may_use_twelve(tmp_path, full):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 16, 2, 0, 0, 0))
    pixel = chunk(b"IDAT" + zlib.compress(struct.pack(">BHHH", 0, full, full // 2, 0)))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + pixel + chunk(b"IEND"))
    assert only(tmp_path / "a.png")[0, 0] == pytest.approx([255, 127, 0], abs=8)


@pytest.mark.parametrize("colour", ["white", "black", "red", (0, 0, 0, 0)])
def test_pictures_that_are_all_blank_are_refused(tmp_path, colour):
    for name in ("a/1.png", "a/2.png", "b/1.png"):
        save(Image.new("RGBA", (20, 20), colour), tmp_path / name)
    with pytest.raises(InputError, match="All the pictures are blank"):
        read(tmp_path)


def test_a_blank_picture_among_others_is_named_and_kept(tmp_path):
    save(Image.new("L", (20, 20), 255), fruit(tmp_path, 2) / "plums/nothing.png")
    data, notes = read(tmp_path)
    assert notes == ["1 picture is blank, or all one colour: plums/nothing.png."]
    assert len(data.rows) == 5

"""Whatever is done to photos or to a text, they can be trained on, or get a clear error."""

import io
import shutil
from contextlib import suppress

import numpy as np
from PIL import Image

import neurosim
from tests.data.test_reading_fuzz import damaged, mistyped

TEXTS = ["", "a", "roma\nmilano\nforlì\nbari\n" * 6, "Il gatto dorme, e la luna cala. " * 12]


def picture(chance):
    kind, mode = chance.choice(
        [("JPEG", "RGB"), ("JPEG", "CMYK"), ("PNG", "RGBA"), ("PNG", "P"), ("PNG", "1")]
        + [(kind, "RGB") for kind in ("WEBP", "BMP", "GIF")]
    )
    size = chance.choice([1, 3, 20]), chance.choice([1, 9, 20]), 3
    pixels = np.frombuffer(chance.randbytes(np.prod(size)), np.uint8).reshape(size)
    Image.fromarray(pixels).convert(mode).save(file := io.BytesIO(), kind)
    return file.getvalue()


def test_any_folder_of_damaged_photos(fuzz, tmp_path):
    folder, results = tmp_path / "photos", set()
    for chance in list(fuzz)[::4]:
        shutil.rmtree(folder, ignore_errors=True)
        for number in range(6):
            raw = picture(chance)
            raw = chance.choice([raw, damaged(raw, chance), raw[: chance.randrange(len(raw))]])
            (path := folder / "ab"[number % 2] / f"{number}.jpg").parent.mkdir(0o777, True, True)
            path.write_bytes(raw)
        answers = []
        with suppress(neurosim.InputError):
            (model := neurosim.open(folder, pixels=8, filters=1)).train(1)
            answers = model.predict(folder)
        assert {each["class"] for each in answers} <= {"a", "b"}
        results.add(bool(answers))
    assert results == {True, False}


def test_any_text_is_learned_and_written_with_its_own_letters(fuzz, tmp_path):
    path, results = tmp_path / "text.txt", set()
    for chance in list(fuzz)[::4]:
        text, written = mistyped(chance.choice(TEXTS), chance), None
        path.write_bytes(text.encode(chance.choice(("utf-8", "utf-8-sig", "utf-16"))))
        flags = {"text": chance.choice(("letters", "words")), "list": chance.choice((None, True))}
        flags |= {"model": chance.choice(("recurrent", "lstm", "transformer")), "width": 4}
        with suppress(neurosim.InputError):
            (model := neurosim.open(path, context=chance.choice((2, 9)), **flags)).train(1)
            written = model.write(length=5)
            assert {*written} <= {*"".join(model.open_project.project.data.tokens), " "}
        results.add(written is not None)
    assert results == {True, False}

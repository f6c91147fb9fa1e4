"""Mirrored, cropped and brightened photos stay in their original's set. Look-alikes do not."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.photos.rows import PhotoFormat, photo_data
from neurosim.data.pictures.likeness import first_alike
from neurosim.data.split import TRAINING, VALIDATION, split
from tests.data.test_photos import read
from tests.photos import save, scene


def cropped(image, left, top, right, bottom):
    width, height = image.size
    return image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


def table(classes, side=32):
    square = {
        name: [np.asarray(ImageOps.fit(image, (96, 96))) for image in images]
        for name, images in classes.items()
    }
    return photo_data(square, PhotoFormat(side))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.tuples(*[st.floats(0, 0.08)] * 4),
    st.booleans(),
    st.floats(0.7, 1.2),
    st.sampled_from([24, 32, 56]),
)
def test_any_small_crop_mirrored_or_not_and_in_any_light_is_a_twin(margins, mirror, light, side):
    def twin(image):
        image = ImageEnhance.Brightness(cropped(image, *margins)).enhance(light)
        return ImageOps.mirror(image) if mirror else image

    photos = [scene(seed) for seed in range(10)]
    data = table({"a": photos, "b": [*map(twin, photos)]}, side)
    assert first_alike(data.pictures).tolist() == [*range(10)] * 2


@pytest.mark.parametrize("side", [4, 9, 32])
def test_a_mirror_image_is_found_at_any_size_and_among_many(side):
    photos = [scene(seed, size=(24, 24)) for seed in range(150)]
    firsts = first_alike(table({"a": photos, "b": [*map(ImageOps.mirror, photos)]}, side).pictures)
    assert (firsts[150:] == firsts[:150]).all()
    assert len(set(firsts)) >= 145


def test_real_photos_stay_with_their_mirrors_and_crops(shared, tmp_path):
    for path in (shared / "real-inputs/clothes").glob("*/*.jpg"):
        with Image.open(path) as image:
            crop = cropped(image, *[0.05] * 4)
            versions = image, ImageOps.mirror(image), crop, ImageOps.mirror(crop)
            for number, version in enumerate(versions):
                save(version, tmp_path / path.parent.name / f"{path.stem}-{number}.jpg")
    data, _ = read(tmp_path)
    firsts, sets = first_alike(data.pictures).reshape(-1, 4), split(data).reshape(-1, 4)
    assert (firsts == np.arange(0, 960, 4)[:, None]).all()
    assert (sets == sets[:, :1]).all()
    assert (sets == VALIDATION).mean() == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("name", ["mnist", "fashion"])
def test_similar_but_different_pictures_stay_apart(name):
    firsts = first_alike(DATA_SETS[name].load().pictures)
    assert len(set(firsts)) > 0.99 * len(firsts)
    assert np.bincount(firsts).max() <= 10


@pytest.mark.parametrize("count", [12, 40, 300])
def test_plain_shapes_which_are_all_crops_of_each_other_still_validate(count):
    random, classes = np.random.default_rng(count), {"ellipse": [], "rectangle": []}
    for name, images in classes.items():
        for _ in range(count):
            size = random.integers(14, 22)
            x, y = random.integers(4, 36 - size, 2)
            images.append(Image.new("RGB", (40, 40), "white"))
            getattr(ImageDraw.Draw(images[-1]), name)((x, y, x + size, y + size), fill="black")
    for sets in split(table(classes)).reshape(2, count):
        assert 0.08 <= (sets == VALIDATION).mean() < (sets == TRAINING).mean()

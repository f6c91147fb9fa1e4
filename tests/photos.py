"""Folders of made-up photos."""

from pathlib import Path

import numpy as np
from PIL import Image

RED, GREEN, BLUE, WHITE = (220, 30, 30), (30, 200, 30), (30, 30, 220), (255, 255, 255)
# The start of a HEIC photo, and no more.
HEIC = b"\0\0\0\x18ftypheic" + bytes(200)
# Made-up photos as people bring them. The HEIC files hold `quarters`.
BROUGHT = Path(__file__).parent / "data" / "photos"


def quarters(size=(120, 120)):
    """Red and green above, blue and white below."""
    corners = Image.fromarray(np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8))
    return corners.resize(size, Image.Resampling.NEAREST)


def scene(seed, tint=(128, 128, 128), size=(160, 120)):
    """Blotches around a colour."""
    blotches = np.random.default_rng(seed).integers(-70, 70, (5, 6, 3)) + tint
    return Image.fromarray(blotches.clip(0, 255).astype(np.uint8)).resize(size)


def save(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)
    return path


def fruit(folder, each=12):
    """Reddish apples and bluish plums."""
    for first, name, tint in ((0, "apples", RED), (1000, "plums", BLUE)):
        for n in range(each):
            save(scene(first + n, tint), folder / name / f"{n:02}.jpg")
    return folder

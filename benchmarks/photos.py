"""Opening a folder of 300 photos of 12 megapixels, and finding the twins among 10,000."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.timing import print_head, print_row, seconds
from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.photos.rows import PhotoFormat, photo_data
from neurosim.data.pictures.likeness import first_alike

COUNT, DIFFERENT, SIZE = 300, 6, (4000, 3000)
# A child's `ru_maxrss` starts from its parent's, so the command reports its own peak.
COMMAND = """
import sys
from neurosim.cli import main
assert main(["data", sys.argv[1]]) == 0
print(*(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
"""


def write_photos(folder: Path, **options: bool) -> float:
    """Blotches under a sensor's grain, which is what takes time to decode. Gives their MB each."""
    random, files = np.random.default_rng(0), []
    for _ in range(DIFFERENT):
        blotches = Image.fromarray(random.integers(30, 225, (30, 40, 3), np.uint8)).resize(SIZE)
        grain = random.integers(-10, 11, (*SIZE[::-1], 1), np.int16)
        pixels = (np.asarray(blotches) + grain).clip(0, 255).astype(np.uint8)
        files.append(folder / f"{len(files)}.jpg")
        Image.fromarray(pixels).save(files[-1], quality=92, **options)
    for index in range(COUNT):
        path = folder / "photos" / f"class {index % 3}" / f"{index}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.hardlink_to(files[index % DIFFERENT])
    return statistics.mean(file.stat().st_size for file in files) / 1e6


def opened(folder: Path) -> tuple[float, float]:
    command, printed = [sys.executable, "-c", COMMAND, str(folder)], []
    took = seconds(lambda: printed.append(subprocess.check_output(command, text=True)))
    return took, int(printed[0].split()[-1]) / 1024


def twins() -> tuple[float, float, float]:
    """Give each picture of clothes a twin that is mirrored and cropped by 5% on every side.

    Return the per cent of twins found, the per cent of originals joined to another, and the time.
    """
    classes: dict[str, list[np.ndarray]] = {}
    for row in DATA_SETS["fashion"].load().rows.values:
        picture = Image.fromarray(row[:-1].reshape(28, 28).astype(np.uint8)).convert("RGB")
        original = picture.resize((80, 80))
        twin = ImageOps.mirror(ImageOps.crop(original, 4))
        classes.setdefault(str(row[-1]), []).extend(map(np.asarray, (original, twin)))
    data = photo_data(classes, PhotoFormat(32, in_colour=True))
    took = seconds(lambda: first_alike(data.pictures))
    firsts = first_alike(data.pictures)
    originals, found = firsts[::2], firsts[1::2] == firsts[::2]
    return 100 * found.mean(), 100 * (1 - len(set(originals)) / len(originals)), took


def main() -> None:
    print_head("300 photos of 12 megapixels", "MB a file", "Seconds", "Peak MB")
    for name, options in {"JPEG": {}, "Progressive JPEG": {"progressive": True}}.items():
        with tempfile.TemporaryDirectory() as folder:
            size = write_photos(Path(folder), **options)
            print_row(name, size, *opened(Path(folder, "photos")))
    print_head("Twins", "Found, %", "Wrongly joined, %", "Seconds")
    print_row("10,000 photos of 32 × 32, in colour", *twins())

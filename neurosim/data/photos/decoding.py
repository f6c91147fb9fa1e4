"""One file as a small, upright picture: rows of red, green and blue, and nothing else."""

import io
import threading
import warnings
from contextlib import nullcontext, suppress

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from neurosim.data.photos.listing import Entry, is_photo
from neurosim.engine.pencil import Array
from neurosim.language import InputError, show_count, tr

MOST_BYTES = 100_000_000
MOST_PIXELS = 25_000_000
# An ordinary JPEG is decoded at an eighth of its size, a few rows at a time.
MOST_JPEG_PIXELS = 210_000_000
# The longer side that is held in memory, from which any size that the user picks is made.
HELD_SIDE = 96

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF")
_HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif", b"ftypmsf")
_MOST_READS = 200_000
# Pictures that take much memory to decode take turns.
_LARGE_PIXELS, _TURNS = 4_000_000, threading.Lock()

# The limits above take the place of Pillow's own, and a bad tag is not worth a warning.
Image.MAX_IMAGE_PIXELS = None
warnings.filterwarnings("ignore", module=r"PIL\.")
# Memory that comes in blocks this large goes back to the system, rather than staying with a thread.
Image.core.set_block_size(2**26)  # type: ignore[attr-defined]


class _File(io.BufferedReader):
    """Pillow would search a file of rubbish byte by byte, to its very end."""

    reads = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self.reads += 1
        if self.reads > _MOST_READS:
            raise EOFError
        return super().read(size if size is None else min(size, MOST_BYTES))


def decode(entry: Entry, aspect: float = 1) -> Array:
    """Its middle, `aspect` times as wide as high. An InputError gives the cause, but no name."""
    if entry.size > MOST_BYTES:
        raise InputError(tr("it is larger than {n} MB", n=show_count(MOST_BYTES // 10**6)))
    try:
        with _File(entry.open()) as file:
            if file.peek(12)[4:11] in _HEIC_BRANDS:
                raise InputError(tr("it is a HEIC photo, which must first be saved as JPEG"))
            with Image.open(file, formats=_FORMATS) as image:
                return _decoded(image, aspect)
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(tr("permission is denied")) from error
    except UnidentifiedImageError as error:
        if is_photo(entry.name):
            raise InputError(tr("it is damaged, or is not JPEG, PNG, WebP, BMP or GIF")) from error
        raise InputError(tr("it is not a picture")) from error
    # A damaged file raises many things.
    except Exception as error:
        raise InputError(tr("it is damaged or incomplete")) from error


def resized(photo: Array, height: int, width: int, in_colour: bool) -> Array:
    image = Image.fromarray(photo).convert("RGB" if in_colour else "L")
    return np.asarray(image.resize((width, height), Image.Resampling.BICUBIC))


def _decoded(image: Image.Image, aspect: float) -> Array:
    is_jpeg, pixels = image.format in ("JPEG", "MPO"), image.width * image.height
    is_streamed = is_jpeg and not image.info.get("progressive")
    most = MOST_JPEG_PIXELS if is_streamed else MOST_PIXELS
    if pixels > most:
        raise InputError(tr("it has over {n} megapixels", n=show_count(most // 10**6)))
    # The last row and column of a draft may be only partly the picture's.
    draft = image.draft(None, (2 * HELD_SIDE, 2 * HELD_SIDE))
    width, height = draft[1][2:] if draft else image.size
    is_large = not is_streamed and pixels > _LARGE_PIXELS * (4 if is_jpeg else 1)
    with _TURNS if is_large else nullcontext():
        image.load()
        turn = _turn(image)
        small = _middle(_plain(image), width, height, 1 / aspect if turn > 4 else aspect)
        image.close()
    paper = Image.new("RGBA", small.size, "white")
    paper.alpha_composite(small.convert("RGBA"))
    paper.getexif()[ExifTags.Base.Orientation] = turn
    return np.asarray(ImageOps.exif_transpose(paper).convert("RGB"))


def _turn(image: Image.Image) -> int:
    """The EXIF orientation. Damaged tags do not spoil the picture."""
    with suppress(Exception):
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _plain(image: Image.Image) -> Image.Image:
    """With 8 bits a channel, and with any transparency multiplied in, so that it can be shrunk."""
    if image.mode.startswith("I"):
        # Pillow would make white of all that is over 255.
        levels = np.asarray(image)
        grey = (levels >> 8).astype(np.uint8)
        grey[levels == image.info.get("transparency", -1)] = 255
        return Image.fromarray(grey)
    if image.has_transparency_data:
        return (image if image.mode == "RGBA" else image.convert("RGBA")).convert("RGBa")
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def _middle(image: Image.Image, width: float, height: float, aspect: float) -> Image.Image:
    across, down = min(width, height * aspect), min(height, width / aspect)
    left, top = (width - across) / 2, (height - down) / 2
    zoom = min(HELD_SIDE / max(across, down), 1)
    size = max(round(across * zoom), 1), max(round(down * zoom), 1)
    box = (left, top, min(left + across, width), min(top + down, height))
    return image.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=3)

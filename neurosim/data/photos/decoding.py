"""Decoding one file with Pillow, into a small upright picture in red, green and blue.

Only the middle of the picture is kept, and none of its metadata. The limits here keep a huge or
damaged file from using up the memory or the time.
"""

import io
import threading
import warnings
from contextlib import nullcontext, suppress

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from neurosim.data.photos.listing import FileEntry, is_photo, is_zip
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, show_count, tr

MOST_BYTES = 100_000_000
MOST_PIXELS = 25_000_000
# An ordinary JPEG is decoded at an eighth of its size, a few rows at a time.
MOST_JPEG_PIXELS = 210_000_000
# An iPhone's largest photos have 48.8 megapixels.
MOST_HEIC_PIXELS = 51_000_000
# The longer side that is held in memory, from which any size that the user picks is made.
HELD_SIDE = 96

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF")
# One of these stands near the start of a HEIC file.
_HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif", b"ftypmsf")
_MOST_READS = 200_000
# Ink that darkens white paper by less than this share of its own opacity is white.
_WHITE_INK = 0.1
# Pictures with more pixels take much memory to decode, so only one thread does so at a time.
_LARGE_PIXELS = 4_000_000
_LARGE_PICTURE_LOCK = threading.Lock()

# The limits above take the place of Pillow's own, and a bad tag is not worth a warning.
Image.MAX_IMAGE_PIXELS = None
warnings.filterwarnings("ignore", module=r"PIL\.")
# Memory that comes in blocks this large goes back to the system, rather than staying with a thread.
Image.core.set_block_size(2**26)  # type: ignore[attr-defined]


class _ReadLimitedFile(io.BufferedReader):
    """A file that ends after so many reads, since Pillow searches rubbish byte by byte."""

    reads = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self.reads += 1
        if self.reads > _MOST_READS:
            raise EOFError
        return super().read(size if size is None else min(size, MOST_BYTES))


def decode(entry: FileEntry, aspect: float = 1) -> Array:
    """Return the middle of a photo, `aspect` times as wide as high, as (height, width, 3) bytes.

    If it cannot be read, an InputError gives the cause without the file's name.
    """
    if entry.size > MOST_BYTES:
        raise InputError(tr("it is larger than {n} MB", n=show_count(MOST_BYTES // 10**6)))
    try:
        with _ReadLimitedFile(entry.open()) as file, _opened(file) as image:
            return _decoded(image, aspect)
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(tr("permission is denied")) from error
    except UnidentifiedImageError as error:
        if is_photo(entry.name):
            cause = tr("it is damaged, or is not JPEG, HEIC, PNG, WebP, BMP or GIF")
        elif is_zip(entry.name):
            cause = tr("it is a zip whose pictures, if it has any, must be unpacked first")
        else:
            cause = tr("it is not a picture")
        raise InputError(cause) from error
    # A damaged file raises many things.
    except Exception as error:
        raise InputError(tr("it is damaged or incomplete")) from error


def resized(photo: Array, height: int, width: int, in_colour: bool) -> Array:
    """Return a photo at this size: (height, width, 3) in colour, or (height, width) in grey."""
    image = Image.fromarray(photo).convert("RGB" if in_colour else "L")
    return np.asarray(image.resize((width, height), Image.Resampling.BICUBIC))


def _opened(file: _ReadLimitedFile) -> ImageFile.ImageFile:
    """Read the picture's header. The HEIC library is loaded only for a file that needs it."""
    if file.peek(12)[4:11] in _HEIC_BRANDS:
        from pi_heif.as_plugin import HeifImageFile

        return HeifImageFile(file)  # type: ignore[no-untyped-call]
    return Image.open(file, formats=_FORMATS)


def _check_pixel_count(image: ImageFile.ImageFile, is_streamed: bool) -> None:
    """Raise InputError if the picture is too large for the way in which it must be decoded."""
    if is_streamed:
        most = MOST_JPEG_PIXELS
    elif image.format == "HEIF":
        most = MOST_HEIC_PIXELS
    else:
        most = MOST_PIXELS
    if image.width * image.height > most:
        raise InputError(tr("it has over {n} megapixels", n=show_count(most // 10**6)))


def _decoded(image: ImageFile.ImageFile, aspect: float) -> Array:
    """Load an opened picture, and return it cropped, shrunk, on white and upright."""
    is_jpeg = image.format in ("JPEG", "MPO")
    # An ordinary JPEG is never in memory at its full size.
    is_streamed = is_jpeg and not image.info.get("progressive")
    _check_pixel_count(image, is_streamed)
    pixels = image.width * image.height
    # A draft is a JPEG that is decoded at a smaller size. Its last row and column may be only
    # partly the picture's.
    draft = image.draft(None, (2 * HELD_SIDE, 2 * HELD_SIDE))
    width, height = draft[1][2:] if draft else image.size
    is_large = not is_streamed and pixels > _LARGE_PIXELS * (4 if is_jpeg else 1)
    # Only until it is loaded does a PNG in colour show that it has 16 bits a channel.
    is_deep_colour = any(str(tile.args).endswith(("RGB;16B", "A;16B")) for tile in image.tile)
    with _LARGE_PICTURE_LOCK if is_large else nullcontext():
        image.load()
        orientation = _orientation(image)
        # The orientations from 5 to 8 swap the width and the height.
        stored_aspect = 1 / aspect if orientation > 4 else aspect
        small = _cropped_and_shrunk(_in_8_bits(image), width, height, stored_aspect)
        image.close()
    small = small.convert("RGBA")
    paper = _on_paper(_brightened(small) if is_deep_colour else small)
    paper.getexif()[ExifTags.Base.Orientation] = orientation
    return np.asarray(ImageOps.exif_transpose(paper).convert("RGB"))


def _on_paper(picture: Image.Image) -> Image.Image:
    """Lay an RGBA picture on white. White ink would vanish there, so it is drawn in black."""
    paper = Image.new("RGBA", picture.size, "white")
    shown = Image.alpha_composite(paper, picture)
    opacity = np.asarray(picture.getchannel("A"))
    if opacity.min() < opacity.max() / 2:
        darkening = 255 - np.asarray(shown).min()
        if darkening < _WHITE_INK * opacity.max():
            paper.paste("black", mask=picture.getchannel("A"))
            return paper
    return shown


def _brightened(picture: Image.Image) -> Image.Image:
    """Bring 12 bits of colour to full strength. Pillow has kept only the upper four of them."""
    levels = np.array(picture)
    if levels[..., :3].max() < 16:
        levels[..., :3] *= 17
    return Image.fromarray(levels)


def _orientation(image: Image.Image) -> int:
    """Return the EXIF orientation, or 1 (upright) if the tag is absent or damaged."""
    with suppress(Exception):
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _in_8_bits(image: Image.Image) -> Image.Image:
    """Return a picture with 8 bits a channel and any transparency multiplied in, for shrinking."""
    if image.mode.startswith("I"):
        # Pillow would make white of all that is over 255.
        levels = np.asarray(image)
        # Scanners and microscopes often use only the lower 12 or 8 bits of the 16.
        brightest = levels.max()
        bits = next((bits for bits in (8, 12) if brightest < 2**bits), 16)
        grey = (levels >> (bits - 8)).astype(np.uint8)
        grey[levels == image.info.get("transparency", -1)] = 255
        return Image.fromarray(grey)
    if image.has_transparency_data:
        return (image if image.mode == "RGBA" else image.convert("RGBA")).convert("RGBa")
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def _cropped_and_shrunk(
    image: Image.Image, width: float, height: float, aspect: float
) -> Image.Image:
    """Return the largest middle part that has this aspect, with sides of at most HELD_SIDE."""
    crop_width = min(width, height * aspect)
    crop_height = min(height, width / aspect)
    left = (width - crop_width) / 2
    top = (height - crop_height) / 2
    zoom = min(HELD_SIDE / max(crop_width, crop_height), 1)
    size = max(round(crop_width * zoom), 1), max(round(crop_height * zoom), 1)
    box = (left, top, min(left + crop_width, width), min(top + crop_height, height))
    return image.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=3)

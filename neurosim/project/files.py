"""The project file: one JSON document, alone or zipped with its bulky arrays."""

import contextlib
import json
import os
import re
import zlib
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

import msgspec
import numpy as np

from neurosim.data.table import Cell, Numbers, Rows
from neurosim.engine.pencil import Array
from neurosim.language import InputError, show_count, tr
from neurosim.language.file_errors import cannot_open, cannot_save
from neurosim.language.plain import short
from neurosim.project.complaints import complaint
from neurosim.project.document import FORMAT, Heading, Project

if TYPE_CHECKING:
    from zipfile import ZipFile

SUFFIX = ".neurosim"
MOST_JSON_BYTES = 50 * 2**20
MOST_BYTES = 2 * 2**30
_DOCUMENT = "project.json"
# Smaller arrays are written out in the document, where a person can read them.
_BULKY = 20_000

Path = str | os.PathLike[str]


class _Reference(msgspec.Struct, forbid_unknown_fields=True):
    """An array by its name in the zip, or in full; and the words that a table's codes stand for."""

    array: str | list[Any]
    words: list[list[str]] | None = None


def is_project(path: Path) -> bool:
    """By its name; or, under any other, by being a zip that starts with the document."""
    if os.fspath(path).lower().endswith((SUFFIX, ".json")):
        return True
    with contextlib.suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(30 + len(_DOCUMENT)).endswith(_DOCUMENT.encode())
    return False


def load(path: Path) -> Project:
    """Read a project. Whether its parts fit each other is for `Problem` to say."""
    try:
        with open(path, "rb") as file:
            if file.read(2) == b"PK":
                return _unzip(file)
            _within(os.fstat(file.fileno()).st_size, MOST_JSON_BYTES)
            file.seek(0)
            return decode(file.read())
    except OSError as error:
        raise cannot_open(path, error) from error


def save(project: Project, path: Path) -> None:
    """Write a zip; or, for a name that ends in .json, the document with all of its arrays."""
    import zipfile

    zipped = not os.fspath(path).lower().endswith(".json")
    arrays: dict[int, tuple[str, Array]] = {}

    def plain(value: Numbers | Rows) -> object:
        array = value.values if isinstance(value, Rows) else value.array
        words = {"words": value.words} if isinstance(value, Rows) else {}
        if zipped and array.size > _BULKY:
            name, _ = arrays.setdefault(id(array), (f"arrays/{len(arrays)}.npy", array))
            return {"array": name} | words
        # A number takes two characters at the least, and listing millions is slow.
        _within(2 * array.size, MOST_JSON_BYTES)
        if isinstance(value, Numbers):
            return array.tolist()
        # Plain cells lose the order of the classes, and any class that has no example.
        cells = value.cells()
        return cells if Rows.of(cells) == value else {"array": array.tolist()} | words

    try:
        document = msgspec.json.encode(
            {"format": FORMAT} | msgspec.to_builtins(project, enc_hook=plain)
        )
    except UnicodeEncodeError as error:
        text = short(error.object.encode(errors="replace").decode())
        raise InputError(
            tr("“{text}” holds a broken character. Correct it, and save again.", text=text)
        ) from error
    # What could not be opened again must not take the place of a file that can.
    _within(len(document), MOST_JSON_BYTES)
    _within(sum(array.nbytes for _, array in arrays.values()), MOST_BYTES - MOST_JSON_BYTES)
    with replacing(path) as file:
        if not zipped:
            file.write(document)
            return
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_DOCUMENT, document)
            for name, array in arrays.values():
                with archive.open(name, "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write beside the file, sync, then replace it: a failure leaves the old file whole."""
    final = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(final), f".neurosim-{os.urandom(6).hex()}.part")
    try:
        if os.path.exists(final):
            # Replacing would get round a read-only file's protection.
            open(final, "r+b").close()
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):
            os.chmod(draft, os.stat(final).st_mode)
        os.replace(draft, final)
    except OSError as error:
        raise cannot_save(path, error) from error
    finally:
        with contextlib.suppress(OSError):
            os.remove(draft)


def _within(size: int, most: int) -> None:
    if size > most:
        limit = show_count(most // 2**20)
        raise InputError(tr("The project is too large: the limit is {n} MB.", n=limit))


def _unzip(file: IO[bytes]) -> Project:
    import zipfile

    try:
        with zipfile.ZipFile(file) as archive:
            _within(sum(member.file_size for member in archive.infolist()), MOST_BYTES)
            _within(archive.getinfo(_DOCUMENT).file_size, MOST_JSON_BYTES)
            with archive.open(_DOCUMENT) as document:
                return decode(document.read(MOST_JSON_BYTES), archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise InputError(tr("The project file is damaged or incomplete.")) from error


def decode(raw: bytes, archive: "ZipFile | None" = None) -> Project:
    loaded: dict[str, Array] = {}

    def stored(name: str) -> Array:
        if archive is None or name not in archive.namelist():
            raise ValueError(tr("The array “{name}” is not in the file.", name=name))
        if name not in loaded:
            with archive.open(name) as member, contextlib.suppress(MemoryError, ValueError):
                loaded[name] = np.asarray(np.load(member, allow_pickle=False))
        if name not in loaded or loaded[name].dtype.kind not in "fiuU":
            raise ValueError(tr("The project file is damaged or incomplete."))
        return loaded[name]

    def rich(kind: type, value: Any) -> Numbers | Rows:
        if isinstance(value, dict):
            reference = msgspec.convert(value, _Reference)
            held = reference.array
            array = stored(held) if isinstance(held, str) else _listed(held)
            return _stored_rows(array, reference.words) if kind is Rows else Numbers(array)
        if kind is Rows:
            return Rows.of(msgspec.convert(value, list[list[Cell]]))
        return Numbers(_listed(value))

    try:
        document = json.loads(raw, parse_constant=_finite, parse_float=_finite)
        format = msgspec.convert(document, Heading).format
        if format != FORMAT:
            raise InputError(
                tr(
                    "format: this neurosim reads format {ours}, and the project has format "
                    "{theirs}. A newer neurosim may open it.",
                    ours=FORMAT,
                    theirs=format,
                )
            )
        return msgspec.convert(document, Project, dec_hook=rich)
    except msgspec.ValidationError as error:
        raise InputError(complaint(str(error))) from error
    except json.JSONDecodeError as error:
        raise InputError(
            tr(
                "This is not valid JSON: see line {line}, column {column}.",
                line=error.lineno,
                column=error.colno,
            )
        ) from error
    except UnicodeDecodeError as error:
        raise InputError(tr("A project must be saved as UTF-8 text.")) from error
    except (RecursionError, ValueError, OverflowError) as error:
        raise InputError(tr("The project file is damaged or incomplete.")) from error


def _finite(text: str) -> float | str:
    """NaN and 1e999 stay text, to be refused under their key."""
    return number if abs(number := float(text)) < float("inf") else text


def _listed(value: object) -> Array:
    """Nested lists of numbers and nulls, or of the fractions that an exact run saves."""
    try:
        cells = np.array(value, dtype=object)
        if all(isinstance(cell, str) and re.fullmatch(r"-?\d+/\d+", cell) for cell in cells.flat):
            return cells.astype(str if cells.size else float)
        if all(cell is None or type(cell) in (int, float) for cell in cells.flat):
            return np.array(value, dtype=float)
    except (ValueError, OverflowError, RuntimeError):
        pass
    raise ValueError(tr("It must hold numbers only, in rows of one length."))


def _stored_rows(values: Array, words: list[list[str]] | None) -> Rows:
    sound = values.ndim == 2 and values.dtype.kind == "f" and len(words or ()) == values.shape[1]
    if not sound or not all(
        np.isin(column[~np.isnan(column)], range(len(names))).all()
        for column, names in zip(values.T, words or (), strict=True)
        if names
    ):
        raise ValueError(tr("The project file is damaged or incomplete."))
    return Rows(values, words)
